package diagnosis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"reins.dev/reins/internal/mask"
)

var reference = regexp.MustCompile(`\$\([A-Za-z_][A-Za-z0-9_.-]*\)`)

// blames reports whether a workload's complaints name a variable, its value, or the host or port in its value.
func (w *Workload) blames(v variable) bool {
	if w.complainsOf(v.name) || len(v.value) > 1 && v.value != mask.Marker && w.complainsOf(v.value) {
		return true
	}
	return slices.ContainsFunc(addressesIn(v.value), func(a address) bool { return w.complainsOf(a.host) })
}

// suspicion is the weight of a setting that is odd, but that people also choose on purpose.
func suspicion(blamed bool) Weight {
	if blamed {
		return Cause
	}
	return Hint
}

func shadowedVariable(_ *Graph, w *Workload) (findings []Finding) {
	if w.Detail == nil || len(w.complaints()) == 0 {
		return nil
	}
	for _, container := range containers(&w.Detail.Spec) {
		earlier := map[string]variable{}
		for _, v := range w.Detail.variables(container) {
			lost, defined := earlier[v.name]
			earlier[v.name] = v
			if !defined || lost.hidden || v.hidden || lost.value == v.value {
				continue
			}
			findings = append(findings, found(suspicion(w.blames(v)), time.Time{}, "its variable %s is set twice: the value %q from %s overrides %q from %s",
				v.name, quote(v.value), v.origin(), quote(lost.value), lost.origin()).fix("remove the definition of %s that is wrong", v.name))
		}
	}
	return findings
}

func unexpandedVariable(_ *Graph, w *Workload) (findings []Finding) {
	if w.Detail == nil {
		return nil
	}
	for _, container := range containers(&w.Detail.Spec) {
		env := w.Detail.environment(container)
		for _, v := range sortedValues(env) {
			// The reference may be to a key of a Secret, which is not read, so only the log can tell that it stayed.
			left := reference.FindString(v.value)
			if v.configMap != "" && left != "" && w.complainsOf(left) {
				findings = append(findings, found(Cause, time.Time{}, "its variable %s holds the text %s, which is not expanded in a value from %s", v.name, left, v.origin()))
			} else if left != "" && w.complainsOf(left) {
				findings = append(findings, found(Cause, time.Time{}, "its variable %s holds the text %s, which is not expanded, because no variable of that name is defined before it",
					v.name, left).fix("define %s before %s", strings.Trim(left, "$()"), v.name))
			}
		}
	}
	return findings
}

// lastWrite returns the latest write to an object by a program that sets the given field, or by any if that is empty.
func lastWrite(object metav1.Object, field string) (by string, at time.Time) {
	for _, entry := range object.GetManagedFields() {
		sets := field == "" || entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:`+field+`"`)
		if sets && entry.Subresource != "status" && entry.Time != nil && !entry.Time.Time.Before(at) {
			by, at = entry.Manager, entry.Time.Time
		}
	}
	return by, at
}

// staleConfig finds a ConfigMap that was edited after a container read it. Variables are never updated, and
// nor is a file that is mounted with subPath.
func staleConfig(g *Graph, w *Workload) (findings []Finding) {
	pod := w.WorstPod()
	if w.Detail == nil || pod == nil {
		return nil
	}
	inVariables, _ := ConfigMapsOf(&w.Detail.Spec)
	for _, status := range pod.Status.ContainerStatuses {
		container, _ := containerNamed(&w.Detail.Spec, status.Name)
		for _, name := range append(slices.Clone(inVariables), subPathConfigMaps(&w.Detail.Spec, container)...) {
			configMap := w.Detail.ConfigMaps[name]
			if configMap == nil || status.State.Running == nil {
				continue
			}
			if by, at := lastWrite(configMap, "data"); at.After(status.State.Running.StartedAt.Time) {
				f := found(Hint, at, "its pod still uses the old values of ConfigMap %s, which was edited after the pod started", name)
				if len(w.errors()) > 0 {
					f.Weight = Cause
				}
				findings = append(findings, f.with("Edited by "+quote(by)+" "+g.age(at)+" ago").fix("restart the pods, once the new values are right"))
			}
		}
	}
	return findings[:min(len(findings), 1)]
}

func subPathConfigMaps(spec *corev1.PodSpec, container corev1.Container) (names []string) {
	for _, mount := range container.VolumeMounts {
		for _, volume := range spec.Volumes {
			if volume.Name == mount.Name && mount.SubPath != "" && volume.ConfigMap != nil {
				names = append(names, volume.ConfigMap.Name)
			}
		}
	}
	return names
}

func wrongDNSPolicy(g *Graph, w *Workload) []Finding {
	if w.Detail == nil {
		return nil
	}
	why := w.Detail.withoutClusterDNS()
	calls := filter(g.calls(w), func(c *call) bool { return c.blamed && c.byName })
	if why == "" || len(calls) == 0 {
		return nil
	}
	policy := corev1.DNSClusterFirst
	if w.Detail.Spec.HostNetwork {
		policy = corev1.DNSClusterFirstWithHostNet
	}
	// A pod's own name servers may forward to the cluster's, so then only a failed lookup proves anything.
	proven := w.Detail.Spec.DNSPolicy != corev1.DNSNone || slices.ContainsFunc(w.complaints(), lookupTrouble.MatchString)
	return only(found(suspicion(proven), time.Time{}, "%s, so it does not use the cluster's DNS and cannot resolve the Service name %s", why, calls[0].host).
		fix("set dnsPolicy to %s", policy))
}

// withoutClusterDNS says why a pod does not ask the cluster's DNS, or is empty if it does.
func (d *Detail) withoutClusterDNS() string {
	switch spec := d.Spec; {
	case spec.DNSPolicy == corev1.DNSDefault:
		return "its dnsPolicy is Default"
	case spec.DNSPolicy == corev1.DNSNone && spec.DNSConfig != nil:
		return "its dnsPolicy is None, with the name servers " + some(spec.DNSConfig.Nameservers, 3)
	case spec.HostNetwork && spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet:
		return "it has hostNetwork with the dnsPolicy ClusterFirst"
	}
	return ""
}

func overriddenHost(g *Graph, w *Workload) []Finding {
	for _, c := range g.calls(w) {
		service := g.Service(c.to)
		for _, alias := range w.Detail.Spec.HostAliases {
			if service != nil && slices.Contains(alias.Hostnames, c.host) && alias.IP != service.Spec.ClusterIP {
				return only(found(suspicion(c.blamed || w.complainsOf(alias.IP)), time.Time{}, "its hostAliases send the name %s to %s, and not to %s",
					c.host, alias.IP, c.to.From(w.Namespace)).fix("remove that entry from hostAliases"))
			}
		}
	}
	return nil
}

// rewrittenPod finds what admission changed between a template and its pod. Meshes and agents do that all the time,
// so it is a cause only where the trouble is in what was changed.
func rewrittenPod(g *Graph, w *Workload) []Finding {
	pod := w.WorstPod()
	if w.Detail == nil || w.Detail.Template == nil || pod == nil || !NeedsALook(pod) && len(w.complaints()) == 0 {
		return nil
	}
	var blamed, others []string
	for _, change := range w.rewrites(pod) {
		if change.blamed {
			blamed = append(blamed, change.text)
		} else {
			others = append(others, change.text)
		}
	}
	if len(blamed)+len(others) == 0 {
		return nil
	}
	author := "a mutating admission webhook"
	if hooks := g.mutators(w.Namespace, pod.Labels); len(hooks) > 0 {
		author += " (" + some(collect(hooks, func(h Webhook) string { return h.Configuration.Name }), 3) + ")"
	}
	if len(blamed) > 0 && w.Detail.Defaulted != "" && strings.HasPrefix(blamed[0], "set the ") {
		author = "LimitRange " + some(collect(g.Namespaces[w.Namespace].Ranges, (*corev1.LimitRange).GetName), 3)
	}
	if len(blamed) == 0 {
		return only(found(Hint, time.Time{}, "its pod differs from its template: admission %s", some(others, 3)))
	}
	return only(found(Cause, pod.CreationTimestamp.Time, "its pod differs from its template, because %s %s", author, some(blamed, 3)))
}

type rewrite struct {
	text   string
	blamed bool
}

func (w *Workload) rewrites(pod *corev1.Pod) (all []rewrite) {
	made, meant := &w.Detail.Spec, w.Detail.Template
	add := func(blamed bool, format string, values ...any) {
		all = append(all, rewrite{quote(fmt.Sprintf(format, values...)), blamed})
	}
	unscheduled := pod.Spec.NodeName == ""
	if !labels.Equals(made.NodeSelector, meant.NodeSelector) {
		add(unscheduled, "changed its nodeSelector to %s", labels.FormatLabels(made.NodeSelector))
	}
	if made.DNSPolicy != meant.DNSPolicy {
		add(w.cannotConnect(), "changed its dnsPolicy to %s", made.DNSPolicy)
	}
	statuses := map[string]corev1.ContainerStatus{}
	for _, status := range Statuses(pod) {
		statuses[status.Name] = status
	}
	for _, container := range containers(made) {
		status := statuses[container.Name]
		waitsForOthers := status.State.Waiting != nil && status.State.Waiting.Reason == "PodInitializing"
		fails := !unscheduled && !waitsForOthers && (!status.Ready || status.RestartCount > 0)
		original, planned := containerNamed(meant, container.Name)
		if !planned {
			add(fails, "injected the container %s", container.Name)
			continue
		}
		if container.Image != original.Image {
			add(fails && lastExit(status) == nil, "changed the image from %s to %s", original.Image, container.Image)
		}
		if command := slices.Concat(container.Command, container.Args); !slices.Equal(command, slices.Concat(original.Command, original.Args)) {
			add(fails, "changed the command to %s", strings.Join(command, " "))
		}
		if limit := container.Resources.Limits.Memory(); limit.Cmp(*original.Resources.Limits.Memory()) != 0 {
			add(cmp.Or(lastExit(status), &corev1.ContainerStateTerminated{}).Reason == "OOMKilled", "set the memory limit to %s", limit)
		}
		// A request that the template leaves out is taken from the limit, by the API server itself.
		if requests := Quantities(container.Resources.Requests); requests != Quantities(original.Resources.Requests) && len(original.Resources.Limits) == 0 {
			add(strings.Contains(podCondition(pod, corev1.PodScheduled).Message, "Insufficient"), "set the requests to %s", requests)
		}
		before := w.Detail.environment(original)
		for _, v := range sortedValues(w.Detail.environment(container)) {
			if old, existed := before[v.name]; !existed {
				add(w.blames(v), "added the variable %s=%s", v.name, v.value)
			} else if old.value != v.value {
				add(w.blames(v), "changed the variable %s from %q to %q", v.name, old.value, v.value)
			}
		}
	}
	return all
}
