package notify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/text"
)

var (
	bodyLanguage     = expr.New("message")
	responseLanguage = expr.New("response")

	// Chat services share no escape, but they all build mentions and links from these: <at>, @all and [text](url).
	chatEscaper = strings.NewReplacer("<", "＜", "@", "＠", "](", "］(", "]:", "］:")
)

// Check reports what is wrong with a notification, beyond what its schema can see.
func Check(notification *reins.Notification) error {
	hook := notification.Webhook
	if hook == nil {
		return nil
	}
	if _, err := mapBody(hook, func(s string) (any, error) { return s, bodyLanguage.CheckTemplate(s) }); err != nil {
		return fmt.Errorf("notification %s: %w", notification.Name, err)
	}
	if hook.SuccessWhen != "" {
		if err := responseLanguage.CheckBool(hook.SuccessWhen); err != nil {
			return fmt.Errorf("notification %s: successWhen: %w", notification.Name, err)
		}
	}
	return nil
}

func webhookBody(hook *reins.Webhook, m message) (any, error) {
	m.Fields = slices.Clone(m.Fields)
	escape := chatEscaper.Replace
	if hook.Escape == reins.EscapeNone {
		escape = func(s string) string { return s }
	}
	m.By, m.Alert = escape(m.By), alert{escape(m.Alert.Name), escape(m.Alert.Severity), escape(m.Alert.Summary), escape(m.Alert.Runbook)}
	lines := []string{m.Title}
	for i := range m.Fields {
		f := &m.Fields[i]
		f.Text = escape(f.Text)
		lines = append(lines, "", f.Label+":", barred(f.Text))
	}
	m.Text = strings.Join(slices.Concat(lines, []string{""}, m.Commands), "\n")
	if hook.Body == nil {
		return m, nil
	}
	var value any
	if err := json.Unmarshal([]byte(text.JSON(m)), &value); err != nil {
		return nil, err
	}
	return mapBody(hook, func(s string) (any, error) { return bodyLanguage.Value(s, expr.Vars{"message": value}) })
}

// barred puts a bar before each line of a field, so that none can pass for one of the message's own lines.
func barred(s string) string { return "│ " + strings.ReplaceAll(s, "\n", "\n│ ") }

// mapBody replaces each string of the body. Working on the parsed JSON, it cannot be made to change its shape.
func mapBody(hook *reins.Webhook, replace func(string) (any, error)) (body any, err error) {
	if hook.Body == nil {
		return nil, nil
	}
	if err = utiljson.Unmarshal(hook.Body.Raw, &body); err == nil {
		body, err = expr.MapStrings(body, replace)
	}
	if err != nil {
		return nil, fmt.Errorf("body: %w", err)
	}
	return body, nil
}

// accepted reports whether a 2xx reply means success.
func accepted(hook *reins.Webhook, reply []byte) bool {
	if hook.SuccessWhen == "" {
		return true
	}
	var response any
	if utiljson.Unmarshal(reply, &response) != nil {
		return false
	}
	ok, _ := responseLanguage.Bool(hook.SuccessWhen, expr.Vars{"response": response})
	return ok
}
