package notify

import (
	"strings"

	"reins.dev/reins/internal/text"
)

// slackSectionBytes leaves room for a label and fences under Slack's 3000 characters to a section.
const slackSectionBytes = 2900

// Slack builds mentions and links from < and >. It has no escape for a backtick, which could end the code block.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "ˋ")

type slackMessage struct {
	// Text is shown where blocks are not, such as in a push notification.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim stops Slack from making mentions and links out of plain words.
	Verbatim bool `json:"verbatim"`
}

func slackBody(m message) slackMessage {
	title := slackEscaper.Replace(m.Title)
	body := slackMessage{Text: title + "\n" + m.Commands[0]}
	section := func(s string) {
		body.Blocks = append(body.Blocks, slackBlock{"section", slackText{"mrkdwn", s, true}})
	}
	section("*" + title + "*")
	for _, f := range append(m.Fields, field{"To act on it", strings.Join(m.Commands, "\n")}) {
		label := "*" + f.Label + "*\n"
		if f.Label == runbookLabel && len(slackEscaper.Replace(f.Text)) < slackSectionBytes {
			section(label + "<" + slackEscaper.Replace(f.Text) + ">")
			continue
		}
		for rest := slackEscaper.Replace(f.Text); rest != ""; label = "" {
			part := text.Head(rest, slackSectionBytes)
			if entity := strings.LastIndex(part, "&"); entity > strings.LastIndex(part, ";") {
				part = part[:entity]
			}
			section(label + "```\n" + part + "\n```")
			rest = rest[len(part):]
		}
	}
	return body
}
