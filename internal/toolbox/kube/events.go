package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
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

// QueryEvents lists events. With a name, those are the events of that object and of what it owns or has owned.
var QueryEvents = reading(func(c *client, ctx context.Context, args eventArgs) error {
	since, err := tool.Time(args.Since, time.Now())
	if err != nil {
		return err
	}
	name := strings.TrimSpace(args.Name[strings.LastIndex(args.Name, "/")+1:])
	var lines []string
	remark, err := c.inScope(ctx, func(namespace string) error {
		isAbout, err := c.family(ctx, namespace, name)
		if err != nil {
			return err
		}
		found, err := c.events(ctx, namespace, metav1.ListOptions{}, func(event *corev1.Event) bool { return isAbout(event) && !lastSeen(event).Before(since) })
		lines = append(lines, found...)
		return err
	})
	if err != nil {
		return err
	}
	if len(lines) == 0 && name != "" && c.namespace != everywhere {
		if elsewhere, _, _ := c.locate(ctx, name, targetKinds); len(elsewhere) > 0 && !slices.Contains(elsewhere, c.namespace) {
			return c.notFound(ctx, name, targetKinds)
		}
	}
	if len(lines) == 0 {
		c.printf("No events in %s match. A cluster keeps events for about an hour.", c.where())
	}
	c.section("Events, warnings and newest first", first(lines, 25))
	c.remark(remark)
	return nil
})

// createdChild matches the events in which a controller names what it made.
var createdChild = regexp.MustCompile(`^(?:Created (?:pod:|job)|[Cc]reate Pod|Scaled (?:up|down) replica set) (\S+)`)

// family returns a test for the events of the objects with a name, and of their children. A child that is gone
// is known from the event in which its owner made it.
func (c *client) family(ctx context.Context, namespace, name string) (func(*corev1.Event) bool, error) {
	if name == "" {
		return func(*corev1.Event) bool { return true }, nil
	}
	type key struct{ namespace, name string }
	owners := map[key]string{}
	for _, k := range []kind{replicaSets, jobs, pods} {
		if err := each(ctx, c.metadata.Resource(k.Resource).Namespace(namespace).List, metav1.ListOptions{}, func(item *metav1.PartialObjectMetadata) {
			if owner := metav1.GetControllerOf(item); owner != nil {
				owners[key{item.Namespace, item.Name}] = owner.Name
			}
		}); err != nil {
			return nil, err
		}
	}
	err := each(ctx, c.CoreV1().Events(namespace).List, metav1.ListOptions{FieldSelector: "type=Normal"}, func(event *corev1.Event) {
		if child := createdChild.FindStringSubmatch(event.Message); child != nil {
			owners[key{event.Namespace, child[1]}] = event.InvolvedObject.Name
		}
	})
	return func(event *corev1.Event) bool {
		own := event.InvolvedObject.Name
		parent := owners[key{event.Namespace, own}]
		return name == own || name == parent || name == owners[key{event.Namespace, parent}]
	}, err
}

func lastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

// events gives one line to each group of like events, with warnings and then the newest first.
func (c *client) events(ctx context.Context, namespace string, options metav1.ListOptions, wanted func(*corev1.Event) bool) ([]string, error) {
	type group struct {
		latest corev1.Event
		count  int32
	}
	groups := map[string]*group{}
	if err := each(ctx, c.CoreV1().Events(namespace).List, options, func(event *corev1.Event) {
		about := event.InvolvedObject
		if strings.HasPrefix(about.Name, reins.StepPodPrefix) || strings.HasPrefix(about.APIVersion, reins.GroupVersion.Group) || !wanted(event) {
			return
		}
		// The pods of one workload share what comes before the last hyphen.
		family := about.Name
		if about.Kind == "Pod" {
			family = family[:strings.LastIndex(family, "-")+1]
		}
		key := fmt.Sprintln(about.Kind, about.Namespace, cmp.Or(family, about.Name), event.Reason, pattern(strings.ReplaceAll(event.Message, about.Name, "")))
		if groups[key] == nil {
			groups[key] = &group{latest: *event}
		} else if lastSeen(event).After(lastSeen(&groups[key].latest)) {
			groups[key].latest = *event
		}
		if event.Series != nil {
			event.Count = event.Series.Count
		}
		groups[key].count += max(event.Count, 1)
	}); err != nil {
		return nil, err
	}
	var lines []string
	for _, g := range slices.SortedFunc(maps.Values(groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.latest.Type, a.latest.Type), lastSeen(&b.latest).Compare(lastSeen(&a.latest)), cmp.Compare(b.latest.Name, a.latest.Name))
	}) {
		event := &g.latest
		about := event.InvolvedObject.Kind + "/" + event.InvolvedObject.Name
		if c.namespace == everywhere && event.InvolvedObject.Namespace != "" {
			about += " in " + event.InvolvedObject.Namespace
		}
		lines = append(lines, fmt.Sprintf("%s ago x%d %s %s %s", age(lastSeen(event)), g.count, event.Type, about, cause(event.Reason, event.Message)))
	}
	return lines, nil
}
