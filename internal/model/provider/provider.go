// Package provider calls models through the official SDKs, and reduces every server's answer to a Reply or a classed Error.
package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/cache"

	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// dialectLifetime lets a server that was upgraded be asked for its best again.
const dialectLifetime = time.Hour

// Client is a model.Caller for every provider. It is safe for concurrent use.
type Client struct {
	dialects, windows *cache.LRUExpireCache
	asking            singleflight.Group
}

// New returns a Client that knows nothing yet of any server.
func New() *Client {
	return &Client{dialects: cache.NewLRUExpireCache(1024), windows: cache.NewLRUExpireCache(1024)}
}

// Call sends the request. If the server refuses a parameter that Reins chose, it goes again without it.
// A reply that is an error, such as a refusal, still carries its usage.
func (c *Client) Call(ctx context.Context, endpoint model.Endpoint, request model.Request) (model.Reply, error) {
	timeout := endpoint.Timeout.Or(model.DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no reply within %s", timeout))
	defer cancel()

	endpoint = trimmed(endpoint)
	reply, err := c.negotiate(ctx, endpoint, request)
	if err == nil {
		return reply, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, explain(err, endpoint)
}

func (c *Client) negotiate(ctx context.Context, endpoint model.Endpoint, request model.Request) (model.Reply, error) {
	// The key covers the credentials too, since a gateway may serve each from a different upstream.
	key := text.Hash(endpoint)
	known := firstDialect(endpoint)
	if learned, ok := c.dialects.Get(key); ok {
		known = learned.(dialect)
	}

	for d := known; ; {
		if d.ceiling > 0 {
			request.MaxTokens = min(request.MaxTokens, d.ceiling)
		}
		reply, err := send(ctx, endpoint, d, request)
		refusal, refused := errors.AsType[*serverError](err)
		if refused {
			if adapted, ok := d.adapt(refusal, endpoint, request); ok {
				d = adapted
				continue
			}
		} else if d != known {
			c.dialects.Add(key, d, dialectLifetime)
		}
		if err == nil && reply.Text == "" && len(reply.Calls) == 0 && !reply.CutOff {
			err = transient("HTTP 200 with an empty reply")
		}
		return reply, err
	}
}

func send(ctx context.Context, endpoint model.Endpoint, d dialect, request model.Request) (model.Reply, error) {
	w, err := newWire(endpoint, d)
	if err != nil {
		return model.Reply{}, fatal(err.Error())
	}
	switch d.api {
	case messagesAPI:
		return sendAnthropic(ctx, w, d, request)
	case responsesAPI:
		return sendResponses(ctx, w, d, request)
	default:
		return sendChat(ctx, w, d, request)
	}
}
