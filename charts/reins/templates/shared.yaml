{{- /* What kubectl reins init --shared sets up. */}}
{{- if .Values.shared.agents }}
{{- if .Values.namespaces }}{{ fail "shared Agents need a manager of the whole cluster, so namespaces must be empty" }}{{ end }}
{{- $rbac := "rbac.authorization.k8s.io" }}
{{- $objects := list }}
{{- $tools := dict }}

{{- range $set := .Values.shared.tools }}
{{- $file := $.Files.Get (printf "config/tools/%s.yaml" $set) | required (printf "shared.tools: there is no set of Tools named %q" $set) }}
{{- range include "reins.documents" $file | fromJsonArray }}
{{- $name := .metadata.name }}
{{- if eq .kind "ClusterRole" }}
{{- $rules := list }}
{{- range $rule := deepCopy .rules }}
{{- with without $rule.resources "pods" "endpointslices" }}{{ $rules = append $rules (set $rule "resources" .) }}{{ end }}
{{- end }}
{{- $role := print $name "-shared" }}
{{- $objects = append $objects (dict "apiVersion" .apiVersion "kind" .kind "metadata" (dict "name" $role) "rules" $rules) }}
{{- $objects = append $objects (dict "apiVersion" .apiVersion "kind" "ClusterRoleBinding" "metadata" (dict "name" $role)
  "roleRef" (dict "apiGroup" $rbac "kind" .kind "name" $role)
  "subjects" (list (dict "apiGroup" $rbac "kind" "Group" "name" "system:serviceaccounts:reins-shared"))) }}
{{- continue }}
{{- end }}
{{- if eq .kind "Role" }}
{{- $objects = append $objects (dict "apiVersion" .apiVersion "kind" "ClusterRole" "metadata" (dict "name" (print $name "-team")) "rules" .rules) }}
{{- else if eq .kind "Tool" }}{{ $_ := set $tools $name true }}
{{- end }}
{{- $_ := set .metadata "namespace" "reins-shared" }}
{{- $objects = append $objects . }}
{{- end }}
{{- end }}

{{- /* These hold users' data, or own it, so an uninstall leaves them. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false" }}
{{- $objects = prepend $objects (dict "apiVersion" "v1" "kind" "Namespace"
  "metadata" (dict "name" "reins-shared" "annotations" (deepCopy $keep) "labels" (dict "pod-security.kubernetes.io/enforce" "restricted"))) }}
{{- range $name, $spec := .Values.shared.agents }}
{{- $objects = append $objects (dict "apiVersion" "reins.dev/v1alpha1" "kind" "Agent" "spec" (merge (deepCopy $spec) (dict "tools" (keys $tools | sortAlpha)))
  "metadata" (dict "namespace" "reins-shared" "name" $name "annotations" (deepCopy $keep))) }}
{{- end }}
{{- with .Values.shared.alerts }}
{{- $trigger := $.Files.Get "config/shared/alerts.yaml" | fromYaml }}
{{- $_ := set $trigger.metadata "annotations" (deepCopy $keep) }}
{{- $objects = append $objects (mergeOverwrite $trigger (dict "spec" .)) }}
{{- end }}

{{- range $objects }}
{{- /* Helm cannot create a kind in the pass that creates its CRD. So a first install makes these in a hook, and the next upgrade adopts them. */}}
{{- if and (hasPrefix "reins.dev/" .apiVersion) (not ($.Capabilities.APIVersions.Has .apiVersion)) }}
{{- $_ := merge .metadata (dict "labels" (dict "app.kubernetes.io/managed-by" "Helm") "annotations" (dict
  "helm.sh/hook" "post-install,post-upgrade" "meta.helm.sh/release-name" $.Release.Name "meta.helm.sh/release-namespace" $.Release.Namespace)) }}
{{- end }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
