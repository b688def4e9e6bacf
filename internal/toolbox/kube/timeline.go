package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

const maxMoments = 30

// Kinds whose changes matter to whatever runs in their namespace, and those that matter only to what uses them.
var (
	policyKinds = []kind{
		builtIn("networking.k8s.io", "NetworkPolicy", "netpol"), builtIn("", "ResourceQuota", "quota"), builtIn("", "LimitRange", "limits"),
		builtIn("rbac.authorization.k8s.io", "Role", "role"), builtIn("rbac.authorization.k8s.io", "RoleBinding", "rolebinding"),
	}
	changingKinds = []kind{
		deployments, statefulSets, daemonSets, cronJobs, services, configMaps, builtIn("", "PersistentVolumeClaim", "pvc"),
		builtIn("networking.k8s.io", "Ingress", "ing"), builtIn("autoscaling", "HorizontalPodAutoscaler", "hpa"), builtIn("policy", "PodDisruptionBudget", "pdb"),
	}
)

// happening is the kind of a moment.
type happening int

const (
	created happening = iota
	edited
	// templateEdited is a write by a program that sets the pod template, which may have begun a rollout.
	templateEdited
	rolled
	scaled
	restarted
	deleted
)

// moment is one line of a timeline.
type moment struct {
	at     time.Time
	object diagnosis.Ref
	kind   happening
	// by is the program that did it, if that is known.
	by   string
	what string
}

// isNear reports whether the moment is the object's, and so close to a time that the two have one cause.
func (m moment) isNear(object diagnosis.Ref, at time.Time) bool {
	return m.object == object && m.at.Sub(at).Abs() <= 2*time.Second
}

// timeline gathers what has happened since some time to the objects that are wanted.
type timeline struct {
	*survey
	since   time.Time
	wanted  func(diagnosis.Ref) bool
	moments []moment
}

// WhatChanged lists the changes to a namespace, or to one object and what it depends on.
var WhatChanged = reading(func(c *client, ctx context.Context, args eventArgs) error {
	since, err := tool.Time(cmp.Or(args.Since, "24h"), time.Now())
	if err != nil {
		return err
	}
	t := &timeline{survey: c.newSurvey(), since: since, wanted: func(diagnosis.Ref) bool { return true }}
	if args.Name == "" {
		err = t.readScope(ctx)
	} else {
		err = t.narrowTo(ctx, args.Name)
	}
	if err != nil {
		return err
	}
	for _, n := range t.Sorted() {
		t.addWrites(ctx, n.Name)
		t.addScaling(ctx, n.Name)
		t.addRestarts(n)
	}
	owners := t.readOwners(ctx, t.wanted, t.addSyncs)
	slices.SortStableFunc(t.moments, func(a, b moment) int { return b.at.Compare(a.at) })
	var lines []string
	for _, m := range t.moments {
		lines = append(lines, fmt.Sprintf("%s (%s ago) %s %s", m.at.UTC().Format("Jan 2 15:04:05"), diagnosis.Between(m.at, t.Now), m.object.From(c.namespace), m.what))
	}
	if len(lines) == 0 {
		c.printf("No change was found in %s since %s ago.", c.where(), diagnosis.Between(since, t.Now))
	}
	c.section("Changes in "+c.where()+", the newest first, in UTC", first(lines, maxMoments))
	c.section("Git", owners)
	c.printf("(Kubernetes keeps only each program's last write to an object, and no user's name. Deleted objects and Secrets are not shown.)")
	t.printGaps()
	return nil
})

func (t *timeline) narrowTo(ctx context.Context, name string) (err error) {
	if t.Cluster.Namespaces, err = t.namespaces(ctx); err != nil {
		return err
	}
	subjects, err := t.readNamed(ctx, name)
	if err != nil {
		return err
	}
	t.investigate(ctx, subjects)
	related := t.Related(subjects)
	t.wanted = func(ref diagnosis.Ref) bool {
		_, isPolicy := among(policyKinds, ref.Kind)
		return isPolicy || slices.Contains(related, ref)
	}
	return nil
}

func (t *timeline) add(moments ...moment) {
	for _, m := range moments {
		if !m.at.Before(t.since) && t.wanted(m.object) {
			t.moments = append(t.moments, m)
		}
	}
}

// addWrites goes by each object's managed fields, which name the programs that wrote it.
func (t *timeline) addWrites(ctx context.Context, namespace string) {
	for _, k := range slices.Concat(changingKinds, policyKinds) {
		if err := each(ctx, t.metadata.Resource(k.Resource).Namespace(namespace).List, metav1.ListOptions{}, func(item *metav1.PartialObjectMetadata) {
			// Other kinds inherit the marks of an owner that does not list them.
			if Rolls(k.String()) || k.String() == "CronJob" {
				t.noteOwner(k, item)
			}
			if item.Name != diagnosis.RootCA {
				t.add(writes(diagnosis.RefTo(k.String(), item), item)...)
			}
		}); err != nil {
			t.gap(k.Resource.Resource, err)
		}
	}
	edits := slices.DeleteFunc(slices.Clone(t.moments), func(m moment) bool { return m.kind != templateEdited || m.object.Namespace != namespace })
	// Older rollouts than these would not be shown.
	slices.SortFunc(edits, func(a, b moment) int { return b.at.Compare(a.at) })
	done := map[diagnosis.Ref]bool{}
	for _, m := range edits[:min(len(edits), maxMoments)] {
		if !done[m.object] {
			done[m.object] = true
			t.addRollouts(ctx, m.object)
		}
	}
}

func writes(ref diagnosis.Ref, item *metav1.PartialObjectMetadata) []moment {
	creation := moment{at: item.CreationTimestamp.Time, object: ref, kind: created, what: "was created"}
	_, rolls := among(rollingKinds, ref.Kind)
	var all []moment
	for _, entry := range item.ManagedFields {
		fields, by := ownedFields(entry), mask.Line(entry.Manager, 60)
		switch {
		// The API server records no time for a write to the scale subresource. Events have it.
		case entry.Subresource != "" || entry.Time == nil:
		case entry.Time.Sub(creation.at) < time.Second:
			creation.what = "was created by " + by
		case len(fields) > 0:
			edit := moment{at: entry.Time.Time, object: ref, kind: edited, by: by, what: "was edited by " + by + ", which sets " + strings.Join(first(fields, 6), ", ")}
			if rolls && slices.Contains(fields, "spec.template") {
				edit.kind = templateEdited
			}
			all = append(all, edit)
		}
	}
	if at := item.DeletionTimestamp; at != nil {
		all = append(all, moment{at: at.Time, object: ref, kind: deleted, what: "began to be deleted"})
	}
	return append(all, creation)
}

// ownedFields names the fields that a program has set, two levels deep.
func ownedFields(entry metav1.ManagedFieldsEntry) (names []string) {
	var top map[string]map[string]json.RawMessage
	if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &top) != nil {
		return nil
	}
	for _, outer := range slices.Sorted(maps.Keys(top)) {
		before := len(names)
		for _, inner := range slices.Sorted(maps.Keys(top[outer])) {
			if name, isField := strings.CutPrefix(inner, "f:"); isField {
				names = append(names, strings.TrimPrefix(outer, "f:")+"."+plainKey(name))
			}
		}
		if len(names) == before {
			names = append(names, strings.TrimPrefix(outer, "f:"))
		}
	}
	return names
}

// addRollouts adds what each revision changed. The latest takes the place of the write that made it.
func (t *timeline) addRollouts(ctx context.Context, workload diagnosis.Ref) {
	k, _ := among(rollingKinds, workload.Kind)
	object, err := t.dynamic.Resource(k.Resource).Namespace(workload.Namespace).Get(ctx, workload.Name, metav1.GetOptions{})
	var rollouts []diagnosis.Rollout
	if err == nil {
		rollouts, err = t.rollouts(object)
	}
	if err != nil {
		t.gap("the revisions of "+workload.From(t.namespace), err)
	}
	for _, rollout := range rollouts[:max(len(rollouts)-1, 0)] {
		by := ""
		t.moments = slices.DeleteFunc(t.moments, func(m moment) bool {
			same := m.kind == templateEdited && m.isNear(workload, rollout.Time)
			if same {
				by = " by " + m.by
			}
			return same
		})
		changes := mask.Line(strings.Join(first(rollout.Changes, 4), "; "), 2*maxMessage)
		t.add(moment{at: rollout.Time, object: workload, kind: rolled, what: fmt.Sprintf("was rolled to revision %d%s: %s", rollout.Revision, by, changes)})
	}
}

func (t *timeline) addSyncs(owner *gitops.Owner) {
	for _, sync := range owner.Syncs {
		if !sync.Time.Before(t.since) {
			ref := diagnosis.Ref{Kind: owner.Kind, Name: owner.Name}
			t.moments = append(t.moments, moment{at: sync.Time, object: ref, kind: edited, what: "synced commit " + gitops.Short(sync.Commits[0])})
		}
	}
}

func (t *timeline) addScaling(ctx context.Context, namespace string) {
	for _, reason := range []string{"ScalingReplicaSet", "SuccessfulRescale"} {
		if err := each(ctx, t.CoreV1().Events(namespace).List, metav1.ListOptions{FieldSelector: "reason=" + reason}, func(event *corev1.Event) {
			ref, at := diagnosis.Ref{Kind: event.InvolvedObject.Kind, Namespace: namespace, Name: event.InvolvedObject.Name}, lastSeen(event)
			// A rollout, and a workload's creation, scale ReplicaSets too.
			if !slices.ContainsFunc(t.moments, func(m moment) bool { return (m.kind == rolled || m.kind == created) && m.isNear(ref, at) }) {
				t.add(moment{at: at, object: ref, kind: scaled, what: "was scaled: " + mask.Line(event.Message, maxMessage)})
			}
		}); err != nil {
			t.gap("events", err)
		}
	}
}

func (t *timeline) addRestarts(n *diagnosis.Namespace) {
	for _, w := range n.Workloads {
		var latest corev1.ContainerStatus
		var last *corev1.ContainerStateTerminated
		restarts := int32(0)
		for _, pod := range w.Pods {
			for _, status := range diagnosis.Statuses(pod) {
				restarts += status.RestartCount
				if ended := status.LastTerminationState.Terminated; ended != nil && (last == nil || ended.FinishedAt.After(last.FinishedAt.Time)) {
					latest, last = status, ended
				}
			}
		}
		if last != nil {
			t.add(moment{at: last.FinishedAt.Time, object: w.Ref, kind: restarted, what: fmt.Sprintf(
				"had container %s restart after exit code %d (%s); restarts of its pods in all: %d", latest.Name, last.ExitCode, last.Reason, restarts)})
		}
	}
}
