package slack

import (
	"strings"

	"github.com/slack-go/slack"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

// Slack takes 3,000 characters in one text. The whole message gets room for a few of those.
const maxTextBytes, maxMessageBytes = 2900, 9000

var (
	masker = mask.New()
	// Slack builds mentions and links from < and >.
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// message is made of rich text, in which a mention is an element of its own. So no text can ping anyone, and a
// command is shown with every character as it is.
type message struct {
	// summary is shown where blocks are not, such as in a push notification. It holds names only.
	summary string
	blocks  []slack.Block
	size    int
	// partial is true once something has been cut or masked.
	partial bool
}

func (m *message) options() []slack.MsgOption {
	return []slack.MsgOption{
		slack.MsgOptionText(escaper.Replace(m.summary), false), slack.MsgOptionBlocks(m.blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(), slack.MsgOptionParse(false),
	}
}

// words makes untrusted text an element, within the room that is left.
func (m *message) words(s string, style *slack.RichTextSectionTextStyle) slack.RichTextSectionElement {
	const least = 300
	s = view.Safe(s)
	shown := text.Excerpt(masker.String(s), min(max(maxMessageBytes-m.size, least), maxTextBytes))
	m.size, m.partial = m.size+len(shown), m.partial || shown != s
	return slack.NewRichTextSectionTextElement(shown, style)
}

func (m *message) add(elements ...slack.RichTextElement) {
	m.blocks = append(m.blocks, slack.NewRichTextBlock("", elements...))
}

func (m *message) heading(s string) {
	if s != "" {
		m.add(slack.NewRichTextSection(m.words(s, &slack.RichTextSectionTextStyle{Bold: true})))
	}
}

func (m *message) line(s string) {
	if s != "" {
		m.add(slack.NewRichTextSection(m.words(s, nil)))
	}
}

// quote sets text off behind a bar, so that it cannot pass for the bot's own words.
func (m *message) quote(label, s string) {
	if s != "" {
		m.heading(label)
		m.add(&slack.RichTextQuote{Type: slack.RTEQuote, Elements: []slack.RichTextSectionElement{m.words(s, nil)}})
	}
}

func (m *message) code(label, s string) {
	if s != "" {
		m.heading(label)
		m.add(&slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: []slack.RichTextSectionElement{m.words(s, nil)}})
	}
}

func (m *message) facts(fields []view.Field) {
	var lines []string
	for _, field := range fields {
		lines = append(lines, field.Label+": "+strings.ReplaceAll(field.Text, "\n", " "))
	}
	m.line(strings.Join(lines, "\n"))
}

// link shows the address itself, so that it cannot pass for another.
func (m *message) link(label, address string) {
	if address != "" && masker.String(address) == address {
		m.add(slack.NewRichTextSection(m.words(label+": ", nil), slack.NewRichTextSectionLinkElement(address, "", nil)))
	}
}

// target is what a button is about.
type target struct {
	reins.TaskRef
	Step   string `json:"step,omitempty"`
	Digest string `json:"digest,omitempty"`
}

func targetOf(task *reins.AgentTask) target {
	return target{TaskRef: reins.TaskRef{Namespace: task.Namespace, Name: task.Name, UID: task.UID}}
}

// The buttons that are neither a Decision nor a Verdict.
const (
	actionCancel = "Cancel"
	actionAgain  = "Again"
)

func plain(s string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, s, false, false)
}

func (t target) button(action, label string) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement(action, text.JSON(t), plain(label))
}

func (m *message) buttons(buttons ...slack.BlockElement) {
	m.blocks = append(m.blocks, slack.NewActionBlock("", buttons...))
}
