# Deleting a CRD deletes all of its objects, and kubectl delete -f install.yaml would try. The manager makes a copy of
# this policy that is in no manifest, so that running the command again does no harm either.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reins-keep
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [customresourcedefinitions]}
  validations:
    - expression: "!oldObject.metadata.name.endsWith('.reins.dev') || oldObject.metadata.?labels[?'reins.dev/delete-objects'].orValue('') == 'true'"
      message: >-
        this CRD is kept, so that your objects are. The rest of an uninstall goes ahead.
        To delete it with all of its objects, first give it the label reins.dev/delete-objects=true
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reins-keep
spec:
  policyName: reins-keep
  validationActions: [Deny]
