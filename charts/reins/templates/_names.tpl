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
