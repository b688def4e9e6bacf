# Copied from config/crd/bases/reins.dev_slacklinks.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
