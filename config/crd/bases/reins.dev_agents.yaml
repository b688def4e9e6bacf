---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
