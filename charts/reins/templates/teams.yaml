{{- /* What only a manager of the whole cluster does. The policy reins-manager narrows these rights. */}}
{{- if not .Values.namespaces }}
{{- $roles := .Values.shared.roles }}
{{- range $path, $_ := .Files.Glob "config/tools/*.yaml" }}
{{- range include "reins.documents" ($.Files.Get $path) | fromJsonArray }}
{{- if eq .kind "Role" }}{{ $roles = append $roles (print .metadata.name "-team") }}{{ end }}
{{- end }}
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-teams
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch, create, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch, create, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind], resourceNames: {{ toJson $roles }}}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], verbs: [get], resourceNames: [reins-keep]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [create, patch]
    resourceNames: [reins-keep-after-uninstall]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-teams
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-teams}
{{ include "reins.subjects" . }}
{{- end }}
