# Copied from config/crd/bases/reins.dev_artifacts.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
