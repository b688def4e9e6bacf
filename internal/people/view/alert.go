package view

import (
	"cmp"
	"net/url"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
)

// Alert is what a person wants to know first of the alerts behind a task. Its texts are safe, and may be empty.
type Alert struct {
	// Title has the first alert's name, its severity, and how many more there are.
	Title                   string
	Name, Severity, Summary string
	// Runbook is an http or https address, with nothing in it that could end a link.
	Runbook string
}

// AlertOf returns nil for a task that is about no alert.
func AlertOf(task *reins.AgentTask) *Alert {
	if len(task.Spec.Alerts) == 0 {
		return nil
	}
	labels, notes := task.Spec.Alerts[0].Labels, task.Spec.Alerts[0].Annotations
	alert := &Alert{
		Name: Line(string(labels["alertname"])), Severity: Line(string(labels["severity"])),
		Summary: Line(string(cmp.Or(notes["summary"], notes["description"], notes["message"]))),
		Runbook: webAddress(string(cmp.Or(notes["runbook_url"], notes["runbook"]))),
	}
	alert.Title = cmp.Or(alert.Name, "An alert")
	if alert.Severity != "" {
		alert.Title += " (" + alert.Severity + ")"
	}
	if more := len(task.Spec.Alerts) - 1; more > 0 {
		alert.Title += " and " + Count(more, "more alert")
	}
	return alert
}

func webAddress(s string) string {
	const maxBytes = 1000
	address, err := url.Parse(strings.TrimSpace(s))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" || address.User != nil {
		return ""
	}
	s = address.String()
	if len(s) > maxBytes || strings.ContainsAny(s, " \"<>|`") || Exact(s) != s {
		return ""
	}
	return s
}
