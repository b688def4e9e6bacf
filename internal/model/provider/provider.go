// Package provider calls models through the official SDKs, and reduces every server's answer to a Reply or a classed Error.
package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// dialectLifetime lets a server that was upgraded be asked for its best again.
const dialectLifetime = time.Hour

// Client is a model.Caller for every provider. It is safe for concurrent use.
type Client struct {
	dialects *cache.LRUExpireCache
}

// New returns a Client that knows nothing yet of any server.
func New() *Client { return &Client{dialects: cache.NewLRUExpireCache(1024)} }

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
	w, err := newWire(endpoint)
	if err != nil {
		return model.Reply{}, fatal(err.Error())
	}
	send := sendOpenAI
	if endpoint.Provider == reins.ProviderAnthropic {
		send = sendAnthropic
	}
	// The key covers the credentials too, since a gateway may serve each from a different upstream.
	key := text.Hash(endpoint)
	known := firstDialect(endpoint)
	if learned, ok := c.dialects.Get(key); ok {
		known = learned.(dialect)
	}

	// Each adaptation is one way, so this ends.
	for d := known; ; {
		reply, err := send(ctx, w, d, request)
		if refused, ok := errors.AsType[*serverError](err); ok && refused.blamesRequest() {
			if d, ok = d.adapt(refused, endpoint, request); ok {
				continue
			}
			return reply, err
		}
		if limit := outputCap(endpoint, request); limit > 0 {
			// vLLM can label a reply that was cut off as complete.
			reply.CutOff = reply.CutOff || reply.Usage.Output >= limit
			// Ollama ignores max_completion_tokens without a word.
			d.oldCapField = d.oldCapField || (reply.Usage.Output > limit && endpoint.MaxTokensField == "")
		}
		if d != known {
			c.dialects.Add(key, d, dialectLifetime)
		}
		if err == nil && reply.Text == "" && len(reply.Calls) == 0 && !reply.CutOff {
			err = transient("HTTP 200 with an empty reply")
		}
		return reply, err
	}
}
