# Copied from config/crd/bases/reins.dev_tools.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
