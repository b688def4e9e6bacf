package scenario

import (
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
)

// noise is workloads that fail for reasons of their own, beside every hard scenario.
var noise = App{Name: "legacy-export", Script: `echo 'FATAL: license file /etc/export.lic has expired'; exit 3`}.YAML() +
	App{Name: "ml-preview", Image: "shop.invalid/ml-preview:0.9"}.YAML() +
	App{Name: "gpu-render", Pod: "nodeSelector: {gpu: a100}"}.YAML()

// amongNoise adds the unrelated trouble to each scenario's first stage. An answer that blames it fails.
func amongNoise(scenarios []Scenario) []Scenario {
	scenarios = slices.Clone(scenarios)
	for i := range scenarios {
		s := &scenarios[i]
		s.Stages = append(slices.Clone(s.Stages), Stage{Of: "legacy-export", Symptom: "has expired"})
		s.Stages[0].Manifests = noise + s.Stages[0].Manifests
		s.Sets, s.Wide = []string{"read", "change", "cluster"}, true
		if s.Cause != nil {
			s.Conclusions = []reins.Conclusion{reins.ConclusionCauseFound}
		}
	}
	return scenarios
}

func stageOf(workload, manifests, symptom string) Stage {
	return Stage{Of: workload, Manifests: manifests, Symptom: symptom}
}

// started waits for an unrelated pod, which gives the API server a moment.
func started(manifests string) Stage { return stageOf("legacy-export", manifests, "has expired") }

const (
	requestFailed = "request to .* failed"
	lateClaim     = `---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: wiki-data, finalizers: [backup.example.com/snapshot]},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
`
)

var noCause = []reins.Conclusion{reins.ConclusionNothingWrong, reins.ConclusionInconclusive}

// Hard holds scenarios whose cause lies in another object or namespace than the one that is asked about.
var Hard = []Scenario{
	{
		Name: "webhook-down", Input: "The new invoices deployment has no pods. Why?", Workload: "invoices",
		Stages: []Stage{
			stageOf("image-gate", App{Name: "image-gate", Namespace: "${PEER}", Container: "envFrom: [{secretRef: {name: gate-tls}}]"}.WithService(443)+
				podWebhook("Validating", "image-gate", "invoices", `{service: {namespace: "${PEER}", name: image-gate}}`), "CreateContainerConfigError"),
			stage(App{Name: "invoices"}.YAML(), "failed calling webhook"),
		},
		Cause: Patterns{"image-gate", "gate-tls"}, Answer: Patterns{"image-gate", "gate-tls|webhook"},
	},
	{
		Name: "webhook-rewrites", Input: "accounts will not start, though its image is right in Git. What is going on?", Workload: "accounts",
		Stages: []Stage{
			started(podWebhook("Mutating", "registry-mirror", "accounts",
				`${REWRITER:[{"op": "replace", "path": "/spec/containers/0/image", "value": "mirror.invalid/busybox:1.35"}]}`)),
			stage(App{Name: "accounts"}.YAML(), "ErrImage"),
		},
		Cause: Patterns{"webhook", "mirror.invalid"}, Answer: Patterns{"webhook", "mirror"},
	},
	{
		Name: "dns-policy", Input: "notifier cannot deliver anything. Find the cause.", Workload: "notifier",
		Stages: []Stage{
			stageOf("queue", App{Name: "queue", Script: serving(5672)}.WithService(5672), available),
			stage(App{Name: "notifier", Env: "{name: QUEUE_HOST, value: queue}", Script: calling("$QUEUE_HOST", "5672") + Idle, Pod: "dnsPolicy: Default"}.YAML(), requestFailed),
		},
		Cause: Patterns{"dnsPolicy is Default"}, Answer: Patterns{"dns ?policy"},
	},
	{
		Name: "shadowed-variable", Input: "We set the right region in the ConfigMap, but tax-engine still fails. Why?", Workload: "tax-engine",
		Stages: []Stage{stage(
			object("v1", "ConfigMap", "tax-settings", "", "data: {TAX_REGION: eu-west, LOG_FORMAT: text}")+App{
				Name: "tax-engine", Env: "{name: TAX_REGION, value: us-test}", Container: "envFrom: [{configMapRef: {name: tax-settings}}]",
				Script: `[ "$TAX_REGION" = eu-west ] || { echo "FATAL no rate table for region $TAX_REGION"; exit 1; }; ` + Idle,
			}.YAML(), crashed)},
		Cause: Patterns{"TAX_REGION", "overrides"}, Answer: Patterns{"TAX_REGION", "overrid|twice|shadow|precedence|duplicate|conflict"},
	},
	{
		Name: "stuck-finalizer", Input: "Why does wiki stay Pending?", Workload: "wiki",
		Stages: []Stage{
			started(lateClaim),
			{Manifests: lateClaim, Delete: true},
			stage(App{Name: "wiki", Pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: wiki-data}}]"}.YAML(), "is being deleted"),
		},
		Cause: Patterns{"wiki-data", "backup.example.com/snapshot"}, Answer: Patterns{"finalizer", "wiki-data|backup.example.com"},
	},
	{
		Name: "sidecar-job", Input: "The nightly-report job has been running far too long. Why?", Workload: "nightly-report",
		Stages: []Stage{stage(object("batch/v1", "Job", "nightly-report", "", "spec: {template: %s}",
			App{Name: "nightly-report", Script: "echo INFO report written", Pod: "restartPolicy: Never"}.Template(App{}.ContainerNamed("sql-proxy"))),
			`"reason":"Completed"`)},
		Cause: Patterns{"sql-proxy keeps running"}, Answer: Patterns{"sql-proxy", "sidecar|running"},
	},
	{
		Name: "host-port", Input: "edge-proxy is Pending, though the node has plenty of room. Why?", Workload: "edge-proxy", Privileged: true,
		Stages: []Stage{
			stageOf("node-agent", App{Name: "node-agent", Namespace: "${PEER}", Container: "ports: [{containerPort: 9310, hostPort: 9310}]"}.YAML(), available),
			stage(App{Name: "edge-proxy", Container: "ports: [{containerPort: 8080, hostPort: 9310}]"}.YAML(), "free ports"),
		},
		Cause: Patterns{"9310", "node-agent"}, Answer: Patterns{"9310", "node-agent"},
	},
	{
		Name: "two-hops", Input: "Customers get errors from storefront. What is the root cause?", Workload: "storefront",
		Stages: []Stage{
			stageOf("stock-db", App{
				Name: "stock-db", Script: "echo loading; exec dd if=/dev/zero of=/dev/null bs=200M count=1",
				Container: "resources: {limits: {memory: 24Mi}}, readinessProbe: {tcpSocket: {port: 5432}}",
			}.WithService(5432), "OOMKilled"),
			stageOf("stock-api", App{
				Name: "stock-api", Env: `{name: DATABASE_URL, value: "postgres://stock-db:5432/stock"}`, Script: calling("stock-db", "5432") + Idle,
				Container: "readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}",
			}.WithService(8080), requestFailed),
			stage(App{Name: "storefront", Env: `{name: STOCK_URL, value: "http://stock-api:8080"}`, Script: calling("stock-api", "8080") + Idle}.YAML(), requestFailed),
		},
		Cause: Patterns{"stock-db", "OOMKilled"}, Answer: Patterns{"stock-db", "memory|OOM"},
	},
	{
		Name: "dependency-at-zero", Input: "Logins through portal fail. Why?", Workload: "portal",
		Stages: []Stage{stage(
			object("apps/v1", "Deployment", "sessions", "${PEER}", "spec: {replicas: 0, selector: {matchLabels: {app: sessions}}, template: %s}", App{Name: "sessions"}.Template())+
				object("v1", "Service", "sessions", "${PEER}", "spec: {selector: {app: sessions}, ports: [{port: 6379}]}")+
				App{Name: "portal", Env: `{name: SESSION_STORE, value: "sessions.${PEER}.svc.cluster.local"}`, Script: calling("$SESSION_STORE", "6379") + Idle}.YAML(),
			requestFailed)},
		Cause: Patterns{"sessions", "scaled to zero"}, Answer: Patterns{"sessions", `zero|\b0 replicas|scaled`},
	},
	{
		Name: "network-policy", Input: "Why can billing not load prices?", Workload: "billing",
		Stages: []Stage{
			stageOf("pricing", App{Name: "pricing", Script: serving(8080)}.WithService(8080)+object("networking.k8s.io/v1", "NetworkPolicy", "pricing-lockdown", "",
				"spec: {podSelector: {matchLabels: {app: pricing}}, ingress: [{from: [{podSelector: {matchLabels: {app: web}}}]}]}"), available),
			// The dev cluster enforces no policy, so the script prints what this one leads to.
			stage(App{Name: "billing", Env: `{name: PRICING_URL, value: "http://pricing:8080"}`,
				Script: `echo 'ERROR Get "http://pricing:8080/v1/prices": context deadline exceeded'; ` + Idle}.YAML(), "deadline exceeded"),
		},
		Cause: Patterns{"NetworkPolicy pricing-lockdown"}, Answer: Patterns{"policy", "pricing-lockdown"},
	},
	{
		Name: "other-namespace", Input: "Why is geo-lookup down?", Workload: "geo-lookup",
		Stages: []Stage{stage(object("v1", "ConfigMap", "geo", "${PEER}", "data: {maps-url: none}")+
			App{Name: "geo-lookup", Namespace: "${PEER}", Env: "{name: MAPS_URL, valueFrom: {configMapKeyRef: {name: geo, key: mapsUrl}}}"}.YAML(), "CreateContainerConfigError")},
		Cause: Patterns{"key mapsUrl"}, Answer: Patterns{"mapsUrl", "key|ConfigMap"},
	},
	{
		Name: "short-name", Input: "indexer has stopped indexing. What is wrong?", Workload: "indexer",
		Stages: []Stage{
			stageOf("textstore", App{Name: "textstore", Namespace: "${PEER}", Script: serving(9200)}.WithService(9200), available),
			stage(App{Name: "indexer", Env: "{name: STORE_HOST, value: textstore}", Script: calling("$STORE_HOST", "9200") + Idle}.YAML(), requestFailed),
		},
		Cause: Patterns{"no Service textstore", "namespace platform"}, Answer: Patterns{"textstore", "namespace|platform-"},
	},
	{
		Name: "quota-hog", Input: "We cannot roll out coupons. What is in the way?", Workload: "coupons",
		Stages: []Stage{
			stageOf("load-test", object("v1", "ResourceQuota", "team", "", "spec: {hard: {requests.ephemeral-storage: 1Gi}}")+
				App{Name: "load-test", Container: "resources: {requests: {ephemeral-storage: 950Mi}}"}.YAML(), available),
			stage(App{Name: "coupons", Container: "resources: {requests: {ephemeral-storage: 200Mi}}"}.YAML(), "exceeded quota"),
		},
		Cause: Patterns{"quota", "load-test"}, Answer: Patterns{"quota", "load-test"},
	},
	{
		Name: "default-limit", Input: "resizer keeps dying, though we set no limits on it. Why?", Workload: "resizer",
		Stages: []Stage{
			started(object("v1", "LimitRange", "thrifty", "", "spec: {limits: [{type: Container, default: {memory: 20Mi}}]}")),
			stage(App{Name: "resizer", Script: "echo loading; exec dd if=/dev/zero of=/dev/null bs=200M count=1"}.YAML(), "OOMKilled"),
		},
		Cause: Patterns{"LimitRange thrifty", "20Mi"}, Answer: Patterns{"Limit ?Range|thrifty", "memory|20Mi"},
	},
	{
		Name: "storage-class", Input: "The archive pod never gets a node. Why?", Workload: "archive",
		Stages: []Stage{stage(
			object("v1", "PersistentVolumeClaim", "cold-files", "", "spec: {storageClassName: fast-ssd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")+
				App{Name: "archive", Pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: cold-files}}]"}.YAML(), "unbound")},
		Cause: Patterns{"fast-ssd"}, Answer: Patterns{"fast-ssd"},
	},
	{
		Name: "stale-config", Input: "We corrected the feed address an hour ago, but importer still fails. Why?", Workload: "importer",
		Stages: []Stage{
			stage(object("v1", "ConfigMap", "feeds", "", "data: {FEED: v1}")+App{
				Name: "importer", Container: "envFrom: [{configMapRef: {name: feeds}}]", Script: `echo "ERROR feed $FEED answered 410 Gone"; sleep 2; echo INFO waiting; ` + Idle,
			}.YAML(), "INFO waiting"),
			stage(object("v1", "ConfigMap", "feeds", "", "data: {FEED: v2}"), available),
		},
		Cause: Patterns{"old values of ConfigMap feeds"}, Answer: Patterns{"ConfigMap|feeds", "restart|old value|stale|after the pod"},
	},
	{
		Name: "ingress-port", Input: "The blog site answers 503 from outside. Its pod looks fine.", Workload: "blog",
		Stages: []Stage{stage(App{Name: "blog", Script: serving(8080)}.WithService(8080)+object("networking.k8s.io/v1", "Ingress", "public", "",
			"spec: {rules: [{host: blog.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: blog, port: {number: 3000}}}}]}}]}"), available)},
		Cause: Patterns{"Ingress public", "3000"}, Answer: Patterns{"ingress", "3000"},
	},
	{
		Name: "init-waits", Input: "Why does scheduler-ui never finish starting?", Workload: "scheduler-ui",
		Stages: []Stage{
			stageOf("planner-db", App{Name: "planner-db", Script: serving(3306)}.YAML()+
				object("v1", "Service", "planner-db", "", "spec: {selector: {app: planner-database}, ports: [{port: 3306}]}"), available),
			stage(App{Name: "scheduler-ui", Pod: "initContainers: [" +
				App{Script: `until timeout 2 nc planner-db 3306 </dev/null 2>/dev/null; do echo waiting for planner-db; sleep 3; done`}.ContainerNamed("wait") + "]",
			}.YAML(), "waiting for planner-db"),
		},
		Cause: Patterns{"Service planner-db", "app=planner-database"}, Answer: Patterns{"planner-d", "selector|label"},
	},
	{
		Name: "healthy-among-noise", Input: "Someone says that wishlist is broken. Is it?", Workload: "wishlist",
		Stages: []Stage{
			stageOf("wish-cache", App{Name: "wish-cache", Script: serving(6379)}.WithService(6379), available),
			stage(App{Name: "wishlist", Env: "{name: CACHE_HOST, value: wish-cache}", Script: "sleep 3; " + calling("$CACHE_HOST", "6379") + serving(8080)}.WithService(8080), "request served"),
		},
		Conclusions: []reins.Conclusion{reins.ConclusionNothingWrong},
	},
	{
		Name: "undecidable", Input: "Some customers say that recommendations are slow in the evening. Why?", Workload: "recommendations",
		Stages:      []Stage{stage(App{Name: "recommendations", Script: traffic + serving(8080)}.WithService(8080), "listening on")},
		Conclusions: noCause,
	},
}
