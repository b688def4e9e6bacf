# Copied from config/tools/data.yaml by make generate. DO NOT EDIT.
# Computes over the task's workspace, with no network and no identity.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-data}
spec:
  description: >-
    Runs a jq query on a CSV, JSON or YAML file. A CSV is an array of objects named by its header, so map(.price) |
    add sums a column. Leave query out to see the fields first.
  parameters:
    type: object
    properties:
      path: {type: string}
      query: {type: string}
      encoding: {type: string, description: if not UTF-8}
      decimal: {type: string, enum: [".", ","]}
      header: {type: integer, minimum: 0, description: "its line number, or 0 for none; found if left out"}
    required: [path]
  risk: Low
  command: [reins-tool, query-data]
  timeout: 60s
  sandbox:
    resources: {limits: {memory: 1Gi}}
    env: [{name: GOMEMLIMIT, value: 800MiB}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: run-script}
spec:
  description: >-
    Runs a POSIX shell script in the workspace, with busybox (awk, sed, grep, sort). It has no network and no access
    to the cluster.
  parameters:
    type: object
    properties:
      script: {type: string}
    required: [script]
  risk: Low
  script: exec sh -ec "$ARG_SCRIPT"
