# Copied from config/shared/alerts.yaml by make generate. DO NOT EDIT.
# Takes the alerts of the whole cluster. Each gets its task in the enrolled namespace that it names, or else in this one.
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata: {name: alerts, namespace: reins-shared}
spec:
  alertmanager:
    tokenSecretRef: {name: alerts, key: token}
    routeBy: [exported_namespace, namespace]
    # These two are the always-firing alerts of kube-prometheus.
    matchers: [{name: alertname, matchType: "!~", value: Watchdog|InfoInhibitor}]
  task:
    input: The alert {{ alert.labels.alertname }} is firing. Find its cause.
