package trigger

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

// Routed returns a Trigger of reins-shared as it stands for one team. Each team so has its own incidents, queue and history.
func Routed(shared *reins.Trigger, namespace string) *reins.Trigger {
	routed := shared.DeepCopy()
	routed.Namespace, routed.Spec.Task.Agent = namespace, reins.DefaultAgent
	routed.Labels = map[string]string{reins.LabelRouted: string(shared.UID)}
	return routed
}

func isRouted(trigger *reins.Trigger) bool {
	return trigger.UID != "" && trigger.Labels[reins.LabelRouted] == string(trigger.UID)
}

// made reports whether a task with the Trigger's label is this Trigger's, and not that of an earlier one of its name.
func made(trigger *reins.Trigger, task metav1.Object) bool {
	if isRouted(trigger) {
		return task.GetLabels()[reins.LabelRouted] == string(trigger.UID)
	}
	return metav1.IsControlledBy(task, trigger)
}

// route splits a payload by the namespace in which each alert gets its task. Those that name no team stay with the Trigger.
func route(trigger *reins.Trigger, p payload, isTeam func(namespace string) (bool, error)) (map[string]payload, error) {
	parts := map[string]payload{}
	for _, alert := range p.Alerts {
		namespace := first(alert.Labels, trigger.Spec.Alertmanager.RouteBy...)
		served, err := isTeam(namespace)
		if err != nil {
			return nil, err
		}
		if !served {
			namespace = trigger.Namespace
		}
		parts[namespace] = payload{Alerts: append(parts[namespace].Alerts, alert), Truncated: p.Truncated}
	}
	return parts, nil
}
