{{- define "reins.suffix" -}}
{{ with .Values.shard }}-{{ . }}{{ end }}
{{- end }}

{{- define "reins.selector" -}}
app.kubernetes.io/name: reins
reins.dev/shard: {{ .Values.shard | quote }}
{{- end }}

{{- define "reins.subjects" -}}
subjects:
  - {kind: ServiceAccount, name: reins-manager, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{- /* The documents of a YAML file, as a JSON array. */}}
{{- define "reins.documents" -}}
{{- $all := list }}
{{- range regexSplit "(?m)^---\\s*$" . -1 }}
{{- with fromYaml . }}
{{- if .Error }}{{ fail .Error }}{{ end }}
{{- $all = append $all . }}
{{- end }}
{{- end }}
{{- toJson $all }}
{{- end }}
