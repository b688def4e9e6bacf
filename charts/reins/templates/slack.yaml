{{- /* The Slack bridge. It has rights only in the namespaces of its channels, and never the verb impersonate. */}}
{{- $slack := .Values.slack }}
{{- if $slack.channels }}
{{- if .Values.shard }}{{ fail "set slack on the first release, not on a shard: one bridge serves the cluster" }}{{ end }}
{{- $secret := $slack.secret }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reins-slack
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-slack
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [reins.dev], resources: [slacklinks], verbs: [list, delete]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [reins-links]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-slack
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-slack}
subjects:
  - {kind: ServiceAccount, name: reins-slack, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-slack-link
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [reins.dev], resources: [slacklinks], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-slack-link
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-slack-link}
subjects:
  # The bridge tries a dry run of a link, to see that the policy refuses it.
  - {kind: ServiceAccount, name: reins-slack, namespace: {{ .Release.Namespace | quote }}}
  {{- range $slack.linkGroups }}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ quote . }}}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-slack-tasks
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [reins.dev], resources: [agenttasks], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [reins.dev], resources: [approvals], verbs: [list, watch, create]}
  - {apiGroups: [reins.dev], resources: [agents, artifacts], verbs: [get]}
{{- range $slack.channels }}
{{- range .namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reins-slack
  namespace: {{ quote . }}
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-slack-tasks}
subjects:
  - {kind: ServiceAccount, name: reins-slack, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reins-slack
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins-slack}
spec:
  # Slack sends each event to one connection, and two bridges would post each message twice.
  replicas: 1
  strategy: {type: Recreate}
  revisionHistoryLimit: 3
  selector:
    matchLabels: {app.kubernetes.io/name: reins-slack}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reins-slack}
    spec:
      serviceAccountName: reins-slack
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bridge
          image: {{ .Values.images.manager | quote }}
          command: [/reins-slack]
          args:
            - {{ print "--channels=" (toJson $slack.channels) | quote }}
            {{- with $slack.linkLife }}
            - {{ print "--link-life=" . | quote }}
            {{- end }}
            {{- with $slack.apiURL }}
            - {{ print "--api-url=" . | quote }}
            {{- end }}
          env:
            - name: SLACK_BOT_TOKEN
              valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: bot-token}}
            - name: SLACK_APP_TOKEN
              valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: app-token}}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          resources: {{ $slack.resources | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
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
{{- end }}
