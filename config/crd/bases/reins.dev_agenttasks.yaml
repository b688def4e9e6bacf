---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
