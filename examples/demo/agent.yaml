# Its Tools are in config/tools/read.yaml and files.yaml. The demo adds spec.model when it has one.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: default}
spec:
  instructions: You are on call for a small shop. Find causes in evidence, and say what would fix them.
  tools: [query-status, run-diagnostic, query-logs, get-resource, generate-report]
  limits: {maxRounds: 8}
