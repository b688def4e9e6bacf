package chaos_test

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

type fault struct {
	name string
	// strike reports whether there was anything to strike.
	strike func() bool
	// restarts is true for a fault after which the manager is a new process, which would hide a leak.
	restarts bool
}

var isLeader = regexp.MustCompile(`(?m)^leader_election_master_status\S+ 1$`).MatchString

func (s *storm) faults() []fault {
	restart := func(part string) func() bool {
		return func() bool {
			return exec.CommandContext(ctx, harness.Path("hack", "devcluster"), "restart", part).Run() == nil
		}
	}
	// remove deletes the Job or the pod of a step that has been released.
	remove := func(object func(*reins.StepStatus) client.Object, options ...client.DeleteOption) func() bool {
		return func() bool {
			var tasks reins.AgentTaskList
			_ = cluster.List(ctx, &tasks, client.InNamespace(s.namespace), client.MatchingFieldsSelector{Selector: unfinished})
			for _, task := range tasks.Items {
				if at := slices.IndexFunc(task.Status.Steps, func(step reins.StepStatus) bool { return step.Release != nil }); at >= 0 {
					return cluster.Delete(ctx, object(&task.Status.Steps[at]), options...) == nil
				}
			}
			return false
		}
	}
	job := func(step *reins.StepStatus) client.Object {
		return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: s.home, Name: step.Job}}
	}
	pod := func(step *reins.StepStatus) client.Object {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.home, Name: step.Release.Pod}}
	}
	return []fault{
		{name: "kill the leader", restarts: true, strike: func() bool {
			for _, m := range s.replicas {
				if isLeader(page(m.metrics, "/metrics")) {
					m.kill()
					return true
				}
			}
			return false
		}},
		{name: "restart the API server", restarts: true, strike: restart("kube-apiserver")},
		{name: "restart the kubelet", strike: restart("kubelet")},
		{name: "delete a Job", strike: remove(job, client.PropagationPolicy(metav1.DeletePropagationBackground))},
		{name: "delete a pod", strike: remove(pod)},
		{name: "delete a pod at once", strike: remove(pod, client.GracePeriodSeconds(0))},
		{name: "delete every pod", strike: func() bool {
			return cluster.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(s.home), client.MatchingLabels{reins.LabelTeam: s.namespace}) == nil
		}},
		{name: "cut an attach", strike: func() bool { return s.interrupt(`/attach `) }},
		{name: "lose the answer to a status write", strike: func() bool { return s.interrupt(`^PUT \S+/status `) }},
		{name: "cut the open streams", strike: func() (found bool) {
			for _, cut := range s.streams.Range {
				cut.(context.CancelFunc)()
				found = true
			}
			return found
		}},
	}
}

// interrupt drops the answer to the next such request, if one comes soon.
func (s *storm) interrupt(pattern string) bool {
	matches, dropped := regexp.MustCompile(pattern).MatchString, make(chan struct{})
	s.intercept.Store(new(func(at stage, request string) bool {
		if at == answered && matches(request) {
			select {
			case dropped <- struct{}{}:
				return true
			default:
			}
		}
		return false
	}))
	defer s.intercept.Store(nil)
	select {
	case <-dropped:
		return true
	case <-time.After(time.Second):
		return false
	}
}

// strike goes through the faults in random order, again and again. Each strikes while steps are running.
func (s *storm) strike(calm context.Context, faults []fault, mayRestart func() bool) {
	defer GinkgoRecover()
	for pass := 0; calm.Err() == nil; pass++ {
		s.mu.Lock()
		order := s.random.Perm(len(faults))
		s.mu.Unlock()
		for _, i := range order {
			if faults[i].restarts && pass > 0 && !mayRestart() {
				continue
			}
			for seen := s.counted(); calm.Err() == nil; time.Sleep(50 * time.Millisecond) {
				if s.counted() >= seen+3 && faults[i].strike() {
					s.note(faults[i].name)
					break
				}
			}
		}
	}
}

func (s *storm) hasStruck(faults []fault) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(faults, func(f fault) bool { return s.struck[f.name] == 0 })
}
