# Copied from config/tools/metrics.yaml by make generate. DO NOT EDIT.
# Queries the Prometheus at prometheusURL in the ConfigMap reins-tools. It has no identity.
# For a server that needs a token, set prometheusURL and prometheusToken in the Secret reins-tools instead.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-metrics}
spec:
  description: >-
    Runs a PromQL query, and prints the highest and lowest series. With since, each is summed up over that time.
  parameters:
    type: object
    properties:
      query: {type: string}
      since: {type: string, description: such as 1h}
    required: [query]
  risk: Low
  command: [reins-tool, query-metrics]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    network: Open
    env:
      - name: PROMETHEUS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_TOKEN
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusToken, optional: true}}
      - name: PROMETHEUS_NAMESPACE_LABEL
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusNamespaceLabel, optional: true}}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: list-metrics}
spec:
  description: >-
    Finds metrics by words in their names. For a whole name, lists its labels and their values.
  parameters:
    type: object
    properties:
      name: {type: string}
  risk: Low
  command: [reins-tool, list-metrics]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    network: Open
    env:
      - name: PROMETHEUS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_TOKEN
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusToken, optional: true}}
      - name: PROMETHEUS_NAMESPACE_LABEL
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusNamespaceLabel, optional: true}}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: get-alert-rule}
spec:
  description: >-
    Shows the query behind an alert, and what it fires for. Leave name out to see which alerts fire.
  parameters:
    type: object
    properties:
      name: {type: string}
  risk: Low
  command: [reins-tool, get-alert-rule]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    network: Open
    env:
      - name: PROMETHEUS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_TOKEN
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusToken, optional: true}}
      - name: PROMETHEUS_NAMESPACE_LABEL
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusNamespaceLabel, optional: true}}
