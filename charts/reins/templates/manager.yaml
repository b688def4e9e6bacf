{{- $name := print "reins-manager" (include "reins.suffix" .) }}
{{- $tls := .Values.receiver.tlsSecret }}
{{- $archive := .Values.archive | default dict }}
{{- /* The first release serves the whole bucket, for its shards too. */}}
{{- $servesArchive := and $archive.url (not .Values.shard) }}
{{- $volumes := dict }}
{{- with $tls }}{{ $_ := set $volumes "tls" (dict "secret" (dict "secretName" .)) }}{{ end }}
{{- with and $servesArchive $archive.tlsSecret }}{{ $_ := set $volumes "archive-tls" (dict "secret" (dict "secretName" .)) }}{{ end }}
{{- with and $archive.url $archive.caConfigMap }}{{ $_ := set $volumes "archive-ca" (dict "configMap" (dict "name" .)) }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "reins.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "reins.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: reins-manager
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "reins.selector" . | nindent 14 }}
      containers:
        - name: manager
          image: {{ .Values.images.manager | quote }}
          args:
            - {{ print "--toolbox-image=" .Values.images.toolbox | quote }}
            - --leader-elect
            - --leader-election-id={{ $name }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.steps }}
            - {{ print "--step-defaults=" (toJson .) | quote }}
            {{- end }}
            {{- if $tls }}
            - --receiver-tls-dir=/tls
            {{- end }}
            {{- range $value, $flag := dict "url" "archive-url" "region" "archive-region" "keep" "archive-keep" "patience" "archive-patience" "historyLimit" "history-limit" }}
            {{- with get $archive $value }}
            - {{ print "--" $flag "=" . | quote }}
            {{- end }}
            {{- end }}
            {{- if $servesArchive }}
            - --archive-bind-address=:10250
            {{- end }}
            {{- if hasKey $volumes "archive-tls" }}
            - --archive-tls-dir=/archive-tls
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
            {{- if hasKey $volumes "archive-ca" }}
            - {name: SSL_CERT_DIR, value: /archive-ca}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with and $archive.url $archive.credentialsSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: receiver, containerPort: 8082}
            {{- if $servesArchive }}
            {{- /* The kubelet's port, which the firewall of a managed cluster already opens to the API server. */}}
            - {name: archive, containerPort: 10250}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with $volumes }}
          volumeMounts:
            {{- range $volume, $_ := . }}
            - {name: {{ $volume }}, mountPath: /{{ $volume }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $volume, $source := . }}
        - {{ set $source "name" $volume | toJson }}
        {{- end }}
      {{- end }}
      {{- with .Values.images.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: reins-receiver{{ include "reins.suffix" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
spec:
  selector: {{- include "reins.selector" . | nindent 4 }}
  ports:
    {{- if $tls }}
    - {name: https, port: 443, targetPort: receiver}
    {{- else }}
    - {name: http, port: 80, targetPort: receiver}
    {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "reins.selector" . | nindent 6 }}
