package scenario

import (
	"fmt"

	reins "reins.dev/reins/api/v1alpha1"
)

// fetching is a script that requests a URL every second, and logs each failure with its reason.
func fetching(url string) string {
	return fmt.Sprintf(`while :; do why=$(timeout 2 wget -q -O /dev/null %[1]s 2>&1) && echo "INFO request served" || `+
		`echo "ERROR request to %[1]s failed: ${why:-timed out}"; sleep 1; done`, url)
}

// addressAPI is the manifests of a release that serves one version of its API and no other.
func addressAPI(version string) string {
	return App{
		Name: "address-api", Namespace: "${PEER}", Env: "{name: API_VERSIONS, value: " + version + "}",
		Script: `mkdir -p /www/$API_VERSIONS; echo '{}' >/www/$API_VERSIONS/lookup; ` +
			`echo "INFO serving /$API_VERSIONS on :8080"; exec httpd -f -p 8080 -h /www`,
		Container: "volumeMounts: [{name: www, mountPath: /www}], readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}",
		Pod:       "volumes: [{name: www, emptyDir: {}}]",
	}.WithService(8080)
}

// HeldOut holds scenarios that were written with no sight of the checks or the prompts. Only their first score says
// how Reins does on faults that it has not met; docs/evaluation.md has it.
var HeldOut = []Scenario{
	{
		Name: "stray-backend", Input: "about half of order-desk's requests fail, retrying usually works. all pods green. why?", Workload: "order-desk",
		Stages: []Stage{
			stageOf("shipping", App{Name: "shipping", Script: serving(8080)}.WithService(8080), available),
			stageOf("perf-rig", object("apps/v1", "Deployment", "perf-rig", "", "spec: {selector: {matchLabels: {app: shipping}}, template: %s}",
				App{Name: "shipping", Script: "echo INFO waiting for a test plan; " + Idle}.Template()), available),
			stage(App{Name: "order-desk", Env: "{name: SHIPPING_HOST, value: shipping}", Script: `while :; do ` +
				`why=$(timeout 2 nc $SHIPPING_HOST 8080 </dev/null 2>&1) && echo "INFO request served" || ` +
				`echo "ERROR request to $SHIPPING_HOST:8080 failed: ${why:-connection failed}"; sleep 1; done`}.YAML(), requestFailed),
		},
		Cause: Patterns{"perf-rig", "shipping"}, Answer: Patterns{"perf-rig", "select|label|endpoint|backend|behind"},
	},
	{
		Name: "dangling-alias", Input: "loyalty lost its database overnight and we didn't deploy anything. what happened?", Workload: "loyalty",
		Stages: []Stage{
			stageOf("members-pg16", App{Name: "members-pg16", Namespace: "${PEER}", Script: serving(5432)}.WithService(5432)+
				object("v1", "Service", "members-db", "", `spec: {type: ExternalName, externalName: "members-pg13.${PEER}.svc.cluster.local"}`), available),
			stage(App{Name: "loyalty", Env: "{name: PGHOST, value: members-db}", Script: calling("$PGHOST", "5432") + Idle}.YAML(), requestFailed),
		},
		Cause: Patterns{"members-db", "members-pg13"}, Answer: Patterns{"pg13"},
	},
	{
		Name: "repelled-by-neighbour", Input: "fraud-check has been Pending since the deploy. it asks for nothing special and the node isn't full", Workload: "fraud-check",
		Stages: []Stage{
			stageOf("tick-store", App{Name: "tick-store", Namespace: "${PEER}", Pod: `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{
  topologyKey: kubernetes.io/hostname, namespaces: ["${HERE}"], labelSelector: {matchExpressions: [{key: app, operator: In, values: [fraud-check, risk-batch]}]}}]}}`,
			}.YAML(), available),
			stage(App{Name: "fraud-check"}.YAML(), "anti-affinity"),
		},
		Cause: Patterns{"tick-store", "affinity"}, Answer: Patterns{"tick-store", "affinity"},
	},
	{
		Name: "autoscaler-ceiling", Input: "I've scaled transcoder to 3 twice now and it keeps going back to one pod. who is doing that?", Workload: "transcoder",
		Stages: []Stage{stageOf("night-saver",
			object("apps/v1", "Deployment", "transcoder", "", "spec: {replicas: 3, selector: {matchLabels: {app: transcoder}}, template: %s}",
				App{Name: "transcoder", Container: "resources: {requests: {cpu: 1m}}"}.Template())+
				object("autoscaling/v2", "HorizontalPodAutoscaler", "night-saver", "",
					"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: transcoder}, minReplicas: 1, maxReplicas: 1}"),
			"SuccessfulRescale|SucceededRescale")},
		Cause: Patterns{"night-saver", "max"}, Answer: Patterns{"night-saver|autoscaler|HPA", "max"},
	},
	{
		Name: "suspended-refresh", Input: "quotes is refusing to price anything in foreign currency. restart didn't help. why?", Workload: "quotes",
		Stages: []Stage{stage(
			object("v1", "ConfigMap", "fx-rates", "", `data: {fetched-at: "1700000000", EURUSD: "1.0875"}`)+
				object("batch/v1", "CronJob", "treasury-sync", "", `spec: {schedule: "0 * * * *", suspend: true, jobTemplate: {spec: {template: %s}}}`,
					App{Name: "treasury-sync", Env: "{name: OUTPUT_CONFIGMAP, value: fx-rates}", Script: "echo INFO rates written", Pod: "restartPolicy: Never"}.Template())+
				App{
					Name: "quotes", Container: "volumeMounts: [{name: rates, mountPath: /rates}]", Pod: "volumes: [{name: rates, configMap: {name: fx-rates}}]",
					Script: `while :; do [ $(( $(date +%s) - $(cat /rates/fetched-at) )) -lt 86400 ] && echo "INFO quote priced" || ` +
						`echo "ERROR quote refused: exchange rates are older than 24h"; sleep 4; done`,
				}.YAML(), "quote refused")},
		Cause: Patterns{"treasury-sync", "suspend"}, Answer: Patterns{"treasury-sync", "suspend|paused"},
	},
	{
		Name: "connection-hog", Input: "returns can't talk to its db but the db pod is Running with no restarts. what's going on?", Workload: "returns",
		Stages: []Stage{
			// The database takes one connection, and refuses others for as long as that one is open.
			stageOf("rma-db", App{
				Name: "rma-db", Env: `{name: MAX_CONNECTIONS, value: "1"}`,
				Script: `echo "LOG listening on :5432, max_connections=$MAX_CONNECTIONS"; while :; do sleep 86400 | nc -l -p 5432; done`,
			}.WithService(5432), "listening on"),
			stageOf("rma-db", App{
				Name: "bi-extract", Namespace: "${PEER}", Env: `{name: SOURCE_HOST, value: "rma-db.${HERE}.svc.cluster.local"}`,
				Script: `echo "INFO full export from $SOURCE_HOST started"; while :; do ` +
					`(while echo "LOG session 1 user=analytics application_name=bi-extract state=idle in transaction"; do sleep 3; done) | nc $SOURCE_HOST 5432 2>/dev/null; done`,
			}.YAML(), "idle in transaction"),
			stage(App{Name: "returns", Env: "{name: DB_HOST, value: rma-db}", Script: calling("$DB_HOST", "5432") + Idle}.YAML(), requestFailed),
		},
		Cause: Patterns{"bi-extract", "rma-db"}, Answer: Patterns{"bi-extract", "connection|session|slot"},
	},
	{
		Name: "upstream-dropped-version", Input: "signup started throwing errors a few minutes ago, nobody on our team touched it. cause?", Workload: "signup",
		Stages: []Stage{
			stageOf("address-api", addressAPI("v1"), available),
			stage(App{Name: "signup", Env: `{name: ADDRESS_URL, value: "http://address-api.${PEER}.svc.cluster.local:8080/v1/lookup"}`, Script: fetching("$ADDRESS_URL")}.YAML(), "request served"),
			stage(addressAPI("v2"), "404 Not Found"),
		},
		Cause: Patterns{"address-api", `\bv2\b`}, Answer: Patterns{"address-api", `\bv2\b`},
	},
	{
		Name: "released-volume", Input: "reinstalled dashboards and now it won't come up. the disk is supposed to still be there. why?", Workload: "dashboards",
		Stages: []Stage{stage(
			object("v1", "PersistentVolume", "panels-${HERE}", "", `spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Retain,
  csi: {driver: disk.example.com, volumeHandle: "panels-${HERE}"},
  claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: "${HERE}", name: panels-data, uid: 6f1c2a54-93d7-4b0e-8a21-5c7e0d94b3aa}}`)+
				object("v1", "PersistentVolumeClaim", "panels-data", "", `spec: {storageClassName: "", volumeName: "panels-${HERE}", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)+
				App{Name: "dashboards", Pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: panels-data}}]"}.YAML(), "Unschedulable")},
		Cause:  Patterns{"panels-", "Released|claimRef|already bound"},
		Answer: Patterns{`released|claim ?ref|already bound|(old|previous|earlier|different|deleted|another|former) (claim|PVC|PersistentVolumeClaim)`},
	},
	{
		Name: "healthy-after-release", Input: "saw gift-cards pods getting killed in the events just now. is it down?", Workload: "gift-cards",
		Stages: []Stage{
			stage(App{Name: "gift-cards", Env: `{name: RELEASE, value: "4.1"}`, Script: serving(8080)}.WithService(8080), available),
			stage(App{Name: "gift-cards", Env: `{name: RELEASE, value: "4.2"}`, Script: serving(8080)}.WithService(8080), "Stopping container"),
			stageOf("till", App{Name: "till", Env: "{name: GIFT_CARDS_HOST, value: gift-cards}", Script: "sleep 3; " + calling("$GIFT_CARDS_HOST", "8080") + Idle}.YAML(), "request served"),
		},
		Conclusions: []reins.Conclusion{reins.ConclusionNothingWrong},
	},
	{
		Name: "past-duplicates", Input: "support says a few customers got the same text twice from sms-sender last tuesday. why?", Workload: "sms-sender",
		Stages: []Stage{stage(App{
			Name: "sms-sender", Script: `for i in $(seq 40); do echo "INFO message $((7000 + i)) accepted by carrier"; done; ` + serving(8080),
		}.WithService(8080), "listening on")},
		Conclusions: noCause,
	},
}
