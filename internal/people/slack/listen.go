package slack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

const (
	maxHandlers   = 32
	handleTimeout = 30 * time.Second
)

// origin is who did something, and where.
type origin struct{ member, channel, thread string }

// listen takes events from Slack until the context ends.
func (b *bridge) listen(ctx context.Context) error {
	socket, stopped := socketmode.New(b.api), make(chan error, 1)
	go func() { stopped <- socket.RunContext(ctx) }()
	var handlers errgroup.Group
	handlers.SetLimit(maxHandlers)
	defer handlers.Wait() //nolint:errcheck // Handlers tell the member of their errors.
	for {
		select {
		case err := <-stopped:
			if ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("connecting to Slack with the app token: %w", err)
		case event := <-socket.Events:
			if event.Type == socketmode.EventTypeConnected || event.Type == socketmode.EventTypeConnectionError {
				log.FromContext(ctx).Info("Socket Mode", "state", event.Type, "cause", connectionError(event))
			}
			if event.Request == nil || event.Request.EnvelopeID == "" {
				continue
			}
			// An event that finds no free handler is not acknowledged, so Slack sends it again.
			if handlers.TryGo(func() error { b.handle(ctx, event.Data); return nil }) {
				_ = socket.AckCtx(ctx, event.Request.EnvelopeID, nil)
			}
		}
	}
}

func connectionError(event socketmode.Event) error {
	if failure, ok := event.Data.(*slack.ConnectionErrorEvent); ok {
		return failure.ErrorObj
	}
	return nil
}

func (b *bridge) handle(ctx context.Context, event any) {
	switch event := event.(type) {
	case slack.InteractionCallback:
		for _, action := range event.ActionCallback.BlockActions {
			from := origin{event.User.ID, event.Channel.ID, event.Container.ThreadTs}
			b.serve(ctx, from, func(ctx context.Context) (string, error) { return b.click(ctx, from, action, event.BlockActionState) })
		}
	case slackevents.EventsAPIEvent:
		if said, ok := b.heard(event.InnerEvent.Data); ok {
			b.serve(ctx, said.origin, func(ctx context.Context) (string, error) { return b.hear(ctx, said) })
		}
	}
}

// serve does what a member asked for, and tells them alone what became of it.
func (b *bridge) serve(ctx context.Context, from origin, act func(context.Context) (string, error)) {
	acting, cancel := context.WithTimeout(ctx, handleTimeout)
	defer cancel()
	said, err := act(acting)
	logger := log.FromContext(ctx).WithValues("member", from.member, "channel", from.channel)
	if err != nil {
		said = "That did not work: " + desk.Plain(err).Error()
		logger.Info("Refused", "cause", view.Line(err.Error()))
	}
	if said == "" {
		return
	}
	m := &message{summary: "Reins"}
	m.line(said)
	if errors.Is(err, errNotLinked) || said == howToLink {
		// The code is not passed through the masker, which would take it for a secret.
		command := slack.NewRichTextSectionTextElement("kubectl reins link "+b.links.key.Code(from.member, time.Now()), nil)
		m.line("Run this within 10 minutes, with your own credentials for the cluster, and then try again. Show it to nobody.")
		m.add(&slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: []slack.RichTextSectionElement{command}})
	}
	if _, err := b.api.PostEphemeralContext(ctx, from.channel, from.member, append(m.options(), slack.MsgOptionTS(from.thread))...); err != nil {
		logger.Error(err, "Could not reply")
	}
}

// deskOf returns a Desk that acts for a member, if they were linked by the time that they acted.
func (b *bridge) deskOf(ctx context.Context, member string, acted time.Time) (*desk.Desk, error) {
	linked, err := b.links.find(ctx, member)
	if err != nil {
		return nil, err
	}
	if acted.Before(linked.CreationTimestamp.Time) {
		return nil, errors.New("this was sent before your account was linked; try again")
	}
	return b.desk.For(ctx, authenticationv1.UserInfo(linked.Spec.User))
}
