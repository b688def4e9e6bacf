---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
