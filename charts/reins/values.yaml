images:
  # No registry answers for reins.invalid. A release's chart names the published images; from a clone, name your own.
  manager: reins.invalid/manager:0.1.0
  # Runs the steps of Tools that name no image.
  toolbox: reins.invalid/toolbox:0.1.0
  # Names of Secrets for pulling the manager's image.
  pullSecrets: []

replicas: 2

# The namespaces to serve; they must exist. Empty serves all. When set, the manager gets a Role in each, not a ClusterRole.
namespaces: []

# Names one more manager, for other namespaces, beside a first release in the same namespace.
shard: ""

# Also render the Namespace, at the restricted Pod Security level. For `helm template`; `helm install` has --create-namespace.
createNamespace: false

receiver:
  # A kubernetes.io/tls Secret. When set, the receiver serves HTTPS on port 443, not HTTP on port 80.
  tlsSecret: ""

# For the pods of all steps: labels, annotations, nodeSelector, tolerations, affinity, priorityClassName,
# runtimeClassName, imagePullSecrets and resources, each as on a pod. What a Tool sets goes on top.
steps: {}

# Agents for every namespace with the label reins.dev/agent. docs/teams.md has an example.
shared:
  # The spec of each Agent, by its name. One that lists no tools gets all of those below.
  agents: {}
  # The sets of built-in Tools to install.
  tools: [read]
  # When set, one Trigger takes the alerts of all teams. These fields go over its spec, such as
  # {alertmanager: {tokenSecretRef: {name: alerts, key: token}}}.
  alerts: {}
  # ClusterRoles for the accounts of your own shared Tools, each named ACCOUNT-team, that the manager may bind for a team.
  roles: []

# A lasting record of tasks in an S3-compatible bucket. docs/record.md describes these values.
archive:
  # The bucket, such as https://s3.example.com/records. Empty means no archive.
  url: ""
  region: ""
  credentialsSecret: ""
  caConfigMap: ""
  # How long an archived task stays whole in the cluster.
  keep: 24h
  # How long the deletion of a namespace waits for a bucket that is down.
  patience: 5m
  # The most that ended tasks may hold in the cluster, with or without an archive. "0" means no limit.
  historyLimit: 1Gi
  # A certificate for the manager's archive API, and the PEM that the API server checks it against.
  tlsSecret: ""
  caBundle: ""

# The Slack bridge runs if it has channels. docs/slack.md describes these values.
slack:
  channels: []
  secret: reins-slack
  linkLife: 168h
  linkGroups: ["system:authenticated"]
  apiURL: https://slack.com/api/
  resources:
    requests: {cpu: 10m, memory: 48Mi}
    limits: {memory: 256Mi}

# More flags and environment variables for the manager, such as OTEL_EXPORTER_OTLP_ENDPOINT or HTTPS_PROXY.
args: []
env: []

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
