# Queries the Prometheus at prometheusURL in the ConfigMap reins-tools. It has no identity.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-metrics}
spec:
  description: >-
    Runs a PromQL query, and prints the highest series first. With since, each series is summed up over that time.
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
      - name: PROMETHEUS_URL
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
