package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/trust"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// reportTimeout is how long a manager that serves a namespace may take to report on a new object.
const reportTimeout = 10 * time.Second

// check is one thing that doctor looked at. Its result is Succeeded, Failed, or Skipped if it could not tell.
type check struct {
	// Namespace is empty for a check of the cluster.
	Namespace string      `json:"namespace,omitempty"`
	Subject   string      `json:"subject"`
	Result    reins.Phase `json:"result"`
	Detail    string      `json:"detail"`
}

type doctor struct {
	*app
	report                      func(check)
	noCalls, noPods, everywhere bool
	// scope is the namespace that is being checked.
	scope string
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

Each Agent's model is tried from inside the cluster, by a task of one short call that is then deleted. Another task
starts a pod of each kind that the Tools need, and checks that their programs are there. No Tool is run.`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error {
			var checks []check
			d.report = func(c check) {
				if d.everywhere && format.value == "" && len(checks) > 0 && checks[len(checks)-1].Namespace != c.Namespace {
					a.out.println("\nNamespace", view.Line(c.Namespace))
				}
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
	cmd.Flags().BoolVar(&d.noPods, "no-pods", false, "start no pod")
	cmd.Flags().BoolVarP(&d.everywhere, "all-namespaces", "A", false, "check every namespace that has an Agent, a Tool or a Trigger")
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
	d.report(check{d.scope, subject, result, detail})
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

// inventory is what one namespace has.
type inventory struct {
	agents   []reins.Agent
	tools    []reins.Tool
	triggers []reins.Trigger
}

func (d *doctor) examine(ctx context.Context) error {
	var namespaces map[string]*inventory
	if !d.require("Cluster", func() (string, error) {
		user, err := d.desk.User(ctx)
		if d.everywhere {
			return "you are " + user, err
		}
		return fmt.Sprintf("you are %s, in namespace %s", user, d.namespace), err
	}) || !d.require("Resources", func() (detail string, err error) {
		namespaces, err = d.takeInventory(ctx)
		if meta.IsNoMatchError(err) {
			err = errors.New("this cluster does not have Reins installed")
		}
		return reins.GroupVersion.String() + " is served", err
	}) {
		return ctx.Err()
	}
	d.check("Manager", func() (string, error) { return d.manager(ctx) })
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		// Each namespace may have a manager of its own.
		d.scope, d.silent = name, false
		if ctx.Err() == nil {
			d.examineNamespace(ctx, namespaces[name])
		}
	}
	return ctx.Err()
}

// takeInventory always returns a namespace: if none has anything, the present one, which doctor then finds empty.
func (d *doctor) takeInventory(ctx context.Context) (map[string]*inventory, error) {
	var (
		agents   reins.AgentList
		tools    reins.ToolList
		triggers reins.TriggerList
		where    = client.InNamespace(d.namespace)
	)
	if d.everywhere {
		where = metav1.NamespaceAll
	}
	err := cmp.Or(d.desk.List(ctx, &agents, where), d.desk.List(ctx, &tools, where), d.desk.List(ctx, &triggers, where))
	namespaces := map[string]*inventory{}
	in := func(namespace string) *inventory {
		namespaces[namespace] = cmp.Or(namespaces[namespace], &inventory{})
		return namespaces[namespace]
	}
	for _, agent := range agents.Items {
		in(agent.Namespace).agents = append(in(agent.Namespace).agents, agent)
	}
	for _, tool := range tools.Items {
		in(tool.Namespace).tools = append(in(tool.Namespace).tools, tool)
	}
	for _, trigger := range triggers.Items {
		in(trigger.Namespace).triggers = append(in(trigger.Namespace).triggers, trigger)
	}
	if len(namespaces) == 0 {
		in(d.namespace)
	}
	return namespaces, err
}

func (d *doctor) examineNamespace(ctx context.Context, has *inventory) {
	d.check("Policies", func() (string, error) {
		err := trust.NewGuard(d.desk, d.desk).Check(ctx, d.scope)
		if err != nil && !errors.Is(err, trust.ErrNotInForce) {
			err = unknown(err.Error())
		}
		return "in force", err
	})
	for i := range has.tools {
		healthy(ctx, d, "Tool", &has.tools[i], &reins.ToolList{}, func(o *reins.Tool) *reins.Health { return &o.Status.Health })
	}
	for _, name := range toolSets() {
		state, err := d.compareSet(ctx, d.scope, name, has.tools, false)
		if len(state.renewals) > 0 || err != nil {
			result, detail := d.builtInSet(state, err)
			d.report(check{d.scope, "Built-in set " + name, result, detail})
		}
	}
	for i := range has.triggers {
		healthy(ctx, d, "Trigger", &has.triggers[i], &reins.TriggerList{}, func(o *reins.Trigger) *reins.Health { return &o.Status.Health })
	}
	if len(has.agents) == 0 {
		d.checkEnrolment(ctx)
	}
	for i := range has.agents {
		agent := &has.agents[i]
		if healthy(ctx, d, "Agent", agent, &reins.AgentList{}, func(o *reins.Agent) *reins.Health { return &o.Status.Health }) && !agent.Spec.ExtendsShared {
			d.check("Model of "+agent.Name, func() (string, error) { return d.model(ctx, agent) })
		}
	}
	// A probe covers all the Tools of a namespace, so one Agent that runs steps is enough.
	at := slices.IndexFunc(has.agents, func(agent reins.Agent) bool {
		return !agent.Spec.Suspend && agent.Spec.Mode != reins.ModePlanOnly && (agent.Spec.ExtendsShared || len(has.tools) > 0)
	})
	if at >= 0 {
		d.checkPods(ctx, has.agents[at].Name)
	} else if len(has.tools) > 0 {
		d.report(check{d.scope, "Pods", reins.PhaseSkipped, "not checked: no Agent here runs steps"})
	}
}

// builtInSet fails only for what is known to be outdated: an edit is the user's own business.
func (d *doctor) builtInSet(state setState, readErr error) (reins.Phase, string) {
	const outdated, unclear = "outdated", "outdated or edited"
	names := map[string][]string{}
	for _, r := range state.renewals {
		for finding, holds := range map[string]bool{
			outdated: r.Outdated, "edited": r.Edited && len(r.Conflicts) == 0, unclear: !r.Outdated && len(r.Conflicts) > 0, "newer than this plugin": r.Newer != "",
		} {
			if holds {
				names[finding] = append(names[finding], kindAndName(r.stored))
			}
		}
	}
	var findings []string
	for _, finding := range slices.Sorted(maps.Keys(names)) {
		findings = append(findings, finding+": "+strings.Join(names[finding], ", "))
	}
	if len(state.missing) > 0 {
		findings = append(findings, "not installed: "+strings.Join(state.missing, ", "))
	}
	if len(names[outdated])+len(names[unclear]) > 0 {
		findings = append(findings, "renew with: "+d.hint(d.scope, "init", "--upgrade"))
	}
	detail := cmp.Or(strings.Join(findings, "; "), "up to date")
	switch {
	case len(names[outdated]) > 0:
		return reins.PhaseFailed, detail
	case readErr != nil:
		return reins.PhaseSkipped, detail + "; its roles were not checked: " + readErr.Error()
	case len(names[unclear]) > 0:
		return reins.PhaseSkipped, detail
	}
	return reins.PhaseSucceeded, detail
}

func (d *doctor) manager(ctx context.Context) (string, error) {
	managers, err := d.managers(ctx)
	if err != nil {
		return "", err
	}
	if len(managers) == 0 {
		return "", errors.New("no Deployment has the label app.kubernetes.io/name=reins")
	}
	var states []string
	for _, manager := range managers {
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
	probe := oneStep(agent.Namespace, "doctor-", agent.Name, reins.Step{ID: "hello", Type: reins.StepModelCall, Prompt: "Reply with the word OK."})
	probe.Spec.Input, probe.Spec.Priority = "A check of the model by kubectl reins doctor.", 1000
	if err := d.desk.Create(ctx, probe); err != nil {
		return "", err
	}
	defer d.discard(ctx, probe)
	ctx, cancel := context.WithTimeout(ctx, agent.Spec.Model.Timeout.Or(2*time.Minute)+reportTimeout)
	defer cancel()
	probe, err := desk.Await(ctx, d.desk, probe, &reins.AgentTaskList{}, func(task *reins.AgentTask) bool {
		return task.Done() || task.Status.WaitsFor(reins.WaitObject) || len(task.Status.Calls) > 0 && task.Status.Calls[0].CompletionTime != nil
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
