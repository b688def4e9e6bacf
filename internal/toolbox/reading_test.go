package toolbox

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// event records something that has happened to an object some time ago.
func (c cluster) event(about *unstructured.Unstructured, ago time.Duration, kind, message string) {
	c.Helper()
	c.create("{apiVersion: v1, kind: Event, metadata: {generateName: e-}, type: %s, reason: Seen, message: %q, lastTimestamp: %q, "+
		"involvedObject: {kind: %s, namespace: default, name: %s, uid: %q}}",
		kind, message, time.Now().Add(-ago).UTC().Format(time.RFC3339), about.GetKind(), about.GetName(), about.GetUID())
}

func (c cluster) pod(metadata, container string) *unstructured.Unstructured {
	c.Helper()
	return c.create("{apiVersion: v1, kind: Pod, metadata: %s, spec: {containers: [{name: app, image: app, %s}]}}", metadata, container)
}

func TestReadingACluster(t *testing.T) {
	admin := startCluster(t)

	t.Run("events, descriptions and lists", func(t *testing.T) {
		c := cluster{t, admin}
		store := c.workload("StatefulSet", "store", "replicas: 2")
		c.event(store, time.Minute, "Normal", "create Claim data-store-0 Pod store-0 in StatefulSet store success")
		c.event(c.create("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-store-0}, "+
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"), 2*time.Minute, "Warning", "no such class")
		for i := range 2 {
			c.event(c.pod(ownedBy(store, i), ""), time.Duration(3+i)*time.Minute, "Warning", fmt.Sprintf("probe took %dms", 100+i))
			c.event(c.pod(fmt.Sprintf("{name: debug-%d}", i), `env: [{name: GREETING, value: "a   b"}]`), time.Duration(5+i)*time.Minute, "Warning", "cannot pull")
		}
		c.create("{apiVersion: v1, kind: Service, metadata: {name: store}, spec: {selector: {app: stor}, ports: [{port: 80}]}}")
		c.create("{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: door}, spec: {defaultBackend: {service: {name: store, port: {number: 80}}}}}")
		c.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: long}, data: {text: %q}}", fmt.Sprintf("%0400d needle", 0))

		for _, test := range []struct{ tool, args, want string }{
			{"query-events", `"since": "1h"`, `0 .*x1 Warning Pod/debug-0 Seen: cannot pull\n.*x1 Warning Pod/debug-1 Seen`},
			{"query-events", `"since": "1h", "name": "store"`, `0 .*data-store-0 Seen: no such class\n.*x2 Warning Pod/store-0 and 1 more Seen: probe took 100ms \[the latest; `},
			{"query-events", `"since": "1h", "name": "service/store"`, `0 No events`},
			{"query-events", `"since": "1h", "name": "stroe"`, `1 no event is about stroe, and .*there are store`},
			{"query-events", `"since": "10s", "name": "store"`, `0 \(Not shown: 4 from before the last 10s`},
			{"query-events", `"since": "2d", "name": "store"`, `0 .*keeps events for about an hour`},
			{"describe-resource", `"kind": "sts", "name": "statefulset/store"`, `0 .*Events:\n.*Pod/store-0 and 1 more`},
			{"describe-resource", `"kind": "svc", "name": "store"`, `0 .*Endpoints: <none>\n.*Events: none`},
			{"describe-resource", `"kind": "pod", "name": "debug-0"`, `0 .*Node: <none>\n.*GREETING: a   b\n`},
			{"get-resource", `"kind": "sts", "name": "store"`, `0 .*generation: 1\n`},
			{"list-resources", `"kind": "ing"`, `0 NAME \| CLASS \| HOSTS \| ADDRESS `},
			{"list-resources", `"kind": "pods", "fields": "spec.containers.image,status.phase"`, `0 .*\(None of them has spec.containers.image\.[^\n]*\n$`},
			{"list-resources", `"kind": "pods", "selector": "status.phase=Pending"`, `0 0 pods .*matches labels only`},
			{"list-resources", `"kind": "pods", "filter": "status=Pending"`, `0 0 of 4 pods .*such as this one: debug-0 \| 0/1 \| Pending`},
			{"list-resources", `"kind": "cm", "fields": "data.text", "filter": "needle"`, `0 .*long \| 0+…\n`},
			{"list-resources", `"kind": "pods,svc"`, `1 "pods,svc" is not one kind`},
			{"run-diagnostic", `"name": "store"`, `0 .*Ingress door: routes to Service store on port 80\n.*Pod/store-0 and 1 more.*image app:2\nRevisions`},
			{"run-diagnostic", `"name": "store-1"`, `0 .*x1 Warning Pod/store-1 Seen.*in store-1:\n.*image app\n`},
			{"run-diagnostic", `"name": "pvc/data-store-0"`, `0 PersistentVolumeClaim data-store-0: .*no such class`},
		} {
			c.prints(test.want, "{"+test.args+"}", test.tool)
		}
	})

	t.Run("an HTTPRoute is judged by its backends, and by what its Gateway says", func(t *testing.T) {
		c := cluster{t, admin}
		c.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: httproutes.gateway.networking.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}},
			spec: {group: gateway.networking.k8s.io, scope: Namespaced, names: {kind: HTTPRoute, plural: httproutes},
				versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		NewWithT(t).Eventually(call, "10s").WithArguments(t, `{"kind": "httproutes"}`, "list-resources").Should(HavePrefix("0 "))
		c.create("{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {type: ClusterIP, ports: [{port: 80}]}}")
		c.create("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: shop, labels: {kubernetes.io/service-name: shop}}, " +
			"addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}")
		for name, test := range map[string]struct{ backend, condition, want string }{
			"sound":     {backend: "name: shop, port: 80", condition: `type: Accepted, status: "True"`, want: "No problem was found"},
			"misspelt":  {backend: "name: shopp, port: 80", want: `1\. HTTPRoute misspelt: .*no Service shopp; the nearest name is shop`},
			"wrongport": {backend: "name: shop, port: 81", want: `1\. HTTPRoute wrongport: .*port 81 of Service shop, which has only port 80`},
			"bucket":    {backend: "kind: Bucket, name: assets", want: "No problem was found"},
			"refused": {backend: "name: shop, port: 80", condition: `type: Accepted, status: "False", reason: NotAllowedByListeners`,
				want: `1\. HTTPRoute refused: its condition Accepted is False: NotAllowedByListeners`},
		} {
			c.create("{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: %s}, spec: {rules: [{backendRefs: [{%s}]}]}, "+
				"status: {parents: [{conditions: [{%s}]}]}}", name, test.backend, test.condition)
			c.prints("0 .*"+test.want, `{"name": "`+name+`"}`, "find-problems")
		}
	})

	t.Run("the last of 2,001 Deployments is judged", func(t *testing.T) {
		c := cluster{t, admin}
		const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}}, template: {%[3]s}}}"
		for i := range 2000 {
			name := fmt.Sprint("idle-", i)
			c.create(deployment, name, 0, template(name, "app"))
		}
		c.report(c.create(deployment, "zebra", 3, template("zebra", "app")), 0, 3)
		c.prints(`0 .*Problems:.*Deployment zebra: UNHEALTHY, 0/3 ready.*Fine:.*more not shown`, "{}", "query-status")
		c.prints(`0 .*\d\. Deployment zebra: 0 of 3 pods are ready`, "{}", "find-problems")
		c.prints(`0 .*\(2001 deployments .*the first 100 are shown`, `{"kind": "deploy"}`, "list-resources")
	})

	t.Run("the cluster's DNS", func(t *testing.T) {
		c := cluster{t, admin}
		for _, role := range shipped[rbacv1.ClusterRole](t, "ClusterRole") {
			must(t, admin.Create(t.Context(), &role))
			c.create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s}, "+
				"roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: step}]}", role.Name)
		}
		NewWithT(t).Eventually(call, "10s").WithArguments(t, "{}", "find-cluster-problems").Should(ContainSubstring("Could not read: cluster DNS (no Service has the label"))
		slice := c.create("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: dns, namespace: kube-system, " +
			"labels: {k8s-app: kube-dns, kubernetes.io/service-name: names}}, addressType: IPv4, endpoints: [{addresses: [192.0.2.2], conditions: {ready: false}}]}")
		c.prints(`0 .*1\. Service names in namespace kube-system: the cluster's DNS has no ready endpoints`, "{}", "find-cluster-problems")
		must(t, admin.Patch(t.Context(), slice, client.RawPatch(types.MergePatchType, []byte(`{"endpoints": [{"addresses": ["192.0.2.2"]}]}`))))
		NewWithT(t).Expect(call(t, "{}", "find-cluster-problems")).To(And(ContainSubstring("No problem was found"), Not(ContainSubstring("DNS"))))
	})
}
