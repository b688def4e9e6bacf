// Package chat stands in for a Slack workspace, on slack-go's test server. It keeps the messages that a bot sends,
// refuses those over Slack's documented limits, and sends events over Socket Mode.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack/slacktest"
	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// Bot is the member ID that the test server gives the bot.
const Bot = "W012A3CDE"

// Message is one that the bot sent. To is set if only that member can see it.
type Message struct{ Channel, Thread, Timestamp, To, Summary, Blocks string }

// All returns the values of a key, wherever it stands in the blocks.
func (m Message) All(key string) (values []string) {
	for _, value := range gjson.Get(m.Blocks, "@dig:"+key).Array() {
		if value.Type == gjson.String {
			values = append(values, value.Str)
		}
	}
	return values
}

// Text is all that can be read in the message.
func (m Message) Text() string { return strings.Join(m.All("text"), "\n") }

// Buttons are the message's actions.
func (m Message) Buttons() []string { return m.All("action_id") }

// Slack is a workspace.
type Slack struct {
	*slacktest.Server
	mutex        sync.Mutex
	messages     []Message
	socket       *websocket.Conn
	acknowledged map[string]bool
	last         time.Time
	throttled    int
}

// Start starts a workspace on loopback.
func Start() *Slack {
	s := &Slack{acknowledged: map[string]bool{}}
	s.Server = slacktest.NewTestServer(func(routes slacktest.Customize) {
		for _, method := range []string{"/chat.postMessage", "/chat.postEphemeral", "/chat.update"} {
			routes.Handle(method, s.take)
		}
		routes.Handle("/apps.connections.open", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"ok":true,"url":%s}`, text.JSON("ws://"+r.Host+"/ws"))
		})
		routes.Handle("/ws", slacktest.Websocket(s.converse))
	})
	s.Server.Start()
	return s
}

func (s *Slack) locked(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}

// timestamp is the present time, and never the same twice. The mutex must be held.
func (s *Slack) timestamp() string {
	s.last = time.UnixMicro(max(time.Now().UnixMicro(), s.last.UnixMicro()+1))
	return fmt.Sprintf("%d.%06d", s.last.Unix(), s.last.Nanosecond()/1000)
}

// Throttle answers so many of the next messages with 429.
func (s *Slack) Throttle(messages int) { s.locked(func() { s.throttled = messages }) }

func (s *Slack) take(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	m := Message{r.FormValue("channel"), r.FormValue("thread_ts"), cmp.Or(r.FormValue("ts"), s.timestamp()), r.FormValue("user"), r.FormValue("text"), r.FormValue("blocks")}
	at := slices.IndexFunc(s.messages, func(old Message) bool { return old.Timestamp == m.Timestamp && old.Channel == m.Channel })
	badText := func(s string) bool { return s == "" || utf8.RuneCountInString(s) > 3000 }
	switch {
	case s.throttled > 0:
		s.throttled--
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	case len(gjson.Parse(m.Blocks).Array()) > 50, slices.ContainsFunc(m.All("text"), badText):
		fmt.Fprint(w, `{"ok":false,"error":"invalid_blocks"}`)
		return
	case at >= 0:
		s.messages[at].Summary, s.messages[at].Blocks = m.Summary, m.Blocks
	default:
		s.messages = append(s.messages, m)
	}
	fmt.Fprintf(w, `{"ok":true,"channel":%s,"ts":%s}`, text.JSON(m.Channel), text.JSON(m.Timestamp))
}

func (s *Slack) converse(socket *websocket.Conn) {
	s.locked(func() { s.socket = socket })
	closed := make(chan struct{})
	defer close(closed)
	go func() {
		for socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) == nil {
			select {
			case <-closed:
				return
			case <-time.After(5 * time.Second):
			}
		}
	}()
	for {
		_, reply, err := socket.ReadMessage()
		if err != nil {
			return
		}
		s.locked(func() { s.acknowledged[gjson.GetBytes(reply, "envelope_id").Str] = true })
	}
}

// Messages returns what the bot has sent, as it now stands.
func (s *Slack) Messages() (messages []Message) {
	s.locked(func() { messages = slices.Clone(s.messages) })
	return messages
}

// Event is something that a member did.
type Event struct {
	Timestamp string
	kind      string
	payload   json.RawMessage
}

// Click is a member's click on a message's button, with what they typed in its field.
func (s *Slack) Click(member string, m Message, action, typed string) (e Event) {
	s.locked(func() { e.Timestamp = s.timestamp() })
	e.kind, e.payload = "interactive", fmt.Appendf(nil, `{"type":"block_actions","user":{"id":%q},"channel":{"id":%q},
		"container":{"type":"message","message_ts":%q,"thread_ts":%q},"state":{"values":{"answer":{"answer":{"type":"plain_text_input","value":%s}}}},
		"actions":[{"type":"button","block_id":"b","action_id":%q,"value":%s,"action_ts":%q}]}`,
		member, m.Channel, m.Timestamp, m.Thread, text.JSON(typed), action, text.JSON(m.All("value")[0]), e.Timestamp)
	return e
}

// Say is a member's message, which is a mention if it begins with @Reins.
func (s *Slack) Say(member, channel, thread, words string) (e Event) {
	s.locked(func() { e.Timestamp = s.timestamp() })
	kind := "message"
	if rest, mention := strings.CutPrefix(words, "@Reins"); mention {
		kind, words = "app_mention", "<@"+Bot+">"+rest
	}
	e.kind, e.payload = "events_api", fmt.Appendf(nil, `{"type":"event_callback","event":{"type":%q,"user":%q,"channel":%q,"thread_ts":%q,"ts":%q,"text":%s}}`,
		kind, member, channel, thread, e.Timestamp, text.JSON(words))
	return e
}

// Deliver sends an event, again and again as Slack does, until a bot acknowledges it.
func (s *Slack) Deliver(e Event) error {
	var envelope string
	s.locked(func() { envelope = s.timestamp() })
	for tick := range 6000 {
		var done bool
		s.locked(func() {
			if done = s.acknowledged[envelope]; !done && s.socket != nil && tick%100 == 0 {
				_ = s.socket.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `{"type":%q,"envelope_id":%q,"payload":%s}`, e.kind, envelope, e.payload))
			}
		})
		if done {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return errors.New("no bot acknowledged the event")
}

// Manifests renders the chart's objects for the bridge, with the given values under slack.
func Manifests(ctx context.Context, values string, flags ...string) (string, error) {
	args := []string{"template", harness.Path("charts", "reins"), "--namespace", harness.SystemNamespace, "--show-only", "templates/slack.yaml", "--set-json", "slack=" + values}
	out, err := exec.CommandContext(ctx, harness.Path("bin", "helm"), append(args, flags...)...).CombinedOutput() //nolint:gosec // Our own tools.
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return string(out), nil
}
