{{- /* The parts that config/ defines. Shards share the first release's. */}}
{{- if not .Values.shard }}

{{- /* Not in crds/, which Helm never upgrades. Deleting a CRD would delete users' objects, so they are kept. */}}
{{- range $path, $_ := .Files.Glob "config/crd/bases/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata.annotations "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- $_ := set $crd.metadata.annotations "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
---
{{ toYaml $crd }}
{{- end }}

{{- /* The label selects what an uninstall without Helm removes. */}}
{{- range $path, $_ := .Files.Glob "config/{policy,roles}/*.yaml" }}
{{- range include "reins.documents" ($.Files.Get $path | replace "reins-system" $.Release.Namespace) | fromJsonArray }}
---
{{ merge . (dict "metadata" (dict "labels" (dict "app.kubernetes.io/name" "reins"))) | toYaml }}
{{- end }}
{{- end }}

{{- end }}
