package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	// unknown stands in the input for an expression that fails, such as a label that this alert lacks.
	unknown           = "(unknown)"
	defaultMaxRunning = 5
)

var language = expr.New("alert", "alerts")

// Check reports what is wrong with a Trigger, beyond what its schema can see.
func Check(trigger *reins.Trigger) error {
	if err := language.CheckTemplate(trigger.Spec.Task.Input); err != nil {
		return fmt.Errorf("task.input: %w", err)
	}
	if err := language.CheckTemplate(trigger.Spec.Task.Session); err != nil {
		return fmt.Errorf("task.session: %w", err)
	}
	if source := trigger.Spec.Alertmanager; source != nil {
		if len(source.RouteBy) > 0 && trigger.Namespace != reins.SharedNamespace {
			return errors.New("alertmanager.routeBy: only a Trigger in " + reins.SharedNamespace + " can send alerts to other namespaces")
		}
		_, err := compileMatchers(source.Matchers)
		return err
	}
	_, err := parseSchedule(trigger.Spec.Schedule)
	return err
}

// newTask copies none of the Trigger's labels or annotations, or a GitOps tool would take the task for its own.
// The plan is left as it is: its expressions are evaluated as it runs, so no alert's text is ever read as one.
func newTask(trigger *reins.Trigger, name string, alerts []reins.Alert) *reins.AgentTask {
	task := &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: trigger.Namespace, Name: name, Labels: map[string]string{reins.LabelTrigger: trigger.Name},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: reins.GroupVersion.String(), Kind: "Trigger", Name: trigger.Name, UID: trigger.UID, Controller: new(true),
			}},
		},
		Spec: *trigger.Spec.Task.DeepCopy(),
	}
	if isRouted(trigger) {
		task.Labels[reins.LabelRouted], task.OwnerReferences = string(trigger.UID), nil
	}
	spec, vars := &task.Spec, expr.AlertVars(alerts)
	spec.Alerts = alerts
	if spec.Input != "" {
		spec.Input = cmp.Or(renderInput(spec.Input, vars), unknown)
	}
	// A name that cannot be rendered gives no session: with part of it missing, unrelated incidents would share memory.
	spec.Session, _ = language.Render(spec.Session, vars)
	if len(spec.Session) > 253 {
		spec.Session = text.Head(spec.Session, 200) + "-" + text.Hash(spec.Session)[:16]
	}
	return task
}

func renderInput(template string, vars expr.Vars) string {
	const limit = 65536
	var out strings.Builder
	for _, part := range expr.Split(template) {
		rendered, err := language.Render(part.Source(), vars)
		if err != nil {
			rendered = unknown
		}
		out.WriteString(rendered)
		if out.Len() > limit {
			break
		}
	}
	return text.Clip(out.String(), limit)
}

func incidentTask(trigger *reins.Trigger, d decision, masker *mask.Masker) *reins.AgentTask {
	// Only a label that all of the incident's alerts share can be in the name, or replicas would disagree on it.
	shared := "alertname"
	if groupBy := trigger.Spec.Alertmanager.GroupBy; len(groupBy) > 0 {
		shared = groupBy[0]
	}
	about := masker.String(string(d.firing[0].Labels[shared]))
	name := strings.Join([]string{slug(slug(trigger.Name, 20)+"-"+slug(about, 24), 45), d.key, strconv.Itoa(d.serial)}, "-")
	return newIncidentTask(trigger, name, d.key, d.priority, keep(d.firing, masker), d.notes)
}

func newIncidentTask(trigger *reins.Trigger, name, key string, priority int32, alerts []reins.Alert, n notes) *reins.AgentTask {
	task := newTask(trigger, name, alerts)
	task.Labels[reins.LabelIncident], task.Spec.Priority = key, priority
	n.writeTo(task)
	if task.Spec.Queue == nil {
		task.Spec.Queue = &reins.Queue{Name: "trigger/" + trigger.Name, MaxRunning: cmp.Or(trigger.Spec.Alertmanager.MaxRunning, defaultMaxRunning)}
	}
	return task
}

func slug(s string, limit int) string { return text.Slug(text.Head(s, 256), limit) }
