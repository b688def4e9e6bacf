# Calls the hosts in allowedHosts in the ConfigMap reins-tools. It has no identity.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: http-get}
spec:
  description: >-
    Fetches a URL on an allowed host, and prints its status and text. Use it for health endpoints and status pages.
  parameters:
    type: object
    properties:
      url: {type: string}
    required: [url]
  risk: Low
  command: [reins-tool, http-get]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    network: Open
    env:
      - name: ALLOWED_HOSTS
        valueFrom: {configMapKeyRef: {name: reins-tools, key: allowedHosts, optional: true}}
      # A team that shares this Tool is kept from the stores, which hold the data of every team.
      - name: PROMETHEUS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: PROMETHEUS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: prometheusURL, optional: true}}
      - name: LOGS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsURL, optional: true}}
      - name: LOGS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: logsURL, optional: true}}
