# A person links a Slack account to their own identity, and to no other.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-links
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [reins.dev], apiVersions: ["*"], operations: [CREATE], resources: [slacklinks]}
  variables:
    - {name: user, expression: dyn(object.spec.user)}
    - {name: caller, expression: dyn(request.userInfo)}
    - {name: extra, expression: "variables.user.?extra.orValue({})"}
    - {name: callerExtra, expression: "variables.caller.?extra.orValue({})"}
  validations:
    - expression: "!request.userInfo.username.startsWith('system:')"
      message: only a person can link a Slack account
      reason: Forbidden
    - expression: >-
        variables.user.username == variables.caller.username && variables.user.?uid.orValue('') == variables.caller.?uid.orValue('') &&
        variables.user.?groups.orValue([]).all(group, group in variables.caller.?groups.orValue([])) &&
        size(variables.extra) == size(variables.callerExtra) &&
        variables.extra.all(key, key in variables.callerExtra && variables.extra[key] == variables.callerExtra[key])
      message: spec.user must be your own identity, as kubectl auth whoami prints it
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-links
spec:
  policyName: reins-links
  validationActions: [Deny]
