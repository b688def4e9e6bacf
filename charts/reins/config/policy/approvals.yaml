# Copied from config/policy/approvals.yaml by make generate. DO NOT EDIT.
# Who may decide. The manager checks that the tool, Agent and digest are really the step's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-approvals
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [approvals]}
      # Each policy refuses one task by name, so that a dry run shows whether it is in force.
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE], resources: [agenttasks], resourceNames: [probe.reins-approvals]}
  matchConditions:
    - name: new-decision
      expression: oldObject == null || object.spec != oldObject.spec
  variables:
    - {name: spec, expression: dyn(object.spec)}
    - {name: tool, expression: "variables.spec.?tool.orValue('')"}
    - {name: agent, expression: "variables.spec.?agent.orValue('')"}
  validations:
    - expression: request.kind.kind == 'Approval'
      message: this name is reserved for probing the policy
      reason: Forbidden
    - expression: request.userInfo.username != 'system:serviceaccount:reins-system:reins-manager'
      message: the manager cannot decide for itself
      reason: Forbidden
    - expression: variables.spec.by == request.userInfo.username
      messageExpression: "'spec.by must be your own user name, ' + request.userInfo.username"
      reason: Forbidden
    - expression: >-
        variables.tool == '' ||
        authorizer.group('reins.dev').resource('tools').namespace(request.namespace).name(variables.tool).check('approve').allowed()
      messageExpression: "'you need the verb approve on Tool ' + variables.tool"
      reason: Forbidden
    - expression: >-
        variables.tool != '' ||
        authorizer.group('reins.dev').resource('agents').namespace(request.namespace).name(variables.agent).check('answer').allowed()
      messageExpression: >-
        'you need the verb answer on ' + (variables.agent == '' ? 'every Agent, or set spec.agent or spec.tool' : 'Agent ' + variables.agent)
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-approvals
spec:
  policyName: reins-approvals
  validationActions: [Deny]
