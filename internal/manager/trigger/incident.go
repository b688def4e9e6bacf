package trigger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

var defaultSeverities = []string{"critical", "error", "warning", "info"}

// maxPriority is the schema's bound.
const maxPriority = 1000

// trackedAlerts bounds how many of an incident's alerts are followed until they resolve, and so the writes to its task.
const trackedAlerts = 32

// delivery is the alerts of one payload, sorted into incidents.
type delivery struct {
	// incidents are most severe first.
	incidents []*incident
	// resolved holds the IDs of the alerts that have stopped firing.
	resolved  map[string]bool
	truncated bool
}

// incident is the alerts of one payload that belong together.
type incident struct {
	key string
	// firing is most severe first.
	firing   []reins.Alert
	resolved int64
	// ended is when the last of the resolved alerts stopped, if the sender says.
	ended time.Time
	// priority is that of the task that it would start. It is higher for more severe alerts.
	priority int32
}

// gather sorts a payload's alerts into incidents, and counts those that the matchers leave out.
func gather(trigger *reins.Trigger, p payload, workloadOf func(pod client.ObjectKey) string) (news delivery, unmatched int64, err error) {
	source := trigger.Spec.Alertmanager
	matches, err := compileMatchers(source.Matchers)
	if err != nil {
		return news, 0, err
	}
	slices.SortStableFunc(p.Alerts, func(a, b sentAlert) int { return cmp.Compare(severity(source, b.Alert), severity(source, a.Alert)) })
	news = delivery{resolved: map[string]bool{}, truncated: p.Truncated > 0}
	byKey := map[string]*incident{}
	for _, sent := range p.Alerts {
		alert := sent.Alert
		if !matches(alert) {
			unmatched++
			continue
		}
		key := text.Hash(trigger.UID, identity(trigger, alert.Labels, workloadOf))[:12]
		if byKey[key] == nil {
			byKey[key] = &incident{key: key}
			news.incidents = append(news.incidents, byKey[key])
		}
		in := byKey[key]
		if alert.Status == resolved {
			in.resolved++
			if end, _ := time.Parse(time.RFC3339, sent.EndsAt); end.After(in.ended) {
				in.ended = end
			}
			news.resolved[alertID(alert)] = true
		} else {
			in.firing = append(in.firing, alert)
			in.priority = basePriority(trigger) + severity(source, in.firing[0])
		}
	}
	slices.SortStableFunc(news.incidents, func(a, b *incident) int { return cmp.Compare(b.priority, a.priority) })
	return news, unmatched, nil
}

func compileMatchers(matchers []reins.Matcher) (func(reins.Alert) bool, error) {
	patterns := make([]*regexp.Regexp, len(matchers))
	for i, matcher := range matchers {
		pattern := matcher.Value
		if matcher.MatchType != reins.MatchRegexp && matcher.MatchType != reins.MatchNotRegexp {
			pattern = regexp.QuoteMeta(pattern)
		}
		var err error
		if patterns[i], err = regexp.Compile("^(?s:" + pattern + ")$"); err != nil {
			return nil, fmt.Errorf("matchers[%d]: %w", i, err)
		}
	}
	return func(alert reins.Alert) bool {
		for i, matcher := range matchers {
			negated := matcher.MatchType == reins.MatchNotEqual || matcher.MatchType == reins.MatchNotRegexp
			if patterns[i].MatchString(string(alert.Labels[matcher.Name])) == negated {
				return false
			}
		}
		return true
	}, nil
}

// severity is 0 for an alert with no known severity, and higher for a more severe one.
func severity(source *reins.AlertSource, alert reins.Alert) int32 {
	ranks := severities(source)
	label := strings.TrimSpace(string(alert.Labels[severityLabel(source)]))
	if i := slices.IndexFunc(ranks, func(rank string) bool { return strings.EqualFold(rank, label) }); i >= 0 {
		return int32(len(ranks) - i)
	}
	return 0
}

func severityLabel(source *reins.AlertSource) string { return cmp.Or(source.SeverityLabel, "severity") }

func severities(source *reins.AlertSource) []string {
	if len(source.Severities) == 0 {
		return defaultSeverities
	}
	return source.Severities
}

// basePriority leaves room for every severity above it, so that a rise in severity is always a rise in priority.
func basePriority(trigger *reins.Trigger) int32 {
	return min(trigger.Spec.Task.Priority, maxPriority-int32(len(severities(trigger.Spec.Alertmanager))))
}

func alertID(alert reins.Alert) string { return text.Hash(alert.Labels)[:8] }

// update brings the notes of one of an incident's tasks up to date. Alertmanager may spread one incident over several
// groups, so an alert counts as firing until a payload says that it is resolved.
func (news delivery) update(n notes, in *incident, now time.Time) notes {
	n.firing = slices.DeleteFunc(slices.Clone(n.firing), func(id string) bool { return news.resolved[id] })
	for _, alert := range in.firing {
		if len(n.firing) >= trackedAlerts {
			break
		}
		if id := alertID(alert); !slices.Contains(n.firing, id) {
			n.firing = append(n.firing, id)
		}
	}
	if len(in.firing) > 0 && now.Sub(n.received) >= receivedPrecision {
		n.received = now
	}
	return n
}

// firedBefore reports whether one of the alerts has been firing since before t.
func (in *incident) firedBefore(t time.Time) bool {
	return slices.ContainsFunc(in.firing, func(alert reins.Alert) bool {
		start, err := time.Parse(time.RFC3339, alert.StartsAt)
		return err == nil && start.Before(t)
	})
}
