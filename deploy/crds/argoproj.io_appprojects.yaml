---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: appprojects.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AppProject
    listKind: AppProjectList
    plural: appprojects
    shortNames:
    - appproj
    - appprojs
    singular: appproject
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: AppProject limits what its Applications may deploy, from where
          and to where.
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
            description: AppProjectSpec holds a project's limits.
            properties:
              clusterResourceBlacklist:
                description: ClusterResourceBlacklist forbids cluster-scoped kinds.
                items:
                  description: ClusterResourceRestrictionItem matches cluster-scoped
                    objects by pattern.
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      description: Name matches every name when empty.
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              clusterResourceWhitelist:
                description: ClusterResourceWhitelist permits cluster-scoped kinds;
                  none when empty.
                items:
                  description: ClusterResourceRestrictionItem matches cluster-scoped
                    objects by pattern.
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      description: Name matches every name when empty.
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              description:
                maxLength: 255
                type: string
              destinationServiceAccounts:
                items:
                  description: ApplicationDestinationServiceAccount names the account
                    to impersonate at a destination.
                  properties:
                    defaultServiceAccount:
                      type: string
                    namespace:
                      type: string
                    server:
                      type: string
                  required:
                  - defaultServiceAccount
                  - server
                  type: object
                type: array
              destinations:
                description: Destinations are patterns of permitted clusters and namespaces;
                  a leading ! forbids.
                items:
                  description: ApplicationDestination is a cluster and a namespace
                    in it.
                  properties:
                    name:
                      description: Name is the cluster's registered name. Set this
                        or Server.
                      type: string
                    namespace:
                      description: Namespace is given to namespaced objects that name
                        none.
                      type: string
                    server:
                      description: Server is the URL of the cluster's API. Set this
                        or Name.
                      type: string
                  type: object
                type: array
              namespaceResourceBlacklist:
                description: NamespaceResourceBlacklist forbids namespaced kinds.
                items:
                  description: |-
                    GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                    concepts during lookup stages without having partially valid types
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              namespaceResourceWhitelist:
                description: 'NamespaceResourceWhitelist permits namespaced kinds:
                  all when absent, none when empty.'
                items:
                  description: |-
                    GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                    concepts during lookup stages without having partially valid types
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              orphanedResources:
                description: OrphanedResourcesMonitorSettings asks for a report of
                  objects that belong to no app.
                properties:
                  ignore:
                    items:
                      description: OrphanedResourceKey matches objects to leave out
                        of that report.
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                      type: object
                    type: array
                  warn:
                    type: boolean
                type: object
              permitOnlyProjectScopedClusters:
                description: PermitOnlyProjectScopedClusters forbids clusters that
                  are not the project's own.
                type: boolean
              roles:
                items:
                  description: ProjectRole grants rights within a project to groups
                    and tokens.
                  properties:
                    description:
                      type: string
                    groups:
                      items:
                        type: string
                      type: array
                    jwtTokens:
                      items:
                        description: JWTToken records a token issued for a role. Times
                          are Unix seconds.
                        properties:
                          exp:
                            format: int64
                            type: integer
                          iat:
                            format: int64
                            type: integer
                          id:
                            type: string
                        required:
                        - iat
                        type: object
                      type: array
                    name:
                      type: string
                    policies:
                      items:
                        type: string
                      type: array
                  required:
                  - name
                  type: object
                type: array
              signatureKeys:
                description: SignatureKeys are the keys that may sign commits. SourceIntegrity
                  succeeds it.
                items:
                  description: SignatureKey names a GnuPG key.
                  properties:
                    keyID:
                      type: string
                  required:
                  - keyID
                  type: object
                type: array
              sourceIntegrity:
                description: SourceIntegrity says how a project's sources are verified.
                properties:
                  git:
                    description: SourceIntegrityGit holds the policies for Git sources.
                    properties:
                      policies:
                        items:
                          description: SourceIntegrityGitPolicy requires signatures
                            in some repositories.
                          properties:
                            gpg:
                              description: SourceIntegrityGitPolicyGPG says which
                                commits must be signed, and by which keys.
                              properties:
                                keys:
                                  items:
                                    type: string
                                  type: array
                                mode:
                                  description: SourceIntegrityGitPolicyGPGMode says
                                    how much of the history is verified.
                                  type: string
                              required:
                              - keys
                              - mode
                              type: object
                            repos:
                              items:
                                description: SourceIntegrityGitPolicyRepo is a pattern
                                  of repositories.
                                properties:
                                  url:
                                    type: string
                                required:
                                - url
                                type: object
                              type: array
                          required:
                          - gpg
                          - repos
                          type: object
                        type: array
                    required:
                    - policies
                    type: object
                required:
                - git
                type: object
              sourceNamespaces:
                description: SourceNamespaces are the other namespaces whose Applications
                  may use the project.
                items:
                  type: string
                type: array
              sourceRepos:
                description: SourceRepos are patterns of permitted repositories; a
                  leading ! forbids.
                items:
                  type: string
                type: array
              syncWindows:
                description: SyncWindows is a list of sync windows.
                items:
                  description: SyncWindow is a recurring time in which syncs are allowed
                    or denied.
                  properties:
                    andOperator:
                      description: UseAndOperator makes an app match all the lists
                        that are set, not just one.
                      type: boolean
                    applications:
                      items:
                        type: string
                      type: array
                    clusters:
                      items:
                        type: string
                      type: array
                    description:
                      type: string
                    duration:
                      type: string
                    kind:
                      description: Kind is allow or deny.
                      type: string
                    manualSync:
                      description: ManualSync lets manual syncs through.
                      type: boolean
                    namespaces:
                      items:
                        type: string
                      type: array
                    schedule:
                      description: Schedule is the cron expression of the window's
                        start.
                      type: string
                    syncOverrun:
                      description: SyncOverrun lets a sync that has begun finish.
                      type: boolean
                    timeZone:
                      type: string
                  type: object
                type: array
            type: object
          status:
            description: AppProjectStatus records a project's tokens.
            properties:
              jwtTokensByRole:
                additionalProperties:
                  description: JWTTokens holds the tokens of one role.
                  properties:
                    items:
                      items:
                        description: JWTToken records a token issued for a role. Times
                          are Unix seconds.
                        properties:
                          exp:
                            format: int64
                            type: integer
                          iat:
                            format: int64
                            type: integer
                          id:
                            type: string
                        required:
                        - iat
                        type: object
                      type: array
                  type: object
                type: object
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
