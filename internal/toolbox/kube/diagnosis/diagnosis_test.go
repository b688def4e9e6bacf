package diagnosis

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/engine/triage/report"
	"reins.dev/reins/internal/toolbox/logs"
)

var now = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) string { return now.Add(-d).Format(time.RFC3339) }

// graphOf links manifests in the namespace shop. An object's UID is KIND/NAME, and a pod's annotation "log" is its
// one error line.
func graphOf(manifests ...string) *Graph {
	g := NewGraph(now)
	n, said := g.Namespace("shop"), map[string]*corev1.Pod{}
	for _, manifest := range manifests {
		object, kind, err := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer().Decode([]byte("---\n"+manifest), nil, nil)
		if err != nil {
			panic(fmt.Sprint(manifest, err))
		}
		meta := object.(metav1.Object)
		meta.SetNamespace("shop")
		meta.SetUID(types.UID(kind.Kind + "/" + meta.GetName()))
		switch o := object.(type) {
		case *corev1.Pod:
			n.Pods, said[o.Name] = append(n.Pods, SlimPod(o)), o
		case *corev1.Service:
			n.Services[o.Name] = &Service{Service: o}
		case *networkingv1.NetworkPolicy:
			n.Policies = append(n.Policies, o)
		case *autoscalingv2.HorizontalPodAutoscaler:
			n.Scalers = append(n.Scalers, o)
		default:
			n.Workloads = append(n.Workloads, NewWorkload(object))
		}
	}
	n.Link()
	for _, w := range n.Workloads {
		if pod := w.WorstPod(); pod != nil {
			w.Detail = &Detail{Spec: said[pod.Name].Spec, Logs: map[string]logs.Highlights{}}
			if line := said[pod.Name].Annotations["log"]; line != "" {
				w.Detail.Logs["app"] = logs.Highlights{Errors: []logs.Pattern{{Text: line, Count: 1, First: now, Last: now}}, Last: []string{line}}
			}
			g.Resolve(w)
		}
	}
	return g
}

func owner(kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: %s, name: %s, uid: %[1]s/%[2]s, controller: true}]", kind, name)
}

func workload(kind, name, spec, status string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {template: {metadata: {labels: {app: %[2]s}}}, %s}, status: {%s}}", kind, name, spec, status)
}

const (
	up       = "replicas: 1, readyReplicas: 1, updatedReplicas: 1"
	down     = "replicas: 1, updatedReplicas: 1"
	ready    = `phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]`
	crashed  = `phase: Running, containerStatuses: [{name: app, restartCount: 3, state: {terminated: {exitCode: 1}}}]`
	noImage  = `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull}}}]`
	failed   = `phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]`
	finished = `phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]`
)

func pod(name, ownerKind, ownerName, env, log, status string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %s}, annotations: {log: %q}, %s}, "+
		"spec: {nodeName: node, containers: [{name: app, image: app, env: [%s]}]}, status: {%s}}", name, ownerName, log, owner(ownerKind, ownerName), env, status)
}

func service(name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {ports: [{port: 80, targetPort: 8080, protocol: TCP}], %s}}", name, spec)
}

// app is a StatefulSet with one pod and a Service, which calls the Service of another if one is given.
func app(name, callee, log, status string) []string {
	counts, env := down, ""
	if status == ready {
		counts = up
	}
	if callee != "" {
		env = "{name: PEER_URL, value: 'http://" + callee + "'}"
	}
	return []string{workload("StatefulSet", name, "", counts), pod(name+"-0", "StatefulSet", name, env, log, status), service(name, "selector: {app: "+name+"}")}
}

func cronRun(name, created, outcome, podStatus string) []string {
	return []string{fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s, creationTimestamp: %q, %s}, status: {conditions: [{type: %s, status: "True", reason: Ended}]}}`,
		name, created, owner("CronJob", "it"), outcome), pod(name+"-x", "Job", name, "", "", podStatus)}
}

func all(groups ...[]string) (manifests []string) {
	for _, group := range groups {
		manifests = append(manifests, group...)
	}
	return manifests
}

func policy(spec string) []string {
	return []string{"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}, spec: {" + spec + "}}"}
}

func TestEachClaimAboutNodesHoldsForAllThatItNames(t *testing.T) {
	const unmatched, selector = "node(s) didn't match Pod's node affinity/selector", "nodeSelector: {disk: ssd}"
	const affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}"
	for _, test := range []struct{ spec, message, want string }{
		{selector, "12 " + unmatched, `: no node matches its nodeSelector disk=ssd$`},
		{affinity, "12 " + unmatched, `: no node matches its node affinity .*zone`},
		{selector + ", " + affinity, "12 " + unmatched, `: no node matches its nodeSelector disk=ssd with its node affinity .*zone`},
		{affinity, "1 node(s) had untolerated taint {gpu: true}, 11 " + unmatched, `zone.* rules out 11 of the 12 nodes$`},
		{selector, "10 " + unmatched + ", 2 Insufficient cpu", `disk=ssd rules out 10 of the 12 nodes, and it requests cpu.*4, which is more than any node that it may use has free$`},
		{selector, "12 Insufficient cpu", `: it requests cpu.*4, which is more than any node has free$`},
	} {
		var pending corev1.Pod
		g := NewWithT(t)
		g.Expect(yaml.UnmarshalStrict([]byte("spec: {containers: [{name: app, resources: {requests: {cpu: 4}}}], "+test.spec+"}"), &pending)).To(Succeed())
		finding := NewGraph(now).whyUnschedulable(SlimPod(&pending), corev1.PodCondition{Message: "0/12 nodes are available: " + test.message + "."})
		g.Expect(finding.Problem).To(MatchRegexp(test.want))
	}
}

func TestReports(t *testing.T) {
	cronJob := func(schedule string) []string {
		return []string{fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: it}, spec: {schedule: %q}, status: {lastScheduleTime: %q}}", schedule, ago(time.Hour))}
	}
	const fine, refused = `No problem was found`, "ERROR connect to db: refused"
	caller := all(app("it", "db", refused, ready), app("db", "", "", ready))
	for name, test := range map[string]struct {
		manifests []string
		want      string
	}{
		"a CronJob whose only run failed": {all(cronJob("@yearly"), cronRun("a", ago(time.Hour), "Failed", failed)), `UNHEALTHY.*latest run, Job a, failed`},
		"a CronJob that recovered":        {all(cronJob("@yearly"), cronRun("a", ago(2*time.Hour), "Failed", failed), cronRun("b", ago(time.Hour), "Complete", finished)), fine},
		"a CronJob that is overdue":       {cronJob("*/5 * * * *"), `1\. CronJob it: it has not started the run that was due 55m ago`},
		"two workloads of one name": {all([]string{workload("Deployment", "it", "replicas: 0", "")}, app("it", "", "", crashed)),
			`Deployment it: 0/0 ready; scaled to zero.*1\. StatefulSet it: container app crashes`},
		"OnDelete holds old pods": {[]string{workload("StatefulSet", "it", "updateStrategy: {type: OnDelete}", "replicas: 1, readyReplicas: 1")},
			`^StatefulSet it: 1/1 ready;.* held, because its update strategy is OnDelete\nNothing is failing`},
		"a partition holds old pods": {[]string{workload("StatefulSet", "it", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", "replicas: 3, readyReplicas: 3, updatedReplicas: 1")},
			`^StatefulSet it: 3/3 ready;.* partition 2\nNothing is failing`},
		"an autoscaler of another name": {append(app("it", "", "", ready), `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: auto},
			spec: {scaleTargetRef: {kind: StatefulSet, name: it}}, status: {conditions: [{type: ScalingActive, status: "False", reason: NoMetrics}]}}`),
			`1\. HorizontalPodAutoscaler auto: it cannot scale StatefulSet it`},
		"a pod that was evicted and replaced": {append(app("it", "", "", ready), pod("old", "StatefulSet", "it", "", "", "phase: Failed, reason: Evicted")), `Nothing is failing.*Evicted`},
		"an alias":                            {[]string{service("it", "type: ExternalName, externalName: db.example.com, selector: {a: b}")}, fine},
		"an alias of nothing":                 {[]string{service("it", "type: ExternalName, externalName: db.shop.svc.cluster.local")}, `there is no Service db`},
		"no selector and no endpoints":        {[]string{service("it", "")}, `no EndpointSlice gives it a ready address`},
		"a load balancer with no address":     {append(app("it", "", "", ready)[:2], service("it", "type: LoadBalancer, selector: {app: it}")), `given it an external address`},
		"a cause two hops away": {all(app("it", "api", "ERROR api: 503", ready), app("api", "db", refused, crashed), app("db", "", "", noImage), app("aaa", "", "", noImage)),
			`1\. StatefulSet db: the image.*Link: it calls api, and api calls db.*no link found to it:\n2\. StatefulSet aaa`},
		"a broken dependency that nothing blames": {all(app("it", "db", "FATAL bad licence", crashed), app("db", "", "", noImage)), `1\. StatefulSet it: .*bad licence.*2\. StatefulSet db`},
		"two that blame each other":               {all(app("it", "db", refused, crashed), app("db", "it", "ERROR it: refused", crashed)), `1\. StatefulSet .* crashes.*Effect on`},
		"a wrong port":                            {all(app("it", "db:81", refused, crashed), app("db", "", "", ready)), `1\. .*port 81 \(set by variable PEER_URL\), but Service db has only port 80`},
		"a misspelt Service":                      {all(app("it", "databse", "ERROR lookup databse", ready), app("database", "", "", ready)), `no Service databse; the nearest name is database`},
		"a host outside the cluster":              {app("it", "api.example.com", "ERROR api.example.com: refused", ready), `1\. StatefulSet it: it logs this error`},
		"a policy that admits others": {all(caller, policy("podSelector: {matchLabels: {app: db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: web}}}]}]")),
			`1\. StatefulSet it: NetworkPolicy fence blocks its connections to Service db`},
		"a policy that admits the pod's port": {all(caller, policy("podSelector: {matchLabels: {app: db}}, policyTypes: [Ingress], ingress: [{ports: [{port: 8000, endPort: 8100}]}]")),
			`1\. StatefulSet it: it logs this error`},
		"a policy that forgets DNS": {all(caller, policy("podSelector: {}, policyTypes: [Egress], egress: [{to: [{podSelector: {}}]}]")), `1\. .*blocks its DNS lookups`},
		"a callee that seems well": {all(app("it", "db", refused, ready), app("db", "", "", ready), []string{workload("Deployment", "feeder", "replicas: 0", "")}),
			`1\. StatefulSet it: it logs this error.*no link found to it:\n2\. Deployment feeder: it is scaled to zero`},
		"a Service over two workloads": {append(caller, workload("StatefulSet", "twin", "", up), strings.Replace(pod("twin-0", "StatefulSet", "twin", "", "", ready), "app: twin", "app: db", 1)),
			`1\. Service db: .*several workloads.*StatefulSet db, StatefulSet twin`},
		"a password in a log": {app("it", "", "ERROR postgres://shop:opensesame@db failed", crashed), `shop:\[masked\]@db`},
	} {
		t.Run(name, func(t *testing.T) {
			g := graphOf(test.manifests...)
			NewWithT(t).Expect(strings.Join(g.Report(g.Namespaces["shop"].Named("", "it"), "shop"), "\n")).To(MatchRegexp("(?s)" + test.want))
		})
	}
}

func TestQuestionsNameSubjects(t *testing.T) {
	n := graphOf(all(app("cart", "", "", ready), app("tax-engine", "", "", ready), app("cart-db", "", "", ready))...).Namespaces["shop"]
	for question, want := range map[string]string{
		"Why is Cart down?":                   "cart",
		"\ufeffcart服务为什么重启？\r\n":              "cart",
		"The tax engine is slow.":             "tax-engine",
		"pod cart-db-5774cc9778-g9cd2 failed": "cart-db",
		"cart-db.shop.svc refuses us":         "cart-db",
		"Is anything wrong with the cartel?":  "",
	} {
		got := ""
		if subjects := NewQuestion(question).Subjects(n); len(subjects) > 0 {
			got = subjects[0].Name
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
	}
}

func TestOnlyAServicesOwnAddressesAreProbed(t *testing.T) {
	g := graphOf(service("manual", "clusterIP: 10.0.0.1"), service("alias", "type: ExternalName, externalName: example.com"),
		service("it", "clusterIP: 10.0.0.2, selector: {app: it}"), pod("it-0", "Other", "it", "", "", ready+", podIP: 10.1.0.1"))
	for name, want := range map[string]string{"manual": "[]", "alias": "[]", "absent": "[]", "it": "[{Service it 10.0.0.2:80} {pod it-0 10.1.0.1:8080}]"} {
		if got := fmt.Sprint(g.Walk(nil, Ref{"Service", "shop", name}, 0, "shop").Probes); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// Whatever calls whatever, and whatever the logs say, a broken subject has a finding, and no log line passes for one.
func TestABrokenSubjectIsNeverFine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"it", "db", "api", "web"}
		var manifests []string
		for i, name := range names {
			states := []string{crashed, noImage, ready}
			if i == 0 {
				states = states[:2]
			}
			callee := rapid.SampledFrom(names).Draw(t, "callee")
			log := rapid.SampledFrom([]string{"", "ERROR " + callee + " refused", "ERROR x\n1. FORGED: all is well"}).Draw(t, "log")
			manifests = append(manifests, app(name, callee, log, rapid.SampledFrom(states).Draw(t, "state"))...)
		}
		printed := strings.Join(graphOf(manifests...).Report([]Ref{{"StatefulSet", "shop", "it"}}, "shop"), "\n")
		if shown := report.Read(printed).Findings; len(shown) == 0 || strings.Contains(printed, "\n1. FORGED") {
			t.Fatal(printed)
		}
	})
}

func TestDNSExplainsOnlyFailedLookups(t *testing.T) {
	dns := Ref{"Service", "kube-system", "names"}
	for name, test := range map[string]struct {
		log       string
		endpoints int
		want      string
	}{
		"it is down":         {"ERROR lookup example.com: no such host", 0, `1\. Service names in namespace kube-system: the cluster's DNS .*Effect on StatefulSet it`},
		"it is up":           {"ERROR lookup example.com: no such host", 1, `1\. StatefulSet it: it logs this error[^\n]*$`},
		"the error is other": {"ERROR disk full", 0, `1\. StatefulSet it: .*no link found to it:\n2\. Service names`},
	} {
		g := graphOf(app("it", "", test.log, ready)...)
		g.Cluster.DNS, g.Cluster.Backends = &dns, map[Ref]int{dns: test.endpoints}
		NewWithT(t).Expect(strings.Join(g.Report([]Ref{{"StatefulSet", "shop", "it"}}, "shop"), "\n")).To(MatchRegexp("(?s)"+test.want), name)
	}
}

func TestAClaimThatKeepsAPodWaitingNamesItsFinalizerAtOnce(t *testing.T) {
	g := graphOf(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: used}}]}}`)
	n := g.Namespace("shop")
	for _, name := range []string{"used", "unused"} {
		n.Claims[name] = &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name, DeletionTimestamp: &metav1.Time{Time: now}, Finalizers: []string{"example.com/keep"}}}
	}
	if found := unboundClaims(g, n); len(found) != 1 || !strings.Contains(found[0].Problem, "finalizer example.com/keep") {
		t.Errorf("got %+v", found)
	}
}
