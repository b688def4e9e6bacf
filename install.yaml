# Generated from charts/reins and config/ by make generate. DO NOT EDIT.
---
# Source: reins/templates/namespace.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: "reins-system"
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    helm.sh/resource-policy: keep

---
# Source: reins/templates/manager.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reins-manager
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: reins
      reins.dev/shard: ""

---
# Source: reins/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reins-manager
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: agents.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Agent
    listKind: AgentList
    plural: agents
    singular: agent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.model.name
      name: Model
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.today.tokens
      name: Tokens
      priority: 1
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Agent is the boundary for tasks: a model, instructions, allowed
          Tools and budgets.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: Spec describes the Agent.
            properties:
              approvals:
                description: Approvals sets how people are waited for.
                properties:
                  serviceAccounts:
                    description: |-
                      ServiceAccounts may decide, given the right verb, written as system:serviceaccount:NAMESPACE:NAME.
                      Unset means only people.
                    items:
                      maxLength: 340
                      pattern: ^system:serviceaccount:[^:]+:[^:]+$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  timeout:
                    description: Timeout is how long a request stays open before it
                      counts as denied. Unset means 24h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                type: object
              clearTimeout:
                description: ClearTimeout is how long a task that made a change waits
                  for its alert to clear. Unset means 10m.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration of at most a year, such as
                    30s, 5m or 1h30m
                  rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    > duration('0s') && duration(self) <= duration('8760h')
              context:
                description: Context tunes what the model is shown.
                properties:
                  compactAtPercent:
                    description: CompactAtPercent is the share of the window at which
                      old rounds are summarised. Unset means 60.
                    format: int32
                    maximum: 90
                    minimum: 10
                    type: integer
                  compactToPercent:
                    description: CompactToPercent is the share of the window that
                      compaction aims to leave in use. Unset means 30.
                    format: int32
                    minimum: 5
                    type: integer
                  maxOutputTokens:
                    description: MaxOutputTokens is how much of one step's output
                      the model sees. Unset means a tenth of the window, up to 4000.
                    format: int32
                    minimum: 50
                    type: integer
                  plannerPrompt:
                    description: PlannerPrompt replaces the built-in guidance on how
                      to work. The reply format and the tools are still described.
                    maxLength: 32768
                    type: string
                type: object
                x-kubernetes-validations:
                - message: compactToPercent (30 if unset) must be below compactAtPercent
                    (60 if unset)
                  rule: self.?compactToPercent.orValue(30) < self.?compactAtPercent.orValue(60)
              delegates:
                description: Delegates are the Agents that a Delegate step may ask.
                  Unset allows none.
                items:
                  description: Delegate is an Agent that another may ask.
                  properties:
                    agent:
                      description: Agent is the Agent's own name. Unset means the
                        same as name.
                      maxLength: 253
                      type: string
                    description:
                      description: Description tells the model what to ask this Agent.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name is what a Delegate step calls it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: |-
                        Namespace is where the Agent is, and where its task runs and is approved. Unset means the namespace of the Agent
                        that lists it. A shared Agent works in the namespace of the task that asks it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              extendsShared:
                description: |-
                  ExtendsShared makes this Agent the namespace's shared Agent, with this one's instructions, rules, notifications
                  and suspend added. No other field can then be set.
                type: boolean
              fallbackModel:
                description: FallbackModel takes a call that the model has failed
                  twice, or refused for good.
                properties:
                  apiKeySecretRef:
                    description: APIKeySecretRef holds the API key. Unset sends none.
                    properties:
                      key:
                        description: Key within the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  apiVersion:
                    description: APIVersion selects Azure's dated API. Unset means
                      its v1 API.
                    maxLength: 64
                    type: string
                  baseURL:
                    description: BaseURL is the server's address. Unset means the
                      provider's own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be an http or https URL with no password in it
                      rule: self.matches('^https?://[^/@ ]+(/[^ ]*)?$')
                  caBundle:
                    description: CABundle holds PEM certificates to trust besides
                      the system's.
                    maxLength: 65536
                    type: string
                  contextWindow:
                    description: |-
                      ContextWindow is how many tokens the server takes, prompt and reply together. Unset means what the server tells, up to
                      128000; if it does not, 128000 for OpenAI, Azure, Anthropic and Gemini, and 32000 for others.
                    format: int32
                    maximum: 10000000
                    minimum: 2000
                    type: integer
                  extraBody:
                    description: ExtraBody holds fields to add to each request, such
                      as temperature or reasoning_effort.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  headers:
                    description: Headers are added to each request.
                    items:
                      description: Header is an HTTP header to send.
                      properties:
                        name:
                          description: Name of the header.
                          maxLength: 128
                          pattern: ^[A-Za-z0-9_-]+$
                          type: string
                        secretRef:
                          description: SecretRef takes the header's text from a Secret.
                          properties:
                            key:
                              description: Key within the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name of the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        value:
                          description: Value is the header's text.
                          maxLength: 4096
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of value and secretRef
                        rule: has(self.value) != has(self.secretRef)
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  maxOutputTokens:
                    description: |-
                      MaxOutputTokens caps a reply, including reasoning. Unset means a quarter of the window, up to 25000,
                      and twice as much after each reply that was cut off.
                    format: int32
                    minimum: 16
                    type: integer
                  maxTokensField:
                    description: |-
                      MaxTokensField is the request field for that cap on an OpenAI-compatible server.
                      Unset means max_completion_tokens for OpenAI and Azure and max_tokens for others, or the other one if the server refuses it.
                    enum:
                    - max_tokens
                    - max_completion_tokens
                    type: string
                  name:
                    description: Name is the model's name; on Azure, the deployment's.
                    maxLength: 256
                    minLength: 1
                    type: string
                  prices:
                    description: Prices let Reins record cost. Unset records tokens
                      only.
                    properties:
                      cacheWrite:
                        description: CacheWrite is the price of prompt tokens written
                          to the cache. Unset means the input price.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      cachedInput:
                        description: CachedInput is the price of prompt tokens read
                          from the cache. Unset means the input price.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      input:
                        description: Input is the price of prompt tokens.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      output:
                        description: Output is the price of reply tokens.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                    required:
                    - input
                    - output
                    type: object
                  provider:
                    default: OpenAI
                    description: Provider is OpenAI (also for compatible servers),
                      AzureOpenAI or Anthropic.
                    enum:
                    - OpenAI
                    - AzureOpenAI
                    - Anthropic
                    type: string
                  replyMode:
                    description: ReplyMode is JSON, for a plan as one JSON reply,
                      or FunctionCalls. Unset means JSON.
                    enum:
                    - JSON
                    - FunctionCalls
                    type: string
                  structuredOutput:
                    description: StructuredOutput is Schema, JSONObject or None. Unset
                      means the first of these that the server takes.
                    enum:
                    - Schema
                    - JSONObject
                    - None
                    type: string
                  timeout:
                    description: Timeout bounds one call. Unset means 10m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: AzureOpenAI needs a baseURL
                  rule: '!has(self.provider) || self.provider != ''AzureOpenAI'' ||
                    has(self.baseURL)'
              instructions:
                description: Instructions are given to the model with every call.
                maxLength: 65536
                type: string
              limits:
                description: Limits bound each task. A task may lower them.
                properties:
                  maxRounds:
                    description: MaxRounds is the most plans that a task may have,
                      not counting its triage. Unset means 15.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  maxSteps:
                    description: MaxSteps is the most steps that a task may have,
                      not counting Stops. Unset means 100.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  maxTokens:
                    description: MaxTokens is the most input and output tokens that
                      a task may use. Unset means 200000.
                    format: int64
                    minimum: 1
                    type: integer
                  startTimeout:
                    description: |-
                      StartTimeout bounds the wait for a missing Agent, Tool or Secret, and for a pod that is refused or cannot
                      pull its image. A pod that is only slow, or that has no node yet, gets five times as long. Unset means 90s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                  timeout:
                    description: |-
                      Timeout bounds a task's time, not counting time queued, suspended, or waiting for a person, a child task,
                      what a Tool awaits, an alert to clear or a model that is unavailable. Unset means 30m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                type: object
              maxConcurrentTasks:
                description: |-
                  MaxConcurrentTasks is how many tasks run at once; the rest queue by priority. Tasks that wait for a person
                  do not count. Unset means 100.
                format: int32
                minimum: 1
                type: integer
              maxSpares:
                description: |-
                  MaxSpares is how many Jobs one task may start before a step needs them. 0 starts none, so each step waits for
                  its pod. Unset leaves it to Reins, which keeps at most 25.
                format: int32
                minimum: 0
                type: integer
              maxTokensPerDay:
                description: MaxTokensPerDay bounds all tasks together, per UTC day.
                  Unset means no bound.
                format: int64
                minimum: 1
                type: integer
              memory:
                description: Memory makes the Agent remember the incidents of each
                  namespace, and use them when an alert repeats. Unset means true.
                type: boolean
              mode:
                description: Mode is Normal, ReadOnly (only Low risk Tools) or PlanOnly
                  (store the first plan, run nothing). Unset means Normal.
                enum:
                - Normal
                - ReadOnly
                - PlanOnly
                type: string
              model:
                description: Model plans the steps. Unset means that only pinned plans
                  run.
                properties:
                  apiKeySecretRef:
                    description: APIKeySecretRef holds the API key. Unset sends none.
                    properties:
                      key:
                        description: Key within the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  apiVersion:
                    description: APIVersion selects Azure's dated API. Unset means
                      its v1 API.
                    maxLength: 64
                    type: string
                  baseURL:
                    description: BaseURL is the server's address. Unset means the
                      provider's own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be an http or https URL with no password in it
                      rule: self.matches('^https?://[^/@ ]+(/[^ ]*)?$')
                  caBundle:
                    description: CABundle holds PEM certificates to trust besides
                      the system's.
                    maxLength: 65536
                    type: string
                  contextWindow:
                    description: |-
                      ContextWindow is how many tokens the server takes, prompt and reply together. Unset means what the server tells, up to
                      128000; if it does not, 128000 for OpenAI, Azure, Anthropic and Gemini, and 32000 for others.
                    format: int32
                    maximum: 10000000
                    minimum: 2000
                    type: integer
                  extraBody:
                    description: ExtraBody holds fields to add to each request, such
                      as temperature or reasoning_effort.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  headers:
                    description: Headers are added to each request.
                    items:
                      description: Header is an HTTP header to send.
                      properties:
                        name:
                          description: Name of the header.
                          maxLength: 128
                          pattern: ^[A-Za-z0-9_-]+$
                          type: string
                        secretRef:
                          description: SecretRef takes the header's text from a Secret.
                          properties:
                            key:
                              description: Key within the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name of the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        value:
                          description: Value is the header's text.
                          maxLength: 4096
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of value and secretRef
                        rule: has(self.value) != has(self.secretRef)
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  maxOutputTokens:
                    description: |-
                      MaxOutputTokens caps a reply, including reasoning. Unset means a quarter of the window, up to 25000,
                      and twice as much after each reply that was cut off.
                    format: int32
                    minimum: 16
                    type: integer
                  maxTokensField:
                    description: |-
                      MaxTokensField is the request field for that cap on an OpenAI-compatible server.
                      Unset means max_completion_tokens for OpenAI and Azure and max_tokens for others, or the other one if the server refuses it.
                    enum:
                    - max_tokens
                    - max_completion_tokens
                    type: string
                  name:
                    description: Name is the model's name; on Azure, the deployment's.
                    maxLength: 256
                    minLength: 1
                    type: string
                  prices:
                    description: Prices let Reins record cost. Unset records tokens
                      only.
                    properties:
                      cacheWrite:
                        description: CacheWrite is the price of prompt tokens written
                          to the cache. Unset means the input price.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      cachedInput:
                        description: CachedInput is the price of prompt tokens read
                          from the cache. Unset means the input price.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      input:
                        description: Input is the price of prompt tokens.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                      output:
                        description: Output is the price of reply tokens.
                        maxLength: 20
                        pattern: ^[0-9]+(\.[0-9]+)?$
                        type: string
                    required:
                    - input
                    - output
                    type: object
                  provider:
                    default: OpenAI
                    description: Provider is OpenAI (also for compatible servers),
                      AzureOpenAI or Anthropic.
                    enum:
                    - OpenAI
                    - AzureOpenAI
                    - Anthropic
                    type: string
                  replyMode:
                    description: ReplyMode is JSON, for a plan as one JSON reply,
                      or FunctionCalls. Unset means JSON.
                    enum:
                    - JSON
                    - FunctionCalls
                    type: string
                  structuredOutput:
                    description: StructuredOutput is Schema, JSONObject or None. Unset
                      means the first of these that the server takes.
                    enum:
                    - Schema
                    - JSONObject
                    - None
                    type: string
                  timeout:
                    description: Timeout bounds one call. Unset means 10m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: AzureOpenAI needs a baseURL
                  rule: '!has(self.provider) || self.provider != ''AzureOpenAI'' ||
                    has(self.baseURL)'
              notifications:
                description: Notifications are sent by the manager, never by the model.
                items:
                  description: Notification sends a message about an Agent's tasks.
                  properties:
                    events:
                      description: 'Events lists when to send: WaitingHuman, Decided,
                        Succeeded or Failed. Unset means all of them.'
                      items:
                        description: NotificationEvent is a moment in a task that
                          is worth a message.
                        enum:
                        - WaitingHuman
                        - Decided
                        - Succeeded
                        - Failed
                        type: string
                      maxItems: 4
                      type: array
                      x-kubernetes-list-type: set
                    name:
                      description: Name identifies the notification in a task's status.
                      maxLength: 63
                      minLength: 1
                      type: string
                    slack:
                      description: Slack sends to a Slack incoming webhook.
                      properties:
                        urlSecretRef:
                          description: URLSecretRef holds the webhook's URL.
                          properties:
                            key:
                              description: Key within the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name of the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      required:
                      - urlSecretRef
                      type: object
                    webhook:
                      description: Webhook sends to any HTTP endpoint.
                      properties:
                        body:
                          description: |-
                            Body is the JSON to send. Its strings may hold {{ expressions }} over message, such as {{ message.text }}.
                            Unset sends the message itself.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: CABundle holds PEM certificates to trust besides
                            the system's.
                          maxLength: 65536
                          type: string
                        escape:
                          description: |-
                            Escape is Chat, which swaps the characters that make mentions and links for look-alikes, or None, for
                            an endpoint that renders no markup. Unset means Chat.
                          enum:
                          - Chat
                          - None
                          type: string
                        headers:
                          description: Headers are added to the request.
                          items:
                            description: Header is an HTTP header to send.
                            properties:
                              name:
                                description: Name of the header.
                                maxLength: 128
                                pattern: ^[A-Za-z0-9_-]+$
                                type: string
                              secretRef:
                                description: SecretRef takes the header's text from
                                  a Secret.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              value:
                                description: Value is the header's text.
                                maxLength: 4096
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value and secretRef
                              rule: has(self.value) != has(self.secretRef)
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        successWhen:
                          description: |-
                            SuccessWhen is a CEL expression over response, the reply's JSON, for services that report errors with HTTP 200.
                            Unset means that any 2xx status is success.
                          maxLength: 1024
                          type: string
                        url:
                          description: URL is the endpoint.
                          maxLength: 2048
                          pattern: ^https?://
                          type: string
                        urlSecretRef:
                          description: URLSecretRef holds the endpoint, for URLs that
                            are themselves secret.
                          properties:
                            key:
                              description: Key within the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name of the Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of url and urlSecretRef
                        rule: has(self.url) != has(self.urlSecretRef)
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of slack and webhook
                    rule: has(self.slack) != has(self.webhook)
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              perTeam:
                description: PerTeam bounds each namespace's use of a shared Agent.
                properties:
                  maxConcurrentTasks:
                    description: |-
                      MaxConcurrentTasks is how many of a team's tasks run at once. Unset means a tenth of the Agent's
                      maxConcurrentTasks, and at least 1.
                    format: int32
                    minimum: 1
                    type: integer
                  maxTokensPerDay:
                    description: MaxTokensPerDay bounds a team's tasks together, per
                      UTC day. Unset means a quarter of the Agent's maxTokensPerDay.
                    format: int64
                    minimum: 1
                    type: integer
                type: object
              rules:
                description: Rules are checked before every call of a Tool. They can
                  only tighten what a Tool allows.
                items:
                  description: Rule denies some calls, or demands approval for them.
                  properties:
                    action:
                      description: Action is Deny or RequireApproval.
                      enum:
                      - Deny
                      - RequireApproval
                      type: string
                    message:
                      description: Message tells the model or the approver why. Unset
                        means the expression.
                      maxLength: 512
                      type: string
                    when:
                      description: When is a CEL expression over tool (its name),
                        risk and args. One that cannot be evaluated denies the call.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  required:
                  - action
                  - when
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              suspend:
                description: 'Suspend is the kill switch: while it is true, no task,
                  step or model call starts.'
                type: boolean
              tools:
                description: Tools is the allow-list. Unset allows none.
                items:
                  maxLength: 63
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              triage:
                description: |-
                  Triage makes a task that has no plan run find-problems and find-cluster-problems before its first model call,
                  if tools lists them. Unset means true.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: fallbackModel needs a model
              rule: '!has(self.fallbackModel) || has(self.model)'
            - message: with extendsShared, only instructions, rules, notifications
                and suspend can be set
              rule: '!self.?extendsShared.orValue(false) || !(has(self.model) || has(self.tools)
                || has(self.delegates) || has(self.mode) || has(self.triage) || has(self.memory)
                || has(self.clearTimeout) || has(self.approvals) || has(self.limits)
                || has(self.maxConcurrentTasks) || has(self.maxSpares) || has(self.maxTokensPerDay)
                || has(self.perTeam) || has(self.context))'
          status:
            default:
              observedGeneration: -1
            description: Status says whether it can be used.
            properties:
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes; -1 before the manager has seen the object.
                format: int64
                type: integer
              subscriptions:
                description: Subscriptions say since when each notification applies.
                items:
                  description: Subscription records when a notification began to apply
                    to one event. Nothing earlier is announced.
                  properties:
                    event:
                      description: Event is one of its events.
                      enum:
                      - WaitingHuman
                      - Decided
                      - Succeeded
                      - Failed
                      type: string
                    name:
                      description: Name is the notification's name.
                      type: string
                    since:
                      description: Since is when the manager first saw the two together.
                      format: date-time
                      type: string
                  required:
                  - event
                  - name
                  - since
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              teams:
                description: Teams splits today's tokens of a shared Agent by the
                  namespace that asked.
                items:
                  description: TeamUsage is one team's tokens.
                  properties:
                    namespace:
                      description: Namespace is the team's.
                      type: string
                    tokens:
                      description: Tokens counts input and output.
                      format: int64
                      type: integer
                  required:
                  - namespace
                  - tokens
                  type: object
                maxItems: 5000
                type: array
                x-kubernetes-list-type: atomic
              today:
                description: Today is what the Agent's tasks used on the latest day
                  that they used anything.
                properties:
                  date:
                    description: Date is the UTC day, as YYYY-MM-DD.
                    type: string
                  tokens:
                    description: Tokens counts input and output.
                    format: int64
                    type: integer
                required:
                - date
                - tokens
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: agenttasks.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: AgentTask
    listKind: AgentTaskList
    plural: agenttasks
    shortNames:
    - task
    - tasks
    singular: agenttask
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.activity
      name: Activity
      type: string
    - jsonPath: .status.progress
      name: Steps
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.agent
      name: Agent
      priority: 1
      type: string
    - jsonPath: .status.usage.modelCalls
      name: Calls
      priority: 1
      type: integer
    - jsonPath: .status.updateTime
      name: Updated
      priority: 1
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: AgentTask is one request to an Agent. Its status holds the plan,
          the steps and the answer.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the request. Only cancel may change.
            properties:
              about:
                description: |-
                  About names a task of this namespace that the input asks about. This task sees that one's findings and open
                  requests, and is read-only.
                maxLength: 253
                type: string
              agent:
                default: default
                description: |-
                  Agent names the Agent that bounds the task. If the namespace has none of that name, then default, and the name
                  in the namespace's label reins.dev/agent, both mean the shared Agent that the label names.
                maxLength: 253
                minLength: 1
                type: string
              alerts:
                description: Alerts are what the task is about. Expressions see them
                  as alerts, and the first as alert.
                items:
                  description: Alert is one alert, with its secrets masked. Its text
                    is only ever data.
                  properties:
                    annotations:
                      additionalProperties:
                        description: AlertText is a label's or an annotation's value.
                        maxLength: 4096
                        type: string
                      description: Annotations describe it.
                      maxProperties: 64
                      type: object
                    fingerprint:
                      description: Fingerprint is the sender's hash of its labels.
                      maxLength: 64
                      type: string
                    generatorURL:
                      description: GeneratorURL points to its source.
                      maxLength: 2048
                      type: string
                    labels:
                      additionalProperties:
                        description: AlertText is a label's or an annotation's value.
                        maxLength: 4096
                        type: string
                      description: Labels identify the alert.
                      maxProperties: 64
                      type: object
                    startsAt:
                      description: StartsAt is when it began to fire, in RFC 3339.
                      maxLength: 64
                      type: string
                    status:
                      description: Status is firing or resolved.
                      maxLength: 16
                      type: string
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              cancel:
                description: Cancel ends the task and its running steps. Once seen,
                  setting it back has no effect.
                type: boolean
              input:
                description: Input is the request, in any language.
                maxLength: 65536
                type: string
              limits:
                description: Limits lower the Agent's limits. Higher values are ignored.
                properties:
                  maxRounds:
                    description: MaxRounds is the most plans that a task may have,
                      not counting its triage. Unset means 15.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  maxSteps:
                    description: MaxSteps is the most steps that a task may have,
                      not counting Stops. Unset means 100.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  maxTokens:
                    description: MaxTokens is the most input and output tokens that
                      a task may use. Unset means 200000.
                    format: int64
                    minimum: 1
                    type: integer
                  startTimeout:
                    description: |-
                      StartTimeout bounds the wait for a missing Agent, Tool or Secret, and for a pod that is refused or cannot
                      pull its image. A pod that is only slow, or that has no node yet, gets five times as long. Unset means 90s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                  timeout:
                    description: |-
                      Timeout bounds a task's time, not counting time queued, suspended, or waiting for a person, a child task,
                      what a Tool awaits, an alert to clear or a model that is unavailable. Unset means 30m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                type: object
              parent:
                description: Parent is the task that delegated to this one. Only the
                  manager sets it.
                properties:
                  depth:
                    description: Depth is 1 for the child of a task that has no parent.
                    format: int32
                    type: integer
                  name:
                    description: Name of the task.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Namespace of the task.
                    maxLength: 63
                    type: string
                  shared:
                    description: Shared is true when spec.agent names an Agent in
                      reins-shared.
                    type: boolean
                  step:
                    description: Step is the parent's Delegate step.
                    maxLength: 63
                    type: string
                  team:
                    description: Team is the namespace of the task at the top of the
                      tree, whose budget pays for all of it.
                    maxLength: 63
                    type: string
                  uid:
                    description: UID of the task. Unset means that it has yet to be
                      created.
                    maxLength: 64
                    type: string
                required:
                - depth
                - name
                - namespace
                - step
                - team
                type: object
              plan:
                description: Plan is a pinned first round. If it reaches a Stop, no
                  model plans anything. Unset leaves it all to the model.
                items:
                  description: Step is one unit of a plan. Text in args, prompt and
                    message may hold {{ expressions }}.
                  properties:
                    agent:
                      description: Agent is the one of the Agent's delegates that
                        a Delegate asks.
                      maxLength: 63
                      type: string
                    args:
                      description: Args are a ToolCall's arguments. Unset means none.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    conclusion:
                      description: Conclusion is what a Stop says of an investigation.
                        Unset means that the task was none.
                      enum:
                      - CauseFound
                      - NothingWrong
                      - Inconclusive
                      type: string
                    dependsOn:
                      description: DependsOn lists the steps that must succeed first.
                        A step that an expression refers to need not be listed.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 500
                      type: array
                      x-kubernetes-list-type: atomic
                    evidence:
                      description: |-
                        Evidence is what a Stop's answer, or a ToolCall's request for approval, claims to rest on. Only the quotations
                        that stand in their step's output are shown to people.
                      items:
                        description: Evidence is a quotation from a step's output.
                        properties:
                          quote:
                            description: Quote is text from its stdout or stderr.
                              It is not a template.
                            maxLength: 1000
                            type: string
                          step:
                            description: Step is the id of the step.
                            maxLength: 63
                            type: string
                        required:
                        - quote
                        - step
                        type: object
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID names the step within its task.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_-]*$
                      type: string
                    message:
                      description: Message is an Ask's or a Delegate's question, or
                        a Stop's answer.
                      maxLength: 65536
                      type: string
                    outcome:
                      description: Outcome is how a Stop ends the task. Unset means
                        Succeeded.
                      enum:
                      - Succeeded
                      - Failed
                      type: string
                    prompt:
                      description: Prompt is what a ModelCall asks the model. The
                        reply becomes the step's stdout.
                      maxLength: 65536
                      type: string
                    reason:
                      description: Reason says why the step is needed. Approvers see
                        it.
                      maxLength: 1024
                      type: string
                    tool:
                      description: Tool is the Tool that a ToolCall runs.
                      maxLength: 63
                      type: string
                    type:
                      description: Type says what the step does.
                      enum:
                      - ToolCall
                      - ModelCall
                      - Condition
                      - Ask
                      - Delegate
                      - Stop
                      type: string
                    when:
                      description: When is a Condition's CEL expression. If it is
                        false, the steps that depend on it are skipped.
                      maxLength: 4096
                      type: string
                  required:
                  - id
                  - type
                  type: object
                  x-kubernetes-validations:
                  - message: a ToolCall needs a tool, and no other step takes one
                    rule: (self.type == 'ToolCall') == has(self.tool)
                  - message: 'a Condition needs when, and no other step takes it:
                      make the step depend on a Condition'
                    rule: (self.type == 'Condition') == has(self.when)
                  - message: a ModelCall needs a prompt, and no other step takes one
                    rule: (self.type == 'ModelCall') == has(self.prompt)
                  - message: an Ask needs a message
                    rule: self.type != 'Ask' || has(self.message)
                  - message: a Delegate needs an agent and a message, and no other
                      step takes an agent
                    rule: (self.type == 'Delegate') == has(self.agent) && (self.type
                      != 'Delegate' || has(self.message))
                maxItems: 500
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              planOnly:
                description: PlanOnly stores the first plan and runs none of it.
                type: boolean
              priority:
                description: Priority orders queued tasks, highest first. Unset means
                  0.
                format: int32
                maximum: 1000
                minimum: -1000
                type: integer
              probe:
                description: Probe starts a pod for each kind that the Tools need,
                  checks that their programs are there, and runs none of them.
                type: boolean
              queue:
                description: Queue caps how many tasks of one group run at once, on
                  top of the Agent's cap.
                properties:
                  maxRunning:
                    description: MaxRunning is how many of the group's tasks may be
                      running for this one to be among them.
                    format: int32
                    minimum: 1
                    type: integer
                  name:
                    description: Name of the group.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - maxRunning
                - name
                type: object
              readOnly:
                description: ReadOnly allows only Low risk Tools, to this task and
                  to its children.
                type: boolean
              session:
                description: |-
                  Session makes the task run after, and remember, the Agent's earlier tasks that gave the same name.
                  Unset means no memory.
                maxLength: 253
                type: string
              workspace:
                description: |-
                  Workspace puts /workspace on a volume claim that lasts as long as the task.
                  Unset carries files between steps as Artifacts, up to 4 MiB.
                properties:
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Size of the claim, such as 1Gi.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be above zero, such as 1Gi
                      rule: string(self).matches('^[+]?[0.]*[1-9]')
                  storageClassName:
                    description: StorageClassName is the claim's class. Unset means
                      the cluster's default.
                    maxLength: 253
                    type: string
                required:
                - size
                type: object
            type: object
            x-kubernetes-validations:
            - message: 'a task runs once, so only spec.cancel may change: to run something
                else, create a task with a new name'
              rule: '(has(self.input) ? self.input : '''') == (has(oldSelf.input)
                ? oldSelf.input : '''') && (has(self.agent) ? self.agent : '''') ==
                (has(oldSelf.agent) ? oldSelf.agent : '''') && (has(self.session)
                ? self.session : '''') == (has(oldSelf.session) ? oldSelf.session
                : '''') && (has(self.planOnly) ? self.planOnly : false) == (has(oldSelf.planOnly)
                ? oldSelf.planOnly : false) && (has(self.priority) ? self.priority
                : 0) == (has(oldSelf.priority) ? oldSelf.priority : 0) && (has(self.limits)
                ? has(oldSelf.limits) && self.limits == oldSelf.limits : !has(oldSelf.limits))
                && (has(self.queue) ? has(oldSelf.queue) && self.queue == oldSelf.queue
                : !has(oldSelf.queue)) && (has(self.workspace) ? has(oldSelf.workspace)
                && self.workspace == oldSelf.workspace : !has(oldSelf.workspace))
                && (has(self.plan) && has(oldSelf.plan) ? self.plan == oldSelf.plan
                : (!has(self.plan) || size(self.plan) == 0) && (!has(oldSelf.plan)
                || size(oldSelf.plan) == 0)) && (has(self.alerts) && has(oldSelf.alerts)
                ? self.alerts == oldSelf.alerts : (!has(self.alerts) || size(self.alerts)
                == 0) && (!has(oldSelf.alerts) || size(oldSelf.alerts) == 0))'
            - message: 'a task runs once, so only spec.cancel may change: to run something
                else, create a task with a new name'
              rule: '(has(self.about) ? self.about : '''') == (has(oldSelf.about)
                ? oldSelf.about : '''') && (has(self.readOnly) && self.readOnly) ==
                (has(oldSelf.readOnly) && oldSelf.readOnly) && (has(self.probe) &&
                self.probe) == (has(oldSelf.probe) && oldSelf.probe) && (has(self.parent)
                ? has(oldSelf.parent) && self.parent == oldSelf.parent : !has(oldSelf.parent))'
            - message: a task needs an input or a plan
              rule: (has(self.input) && size(self.input) > 0) || (has(self.plan) &&
                size(self.plan) > 0)
          status:
            default:
              observedGeneration: -1
            description: Status is the record of the task.
            properties:
              activity:
                description: Activity is Idle, Thinking, ToolCalling, Observing, Finished
                  or Failed.
                type: string
              agent:
                description: 'Agent is the Agent that the task runs under: one of
                  its own namespace, or a shared one.'
                properties:
                  name:
                    description: Name of the Agent.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Namespace is the task's own, or reins-shared.
                    maxLength: 63
                    type: string
                required:
                - name
                - namespace
                type: object
              archive:
                description: Archive says how much the ended task holds in the cluster,
                  and whether its record is in the archive.
                properties:
                  bucket:
                    description: Bucket is the address of the archive that has the
                      record.
                    type: string
                  bytes:
                    description: Bytes is about how much the task and its Artifacts
                      take in etcd. Unset means that it has yet to be measured.
                    format: int64
                    type: integer
                  error:
                    description: Error says why the record cannot be written. The
                      manager keeps trying.
                    type: string
                  missing:
                    description: Missing counts the Artifacts that were deleted before
                      they could be archived.
                    format: int32
                    type: integer
                  revision:
                    description: Revision is a hash of the outcome and the feedback
                      that the archive has. They can change after a task ends.
                    type: string
                  time:
                    description: Time is when the record was last written to the archive.
                      Unset means never.
                    format: date-time
                    type: string
                  trimmedTime:
                    description: TrimmedTime is when the task's output, model calls
                      and read-only steps were removed from the cluster.
                    format: date-time
                    type: string
                type: object
              calls:
                description: Calls are the latest 100 model calls. Every call also
                  has an Artifact.
                items:
                  description: ModelCall is one request to a model.
                  properties:
                    cachedTokens:
                      description: CachedTokens is the part of inputTokens that the
                        provider read from its cache.
                      format: int64
                      type: integer
                    completionTime:
                      description: CompletionTime is when its reply or error was stored.
                      format: date-time
                      type: string
                    cost:
                      description: Cost is a decimal in the currency of the model's
                        prices. Unset means that it has none.
                      type: string
                    covers:
                      description: Covers is how much of the history a Compact call
                        summarises.
                      properties:
                        round:
                          description: Round is the last of this task's rounds that
                            is included.
                          format: int32
                          type: integer
                        turn:
                          description: Turn is the last of the session's earlier tasks
                            that is included.
                          format: int32
                          type: integer
                      type: object
                    cutOff:
                      description: CutOff is true if the reply reached its cap.
                      type: boolean
                    error:
                      description: Error says why the call gave nothing usable.
                      properties:
                        message:
                          description: Message explains it.
                          type: string
                        reason:
                          description: Reason is one word in CamelCase.
                          type: string
                      required:
                      - reason
                      type: object
                    estimated:
                      description: Estimated is true when the provider did not report
                        some of this.
                      type: boolean
                    fallback:
                      description: Fallback is true when the call went to the fallback
                        model.
                      type: boolean
                    inputTokens:
                      description: InputTokens counts prompts, including cached parts.
                      format: int64
                      type: integer
                    model:
                      description: Model is the model's name.
                      type: string
                    number:
                      description: Number counts the task's calls from 1.
                      format: int32
                      type: integer
                    outputTokens:
                      description: OutputTokens counts replies, including reasoning.
                      format: int64
                      type: integer
                    purpose:
                      description: Purpose is Plan, Step (a ModelCall step), Compact
                        or Summary.
                      type: string
                    retryTime:
                      description: RetryTime is the earliest time for the next try,
                        after an error that may pass.
                      format: date-time
                      type: string
                    round:
                      description: Round is the number of plans that the task had
                        when the call began.
                      format: int32
                      type: integer
                    startTime:
                      description: StartTime is when the call was counted.
                      format: date-time
                      type: string
                    step:
                      description: Step is the ModelCall step that made the call.
                      type: string
                  required:
                  - model
                  - number
                  - purpose
                  - startTime
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              cancelledBy:
                description: CancelledBy is the user who cancelled the task. Unset
                  means nobody, or someone who gave no name.
                type: string
              completionTime:
                description: CompletionTime is when the task ended.
                format: date-time
                type: string
              conclusion:
                description: Conclusion is CauseFound, NothingWrong or Inconclusive.
                  Unset means that the answer is not a diagnosis.
                enum:
                - CauseFound
                - NothingWrong
                - Inconclusive
                type: string
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              end:
                description: End says why the task ends. Once it is set, no step starts.
                properties:
                  message:
                    description: Message explains it.
                    type: string
                  reason:
                    description: Reason is one word in CamelCase.
                    type: string
                required:
                - reason
                type: object
              evidence:
                description: Evidence holds the answer's quotations that stand in
                  the output of the step that they name.
                items:
                  description: Evidence is a quotation from a step's output.
                  properties:
                    quote:
                      description: Quote is text from its stdout or stderr. It is
                        not a template.
                      maxLength: 1000
                      type: string
                    step:
                      description: Step is the id of the step.
                      maxLength: 63
                      type: string
                  required:
                  - quote
                  - step
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              feedback:
                description: Feedback holds each person's latest verdict on the answer,
                  oldest first.
                items:
                  description: Feedback is one person's verdict.
                  properties:
                    by:
                      description: By is the user who gave it.
                      type: string
                    comment:
                      description: Comment is the start of their comment.
                      type: string
                    time:
                      description: Time is when it was recorded.
                      format: date-time
                      type: string
                    verdict:
                      description: Verdict is Right or Wrong.
                      type: string
                  required:
                  - by
                  - time
                  - verdict
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              memory:
                description: Memory is what compaction made of the oldest rounds.
                properties:
                  covers:
                    description: Covers is how much of the history the summary stands
                      for.
                    properties:
                      round:
                        description: Round is the last of this task's rounds that
                          is included.
                        format: int32
                        type: integer
                      turn:
                        description: Turn is the last of the session's earlier tasks
                          that is included.
                        format: int32
                        type: integer
                    type: object
                  summary:
                    description: Summary stands for the history that covers spans.
                    type: string
                  window:
                    description: Window is the context window that the server turned
                      out to have, when that is less than the Agent says.
                    format: int32
                    type: integer
                type: object
              message:
                description: Message says in one line what the task is doing, or how
                  it ended.
                type: string
              missingSince:
                description: MissingSince is no longer written. Where it is stored,
                  it is read as waiting.
                format: date-time
                type: string
              modelDownSince:
                description: ModelDownSince is when the task first found its model
                  unavailable. It is cleared by the next reply.
                format: date-time
                type: string
              notifications:
                description: Notifications records the delivery of the latest notifications.
                items:
                  description: Delivery is the state of one notification.
                  properties:
                    attempts:
                      description: Attempts counts the tries.
                      format: int32
                      type: integer
                    delivered:
                      description: Delivered is true once the destination accepted
                        it.
                      type: boolean
                    error:
                      description: Error says why the last try failed.
                      type: string
                    event:
                      description: Event identifies what is announced.
                      type: string
                    name:
                      description: Name is the notification's name on the Agent.
                      type: string
                    time:
                      description: Time is when the last try ended.
                      format: date-time
                      type: string
                  required:
                  - event
                  - name
                  - time
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes; -1 before the manager has seen the object.
                format: int64
                type: integer
              outcome:
                description: Outcome says whether and when the alerts behind the task
                  cleared. Unset means that no Trigger follows them.
                properties:
                  clearedTime:
                    description: ClearedTime is when the last of them stopped.
                    format: date-time
                    type: string
                  state:
                    description: State is Cleared once the sender has reported every
                      alert as resolved, and otherwise Firing.
                    type: string
                required:
                - state
                type: object
              pausedMs:
                description: PausedMs is the time spent in earlier pauses.
                format: int64
                type: integer
              pausedSince:
                description: PausedSince is set while the task's clock stands still.
                format: date-time
                type: string
              phase:
                description: Phase is Pending, Running, WaitingHuman, Succeeded, Failed
                  or Cancelled.
                type: string
              progress:
                description: Progress is the number of steps done, out of those planned.
                type: string
              repeatedRound:
                description: RepeatedRound is the round after which the model was
                  told that it repeats itself.
                format: int32
                type: integer
              result:
                description: Result is the answer. A failed task keeps here what it
                  had learned.
                type: string
              resultArtifact:
                description: ResultArtifact holds the whole answer as text, when result
                  is only an excerpt.
                type: string
              round:
                description: Round counts the plans so far.
                format: int32
                type: integer
              setupArtifacts:
                description: |-
                  SetupArtifacts each hold the Agent and the Tools as the task saw them, oldest first. They are kept where there is
                  an archive, and for a shared Agent.
                items:
                  type: string
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              startTime:
                description: StartTime is when the task left the queue.
                format: date-time
                type: string
              startedBy:
                description: StartedBy is the user, Trigger or parent task that created
                  the task. Unset means that its creator gave no name.
                type: string
              steps:
                description: Steps are all the steps, in the order planned.
                items:
                  description: |-
                    StepStatus is a step as planned, and what became of it. In it, dependsOn also lists the steps
                    that its expressions refer to.
                  properties:
                    agent:
                      description: Agent is the one of the Agent's delegates that
                        a Delegate asks.
                      maxLength: 63
                      type: string
                    args:
                      description: Args are a ToolCall's arguments. Unset means none.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    attempts:
                      description: Attempts counts the tries that ran the step's command,
                        or may have.
                      format: int32
                      type: integer
                    awaitedSince:
                      description: AwaitedSince is when the step's command succeeded,
                        if its Tool then awaits something outside.
                      format: date-time
                      type: string
                    child:
                      description: Child is the task that a Delegate started.
                      properties:
                        name:
                          description: Name of the task.
                          maxLength: 253
                          type: string
                        namespace:
                          description: Namespace of the task.
                          maxLength: 63
                          type: string
                        tokens:
                          description: Tokens is the part of this task's budget that
                            the child has. Once it has ended, that is what it used.
                          format: int64
                          type: integer
                        uid:
                          description: UID of the task. Unset means that it has yet
                            to be created.
                          maxLength: 64
                          type: string
                      required:
                      - name
                      - namespace
                      type: object
                    completionTime:
                      description: CompletionTime is when the step succeeded, failed
                        or was skipped.
                      format: date-time
                      type: string
                    conclusion:
                      description: Conclusion is what a Stop says of an investigation.
                        Unset means that the task was none.
                      enum:
                      - CauseFound
                      - NothingWrong
                      - Inconclusive
                      type: string
                    decisions:
                      description: Decisions records who decided what, and when.
                      items:
                        description: DecisionRecord is the task's own copy of an Approval
                          that was honoured.
                        properties:
                          approval:
                            description: Approval is the name of the Approval.
                            type: string
                          by:
                            description: By is the user who decided.
                            type: string
                          comment:
                            description: Comment is the start of the user's comment.
                            type: string
                          decision:
                            description: Decision is what was decided.
                            enum:
                            - Approve
                            - Deny
                            - Answer
                            - Retry
                            - MarkDone
                            - MarkFailed
                            type: string
                          serial:
                            description: Serial is the request that it decided.
                            format: int32
                            type: integer
                          time:
                            description: Time is when the Approval was created.
                            format: date-time
                            type: string
                          via:
                            description: Via is the account of the bridge that they
                              decided through. Unset means that they used their own
                              credentials.
                            type: string
                        required:
                        - approval
                        - by
                        - decision
                        - serial
                        - time
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    dependsOn:
                      description: DependsOn lists the steps that must succeed first.
                        A step that an expression refers to need not be listed.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 500
                      type: array
                      x-kubernetes-list-type: atomic
                    digest:
                      description: Digest identifies exactly what a person is asked
                        to decide. An Approval must quote it.
                      type: string
                    error:
                      description: Error says why the step failed.
                      properties:
                        message:
                          description: Message explains it.
                          type: string
                        reason:
                          description: Reason is one word in CamelCase.
                          type: string
                      required:
                      - reason
                      type: object
                    evidence:
                      description: |-
                        Evidence is what a Stop's answer, or a ToolCall's request for approval, claims to rest on. Only the quotations
                        that stand in their step's output are shown to people.
                      items:
                        description: Evidence is a quotation from a step's output.
                        properties:
                          quote:
                            description: Quote is text from its stdout or stderr.
                              It is not a template.
                            maxLength: 1000
                            type: string
                          step:
                            description: Step is the id of the step.
                            maxLength: 63
                            type: string
                        required:
                        - quote
                        - step
                        type: object
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID names the step within its task.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_-]*$
                      type: string
                    job:
                      description: Job is the Job of the latest try.
                      type: string
                    lock:
                      description: Lock is the key of the target that the step holds
                        or waits for.
                      type: string
                    message:
                      description: Message is an Ask's or a Delegate's question, or
                        a Stop's answer.
                      maxLength: 65536
                      type: string
                    misses:
                      description: Misses is no longer written. Where it is stored,
                        it is read as tries.
                      format: int32
                      type: integer
                    outcome:
                      description: Outcome is how a Stop ends the task. Unset means
                        Succeeded.
                      enum:
                      - Succeeded
                      - Failed
                      type: string
                    phase:
                      description: Phase is Pending, Running, WaitingHuman, Succeeded,
                        Failed or Skipped.
                      type: string
                    planArtifact:
                      description: PlanArtifact holds the whole step as JSON, when
                        its args or texts were too large to keep here.
                      type: string
                    prompt:
                      description: Prompt is what a ModelCall asks the model. The
                        reply becomes the step's stdout.
                      maxLength: 65536
                      type: string
                    readyTime:
                      description: ReadyTime is no longer written. Where it is stored,
                        it is read as waiting.
                      format: date-time
                      type: string
                    reason:
                      description: Reason says why the step is needed. Approvers see
                        it.
                      maxLength: 1024
                      type: string
                    release:
                      description: Release is present while a try is in a pod. It
                        is stored before the pod is told anything.
                      properties:
                        action:
                          description: Action is a hash of the Tool and its input.
                            Nothing else is ever sent to the pod.
                          type: string
                        awaits:
                          description: Awaits is true when the Tool had an await command
                            at the time of the release.
                          type: boolean
                        deadline:
                          description: Deadline is when the manager stops waiting
                            for a result.
                          format: date-time
                          type: string
                        exitCodes:
                          description: ExitCodes are the Tool's at the time of the
                            release.
                          properties:
                            fatal:
                              description: Fatal lists the codes that end the whole
                                task, such as a denied permission.
                              items:
                                format: int32
                                maximum: 255
                                minimum: 1
                                type: integer
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: set
                            retry:
                              description: Retry lists the codes of faults that may
                                pass. An idempotent step gets three attempts.
                              items:
                                format: int32
                                maximum: 255
                                minimum: 1
                                type: integer
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: set
                            success:
                              description: Success lists the codes that count as success.
                              items:
                                format: int32
                                maximum: 255
                                minimum: 1
                                type: integer
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: set
                          type: object
                        idempotent:
                          description: Idempotent is true when the Tool allowed retries
                            at the time of the release.
                          type: boolean
                        key:
                          description: Key encrypts the result in the pod's log. It
                            is deleted once that result is stored.
                          type: string
                        pod:
                          description: Pod is the pod's name.
                          type: string
                        podUID:
                          description: PodUID is the pod's UID.
                          type: string
                        preview:
                          description: Preview is true when the pod only runs the
                            Tool's preview, or its await command.
                          type: boolean
                        time:
                          description: Time is when the release was stored.
                          format: date-time
                          type: string
                      required:
                      - action
                      - deadline
                      - pod
                      - podUID
                      - time
                      type: object
                    request:
                      description: Request is what a person is, or was last, asked
                        to decide.
                      properties:
                        approvers:
                          description: Approvers is how many different people must
                            approve.
                          format: int32
                          type: integer
                        args:
                          description: Args are the arguments after substitution and
                            defaults, as JSON.
                          type: string
                        artifact:
                          description: Artifact holds the whole request as JSON, when
                            the texts here are only excerpts.
                          type: string
                        command:
                          description: Command is the command that will run, one argument
                            to an element.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        evidence:
                          description: Evidence holds the step's quotations that stand
                            in the output that they name.
                          items:
                            description: Evidence is a quotation from a step's output.
                            properties:
                              quote:
                                description: Quote is text from its stdout or stderr.
                                  It is not a template.
                                maxLength: 1000
                                type: string
                              step:
                                description: Step is the id of the step.
                                maxLength: 63
                                type: string
                            required:
                            - quote
                            - step
                            type: object
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                        expires:
                          description: Expires is when silence becomes a denial.
                          format: date-time
                          type: string
                        files:
                          description: Files lists the workspace files that the step
                            is handed.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        granted:
                          description: Granted is true once enough people have approved.
                          type: boolean
                        image:
                          description: Image is the image that the command runs in.
                            Unset means the toolbox.
                          type: string
                        kind:
                          description: Kind is Approval, Question or UnknownOutcome.
                          type: string
                        message:
                          description: Message is the question, or says why a person
                            is needed.
                          type: string
                        preview:
                          description: Preview is the output of the Tool's preview
                            command.
                          type: string
                        previewDigest:
                          description: PreviewDigest is the hash that the preview
                            must have again just before the command runs.
                          type: string
                        risk:
                          description: Risk is the Tool's risk.
                          enum:
                          - Low
                          - Medium
                          - High
                          type: string
                        serial:
                          description: Serial counts the step's requests, so that
                            no digest is ever valid a second time.
                          format: int32
                          type: integer
                        serviceAccountName:
                          description: ServiceAccountName is the identity that the
                            command runs as. Unset means none.
                          type: string
                        time:
                          description: Time is when the request was made.
                          format: date-time
                          type: string
                      required:
                      - expires
                      - kind
                      - serial
                      - time
                      type: object
                    resolvedArgs:
                      additionalProperties:
                        type: string
                      description: |-
                        ResolvedArgs has what each argument with an expression came to, when the command was last released. It has up to 16
                        arguments, and the first 200 bytes of each.
                      maxProperties: 16
                      type: object
                    result:
                      description: Result is the output of the latest try.
                      properties:
                        artifact:
                          description: Artifact holds the whole result as JSON, when
                            stdout and stderr here are only excerpts.
                          type: string
                        durationMs:
                          description: DurationMs is how long the command ran.
                          format: int64
                          type: integer
                        exitCode:
                          description: ExitCode is the command's exit code; 128 plus
                            the signal if one ended it.
                          format: int32
                          type: integer
                        filesArtifact:
                          description: FilesArtifact holds the files that the step
                            changed in the workspace.
                          type: string
                        filesBytes:
                          description: FilesBytes is the size of filesArtifact.
                          format: int64
                          type: integer
                        stderr:
                          description: Stderr is the standard error.
                          type: string
                        stderrTruncated:
                          description: StderrTruncated says the same of stderr.
                          type: boolean
                        stdout:
                          description: |-
                            Stdout is the standard output: for a Condition "true" or "false", for a ModelCall the reply, for an Ask
                            or a Delegate the answer.
                          type: string
                        truncated:
                          description: Truncated is true when stdout passed the cap,
                            so that its middle is lost.
                          type: boolean
                        verified:
                          description: Verified is true when the Tool's verify command
                            passed.
                          type: boolean
                      required:
                      - exitCode
                      type: object
                    risk:
                      description: Risk is that of the step's Tool when its command
                        was last released.
                      enum:
                      - Low
                      - Medium
                      - High
                      type: string
                    round:
                      description: Round is the plan that the step came in, counted
                        from 1.
                      format: int32
                      type: integer
                    skipped:
                      description: Skipped says why the step never ran.
                      type: string
                    startTime:
                      description: StartTime is when the first attempt was released.
                      format: date-time
                      type: string
                    startedAhead:
                      description: StartedAhead is true when the step's Job was created
                        before the step was ready.
                      type: boolean
                    targetNamespace:
                      description: TargetNamespace is the namespace that the step
                        changes, when that is not the task's. "*" means any namespace.
                      type: string
                    tool:
                      description: Tool is the Tool that a ToolCall runs.
                      maxLength: 63
                      type: string
                    tries:
                      description: Tries are the latest 10 times that the step was
                        handed to a pod or to the model, oldest first.
                      items:
                        description: Try is one time that a step was handed to a pod
                          or to the model.
                        properties:
                          cause:
                            description: Cause says why the try did not succeed.
                            properties:
                              message:
                                description: Message explains it.
                                type: string
                              reason:
                                description: Reason is one word in CamelCase.
                                type: string
                            required:
                            - reason
                            type: object
                          completionTime:
                            description: CompletionTime is when its outcome was stored.
                            format: date-time
                            type: string
                          job:
                            description: Job is the Job that the try ran in.
                            type: string
                          kind:
                            description: Kind is Preview, Run, Check or ModelCall.
                            type: string
                          outcome:
                            description: Outcome is Running, Succeeded, Failed, NotRun
                              or Lost.
                            type: string
                          pod:
                            description: Pod is that Job's pod.
                            type: string
                          startTime:
                            description: StartTime is when the try began.
                            format: date-time
                            type: string
                        required:
                        - kind
                        - outcome
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    type:
                      description: Type says what the step does.
                      enum:
                      - ToolCall
                      - ModelCall
                      - Condition
                      - Ask
                      - Delegate
                      - Stop
                      type: string
                    waiting:
                      description: Waiting says what the step waits for, when that
                        is not another step.
                      properties:
                        for:
                          description: For is Person, Lock, Pod, Room, BackOff, Model,
                            Object, Turn, Child, Outside, Alert or Resume.
                          type: string
                        message:
                          description: Message explains it.
                          type: string
                        reason:
                          description: Reason is one word in CamelCase.
                          type: string
                        since:
                          description: Since is when the wait began.
                          format: date-time
                          type: string
                        until:
                          description: Until is when a back-off ends, the next check
                            is due, or the wait for an alert is given up.
                          format: date-time
                          type: string
                      required:
                      - reason
                      type: object
                    when:
                      description: When is a Condition's CEL expression. If it is
                        false, the steps that depend on it are skipped.
                      maxLength: 4096
                      type: string
                  required:
                  - id
                  - phase
                  - round
                  - type
                  type: object
                maxItems: 1500
                type: array
                x-kubernetes-list-type: atomic
              updateTime:
                description: UpdateTime is when the record last changed.
                format: date-time
                type: string
              usage:
                description: Usage adds up the model calls.
                properties:
                  cachedTokens:
                    description: CachedTokens is the part of inputTokens that the
                      provider read from its cache.
                    format: int64
                    type: integer
                  cost:
                    description: Cost is a decimal in the currency of the model's
                      prices. Unset means that it has none.
                    type: string
                  estimated:
                    description: Estimated is true when the provider did not report
                      some of this.
                    type: boolean
                  inputTokens:
                    description: InputTokens counts prompts, including cached parts.
                    format: int64
                    type: integer
                  modelCalls:
                    description: ModelCalls counts calls, from just before each is
                      made.
                    format: int32
                    type: integer
                  outputTokens:
                    description: OutputTokens counts replies, including reasoning.
                    format: int64
                    type: integer
                type: object
              waiting:
                description: Waiting says what the task as a whole waits for. Its
                  steps have waits of their own.
                properties:
                  for:
                    description: For is Person, Lock, Pod, Room, BackOff, Model, Object,
                      Turn, Child, Outside, Alert or Resume.
                    type: string
                  message:
                    description: Message explains it.
                    type: string
                  reason:
                    description: Reason is one word in CamelCase.
                    type: string
                  since:
                    description: Since is when the wait began.
                    format: date-time
                    type: string
                  until:
                    description: Until is when a back-off ends, the next check is
                      due, or the wait for an alert is given up.
                    format: date-time
                    type: string
                required:
                - reason
                type: object
              withdrawnTools:
                description: WithdrawnTools failed three times running, and are no
                  longer offered.
                items:
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .status.phase
    - jsonPath: .spec.session
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: approvals.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Approval
    listKind: ApprovalList
    plural: approvals
    singular: approval
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.task
      name: Task
      type: string
    - jsonPath: .spec.step
      name: Step
      type: string
    - jsonPath: .spec.decision
      name: Decision
      type: string
    - jsonPath: .spec.by
      name: By
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Honoured
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Approval is a person's immutable decision on, or answer to, one
          exact step.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the decision.
            properties:
              agent:
                description: |-
                  Agent is the task's Agent, on which the caller needs the verb answer to decide an Ask.
                  Unset needs that verb on every Agent in the namespace.
                maxLength: 253
                type: string
              by:
                description: By is the caller's own user name, as kubectl auth whoami
                  prints it.
                maxLength: 340
                minLength: 1
                type: string
              comment:
                description: Comment goes back to the model. For Answer, it is the
                  answer.
                maxLength: 16384
                type: string
              decision:
                description: Decision is Approve or Deny; Answer or Deny for an Ask;
                  Retry, MarkDone or MarkFailed for an Unknown outcome.
                enum:
                - Approve
                - Deny
                - Answer
                - Retry
                - MarkDone
                - MarkFailed
                type: string
              digest:
                description: Digest is the step's digest, as the person saw it.
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
              step:
                description: Step is the step's id.
                maxLength: 63
                minLength: 1
                type: string
              targetNamespace:
                description: TargetNamespace is the step's targetNamespace, where
                  the caller needs that verb too. A refusal can leave it out.
                maxLength: 63
                type: string
              task:
                description: Task names the AgentTask.
                maxLength: 253
                minLength: 1
                type: string
              tool:
                description: Tool is the step's Tool, on which the caller needs the
                  verb approve. Unset for an Ask.
                maxLength: 63
                type: string
              via:
                description: Via is the account of the Slack bridge, when that made
                  the Approval for the user in by. Nobody else may set it.
                maxLength: 340
                type: string
            required:
            - by
            - decision
            - digest
            - step
            - task
            type: object
            x-kubernetes-validations:
            - message: 'a decision cannot be changed: create another Approval'
              rule: self == oldSelf
            - message: this decision needs the step's tool
              rule: self.decision in ['Answer', 'Deny'] || (has(self.tool) && size(self.tool)
                > 0)
            - message: put the answer in comment
              rule: self.decision != 'Answer' || (has(self.comment) && size(self.comment)
                > 0)
          status:
            default:
              observedGeneration: -1
            description: Status says whether it was honoured, or why not.
            properties:
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes; -1 before the manager has seen the object.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.task
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: artifacts.reins.dev
spec:
  group: reins.dev
  names:
    kind: Artifact
    listKind: ArtifactList
    plural: artifacts
    singular: artifact
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.task
      name: Task
      type: string
    - jsonPath: .spec.size
      name: Size
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Artifact holds what is too large for a task's status: output, files and model exchanges.
          Only the manager writes it, and it goes when its task does.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the content.
            properties:
              data:
                description: Data is this part of the content, which is compressed
                  with gzip as a whole, in base64.
                maxLength: 1400000
                type: string
              parts:
                description: |-
                  Parts is the number of Artifacts that hold the content: this one, and those that series names.
                  It is 0 on those later ones.
                format: int32
                maximum: 64
                type: integer
              series:
                description: |-
                  Series names the later parts NAME-SERIES-1, NAME-SERIES-2 and so on, which keeps them apart from those of
                  a write that was broken off. Unset means NAME-1, NAME-2.
                maxLength: 16
                type: string
              size:
                description: Size is the length of the whole content, uncompressed.
                format: int64
                type: integer
              task:
                description: Task names the task that owns it.
                maxLength: 253
                type: string
            required:
            - data
            - size
            - task
            type: object
            x-kubernetes-validations:
            - message: an Artifact cannot be changed
              rule: self == oldSelf
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.task
    served: true
    storage: true
    subresources: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: memories.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Memory
    listKind: MemoryList
    plural: memories
    singular: memory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.title
      name: Incident
      type: string
    - jsonPath: .spec.outcome.state
      name: Alert
      type: string
    - jsonPath: .spec.verdict
      name: Verdict
      type: string
    - jsonPath: .spec.time
      name: Age
      type: date
    - jsonPath: .spec.answer
      name: Answer
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Memory is one past incident of a namespace, which keeps its latest
          100. Only the manager writes it. Delete it to forget.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is what is remembered.
            properties:
              answer:
                description: Answer is the start of the task's result.
                type: string
              changes:
                description: Changes describe the changes that the task made. They
                  are never run again.
                items:
                  type: string
                maxItems: 4
                type: array
                x-kubernetes-list-type: atomic
              comment:
                description: Comment is the latest comment that came with that verdict.
                type: string
              conclusion:
                description: Conclusion is the task's.
                enum:
                - CauseFound
                - NothingWrong
                - Inconclusive
                type: string
              evidence:
                description: Evidence is what the answer quoted.
                items:
                  description: Evidence is a quotation from a step's output.
                  properties:
                    quote:
                      description: Quote is text from its stdout or stderr. It is
                        not a template.
                      maxLength: 1000
                      type: string
                    step:
                      description: Step is the id of the step.
                      maxLength: 63
                      type: string
                  required:
                  - quote
                  - step
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              incident:
                description: Incident is the same for the repeats of an alert.
                type: string
              labels:
                additionalProperties:
                  description: AlertText is a label's or an annotation's value.
                  maxLength: 4096
                  type: string
                description: Labels are those of the task's first alert.
                type: object
              outcome:
                description: Outcome says whether the alert cleared.
                properties:
                  clearedTime:
                    description: ClearedTime is when the last of them stopped.
                    format: date-time
                    type: string
                  state:
                    description: State is Cleared once the sender has reported every
                      alert as resolved, and otherwise Firing.
                    type: string
                required:
                - state
                type: object
              steps:
                description: Steps are the read-only steps that explained the incident.
                  A repeat runs them first.
                items:
                  description: Step is one unit of a plan. Text in args, prompt and
                    message may hold {{ expressions }}.
                  properties:
                    agent:
                      description: Agent is the one of the Agent's delegates that
                        a Delegate asks.
                      maxLength: 63
                      type: string
                    args:
                      description: Args are a ToolCall's arguments. Unset means none.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    conclusion:
                      description: Conclusion is what a Stop says of an investigation.
                        Unset means that the task was none.
                      enum:
                      - CauseFound
                      - NothingWrong
                      - Inconclusive
                      type: string
                    dependsOn:
                      description: DependsOn lists the steps that must succeed first.
                        A step that an expression refers to need not be listed.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 500
                      type: array
                      x-kubernetes-list-type: atomic
                    evidence:
                      description: |-
                        Evidence is what a Stop's answer, or a ToolCall's request for approval, claims to rest on. Only the quotations
                        that stand in their step's output are shown to people.
                      items:
                        description: Evidence is a quotation from a step's output.
                        properties:
                          quote:
                            description: Quote is text from its stdout or stderr.
                              It is not a template.
                            maxLength: 1000
                            type: string
                          step:
                            description: Step is the id of the step.
                            maxLength: 63
                            type: string
                        required:
                        - quote
                        - step
                        type: object
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID names the step within its task.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_-]*$
                      type: string
                    message:
                      description: Message is an Ask's or a Delegate's question, or
                        a Stop's answer.
                      maxLength: 65536
                      type: string
                    outcome:
                      description: Outcome is how a Stop ends the task. Unset means
                        Succeeded.
                      enum:
                      - Succeeded
                      - Failed
                      type: string
                    prompt:
                      description: Prompt is what a ModelCall asks the model. The
                        reply becomes the step's stdout.
                      maxLength: 65536
                      type: string
                    reason:
                      description: Reason says why the step is needed. Approvers see
                        it.
                      maxLength: 1024
                      type: string
                    tool:
                      description: Tool is the Tool that a ToolCall runs.
                      maxLength: 63
                      type: string
                    type:
                      description: Type says what the step does.
                      enum:
                      - ToolCall
                      - ModelCall
                      - Condition
                      - Ask
                      - Delegate
                      - Stop
                      type: string
                    when:
                      description: When is a Condition's CEL expression. If it is
                        false, the steps that depend on it are skipped.
                      maxLength: 4096
                      type: string
                  required:
                  - id
                  - type
                  type: object
                maxItems: 4
                type: array
                x-kubernetes-list-type: atomic
              task:
                description: Task names the task, which may have been deleted since.
                type: string
              time:
                description: Time is when the task ended.
                format: date-time
                type: string
              title:
                description: Title names the alert and its subject.
                type: string
              verdict:
                description: Verdict is Wrong if anyone marked the answer wrong, and
                  Right if all who judged it marked it right.
                type: string
            required:
            - incident
            - task
            - time
            - title
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: sessions.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Session
    listKind: SessionList
    plural: sessions
    singular: session
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.agent
      name: Agent
      type: string
    - jsonPath: .spec.session
      name: Session
      type: string
    - jsonPath: .spec.turns[-1:].number
      name: Turns
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Session is the memory shared by one Agent's tasks that name it. Only the manager writes it.
          Delete it to forget; it also goes when its Agent does.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the memory.
            properties:
              agent:
                description: Agent is the Agent whose tasks share the memory.
                maxLength: 253
                type: string
              session:
                description: Session is the name that the tasks give.
                maxLength: 253
                type: string
              summary:
                description: Summary stands for the turns that are no longer kept
                  word for word.
                maxLength: 32768
                type: string
              turns:
                description: Turns are the latest tasks, oldest first.
                items:
                  description: Turn is what a session keeps of one task.
                  properties:
                    answer:
                      description: Answer is the task's result.
                      type: string
                    findings:
                      description: Findings are excerpts of its last steps' results.
                      type: string
                    input:
                      description: Input is the request.
                      type: string
                    number:
                      description: Number counts the session's tasks from 1.
                      format: int32
                      type: integer
                    phase:
                      description: Phase is how the task ended.
                      type: string
                    taskUID:
                      description: TaskUID is the task's UID.
                      type: string
                  required:
                  - number
                  - phase
                  - taskUID
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
            required:
            - agent
            - session
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: slacklinks.reins.dev
spec:
  group: reins.dev
  names:
    kind: SlackLink
    listKind: SlackLinkList
    plural: slacklinks
    singular: slacklink
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.member
      name: Member
      type: string
    - jsonPath: .spec.user.username
      name: User
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          SlackLink lets a Slack member ask and decide as a Kubernetes user, until it expires. kubectl reins link creates it.
          Delete it to end that at once.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the link.
            properties:
              code:
                description: Code is what the bot gave that member. It works once,
                  within 10 minutes.
                maxLength: 128
                type: string
              member:
                description: Member is the Slack member's ID.
                pattern: ^[A-Z0-9]{2,32}$
                type: string
              user:
                description: User is the creator's own identity, as kubectl auth whoami
                  prints it. An admission policy refuses any other.
                properties:
                  extra:
                    additionalProperties:
                      description: ExtraValue masks the value so protobuf can generate
                      items:
                        type: string
                      type: array
                    description: Extra is what else the authenticator says of the
                      user, such as the scopes of a token.
                    maxProperties: 32
                    type: object
                  groups:
                    description: Groups are the user's groups at the time of the link.
                    items:
                      maxLength: 340
                      type: string
                    maxItems: 512
                    type: array
                    x-kubernetes-list-type: atomic
                  uid:
                    description: UID is the user's UID. Unset means that the authenticator
                      gives none.
                    maxLength: 340
                    type: string
                  username:
                    description: Username is the user's name.
                    maxLength: 340
                    minLength: 1
                    type: string
                required:
                - username
                type: object
            required:
            - code
            - member
            - user
            type: object
            x-kubernetes-validations:
            - message: 'a link cannot be changed: create another'
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: tools.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Tool
    listKind: ToolList
    plural: tools
    singular: tool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.risk
      name: Risk
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Tool is one thing that a step may do: its schema, command, identity,
          limits and risk.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec describes the Tool.
            properties:
              allowLeadingDash:
                description: AllowLeadingDash lets an argument begin an element of
                  a command with "-", where a program may read it as an option.
                type: boolean
              approval:
                description: Approval says whether a person must approve each call.
                  Unset means Never for Low risk, else Always.
                enum:
                - Never
                - Always
                type: string
              approvers:
                description: Approvers is how many different people must approve.
                  Unset means 1.
                format: int32
                maximum: 5
                minimum: 1
                type: integer
              await:
                description: Await keeps the step open after its command, with no
                  pod, until something outside has happened.
                properties:
                  command:
                    description: |-
                      Command has no side effects, and finds the main command's stdout in $REINS_OUTPUT. Exit code 0 ends the step with
                      success, 75 means not yet, and any other fails the step. Its stdout is added to the step's, and meanwhile its last
                      line says what the step waits for.
                    items:
                      maxLength: 32768
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: the program cannot be a template
                      rule: size(self) == 0 || !self[0].contains('{{')
                  maxInterval:
                    description: MaxInterval is the longest pause between checks.
                      The pause begins at 5s and grows with the wait. Unset means
                      2m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                  timeout:
                    description: Timeout is when to give up, which fails the step.
                      Unset means 24h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                required:
                - command
                type: object
              command:
                description: Command is what runs. The arguments also reach it as
                  JSON in the file named by $REINS_ARGS.
                items:
                  maxLength: 32768
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: the program cannot be a template
                  rule: size(self) == 0 || !self[0].contains('{{')
              description:
                description: Description tells the model what the Tool does and when
                  to use it.
                maxLength: 4096
                minLength: 1
                type: string
              exitCodes:
                description: ExitCodes gives meanings to exit codes. Unset means that
                  0 succeeds and any other fails the step.
                properties:
                  fatal:
                    description: Fatal lists the codes that end the whole task, such
                      as a denied permission.
                    items:
                      format: int32
                      maximum: 255
                      minimum: 1
                      type: integer
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  retry:
                    description: Retry lists the codes of faults that may pass. An
                      idempotent step gets three attempts.
                    items:
                      format: int32
                      maximum: 255
                      minimum: 1
                      type: integer
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  success:
                    description: Success lists the codes that count as success.
                    items:
                      format: int32
                      maximum: 255
                      minimum: 1
                      type: integer
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                type: object
              idempotent:
                description: Idempotent says that running twice does no harm. Only
                  such steps are retried. Unset means true for Low risk only.
                type: boolean
              interpreter:
                description: Interpreter is the command that the script is appended
                  to. Unset means [sh, -ec].
                items:
                  maxLength: 32768
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: the program cannot be a template
                  rule: size(self) == 0 || !self[0].contains('{{')
              lock:
                description: Lock is a template over args that names the target. No
                  two steps with the same key and target namespace run at once.
                maxLength: 1024
                type: string
              mcp:
                description: MCP makes the Tool one tool of an MCP server.
                properties:
                  command:
                    description: Command starts a server that speaks on stdio, inside
                      the step's sandbox. It is not a template.
                    items:
                      maxLength: 32768
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: the program cannot be a template
                      rule: size(self) == 0 || !self[0].contains('{{')
                  tokenEnv:
                    description: TokenEnv names the variable in sandbox.env that holds
                      a bearer token for the URL.
                    maxLength: 128
                    type: string
                  tool:
                    description: Tool is the server's name for the tool.
                    maxLength: 128
                    minLength: 1
                    type: string
                  url:
                    description: URL is a server that speaks streamable HTTP.
                    maxLength: 2048
                    pattern: ^https?://
                    type: string
                required:
                - tool
                type: object
                x-kubernetes-validations:
                - message: set exactly one of command and url
                  rule: has(self.command) != has(self.url)
              parameters:
                description: |-
                  Parameters is the JSON Schema of the arguments. Defaults are applied, and unknown arguments are refused.
                  Unset means no arguments.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preview:
                description: |-
                  Preview is a command with no side effects whose output the approver sees. It runs again just before
                  the command, and if its output differs, the approval is void.
                items:
                  maxLength: 32768
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: the program cannot be a template
                  rule: size(self) == 0 || !self[0].contains('{{')
              risk:
                description: Risk is Low for a Tool that changes nothing outside its
                  workspace, else Medium or High.
                enum:
                - Low
                - Medium
                - High
                type: string
              sandbox:
                description: Sandbox is the pod that the Tool runs in. It holds no
                  templates.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to the step's Job and pod.
                    maxProperties: 32
                    type: object
                  env:
                    description: Env is as on a container. Values from Secrets are
                      masked in all output.
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
                      properties:
                        name:
                          description: |-
                            Name of the environment variable.
                            May consist of any printable ASCII characters except '='.
                          type: string
                        value:
                          description: |-
                            Variable references $(VAR_NAME) are expanded
                            using the previously defined environment variables in the container and
                            any service environment variables. If a variable cannot be resolved,
                            the reference in the input string will be unchanged. Double $$ are reduced
                            to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                            "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                            Escaped references will never be expanded, regardless of whether the variable
                            exists or not.
                            Defaults to "".
                          type: string
                        valueFrom:
                          description: Source for the environment variable's value.
                            Cannot be used if value is not empty.
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: |-
                                    The key to select from the ConfigMap's Data field.
                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              description: |-
                                Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath
                                    is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the
                                    specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              description: |-
                                FileKeyRef selects a key of the env file.
                                Requires the EnvFiles feature gate to be enabled.
                              properties:
                                key:
                                  description: |-
                                    The key within the env file. An invalid key will prevent the pod from starting.
                                    The keys defined within a source may consist of any printable ASCII characters except '='.
                                    During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                  type: string
                                optional:
                                  default: false
                                  description: |-
                                    Specify whether the file or its key must be defined. If the file or key
                                    does not exist, then the env var is not published.
                                    If optional is set to true and the specified key does not exist,
                                    the environment variable will not be set in the Pod's containers.

                                    If optional is set to false and the specified key does not exist,
                                    an error will be returned during Pod creation.
                                  type: boolean
                                path:
                                  description: |-
                                    The path within the volume from which to select the file.
                                    Must be relative and may not contain the '..' path or start with '..'.
                                  type: string
                                volumeName:
                                  description: The name of the volume mount containing
                                    the env file.
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: |-
                                Selects a resource of the container: only resources limits and requests
                                (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                              properties:
                                containerName:
                                  description: 'Container name: required for volumes,
                                    optional for env vars'
                                  type: string
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Specifies the output format of the
                                    exposed resources, defaults to "1"
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: 'Required: resource to select'
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's
                                namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  image:
                    description: Image is any Linux image. Unset means the toolbox,
                      which includes busybox.
                    maxLength: 512
                    type: string
                  imagePullPolicy:
                    description: ImagePullPolicy is as on a container. Unset means
                      Kubernetes' default.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  imagePullSecrets:
                    description: ImagePullSecrets are as on a pod.
                    items:
                      description: |-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          default: ""
                          description: |-
                            Name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to the step's Job and pod.
                    maxProperties: 32
                    type: object
                  network:
                    description: Network is None, which allows only Unix sockets,
                      or Open. Unset means None.
                    enum:
                    - None
                    - Open
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector is as on a pod.
                    maxProperties: 16
                    type: object
                  priorityClassName:
                    description: PriorityClassName is as on a pod.
                    maxLength: 253
                    type: string
                  resources:
                    description: |-
                      Resources are as on a container, but never unlimited. Unset limits mean 1 CPU and 256Mi;
                      unset requests mean 10m and 16Mi. The install can change those, and all are fitted to the namespace's LimitRanges.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  runAsUser:
                    description: RunAsUser is the user id. Unset means 65532, or on
                      OpenShift the first of the namespace's range.
                    format: int64
                    minimum: 1
                    type: integer
                  runtimeClassName:
                    description: RuntimeClassName selects a stronger runtime, such
                      as gVisor. Unset means the node's default.
                    maxLength: 253
                    type: string
                  sameAccountForTeams:
                    description: |-
                      SameAccountForTeams makes a shared Tool run as that account for every team. Unset gives each team an account of
                      its own, named ACCOUNT.NAMESPACE.
                    type: boolean
                  serviceAccountName:
                    description: ServiceAccountName is the identity whose token is
                      mounted. Unset means no token.
                    maxLength: 253
                    type: string
                  tolerations:
                    description: Tolerations are as on a pod.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  volumes:
                    description: Volumes are mounted read-only. The contents of Secrets
                      are masked in all output.
                    items:
                      description: Volume is a read-only folder in the sandbox.
                      properties:
                        configMap:
                          description: ConfigMap names a ConfigMap.
                          maxLength: 253
                          type: string
                        mountPath:
                          description: MountPath is where the folder appears.
                          maxLength: 256
                          pattern: ^(/[A-Za-z0-9_-][A-Za-z0-9._-]*)+$
                          type: string
                          x-kubernetes-validations:
                          - message: that folder belongs to the sandbox
                            rule: '!self.matches(''^/(reins|workspace|tmp|proc|sys|dev)(/|$)'')'
                        persistentVolumeClaim:
                          description: PersistentVolumeClaim names a claim.
                          maxLength: 253
                          type: string
                        secret:
                          description: Secret names a Secret.
                          maxLength: 253
                          type: string
                      required:
                      - mountPath
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of configMap, secret and persistentVolumeClaim
                        rule: '[has(self.configMap), has(self.secret), has(self.persistentVolumeClaim)].exists_one(set,
                          set)'
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  workspaceSize:
                    description: |-
                      WorkspaceSize bounds /workspace, which is in memory and counts towards that limit. A pod whose /tmp
                      passes the same size is evicted. Unset means 64Mi.
                    maxLength: 16
                    pattern: ^[1-9][0-9]{0,5}(Ki|Mi|Gi)$
                    type: string
                type: object
              script:
                description: |-
                  Script is run by the interpreter, with each argument NAME in the environment variable ARG_NAME, in upper case.
                  It is not a template.
                maxLength: 32768
                type: string
              targetNamespace:
                description: |-
                  TargetNamespace is a template over args for the namespace that a call changes. Approvers need the verb approve there
                  too. Unset means the argument named namespace. Empty means the task's namespace, and text that is no
                  namespace's name means every namespace. A Low risk Tool changes none.
                maxLength: 1024
                type: string
              timeout:
                description: Timeout bounds the command, and the preview and the check
                  each. Unset means 30s, or 60s for a script.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration of at most a year, such as
                    30s, 5m or 1h30m
                  rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    > duration('0s') && duration(self) <= duration('8760h')
              verify:
                description: Verify is a command that runs after the command has succeeded.
                  If it fails, so does the step.
                items:
                  maxLength: 32768
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: the program cannot be a template
                  rule: size(self) == 0 || !self[0].contains('{{')
            required:
            - description
            - risk
            type: object
            x-kubernetes-validations:
            - message: set exactly one of command, script and mcp
              rule: '[has(self.command), has(self.script), has(self.mcp)].exists_one(set,
                set)'
            - message: a High risk Tool always needs approval
              rule: self.risk != 'High' || !has(self.approval) || self.approval !=
                'Never'
            - message: interpreter only applies to script
              rule: '!has(self.interpreter) || has(self.script)'
            - message: 'an MCP server at a url needs sandbox.network: Open'
              rule: '!has(self.mcp) || !has(self.mcp.url) || self.?sandbox.?network.orValue(''None'')
                == ''Open'''
          status:
            default:
              observedGeneration: -1
            description: Status says whether it can be used.
            properties:
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes; -1 before the manager has seen the object.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: models take only names of up to 63 letters, digits and hyphens
            that begin with a letter
          rule: self.metadata.name.matches('^[a-z][a-z0-9-]{0,62}$')
        - message: that name belongs to a built-in step
          rule: '!(self.metadata.name in [''read-output'', ''finish'', ''ask-person''])'
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: reins/templates/config.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: triggers.reins.dev
spec:
  group: reins.dev
  names:
    categories:
    - reins
    kind: Trigger
    listKind: TriggerList
    plural: triggers
    singular: trigger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.alerts.started
      name: Started
      type: integer
    - jsonPath: .status.alerts.folded
      name: Folded
      type: integer
    - jsonPath: .status.alerts.suppressed
      name: Suppressed
      type: integer
    - jsonPath: .status.schedule.nextTime
      name: Next
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Trigger turns alerts or a schedule into tasks, which it owns.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec describes the Trigger.
            properties:
              alertmanager:
                description: Alertmanager takes alerts from Alertmanager or Grafana.
                properties:
                  cooldown:
                    description: |-
                      Cooldown is how long after an incident's task has ended its alerts start no other. Unset means 1h,
                      or 24h for alerts that have been firing ever since. It does not hold back a more severe alert, and a task
                      that failed before it could investigate is tried again sooner.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                  groupBy:
                    description: |-
                      GroupBy lists the labels that tell one incident from another. Unset means every label but the severity
                      and those that only tell replicas apart, with a pod or a Job standing for its workload.
                    items:
                      maxLength: 256
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchers:
                    description: Matchers must all hold for an alert to count. Unset
                      takes every alert.
                    items:
                      description: Matcher tests one label, as in Alertmanager. A
                        missing label counts as empty.
                      properties:
                        matchType:
                          description: MatchType is =, !=, =~ or !~. Unset means =.
                          enum:
                          - =
                          - '!='
                          - =~
                          - '!~'
                          type: string
                        name:
                          description: Name of the label.
                          maxLength: 256
                          minLength: 1
                          type: string
                        value:
                          description: Value is a text, or an RE2 expression that
                            must match the whole label.
                          maxLength: 1024
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  maxQueued:
                    description: |-
                      MaxQueued refuses a new incident, with 503, while this many tasks that are at least as severe wait to start.
                      Tasks queued behind one that waits for a person do not count. Unset means 50.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  maxRunning:
                    description: MaxRunning is how many of the Trigger's tasks run
                      at once, unless task.queue is set. Unset means 5.
                    format: int32
                    minimum: 1
                    type: integer
                  routeBy:
                    description: |-
                      RouteBy sends each alert to the enrolled namespace that the first of these labels names. All other alerts get
                      their task here. It works only in reins-shared. Unset keeps every task in the Trigger's namespace.
                    items:
                      maxLength: 256
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  severities:
                    description: Severities are that label's values, most severe first.
                      Any other ranks last. Unset means critical, error, warning,
                      info.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  severityLabel:
                    description: SeverityLabel is the label that ranks alerts. Unset
                      means severity.
                    maxLength: 256
                    type: string
                  tokenSecretRef:
                    description: TokenSecretRef holds the token that senders must
                      give, as a bearer token or as the password of basic authentication.
                    properties:
                      key:
                        description: Key within the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - key
                    - name
                    type: object
                required:
                - tokenSecretRef
                type: object
              historyLimit:
                description: |-
                  HistoryLimit is how many finished tasks to keep, besides those that hold a cooldown, await a retry or owe a notification.
                  Unset means 50.
                format: int32
                maximum: 10000
                minimum: 1
                type: integer
              schedule:
                description: Schedule creates tasks at set times.
                properties:
                  cron:
                    description: Cron is a five-field cron expression, a word such
                      as @daily, or an interval such as @every 10m.
                    maxLength: 256
                    minLength: 1
                    type: string
                  startingDeadline:
                    description: |-
                      StartingDeadline is how late a run may start. Of the runs missed while the manager was down, only the last
                      is made up for, and only within this time. Unset means 1h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a positive duration of at most a year, such
                        as 30s, 5m or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        > duration('0s') && duration(self) <= duration('8760h')
                  timeZone:
                    description: TimeZone is an IANA name, such as Asia/Shanghai.
                      Unset means UTC.
                    maxLength: 64
                    type: string
                required:
                - cron
                type: object
              suspend:
                description: Suspend stops new tasks. The alerts and runs that it
                  holds back are counted, and not made up for.
                type: boolean
              task:
                description: Task is the spec of the tasks to create. Its input and
                  session may hold {{ expressions }} over alert and alerts.
                properties:
                  about:
                    description: |-
                      About names a task of this namespace that the input asks about. This task sees that one's findings and open
                      requests, and is read-only.
                    maxLength: 253
                    type: string
                  agent:
                    default: default
                    description: |-
                      Agent names the Agent that bounds the task. If the namespace has none of that name, then default, and the name
                      in the namespace's label reins.dev/agent, both mean the shared Agent that the label names.
                    maxLength: 253
                    minLength: 1
                    type: string
                  alerts:
                    description: Alerts are what the task is about. Expressions see
                      them as alerts, and the first as alert.
                    items:
                      description: Alert is one alert, with its secrets masked. Its
                        text is only ever data.
                      properties:
                        annotations:
                          additionalProperties:
                            description: AlertText is a label's or an annotation's
                              value.
                            maxLength: 4096
                            type: string
                          description: Annotations describe it.
                          maxProperties: 64
                          type: object
                        fingerprint:
                          description: Fingerprint is the sender's hash of its labels.
                          maxLength: 64
                          type: string
                        generatorURL:
                          description: GeneratorURL points to its source.
                          maxLength: 2048
                          type: string
                        labels:
                          additionalProperties:
                            description: AlertText is a label's or an annotation's
                              value.
                            maxLength: 4096
                            type: string
                          description: Labels identify the alert.
                          maxProperties: 64
                          type: object
                        startsAt:
                          description: StartsAt is when it began to fire, in RFC 3339.
                          maxLength: 64
                          type: string
                        status:
                          description: Status is firing or resolved.
                          maxLength: 16
                          type: string
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  cancel:
                    description: Cancel ends the task and its running steps. Once
                      seen, setting it back has no effect.
                    type: boolean
                  input:
                    description: Input is the request, in any language.
                    maxLength: 65536
                    type: string
                  limits:
                    description: Limits lower the Agent's limits. Higher values are
                      ignored.
                    properties:
                      maxRounds:
                        description: MaxRounds is the most plans that a task may have,
                          not counting its triage. Unset means 15.
                        format: int32
                        maximum: 500
                        minimum: 1
                        type: integer
                      maxSteps:
                        description: MaxSteps is the most steps that a task may have,
                          not counting Stops. Unset means 100.
                        format: int32
                        maximum: 500
                        minimum: 1
                        type: integer
                      maxTokens:
                        description: MaxTokens is the most input and output tokens
                          that a task may use. Unset means 200000.
                        format: int64
                        minimum: 1
                        type: integer
                      startTimeout:
                        description: |-
                          StartTimeout bounds the wait for a missing Agent, Tool or Secret, and for a pod that is refused or cannot
                          pull its image. A pod that is only slow, or that has no node yet, gets five times as long. Unset means 90s.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a positive duration of at most a year,
                            such as 30s, 5m or 1h30m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) > duration('0s') && duration(self) <=
                            duration('8760h')
                      timeout:
                        description: |-
                          Timeout bounds a task's time, not counting time queued, suspended, or waiting for a person, a child task,
                          what a Tool awaits, an alert to clear or a model that is unavailable. Unset means 30m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a positive duration of at most a year,
                            such as 30s, 5m or 1h30m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) > duration('0s') && duration(self) <=
                            duration('8760h')
                    type: object
                  parent:
                    description: Parent is the task that delegated to this one. Only
                      the manager sets it.
                    properties:
                      depth:
                        description: Depth is 1 for the child of a task that has no
                          parent.
                        format: int32
                        type: integer
                      name:
                        description: Name of the task.
                        maxLength: 253
                        type: string
                      namespace:
                        description: Namespace of the task.
                        maxLength: 63
                        type: string
                      shared:
                        description: Shared is true when spec.agent names an Agent
                          in reins-shared.
                        type: boolean
                      step:
                        description: Step is the parent's Delegate step.
                        maxLength: 63
                        type: string
                      team:
                        description: Team is the namespace of the task at the top
                          of the tree, whose budget pays for all of it.
                        maxLength: 63
                        type: string
                      uid:
                        description: UID of the task. Unset means that it has yet
                          to be created.
                        maxLength: 64
                        type: string
                    required:
                    - depth
                    - name
                    - namespace
                    - step
                    - team
                    type: object
                  plan:
                    description: Plan is a pinned first round. If it reaches a Stop,
                      no model plans anything. Unset leaves it all to the model.
                    items:
                      description: Step is one unit of a plan. Text in args, prompt
                        and message may hold {{ expressions }}.
                      properties:
                        agent:
                          description: Agent is the one of the Agent's delegates that
                            a Delegate asks.
                          maxLength: 63
                          type: string
                        args:
                          description: Args are a ToolCall's arguments. Unset means
                            none.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        conclusion:
                          description: Conclusion is what a Stop says of an investigation.
                            Unset means that the task was none.
                          enum:
                          - CauseFound
                          - NothingWrong
                          - Inconclusive
                          type: string
                        dependsOn:
                          description: DependsOn lists the steps that must succeed
                            first. A step that an expression refers to need not be
                            listed.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 500
                          type: array
                          x-kubernetes-list-type: atomic
                        evidence:
                          description: |-
                            Evidence is what a Stop's answer, or a ToolCall's request for approval, claims to rest on. Only the quotations
                            that stand in their step's output are shown to people.
                          items:
                            description: Evidence is a quotation from a step's output.
                            properties:
                              quote:
                                description: Quote is text from its stdout or stderr.
                                  It is not a template.
                                maxLength: 1000
                                type: string
                              step:
                                description: Step is the id of the step.
                                maxLength: 63
                                type: string
                            required:
                            - quote
                            - step
                            type: object
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                        id:
                          description: ID names the step within its task.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9_][A-Za-z0-9_-]*$
                          type: string
                        message:
                          description: Message is an Ask's or a Delegate's question,
                            or a Stop's answer.
                          maxLength: 65536
                          type: string
                        outcome:
                          description: Outcome is how a Stop ends the task. Unset
                            means Succeeded.
                          enum:
                          - Succeeded
                          - Failed
                          type: string
                        prompt:
                          description: Prompt is what a ModelCall asks the model.
                            The reply becomes the step's stdout.
                          maxLength: 65536
                          type: string
                        reason:
                          description: Reason says why the step is needed. Approvers
                            see it.
                          maxLength: 1024
                          type: string
                        tool:
                          description: Tool is the Tool that a ToolCall runs.
                          maxLength: 63
                          type: string
                        type:
                          description: Type says what the step does.
                          enum:
                          - ToolCall
                          - ModelCall
                          - Condition
                          - Ask
                          - Delegate
                          - Stop
                          type: string
                        when:
                          description: When is a Condition's CEL expression. If it
                            is false, the steps that depend on it are skipped.
                          maxLength: 4096
                          type: string
                      required:
                      - id
                      - type
                      type: object
                      x-kubernetes-validations:
                      - message: a ToolCall needs a tool, and no other step takes
                          one
                        rule: (self.type == 'ToolCall') == has(self.tool)
                      - message: 'a Condition needs when, and no other step takes
                          it: make the step depend on a Condition'
                        rule: (self.type == 'Condition') == has(self.when)
                      - message: a ModelCall needs a prompt, and no other step takes
                          one
                        rule: (self.type == 'ModelCall') == has(self.prompt)
                      - message: an Ask needs a message
                        rule: self.type != 'Ask' || has(self.message)
                      - message: a Delegate needs an agent and a message, and no other
                          step takes an agent
                        rule: (self.type == 'Delegate') == has(self.agent) && (self.type
                          != 'Delegate' || has(self.message))
                    maxItems: 500
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  planOnly:
                    description: PlanOnly stores the first plan and runs none of it.
                    type: boolean
                  priority:
                    description: Priority orders queued tasks, highest first. Unset
                      means 0.
                    format: int32
                    maximum: 1000
                    minimum: -1000
                    type: integer
                  probe:
                    description: Probe starts a pod for each kind that the Tools need,
                      checks that their programs are there, and runs none of them.
                    type: boolean
                  queue:
                    description: Queue caps how many tasks of one group run at once,
                      on top of the Agent's cap.
                    properties:
                      maxRunning:
                        description: MaxRunning is how many of the group's tasks may
                          be running for this one to be among them.
                        format: int32
                        minimum: 1
                        type: integer
                      name:
                        description: Name of the group.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - maxRunning
                    - name
                    type: object
                  readOnly:
                    description: ReadOnly allows only Low risk Tools, to this task
                      and to its children.
                    type: boolean
                  session:
                    description: |-
                      Session makes the task run after, and remember, the Agent's earlier tasks that gave the same name.
                      Unset means no memory.
                    maxLength: 253
                    type: string
                  workspace:
                    description: |-
                      Workspace puts /workspace on a volume claim that lasts as long as the task.
                      Unset carries files between steps as Artifacts, up to 4 MiB.
                    properties:
                      size:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Size of the claim, such as 1Gi.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be above zero, such as 1Gi
                          rule: string(self).matches('^[+]?[0.]*[1-9]')
                      storageClassName:
                        description: StorageClassName is the claim's class. Unset
                          means the cluster's default.
                        maxLength: 253
                        type: string
                    required:
                    - size
                    type: object
                type: object
                x-kubernetes-validations:
                - message: a task needs an input or a plan
                  rule: (has(self.input) && size(self.input) > 0) || (has(self.plan)
                    && size(self.plan) > 0)
            required:
            - task
            type: object
            x-kubernetes-validations:
            - message: set exactly one of alertmanager and schedule
              rule: has(self.alertmanager) != has(self.schedule)
          status:
            default:
              observedGeneration: -1
            description: Status says what it has done.
            properties:
              alerts:
                description: Alerts says what became of the alerts received.
                properties:
                  folded:
                    description: Folded counts the alerts of an incident whose task
                      had not ended.
                    format: int64
                    type: integer
                  refused:
                    description: Refused counts the alerts that the sender was told
                      to send again, because no task could be stored.
                    format: int64
                    type: integer
                  resolved:
                    description: Resolved counts the alerts that had stopped firing.
                    format: int64
                    type: integer
                  started:
                    description: 'Started counts the alerts that started a task: one
                      for each task, not counting those that the Trigger itself tried
                      again.'
                    format: int64
                    type: integer
                  suppressed:
                    description: Suppressed counts the alerts held back by a cooldown
                      or by suspend.
                    format: int64
                    type: integer
                  unmatched:
                    description: Unmatched counts the alerts that the matchers left
                      out.
                    format: int64
                    type: integer
                type: object
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes; -1 before the manager has seen the object.
                format: int64
                type: integer
              schedule:
                description: Schedule says where the schedule stands.
                properties:
                  lastSkip:
                    description: LastSkip says when and why that last happened.
                    type: string
                  lastTask:
                    description: LastTask is that run's task.
                    type: string
                  lastTime:
                    description: LastTime is when the latest run that started was
                      due.
                    format: date-time
                    type: string
                  nextTime:
                    description: NextTime is when the next run is due.
                    format: date-time
                    type: string
                  skipped:
                    description: Skipped counts the times that a due run did not start.
                      One outage counts once.
                    format: int64
                    type: integer
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name labels the Trigger's tasks, so it can have at most 63
            characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-approver
rules:
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  - agents
  - approvals
  - artifacts
  - memories
  - sessions
  - tools
  - triggers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - reins.dev
  resources:
  - approvals
  verbs:
  - create
- apiGroups:
  - reins.dev
  resources:
  - tools
  verbs:
  - approve
- apiGroups:
  - reins.dev
  resources:
  - agents
  verbs:
  - answer
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-on-call
rules:
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  - agents
  - approvals
  - artifacts
  - memories
  - sessions
  - tools
  - triggers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - reins.dev
  resources:
  - agents
  verbs:
  - use
  - answer
- apiGroups:
  - reins.dev
  resources:
  - memories
  - sessions
  verbs:
  - delete
- apiGroups:
  - reins.dev
  resources:
  - approvals
  verbs:
  - create
- apiGroups:
  - reins.dev
  resources:
  - tools
  verbs:
  - approve
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-policy-reader
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - reins-approvals
  - reins-authors
  - reins-manager
  - reins-records
  resources:
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
  verbs:
  - get
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
  name: reins-tool-author
rules:
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  - agents
  - approvals
  - artifacts
  - memories
  - sessions
  - tools
  - triggers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - reins.dev
  resources:
  - agents
  - tools
  - triggers
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - reins.dev
  resources:
  - agents
  - tools
  verbs:
  - use
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: reins-user
rules:
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  - agents
  - approvals
  - artifacts
  - memories
  - sessions
  - tools
  - triggers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - reins.dev
  resources:
  - agents
  verbs:
  - use
- apiGroups:
  - reins.dev
  resources:
  - memories
  - sessions
  verbs:
  - delete
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: reins
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: reins-viewer
rules:
- apiGroups:
  - reins.dev
  resources:
  - agenttasks
  - agents
  - approvals
  - artifacts
  - memories
  - sessions
  - tools
  - triggers
  verbs:
  - get
  - list
  - watch

---
# Source: reins/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-manager
  labels: {app.kubernetes.io/name: reins}
rules:
  - apiGroups:
    - ""
    resources:
    - events
    - limitranges
    - resourcequotas
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - namespaces
    - pods/log
    - secrets
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/attach
    verbs:
    - create
    - get
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - create
    - delete
    - list
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - reins.dev
    resources:
    - agents
    verbs:
    - get
    - list
    - use
    - watch
  - apiGroups:
    - reins.dev
    resources:
    - agents/status
    - approvals/status
    - tools/status
    - triggers/status
    verbs:
    - patch
  - apiGroups:
    - reins.dev
    resources:
    - agenttasks
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - reins.dev
    resources:
    - agenttasks/status
    verbs:
    - patch
    - update
  - apiGroups:
    - reins.dev
    resources:
    - approvals
    verbs:
    - list
    - patch
    - watch
  - apiGroups:
    - reins.dev
    resources:
    - artifacts
    verbs:
    - create
    - deletecollection
    - get
  - apiGroups:
    - reins.dev
    resources:
    - memories
    verbs:
    - create
    - delete
    - get
    - list
    - update
  - apiGroups:
    - reins.dev
    resources:
    - sessions
    verbs:
    - create
    - get
    - update
  - apiGroups:
    - reins.dev
    resources:
    - tools
    verbs:
    - list
    - watch
  - apiGroups:
    - reins.dev
    resources:
    - triggers
    verbs:
    - get
    - list
    - watch
---
# Source: reins/templates/teams.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reins-teams
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch, create, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch, create, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind], resourceNames: ["reins-change-team","reins-cluster-team","reins-git-team","reins-read-team"]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], verbs: [get], resourceNames: [reins-keep]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [create, patch]
    resourceNames: [reins-keep-after-uninstall]
---
# Source: reins/templates/config.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-policy-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: reins-policy-reader
subjects:
- kind: ServiceAccount
  name: reins-manager
  namespace: reins-system
---
# Source: reins/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-manager
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-manager}
subjects:
  - {kind: ServiceAccount, name: reins-manager, namespace: "reins-system"}

---
# Source: reins/templates/teams.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reins-teams
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-teams}
subjects:
  - {kind: ServiceAccount, name: reins-manager, namespace: "reins-system"}

---
# Source: reins/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reins-leader-election
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
# Source: reins/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reins-leader-election
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins-leader-election}
subjects:
  - {kind: ServiceAccount, name: reins-manager, namespace: "reins-system"}
---
# Source: reins/templates/manager.yaml
apiVersion: v1
kind: Service
metadata:
  name: reins-receiver
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
spec:
  selector:
    app.kubernetes.io/name: reins
    reins.dev/shard: ""
  ports:
    - {name: http, port: 80, targetPort: receiver}
---
# Source: reins/templates/manager.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reins-manager
  namespace: "reins-system"
  labels: {app.kubernetes.io/name: reins}
spec:
  replicas: 2
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: reins
      reins.dev/shard: ""
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reins
        reins.dev/shard: ""
    spec:
      serviceAccountName: reins-manager
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: reins
              reins.dev/shard: ""
      containers:
        - name: manager
          image: "reins.invalid/manager:0.1.0"
          args:
            - "--toolbox-image=reins.invalid/toolbox:0.1.0"
            - --leader-elect
            - --leader-election-id=reins-manager
            - "--history-limit=1Gi"
            - "--archive-keep=24h"
            - "--archive-patience=5m"
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: receiver, containerPort: 8082}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-approvals
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec
    name: new-decision
  matchConstraints:
    resourceRules:
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - approvals
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      resourceNames:
      - probe.reins-approvals
      resources:
      - agenttasks
  validations:
  - expression: request.kind.kind == 'Approval'
    message: this name is reserved for probing the policy
    reason: Forbidden
  - expression: request.userInfo.username != 'system:serviceaccount:reins-system:reins-manager'
    message: the manager cannot decide for itself
    reason: Forbidden
  - expression: 'variables.spec.?via.orValue('''') == (variables.bridge ? request.userInfo.username
      : '''')'
    message: spec.via is for the Slack bridge alone, which must put its own name there
    reason: Forbidden
  - expression: variables.bridge || variables.spec.by == request.userInfo.username
    messageExpression: '''spec.by must be your own user name, '' + request.userInfo.username'
    reason: Forbidden
  - expression: variables.bridge || variables.tool == '' || authorizer.group('reins.dev').resource('tools').namespace(request.namespace).name(variables.tool).check('approve').allowed()
    messageExpression: '''you need the verb approve on Tool '' + variables.tool'
    reason: Forbidden
  - expression: 'variables.bridge || variables.target == '''' || authorizer.group(''reins.dev'').resource(''tools'').namespace(variables.target
      == ''*'' ? '''' : variables.target).name(variables.tool).check(''approve'').allowed()'
    messageExpression: '''this step changes '' + (variables.target == ''*'' ? ''any
      namespace'' : ''namespace '' + variables.target) + '', so you need the verb
      approve on Tool '' + variables.tool + (variables.target == ''*'' ? '' in all
      of them'' : '' there too'')'
    reason: Forbidden
  - expression: variables.bridge || variables.tool != '' || authorizer.group('reins.dev').resource('agents').namespace(request.namespace).name(variables.agent).check('answer').allowed()
    messageExpression: '''you need the verb answer on '' + (variables.agent == ''''
      ? ''every Agent, or set spec.agent or spec.tool'' : ''Agent '' + variables.agent)'
    reason: Forbidden
  variables:
  - expression: dyn(object.spec)
    name: spec
  - expression: variables.spec.?tool.orValue('')
    name: tool
  - expression: variables.spec.?agent.orValue('')
    name: agent
  - expression: variables.spec.?targetNamespace.orValue('')
    name: target
  - expression: request.userInfo.username == 'system:serviceaccount:reins-system:reins-slack'
    name: bridge
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-authors
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec || ['reins.dev/trigger',
      'reins.dev/incident', 'reins.dev/routed'].exists(key, object.metadata.?labels[?key]
      != oldObject.metadata.?labels[?key]) || ['reins.dev/resolved', 'reins.dev/firing',
      'reins.dev/received', 'reins.dev/retry', 'reins.dev/pause', 'reins.dev/started-by',
      'reins.dev/cancelled-by', 'reins.dev/verdict', 'reins.dev/verdict-by', 'reins.dev/verdict-comment'].exists(key,
      object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
    name: changes-behaviour
  - expression: '!(request.dryRun && request.kind.kind == ''AgentTask'' && object.metadata.name
      in [''probe.reins-approvals'', ''probe.reins-records'', ''probe.reins-manager''])'
    name: not-another-probe
  matchConstraints:
    resourceRules:
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - agenttasks
      - triggers
      - agents
      - tools
  validations:
  - expression: variables.kind != 'AgentTask' || object.metadata.name != 'probe.reins-authors'
    message: this name is reserved for probing the policy
    reason: Forbidden
  - expression: 'variables.kind != ''AgentTask'' || variables.manager || [''reins.dev/trigger'',
      ''reins.dev/incident'', ''reins.dev/routed''].all(key, object.metadata.?labels[?key].orValue('''')
      == (oldObject == null ? '''' : oldObject.metadata.?labels[?key].orValue('''')))'
    message: only the manager sets the labels reins.dev/trigger, reins.dev/incident
      and reins.dev/routed
    reason: Forbidden
  - expression: '!variables.spec.?task.?parent.hasValue() && (variables.manager ||
      oldObject != null || !variables.spec.?parent.hasValue())'
    message: only the manager sets a task's parent
    reason: Forbidden
  - expression: '!(''started-by'' in variables.signed) || !(''reins.dev/started-by''
      in variables.notes) || oldObject == null && (variables.bridge || variables.notes[''reins.dev/started-by'']
      == request.userInfo.username)'
    messageExpression: '''the annotation reins.dev/started-by can be set only on a
      new task, and only to your own user name, '' + request.userInfo.username'
    reason: Forbidden
  - expression: variables.kind != 'AgentTask' || !('reins.dev/cancelled-by' in variables.notes)
      || !('cancelled-by' in variables.signed || variables.cancels) || variables.cancels
      && (variables.bridge || variables.notes['reins.dev/cancelled-by'] == request.userInfo.username)
    messageExpression: '''the annotation reins.dev/cancelled-by can be set only together
      with spec.cancel, and only to your own user name, '' + request.userInfo.username'
    reason: Forbidden
  - expression: '!variables.signed.exists(key, key.startsWith(''verdict'')) || !(''reins.dev/verdict''
      in variables.notes) || variables.notes[''reins.dev/verdict''] in [''Right'',
      ''Wrong''] && (variables.bridge || variables.notes[?''reins.dev/verdict-by''].orValue('''')
      == request.userInfo.username)'
    messageExpression: '''the annotation reins.dev/verdict must be Right or Wrong,
      and reins.dev/verdict-by your own user name, '' + request.userInfo.username'
    reason: Forbidden
  - expression: variables.kind != 'Tool' || authorizer.group('batch').resource('jobs').namespace(request.namespace).check('create').allowed()
    message: a Tool runs as a Job, so you need the right to create Jobs in this namespace
    reason: Forbidden
  - expression: variables.count <= 0 || variables.checks[0].check(variables.needs[0][0]).allowed()
    messageExpression: string(variables.needs[0][4])
    reason: Forbidden
  - expression: variables.count <= 1 || variables.checks[1].check(variables.needs[1][0]).allowed()
    messageExpression: string(variables.needs[1][4])
    reason: Forbidden
  - expression: variables.count <= 2 || variables.checks[2].check(variables.needs[2][0]).allowed()
    messageExpression: string(variables.needs[2][4])
    reason: Forbidden
  - expression: variables.count <= 3 || variables.checks[3].check(variables.needs[3][0]).allowed()
    messageExpression: string(variables.needs[3][4])
    reason: Forbidden
  - expression: variables.count <= 4 || variables.checks[4].check(variables.needs[4][0]).allowed()
    messageExpression: string(variables.needs[4][4])
    reason: Forbidden
  - expression: variables.count <= 5 || variables.checks[5].check(variables.needs[5][0]).allowed()
    messageExpression: string(variables.needs[5][4])
    reason: Forbidden
  - expression: variables.count <= 6 || variables.checks[6].check(variables.needs[6][0]).allowed()
    messageExpression: string(variables.needs[6][4])
    reason: Forbidden
  - expression: variables.count <= 7 || variables.checks[7].check(variables.needs[7][0]).allowed()
    messageExpression: string(variables.needs[7][4])
    reason: Forbidden
  - expression: variables.count <= 8 || variables.checks[8].check(variables.needs[8][0]).allowed()
    messageExpression: string(variables.needs[8][4])
    reason: Forbidden
  - expression: variables.count <= 9 || variables.checks[9].check(variables.needs[9][0]).allowed()
    messageExpression: string(variables.needs[9][4])
    reason: Forbidden
  - expression: variables.count <= 10 || variables.checks[10].check(variables.needs[10][0]).allowed()
    messageExpression: string(variables.needs[10][4])
    reason: Forbidden
  - expression: variables.count <= 11 || variables.checks[11].check(variables.needs[11][0]).allowed()
    messageExpression: string(variables.needs[11][4])
    reason: Forbidden
  - expression: variables.count <= 12 || variables.checks[12].check(variables.needs[12][0]).allowed()
    messageExpression: string(variables.needs[12][4])
    reason: Forbidden
  - expression: variables.count <= 13 || variables.checks[13].check(variables.needs[13][0]).allowed()
    messageExpression: string(variables.needs[13][4])
    reason: Forbidden
  - expression: variables.count <= 14 || variables.checks[14].check(variables.needs[14][0]).allowed()
    messageExpression: string(variables.needs[14][4])
    reason: Forbidden
  - expression: variables.count <= 15 || variables.checks[15].check(variables.needs[15][0]).allowed()
    messageExpression: string(variables.needs[15][4])
    reason: Forbidden
  - expression: variables.count <= 16 || variables.checks[16].check(variables.needs[16][0]).allowed()
    messageExpression: string(variables.needs[16][4])
    reason: Forbidden
  - expression: variables.count <= 17 || variables.checks[17].check(variables.needs[17][0]).allowed()
    messageExpression: string(variables.needs[17][4])
    reason: Forbidden
  - expression: variables.count <= 18 || variables.checks[18].check(variables.needs[18][0]).allowed()
    messageExpression: string(variables.needs[18][4])
    reason: Forbidden
  - expression: variables.count <= 19 || variables.checks[19].check(variables.needs[19][0]).allowed()
    messageExpression: string(variables.needs[19][4])
    reason: Forbidden
  - expression: variables.count <= 20 || variables.checks[20].check(variables.needs[20][0]).allowed()
    messageExpression: string(variables.needs[20][4])
    reason: Forbidden
  - expression: variables.count <= 21 || variables.checks[21].check(variables.needs[21][0]).allowed()
    messageExpression: string(variables.needs[21][4])
    reason: Forbidden
  - expression: variables.count <= 22 || variables.checks[22].check(variables.needs[22][0]).allowed()
    messageExpression: string(variables.needs[22][4])
    reason: Forbidden
  - expression: variables.count <= 23 || variables.checks[23].check(variables.needs[23][0]).allowed()
    messageExpression: string(variables.needs[23][4])
    reason: Forbidden
  - expression: size(variables.delegates) + size(variables.tools) <= 24 || variables.everyTool
    message: only 24 Tools and delegates can be checked by name, so for more you need
      the verb use on every Tool in this namespace
    reason: Forbidden
  - expression: variables.count <= 24 || size(variables.secrets) == 0 || variables.everySecret
    message: only 24 Tools and Secrets can be checked by name, so for more you need
      the right to read every Secret in this namespace
    reason: Forbidden
  variables:
  - expression: request.kind.kind
    name: kind
  - expression: dyn(object.spec)
    name: spec
  - expression: request.userInfo.username == 'system:serviceaccount:reins-system:reins-manager'
    name: manager
  - expression: request.userInfo.username == 'system:serviceaccount:reins-system:reins-slack'
    name: bridge
  - expression: object.metadata.?annotations.orValue({})
    name: notes
  - expression: '[''started-by'', ''cancelled-by'', ''verdict'', ''verdict-by'', ''verdict-comment''].filter(key,
      variables.kind == ''AgentTask'' && variables.notes[?(''reins.dev/'' + key)].orValue('''')
      != (oldObject == null ? '''' : oldObject.metadata.?annotations[?(''reins.dev/''
      + key)].orValue('''')))'
    name: signed
  - expression: variables.spec.?cancel.orValue(false) && (oldObject == null || !dyn(oldObject.spec).?cancel.orValue(false))
    name: cancels
  - expression: 'variables.kind == ''AgentTask'' && variables.bridge ? [] : variables.kind
      == ''AgentTask'' ? [variables.spec.agent] : variables.kind == ''Trigger'' ?
      [variables.spec.task.agent] : []'
    name: agents
  - expression: variables.spec.?delegates.orValue([])
    name: delegates
  - expression: variables.spec.?tools.orValue([])
    name: tools
  - expression: '[variables.spec.?model.orValue({}), variables.spec.?fallbackModel.orValue({}),
      variables.spec.?alertmanager.orValue({})] + variables.spec.?notifications.orValue([]).map(n,
      has(n.slack) ? n.slack : n.webhook)'
    name: endpoints
  - expression: variables.endpoints.map(e, e.?headers.orValue([]).filter(h, has(h.secretRef)).map(h,
      h.secretRef.name)) + [[], [], [], [], [], [], [], []]
    name: headers
  - expression: variables.endpoints.filter(e, has(e.apiKeySecretRef)).map(e, e.apiKeySecretRef.name)
      + variables.endpoints.filter(e, has(e.tokenSecretRef)).map(e, e.tokenSecretRef.name)
      + variables.endpoints.filter(e, has(e.urlSecretRef)).map(e, e.urlSecretRef.name)
      + variables.headers[0] + variables.headers[1] + variables.headers[3] + variables.headers[4]
      + variables.headers[5] + variables.headers[6] + variables.headers[7] + variables.headers[8]
      + variables.headers[9] + variables.headers[10] + variables.spec.?sandbox.?env.orValue([]).filter(e,
      e.?valueFrom.?secretKeyRef.hasValue()).map(e, e.valueFrom.secretKeyRef.?name.orValue(''))
      + variables.spec.?sandbox.?volumes.orValue([]).filter(v, has(v.secret)).map(v,
      v.secret) + variables.spec.?sandbox.?imagePullSecrets.orValue([]).map(s, s.?name.orValue(''))
    name: secrets
  - expression: variables.delegates.map(d, ['use', 'reins.dev', 'agents', string(d.?agent.orValue(d.name)),
      'you need the verb use on Agent ' + string(d.?agent.orValue(d.name)) + ' in
      namespace ' + string(d.?namespace.orValue(request.namespace)), string(d.?namespace.orValue(request.namespace))])
      + variables.agents.map(n, ['use', 'reins.dev', 'agents', string(n), 'you need
      the verb use on Agent ' + string(n), request.namespace]) + variables.tools.map(n,
      ['use', 'reins.dev', 'tools', string(n), 'you need the verb use on Tool ' +
      string(n), request.namespace]) + variables.secrets.map(n, ['get', '', 'secrets',
      string(n), 'you need the right to read Secret ' + string(n), request.namespace])
    name: needs
  - expression: authorizer.group('reins.dev').resource('tools').namespace(request.namespace).check('use').allowed()
    name: everyTool
  - expression: authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    name: everySecret
  - expression: variables.needs.map(n, authorizer.group(n[1]).resource(n[2]).namespace(n[5]).name(n[3]))
    name: checks
  - expression: size(variables.needs)
    name: count
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-keep
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - apiextensions.k8s.io
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - customresourcedefinitions
  validations:
  - expression: '!oldObject.metadata.name.endsWith(''.reins.dev'') || oldObject.metadata.?labels[?''reins.dev/delete-objects''].orValue('''')
      == ''true'''
    message: this CRD is kept, so that your objects are. The rest of an uninstall
      goes ahead. To delete it with all of its objects, first give it the label reins.dev/delete-objects=true
    reason: Forbidden
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-links
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      resources:
      - slacklinks
  validations:
  - expression: '!request.userInfo.username.startsWith(''system:'')'
    message: only a person can link a Slack account
    reason: Forbidden
  - expression: variables.user.username == variables.caller.username && variables.user.?uid.orValue('')
      == variables.caller.?uid.orValue('') && variables.user.?groups.orValue([]).all(group,
      group in variables.caller.?groups.orValue([])) && size(variables.extra) == size(variables.callerExtra)
      && variables.extra.all(key, key in variables.callerExtra && variables.extra[key]
      == variables.callerExtra[key])
    message: spec.user must be your own identity, as kubectl auth whoami prints it
    reason: Forbidden
  variables:
  - expression: dyn(object.spec.user)
    name: user
  - expression: dyn(request.userInfo)
    name: caller
  - expression: variables.user.?extra.orValue({})
    name: extra
  - expression: variables.caller.?extra.orValue({})
    name: callerExtra
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-manager
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:reins-system:reins-manager'
      || request.kind.kind == 'AgentTask'
    name: the-manager
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - CONNECT
      resources:
      - pods/attach
    - apiGroups:
      - batch
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - jobs
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - CREATE
      - DELETE
      resources:
      - serviceaccounts
    - apiGroups:
      - rbac.authorization.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - DELETE
      resources:
      - rolebindings
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      resourceNames:
      - probe.reins-manager
      resources:
      - agenttasks
  validations:
  - expression: request.kind.kind != 'AgentTask'
    message: this name is reserved for probing the policy
    reason: Forbidden
  - expression: request.kind.kind in ['ServiceAccount', 'RoleBinding'] || variables.name.startsWith('reins-step-')
    message: the manager may touch only Jobs and pods named reins-step-*
    reason: Forbidden
  - expression: request.kind.kind != 'ServiceAccount' || request.namespace == 'reins-shared'
      && variables.name.contains('.')
    message: the manager may touch only the service accounts of teams, named ACCOUNT.NAMESPACE
      in reins-shared
    reason: Forbidden
  - expression: request.kind.kind != 'RoleBinding' || variables.name.endsWith('-team')
      && (request.operation == 'DELETE' || namespaceObject.metadata.?labels[?'reins.dev/agent'].orValue('')
      != '' && dyn(object).roleRef.kind == 'ClusterRole' && dyn(object).roleRef.name
      == variables.name && dyn(object).subjects.all(s, s.kind == 'ServiceAccount'
      && s.namespace == 'reins-shared' && s.name == variables.name.substring(0, size(variables.name)
      - 5) + '.' + request.namespace) && authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').name(variables.name).check('bind').allowed())
    message: the manager may bind only the roles listed in shared.roles and those
      of the built-in sets, to a team's own account in its enrolled namespace
    reason: Forbidden
  variables:
  - expression: 'request.operation == ''CONNECT'' ? request.name : request.operation
      == ''DELETE'' ? oldObject.metadata.name : object.metadata.name'
    name: name
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-records
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username != 'system:serviceaccount:reins-system:reins-manager'
      || (request.kind.kind == 'AgentTask' && request.operation == 'CREATE')
    name: not-the-manager
  matchConstraints:
    resourceRules:
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - UPDATE
      resources:
      - '*/status'
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - sessions
      - memories
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - artifacts
    - apiGroups:
      - reins.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      resourceNames:
      - probe.reins-records
      resources:
      - agenttasks
  validations:
  - expression: request.kind.kind != 'AgentTask' || request.operation != 'CREATE'
    message: this name is reserved for probing the policy
    reason: Forbidden
  - expression: request.?subResource.orValue('') != 'status'
    message: only the manager writes status
    reason: Forbidden
  - expression: request.operation == 'DELETE' || (request.operation == 'UPDATE' &&
      variables.collector && object.spec == oldObject.spec)
    message: only the manager writes Sessions, Memories and Artifacts
    reason: Forbidden
  - expression: request.operation != 'DELETE' || variables.collector || !has(oldObject.metadata.ownerReferences)
    message: 'an Artifact is part of its task''s record: delete the task'
    reason: Forbidden
  variables:
  - expression: request.userInfo.username == 'system:kube-controller-manager' || request.userInfo.username.startsWith('system:serviceaccount:kube-system:')
    name: collector
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-teams
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
      - key: reins.dev/agent
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - namespaces
      - namespaces/status
      - namespaces/finalize
  validations:
  - expression: variables.agent == '' || oldObject != null && variables.agent == oldObject.metadata.?labels[?'reins.dev/agent'].orValue('')
      || authorizer.group('reins.dev').resource('agents').namespace('reins-shared').name(variables.agent).check('use').allowed()
    messageExpression: '''to enrol a namespace, you need the verb use on Agent ''
      + variables.agent + '' in reins-shared'''
    reason: Forbidden
  variables:
  - expression: object.metadata.?labels[?'reins.dev/agent'].orValue('')
    name: agent
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-approvals
spec:
  policyName: reins-approvals
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-authors
spec:
  policyName: reins-authors
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-keep
spec:
  policyName: reins-keep
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-links
spec:
  policyName: reins-links
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-manager
spec:
  policyName: reins-manager
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-records
spec:
  policyName: reins-records
  validationActions:
  - Deny
---
# Source: reins/templates/config.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: reins
  name: reins-teams
spec:
  policyName: reins-teams
  validationActions:
  - Deny
