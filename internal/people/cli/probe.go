package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// probePatience is how long a pod may be refused, or fail to start, before doctor reports it. A slow one gets five times as long.
const probePatience = 12 * time.Second

// checkEnrolment looks at a namespace that has no Agent. Its users may be able to read neither the namespace's label
// nor the shared Agent, so a task has to find out.
func (d *doctor) checkEnrolment(ctx context.Context) {
	var namespace corev1.Namespace
	if err := d.desk.Get(ctx, client.ObjectKey{Name: d.scope}, &namespace); !apierrors.IsForbidden(err) && namespace.Labels[reins.LabelAgent] == "" {
		d.report(check{d.scope, "Agents", reins.PhaseFailed, "there is none; make one with: " + d.hint(d.scope, "init")})
		return
	}
	d.checkPods(ctx, reins.DefaultAgent)
}

// checkPods has the manager start a pod for each template, and reports on each.
func (d *doctor) checkPods(ctx context.Context, agent string) {
	task, err := d.probe(ctx, agent)
	if err != nil {
		d.check("Pods", func() (string, error) { return "", err })
		return
	}
	if task.UsesSharedAgent() {
		d.report(check{d.scope, "Shared Agent", reins.PhaseSucceeded, "this namespace is served by " + task.Status.Agent.Key().String()})
	}
	for i := range task.Status.Steps {
		step := &task.Status.Steps[i]
		if step.Tool == "" {
			continue
		}
		subject := "Pod of " + step.Tool
		switch fault := cmp.Or(step.Error, step.Waiting.Obstacle()); {
		case step.Succeeded():
			d.report(check{d.scope, subject, reins.PhaseSucceeded, "it starts, and has the programs of the Tools that run in it"})
		case step.Result != nil && step.Result.Stdout != "":
			for line := range strings.Lines(step.Result.Stdout) {
				tool, why, _ := strings.Cut(strings.TrimSpace(line), ": ")
				d.report(check{d.scope, "Command of " + tool, reins.PhaseFailed, why + ". Correct the Tool's command or its sandbox.image"})
			}
		case fault != nil:
			d.report(check{d.scope, subject, reins.PhaseFailed, strings.TrimSuffix(view.Cause(fault), ".") + ". " + remedy(fault)})
		default:
			d.report(check{d.scope, subject, reins.PhaseFailed, "it did not start: " + task.Status.Message})
		}
	}
}

func (d *doctor) probe(ctx context.Context, agent string) (*reins.AgentTask, error) {
	if d.noPods {
		return nil, unknown("--no-pods was given")
	}
	if d.silent {
		return nil, unknown("no manager has reported on this namespace")
	}
	task := &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.scope, GenerateName: "doctor-"},
		Spec: reins.AgentTaskSpec{
			Agent: agent, Input: "A check of the Tools' pods by kubectl reins doctor.", Probe: true, Priority: 1000,
			Limits: &reins.Limits{StartTimeout: reins.Duration(probePatience.String())},
		},
	}
	if err := d.desk.Create(ctx, task); err != nil {
		return nil, err
	}
	defer d.discard(ctx, task)
	await := func(patience time.Duration, wanted func(*reins.AgentTask) bool) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		task, _ = desk.Await(ctx, d.desk, task, &reins.AgentTaskList{}, wanted)
	}
	await(reportTimeout, func(task *reins.AgentTask) bool {
		return task.Status.Round > 0 || task.Done() || task.Status.Waiting.Is(reins.WaitObject)
	})
	if task.Status.Round == 0 {
		return nil, errors.New(cmp.Or(task.Status.Message, "no manager started the check: is one running, and does it serve this namespace?"))
	}
	await(5*probePatience+reportTimeout, (*reins.AgentTask).Done)
	return task, nil
}

// remedy says how to mend what keeps a pod from starting.
func remedy(fault *reins.Cause) string {
	return cmp.Or(map[string]string{
		reins.ReasonImagePull:     "Correct the image's name, or give a pull secret in the Tool's sandbox.imagePullSecrets or the chart's steps.imagePullSecrets",
		reins.ReasonQuota:         "Raise the quota, or lower the Tool's sandbox.resources",
		reins.ReasonUnschedulable: "Check the nodeSelector, tolerations and resources, in the Tool's sandbox and the chart's steps",
		reins.ReasonPodRefused:    "Give the pod what is asked for, in the Tool's sandbox or, for all Tools, in the chart's steps",
		reins.ReasonPodFailed:     "Create what is missing, or correct the Tool's sandbox.env or sandbox.volumes",
	}[fault.Reason], "Look at the node's events, and run doctor again")
}
