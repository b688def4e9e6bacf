// Package slack is the bridge between Slack and tasks. It keeps a thread for each incident, and acts for the members
// who have linked their account, after it has had their rights reviewed.
package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/link"
)

// Channel is a Slack channel, and the namespaces whose tasks it shows.
type Channel struct {
	ID         string   `json:"id"`
	Namespaces []string `json:"namespaces"`
	// Agent is the one that a mention asks. Empty means default.
	Agent string `json:"agent,omitempty"`
}

// Options says how a bridge reaches Slack, and what it shows there.
type Options struct {
	BotToken, AppToken string
	// APIURL is Slack's Web API, and ends in a slash.
	APIURL   string
	Channels []Channel
	// LinkLife is how long a member stays linked.
	LinkLife time.Duration
	Manager  manager.Options
}

// channelsByNamespace checks the channels, and says which one shows each namespace.
func (o Options) channelsByNamespace() (map[string]string, error) {
	channels := map[string]string{}
	for i, channel := range o.Channels {
		if channel.ID == "" || len(channel.Namespaces) == 0 || slices.Contains(channel.Namespaces, "") {
			return nil, fmt.Errorf("channel %d needs an id and the names of its namespaces", i+1)
		}
		if slices.ContainsFunc(o.Channels[:i], func(other Channel) bool { return other.ID == channel.ID }) {
			return nil, fmt.Errorf("channel %s is listed twice", channel.ID)
		}
		for _, namespace := range channel.Namespaces {
			if other, taken := channels[namespace]; taken {
				return nil, fmt.Errorf("namespace %s is listed for channels %s and %s, and can have only one", namespace, other, channel.ID)
			}
			channels[namespace] = channel.ID
		}
	}
	if len(channels) == 0 {
		return nil, errors.New("no channel is set up")
	}
	return channels, nil
}

type bridge struct {
	api *slack.Client
	// bot is the bot's own member ID.
	bot  string
	desk *desk.Desk
	// cached holds the tasks of the channels' namespaces, trimmed.
	cached      client.Reader
	channels    []Channel
	channelOf   map[string]string
	links       links
	started     time.Time
	clicksMutex sync.Mutex
	clicks      *cache.Expiring
}

// Run bridges until the context ends. Only one bridge may run for a Slack app, since Slack sends each event to one connection.
func Run(ctx context.Context, config *rest.Config, options Options) (err error) {
	b := &bridge{channels: options.Channels, started: time.Now(), clicks: cache.NewExpiring()}
	if b.channelOf, err = options.channelsByNamespace(); err != nil {
		return err
	}
	if options.BotToken == "" || options.AppToken == "" {
		return errors.New("both the bot token and the app token are needed")
	}
	b.api = slack.New(options.BotToken, slack.OptionAppLevelToken(options.AppToken), slack.OptionAPIURL(options.APIURL),
		slack.OptionHTTPClient(&http.Client{Timeout: 15 * time.Second}), slack.OptionRetry(3))
	identity, err := b.api.AuthTestContext(ctx)
	if err != nil {
		return fmt.Errorf("trying the bot token: %w", err)
	}
	b.bot = identity.UserID
	if b.desk, err = desk.New(config); err != nil {
		return err
	}
	b.links = links{client: b.desk, key: link.Key(options.BotToken), life: options.LinkLife}

	options.Manager.Scheme = desk.Scheme
	options.Manager.Cache = ctrlcache.Options{DefaultNamespaces: map[string]ctrlcache.Config{}, DefaultTransform: trim}
	for namespace := range b.channelOf {
		options.Manager.Cache.DefaultNamespaces[namespace] = ctrlcache.Config{}
	}
	mgr, err := manager.New(config, options.Manager)
	if err != nil {
		return err
	}
	b.cached = mgr.GetCache()
	if err := errors.Join(
		b.setupThreads(mgr), mgr.Add(manager.RunnableFunc(b.listen)), mgr.Add(manager.RunnableFunc(b.links.sweep)),
		mgr.AddHealthzCheck("ping", healthz.Ping),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
