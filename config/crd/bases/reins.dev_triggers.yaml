---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
