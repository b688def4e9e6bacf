package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack/slackevents"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

const (
	howToLink = "A link lets your Slack account ask and approve as your Kubernetes user."
	help      = `Mention me with a question, or reply in one of my threads to ask about it. I also know "link", "whoami" and "unlink".`
)

// utterance is something that a member wrote to the bot, or in a thread.
type utterance struct {
	origin
	timestamp, words string
	mention          bool
}

// heard picks out what people write. Slack sends a mention twice, the second time as a message.
func (b *bridge) heard(event any) (utterance, bool) {
	switch e := event.(type) {
	case *slackevents.AppMentionEvent:
		words := strings.ReplaceAll(e.Text, "<@"+b.bot+">", "")
		return utterance{origin{e.User, e.Channel, e.ThreadTimeStamp}, e.TimeStamp, unformat(words), true}, e.BotID == "" && e.Edited == nil
	case *slackevents.MessageEvent:
		// A reply that mentions a member is meant for that member.
		isReply := e.ThreadTimeStamp != "" && (e.SubType == "" || e.SubType == "thread_broadcast") && !strings.Contains(e.Text, "<@")
		return utterance{origin{e.User, e.Channel, e.ThreadTimeStamp}, e.TimeStamp, unformat(e.Text), false}, isReply && e.BotID == "" && e.User != b.bot
	}
	return utterance{}, false
}

var (
	// Slack turns anything that looks like an address into <address|what was typed>.
	linked    = regexp.MustCompile(`<(?:[^<>|]*\|)?([^<>]*)>`)
	unescaper = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// unformat gives back the words that a member typed.
func unformat(s string) string {
	return strings.TrimSpace(unescaper.Replace(linked.ReplaceAllString(s, "$1")))
}

func (b *bridge) hear(ctx context.Context, said utterance) (string, error) {
	if said.mention {
		if reply, err := b.command(ctx, said); reply != "" || err != nil {
			return reply, err
		}
	}
	subjects := b.tasksIn(ctx, said.channel, func(task *reins.AgentTask, thread string) bool {
		return thread != "" && thread == said.thread && task.Spec.About == "" && task.Spec.Parent == nil
	})
	if len(subjects) == 0 && !said.mention {
		return "", nil
	}
	d, err := b.deskOf(ctx, said.member, timeOf(said.timestamp))
	if err != nil {
		return "", err
	}
	var task *reins.AgentTask
	if len(subjects) == 0 {
		task, err = b.question(said)
	} else if task, err = b.taskFor(ctx, d, targetOf(subjects[0]).TaskRef); err == nil {
		task, err = desk.FollowUp(task, said.words)
	}
	if err != nil {
		return "", err
	}
	said.thread = cmp.Or(said.thread, said.timestamp)
	return "", b.start(ctx, d, task, said.origin, said.timestamp)
}

// command answers the few words that are not questions.
func (b *bridge) command(ctx context.Context, said utterance) (string, error) {
	switch strings.ToLower(said.words) {
	case "", "help":
		return help, nil
	case "link":
		return howToLink, nil
	case "unlink":
		return "Your Slack account is no longer linked.", b.links.deleteWhere(ctx, func(stored *reins.SlackLink) bool { return stored.Spec.Member == said.member })
	case "whoami":
		stored, err := b.links.find(ctx, said.member)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("You act as %s until %s.", stored.Spec.User.Username, view.Date(b.links.expires(stored))), nil
	}
	return "", nil
}

// question is the task for a mention. In a channel of several namespaces, the words begin with one of them.
func (b *bridge) question(said utterance) (*reins.AgentTask, error) {
	at := slices.IndexFunc(b.channels, func(channel Channel) bool { return channel.ID == said.channel })
	if at < 0 {
		return nil, errors.New("this channel is not set up for any namespace; its ID is " + said.channel)
	}
	channel := b.channels[at]
	first, rest, _ := strings.Cut(strings.Replace(said.words, "：", ":", 1), ":")
	switch first = strings.TrimSpace(first); {
	case slices.Contains(channel.Namespaces, first):
		return desk.Question(first, channel.Agent, rest), nil
	case len(channel.Namespaces) == 1:
		return desk.Question(channel.Namespaces[0], channel.Agent, said.words), nil
	}
	return nil, fmt.Errorf("begin with one of this channel's namespaces (%s) and a colon", strings.Join(channel.Namespaces, ", "))
}

// start creates a task in a thread. Its name comes from the event, so an event that is sent again starts nothing.
func (b *bridge) start(ctx context.Context, d *desk.Desk, task *reins.AgentTask, from origin, timestamp string) error {
	task.Name = desk.NamePrefix(task.Spec.Input) + text.Hash(from.channel, timestamp)[:8]
	task.Annotations = map[string]string{annotationThread: text.JSON(record{Channel: from.channel, Thread: from.thread, Task: task.Name})}
	return client.IgnoreAlreadyExists(d.Start(ctx, task))
}
