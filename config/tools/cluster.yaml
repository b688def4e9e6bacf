# Reads the objects that belong to no namespace. kubectl reins init binds the ClusterRole. Without it, run:
#   kubectl create clusterrolebinding reins-cluster-NAMESPACE --clusterrole=reins-cluster --serviceaccount=NAMESPACE:reins-cluster
apiVersion: v1
kind: ServiceAccount
metadata: {name: reins-cluster}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reins-cluster}
rules:
  # It must never get nodes/proxy, which allows commands in any container.
  - apiGroups: [""]
    resources: [nodes, namespaces, persistentvolumes]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [coredns, kube-dns]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csidrivers, csinodes, volumeattachments]
    verbs: [get, list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations, validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [get, list]
  # These tell whether cluster DNS and the webhooks have anything behind them.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [metrics.k8s.io]
    resources: [nodes, pods]
    verbs: [get, list]
---
# Usage is shown beside the limits of this namespace's pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reins-cluster}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reins-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-cluster}
subjects: [{kind: ServiceAccount, name: reins-cluster}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: find-cluster-problems}
spec:
  description: >-
    Finds what is wrong with nodes, volumes, admission webhooks, APIs and cluster DNS.
  parameters:
    type: object
    properties:
      namespace: {type: string}
  risk: Low
  command: [reins-tool, find-cluster-problems]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-cluster, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: list-cluster-resources}
spec:
  description: >-
    Lists objects that have no namespace, such as nodes or storageclasses, as list-resources does.
  parameters:
    type: object
    properties:
      kind: {type: string}
      namespace: {type: string}
      selector: {type: string}
      labels: {type: boolean}
      fields: {type: string}
      filter: {type: string}
      count: {type: boolean}
    required: [kind]
  risk: Low
  command: [reins-tool, list-cluster-resources]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-cluster, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: get-cluster-resource}
spec:
  description: >-
    Prints one object that has no namespace as YAML, or the ConfigMap coredns.
  parameters:
    type: object
    properties:
      kind: {type: string}
      name: {type: string}
      namespace: {type: string}
    required: [kind, name]
  risk: Low
  command: [reins-tool, get-cluster-resource]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-cluster, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-usage}
spec:
  description: >-
    Shows the CPU and memory that nodes and containers use now.
  parameters:
    type: object
    properties:
      namespace: {type: string}
      sort: {type: string, enum: [memory, cpu]}
  risk: Low
  command: [reins-tool, query-usage]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-cluster, network: Open}
