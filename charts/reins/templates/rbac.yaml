{{- $name := print "reins-manager" (include "reins.suffix" .) }}
{{- $rules := (.Files.Get "config/rbac/role.yaml" | fromYaml).rules | required "config/rbac/role.yaml has no rules" }}
{{- if and .Values.shard (not .Values.namespaces) }}{{ fail "a shard needs namespaces of its own" }}{{ end }}

{{- if not .Values.shard }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reins-manager
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reins-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reins-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-leader-election}
{{ include "reins.subjects" . }}
{{- end }}

{{- $kind := empty .Values.namespaces | ternary "ClusterRole" "Role" }}
{{- range $namespace := .Values.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {app.kubernetes.io/name: reins}
rules: {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
{{ include "reins.subjects" $ }}
{{- end }}
