# Copied from config/policy/authors.yaml by make generate. DO NOT EDIT.
# Nobody borrows, by writing a task, Trigger, Agent or Tool, what they could not use themselves.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-authors
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [agenttasks, triggers, agents, tools]}
  matchConditions:
    # Other metadata grants nothing, and the garbage collector must be able to change it.
    - name: changes-behaviour
      expression: >-
        oldObject == null || object.spec != oldObject.spec ||
        object.metadata.?labels[?'reins.dev/trigger'] != oldObject.metadata.?labels[?'reins.dev/trigger'] ||
        object.metadata.?labels[?'reins.dev/incident'] != oldObject.metadata.?labels[?'reins.dev/incident'] ||
        ['reins.dev/resolved', 'reins.dev/firing', 'reins.dev/received', 'reins.dev/retry', 'reins.dev/pause'].exists(key,
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
    # The server reports only one refusal, and a probe must hear from the policy that it asks about.
    - name: not-another-probe
      expression: >-
        !(request.dryRun && request.kind.kind == 'AgentTask' &&
        object.metadata.name in ['probe.reins-approvals', 'probe.reins-records', 'probe.reins-manager'])
  variables:
    - {name: kind, expression: request.kind.kind}
    - {name: spec, expression: dyn(object.spec)}
    - name: agents
      expression: >-
        variables.kind == 'AgentTask' ? [variables.spec.agent] : variables.kind == 'Trigger' ? [variables.spec.task.agent] : []
    - {name: tools, expression: "variables.spec.?tools.orValue([])"}
    - name: endpoints
      expression: >-
        [variables.spec.?model.orValue({}), variables.spec.?fallbackModel.orValue({}), variables.spec.?alertmanager.orValue({})] +
        variables.spec.?notifications.orValue([]).map(n, has(n.slack) ? n.slack : n.webhook)
    # The Secrets in the headers of each endpoint, padded to the most there can be, because older servers cannot flatten a list.
    - name: headers
      expression: >-
        variables.endpoints.map(e, e.?headers.orValue([]).filter(h, has(h.secretRef)).map(h, h.secretRef.name)) +
        [[], [], [], [], [], [], [], []]
    - name: secrets
      expression: >-
        variables.endpoints.filter(e, has(e.apiKeySecretRef)).map(e, e.apiKeySecretRef.name) +
        variables.endpoints.filter(e, has(e.tokenSecretRef)).map(e, e.tokenSecretRef.name) +
        variables.endpoints.filter(e, has(e.urlSecretRef)).map(e, e.urlSecretRef.name) +
        variables.headers[0] + variables.headers[1] + variables.headers[3] + variables.headers[4] + variables.headers[5] +
        variables.headers[6] + variables.headers[7] + variables.headers[8] + variables.headers[9] + variables.headers[10] +
        variables.spec.?sandbox.?env.orValue([]).filter(e, e.?valueFrom.?secretKeyRef.hasValue()).map(e, e.valueFrom.secretKeyRef.?name.orValue('')) +
        variables.spec.?sandbox.?volumes.orValue([]).filter(v, has(v.secret)).map(v, v.secret) +
        variables.spec.?sandbox.?imagePullSecrets.orValue([]).map(s, s.?name.orValue(''))
    # Each need is [verb, group, resource, name, the words for it].
    - name: needs
      expression: >-
        variables.agents.map(n, ['use', 'reins.dev', 'agents', string(n), 'you need the verb use on Agent ' + string(n)]) +
        variables.tools.map(n, ['use', 'reins.dev', 'tools', string(n), 'you need the verb use on Tool ' + string(n)]) +
        variables.secrets.map(n, ['get', '', 'secrets', string(n), 'you need the right to read Secret ' + string(n)])
    - name: everyTool
      expression: authorizer.group('reins.dev').resource('tools').namespace(request.namespace).check('use').allowed()
    - name: everySecret
      expression: authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    - name: checks
      expression: variables.needs.map(n, authorizer.group(n[1]).resource(n[2]).namespace(request.namespace).name(n[3]))
    - {name: count, expression: size(variables.needs)}
  validations:
    - expression: variables.kind != 'AgentTask' || object.metadata.name != 'probe.reins-authors'
      message: this name is reserved for probing the policy
      reason: Forbidden
    # A task with these labels could stand in for an incident's, and so silence its alerts.
    - expression: >-
        variables.kind != 'AgentTask' || request.userInfo.username == 'system:serviceaccount:reins-system:reins-manager' ||
        ['reins.dev/trigger', 'reins.dev/incident'].all(key, object.metadata.?labels[?key].orValue('') ==
        (oldObject == null ? '' : oldObject.metadata.?labels[?key].orValue('')))
      message: only the manager sets the labels reins.dev/trigger and reins.dev/incident
      reason: Forbidden
    - expression: >-
        variables.kind != 'Tool' || authorizer.group('batch').resource('jobs').namespace(request.namespace).check('create').allowed()
      message: a Tool runs as a Job, so you need the right to create Jobs in this namespace
      reason: Forbidden
    # The server allows two authorizer checks in an expression and 28 in a policy. So the first 24 needs get a line each,
    # and any more must be covered for the whole namespace.
    - {expression: "variables.count <= 0 || variables.checks[0].check(variables.needs[0][0]).allowed()", messageExpression: "string(variables.needs[0][4])", reason: Forbidden}
    - {expression: "variables.count <= 1 || variables.checks[1].check(variables.needs[1][0]).allowed()", messageExpression: "string(variables.needs[1][4])", reason: Forbidden}
    - {expression: "variables.count <= 2 || variables.checks[2].check(variables.needs[2][0]).allowed()", messageExpression: "string(variables.needs[2][4])", reason: Forbidden}
    - {expression: "variables.count <= 3 || variables.checks[3].check(variables.needs[3][0]).allowed()", messageExpression: "string(variables.needs[3][4])", reason: Forbidden}
    - {expression: "variables.count <= 4 || variables.checks[4].check(variables.needs[4][0]).allowed()", messageExpression: "string(variables.needs[4][4])", reason: Forbidden}
    - {expression: "variables.count <= 5 || variables.checks[5].check(variables.needs[5][0]).allowed()", messageExpression: "string(variables.needs[5][4])", reason: Forbidden}
    - {expression: "variables.count <= 6 || variables.checks[6].check(variables.needs[6][0]).allowed()", messageExpression: "string(variables.needs[6][4])", reason: Forbidden}
    - {expression: "variables.count <= 7 || variables.checks[7].check(variables.needs[7][0]).allowed()", messageExpression: "string(variables.needs[7][4])", reason: Forbidden}
    - {expression: "variables.count <= 8 || variables.checks[8].check(variables.needs[8][0]).allowed()", messageExpression: "string(variables.needs[8][4])", reason: Forbidden}
    - {expression: "variables.count <= 9 || variables.checks[9].check(variables.needs[9][0]).allowed()", messageExpression: "string(variables.needs[9][4])", reason: Forbidden}
    - {expression: "variables.count <= 10 || variables.checks[10].check(variables.needs[10][0]).allowed()", messageExpression: "string(variables.needs[10][4])", reason: Forbidden}
    - {expression: "variables.count <= 11 || variables.checks[11].check(variables.needs[11][0]).allowed()", messageExpression: "string(variables.needs[11][4])", reason: Forbidden}
    - {expression: "variables.count <= 12 || variables.checks[12].check(variables.needs[12][0]).allowed()", messageExpression: "string(variables.needs[12][4])", reason: Forbidden}
    - {expression: "variables.count <= 13 || variables.checks[13].check(variables.needs[13][0]).allowed()", messageExpression: "string(variables.needs[13][4])", reason: Forbidden}
    - {expression: "variables.count <= 14 || variables.checks[14].check(variables.needs[14][0]).allowed()", messageExpression: "string(variables.needs[14][4])", reason: Forbidden}
    - {expression: "variables.count <= 15 || variables.checks[15].check(variables.needs[15][0]).allowed()", messageExpression: "string(variables.needs[15][4])", reason: Forbidden}
    - {expression: "variables.count <= 16 || variables.checks[16].check(variables.needs[16][0]).allowed()", messageExpression: "string(variables.needs[16][4])", reason: Forbidden}
    - {expression: "variables.count <= 17 || variables.checks[17].check(variables.needs[17][0]).allowed()", messageExpression: "string(variables.needs[17][4])", reason: Forbidden}
    - {expression: "variables.count <= 18 || variables.checks[18].check(variables.needs[18][0]).allowed()", messageExpression: "string(variables.needs[18][4])", reason: Forbidden}
    - {expression: "variables.count <= 19 || variables.checks[19].check(variables.needs[19][0]).allowed()", messageExpression: "string(variables.needs[19][4])", reason: Forbidden}
    - {expression: "variables.count <= 20 || variables.checks[20].check(variables.needs[20][0]).allowed()", messageExpression: "string(variables.needs[20][4])", reason: Forbidden}
    - {expression: "variables.count <= 21 || variables.checks[21].check(variables.needs[21][0]).allowed()", messageExpression: "string(variables.needs[21][4])", reason: Forbidden}
    - {expression: "variables.count <= 22 || variables.checks[22].check(variables.needs[22][0]).allowed()", messageExpression: "string(variables.needs[22][4])", reason: Forbidden}
    - {expression: "variables.count <= 23 || variables.checks[23].check(variables.needs[23][0]).allowed()", messageExpression: "string(variables.needs[23][4])", reason: Forbidden}
    - expression: size(variables.tools) <= 24 || variables.everyTool
      message: only 24 Tools can be checked by name, so for more you need the verb use on every Tool in this namespace
      reason: Forbidden
    - expression: variables.count <= 24 || size(variables.secrets) == 0 || variables.everySecret
      message: only 24 Tools and Secrets can be checked by name, so for more you need the right to read every Secret in this namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-authors
spec:
  policyName: reins-authors
  validationActions: [Deny]
