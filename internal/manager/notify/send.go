package notify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/manager/secret"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	sendTimeout   = 10 * time.Second
	maxReplyBytes = 64 << 10
	// maxChatBytes is what Feishu and DingTalk take. Teams takes 28 KB, and drops a larger message after accepting it.
	maxChatBytes = 20_000
)

var (
	notificationsTotal = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "reins_notifications_total", Help: "Tries to send a notification: delivered, failed (to be tried again) or abandoned.",
	}, []string{"outcome"})
	delivered = notificationsTotal.WithLabelValues("delivered")
	failed    = notificationsTotal.WithLabelValues("failed")
	abandoned = notificationsTotal.WithLabelValues("abandoned")
)

// Send tries once to deliver a message. The task must be whole, and live must not cache.
func Send(ctx context.Context, live client.Reader, task *reins.AgentTask, pending Pending) reins.Delivery {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	to, err := resolve(ctx, live, pending.namespace, pending.notification)
	if err == nil {
		if err = to.post(ctx, task, pending); err != nil {
			err = errors.New(to.masker.String(err.Error()))
		}
	}
	result, outcome := pending.result(err, time.Now()), failed
	if result.Delivered {
		outcome = delivered
	} else if result.Attempts >= maxAttempts {
		outcome = abandoned
	}
	outcome.Inc()
	return result
}

// destination is a notification with its Secrets read.
type destination struct {
	hook    *reins.Webhook
	slack   bool
	url     string
	headers map[string]string
	masker  *mask.Masker
}

func resolve(ctx context.Context, live client.Reader, namespace string, notification *reins.Notification) (to destination, err error) {
	if err := Check(notification); err != nil {
		return to, err
	}
	to = destination{hook: notification.Webhook, slack: notification.Slack != nil}
	if to.slack {
		to.hook = &reins.Webhook{URLSecretRef: &notification.Slack.URLSecretRef}
	}
	var secrets []string
	to.url = to.hook.URL
	if to.hook.URLSecretRef != nil {
		if to.url, err = secret.Value(ctx, live, namespace, *to.hook.URLSecretRef); err != nil {
			return to, err
		}
		parsed, err := url.Parse(to.url)
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return to, fmt.Errorf("the Secret %q does not hold an http or https URL", to.hook.URLSecretRef.Name)
		}
		// A server may echo only part of the URL. The parts that are long enough to be a token are masked alone too.
		secrets = append(secrets, to.url)
		for _, part := range strings.FieldsFunc(parsed.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) }) {
			if len(part) >= 16 {
				secrets = append(secrets, part)
			}
		}
	}
	if to.headers, err = secret.Headers(ctx, live, namespace, to.hook.Headers); err != nil {
		return to, err
	}
	for _, header := range to.hook.Headers {
		value := to.headers[header.Name]
		if header.SecretRef != nil {
			secrets = append(secrets, value, value[strings.LastIndex(value, " ")+1:])
		}
	}
	to.masker = mask.New(secrets...)
	return to, nil
}

// encode returns a message's ID and the body to post. Escaping and the body's template can multiply a text's size, so it
// measures the body, and cuts the fields further until that fits. A webhook with no template is not a chat, and has no bound.
func (to destination) encode(task *reins.AgentTask, pending Pending, now time.Time) (id, encoded string, err error) {
	for room := fieldBytes; ; room = room * 3 / 4 {
		m := compose(task, pending, to.masker, room, now)
		var body any
		if to.slack {
			body = slackBody(m)
		} else if body, err = webhookBody(to.hook, m); err != nil {
			return "", "", err
		}
		encoded = text.JSON(body)
		if len(encoded) < maxChatBytes || !to.slack && to.hook.Body == nil || room < leastFieldBytes {
			return m.ID, encoded, nil
		}
	}
}

func (to destination) post(ctx context.Context, task *reins.AgentTask, pending Pending) error {
	id, body, err := to.encode(task, pending, time.Now())
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("Idempotency-Key", id)
	for name, value := range to.headers {
		request.Header.Set(name, value)
	}
	httpClient, err := egress.NewClient([]byte(to.hook.CABundle))
	if err != nil {
		return err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		// The outer error only adds the URL.
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode/100 != 2 || !accepted(to.hook, reply) {
		return fmt.Errorf("not accepted: HTTP %d: %s", response.StatusCode, reply)
	}
	return nil
}
