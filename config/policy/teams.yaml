# A team that may edit its own Namespace cannot choose its shared Agent.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-teams
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reins.dev/agent, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [namespaces, namespaces/status, namespaces/finalize]}
  variables:
    - {name: agent, expression: "object.metadata.?labels[?'reins.dev/agent'].orValue('')"}
  validations:
    - expression: >-
        variables.agent == '' || oldObject != null && variables.agent == oldObject.metadata.?labels[?'reins.dev/agent'].orValue('') ||
        authorizer.group('reins.dev').resource('agents').namespace('reins-shared').name(variables.agent).check('use').allowed()
      messageExpression: "'to enrol a namespace, you need the verb use on Agent ' + variables.agent + ' in reins-shared'"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-teams
spec:
  policyName: reins-teams
  validationActions: [Deny]
