package trigger

import (
	"fmt"
	"math/rand/v2"
	"reins.dev/reins/internal/workload"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kuberand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/storm"
)

func byName(pod client.ObjectKey) string { return workload.OfName(pod.Name) }

// labelled makes a firing alert of "name=value name=value".
func labelled(pairs string) reins.Alert {
	return storm.Firing(strings.FieldsFunc(pairs, func(r rune) bool { return r == ' ' || r == '=' })...)
}

func TestWhatMakesOneIncident(t *testing.T) {
	const (
		state    = "job=kube-state-metrics service=kube-state-metrics instance=10.0.0.9:8080 namespace=shop "
		stateOwn = state + "pod=kube-state-metrics-5d7f9c8b6d-k2x9z container=kube-state-metrics "
		crash    = state + "alertname=KubePodCrashLooping container=app "
		exporter = "job=node-exporter service=node-exporter namespace=monitoring container=node-exporter "
		kubelet  = "job=kubelet service=kubelet namespace=shop "
	)
	for _, tc := range []struct {
		name, shared, a, b string
		same               bool
	}{
		{"replicas", crash, "pod=web-7d9f8b6c5-x2x4z uid=1", "pod=web-7d9f8b6c5-q8wln uid=2", true},
		{"replicas across a rollout", crash, "pod=web-7d9f8b6c5-x2x4z", "pod=web-66b5c4f8d9-q8wln", true},
		{"a StatefulSet's replicas", crash, "pod=db-0", "pod=db-12", true},
		{"a DaemonSet's replicas", crash, "pod=agent-x2x4z node=a", "pod=agent-q8wln node=b", true},
		{"an exporter's own replicas", crash, "pod=node-exporter-x2x4z", "pod=node-exporter-q8wln", true},
		{"a CronJob's pods", crash, "pod=report-29540160-x2x4z", "pod=report-29540220-q8wln", true},
		{"two Deployments", crash, "pod=thumbnails-7d9f8b6c5-x2x4z", "pod=payments-7d9f8b6c5-x2x4z", false},
		{"one name begins the other", crash, "pod=web-7d9f8b6c5-x2x4z", "pod=web-v2-7d9f8b6c5-x2x4z", false},
		{"two kinds of one name", crash, "pod=cache-7d9f8b6c5-x2x4z", "pod=cache-0", false},
		{"pods that end in a word", crash, "pod=shop-front", "pod=shop-admin", false},
		{"two containers", state + "alertname=A pod=db-0", "container=db", "container=backup", false},
		{"two namespaces", "alertname=A pod=db-0", "namespace=a", "namespace=b", false},
		{"pods behind the exporter's", stateOwn + "alertname=A", "exported_pod=a-0", "exported_pod=b-0", false},
		{"replicas behind the exporter's", stateOwn + "alertname=A", "exported_pod=a-0", "exported_pod=a-1", true},
		{"named Deployments", stateOwn + "alertname=A", "deployment=a", "deployment=b", false},
		{"the exporter has moved", "alertname=A deployment=a", "pod=ksm-0 instance=10.0.0.1:80 node=a", "pod=metrics-1 instance=10.0.0.2:80 node=b", true},
		{"autoscalers", stateOwn + "alertname=A", "horizontalpodautoscaler=a", "horizontalpodautoscaler=b", false},
		{"a CronJob's runs", stateOwn + "alertname=KubeJobFailed", "job_name=report-29540160", "job_name=report-29540220", true},
		{"Jobs named for dates", stateOwn + "alertname=KubeJobFailed", "job_name=migrate-20260301", "job_name=migrate-20260302", false},
		{"a Deployment's ReplicaSets", stateOwn + "alertname=A", "replicaset=web-7d9f8b6c5", "replicaset=web-66b5c4f8d9", true},
		{"cAdvisor's replicas", kubelet + "alertname=Throttled", "pod=db-0 id=/a name=1f node=a instance=a", "pod=db-1 id=/b name=2e node=b instance=b", true},
		{"a name that is not cAdvisor's", "alertname=OutOfSync pod=controller-0", "name=shop", "name=blog", false},
		{"claims", kubelet + "alertname=A", "persistentvolumeclaim=data-db-0", "persistentvolumeclaim=data-db-1", false},
		{"a claim has moved", kubelet + "alertname=A persistentvolumeclaim=data", "node=a instance=a", "node=b instance=b", true},
		{"nodes, by name", stateOwn + "alertname=Unready", "node=a", "node=b", false},
		{"nodes, by instance", exporter + "alertname=DiskFull", "instance=10.0.0.1:9100 pod=node-exporter-x2x4z", "instance=10.0.0.2:9100 pod=node-exporter-q8wln", false},
		{"nodes, by the alert's name", "alertname=HostOutOfMemory job=agent", "instance=10.0.0.1:80 pod=agent-x2x4z", "instance=10.0.0.2:80 pod=agent-q8wln", false},
		{"kubelets", kubelet + "alertname=A", "instance=10.0.0.1:10250", "instance=10.0.0.2:10250", false},
		{"disks of a node", exporter + "alertname=A instance=a", "mountpoint=/", "mountpoint=/data", false},
		{"probed sites", "alertname=A job=sites namespace=monitoring", "instance=https://a.example", "instance=https://b.example", false},
		{"probed ports", "alertname=A job=blackbox-tcp service=prober", "instance=10.0.0.1:5432", "instance=10.0.0.2:5432", false},
		{"machines listed by name", "alertname=A job=postgres", "instance=orders.example:9187", "instance=billing.example:9187", false},
		{"nothing but an instance", "alertname=A", "instance=10.0.0.1:80", "instance=10.0.0.2:80", false},
		{"instances of a job", "alertname=A job=api", "instance=10.0.0.1:80", "instance=10.0.0.2:80", true},
		{"instances of a service", "alertname=A service=api", "instance=a", "instance=b", true},
		{"Grafana's rules", "alertname=DatasourceNoData datasource_uid=p ref_id=A", "rulename=Orders", "rulename=Logins", false},
		{"a label of the user's", "alertname=Lag job=kafka", "topic=orders", "topic=mail", false},
		{"two Prometheus replicas", "alertname=A", "prometheus_replica=a", "prometheus_replica=b", true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, "alertmanager: {}")
			r.send(labelled(tc.shared + " " + tc.a))
			r.send(labelled(tc.shared + " " + tc.b))
			r.Expect(r.tasks()).To(HaveLen(map[bool]int{true: 1, false: 2}[tc.same]))
		})
	}
}

func podOf(name, ownerKind, owner string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	if owner != "" {
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: ownerKind, Name: owner, Controller: new(true)}}
	}
	return pod
}

func TestAPodThatExistsIsKnownByItsOwner(t *testing.T) {
	for _, tc := range []struct {
		name  string
		a, b  *corev1.Pod
		tasks int
	}{
		{"an operator's replicas", podOf("search-alpha", "Cluster", "search"), podOf("search-omega", "Cluster", "search"), 1},
		{"an indexed Job", podOf("train-0-x2x4z", "Job", "train"), podOf("train-1-q8wln", "Job", "train"), 1},
		{"Jobs named for commits", podOf("build-1a2b3c4-x2x4z", "Job", "build-1a2b3c4"), podOf("build-5d6e7f8-q8wln", "Job", "build-5d6e7f8"), 2},
		{"pods with no owner", podOf("tenant-1", "", ""), podOf("tenant-2", "", ""), 2},
		{"static pods", podOf("etcd-a", "Node", "a"), podOf("scheduler-a", "Node", "a"), 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, "alertmanager: {}")
			for _, pod := range []*corev1.Pod{tc.a, tc.b} {
				r.Expect(r.api.Create(t.Context(), pod)).To(Succeed())
				r.send(labelled("alertname=A namespace=shop pod=" + pod.Name))
			}
			r.Expect(r.tasks()).To(HaveLen(tc.tasks))
		})
	}
}

func TestAnAlertIsResolvedOnAnotherReplicaAfterItsPodHasGone(t *testing.T) {
	r, pod, alert := newRig(t, "alertmanager: {}"), podOf("search-alpha", "Cluster", "search"), labelled("alertname=A namespace=shop pod=search-alpha")
	r.Expect(r.api.Create(t.Context(), pod)).To(Succeed())
	r.send(alert)
	r.Expect(r.api.Delete(t.Context(), pod)).To(Succeed())
	r.Receiver, alert.Status = NewReceiver(r.store), resolved
	r.send(alert)
	r.Expect(r.tasks()).To(HaveExactElements(HaveField("Annotations", HaveKey(reins.AnnotationResolved))))
}

// Pods are named here as Kubernetes' controllers name them.
func TestAPodThatIsGoneStaysInItsWorkload(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("web api v2 db 7 2026 https cache eu1 redis worker")
	generated := func(owner string) string {
		suffix := kuberand.SafeEncodeString(string([]byte{byte(random.IntN(128)), 'a', byte(random.IntN(128)), 'b', byte(random.IntN(128))}))
		return owner + "-" + suffix
	}
	owners := map[string]string{}
	for range 5000 {
		var parts []string
		for range 1 + random.IntN(3) {
			parts = append(parts, words[random.IntN(len(words))])
		}
		name := strings.Join(parts, "-")
		for kind, pod := range map[string]*corev1.Pod{
			"Deployment": func() *corev1.Pod {
				set := name + "-" + kuberand.SafeEncodeString(fmt.Sprint(100_000+random.Uint32N(1<<32-100_000)))
				return podOf(generated(set), "ReplicaSet", set)
			}(),
			"CronJob": func() *corev1.Pod {
				job := name + "-" + strconv.Itoa(29_000_000+random.IntN(9_000_000))
				return podOf(generated(job), "Job", job)
			}(),
			"DaemonSet":   podOf(generated(name), "DaemonSet", name),
			"StatefulSet": podOf(name+"-"+strconv.Itoa(random.IntN(300)), "StatefulSet", name),
		} {
			want := workload.OfName(pod.Name)
			g.Expect(workload.OfPod(pod)).To(Equal(want), pod.Name)
			if owners[want] == "" {
				owners[want] = kind + "/" + name
			}
			g.Expect(owners[want]).To(Equal(kind+"/"+name), pod.Name)
		}
	}
	g.Expect(len(owners)).To(BeNumerically("<=", 4*(11+11*11+11*11*11)), "a workload has one name, however many pods it has")

	long := strings.Repeat("a", 52)
	g.Expect(workload.OfName(long + "-7d9f8x2x4z")).To(Equal(workload.OfName(long + "-66b5cq8wln")))
}
