# Copied from config/roles/policy-reader.yaml by make generate. DO NOT EDIT.
# Lets the manager see when the admission policies last changed. They are cluster-scoped, so every install needs this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-policy-reader
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [reins-approvals, reins-authors, reins-manager, reins-records]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-policy-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-policy-reader}
subjects:
  - {kind: ServiceAccount, name: reins-manager, namespace: reins-system}
