package trigger

import (
	"cmp"
	"net/netip"
	"regexp"
	"reins.dev/reins/internal/workload"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

type labels = map[string]reins.AlertText

// The labels that exporters and the usual scrape configurations use, by what they say.
var (
	// The first of these that an alert has is its pod. With exported_pod, pod is the exporter's own.
	podLabels       = []string{"exported_pod", "pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name"}
	namespaceLabels = []string{"exported_namespace", "namespace", "kubernetes_namespace", "k8s_namespace_name"}
	nodeLabels      = []string{"exported_node", "node", "nodename", "node_name", "kubernetes_node", "kubernetes_io_hostname", "k8s_node_name"}
	// These name an object that is renamed with each rollout or run.
	controllerLabels = []string{"replicaset", "job_name", "owner_name", "created_by_name", "k8s_replicaset_name", "k8s_job_name"}
	// These name the alert's subject outright, so its pod is either a replica of it or the exporter.
	subjectLabels = []string{"deployment", "statefulset", "daemonset", "cronjob", "workload", "persistentvolumeclaim"}
	serviceLabels = []string{"service", "app", "app_kubernetes_io_name", "service_name"}
	// These tell apart the replicas of whatever sent the alert.
	senderLabels = []string{"prometheus_replica", "replica", "rule_replica", "thanos_ruler_replica"}
	// These tell apart the pods of one workload.
	replicaLabels = []string{
		"uid", "pod_uid", "k8s_pod_uid", "pod_ip", "host_ip", "container_id", "service_instance_id", "pod_template_hash", "rollouts_pod_template_hash",
		"controller_revision_hash", "pod_template_generation", "statefulset_kubernetes_io_pod_name", "apps_kubernetes_io_pod_index",
	}

	machineAlert = regexp.MustCompile(`(Node|Host|Kubelet)s?([^a-z]|$)`)
	machineJob   = regexp.MustCompile(`(^|[^a-z])(node|host|kubelet|windows|snmp|ipmi)s?([^a-z]|$)`)
	probeJob     = regexp.MustCompile(`blackbox|(^|[^a-z])probes?([^a-z]|$)`)
	exporterPod  = regexp.MustCompile(`exporter|kube-state-metrics`)
)

// identity returns the labels on which the alerts of one incident agree. It leaves out empty ones, as Prometheus does.
func identity(trigger *reins.Trigger, alert labels, workloadOf func(pod client.ObjectKey) string) labels {
	source, kept := trigger.Spec.Alertmanager, labels{}
	if len(source.GroupBy) > 0 {
		for _, name := range source.GroupBy {
			if value := alert[name]; value != "" {
				kept[name] = value
			}
		}
		return kept
	}

	// All labels count but those known to name a replica: a task too many costs less than an incident that is missed.
	for name, value := range alert {
		if value != "" {
			kept[name] = value
		}
	}
	drop(kept, severityLabel(source))
	drop(kept, senderLabels...)
	drop(kept, podLabels...)
	for _, name := range controllerLabels {
		if value := alert[name]; value != "" {
			kept[name] = reins.AlertText(workload.OfController(string(value)))
		}
	}
	if pod := first(alert, podLabels...); pod != "" {
		drop(kept, replicaLabels...)
		// cAdvisor gives each container's cgroup as id, and the runtime's name for it as name.
		if strings.HasPrefix(first(alert, "id"), "/") {
			drop(kept, "id", "name")
		}
		if first(alert, subjectLabels...) == "" {
			kept["pod"] = reins.AlertText(workloadOf(client.ObjectKey{Namespace: cmp.Or(first(alert, namespaceLabels...), trigger.Namespace), Name: pod}))
		}
	}
	if isAboutWorkload(alert) {
		drop(kept, nodeLabels...)
	}
	if !isAboutInstance(alert) {
		drop(kept, "instance")
	}
	return kept
}

// isAboutWorkload reports whether the alert's subject is a workload or a claim, wherever that happens to be.
func isAboutWorkload(alert labels) bool {
	pod := first(alert, podLabels...)
	named := first(alert, subjectLabels...) != "" || first(alert, controllerLabels...) != "" || pod != "" && !exporterPod.MatchString(pod)
	return named && !machineAlert.MatchString(first(alert, "alertname"))
}

// isAboutInstance reports whether the label instance is the alert's subject, and not one replica of it.
func isAboutInstance(alert labels) bool {
	instance, job := first(alert, "instance"), strings.ToLower(first(alert, "job"))
	switch {
	case strings.Contains(instance, "://"), probeJob.MatchString(job):
		return true
	case isAboutWorkload(alert), first(alert, nodeLabels...) != "":
		return false
	case machineAlert.MatchString(first(alert, "alertname")), machineJob.MatchString(job):
		return true
	case first(alert, podLabels...) != "", first(alert, serviceLabels...) != "":
		return false
	}
	// A job's targets are its replicas when they were discovered. Those listed by name are usually machines.
	_, err := netip.ParseAddrPort(instance)
	return job == "" || err != nil && first(alert, namespaceLabels...) == ""
}

// first returns the value of the first of the named labels that the alert has.
func first(alert labels, names ...string) string {
	for _, name := range names {
		if value := alert[name]; value != "" {
			return string(value)
		}
	}
	return ""
}

func drop(from labels, names ...string) {
	for _, name := range names {
		delete(from, name)
	}
}
