# Copied from config/roles/user.yaml by make generate. DO NOT EDIT.
# Runs and cancels tasks with any Agent in the namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-user
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [reins.dev]
    resources: [agenttasks, agents, approvals, artifacts, memories, sessions, tools, triggers]
    verbs: [get, list, watch]
  - apiGroups: [reins.dev]
    resources: [agenttasks]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [reins.dev]
    resources: [agents]
    verbs: [use]
  - apiGroups: [reins.dev]
    resources: [memories, sessions]
    verbs: [delete]
