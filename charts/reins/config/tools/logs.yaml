# Copied from config/tools/logs.yaml by make generate. DO NOT EDIT.
# Reads this namespace's logs from the store that logsStore and logsURL name in the ConfigMap reins-tools. It has no identity.
# For a store that needs a token, set logsURL and logsToken in the Secret reins-tools instead.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-stored-logs}
spec:
  description: >-
    Reads the stored logs of a workload or pod, by default for the last day. Use it when the pods are gone or their
    logs were rotated.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
      container: {type: string}
      previous: {type: boolean}
      filter: {type: string, description: regular expression}
      context: {type: integer, description: lines around a match}
      since: {type: string, description: "such as 30m, or RFC 3339"}
      until: {type: string}
      raw: {type: boolean, description: "last lines, unsummarised"}
      head: {type: boolean, description: first lines}
      lines: {type: integer, minimum: 1, maximum: 1000, default: 50}
    required: [name]
  risk: Low
  command: [reins-tool, query-stored-logs]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    network: Open
    env:
      - name: LOGS_URL_WITHOUT_TOKEN
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsURL, optional: true}}
      - name: LOGS_URL
        valueFrom: {secretKeyRef: {name: reins-tools, key: logsURL, optional: true}}
      - name: LOGS_TOKEN
        valueFrom: {secretKeyRef: {name: reins-tools, key: logsToken, optional: true}}
      - name: LOGS_STORE
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsStore, optional: true}}
      - name: LOGS_FIELDS
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsFields, optional: true}}
      - name: LOGS_TENANT
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsTenant, optional: true}}
      - name: LOGS_NAMESPACES
        valueFrom: {configMapKeyRef: {name: reins-tools, key: logsNamespaces, optional: true}}
      - name: POD_NAMESPACE
        valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
