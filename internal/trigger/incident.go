package trigger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

var (
	defaultGroupBy = []string{
		"alertname", "cluster", "namespace", "deployment", "statefulset", "daemonset", "cronjob", "workload", "app", "service", "job",
	}
	defaultSeverities = []string{"critical", "error", "warning", "info"}
)

// trackedAlerts bounds how many of an incident's alerts are followed until they resolve, and so the writes to its task.
const trackedAlerts = 32

// incident is the alerts of one payload that belong together.
type incident struct {
	key string
	// firing is most severe first.
	firing, resolved []reins.Alert
	// priority is that of the task that it would start.
	priority int32
}

// gather sorts a payload's alerts into incidents, most severe first, and counts those that match none.
func gather(trigger *reins.Trigger, alerts []reins.Alert) (incidents []*incident, unmatched int64, err error) {
	source := trigger.Spec.Alertmanager
	matches, err := compileMatchers(source.Matchers)
	if err != nil {
		return nil, 0, err
	}
	slices.SortStableFunc(alerts, func(a, b reins.Alert) int { return cmp.Compare(severity(source, b), severity(source, a)) })
	byKey := map[string]*incident{}
	for _, alert := range alerts {
		if !matches(alert) {
			unmatched++
			continue
		}
		key := incidentKey(trigger, alert)
		if byKey[key] == nil {
			byKey[key] = &incident{key: key}
			incidents = append(incidents, byKey[key])
		}
		if in := byKey[key]; alert.Status == resolved {
			in.resolved = append(in.resolved, alert)
		} else {
			in.firing = append(in.firing, alert)
			in.priority = min(trigger.Spec.Task.Priority+severity(source, in.firing[0]), 1000)
		}
	}
	slices.SortStableFunc(incidents, func(a, b *incident) int { return cmp.Compare(b.priority, a.priority) })
	return incidents, unmatched, nil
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
	ranks := orDefault(source.Severities, defaultSeverities)
	label := strings.TrimSpace(string(alert.Labels[cmp.Or(source.SeverityLabel, "severity")]))
	if i := slices.IndexFunc(ranks, func(rank string) bool { return strings.EqualFold(rank, label) }); i >= 0 {
		return int32(len(ranks) - i)
	}
	return 0
}

func orDefault(values, fallback []string) []string {
	if len(values) == 0 {
		return fallback
	}
	return values
}

func groupBy(trigger *reins.Trigger) []string {
	return orDefault(trigger.Spec.Alertmanager.GroupBy, defaultGroupBy)
}

// incidentKey leaves out empty labels, as Prometheus does, and does not depend on the order of groupBy.
func incidentKey(trigger *reins.Trigger, alert reins.Alert) string {
	labels := map[string]reins.AlertText{}
	for _, name := range groupBy(trigger) {
		if value := alert.Labels[name]; value != "" {
			labels[name] = value
		}
	}
	return text.Hash(trigger.UID, labels)[:12]
}

func alertID(alert reins.Alert) string { return text.Hash(alert.Labels)[:8] }

// stillFiring updates the list of a task's firing alerts. Alertmanager may spread one incident over several groups,
// so one payload with nothing firing does not show that it is over.
func (in *incident) stillFiring(before []string) []string {
	after := slices.Clone(before)
	for _, alert := range in.resolved {
		if len(after) == 0 {
			break
		}
		if i := slices.Index(after, alertID(alert)); i >= 0 {
			after = slices.Delete(after, i, i+1)
		}
	}
	for _, alert := range in.firing {
		if len(after) >= trackedAlerts {
			break
		}
		if id := alertID(alert); !slices.Contains(after, id) {
			after = append(after, id)
		}
	}
	return after
}

// firedBefore reports whether one of the alerts has been firing since before t.
func (in *incident) firedBefore(t time.Time) bool {
	return slices.ContainsFunc(in.firing, func(alert reins.Alert) bool {
		start, err := time.Parse(time.RFC3339, alert.StartsAt)
		return err == nil && start.Before(t)
	})
}
