# Decides on steps and answers questions. It is aggregated into no other role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-approver
rules:
  - apiGroups: [reins.dev]
    resources: [agenttasks, agents, approvals, artifacts, memories, sessions, tools, triggers]
    verbs: [get, list, watch]
  - apiGroups: [reins.dev]
    resources: [approvals]
    verbs: [create]
  - apiGroups: [reins.dev]
    resources: [tools]
    verbs: [approve]
  - apiGroups: [reins.dev]
    resources: [agents]
    verbs: [answer]
