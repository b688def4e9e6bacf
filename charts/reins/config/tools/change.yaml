# Copied from config/tools/change.yaml by make generate. DO NOT EDIT.
# Changes workloads in the namespace that it is applied in. A person approves each call after seeing its preview.
apiVersion: v1
kind: ServiceAccount
metadata: {name: reins-change}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reins-change}
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [get, list, patch]
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
  # A preview looks for what would fail, and a failed check gives the end of the log.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, serviceaccounts, pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [resourcequotas, limitranges]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [services, configmaps]
    verbs: [get, list, patch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reins-change}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-change}
subjects: [{kind: ServiceAccount, name: reins-change}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: rollout-restart}
spec:
  description: >-
    Replaces a workload's pods one by one, and waits until they are ready. Use it when a process is stuck or must
    reread its configuration.
  parameters:
    type: object
    properties:
      kind: {type: string, enum: [Deployment, StatefulSet, DaemonSet], default: Deployment}
      name: {type: string}
      namespace: {type: string}
    required: [name]
  risk: Medium
  command: [reins-tool, rollout-restart]
  preview: [reins-tool, rollout-restart, --preview]
  verify: [reins-tool, rollout-restart, --verify, --wait=2m]
  lock: "{{ args.kind }}/{{ args.name }}"
  timeout: 150s
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-change, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: rollout-undo}
spec:
  description: >-
    Rolls a workload back, and waits until it is ready. Use it when its latest change broke it.
  parameters:
    type: object
    properties:
      kind: {type: string, enum: [Deployment, StatefulSet, DaemonSet], default: Deployment}
      name: {type: string}
      namespace: {type: string}
      revision: {type: integer, minimum: 0, description: the previous one if left out}
    required: [name]
  risk: Medium
  command: [reins-tool, rollout-undo]
  preview: [reins-tool, rollout-undo, --preview]
  verify: [reins-tool, rollout-undo, --verify, --wait=2m]
  lock: "{{ args.kind }}/{{ args.name }}"
  timeout: 150s
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-change, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: scale-workload}
spec:
  description: >-
    Sets how many pods a workload runs, and waits until they are ready.
  parameters:
    type: object
    properties:
      kind: {type: string, enum: [Deployment, StatefulSet], default: Deployment}
      name: {type: string}
      namespace: {type: string}
      replicas: {type: integer, minimum: 0, maximum: 1000}
    required: [name, replicas]
  risk: Medium
  command: [reins-tool, scale-workload]
  preview: [reins-tool, scale-workload, --preview]
  verify: [reins-tool, scale-workload, --verify, --wait=2m]
  lock: "{{ args.kind }}/{{ args.name }}"
  timeout: 150s
  idempotent: true
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-change, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: patch-resource}
spec:
  description: >-
    Merges fields into an object, like kubectl patch; null removes one. Containers and env merge by name, as in
    {"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:2"}]}}}}.
  parameters:
    type: object
    properties:
      kind:
        type: string
        enum: [Deployment, StatefulSet, DaemonSet, CronJob, Service, ConfigMap, Ingress, HorizontalPodAutoscaler]
      name: {type: string}
      namespace: {type: string}
      patch: {type: object}
    required: [kind, name, patch]
  risk: High
  command: [reins-tool, patch-resource]
  preview: [reins-tool, patch-resource, --preview]
  verify: [reins-tool, patch-resource, --verify, --wait=2m]
  lock: "{{ args.kind }}/{{ args.name }}"
  timeout: 150s
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-change, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: delete-pod}
spec:
  description: >-
    Deletes one pod, if its disruption budget allows, and waits for its replacement. Use it when a single pod is
    stuck.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
    required: [name]
  risk: Medium
  command: [reins-tool, delete-pod]
  preview: [reins-tool, delete-pod, --preview]
  verify: [reins-tool, delete-pod, --verify, --wait=2m]
  lock: "Pod/{{ args.name }}"
  timeout: 150s
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-change, network: Open}
