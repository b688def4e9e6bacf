# Opens pull requests in the repositories of the ConfigMap reins-git, with the tokens of the Secret reins-git.
# It only reads the cluster. A person approves each call, and a person merges it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: reins-git}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reins-git}
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods, services, configmaps, resourcequotas, limitranges]
    verbs: [get, list]
  # A preview looks for what would fail, and a failed check gives the end of the log.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, serviceaccounts, pods/log]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list]
  # The owners in this namespace. docs/git.md shows how to grant those in another.
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reins-git}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-git}
subjects: [{kind: ServiceAccount, name: reins-git}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: git-history}
spec:
  description: >-
    Lists the Git commits behind a workload, what each changed, and which is live. Use it when Argo CD or Flux
    deploys the workload.
  parameters:
    type: object
    properties:
      kind: {type: string}
      name: {type: string}
      namespace: {type: string}
      repository: {type: string, description: only with path}
      path: {type: string, description: "its folder, if Argo CD or Flux does not own it"}
      values: {type: string, description: "Helm values files, only with path"}
    required: [name]
  risk: Low
  command: [reins-git, git-history]
  timeout: 2m
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    serviceAccountName: reins-git
    network: Open
    resources: {limits: {memory: 1Gi}}
    env:
      - {name: GOMEMLIMIT, value: 800MiB}
      - name: GIT_REPOSITORIES
        valueFrom: {configMapKeyRef: {name: reins-git, key: repositories, optional: true}}
      - name: GIT_EMAIL
        valueFrom: {configMapKeyRef: {name: reins-git, key: email, optional: true}}
      - name: ARGOCD_NAMESPACE
        valueFrom: {configMapKeyRef: {name: reins-git, key: argocdNamespace, optional: true}}
      - name: GIT_CREDENTIALS
        valueFrom: {secretKeyRef: {name: reins-git, key: credentials, optional: true}}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: revert-commit}
spec:
  description: >-
    Opens a pull request that undoes one commit from git-history, waits for the merge and the sync, and checks the
    workload. Use it in place of rollout-undo when Argo CD or Flux deploys the workload.
  parameters:
    type: object
    properties:
      kind: {type: string}
      name: {type: string, description: the workload}
      namespace: {type: string}
      commit: {type: string}
      repository: {type: string, description: only with path}
      path: {type: string, description: "its folder, if Argo CD or Flux does not own it"}
      values: {type: string, description: "Helm values files, only with path"}
    required: [name, commit]
  risk: Medium
  command: [reins-git, revert-commit]
  preview: [reins-git, revert-commit, --preview]
  await: {command: [reins-git, revert-commit, --await, --wait=2m], maxInterval: 1m, timeout: 24h}
  # A retry finds the pull request of its step.
  idempotent: true
  timeout: 4m
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    serviceAccountName: reins-git
    network: Open
    resources: {limits: {memory: 1Gi}}
    env:
      - {name: GOMEMLIMIT, value: 800MiB}
      - name: GIT_REPOSITORIES
        valueFrom: {configMapKeyRef: {name: reins-git, key: repositories, optional: true}}
      - name: GIT_EMAIL
        valueFrom: {configMapKeyRef: {name: reins-git, key: email, optional: true}}
      - name: ARGOCD_NAMESPACE
        valueFrom: {configMapKeyRef: {name: reins-git, key: argocdNamespace, optional: true}}
      - name: GIT_CREDENTIALS
        valueFrom: {secretKeyRef: {name: reins-git, key: credentials, optional: true}}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: propose-change}
spec:
  description: >-
    Opens a pull request that merges fields into an object, waits for the merge and the sync, and checks the result.
    Use it in place of patch-resource or scale-workload when Argo CD or Flux deploys the object. Containers and env
    merge by name, as in {"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:2"}]}}}}.
  parameters:
    type: object
    properties:
      kind:
        type: string
        enum: [Deployment, StatefulSet, DaemonSet, CronJob, Service, ConfigMap, Ingress, HorizontalPodAutoscaler]
      name: {type: string}
      namespace: {type: string}
      patch: {type: object}
      repository: {type: string, description: only with path}
      path: {type: string, description: "its folder, if Argo CD or Flux does not own it"}
      values: {type: string, description: "Helm values files, only with path"}
    required: [kind, name, patch]
  risk: High
  command: [reins-git, propose-change]
  preview: [reins-git, propose-change, --preview]
  await: {command: [reins-git, propose-change, --await, --wait=2m], maxInterval: 1m, timeout: 24h}
  # A retry finds the pull request of its step.
  idempotent: true
  timeout: 4m
  exitCodes: {retry: [75], fatal: [77]}
  sandbox:
    serviceAccountName: reins-git
    network: Open
    resources: {limits: {memory: 1Gi}}
    env:
      - {name: GOMEMLIMIT, value: 800MiB}
      - name: GIT_REPOSITORIES
        valueFrom: {configMapKeyRef: {name: reins-git, key: repositories, optional: true}}
      - name: GIT_EMAIL
        valueFrom: {configMapKeyRef: {name: reins-git, key: email, optional: true}}
      - name: ARGOCD_NAMESPACE
        valueFrom: {configMapKeyRef: {name: reins-git, key: argocdNamespace, optional: true}}
      - name: GIT_CREDENTIALS
        valueFrom: {secretKeyRef: {name: reins-git, key: credentials, optional: true}}
