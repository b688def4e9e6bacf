# Copied from config/policy/records.yaml by make generate. DO NOT EDIT.
# Only the manager writes the record: status, Sessions, Memories and Artifacts.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-records
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [UPDATE], resources: ["*/status"]}
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [sessions, memories]}
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [artifacts]}
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE], resources: [agenttasks], resourceNames: [probe.reins-records]}
  matchConditions:
    - name: not-the-manager
      expression: >-
        request.userInfo.username != 'system:serviceaccount:reins-system:reins-manager' ||
        (request.kind.kind == 'AgentTask' && request.operation == 'CREATE')
  variables:
    # The garbage collector and the namespace controller, with or without accounts of their own.
    - name: collector
      expression: >-
        request.userInfo.username == 'system:kube-controller-manager' ||
        request.userInfo.username.startsWith('system:serviceaccount:kube-system:')
  validations:
    - expression: request.kind.kind != 'AgentTask' || request.operation != 'CREATE'
      message: this name is reserved for probing the policy
      reason: Forbidden
    - expression: request.?subResource.orValue('') != 'status'
      message: only the manager writes status
      reason: Forbidden
    - expression: >-
        request.operation == 'DELETE' || (request.operation == 'UPDATE' && variables.collector && object.spec == oldObject.spec)
      message: only the manager writes Sessions, Memories and Artifacts
      reason: Forbidden
    - expression: request.operation != 'DELETE' || variables.collector || !has(oldObject.metadata.ownerReferences)
      message: "an Artifact is part of its task's record: delete the task"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-records
spec:
  policyName: reins-records
  validationActions: [Deny]
