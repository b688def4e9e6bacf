package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/logs"
)

// The bounds on a closer look, which takes several requests for each workload.
const (
	maxInspected  = 30
	maxNamespaces = 8
	maxConfigMaps = 12
	inspectedTail = 20_000
	inspectTime   = 15 * time.Second
)

// investigate looks closely at the given objects, at what they depend on, and so on, and returns how many
// workloads that were.
func (s *survey) investigate(ctx context.Context, roots []diagnosis.Ref) int {
	ctx, cancel := context.WithTimeout(ctx, inspectTime)
	defer cancel()
	var inspected []*diagnosis.Workload
	for followed := 0; ; {
		var next []*diagnosis.Workload
		grown := false
		for _, ref := range s.Related(roots) {
			if ref.Namespace != "" && !s.tried[ref.Namespace] {
				followed, grown = followed+1, true
				s.follow(ctx, ref.Namespace, followed <= maxNamespaces)
			}
			if w := s.Workload(ref); w != nil && w.Detail == nil && len(inspected)+len(next) < maxInspected {
				next = append(next, w)
			} else if w != nil && w.Detail == nil {
				s.gap(fmt.Sprintf("the logs and settings of more than %d workloads", maxInspected), nil)
			}
		}
		if len(next) == 0 && !grown {
			break
		}
		var group errgroup.Group
		group.SetLimit(parallelReads)
		for _, w := range next {
			group.Go(func() error {
				s.inspect(ctx, w)
				return nil
			})
		}
		_ = group.Wait() // Each failure is a gap.
		inspected = append(inspected, next...)
		for _, w := range inspected {
			s.Resolve(w)
		}
	}
	s.findMissingServices(ctx, s.Related(roots))
	s.findPodsInTheWay(ctx, inspected)
	return len(inspected)
}

// follow reads a namespace that something refers to.
func (s *survey) follow(ctx context.Context, namespace string, affordable bool) {
	s.tried[namespace] = true
	if _, exists := s.Cluster.Namespaces[namespace]; !exists && s.Cluster.Namespaces != nil {
		return
	}
	if !affordable {
		s.gap("namespace "+namespace, nil)
	} else if err := s.read(ctx, namespace); err != nil {
		s.gap("namespace "+namespace, err)
	}
}

// findMissingServices looks in other namespaces for the Services that are not where their callers expect them.
func (s *survey) findMissingServices(ctx context.Context, refs []diagnosis.Ref) {
	for _, ref := range refs {
		if _, sought := s.Cluster.Services[ref.Name]; ref.Kind == "Service" && s.Service(ref) == nil && !sought && len(s.Cluster.Services) < maxNamespaces {
			s.Cluster.Services[ref.Name], _, _ = s.locate(ctx, ref.Name, []kind{services})
		}
	}
}

func (s *survey) findPodsInTheWay(ctx context.Context, inspected []*diagnosis.Workload) {
	at := slices.IndexFunc(inspected, (*diagnosis.Workload).WaitsForRoom)
	if at < 0 {
		return
	}
	holders := map[string]bool{}
	// The finding says so if the holder is not found.
	_ = each(ctx, s.CoreV1().Pods("").List, metav1.ListOptions{}, func(pod *corev1.Pod) {
		if inspected[at].IsKeptOffBy(pod) && !s.tried[pod.Namespace] {
			holders[pod.Namespace] = true
		}
	})
	for namespace := range holders {
		s.follow(ctx, namespace, len(holders) <= maxNamespaces)
	}
}

// inspect gives a workload its Detail.
func (s *survey) inspect(ctx context.Context, w *diagnosis.Workload) {
	d := &diagnosis.Detail{ConfigMaps: map[string]*corev1.ConfigMap{}, Logs: map[string]logs.Highlights{}}
	w.Detail = d
	k, _ := among(targetKinds, w.Kind)
	object, err := s.dynamic.Resource(k.Resource).Namespace(w.Namespace).Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil {
		s.gap("the spec of "+w.From(s.namespace), err)
		return
	}
	s.noteOwner(k, object)
	hideVariables(object.Object["spec"])
	d.Spec = podTemplateOf(object).Spec
	if slim := w.WorstPod(); slim != nil {
		s.inspectPod(ctx, w, slim)
	}
	inVariables, mounted := diagnosis.ConfigMapsOf(&d.Spec)
	for i, name := range slices.Concat(inVariables, mounted) {
		if i >= maxConfigMaps {
			s.gap("ConfigMap "+name, nil)
		} else if configMap, err := s.CoreV1().ConfigMaps(w.Namespace).Get(ctx, name, metav1.GetOptions{}); err == nil {
			for key, value := range configMap.Data {
				configMap.Data[key] = hideSensitive(key, value)
			}
			configMap.BinaryData, configMap.Annotations, d.ConfigMaps[name] = nil, nil, configMap
		} else if !apierrors.IsNotFound(err) {
			s.gap("ConfigMap "+name, err)
		}
	}
	if _, rolls := among(rollingKinds, w.Kind); rolls && object.GetGeneration() > 1 {
		if rollouts, err := s.rollouts(object); err != nil {
			s.gap("the revisions of "+w.From(s.namespace), err)
		} else if len(rollouts) > 1 {
			d.Rollout = &rollouts[0]
		}
	}
	if w.IsRefusedByAPI() {
		d.Grants = s.grants(ctx, w.Namespace, d.Spec.ServiceAccountName)
	}
}

func (s *survey) inspectPod(ctx context.Context, w *diagnosis.Workload, slim *corev1.Pod) {
	get := func(k kind, name string) (*unstructured.Unstructured, error) {
		object, err := s.dynamic.Resource(k.Resource).Namespace(w.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			hideVariables(object.Object["spec"])
		}
		return object, err
	}
	d := w.Detail
	object, err := get(pods, slim.Name)
	if err != nil {
		s.gap("pod "+slim.Name, err)
		return
	}
	template := d.Spec
	d.Spec, d.Defaulted = field[corev1.PodSpec](object, "spec"), object.GetAnnotations()["kubernetes.io/limit-ranger"]
	// A ReplicaSet's or a Job's template never changes. Another's is the pod's only if no rollout is under way.
	if owner := metav1.GetControllerOf(slim); owner != nil {
		if k, fixed := among([]kind{replicaSets, jobs}, owner.Kind); fixed {
			if maker, err := get(k, owner.Name); err == nil {
				d.Template = new(field[corev1.PodSpec](maker, "spec", "template", "spec"))
			}
		} else if owner.UID == w.UID && w.IsUpToDate() {
			d.Template = &template
		}
	}
	for _, status := range diagnosis.Statuses(slim) {
		ranWell := status.State.Terminated != nil && status.State.Terminated.ExitCode == 0 && slim.Status.Phase != corev1.PodSucceeded && status.RestartCount == 0
		if neverRan := status.State.Waiting != nil && status.LastTerminationState.Terminated == nil; neverRan || ranWell {
			continue
		}
		log, err := s.logHighlights(ctx, slim, status.Name, inspectedTail)
		if err != nil {
			s.gap("the log of "+w.Name+"/"+status.Name, err)
			continue
		}
		d.Logs[status.Name] = log
		if log.Partial && !log.Ended {
			s.gap("the older part of the log of "+w.Name+"/"+status.Name, nil)
		}
	}
}

// grants says what the Roles of a namespace give one of its service accounts.
func (s *survey) grants(ctx context.Context, namespace, account string) (lines []string) {
	err := each(ctx, s.RbacV1().RoleBindings(namespace).List, metav1.ListOptions{}, func(binding *rbacv1.RoleBinding) {
		at := slices.IndexFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return subject.Kind == rbacv1.ServiceAccountKind && subject.Name == account
		})
		if at < 0 {
			return
		}
		name := binding.RoleRef.Kind + " " + binding.RoleRef.Name
		if theirs := binding.Subjects[at].Namespace; theirs != "" && theirs != namespace {
			lines = append(lines, fmt.Sprintf("RoleBinding %s gives %s to the account of that name in namespace %s, not to this one", binding.Name, name, theirs))
			return
		}
		role, err := s.RbacV1().Roles(namespace).Get(ctx, binding.RoleRef.Name, metav1.GetOptions{})
		switch {
		case binding.RoleRef.Kind == "Role" && apierrors.IsNotFound(err):
			lines = append(lines, "RoleBinding "+binding.Name+" refers to "+name+", which does not exist")
		case binding.RoleRef.Kind == "Role" && err == nil:
			var rules []string
			for _, rule := range role.Rules {
				rules = append(rules, strings.Join(rule.Verbs, ", ")+" on "+strings.Join(rule.Resources, ", "))
			}
			lines = append(lines, name+" allows only "+strings.Join(rules, "; "))
		default:
			lines = append(lines, "It is bound to "+name)
		}
	})
	if err != nil {
		s.gap("rolebindings", err)
	} else if len(lines) == 0 {
		lines = append(lines, "No RoleBinding in this namespace names it")
	}
	return lines
}
