{{- /* Where the cluster can, it signs a task that its creator did not. The policy reins-authors checks the name either way. */}}
{{- $version := "" }}
{{- range list "v1beta1" "v1" }}
{{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) }}{{ $version = . }}{{ end }}
{{- end }}
{{- if and $version (not .Values.shard) }}
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: reins-names
  labels: {app.kubernetes.io/name: reins}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [agenttasks]}
  matchConditions:
    - name: not-reins-itself
      expression: "!request.userInfo.username.startsWith('system:serviceaccount:{{ .Release.Namespace }}:reins-')"
    - name: starts-or-cancels
      expression: oldObject == null || object.spec.?cancel.orValue(false) && !oldObject.spec.?cancel.orValue(false)
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{metadata: Object.metadata{annotations: {
          (oldObject == null ? 'reins.dev/started-by' : 'reins.dev/cancelled-by'): request.userInfo.username}}}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: reins-names
  labels: {app.kubernetes.io/name: reins}
spec:
  policyName: reins-names
{{- end }}
