# Copied from config/tools/read.yaml by make generate. DO NOT EDIT.
# Reads the namespace that it is applied in. It cannot read Secrets.
apiVersion: v1
kind: ServiceAccount
metadata: {name: reins-read}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reins-read}
rules:
  - apiGroups: [""]
    resources: [pods, services, endpoints, events, configmaps, persistentvolumeclaims, resourcequotas, limitranges, serviceaccounts]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
    verbs: [get, list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [get, list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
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
metadata: {name: reins-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-read}
subjects: [{kind: ServiceAccount, name: reins-read}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: find-problems}
spec:
  description: >-
    Finds what is wrong with an object and all that it depends on, the likeliest cause first. Leave name out for
    the whole namespace.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
      about: {type: string, description: a text that names objects}
  risk: Low
  command: [reins-tool, find-problems]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: what-changed}
spec:
  description: >-
    Lists rollouts, edits, scaling, new policies and restarts, newest first, with who made each.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
      since: {type: string, default: 24h}
  risk: Low
  command: [reins-tool, what-changed]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: check-connection}
spec:
  description: >-
    Finds why a workload cannot reach a Service, and tries DNS and TCP.
  parameters:
    type: object
    properties:
      from: {type: string}
      to: {type: string, description: SERVICE or SERVICE.NAMESPACE}
      port: {type: integer, minimum: 1, maximum: 65535}
      namespace: {type: string}
    required: [to]
  risk: Low
  command: [reins-tool, check-connection]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-status}
spec:
  description: >-
    Shows which workloads, Services and pods are healthy, problems first. Leave name out to see the whole namespace,
    or to find out what things are called.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
  risk: Low
  command: [reins-tool, query-status]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: run-diagnostic}
spec:
  description: >-
    Gives the whole health picture of one workload, Service or pod: state, warning events, last log lines, spec and
    latest change.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
    required: [name]
  risk: Low
  command: [reins-tool, run-diagnostic]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-logs}
spec:
  description: >-
    Reads the whole logs of a workload, Service or pod. A long log is summarised, keeping its errors.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
      container: {type: string}
      previous: {type: boolean, description: the run before the last restart}
      filter: {type: string, description: regular expression}
      context: {type: integer, description: lines around a match}
      since: {type: string, description: "such as 30m, or RFC 3339"}
      until: {type: string}
      raw: {type: boolean, description: "last lines, unsummarised"}
      head: {type: boolean, description: first lines}
      lines: {type: integer, minimum: 1, maximum: 1000, default: 50}
    required: [name]
  risk: Low
  command: [reins-tool, query-logs]
  timeout: 2m
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open, env: [{name: READ_TIME, value: 100s}]}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: query-events}
spec:
  description: >-
    Lists Kubernetes events, warnings first. With name, only those of that object and its pods, even if they are
    gone.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
      since: {type: string, default: 1h}
  risk: Low
  command: [reins-tool, query-events]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: list-resources}
spec:
  description: >-
    Lists objects of any kind as a table, like kubectl get.
  parameters:
    type: object
    properties:
      kind: {type: string}
      namespace: {type: string}
      selector: {type: string, description: "labels, such as app=web"}
      labels: {type: boolean, description: show them}
      fields: {type: string, description: "paths to show, such as spec.containers[*].image"}
      filter: {type: string, description: regular expression for rows}
      count: {type: boolean, description: "only count, by fields"}
    required: [kind]
  risk: Low
  command: [reins-tool, list-resources]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: get-resource}
spec:
  description: >-
    Prints one object of any kind as YAML. Never shows the values of a Secret.
  parameters:
    type: object
    properties:
      kind: {type: string}
      name: {type: string}
      namespace: {type: string}
    required: [kind, name]
  risk: Low
  command: [reins-tool, get-resource]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: describe-resource}
spec:
  description: >-
    Describes one object with its events, like kubectl describe.
  parameters:
    type: object
    properties:
      kind: {type: string}
      name: {type: string}
      namespace: {type: string}
    required: [kind, name]
  risk: Low
  command: [reins-tool, describe-resource]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: rollout-history}
spec:
  description: >-
    Lists the revisions of a Deployment, StatefulSet or DaemonSet, and what each one changed.
  parameters:
    type: object
    properties:
      name: {type: string}
      namespace: {type: string}
    required: [name]
  risk: Low
  command: [reins-tool, rollout-history]
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {serviceAccountName: reins-read, network: Open}
