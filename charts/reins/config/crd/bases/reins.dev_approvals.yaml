# Copied from config/crd/bases/reins.dev_approvals.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
