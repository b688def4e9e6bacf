package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/toolbox/tool"
)

type eventArgs struct {
	named
	Since string `json:"since"`
}

// QueryEvents lists a namespace's events. It goes by name, because their objects may be gone.
var QueryEvents = program(func(c *client, ctx context.Context, args eventArgs) error {
	since, err := tool.Time(args.Since, time.Now())
	if err != nil {
		return err
	}
	name := args.Name[strings.LastIndex(args.Name, "/")+1:]
	lines, err := c.events(ctx, metav1.ListOptions{}, func(event *corev1.Event) bool {
		about := event.InvolvedObject.Name
		return (name == "" || about == name || strings.HasPrefix(about, name+"-")) && !lastSeen(event).Before(since)
	})
	if err == nil && len(lines) == 0 {
		c.printf("No events in namespace %s match. A cluster keeps events for about an hour.", c.namespace)
	}
	c.section("Events, warnings and newest first", first(lines, 25))
	return err
})

func lastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

// events gives one line to each group of like events, with warnings and then the newest first.
func (c *client) events(ctx context.Context, options metav1.ListOptions, wanted func(*corev1.Event) bool) ([]string, error) {
	type group struct {
		latest corev1.Event
		count  int32
	}
	groups := map[string]*group{}
	for options.Limit = maxListed; ; {
		page, err := c.CoreV1().Events(c.namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, event := range page.Items {
			about := event.InvolvedObject
			if strings.HasPrefix(about.Name, reins.StepPodPrefix) || strings.HasPrefix(about.APIVersion, reins.GroupVersion.Group) || !wanted(&event) {
				continue
			}
			// The pods of one workload share what comes before the last hyphen.
			family := about.Name
			if about.Kind == "Pod" {
				family = family[:strings.LastIndex(family, "-")+1]
			}
			key := fmt.Sprintln(about.Kind, cmp.Or(family, about.Name), event.Reason, pattern(strings.ReplaceAll(event.Message, about.Name, "")))
			if groups[key] == nil {
				groups[key] = &group{latest: event}
			} else if lastSeen(&event).After(lastSeen(&groups[key].latest)) {
				groups[key].latest = event
			}
			if event.Series != nil {
				event.Count = event.Series.Count
			}
			groups[key].count += max(event.Count, 1)
		}
		if options.Continue = page.Continue; options.Continue == "" {
			break
		}
	}
	var lines []string
	for _, g := range slices.SortedFunc(maps.Values(groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.latest.Type, a.latest.Type), lastSeen(&b.latest).Compare(lastSeen(&a.latest)), cmp.Compare(b.latest.Name, a.latest.Name))
	}) {
		event := &g.latest
		lines = append(lines, fmt.Sprintf("%s ago x%d %s %s/%s %s", age(lastSeen(event)), g.count, event.Type,
			event.InvolvedObject.Kind, event.InvolvedObject.Name, cause(event.Reason, event.Message)))
	}
	return lines, nil
}
