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
        ['reins.dev/trigger', 'reins.dev/incident', 'reins.dev/routed'].exists(key,
        object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) ||
        ['reins.dev/resolved', 'reins.dev/firing', 'reins.dev/received', 'reins.dev/retry', 'reins.dev/pause',
        'reins.dev/started-by', 'reins.dev/cancelled-by', 'reins.dev/verdict', 'reins.dev/verdict-by', 'reins.dev/verdict-comment'].exists(key,
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
    # The server reports only one refusal, and a probe must hear from the policy that it asks about.
    - name: not-another-probe
      expression: >-
        !(request.dryRun && request.kind.kind == 'AgentTask' &&
        object.metadata.name in ['probe.reins-approvals', 'probe.reins-records', 'probe.reins-manager'])
  variables:
    - {name: kind, expression: request.kind.kind}
    - {name: spec, expression: dyn(object.spec)}
    - {name: manager, expression: "request.userInfo.username == 'system:serviceaccount:reins-system:reins-manager'"}
    # The Slack bridge acts for people who have linked their account, after it has made these checks for them.
    - {name: bridge, expression: "request.userInfo.username == 'system:serviceaccount:reins-system:reins-slack'"}
    - {name: notes, expression: "object.metadata.?annotations.orValue({})"}
    # Those of the annotations that hold a person's word which this write sets or changes.
    - name: signed
      expression: >-
        ['started-by', 'cancelled-by', 'verdict', 'verdict-by', 'verdict-comment'].filter(key, variables.kind == 'AgentTask' &&
        variables.notes[?('reins.dev/' + key)].orValue('') != (oldObject == null ? '' : oldObject.metadata.?annotations[?('reins.dev/' + key)].orValue('')))
    - name: cancels
      expression: variables.spec.?cancel.orValue(false) && (oldObject == null || !dyn(oldObject.spec).?cancel.orValue(false))
    - name: agents
      expression: >-
        variables.kind == 'AgentTask' && variables.bridge ? [] :
        variables.kind == 'AgentTask' ? [variables.spec.agent] : variables.kind == 'Trigger' ? [variables.spec.task.agent] : []
    - {name: delegates, expression: "variables.spec.?delegates.orValue([])"}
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
    # Each need is [verb, group, resource, name, the words for it, namespace].
    - name: needs
      expression: >-
        variables.delegates.map(d, ['use', 'reins.dev', 'agents', string(d.?agent.orValue(d.name)),
        'you need the verb use on Agent ' + string(d.?agent.orValue(d.name)) + ' in namespace ' + string(d.?namespace.orValue(request.namespace)),
        string(d.?namespace.orValue(request.namespace))]) +
        variables.agents.map(n, ['use', 'reins.dev', 'agents', string(n), 'you need the verb use on Agent ' + string(n), request.namespace]) +
        variables.tools.map(n, ['use', 'reins.dev', 'tools', string(n), 'you need the verb use on Tool ' + string(n), request.namespace]) +
        variables.secrets.map(n, ['get', '', 'secrets', string(n), 'you need the right to read Secret ' + string(n), request.namespace])
    - name: everyTool
      expression: authorizer.group('reins.dev').resource('tools').namespace(request.namespace).check('use').allowed()
    - name: everySecret
      expression: authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    - name: checks
      expression: variables.needs.map(n, authorizer.group(n[1]).resource(n[2]).namespace(n[5]).name(n[3]))
    - {name: count, expression: size(variables.needs)}
  validations:
    - expression: variables.kind != 'AgentTask' || object.metadata.name != 'probe.reins-authors'
      message: this name is reserved for probing the policy
      reason: Forbidden
    # A task with these labels could stand in for an incident's, and so silence its alerts.
    - expression: >-
        variables.kind != 'AgentTask' || variables.manager ||
        ['reins.dev/trigger', 'reins.dev/incident', 'reins.dev/routed'].all(key, object.metadata.?labels[?key].orValue('') ==
        (oldObject == null ? '' : oldObject.metadata.?labels[?key].orValue('')))
      message: only the manager sets the labels reins.dev/trigger, reins.dev/incident and reins.dev/routed
      reason: Forbidden
    # A parent would choose the task's Agent, and whose budget pays for it.
    - expression: >-
        !variables.spec.?task.?parent.hasValue() && (variables.manager || oldObject != null || !variables.spec.?parent.hasValue())
      message: only the manager sets a task's parent
      reason: Forbidden
    - expression: >-
        !('started-by' in variables.signed) || !('reins.dev/started-by' in variables.notes) ||
        oldObject == null && (variables.bridge || variables.notes['reins.dev/started-by'] == request.userInfo.username)
      messageExpression: "'the annotation reins.dev/started-by can be set only on a new task, and only to your own user name, ' + request.userInfo.username"
      reason: Forbidden
    - expression: >-
        variables.kind != 'AgentTask' || !('reins.dev/cancelled-by' in variables.notes) || !('cancelled-by' in variables.signed || variables.cancels) ||
        variables.cancels && (variables.bridge || variables.notes['reins.dev/cancelled-by'] == request.userInfo.username)
      messageExpression: "'the annotation reins.dev/cancelled-by can be set only together with spec.cancel, and only to your own user name, ' + request.userInfo.username"
      reason: Forbidden
    - expression: >-
        !variables.signed.exists(key, key.startsWith('verdict')) || !('reins.dev/verdict' in variables.notes) ||
        variables.notes['reins.dev/verdict'] in ['Right', 'Wrong'] &&
        (variables.bridge || variables.notes[?'reins.dev/verdict-by'].orValue('') == request.userInfo.username)
      messageExpression: "'the annotation reins.dev/verdict must be Right or Wrong, and reins.dev/verdict-by your own user name, ' + request.userInfo.username"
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
    - expression: size(variables.delegates) + size(variables.tools) <= 24 || variables.everyTool
      message: only 24 Tools and delegates can be checked by name, so for more you need the verb use on every Tool in this namespace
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
