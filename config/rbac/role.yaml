---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-manager
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - reins.dev
  resources:
  - agents
  verbs:
  - use
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - reins.dev
  resources:
  - artifacts
  verbs:
  - create
  - get
- apiGroups:
  - reins.dev
  resources:
  - triggers/status
  verbs:
  - patch
