# Copied from config/roles/on-call.yaml by make generate. DO NOT EDIT.
# Does all that reins-user and reins-approver do: asks, cancels, approves and answers. It is aggregated into no other role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-on-call
rules:
  - apiGroups: [reins.dev]
    resources: [agenttasks, agents, approvals, artifacts, memories, sessions, tools, triggers]
    verbs: [get, list, watch]
  - apiGroups: [reins.dev]
    resources: [agenttasks]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [reins.dev]
    resources: [agents]
    verbs: [use, answer]
  - apiGroups: [reins.dev]
    resources: [memories, sessions]
    verbs: [delete]
  - apiGroups: [reins.dev]
    resources: [approvals]
    verbs: [create]
  - apiGroups: [reins.dev]
    resources: [tools]
    verbs: [approve]
