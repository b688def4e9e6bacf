# Writes Tools, Agents and Triggers. A Tool also takes the right to create Jobs, and a Secret the right to read it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-tool-author
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [reins.dev]
    resources: [agenttasks, agents, approvals, artifacts, memories, sessions, tools, triggers]
    verbs: [get, list, watch]
  - apiGroups: [reins.dev]
    resources: [agents, tools, triggers]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [reins.dev]
    resources: [agents, tools]
    verbs: [use]
