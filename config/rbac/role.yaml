---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-manager
rules:
- apiGroups:
  - ""
  resources:
  - events
  - limitranges
  - resourcequotas
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  - pods/log
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/attach
  verbs:
  - create
  - get
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - reins.dev
  resources:
  - agents
  verbs:
  - get
  - list
  - use
  - watch
- apiGroups:
  - reins.dev
  resources:
  - agents/status
  - approvals/status
  - tools/status
  - triggers/status
  verbs:
  - patch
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
  - agenttasks/status
  verbs:
  - patch
  - update
- apiGroups:
  - reins.dev
  resources:
  - approvals
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - reins.dev
  resources:
  - artifacts
  verbs:
  - create
  - deletecollection
  - get
- apiGroups:
  - reins.dev
  resources:
  - memories
  verbs:
  - create
  - delete
  - get
  - list
  - update
- apiGroups:
  - reins.dev
  resources:
  - sessions
  verbs:
  - create
  - get
  - update
- apiGroups:
  - reins.dev
  resources:
  - tools
  verbs:
  - list
  - watch
- apiGroups:
  - reins.dev
  resources:
  - triggers
  verbs:
  - get
  - list
  - watch
