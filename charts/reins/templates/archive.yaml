{{- $archive := .Values.archive | default dict }}
{{- if and $archive.url (not .Values.shard) }}
{{- if ne (empty $archive.tlsSecret) (empty $archive.caBundle) }}{{ fail "set both of archive.tlsSecret and archive.caBundle, or neither" }}{{ end }}
apiVersion: v1
kind: Service
metadata:
  name: reins-archive
  namespace: {{ .Release.Namespace | quote }}
  labels: {app.kubernetes.io/name: reins}
spec:
  selector: {{- include "reins.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: archive}
---
# The archive is a version of the group reins.dev, so the API server applies to it the RBAC rules of tasks and Artifacts.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: archive.reins.dev
  labels: {app.kubernetes.io/name: reins}
spec:
  group: reins.dev
  version: archive
  groupPriorityMinimum: 1000
  versionPriority: 1
  service: {name: reins-archive, namespace: {{ .Release.Namespace | quote }}, port: 443}
  {{- with $archive.caBundle }}
  caBundle: {{ b64enc . | quote }}
  {{- else }}
  insecureSkipTLSVerify: true
  {{- end }}
---
# Lets the manager read how to recognise the API server's client certificate.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reins-archive
  namespace: kube-system
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
{{ include "reins.subjects" . }}
---
# Whoever may delete a task must not be able to keep it out of the archive.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-archive
  labels: {app.kubernetes.io/name: reins}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [UPDATE], resources: [agenttasks]}
  matchConditions:
    - name: removes-the-finalizer
      expression: >-
        'reins.dev/archive' in oldObject.metadata.?finalizers.orValue([]) && !('reins.dev/archive' in object.metadata.?finalizers.orValue([]))
  validations:
    - expression: >-
        request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:reins-manager' ||
        authorizer.group('reins.dev').resource('agenttasks').subresource('finalizers').namespace(request.namespace).check('update').allowed()
      message: the finalizer reins.dev/archive keeps the task until the archive has it; to remove it you need the verb update on agenttasks/finalizers
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-archive
  labels: {app.kubernetes.io/name: reins}
spec:
  policyName: reins-archive
  validationActions: [Deny]
{{- end }}
