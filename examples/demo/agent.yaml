# Its Tools are in config/tools/read.yaml. The demo adds spec.model.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: default}
spec:
  tools: [find-problems, what-changed, check-connection, query-logs, list-resources, get-resource]
  limits: {maxRounds: 8}
