# Narrows the manager's own rights, where RBAC cannot.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-manager
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CONNECT], resources: [pods/attach]}
      - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [jobs]}
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, DELETE], resources: [serviceaccounts]}
      - {apiGroups: [rbac.authorization.k8s.io], apiVersions: ["*"], operations: [CREATE, DELETE], resources: [rolebindings]}
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE], resources: [agenttasks], resourceNames: [probe.reins-manager]}
  matchConditions:
    - name: the-manager
      expression: >-
        request.userInfo.username == 'system:serviceaccount:reins-system:reins-manager' || request.kind.kind == 'AgentTask'
  variables:
    # The request has no name when it uses generateName or deletes a collection.
    - name: name
      expression: >-
        request.operation == 'CONNECT' ? request.name :
        request.operation == 'DELETE' ? oldObject.metadata.name : object.metadata.name
  validations:
    - expression: request.kind.kind != 'AgentTask'
      message: this name is reserved for probing the policy
      reason: Forbidden
    - expression: request.kind.kind in ['ServiceAccount', 'RoleBinding'] || variables.name.startsWith('reins-step-')
      message: the manager may touch only Jobs and pods named reins-step-*
      reason: Forbidden
    - expression: request.kind.kind != 'ServiceAccount' || request.namespace == 'reins-shared' && variables.name.contains('.')
      message: the manager may touch only the service accounts of teams, named ACCOUNT.NAMESPACE in reins-shared
      reason: Forbidden
    # RBAC alone would also let the manager hand on any right that it has itself.
    - expression: >-
        request.kind.kind != 'RoleBinding' || variables.name.endsWith('-team') && (request.operation == 'DELETE' ||
        namespaceObject.metadata.?labels[?'reins.dev/agent'].orValue('') != '' &&
        dyn(object).roleRef.kind == 'ClusterRole' && dyn(object).roleRef.name == variables.name &&
        dyn(object).subjects.all(s, s.kind == 'ServiceAccount' && s.namespace == 'reins-shared' &&
        s.name == variables.name.substring(0, size(variables.name) - 5) + '.' + request.namespace) &&
        authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').name(variables.name).check('bind').allowed())
      message: the manager may bind only the roles listed in shared.roles and those of the built-in sets, to a team's own account in its enrolled namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-manager
spec:
  policyName: reins-manager
  validationActions: [Deny]
