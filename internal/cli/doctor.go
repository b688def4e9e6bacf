package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/desk"
	"reins.dev/reins/internal/trust"
	"reins.dev/reins/internal/view"
)

// reportTimeout is how long a manager that serves a namespace may take to report on a new object.
const reportTimeout = 10 * time.Second

// check is one thing that doctor looked at. Its result is Succeeded, Failed, or Skipped if it could not tell.
type check struct {
	Subject string      `json:"subject"`
	Result  reins.Phase `json:"result"`
	Detail  string      `json:"detail"`
}

type doctor struct {
	*app
	report  func(check)
	noCalls bool
	// silent is set once the manager has let a wait run out, so that the next object does not wait again.
	silent bool
}

func (a *app) doctorCommand() *cobra.Command {
	var format choice
	d := &doctor{app: a}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the install, the policies, and the namespace's models, Agents, Tools and Triggers",
		Long: `Check the install, the policies, and the namespace's models, Agents, Tools and Triggers.

Each Agent's model is tried from inside the cluster, by a task of one short call that is then deleted. No Tool is run.`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error {
			var checks []check
			d.report = func(c check) {
				checks = append(checks, c)
				if format.value == "" {
					a.out.println(a.out.mark(c.Result), fmt.Sprintf("%-28s", c.Subject), view.Line(c.Detail))
				}
			}
			err := d.examine(ctx)
			if err == nil && format.value != "" {
				err = a.encode(format.value, checks)
			}
			if err == nil && slices.ContainsFunc(checks, func(c check) bool { return c.Result == reins.PhaseFailed }) {
				return exitFailed
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&d.noCalls, "no-calls", false, "call no model")
	format.output(cmd)
	return cmd
}

// unknown is the error of a check that could not be made.
type unknown string

func (u unknown) Error() string { return string(u) }

func (d *doctor) check(subject string, look func() (string, error)) bool {
	detail, err := look()
	result := reins.PhaseSucceeded
	if _, skipped := errors.AsType[unknown](err); skipped || apierrors.IsForbidden(err) {
		result, detail = reins.PhaseSkipped, "not checked: "+err.Error()
	} else if err != nil {
		result, detail = reins.PhaseFailed, err.Error()
	}
	d.report(check{subject, result, detail})
	return err == nil
}

// require is a check that all the others need. A refusal fails it, or doctor would pass with nothing checked.
func (d *doctor) require(subject string, look func() (string, error)) bool {
	return d.check(subject, func() (string, error) {
		detail, err := look()
		if apierrors.IsForbidden(err) {
			err = errors.New(err.Error())
		}
		return detail, err
	})
}

func (d *doctor) examine(ctx context.Context) error {
	var (
		agents   reins.AgentList
		tools    reins.ToolList
		triggers reins.TriggerList
		here     = client.InNamespace(d.namespace)
	)
	if !d.require("Cluster", func() (string, error) {
		user, err := d.desk.User(ctx)
		return fmt.Sprintf("you are %s, in namespace %s", user, d.namespace), err
	}) || !d.require("Resources", func() (string, error) {
		err := cmp.Or(d.desk.List(ctx, &agents, here), d.desk.List(ctx, &tools, here), d.desk.List(ctx, &triggers, here))
		if meta.IsNoMatchError(err) {
			err = errors.New("this cluster does not have Reins installed")
		}
		return reins.GroupVersion.String() + " is served", err
	}) {
		return ctx.Err()
	}
	d.check("Manager", func() (string, error) { return d.manager(ctx) })
	d.check("Policies", func() (string, error) {
		err := trust.NewGuard(d.desk, d.desk).Check(ctx, d.namespace)
		if err != nil && !errors.Is(err, trust.ErrNotInForce) {
			err = unknown(err.Error())
		}
		return "in force", err
	})

	for i := range tools.Items {
		healthy(ctx, d, "Tool", &tools.Items[i], &reins.ToolList{}, func(o *reins.Tool) *reins.Health { return &o.Status.Health })
	}
	for i := range triggers.Items {
		healthy(ctx, d, "Trigger", &triggers.Items[i], &reins.TriggerList{}, func(o *reins.Trigger) *reins.Health { return &o.Status.Health })
	}
	if len(agents.Items) == 0 {
		d.report(check{"Agents", reins.PhaseFailed, "there is none; make one with: " + d.hint(d.namespace, "init")})
	}
	for i := range agents.Items {
		agent := &agents.Items[i]
		if healthy(ctx, d, "Agent", agent, &reins.AgentList{}, func(o *reins.Agent) *reins.Health { return &o.Status.Health }) {
			d.check("Model of "+agent.Name, func() (string, error) { return d.model(ctx, agent) })
		}
	}
	return ctx.Err()
}

func (d *doctor) manager(ctx context.Context) (string, error) {
	var managers appsv1.DeploymentList
	if err := d.desk.List(ctx, &managers, client.MatchingLabels{"app.kubernetes.io/name": "reins"}); err != nil {
		return "", err
	}
	if len(managers.Items) == 0 {
		return "", errors.New("no Deployment has the label app.kubernetes.io/name=reins")
	}
	var states []string
	for _, manager := range managers.Items {
		state := fmt.Sprintf("%s/%s has %d of %s ready", manager.Namespace, manager.Name,
			manager.Status.ReadyReplicas, view.Count(manager.Status.Replicas, "replica"))
		if manager.Status.ReadyReplicas == 0 {
			return "", fmt.Errorf("%s; see: kubectl describe pods -n %s", state, manager.Namespace)
		}
		states = append(states, state)
	}
	return strings.Join(states, "; "), nil
}

// healthy checks what the manager says of an object's present spec.
func healthy[T client.Object](ctx context.Context, d *doctor, kind string, object T, list client.ObjectList, health func(T) *reins.Health) bool {
	return d.check(kind+" "+object.GetName(), func() (string, error) {
		seen := func(latest T) bool { return health(latest).ObservedGeneration >= latest.GetGeneration() }
		if !seen(object) && !d.silent {
			ctx, cancel := context.WithTimeout(ctx, reportTimeout)
			defer cancel()
			object, _ = desk.Await(ctx, d.desk, object, list, seen)
		}
		if !seen(object) {
			d.silent = true
			return "", errors.New("no manager has reported on it: is one running, and does it serve this namespace?")
		}
		ready := health(object).Ready()
		if ready.Status != metav1.ConditionTrue {
			return "", errors.New(view.Cause(&reins.Cause{Reason: ready.Reason, Message: ready.Message}))
		}
		return cmp.Or(ready.Message, "valid"), nil
	})
}

// model has the manager call the model, since only it has the key and the network that tasks will use.
func (d *doctor) model(ctx context.Context, agent *reins.Agent) (string, error) {
	switch spec := agent.Spec; {
	case spec.Model == nil:
		return "none, so only pinned plans run", nil
	case d.noCalls:
		return "", unknown("--no-calls was given")
	case spec.Suspend || spec.Mode == reins.ModePlanOnly:
		return "", unknown("the Agent runs no steps")
	}
	probe := oneStep(d.namespace, "doctor-", agent.Name, reins.Step{ID: "hello", Type: reins.StepModelCall, Prompt: "Reply with the word OK."})
	probe.Spec.Input, probe.Spec.Priority = "A check of the model by kubectl reins doctor.", 1000
	if err := d.desk.Create(ctx, probe); err != nil {
		return "", err
	}
	defer d.discard(ctx, probe)
	ctx, cancel := context.WithTimeout(ctx, agent.Spec.Model.Timeout.Or(2*time.Minute)+reportTimeout)
	defer cancel()
	probe, err := desk.Await(ctx, d.desk, probe, &reins.AgentTaskList{}, func(task *reins.AgentTask) bool {
		return task.Done() || task.Status.MissingSince != nil || len(task.Status.Calls) > 0 && task.Status.Calls[0].CompletionTime != nil
	})
	if err != nil || len(probe.Status.Calls) == 0 {
		return "", fmt.Errorf("no reply came: %s", cmp.Or(probe.Status.Message, "the manager did not start the task"))
	}
	call := probe.Status.Calls[0]
	if call.Error != nil {
		return "", errors.New(view.Cause(call.Error))
	}
	return fmt.Sprintf("%s replied in %s", call.Model, view.Elapsed(&call.StartTime, call.CompletionTime, time.Now())), nil
}

// oneStep is a task that runs one step. Its Stop depends on nothing, so no model plans anything even if the step fails.
func oneStep(namespace, prefix, agent string, step reins.Step) *reins.AgentTask {
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: prefix},
		Spec:       reins.AgentTaskSpec{Agent: agent, Plan: []reins.Step{step, {ID: "end", Type: reins.StepStop}}},
	}
}

// discard deletes what a command made for its own use, even after an interrupt.
func (a *app) discard(ctx context.Context, object client.Object) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	if err := a.desk.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
		a.err.printText(fmt.Sprintf("%s is left behind: %v", object.GetName(), err))
	}
}
