# Copied from config/crd/bases/reins.dev_sessions.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
