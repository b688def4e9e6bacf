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
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/logs"
	"reins.dev/reins/internal/toolbox/tool"
)

const eventsExpire = "A cluster keeps events for about an hour."

type eventArgs struct {
	named
	Since string `json:"since"`
}

// QueryEvents lists events. With a name, those are the events of that object and of what it owns or has owned.
var QueryEvents = reading(func(c *client, ctx context.Context, args eventArgs) error {
	now := time.Now()
	since, err := tool.Time(args.Since, now)
	if err != nil {
		return err
	}
	kinds, kindName, name, err := c.parseName(args.Name)
	if err != nil {
		return err
	}
	groups, older := eventGroups{}, 0
	read := func(namespace string) error {
		return c.eachEventOf(ctx, diagnosis.Ref{Kind: kindName, Namespace: namespace, Name: name}, kinds[0].namespaced(), func(event *corev1.Event, owner diagnosis.Ref) {
			if lastSeen(event).Before(since) {
				older++
			} else {
				groups.add(event, owner)
			}
		})
	}
	var remark string
	if kinds[0].namespaced() {
		remark, err = c.inScope(ctx, read)
	} else {
		err = read(metav1.NamespaceAll)
	}
	if err != nil {
		return err
	}
	// An object that is gone may still have events, so a name is looked up only if it has none.
	if len(groups)+older == 0 && name != "" {
		if _, err := c.allNamed(ctx, name, kinds); err != nil {
			return fmt.Errorf("no event is about %s, and %w", name, err)
		}
	}
	c.section("Events, warnings and newest first", first(groups.lines(now, c.namespace == everywhere), 25))
	switch {
	case len(groups) == 0 && older == 0:
		c.printf("No events in %s match. %s", c.where(), eventsExpire)
	case older > 0:
		c.printf("(Not shown: %d from before the last %s. Raise since to see them.)", older, diagnosis.Between(since, now))
	case now.Sub(since) > time.Hour:
		c.remark(eventsExpire)
	}
	c.remark(remark)
	return nil
})

// eachEventOf goes through the events of the subject and of what it owns, each with the owner of its object.
// A subject with no kind, or no name, stands for any.
func (c *client) eachEventOf(ctx context.Context, subject diagnosis.Ref, namespaced bool, visit func(event *corev1.Event, owner diagnosis.Ref)) (err error) {
	var owners map[diagnosis.Ref]diagnosis.Ref
	if namespaced {
		if owners, err = c.owners(ctx, subject.Namespace); err != nil {
			return err
		}
	}
	isSubject := func(ref diagnosis.Ref) bool {
		return ref.Name == subject.Name && ref.Kind == cmp.Or(subject.Kind, ref.Kind)
	}
	return c.eachEvent(ctx, subject.Namespace, metav1.ListOptions{}, func(event *corev1.Event) {
		own := objectOf(event)
		if subject.Name == "" || slices.ContainsFunc([]diagnosis.Ref{own, owners[own], owners[owners[own]]}, isSubject) {
			visit(event, owners[own])
		}
	})
}

// eachEvent leaves out the events of tasks and their steps.
func (c *client) eachEvent(ctx context.Context, namespace string, options metav1.ListOptions, visit func(*corev1.Event)) error {
	return each(ctx, c.CoreV1().Events(namespace).List, options, func(event *corev1.Event) {
		if about := event.InvolvedObject; !strings.HasPrefix(about.Name, reins.StepPodPrefix) && !strings.HasPrefix(about.APIVersion, reins.GroupVersion.Group) {
			visit(event)
		}
	})
}

var (
	// createdChild matches the events in which a controller names what it made.
	createdChild = regexp.MustCompile(`(?i)^(?:created?|scaled up|scaled down) (pod|job|claim|replica set):? (\S+)`)
	childKinds   = map[string]string{"pod": "Pod", "job": "Job", "claim": "PersistentVolumeClaim", "replica set": "ReplicaSet"}
)

// owners returns what made each pod, Job, ReplicaSet and claim. One that is gone is known from its owner's event.
func (c *client) owners(ctx context.Context, namespace string) (map[diagnosis.Ref]diagnosis.Ref, error) {
	owners := map[diagnosis.Ref]diagnosis.Ref{}
	for _, k := range []kind{replicaSets, jobs, pods} {
		if err := each(ctx, c.metadata.Resource(k.Resource).Namespace(namespace).List, metav1.ListOptions{}, func(item *metav1.PartialObjectMetadata) {
			if owner := metav1.GetControllerOf(item); owner != nil {
				owners[diagnosis.RefTo(k.String(), item)] = diagnosis.Ref{Kind: owner.Kind, Namespace: item.Namespace, Name: owner.Name}
			}
		}); err != nil {
			return nil, err
		}
	}
	return owners, c.eachEvent(ctx, namespace, metav1.ListOptions{FieldSelector: "type=Normal"}, func(event *corev1.Event) {
		if child := createdChild.FindStringSubmatch(event.Message); child != nil {
			owners[diagnosis.Ref{Kind: childKinds[strings.ToLower(child[1])], Namespace: event.Namespace, Name: child[2]}] = objectOf(event)
		}
	})
}

func objectOf(event *corev1.Event) diagnosis.Ref {
	return diagnosis.Ref{Kind: event.InvolvedObject.Kind, Namespace: event.InvolvedObject.Namespace, Name: event.InvolvedObject.Name}
}

func lastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

// eventGroups holds like events together: those of one object, or of the objects of one owner, that differ only
// in numbers and identifiers.
type eventGroups map[eventLikeness]*eventGroup

type eventLikeness struct {
	family              diagnosis.Ref
	kind, reason, shape string
}

type eventGroup struct {
	latest  *corev1.Event
	count   int32
	objects map[string]bool
	varies  bool
}

func (groups eventGroups) add(event *corev1.Event, owner diagnosis.Ref) {
	unnamed := func(event *corev1.Event) string {
		return strings.ReplaceAll(event.Message, event.InvolvedObject.Name, "")
	}
	key := eventLikeness{cmp.Or(owner, objectOf(event)), event.InvolvedObject.Kind, event.Reason, logs.Shape(unnamed(event))}
	if groups[key] == nil {
		groups[key] = &eventGroup{latest: event, objects: map[string]bool{}}
	}
	g, count := groups[key], event.Count
	if event.Series != nil {
		count = event.Series.Count
	}
	g.count += max(count, 1)
	g.objects[event.InvolvedObject.Name] = true
	g.varies = g.varies || unnamed(event) != unnamed(g.latest)
	if lastSeen(event).After(lastSeen(g.latest)) {
		g.latest = event
	}
}

// lines gives one line to each group, with warnings and then the newest first.
func (groups eventGroups) lines(now time.Time, withNamespace bool) (lines []string) {
	for _, g := range slices.SortedFunc(maps.Values(groups), func(a, b *eventGroup) int {
		return cmp.Or(cmp.Compare(b.latest.Type, a.latest.Type), lastSeen(b.latest).Compare(lastSeen(a.latest)), cmp.Compare(b.latest.Name, a.latest.Name))
	}) {
		event := g.latest
		about, said := event.InvolvedObject.Kind+"/"+event.InvolvedObject.Name, diagnosis.Because(event.Reason, event.Message)
		if len(g.objects) > 1 {
			about += fmt.Sprintf(" and %d more", len(g.objects)-1)
		}
		if withNamespace && event.InvolvedObject.Namespace != "" {
			about += " in " + event.InvolvedObject.Namespace
		}
		if g.varies {
			said += " [the latest; numbers or names vary]"
		}
		lines = append(lines, fmt.Sprintf("%s ago x%d %s %s %s", diagnosis.Between(lastSeen(event), now), g.count, event.Type, about, said))
	}
	return lines
}
