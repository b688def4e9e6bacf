package kube

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// QueryStatus shows the state of one target, or of a whole namespace.
var QueryStatus = reading(func(c *client, ctx context.Context, args named) error {
	s := c.newSurvey()
	if args.Name == "" {
		if err := s.readScope(ctx); err != nil {
			return err
		}
		s.printNamespaces()
	} else {
		subjects, err := s.readNamed(ctx, args.Name)
		if err != nil {
			return err
		}
		s.printStatus(subjects)
	}
	s.printGaps()
	return nil
})

// printStatus shows the subjects, what acts on them, and their pods.
func (s *survey) printStatus(subjects []diagnosis.Ref) {
	findings := s.Check()
	var lines []string
	var list []*corev1.Pod
	runsPods := false
	for _, ref := range s.Neighbours(findings, subjects) {
		lines = append(lines, s.Status(findings, ref, s.namespace))
		if w := s.Workload(ref); w != nil {
			list, runsPods = append(list, w.Pods...), true
		}
	}
	for _, line := range first(lines, 12) {
		s.printf("%s", line)
	}
	if len(list) == 0 && runsPods {
		s.printf("It has no pods.")
	}
	diagnosis.SortPods(list)
	s.section("Pods", first(s.PodLines(list, s.namespace), 5))
}

func (s *survey) printNamespaces() {
	findings := s.Check()
	var problems, fine []string
	for _, ref := range slices.SortedFunc(maps.Keys(findings), diagnosis.Ref.Compare) {
		if findings.Unhealthy(ref) {
			problems = append(problems, s.Status(findings, ref, s.namespace))
		}
	}
	var troubled []*corev1.Pod
	total := 0
	for _, n := range s.Sorted() {
		var refs []diagnosis.Ref
		for _, w := range n.Workloads {
			refs, total = append(refs, w.Ref), total+len(w.Pods)
			troubled = append(troubled, slices.DeleteFunc(slices.Clone(w.Pods), func(pod *corev1.Pod) bool { return !diagnosis.NeedsALook(pod) })...)
		}
		for _, name := range slices.Sorted(maps.Keys(n.Services)) {
			refs = append(refs, n.Services[name].Ref())
		}
		for _, ref := range refs {
			if !findings.Unhealthy(ref) {
				fine = append(fine, s.Status(findings, ref, s.namespace))
			}
		}
	}
	diagnosis.SortPods(troubled)
	s.printf("In %s: %d pods, of which %d are not ready or have restarted", s.where(), total, len(troubled))
	s.section("Problems", first(problems, 20))
	s.section("Pods to look at", first(s.PodLines(troubled, s.namespace), 15))
	s.section("Fine", first(fine, 40))
}

// workloadOf sums up an object, or returns nil if it is no workload.
func workloadOf(object *unstructured.Unstructured) *diagnosis.Workload {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) != nil {
		return nil
	}
	return diagnosis.NewWorkload(typed)
}

// isReady reports whether a workload has all the ready pods that it wants, of whichever revision.
func isReady(object *unstructured.Unstructured) bool {
	w := workloadOf(object)
	return w == nil || w.IsReady()
}

// workloadState says in one line how a workload is by its own status, and whether that is as it should be.
func workloadState(object *unstructured.Unstructured) (line string, fine bool) {
	w := workloadOf(object)
	if w == nil {
		return title(object), true
	}
	g := diagnosis.NewGraph(time.Now())
	n := g.Namespace(w.Namespace)
	n.Workloads = append(n.Workloads, w)
	n.Link()
	findings := g.Check()
	return g.Status(findings, w.Ref, w.Namespace), !findings.Unhealthy(w.Ref)
}

// podLines gives one line to each group of pods in the same state.
func podLines(list []corev1.Pod, most int) []string {
	if len(list) == 0 {
		return nil
	}
	pointers := make([]*corev1.Pod, len(list))
	for i := range list {
		pointers[i] = &list[i]
	}
	return first(diagnosis.NewGraph(time.Now()).PodLines(pointers, list[0].Namespace), most)
}
