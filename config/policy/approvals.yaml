# Who may decide. The manager checks that the tool, Agent, target namespace and digest are really the step's.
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
    - {name: target, expression: "variables.spec.?targetNamespace.orValue('')"}
    # The Slack bridge decides for people who have linked their account, after it has made these checks for them.
    - {name: bridge, expression: "request.userInfo.username == 'system:serviceaccount:reins-system:reins-slack'"}
  validations:
    - expression: request.kind.kind == 'Approval'
      message: this name is reserved for probing the policy
      reason: Forbidden
    - expression: request.userInfo.username != 'system:serviceaccount:reins-system:reins-manager'
      message: the manager cannot decide for itself
      reason: Forbidden
    - expression: "variables.spec.?via.orValue('') == (variables.bridge ? request.userInfo.username : '')"
      message: spec.via is for the Slack bridge alone, which must put its own name there
      reason: Forbidden
    - expression: variables.bridge || variables.spec.by == request.userInfo.username
      messageExpression: "'spec.by must be your own user name, ' + request.userInfo.username"
      reason: Forbidden
    - expression: >-
        variables.bridge || variables.tool == '' ||
        authorizer.group('reins.dev').resource('tools').namespace(request.namespace).name(variables.tool).check('approve').allowed()
      messageExpression: "'you need the verb approve on Tool ' + variables.tool"
      reason: Forbidden
    - expression: >-
        variables.bridge || variables.target == '' ||
        authorizer.group('reins.dev').resource('tools').namespace(variables.target == '*' ? '' : variables.target).name(variables.tool).check('approve').allowed()
      messageExpression: >-
        'this step changes ' + (variables.target == '*' ? 'any namespace' : 'namespace ' + variables.target) +
        ', so you need the verb approve on Tool ' + variables.tool + (variables.target == '*' ? ' in all of them' : ' there too')
      reason: Forbidden
    - expression: >-
        variables.bridge || variables.tool != '' ||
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
