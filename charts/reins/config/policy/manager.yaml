# Copied from config/policy/manager.yaml by make generate. DO NOT EDIT.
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
    - expression: variables.name.startsWith('reins-step-')
      message: the manager may touch only Jobs and pods named reins-step-*
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-manager
spec:
  policyName: reins-manager
  validationActions: [Deny]
