package kube

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func decoded[T any](t *testing.T, manifest string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(manifest), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestEscalations(t *testing.T) {
	app := func(fields string) string { return "containers: [{name: app, " + fields + "}]" }
	security := func(fields string) string { return app("securityContext: {" + fields + "}") }
	key := func(name string) string {
		return app("env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: " + name + "}}}]")
	}
	const hostPath = "volumes: [{name: v, hostPath: {path: /}}], "
	for _, test := range []struct{ before, after, want string }{
		{app("image: a"), app("image: b, envFrom: [{configMapRef: {name: c}}]"), ""},
		{"", "serviceAccountName: default, volumes: [{name: v, emptyDir: {}}]", ""},
		{"", "serviceAccountName: admin", "the service account admin"},
		{"automountServiceAccountToken: false", "", "its service account's token"},
		{"", "volumes: [{name: v, projected: {sources: [{secret: {name: db}}, {serviceAccountToken: {path: t}}]}}]", `Secret db; a token for the audience ""`},
		{key("user"), key("password"), "the key password of Secret db"},
		{key("user"), app("envFrom: [{secretRef: {name: db, optional: true}}]"), "Secret db"},
		{app("envFrom: [{secretRef: {name: db}}]"), key("user"), ""},
		{"imagePullSecrets: [{name: db}]", "volumes: [{name: v, secret: {secretName: db}}]", "Secret db"},
		{"", hostPath + "hostPID: true", `the node's processes; the volume {"hostPath":{"path":"/"}}`},
		{hostPath + app("volumeMounts: [{name: v, mountPath: /v, readOnly: true}]"), hostPath + app("volumeMounts: [{name: v, mountPath: /v}]"), "leave to write to v in container app"},
		{"runtimeClassName: gvisor", "", "the runtime class (default)"},
		{security(""), security("privileged: true, capabilities: {add: [SYS_ADMIN]}"), "privileged mode in container app; the capability SYS_ADMIN in container app"},
		{security("capabilities: {drop: [ALL]}"), security("capabilities: {drop: [NET_RAW]}"), "the capabilities that were dropped (ALL) in container app"},
		{"securityContext: {runAsUser: 1}, " + app(""), "securityContext: {runAsUser: 1}, " + security("runAsUser: 0"), "leave to run as root in container app; the user root in container app"},
		{security("capabilities: {drop: [NET_RAW]}"), security("runAsNonRoot: true, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}"), ""},
		{security("allowPrivilegeEscalation: false"), "initContainers: [{name: new}], " + security("allowPrivilegeEscalation: false"), "privilege escalation in container new"},
	} {
		before, after := decoded[corev1.PodTemplateSpec](t, "spec: {"+test.before+"}"), decoded[corev1.PodTemplateSpec](t, "spec: {"+test.after+"}")
		if got := strings.Join(escalations(before, after), "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.after, got, test.want)
		}
	}
}

func TestFit(t *testing.T) {
	node := decoded[corev1.Node](t, "{metadata: {labels: {disk: ssd}}, spec: {taints: [{key: gpu, effect: NoSchedule}]}, status: {allocatable: {cpu: 2}}}")
	const tolerant = "tolerations: [{key: gpu, operator: Exists}], "
	for spec, want := range map[string]fit{
		"nodeSelector: {disk: hdd}":                                           wrongLabels,
		"nodeSelector: {disk: ssd}":                                           tainted,
		tolerant + "containers: [{name: a, resources: {limits: {cpu: 3}}}]":   tooSmall,
		tolerant + "containers: [{name: a, resources: {requests: {cpu: 2}}}]": fits,
	} {
		if got := fitOf(decoded[corev1.PodSpec](t, "{"+spec+"}"), &node, false); got != want {
			t.Errorf("%s: got %d, want %d", spec, got, want)
		}
	}
}

func TestQuotas(t *testing.T) {
	spec := decoded[corev1.PodSpec](t, "containers: [{name: app, resources: {requests: {cpu: 500m}}}]")
	one := []corev1.Pod{{Spec: spec}}
	defaults := []corev1.LimitRange{decoded[corev1.LimitRange](t, "spec: {limits: [{type: Container, default: {memory: 1Gi}}]}")}
	for _, test := range []struct {
		demand      demand
		quota, want string
	}{
		{demand{pod: spec, count: 2, own: one}, "spec: {hard: {cpu: 1}}, status: {used: {cpu: 500m}}", ""},
		{demand{pod: spec, count: 2, own: one}, "spec: {hard: {requests.cpu: 1}}, status: {used: {requests.cpu: 600m}}", "allows requests.cpu=1, which leaves no room for 2"},
		{demand{pod: spec, count: 2, own: one, passing: one}, "spec: {hard: {pods: 2}}, status: {used: {pods: 2}}", ""},
		{demand{pod: spec, count: 1, own: one, surges: true}, "spec: {hard: {pods: 1}}, status: {used: {pods: 1}}", "allows pods=1, which leaves no room for the extra pod"},
		{demand{pod: spec, count: 1}, "spec: {hard: {limits.memory: 1Gi}}", "requires limits.memory, which container app does not set"},
		{demand{pod: withDefaults(spec, defaults), count: 2}, "spec: {hard: {limits.memory: 1Gi}}", "allows limits.memory=1Gi"},
		{demand{pod: spec, count: 9}, "spec: {hard: {pods: 1}, scopes: [BestEffort]}", ""},
		{demand{pod: spec, count: 9}, "spec: {hard: {pods: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [a]}]}}", "allows pods=1"},
		{demand{pod: spec, count: 9}, "spec: {hard: {services: 0}}, status: {used: {services: 1}}", ""},
	} {
		if got := test.demand.exceeds(decoded[corev1.ResourceQuota](t, "{"+test.quota+"}")); !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s: got %q", test.quota, got)
		}
	}
}

func TestStability(t *testing.T) {
	// Each letter is one look, five seconds after the one before: running, pending, exited, restarted, or unable to pull its image.
	for looks, want := range map[string]outcome{
		"ppRRRRR": stayedUp, "ppRRRR": undecided, "RxrRx": crashing, "RrRr": crashing, "RRRrRRRR": undecided, "RRRrRRRRR": stayedUp,
		"piiii": stuck, "piiRRRRR": stayedUp, "ppppp": stalled, "RRRpRRR": undecided,
	} {
		s, got := stability{period: 20 * time.Second}, undecided
		status := corev1.ContainerStatus{Name: "app", RestartCount: 7}
		for i, look := range looks {
			if got != undecided {
				t.Errorf("%s: decided %d after %d looks", looks, got, i)
			}
			switch status.State = (corev1.ContainerState{}); look {
			case 'x':
				status.State.Terminated = &corev1.ContainerStateTerminated{}
			case 'r':
				status.RestartCount++
			case 'i':
				status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
			}
			pods := []corev1.Pod{{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{status}}}}
			got, _, _ = s.observe(time.Unix(int64(5*i), 0), look != 'p' && look != 'i', pods)
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", looks, got, want)
		}
	}
}
