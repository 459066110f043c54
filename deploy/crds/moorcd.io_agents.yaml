---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: agents.moorcd.io
spec:
  group: moorcd.io
  names:
    kind: Agent
    listKind: AgentList
    plural: agents
    singular: agent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.environment
      name: Environment
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Agent is a Moor in another cluster that takes apps from this one, its hub. Apps name it in spec.destination, and its labels
          are those of that destination. Only those in the control namespace count.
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
            description: AgentSpec is what the hub's users say about an agent.
            properties:
              environment:
                description: Environment groups agents, for instance dev or prod.
                pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$
                type: string
              localProject:
                description: LocalProject is the hub's project in which the apps that
                  were made in the agent's cluster are shown. The default is default.
                type: string
              shareCredentials:
                description: ShareCredentials has the hub send the logins of those
                  repositories that the agent's apps name.
                type: boolean
            type: object
          status:
            description: AgentStatus is written by the hub. What admits an agent is
              here and not in the spec, so that no manifest can set it.
            properties:
              attached:
                description: Attached says that Argo CD syncs the agent's apps.
                type: boolean
              checks:
                items:
                  description: AgentCheck is one part of an agent's health.
                  properties:
                    cause:
                      description: Cause and Remedy are set unless it passes.
                      type: string
                    name:
                      type: string
                    remedy:
                      type: string
                    result:
                      enum:
                      - Pass
                      - Warn
                      - Fail
                      type: string
                  required:
                  - name
                  - result
                  type: object
                type: array
              enrolment:
                description: Enrolment is set while a token can be redeemed.
                properties:
                  digest:
                    type: string
                  expires:
                    format: date-time
                    type: string
                required:
                - digest
                - expires
                type: object
              imageDigest:
                description: ImageDigest is that of the image which the agent runs,
                  if it is installed by digest and may read its Deployment.
                type: string
              key:
                description: Key is set while the agent may connect.
                properties:
                  public:
                    format: byte
                    type: string
                  since:
                    format: date-time
                    type: string
                required:
                - public
                - since
                type: object
              kubernetes:
                type: string
              protocol:
                description: Protocol is the version that the two have agreed on.
                format: int32
                type: integer
              refusal:
                description: 'Refusal is set while the hub turns away someone who
                  has that key: a copy of the agent, or a version that it cannot speak
                  with.'
                properties:
                  cause:
                    description: Cause and Remedy are set unless it passes.
                    type: string
                  name:
                    type: string
                  remedy:
                    type: string
                  result:
                    enum:
                    - Pass
                    - Warn
                    - Fail
                    type: string
                required:
                - name
                - result
                type: object
              settings:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: Settings has a digest of each key's value, by the name
                  of its ConfigMap.
                type: object
              since:
                description: Since is when the state began. For a disconnected or
                  revoked agent it is when the hub last heard of it, and so the date
                  of all that it has reported.
                format: date-time
                type: string
              state:
                description: AgentState says whether an agent is in touch with its
                  hub.
                type: string
              upgrade:
                description: Upgrade is the last one that was asked for.
                properties:
                  by:
                    description: By is who asked for it. It is empty for an automatic
                      one.
                    type: string
                  digest:
                    description: Digest names the image. The agent takes it from the
                      repository that it is installed from.
                    type: string
                  id:
                    type: string
                  message:
                    type: string
                  phase:
                    description: UpgradePhase says how far an upgrade has got.
                    type: string
                  since:
                    format: date-time
                    type: string
                  until:
                    description: Until is the last moment at which it may begin.
                    format: date-time
                    type: string
                required:
                - digest
                - id
                - phase
                - since
                - until
                type: object
              version:
                description: Version is Moor's.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: the name must be a DNS label other than in-cluster
          rule: self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')
            && self.metadata.name != 'in-cluster'
    served: true
    storage: true
    subresources:
      status: {}
