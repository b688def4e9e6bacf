# Copied from config/roles/viewer.yaml by make generate. DO NOT EDIT.
# Reads everything, including the output of steps.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [reins.dev]
    resources: [agenttasks, agents, approvals, artifacts, memories, sessions, tools, triggers]
    verbs: [get, list, watch]
