---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applications.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Application
    listKind: ApplicationList
    plural: applications
    shortNames:
    - app
    - apps
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.sync.status
      name: Sync Status
      type: string
    - jsonPath: .status.health.status
      name: Health Status
      type: string
    - jsonPath: .status.sync.revision
      name: Revision
      priority: 10
      type: string
    - jsonPath: .spec.project
      name: Project
      priority: 10
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Application says what to deploy, from where, and to which cluster.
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
          operation:
            description: Operation asks for a sync. The controller removes it once
              it has taken it up.
            properties:
              info:
                items:
                  description: Info is a named note.
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              initiatedBy:
                description: OperationInitiator is who asked for an operation.
                properties:
                  automated:
                    type: boolean
                  username:
                    type: string
                type: object
              retry:
                description: RetryStrategy says how often a failed sync is tried again.
                properties:
                  backoff:
                    description: Backoff is the growing wait between retries.
                    properties:
                      duration:
                        description: 'Duration is the first wait: seconds, or a duration
                          such as 2m.'
                        type: string
                      factor:
                        description: Factor multiplies the wait after each failure.
                        format: int64
                        type: integer
                      maxDuration:
                        description: MaxDuration caps the wait.
                        type: string
                    type: object
                  limit:
                    description: Limit is the number of retries; a negative one never
                      stops.
                    format: int64
                    type: integer
                  refresh:
                    description: Refresh makes a retry use the newest revision.
                    type: boolean
                type: object
              sync:
                description: SyncOperation is a request to sync.
                properties:
                  autoHealAttemptsCount:
                    description: SelfHealAttemptsCount counts self-heals in a row.
                    format: int64
                    type: integer
                  dryRun:
                    description: DryRun checks the changes without making them.
                    type: boolean
                  manifests:
                    description: Manifests are synced in place of the source's.
                    items:
                      type: string
                    type: array
                  prune:
                    description: Prune deletes objects that left the source.
                    type: boolean
                  resources:
                    description: Resources keeps the sync to these objects.
                    items:
                      description: SyncOperationResource names an object of a partial
                        sync.
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  revision:
                    description: Revision overrides the source's target revision.
                    type: string
                  revisions:
                    description: Revisions holds one revision for each source.
                    items:
                      type: string
                    type: array
                  source:
                    description: Source overrides the app's source, as in a rollback.
                    properties:
                      chart:
                        description: Chart names a chart in a Helm repository.
                        type: string
                      directory:
                        description: ApplicationSourceDirectory says which files of
                          a plain folder are read.
                        properties:
                          exclude:
                            description: Exclude is a glob of files to leave out.
                            type: string
                          include:
                            description: Include is a glob of the only files to read.
                            type: string
                          jsonnet:
                            description: ApplicationSourceJsonnet holds the inputs
                              of Jsonnet files.
                            properties:
                              extVars:
                                description: ExtVars are read with std.extVar.
                                items:
                                  description: JsonnetVar is one input of a Jsonnet
                                    file.
                                  properties:
                                    code:
                                      description: Code makes Value an expression
                                        instead of a string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              libs:
                                description: Libs are import folders, relative to
                                  the repository's root.
                                items:
                                  type: string
                                type: array
                              tlas:
                                description: TLAs are the arguments of a top-level
                                  function.
                                items:
                                  description: JsonnetVar is one input of a Jsonnet
                                    file.
                                  properties:
                                    code:
                                      description: Code makes Value an expression
                                        instead of a string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                            type: object
                          recurse:
                            description: Recurse reads subfolders too.
                            type: boolean
                        type: object
                      helm:
                        description: ApplicationSourceHelm says how a chart is rendered.
                        properties:
                          apiVersions:
                            description: APIVersions overrides the cluster's list
                              of APIs.
                            items:
                              type: string
                            type: array
                          fileParameters:
                            description: FileParameters are set as with --set-file.
                            items:
                              description: HelmFileParameter sets one value to the
                                contents of a file.
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            description: IgnoreMissingValueFiles skips value files
                              that do not exist.
                            type: boolean
                          kubeVersion:
                            description: KubeVersion overrides the cluster's version.
                            type: string
                          namespace:
                            description: Namespace is the release's namespace; the
                              destination's when empty.
                            type: string
                          parameters:
                            description: Parameters are set last, as with --set.
                            items:
                              description: HelmParameter sets one value.
                              properties:
                                forceString:
                                  description: ForceString keeps Value a string, as
                                    with --set-string.
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            description: PassCredentials sends the repository's credentials
                              to other hosts too.
                            type: boolean
                          releaseName:
                            description: ReleaseName defaults to the app's name.
                            type: string
                          skipCrds:
                            description: SkipCrds leaves out the chart's crds folder.
                            type: boolean
                          skipSchemaValidation:
                            description: SkipSchemaValidation does not check values
                              against the chart's schema.
                            type: boolean
                          skipTests:
                            description: SkipTests leaves out the chart's tests.
                            type: boolean
                          valueFiles:
                            description: ValueFiles are merged in order over the chart's
                              own values.
                            items:
                              type: string
                            type: array
                          values:
                            description: Values is YAML text, merged over ValueFiles.
                            type: string
                          valuesObject:
                            description: ValuesObject takes the place of Values when
                              set.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            description: Version is Helm's major version, such as
                              v3.
                            type: string
                        type: object
                      kustomize:
                        description: ApplicationSourceKustomize holds edits made to
                          a kustomization before it is built.
                        properties:
                          apiVersions:
                            description: APIVersions overrides the cluster's list
                              of APIs for inflated charts.
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            description: CommonAnnotationsEnvsubst expands build variables
                              in annotation values.
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            description: ForceCommonAnnotations lets CommonAnnotations
                              replace the kustomization's own.
                            type: boolean
                          forceCommonLabels:
                            description: ForceCommonLabels lets CommonLabels replace
                              the kustomization's own.
                            type: boolean
                          ignoreMissingComponents:
                            description: IgnoreMissingComponents skips components
                              that do not exist.
                            type: boolean
                          images:
                            description: KustomizeImages is a list of image overrides.
                            items:
                              description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                              type: string
                            type: array
                          kubeVersion:
                            description: KubeVersion overrides the cluster's version
                              for inflated charts.
                            type: string
                          labelIncludeTemplates:
                            description: LabelIncludeTemplates puts CommonLabels in
                              templates despite LabelWithoutSelector.
                            type: boolean
                          labelWithoutSelector:
                            description: LabelWithoutSelector keeps CommonLabels out
                              of selectors and templates.
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            description: KustomizePatches is a list of patches.
                            items:
                              description: KustomizePatch is a strategic merge or
                                JSON patch, in a file or inline.
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  description: KustomizeSelector picks the objects
                                    to patch.
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            description: KustomizeReplicas is a list of replica overrides.
                            items:
                              description: KustomizeReplica overrides the replica
                                count of the named workload.
                              properties:
                                count:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Count is a number, quoted or not.
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                          version:
                            description: Version names a configured release of Kustomize.
                            type: string
                        type: object
                      name:
                        description: Name is a label for people.
                        type: string
                      path:
                        description: Path is the folder to render.
                        type: string
                      plugin:
                        description: ApplicationSourcePlugin hands rendering to a
                          config management plugin.
                        properties:
                          env:
                            description: Env is a list of environment variables.
                            items:
                              description: EnvEntry is one environment variable.
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            description: ApplicationSourcePluginParameters is a list
                              of plugin parameters.
                            items:
                              description: ApplicationSourcePluginParameter is a named
                                string, map or list. An empty value differs from an
                                absent one.
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      ref:
                        description: Ref lets other sources read this one's files
                          as $ref/path.
                        type: string
                      repoURL:
                        description: RepoURL is the address of a Git, Helm or OCI
                          repository.
                        type: string
                      tagPrefix:
                        description: TagPrefix keeps a semver range to the tags that
                          start with it.
                        type: string
                      targetRevision:
                        description: TargetRevision is a branch, tag, commit or semver
                          range; HEAD when empty.
                        type: string
                    required:
                    - repoURL
                    type: object
                  sources:
                    description: Sources overrides the app's sources.
                    items:
                      description: ApplicationSource is a place in a repository and
                        the way to render it.
                      properties:
                        chart:
                          description: Chart names a chart in a Helm repository.
                          type: string
                        directory:
                          description: ApplicationSourceDirectory says which files
                            of a plain folder are read.
                          properties:
                            exclude:
                              description: Exclude is a glob of files to leave out.
                              type: string
                            include:
                              description: Include is a glob of the only files to
                                read.
                              type: string
                            jsonnet:
                              description: ApplicationSourceJsonnet holds the inputs
                                of Jsonnet files.
                              properties:
                                extVars:
                                  description: ExtVars are read with std.extVar.
                                  items:
                                    description: JsonnetVar is one input of a Jsonnet
                                      file.
                                    properties:
                                      code:
                                        description: Code makes Value an expression
                                          instead of a string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                libs:
                                  description: Libs are import folders, relative to
                                    the repository's root.
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  description: TLAs are the arguments of a top-level
                                    function.
                                  items:
                                    description: JsonnetVar is one input of a Jsonnet
                                      file.
                                    properties:
                                      code:
                                        description: Code makes Value an expression
                                          instead of a string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              description: Recurse reads subfolders too.
                              type: boolean
                          type: object
                        helm:
                          description: ApplicationSourceHelm says how a chart is rendered.
                          properties:
                            apiVersions:
                              description: APIVersions overrides the cluster's list
                                of APIs.
                              items:
                                type: string
                              type: array
                            fileParameters:
                              description: FileParameters are set as with --set-file.
                              items:
                                description: HelmFileParameter sets one value to the
                                  contents of a file.
                                properties:
                                  name:
                                    type: string
                                  path:
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              description: IgnoreMissingValueFiles skips value files
                                that do not exist.
                              type: boolean
                            kubeVersion:
                              description: KubeVersion overrides the cluster's version.
                              type: string
                            namespace:
                              description: Namespace is the release's namespace; the
                                destination's when empty.
                              type: string
                            parameters:
                              description: Parameters are set last, as with --set.
                              items:
                                description: HelmParameter sets one value.
                                properties:
                                  forceString:
                                    description: ForceString keeps Value a string,
                                      as with --set-string.
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              description: PassCredentials sends the repository's
                                credentials to other hosts too.
                              type: boolean
                            releaseName:
                              description: ReleaseName defaults to the app's name.
                              type: string
                            skipCrds:
                              description: SkipCrds leaves out the chart's crds folder.
                              type: boolean
                            skipSchemaValidation:
                              description: SkipSchemaValidation does not check values
                                against the chart's schema.
                              type: boolean
                            skipTests:
                              description: SkipTests leaves out the chart's tests.
                              type: boolean
                            valueFiles:
                              description: ValueFiles are merged in order over the
                                chart's own values.
                              items:
                                type: string
                              type: array
                            values:
                              description: Values is YAML text, merged over ValueFiles.
                              type: string
                            valuesObject:
                              description: ValuesObject takes the place of Values
                                when set.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              description: Version is Helm's major version, such as
                                v3.
                              type: string
                          type: object
                        kustomize:
                          description: ApplicationSourceKustomize holds edits made
                            to a kustomization before it is built.
                          properties:
                            apiVersions:
                              description: APIVersions overrides the cluster's list
                                of APIs for inflated charts.
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                            commonAnnotationsEnvsubst:
                              description: CommonAnnotationsEnvsubst expands build
                                variables in annotation values.
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              type: object
                            components:
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              description: ForceCommonAnnotations lets CommonAnnotations
                                replace the kustomization's own.
                              type: boolean
                            forceCommonLabels:
                              description: ForceCommonLabels lets CommonLabels replace
                                the kustomization's own.
                              type: boolean
                            ignoreMissingComponents:
                              description: IgnoreMissingComponents skips components
                                that do not exist.
                              type: boolean
                            images:
                              description: KustomizeImages is a list of image overrides.
                              items:
                                description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                                type: string
                              type: array
                            kubeVersion:
                              description: KubeVersion overrides the cluster's version
                                for inflated charts.
                              type: string
                            labelIncludeTemplates:
                              description: LabelIncludeTemplates puts CommonLabels
                                in templates despite LabelWithoutSelector.
                              type: boolean
                            labelWithoutSelector:
                              description: LabelWithoutSelector keeps CommonLabels
                                out of selectors and templates.
                              type: boolean
                            namePrefix:
                              type: string
                            nameSuffix:
                              type: string
                            namespace:
                              type: string
                            patches:
                              description: KustomizePatches is a list of patches.
                              items:
                                description: KustomizePatch is a strategic merge or
                                  JSON patch, in a file or inline.
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    type: object
                                  patch:
                                    type: string
                                  path:
                                    type: string
                                  target:
                                    description: KustomizeSelector picks the objects
                                      to patch.
                                    properties:
                                      annotationSelector:
                                        type: string
                                      group:
                                        type: string
                                      kind:
                                        type: string
                                      labelSelector:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                      version:
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              description: KustomizeReplicas is a list of replica
                                overrides.
                              items:
                                description: KustomizeReplica overrides the replica
                                  count of the named workload.
                                properties:
                                  count:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Count is a number, quoted or not.
                                    x-kubernetes-int-or-string: true
                                  name:
                                    type: string
                                required:
                                - count
                                - name
                                type: object
                              type: array
                            version:
                              description: Version names a configured release of Kustomize.
                              type: string
                          type: object
                        name:
                          description: Name is a label for people.
                          type: string
                        path:
                          description: Path is the folder to render.
                          type: string
                        plugin:
                          description: ApplicationSourcePlugin hands rendering to
                            a config management plugin.
                          properties:
                            env:
                              description: Env is a list of environment variables.
                              items:
                                description: EnvEntry is one environment variable.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            name:
                              type: string
                            parameters:
                              description: ApplicationSourcePluginParameters is a
                                list of plugin parameters.
                              items:
                                description: ApplicationSourcePluginParameter is a
                                  named string, map or list. An empty value differs
                                  from an absent one.
                                properties:
                                  array:
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  string:
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          description: Ref lets other sources read this one's files
                            as $ref/path.
                          type: string
                        repoURL:
                          description: RepoURL is the address of a Git, Helm or OCI
                            repository.
                          type: string
                        tagPrefix:
                          description: TagPrefix keeps a semver range to the tags
                            that start with it.
                          type: string
                        targetRevision:
                          description: TargetRevision is a branch, tag, commit or
                            semver range; HEAD when empty.
                          type: string
                      required:
                      - repoURL
                      type: object
                    type: array
                  syncOptions:
                    description: SyncOptions is a list of Name=value settings.
                    items:
                      type: string
                    type: array
                  syncStrategy:
                    description: SyncStrategy chooses between a sync with hooks, the
                      default, and one without.
                    properties:
                      apply:
                        description: SyncStrategyApply syncs without hooks.
                        properties:
                          force:
                            description: Force deletes and recreates an object that
                              cannot be updated.
                            type: boolean
                        type: object
                      hook:
                        description: SyncStrategyHook syncs with hooks.
                        properties:
                          force:
                            description: Force deletes and recreates an object that
                              cannot be updated.
                            type: boolean
                        type: object
                    type: object
                type: object
            type: object
          spec:
            description: ApplicationSpec is what the user wants of an Application.
            properties:
              destination:
                description: Destination is where the objects go.
                properties:
                  name:
                    description: Name is the cluster's registered name. Set this or
                      Server.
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
              ignoreDifferences:
                description: IgnoreDifferences lists fields that do not count as drift.
                items:
                  description: ResourceIgnoreDifferences picks objects, and the fields
                    of them that are not drift.
                  properties:
                    group:
                      type: string
                    jqPathExpressions:
                      description: JQPathExpressions picks fields by jq path.
                      items:
                        type: string
                      type: array
                    jsonPointers:
                      description: JSONPointers picks fields by RFC 6901 pointer.
                      items:
                        type: string
                      type: array
                    kind:
                      type: string
                    managedFieldsManagers:
                      description: ManagedFieldsManagers picks the fields that these
                        managers own.
                      items:
                        type: string
                      type: array
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              info:
                description: Info holds notes for people.
                items:
                  description: Info is a named note.
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              project:
                description: Project names the AppProject that limits this app.
                type: string
              revisionHistoryLimit:
                description: RevisionHistoryLimit is how many past syncs the status
                  keeps; 10 when unset.
                format: int64
                type: integer
              source:
                description: Source is where the manifests come from. It is ignored
                  when Sources is set.
                properties:
                  chart:
                    description: Chart names a chart in a Helm repository.
                    type: string
                  directory:
                    description: ApplicationSourceDirectory says which files of a
                      plain folder are read.
                    properties:
                      exclude:
                        description: Exclude is a glob of files to leave out.
                        type: string
                      include:
                        description: Include is a glob of the only files to read.
                        type: string
                      jsonnet:
                        description: ApplicationSourceJsonnet holds the inputs of
                          Jsonnet files.
                        properties:
                          extVars:
                            description: ExtVars are read with std.extVar.
                            items:
                              description: JsonnetVar is one input of a Jsonnet file.
                              properties:
                                code:
                                  description: Code makes Value an expression instead
                                    of a string.
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          libs:
                            description: Libs are import folders, relative to the
                              repository's root.
                            items:
                              type: string
                            type: array
                          tlas:
                            description: TLAs are the arguments of a top-level function.
                            items:
                              description: JsonnetVar is one input of a Jsonnet file.
                              properties:
                                code:
                                  description: Code makes Value an expression instead
                                    of a string.
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                        type: object
                      recurse:
                        description: Recurse reads subfolders too.
                        type: boolean
                    type: object
                  helm:
                    description: ApplicationSourceHelm says how a chart is rendered.
                    properties:
                      apiVersions:
                        description: APIVersions overrides the cluster's list of APIs.
                        items:
                          type: string
                        type: array
                      fileParameters:
                        description: FileParameters are set as with --set-file.
                        items:
                          description: HelmFileParameter sets one value to the contents
                            of a file.
                          properties:
                            name:
                              type: string
                            path:
                              type: string
                          type: object
                        type: array
                      ignoreMissingValueFiles:
                        description: IgnoreMissingValueFiles skips value files that
                          do not exist.
                        type: boolean
                      kubeVersion:
                        description: KubeVersion overrides the cluster's version.
                        type: string
                      namespace:
                        description: Namespace is the release's namespace; the destination's
                          when empty.
                        type: string
                      parameters:
                        description: Parameters are set last, as with --set.
                        items:
                          description: HelmParameter sets one value.
                          properties:
                            forceString:
                              description: ForceString keeps Value a string, as with
                                --set-string.
                              type: boolean
                            name:
                              type: string
                            value:
                              type: string
                          type: object
                        type: array
                      passCredentials:
                        description: PassCredentials sends the repository's credentials
                          to other hosts too.
                        type: boolean
                      releaseName:
                        description: ReleaseName defaults to the app's name.
                        type: string
                      skipCrds:
                        description: SkipCrds leaves out the chart's crds folder.
                        type: boolean
                      skipSchemaValidation:
                        description: SkipSchemaValidation does not check values against
                          the chart's schema.
                        type: boolean
                      skipTests:
                        description: SkipTests leaves out the chart's tests.
                        type: boolean
                      valueFiles:
                        description: ValueFiles are merged in order over the chart's
                          own values.
                        items:
                          type: string
                        type: array
                      values:
                        description: Values is YAML text, merged over ValueFiles.
                        type: string
                      valuesObject:
                        description: ValuesObject takes the place of Values when set.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        description: Version is Helm's major version, such as v3.
                        type: string
                    type: object
                  kustomize:
                    description: ApplicationSourceKustomize holds edits made to a
                      kustomization before it is built.
                    properties:
                      apiVersions:
                        description: APIVersions overrides the cluster's list of APIs
                          for inflated charts.
                        items:
                          type: string
                        type: array
                      commonAnnotations:
                        additionalProperties:
                          type: string
                        type: object
                      commonAnnotationsEnvsubst:
                        description: CommonAnnotationsEnvsubst expands build variables
                          in annotation values.
                        type: boolean
                      commonLabels:
                        additionalProperties:
                          type: string
                        type: object
                      components:
                        items:
                          type: string
                        type: array
                      forceCommonAnnotations:
                        description: ForceCommonAnnotations lets CommonAnnotations
                          replace the kustomization's own.
                        type: boolean
                      forceCommonLabels:
                        description: ForceCommonLabels lets CommonLabels replace the
                          kustomization's own.
                        type: boolean
                      ignoreMissingComponents:
                        description: IgnoreMissingComponents skips components that
                          do not exist.
                        type: boolean
                      images:
                        description: KustomizeImages is a list of image overrides.
                        items:
                          description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                          type: string
                        type: array
                      kubeVersion:
                        description: KubeVersion overrides the cluster's version for
                          inflated charts.
                        type: string
                      labelIncludeTemplates:
                        description: LabelIncludeTemplates puts CommonLabels in templates
                          despite LabelWithoutSelector.
                        type: boolean
                      labelWithoutSelector:
                        description: LabelWithoutSelector keeps CommonLabels out of
                          selectors and templates.
                        type: boolean
                      namePrefix:
                        type: string
                      nameSuffix:
                        type: string
                      namespace:
                        type: string
                      patches:
                        description: KustomizePatches is a list of patches.
                        items:
                          description: KustomizePatch is a strategic merge or JSON
                            patch, in a file or inline.
                          properties:
                            options:
                              additionalProperties:
                                type: boolean
                              type: object
                            patch:
                              type: string
                            path:
                              type: string
                            target:
                              description: KustomizeSelector picks the objects to
                                patch.
                              properties:
                                annotationSelector:
                                  type: string
                                group:
                                  type: string
                                kind:
                                  type: string
                                labelSelector:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                                version:
                                  type: string
                              type: object
                          type: object
                        type: array
                      replicas:
                        description: KustomizeReplicas is a list of replica overrides.
                        items:
                          description: KustomizeReplica overrides the replica count
                            of the named workload.
                          properties:
                            count:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Count is a number, quoted or not.
                              x-kubernetes-int-or-string: true
                            name:
                              type: string
                          required:
                          - count
                          - name
                          type: object
                        type: array
                      version:
                        description: Version names a configured release of Kustomize.
                        type: string
                    type: object
                  name:
                    description: Name is a label for people.
                    type: string
                  path:
                    description: Path is the folder to render.
                    type: string
                  plugin:
                    description: ApplicationSourcePlugin hands rendering to a config
                      management plugin.
                    properties:
                      env:
                        description: Env is a list of environment variables.
                        items:
                          description: EnvEntry is one environment variable.
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      name:
                        type: string
                      parameters:
                        description: ApplicationSourcePluginParameters is a list of
                          plugin parameters.
                        items:
                          description: ApplicationSourcePluginParameter is a named
                            string, map or list. An empty value differs from an absent
                            one.
                          properties:
                            array:
                              items:
                                type: string
                              type: array
                            map:
                              additionalProperties:
                                type: string
                              type: object
                            name:
                              type: string
                            string:
                              type: string
                          type: object
                        type: array
                    type: object
                  ref:
                    description: Ref lets other sources read this one's files as $ref/path.
                    type: string
                  repoURL:
                    description: RepoURL is the address of a Git, Helm or OCI repository.
                    type: string
                  tagPrefix:
                    description: TagPrefix keeps a semver range to the tags that start
                      with it.
                    type: string
                  targetRevision:
                    description: TargetRevision is a branch, tag, commit or semver
                      range; HEAD when empty.
                    type: string
                required:
                - repoURL
                type: object
              sourceHydrator:
                description: SourceHydrator renders into a branch and syncs from there.
                properties:
                  drySource:
                    description: DrySource is the source to render.
                    properties:
                      directory:
                        description: ApplicationSourceDirectory says which files of
                          a plain folder are read.
                        properties:
                          exclude:
                            description: Exclude is a glob of files to leave out.
                            type: string
                          include:
                            description: Include is a glob of the only files to read.
                            type: string
                          jsonnet:
                            description: ApplicationSourceJsonnet holds the inputs
                              of Jsonnet files.
                            properties:
                              extVars:
                                description: ExtVars are read with std.extVar.
                                items:
                                  description: JsonnetVar is one input of a Jsonnet
                                    file.
                                  properties:
                                    code:
                                      description: Code makes Value an expression
                                        instead of a string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              libs:
                                description: Libs are import folders, relative to
                                  the repository's root.
                                items:
                                  type: string
                                type: array
                              tlas:
                                description: TLAs are the arguments of a top-level
                                  function.
                                items:
                                  description: JsonnetVar is one input of a Jsonnet
                                    file.
                                  properties:
                                    code:
                                      description: Code makes Value an expression
                                        instead of a string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                            type: object
                          recurse:
                            description: Recurse reads subfolders too.
                            type: boolean
                        type: object
                      helm:
                        description: ApplicationSourceHelm says how a chart is rendered.
                        properties:
                          apiVersions:
                            description: APIVersions overrides the cluster's list
                              of APIs.
                            items:
                              type: string
                            type: array
                          fileParameters:
                            description: FileParameters are set as with --set-file.
                            items:
                              description: HelmFileParameter sets one value to the
                                contents of a file.
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            description: IgnoreMissingValueFiles skips value files
                              that do not exist.
                            type: boolean
                          kubeVersion:
                            description: KubeVersion overrides the cluster's version.
                            type: string
                          namespace:
                            description: Namespace is the release's namespace; the
                              destination's when empty.
                            type: string
                          parameters:
                            description: Parameters are set last, as with --set.
                            items:
                              description: HelmParameter sets one value.
                              properties:
                                forceString:
                                  description: ForceString keeps Value a string, as
                                    with --set-string.
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            description: PassCredentials sends the repository's credentials
                              to other hosts too.
                            type: boolean
                          releaseName:
                            description: ReleaseName defaults to the app's name.
                            type: string
                          skipCrds:
                            description: SkipCrds leaves out the chart's crds folder.
                            type: boolean
                          skipSchemaValidation:
                            description: SkipSchemaValidation does not check values
                              against the chart's schema.
                            type: boolean
                          skipTests:
                            description: SkipTests leaves out the chart's tests.
                            type: boolean
                          valueFiles:
                            description: ValueFiles are merged in order over the chart's
                              own values.
                            items:
                              type: string
                            type: array
                          values:
                            description: Values is YAML text, merged over ValueFiles.
                            type: string
                          valuesObject:
                            description: ValuesObject takes the place of Values when
                              set.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            description: Version is Helm's major version, such as
                              v3.
                            type: string
                        type: object
                      kustomize:
                        description: ApplicationSourceKustomize holds edits made to
                          a kustomization before it is built.
                        properties:
                          apiVersions:
                            description: APIVersions overrides the cluster's list
                              of APIs for inflated charts.
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            description: CommonAnnotationsEnvsubst expands build variables
                              in annotation values.
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            description: ForceCommonAnnotations lets CommonAnnotations
                              replace the kustomization's own.
                            type: boolean
                          forceCommonLabels:
                            description: ForceCommonLabels lets CommonLabels replace
                              the kustomization's own.
                            type: boolean
                          ignoreMissingComponents:
                            description: IgnoreMissingComponents skips components
                              that do not exist.
                            type: boolean
                          images:
                            description: KustomizeImages is a list of image overrides.
                            items:
                              description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                              type: string
                            type: array
                          kubeVersion:
                            description: KubeVersion overrides the cluster's version
                              for inflated charts.
                            type: string
                          labelIncludeTemplates:
                            description: LabelIncludeTemplates puts CommonLabels in
                              templates despite LabelWithoutSelector.
                            type: boolean
                          labelWithoutSelector:
                            description: LabelWithoutSelector keeps CommonLabels out
                              of selectors and templates.
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            description: KustomizePatches is a list of patches.
                            items:
                              description: KustomizePatch is a strategic merge or
                                JSON patch, in a file or inline.
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  description: KustomizeSelector picks the objects
                                    to patch.
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            description: KustomizeReplicas is a list of replica overrides.
                            items:
                              description: KustomizeReplica overrides the replica
                                count of the named workload.
                              properties:
                                count:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Count is a number, quoted or not.
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                          version:
                            description: Version names a configured release of Kustomize.
                            type: string
                        type: object
                      path:
                        type: string
                      plugin:
                        description: ApplicationSourcePlugin hands rendering to a
                          config management plugin.
                        properties:
                          env:
                            description: Env is a list of environment variables.
                            items:
                              description: EnvEntry is one environment variable.
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            description: ApplicationSourcePluginParameters is a list
                              of plugin parameters.
                            items:
                              description: ApplicationSourcePluginParameter is a named
                                string, map or list. An empty value differs from an
                                absent one.
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      repoURL:
                        type: string
                      targetRevision:
                        type: string
                    required:
                    - path
                    - repoURL
                    - targetRevision
                    type: object
                  hydrateTo:
                    description: HydrateTo is a branch that takes the commits in place
                      of the synced one.
                    properties:
                      targetBranch:
                        type: string
                    required:
                    - targetBranch
                    type: object
                  syncSource:
                    description: SyncSource is the branch and folder that hold the
                      rendered manifests.
                    properties:
                      path:
                        description: Path may not be the repository's root.
                        minLength: 1
                        pattern: ^.{2,}|[^./]$
                        type: string
                      repoURL:
                        type: string
                      targetBranch:
                        type: string
                    required:
                    - path
                    - targetBranch
                    type: object
                required:
                - drySource
                - syncSource
                type: object
              sources:
                description: Sources lists several sources whose objects are combined.
                items:
                  description: ApplicationSource is a place in a repository and the
                    way to render it.
                  properties:
                    chart:
                      description: Chart names a chart in a Helm repository.
                      type: string
                    directory:
                      description: ApplicationSourceDirectory says which files of
                        a plain folder are read.
                      properties:
                        exclude:
                          description: Exclude is a glob of files to leave out.
                          type: string
                        include:
                          description: Include is a glob of the only files to read.
                          type: string
                        jsonnet:
                          description: ApplicationSourceJsonnet holds the inputs of
                            Jsonnet files.
                          properties:
                            extVars:
                              description: ExtVars are read with std.extVar.
                              items:
                                description: JsonnetVar is one input of a Jsonnet
                                  file.
                                properties:
                                  code:
                                    description: Code makes Value an expression instead
                                      of a string.
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            libs:
                              description: Libs are import folders, relative to the
                                repository's root.
                              items:
                                type: string
                              type: array
                            tlas:
                              description: TLAs are the arguments of a top-level function.
                              items:
                                description: JsonnetVar is one input of a Jsonnet
                                  file.
                                properties:
                                  code:
                                    description: Code makes Value an expression instead
                                      of a string.
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                          type: object
                        recurse:
                          description: Recurse reads subfolders too.
                          type: boolean
                      type: object
                    helm:
                      description: ApplicationSourceHelm says how a chart is rendered.
                      properties:
                        apiVersions:
                          description: APIVersions overrides the cluster's list of
                            APIs.
                          items:
                            type: string
                          type: array
                        fileParameters:
                          description: FileParameters are set as with --set-file.
                          items:
                            description: HelmFileParameter sets one value to the contents
                              of a file.
                            properties:
                              name:
                                type: string
                              path:
                                type: string
                            type: object
                          type: array
                        ignoreMissingValueFiles:
                          description: IgnoreMissingValueFiles skips value files that
                            do not exist.
                          type: boolean
                        kubeVersion:
                          description: KubeVersion overrides the cluster's version.
                          type: string
                        namespace:
                          description: Namespace is the release's namespace; the destination's
                            when empty.
                          type: string
                        parameters:
                          description: Parameters are set last, as with --set.
                          items:
                            description: HelmParameter sets one value.
                            properties:
                              forceString:
                                description: ForceString keeps Value a string, as
                                  with --set-string.
                                type: boolean
                              name:
                                type: string
                              value:
                                type: string
                            type: object
                          type: array
                        passCredentials:
                          description: PassCredentials sends the repository's credentials
                            to other hosts too.
                          type: boolean
                        releaseName:
                          description: ReleaseName defaults to the app's name.
                          type: string
                        skipCrds:
                          description: SkipCrds leaves out the chart's crds folder.
                          type: boolean
                        skipSchemaValidation:
                          description: SkipSchemaValidation does not check values
                            against the chart's schema.
                          type: boolean
                        skipTests:
                          description: SkipTests leaves out the chart's tests.
                          type: boolean
                        valueFiles:
                          description: ValueFiles are merged in order over the chart's
                            own values.
                          items:
                            type: string
                          type: array
                        values:
                          description: Values is YAML text, merged over ValueFiles.
                          type: string
                        valuesObject:
                          description: ValuesObject takes the place of Values when
                            set.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: Version is Helm's major version, such as v3.
                          type: string
                      type: object
                    kustomize:
                      description: ApplicationSourceKustomize holds edits made to
                        a kustomization before it is built.
                      properties:
                        apiVersions:
                          description: APIVersions overrides the cluster's list of
                            APIs for inflated charts.
                          items:
                            type: string
                          type: array
                        commonAnnotations:
                          additionalProperties:
                            type: string
                          type: object
                        commonAnnotationsEnvsubst:
                          description: CommonAnnotationsEnvsubst expands build variables
                            in annotation values.
                          type: boolean
                        commonLabels:
                          additionalProperties:
                            type: string
                          type: object
                        components:
                          items:
                            type: string
                          type: array
                        forceCommonAnnotations:
                          description: ForceCommonAnnotations lets CommonAnnotations
                            replace the kustomization's own.
                          type: boolean
                        forceCommonLabels:
                          description: ForceCommonLabels lets CommonLabels replace
                            the kustomization's own.
                          type: boolean
                        ignoreMissingComponents:
                          description: IgnoreMissingComponents skips components that
                            do not exist.
                          type: boolean
                        images:
                          description: KustomizeImages is a list of image overrides.
                          items:
                            description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                            type: string
                          type: array
                        kubeVersion:
                          description: KubeVersion overrides the cluster's version
                            for inflated charts.
                          type: string
                        labelIncludeTemplates:
                          description: LabelIncludeTemplates puts CommonLabels in
                            templates despite LabelWithoutSelector.
                          type: boolean
                        labelWithoutSelector:
                          description: LabelWithoutSelector keeps CommonLabels out
                            of selectors and templates.
                          type: boolean
                        namePrefix:
                          type: string
                        nameSuffix:
                          type: string
                        namespace:
                          type: string
                        patches:
                          description: KustomizePatches is a list of patches.
                          items:
                            description: KustomizePatch is a strategic merge or JSON
                              patch, in a file or inline.
                            properties:
                              options:
                                additionalProperties:
                                  type: boolean
                                type: object
                              patch:
                                type: string
                              path:
                                type: string
                              target:
                                description: KustomizeSelector picks the objects to
                                  patch.
                                properties:
                                  annotationSelector:
                                    type: string
                                  group:
                                    type: string
                                  kind:
                                    type: string
                                  labelSelector:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                  version:
                                    type: string
                                type: object
                            type: object
                          type: array
                        replicas:
                          description: KustomizeReplicas is a list of replica overrides.
                          items:
                            description: KustomizeReplica overrides the replica count
                              of the named workload.
                            properties:
                              count:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Count is a number, quoted or not.
                                x-kubernetes-int-or-string: true
                              name:
                                type: string
                            required:
                            - count
                            - name
                            type: object
                          type: array
                        version:
                          description: Version names a configured release of Kustomize.
                          type: string
                      type: object
                    name:
                      description: Name is a label for people.
                      type: string
                    path:
                      description: Path is the folder to render.
                      type: string
                    plugin:
                      description: ApplicationSourcePlugin hands rendering to a config
                        management plugin.
                      properties:
                        env:
                          description: Env is a list of environment variables.
                          items:
                            description: EnvEntry is one environment variable.
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                            required:
                            - name
                            - value
                            type: object
                          type: array
                        name:
                          type: string
                        parameters:
                          description: ApplicationSourcePluginParameters is a list
                            of plugin parameters.
                          items:
                            description: ApplicationSourcePluginParameter is a named
                              string, map or list. An empty value differs from an
                              absent one.
                            properties:
                              array:
                                items:
                                  type: string
                                type: array
                              map:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              string:
                                type: string
                            type: object
                          type: array
                      type: object
                    ref:
                      description: Ref lets other sources read this one's files as
                        $ref/path.
                      type: string
                    repoURL:
                      description: RepoURL is the address of a Git, Helm or OCI repository.
                      type: string
                    tagPrefix:
                      description: TagPrefix keeps a semver range to the tags that
                        start with it.
                      type: string
                    targetRevision:
                      description: TargetRevision is a branch, tag, commit or semver
                        range; HEAD when empty.
                      type: string
                  required:
                  - repoURL
                  type: object
                type: array
              syncPolicy:
                description: SyncPolicy says when and how to sync.
                properties:
                  automated:
                    description: Automated syncs without being asked.
                    properties:
                      allowEmpty:
                        description: AllowEmpty permits pruning every object of the
                          app.
                        type: boolean
                      enabled:
                        description: Enabled turns automatic sync off when false;
                          unset means on.
                        type: boolean
                      prune:
                        description: Prune deletes objects that left the source.
                        type: boolean
                      selfHeal:
                        description: SelfHeal undoes changes made in the cluster.
                        type: boolean
                    type: object
                  managedNamespaceMetadata:
                    description: ManagedNamespaceMetadata goes on the namespace that
                      CreateNamespace=true makes.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  retry:
                    description: Retry repeats a sync that failed.
                    properties:
                      backoff:
                        description: Backoff is the growing wait between retries.
                        properties:
                          duration:
                            description: 'Duration is the first wait: seconds, or
                              a duration such as 2m.'
                            type: string
                          factor:
                            description: Factor multiplies the wait after each failure.
                            format: int64
                            type: integer
                          maxDuration:
                            description: MaxDuration caps the wait.
                            type: string
                        type: object
                      limit:
                        description: Limit is the number of retries; a negative one
                          never stops.
                        format: int64
                        type: integer
                      refresh:
                        description: Refresh makes a retry use the newest revision.
                        type: boolean
                    type: object
                  syncOptions:
                    description: SyncOptions apply to every sync of the app.
                    items:
                      type: string
                    type: array
                type: object
            required:
            - destination
            - project
            type: object
          status:
            description: ApplicationStatus is what the controller last saw and did.
            properties:
              conditions:
                description: Conditions lists current errors and warnings.
                items:
                  description: ApplicationCondition is an error or warning about an
                    app.
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    type:
                      description: 'ApplicationConditionType names a condition. Tools
                        tell its severity by its ending: Error or Warning.'
                      type: string
                  required:
                  - message
                  - type
                  type: object
                type: array
              controllerNamespace:
                type: string
              health:
                description: AppHealthStatus is the health of a whole app.
                properties:
                  lastTransitionTime:
                    format: date-time
                    type: string
                  message:
                    type: string
                  status:
                    description: HealthStatusCode says how well an object or an app
                      is doing.
                    type: string
                type: object
              history:
                description: History lists past syncs, oldest first.
                items:
                  description: RevisionHistory is one past sync.
                  properties:
                    deployStartedAt:
                      format: date-time
                      type: string
                    deployedAt:
                      format: date-time
                      type: string
                    id:
                      format: int64
                      type: integer
                    initiatedBy:
                      description: OperationInitiator is who asked for an operation.
                      properties:
                        automated:
                          type: boolean
                        username:
                          type: string
                      type: object
                    revision:
                      type: string
                    revisions:
                      items:
                        type: string
                      type: array
                    source:
                      description: ApplicationSource is a place in a repository and
                        the way to render it.
                      properties:
                        chart:
                          description: Chart names a chart in a Helm repository.
                          type: string
                        directory:
                          description: ApplicationSourceDirectory says which files
                            of a plain folder are read.
                          properties:
                            exclude:
                              description: Exclude is a glob of files to leave out.
                              type: string
                            include:
                              description: Include is a glob of the only files to
                                read.
                              type: string
                            jsonnet:
                              description: ApplicationSourceJsonnet holds the inputs
                                of Jsonnet files.
                              properties:
                                extVars:
                                  description: ExtVars are read with std.extVar.
                                  items:
                                    description: JsonnetVar is one input of a Jsonnet
                                      file.
                                    properties:
                                      code:
                                        description: Code makes Value an expression
                                          instead of a string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                libs:
                                  description: Libs are import folders, relative to
                                    the repository's root.
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  description: TLAs are the arguments of a top-level
                                    function.
                                  items:
                                    description: JsonnetVar is one input of a Jsonnet
                                      file.
                                    properties:
                                      code:
                                        description: Code makes Value an expression
                                          instead of a string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              description: Recurse reads subfolders too.
                              type: boolean
                          type: object
                        helm:
                          description: ApplicationSourceHelm says how a chart is rendered.
                          properties:
                            apiVersions:
                              description: APIVersions overrides the cluster's list
                                of APIs.
                              items:
                                type: string
                              type: array
                            fileParameters:
                              description: FileParameters are set as with --set-file.
                              items:
                                description: HelmFileParameter sets one value to the
                                  contents of a file.
                                properties:
                                  name:
                                    type: string
                                  path:
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              description: IgnoreMissingValueFiles skips value files
                                that do not exist.
                              type: boolean
                            kubeVersion:
                              description: KubeVersion overrides the cluster's version.
                              type: string
                            namespace:
                              description: Namespace is the release's namespace; the
                                destination's when empty.
                              type: string
                            parameters:
                              description: Parameters are set last, as with --set.
                              items:
                                description: HelmParameter sets one value.
                                properties:
                                  forceString:
                                    description: ForceString keeps Value a string,
                                      as with --set-string.
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              description: PassCredentials sends the repository's
                                credentials to other hosts too.
                              type: boolean
                            releaseName:
                              description: ReleaseName defaults to the app's name.
                              type: string
                            skipCrds:
                              description: SkipCrds leaves out the chart's crds folder.
                              type: boolean
                            skipSchemaValidation:
                              description: SkipSchemaValidation does not check values
                                against the chart's schema.
                              type: boolean
                            skipTests:
                              description: SkipTests leaves out the chart's tests.
                              type: boolean
                            valueFiles:
                              description: ValueFiles are merged in order over the
                                chart's own values.
                              items:
                                type: string
                              type: array
                            values:
                              description: Values is YAML text, merged over ValueFiles.
                              type: string
                            valuesObject:
                              description: ValuesObject takes the place of Values
                                when set.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              description: Version is Helm's major version, such as
                                v3.
                              type: string
                          type: object
                        kustomize:
                          description: ApplicationSourceKustomize holds edits made
                            to a kustomization before it is built.
                          properties:
                            apiVersions:
                              description: APIVersions overrides the cluster's list
                                of APIs for inflated charts.
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                            commonAnnotationsEnvsubst:
                              description: CommonAnnotationsEnvsubst expands build
                                variables in annotation values.
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              type: object
                            components:
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              description: ForceCommonAnnotations lets CommonAnnotations
                                replace the kustomization's own.
                              type: boolean
                            forceCommonLabels:
                              description: ForceCommonLabels lets CommonLabels replace
                                the kustomization's own.
                              type: boolean
                            ignoreMissingComponents:
                              description: IgnoreMissingComponents skips components
                                that do not exist.
                              type: boolean
                            images:
                              description: KustomizeImages is a list of image overrides.
                              items:
                                description: 'KustomizeImage overrides an image: [old=]name[:tag|@digest].'
                                type: string
                              type: array
                            kubeVersion:
                              description: KubeVersion overrides the cluster's version
                                for inflated charts.
                              type: string
                            labelIncludeTemplates:
                              description: LabelIncludeTemplates puts CommonLabels
                                in templates despite LabelWithoutSelector.
                              type: boolean
                            labelWithoutSelector:
                              description: LabelWithoutSelector keeps CommonLabels
                                out of selectors and templates.
                              type: boolean
                            namePrefix:
                              type: string
                            nameSuffix:
                              type: string
                            namespace:
                              type: string
                            patches:
                              description: KustomizePatches is a list of patches.
                              items:
                                description: KustomizePatch is a strategic merge or
                                  JSON patch, in a file or inline.
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    type: object
                                  patch:
                                    type: string
                                  path:
                                    type: string
                                  target:
                                    description: KustomizeSelector picks the objects
                                      to patch.
                                    properties:
                                      annotationSelector:
                                        type: string
                                      group:
                                        type: string
                                      kind:
                                        type: string
                                      labelSelector:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                      version:
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              description: KustomizeReplicas is a list of replica
                                overrides.
                              items:
                                description: KustomizeReplica overrides the replica
                                  count of the named workload.
                                properties:
                                  count:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Count is a number, quoted or not.
                                    x-kubernetes-int-or-string: true
                                  name:
                                    type: string
                                required:
                                - count
                                - name
                                type: object
                              type: array
                            version:
                              description: Version names a configured release of Kustomize.
                              type: string
                          type: object
                        name:
                          description: Name is a label for people.
                          type: string
                        path:
                          description: Path is the folder to render.
                          type: string
                        plugin:
                          description: ApplicationSourcePlugin hands rendering to
                            a config management plugin.
                          properties:
                            env:
                              description: Env is a list of environment variables.
                              items:
                                description: EnvEntry is one environment variable.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            name:
                              type: string
                            parameters:
                              description: ApplicationSourcePluginParameters is a
                                list of plugin parameters.
                              items:
                                description: ApplicationSourcePluginParameter is a
                                  named string, map or list. An empty value differs
                                  from an absent one.
                                properties:
                                  array:
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  string:
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          description: Ref lets other sources read this one's files
                            as $ref/path.
                          type: string
                        repoURL:
                          description: RepoURL is the address of a Git, Helm or OCI
                            repository.
                          type: string
                        tagPrefix:
                          description: TagPrefix keeps a semver range to the tags
                            that start with it.
                          type: string
                        targetRevision:
                          description: TargetRevision is a branch, tag, commit or
                            semver range; HEAD when empty.
                          type: string
                      required:
                      - repoURL
                      type: object
                    sources:
                      description: ApplicationSources is a list of sources.
                      items:
                        description: ApplicationSource is a place in a repository
                          and the way to render it.
                        properties:
                          chart:
                            description: Chart names a chart in a Helm repository.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory says which files
                              of a plain folder are read.
                            properties:
                              exclude:
                                description: Exclude is a glob of files to leave out.
                                type: string
                              include:
                                description: Include is a glob of the only files to
                                  read.
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds the inputs
                                  of Jsonnet files.
                                properties:
                                  extVars:
                                    description: ExtVars are read with std.extVar.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    description: Libs are import folders, relative
                                      to the repository's root.
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    description: TLAs are the arguments of a top-level
                                      function.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                description: Recurse reads subfolders too.
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm says how a chart is
                              rendered.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs.
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                description: FileParameters are set as with --set-file.
                                items:
                                  description: HelmFileParameter sets one value to
                                    the contents of a file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                description: IgnoreMissingValueFiles skips value files
                                  that do not exist.
                                type: boolean
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version.
                                type: string
                              namespace:
                                description: Namespace is the release's namespace;
                                  the destination's when empty.
                                type: string
                              parameters:
                                description: Parameters are set last, as with --set.
                                items:
                                  description: HelmParameter sets one value.
                                  properties:
                                    forceString:
                                      description: ForceString keeps Value a string,
                                        as with --set-string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                description: PassCredentials sends the repository's
                                  credentials to other hosts too.
                                type: boolean
                              releaseName:
                                description: ReleaseName defaults to the app's name.
                                type: string
                              skipCrds:
                                description: SkipCrds leaves out the chart's crds
                                  folder.
                                type: boolean
                              skipSchemaValidation:
                                description: SkipSchemaValidation does not check values
                                  against the chart's schema.
                                type: boolean
                              skipTests:
                                description: SkipTests leaves out the chart's tests.
                                type: boolean
                              valueFiles:
                                description: ValueFiles are merged in order over the
                                  chart's own values.
                                items:
                                  type: string
                                type: array
                              values:
                                description: Values is YAML text, merged over ValueFiles.
                                type: string
                              valuesObject:
                                description: ValuesObject takes the place of Values
                                  when set.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: Version is Helm's major version, such
                                  as v3.
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits made
                              to a kustomization before it is built.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs for inflated charts.
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                description: CommonAnnotationsEnvsubst expands build
                                  variables in annotation values.
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                description: ForceCommonAnnotations lets CommonAnnotations
                                  replace the kustomization's own.
                                type: boolean
                              forceCommonLabels:
                                description: ForceCommonLabels lets CommonLabels replace
                                  the kustomization's own.
                                type: boolean
                              ignoreMissingComponents:
                                description: IgnoreMissingComponents skips components
                                  that do not exist.
                                type: boolean
                              images:
                                description: KustomizeImages is a list of image overrides.
                                items:
                                  description: 'KustomizeImage overrides an image:
                                    [old=]name[:tag|@digest].'
                                  type: string
                                type: array
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version
                                  for inflated charts.
                                type: string
                              labelIncludeTemplates:
                                description: LabelIncludeTemplates puts CommonLabels
                                  in templates despite LabelWithoutSelector.
                                type: boolean
                              labelWithoutSelector:
                                description: LabelWithoutSelector keeps CommonLabels
                                  out of selectors and templates.
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                description: KustomizePatches is a list of patches.
                                items:
                                  description: KustomizePatch is a strategic merge
                                    or JSON patch, in a file or inline.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                description: KustomizeReplicas is a list of replica
                                  overrides.
                                items:
                                  description: KustomizeReplica overrides the replica
                                    count of the named workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: Count is a number, quoted or not.
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                description: Version names a configured release of
                                  Kustomize.
                                type: string
                            type: object
                          name:
                            description: Name is a label for people.
                            type: string
                          path:
                            description: Path is the folder to render.
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin hands rendering to
                              a config management plugin.
                            properties:
                              env:
                                description: Env is a list of environment variables.
                                items:
                                  description: EnvEntry is one environment variable.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                description: ApplicationSourcePluginParameters is
                                  a list of plugin parameters.
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a named string, map or list. An empty value differs
                                    from an absent one.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Ref lets other sources read this one's files
                              as $ref/path.
                            type: string
                          repoURL:
                            description: RepoURL is the address of a Git, Helm or
                              OCI repository.
                            type: string
                          tagPrefix:
                            description: TagPrefix keeps a semver range to the tags
                              that start with it.
                            type: string
                          targetRevision:
                            description: TargetRevision is a branch, tag, commit or
                              semver range; HEAD when empty.
                            type: string
                        required:
                        - repoURL
                        type: object
                      type: array
                  required:
                  - deployedAt
                  - id
                  type: object
                type: array
              observedAt:
                description: ObservedAt is no longer written.
                format: date-time
                type: string
              operationState:
                description: OperationState describes the running or last operation.
                properties:
                  finishedAt:
                    format: date-time
                    type: string
                  message:
                    type: string
                  operation:
                    description: Operation is a request to act on an app.
                    properties:
                      info:
                        items:
                          description: Info is a named note.
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      initiatedBy:
                        description: OperationInitiator is who asked for an operation.
                        properties:
                          automated:
                            type: boolean
                          username:
                            type: string
                        type: object
                      retry:
                        description: RetryStrategy says how often a failed sync is
                          tried again.
                        properties:
                          backoff:
                            description: Backoff is the growing wait between retries.
                            properties:
                              duration:
                                description: 'Duration is the first wait: seconds,
                                  or a duration such as 2m.'
                                type: string
                              factor:
                                description: Factor multiplies the wait after each
                                  failure.
                                format: int64
                                type: integer
                              maxDuration:
                                description: MaxDuration caps the wait.
                                type: string
                            type: object
                          limit:
                            description: Limit is the number of retries; a negative
                              one never stops.
                            format: int64
                            type: integer
                          refresh:
                            description: Refresh makes a retry use the newest revision.
                            type: boolean
                        type: object
                      sync:
                        description: SyncOperation is a request to sync.
                        properties:
                          autoHealAttemptsCount:
                            description: SelfHealAttemptsCount counts self-heals in
                              a row.
                            format: int64
                            type: integer
                          dryRun:
                            description: DryRun checks the changes without making
                              them.
                            type: boolean
                          manifests:
                            description: Manifests are synced in place of the source's.
                            items:
                              type: string
                            type: array
                          prune:
                            description: Prune deletes objects that left the source.
                            type: boolean
                          resources:
                            description: Resources keeps the sync to these objects.
                            items:
                              description: SyncOperationResource names an object of
                                a partial sync.
                              properties:
                                group:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            type: array
                          revision:
                            description: Revision overrides the source's target revision.
                            type: string
                          revisions:
                            description: Revisions holds one revision for each source.
                            items:
                              type: string
                            type: array
                          source:
                            description: Source overrides the app's source, as in
                              a rollback.
                            properties:
                              chart:
                                description: Chart names a chart in a Helm repository.
                                type: string
                              directory:
                                description: ApplicationSourceDirectory says which
                                  files of a plain folder are read.
                                properties:
                                  exclude:
                                    description: Exclude is a glob of files to leave
                                      out.
                                    type: string
                                  include:
                                    description: Include is a glob of the only files
                                      to read.
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds the
                                      inputs of Jsonnet files.
                                    properties:
                                      extVars:
                                        description: ExtVars are read with std.extVar.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        description: Libs are import folders, relative
                                          to the repository's root.
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        description: TLAs are the arguments of a top-level
                                          function.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    description: Recurse reads subfolders too.
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm says how a chart
                                  is rendered.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs.
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    description: FileParameters are set as with --set-file.
                                    items:
                                      description: HelmFileParameter sets one value
                                        to the contents of a file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    description: IgnoreMissingValueFiles skips value
                                      files that do not exist.
                                    type: boolean
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version.
                                    type: string
                                  namespace:
                                    description: Namespace is the release's namespace;
                                      the destination's when empty.
                                    type: string
                                  parameters:
                                    description: Parameters are set last, as with
                                      --set.
                                    items:
                                      description: HelmParameter sets one value.
                                      properties:
                                        forceString:
                                          description: ForceString keeps Value a string,
                                            as with --set-string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    description: PassCredentials sends the repository's
                                      credentials to other hosts too.
                                    type: boolean
                                  releaseName:
                                    description: ReleaseName defaults to the app's
                                      name.
                                    type: string
                                  skipCrds:
                                    description: SkipCrds leaves out the chart's crds
                                      folder.
                                    type: boolean
                                  skipSchemaValidation:
                                    description: SkipSchemaValidation does not check
                                      values against the chart's schema.
                                    type: boolean
                                  skipTests:
                                    description: SkipTests leaves out the chart's
                                      tests.
                                    type: boolean
                                  valueFiles:
                                    description: ValueFiles are merged in order over
                                      the chart's own values.
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: Values is YAML text, merged over
                                      ValueFiles.
                                    type: string
                                  valuesObject:
                                    description: ValuesObject takes the place of Values
                                      when set.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    description: Version is Helm's major version,
                                      such as v3.
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  made to a kustomization before it is built.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs for inflated charts.
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    description: CommonAnnotationsEnvsubst expands
                                      build variables in annotation values.
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    description: ForceCommonAnnotations lets CommonAnnotations
                                      replace the kustomization's own.
                                    type: boolean
                                  forceCommonLabels:
                                    description: ForceCommonLabels lets CommonLabels
                                      replace the kustomization's own.
                                    type: boolean
                                  ignoreMissingComponents:
                                    description: IgnoreMissingComponents skips components
                                      that do not exist.
                                    type: boolean
                                  images:
                                    description: KustomizeImages is a list of image
                                      overrides.
                                    items:
                                      description: 'KustomizeImage overrides an image:
                                        [old=]name[:tag|@digest].'
                                      type: string
                                    type: array
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version for inflated charts.
                                    type: string
                                  labelIncludeTemplates:
                                    description: LabelIncludeTemplates puts CommonLabels
                                      in templates despite LabelWithoutSelector.
                                    type: boolean
                                  labelWithoutSelector:
                                    description: LabelWithoutSelector keeps CommonLabels
                                      out of selectors and templates.
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    description: KustomizePatches is a list of patches.
                                    items:
                                      description: KustomizePatch is a strategic merge
                                        or JSON patch, in a file or inline.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    description: KustomizeReplicas is a list of replica
                                      overrides.
                                    items:
                                      description: KustomizeReplica overrides the
                                        replica count of the named workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: Count is a number, quoted or
                                            not.
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    description: Version names a configured release
                                      of Kustomize.
                                    type: string
                                type: object
                              name:
                                description: Name is a label for people.
                                type: string
                              path:
                                description: Path is the folder to render.
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin hands rendering
                                  to a config management plugin.
                                properties:
                                  env:
                                    description: Env is a list of environment variables.
                                    items:
                                      description: EnvEntry is one environment variable.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    description: ApplicationSourcePluginParameters
                                      is a list of plugin parameters.
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a named string, map or list. An empty value
                                        differs from an absent one.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              ref:
                                description: Ref lets other sources read this one's
                                  files as $ref/path.
                                type: string
                              repoURL:
                                description: RepoURL is the address of a Git, Helm
                                  or OCI repository.
                                type: string
                              tagPrefix:
                                description: TagPrefix keeps a semver range to the
                                  tags that start with it.
                                type: string
                              targetRevision:
                                description: TargetRevision is a branch, tag, commit
                                  or semver range; HEAD when empty.
                                type: string
                            required:
                            - repoURL
                            type: object
                          sources:
                            description: Sources overrides the app's sources.
                            items:
                              description: ApplicationSource is a place in a repository
                                and the way to render it.
                              properties:
                                chart:
                                  description: Chart names a chart in a Helm repository.
                                  type: string
                                directory:
                                  description: ApplicationSourceDirectory says which
                                    files of a plain folder are read.
                                  properties:
                                    exclude:
                                      description: Exclude is a glob of files to leave
                                        out.
                                      type: string
                                    include:
                                      description: Include is a glob of the only files
                                        to read.
                                      type: string
                                    jsonnet:
                                      description: ApplicationSourceJsonnet holds
                                        the inputs of Jsonnet files.
                                      properties:
                                        extVars:
                                          description: ExtVars are read with std.extVar.
                                          items:
                                            description: JsonnetVar is one input of
                                              a Jsonnet file.
                                            properties:
                                              code:
                                                description: Code makes Value an expression
                                                  instead of a string.
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                        libs:
                                          description: Libs are import folders, relative
                                            to the repository's root.
                                          items:
                                            type: string
                                          type: array
                                        tlas:
                                          description: TLAs are the arguments of a
                                            top-level function.
                                          items:
                                            description: JsonnetVar is one input of
                                              a Jsonnet file.
                                            properties:
                                              code:
                                                description: Code makes Value an expression
                                                  instead of a string.
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                      type: object
                                    recurse:
                                      description: Recurse reads subfolders too.
                                      type: boolean
                                  type: object
                                helm:
                                  description: ApplicationSourceHelm says how a chart
                                    is rendered.
                                  properties:
                                    apiVersions:
                                      description: APIVersions overrides the cluster's
                                        list of APIs.
                                      items:
                                        type: string
                                      type: array
                                    fileParameters:
                                      description: FileParameters are set as with
                                        --set-file.
                                      items:
                                        description: HelmFileParameter sets one value
                                          to the contents of a file.
                                        properties:
                                          name:
                                            type: string
                                          path:
                                            type: string
                                        type: object
                                      type: array
                                    ignoreMissingValueFiles:
                                      description: IgnoreMissingValueFiles skips value
                                        files that do not exist.
                                      type: boolean
                                    kubeVersion:
                                      description: KubeVersion overrides the cluster's
                                        version.
                                      type: string
                                    namespace:
                                      description: Namespace is the release's namespace;
                                        the destination's when empty.
                                      type: string
                                    parameters:
                                      description: Parameters are set last, as with
                                        --set.
                                      items:
                                        description: HelmParameter sets one value.
                                        properties:
                                          forceString:
                                            description: ForceString keeps Value a
                                              string, as with --set-string.
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    passCredentials:
                                      description: PassCredentials sends the repository's
                                        credentials to other hosts too.
                                      type: boolean
                                    releaseName:
                                      description: ReleaseName defaults to the app's
                                        name.
                                      type: string
                                    skipCrds:
                                      description: SkipCrds leaves out the chart's
                                        crds folder.
                                      type: boolean
                                    skipSchemaValidation:
                                      description: SkipSchemaValidation does not check
                                        values against the chart's schema.
                                      type: boolean
                                    skipTests:
                                      description: SkipTests leaves out the chart's
                                        tests.
                                      type: boolean
                                    valueFiles:
                                      description: ValueFiles are merged in order
                                        over the chart's own values.
                                      items:
                                        type: string
                                      type: array
                                    values:
                                      description: Values is YAML text, merged over
                                        ValueFiles.
                                      type: string
                                    valuesObject:
                                      description: ValuesObject takes the place of
                                        Values when set.
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      description: Version is Helm's major version,
                                        such as v3.
                                      type: string
                                  type: object
                                kustomize:
                                  description: ApplicationSourceKustomize holds edits
                                    made to a kustomization before it is built.
                                  properties:
                                    apiVersions:
                                      description: APIVersions overrides the cluster's
                                        list of APIs for inflated charts.
                                      items:
                                        type: string
                                      type: array
                                    commonAnnotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    commonAnnotationsEnvsubst:
                                      description: CommonAnnotationsEnvsubst expands
                                        build variables in annotation values.
                                      type: boolean
                                    commonLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    components:
                                      items:
                                        type: string
                                      type: array
                                    forceCommonAnnotations:
                                      description: ForceCommonAnnotations lets CommonAnnotations
                                        replace the kustomization's own.
                                      type: boolean
                                    forceCommonLabels:
                                      description: ForceCommonLabels lets CommonLabels
                                        replace the kustomization's own.
                                      type: boolean
                                    ignoreMissingComponents:
                                      description: IgnoreMissingComponents skips components
                                        that do not exist.
                                      type: boolean
                                    images:
                                      description: KustomizeImages is a list of image
                                        overrides.
                                      items:
                                        description: 'KustomizeImage overrides an
                                          image: [old=]name[:tag|@digest].'
                                        type: string
                                      type: array
                                    kubeVersion:
                                      description: KubeVersion overrides the cluster's
                                        version for inflated charts.
                                      type: string
                                    labelIncludeTemplates:
                                      description: LabelIncludeTemplates puts CommonLabels
                                        in templates despite LabelWithoutSelector.
                                      type: boolean
                                    labelWithoutSelector:
                                      description: LabelWithoutSelector keeps CommonLabels
                                        out of selectors and templates.
                                      type: boolean
                                    namePrefix:
                                      type: string
                                    nameSuffix:
                                      type: string
                                    namespace:
                                      type: string
                                    patches:
                                      description: KustomizePatches is a list of patches.
                                      items:
                                        description: KustomizePatch is a strategic
                                          merge or JSON patch, in a file or inline.
                                        properties:
                                          options:
                                            additionalProperties:
                                              type: boolean
                                            type: object
                                          patch:
                                            type: string
                                          path:
                                            type: string
                                          target:
                                            description: KustomizeSelector picks the
                                              objects to patch.
                                            properties:
                                              annotationSelector:
                                                type: string
                                              group:
                                                type: string
                                              kind:
                                                type: string
                                              labelSelector:
                                                type: string
                                              name:
                                                type: string
                                              namespace:
                                                type: string
                                              version:
                                                type: string
                                            type: object
                                        type: object
                                      type: array
                                    replicas:
                                      description: KustomizeReplicas is a list of
                                        replica overrides.
                                      items:
                                        description: KustomizeReplica overrides the
                                          replica count of the named workload.
                                        properties:
                                          count:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Count is a number, quoted
                                              or not.
                                            x-kubernetes-int-or-string: true
                                          name:
                                            type: string
                                        required:
                                        - count
                                        - name
                                        type: object
                                      type: array
                                    version:
                                      description: Version names a configured release
                                        of Kustomize.
                                      type: string
                                  type: object
                                name:
                                  description: Name is a label for people.
                                  type: string
                                path:
                                  description: Path is the folder to render.
                                  type: string
                                plugin:
                                  description: ApplicationSourcePlugin hands rendering
                                    to a config management plugin.
                                  properties:
                                    env:
                                      description: Env is a list of environment variables.
                                      items:
                                        description: EnvEntry is one environment variable.
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    name:
                                      type: string
                                    parameters:
                                      description: ApplicationSourcePluginParameters
                                        is a list of plugin parameters.
                                      items:
                                        description: ApplicationSourcePluginParameter
                                          is a named string, map or list. An empty
                                          value differs from an absent one.
                                        properties:
                                          array:
                                            items:
                                              type: string
                                            type: array
                                          map:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          name:
                                            type: string
                                          string:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                ref:
                                  description: Ref lets other sources read this one's
                                    files as $ref/path.
                                  type: string
                                repoURL:
                                  description: RepoURL is the address of a Git, Helm
                                    or OCI repository.
                                  type: string
                                tagPrefix:
                                  description: TagPrefix keeps a semver range to the
                                    tags that start with it.
                                  type: string
                                targetRevision:
                                  description: TargetRevision is a branch, tag, commit
                                    or semver range; HEAD when empty.
                                  type: string
                              required:
                              - repoURL
                              type: object
                            type: array
                          syncOptions:
                            description: SyncOptions is a list of Name=value settings.
                            items:
                              type: string
                            type: array
                          syncStrategy:
                            description: SyncStrategy chooses between a sync with
                              hooks, the default, and one without.
                            properties:
                              apply:
                                description: SyncStrategyApply syncs without hooks.
                                properties:
                                  force:
                                    description: Force deletes and recreates an object
                                      that cannot be updated.
                                    type: boolean
                                type: object
                              hook:
                                description: SyncStrategyHook syncs with hooks.
                                properties:
                                  force:
                                    description: Force deletes and recreates an object
                                      that cannot be updated.
                                    type: boolean
                                type: object
                            type: object
                        type: object
                    type: object
                  phase:
                    description: OperationPhase is how far an operation, or one object
                      of it, has come.
                    type: string
                  retryCount:
                    format: int64
                    type: integer
                  startedAt:
                    format: date-time
                    type: string
                  syncResult:
                    description: SyncOperationResult is what a sync used and did.
                    properties:
                      managedNamespaceMetadata:
                        description: ManagedNamespaceMetadata holds labels and annotations
                          for the destination namespace.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      resources:
                        description: ResourceResults is a list of outcomes.
                        items:
                          description: ResourceResult is what a sync did to one object
                            or hook.
                          properties:
                            group:
                              type: string
                            hookPhase:
                              description: HookPhase is the progress of the object,
                                hook or not.
                              type: string
                            hookType:
                              description: HookType is empty unless the object is
                                a hook.
                              type: string
                            images:
                              items:
                                type: string
                              type: array
                            kind:
                              type: string
                            message:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            status:
                              description: ResultCode is what a sync did to an object.
                              type: string
                            syncPhase:
                              description: SyncPhase is a stage of a sync.
                              type: string
                            version:
                              type: string
                          required:
                          - group
                          - kind
                          - name
                          - namespace
                          - version
                          type: object
                        type: array
                      revision:
                        type: string
                      revisions:
                        items:
                          type: string
                        type: array
                      source:
                        description: ApplicationSource is a place in a repository
                          and the way to render it.
                        properties:
                          chart:
                            description: Chart names a chart in a Helm repository.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory says which files
                              of a plain folder are read.
                            properties:
                              exclude:
                                description: Exclude is a glob of files to leave out.
                                type: string
                              include:
                                description: Include is a glob of the only files to
                                  read.
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds the inputs
                                  of Jsonnet files.
                                properties:
                                  extVars:
                                    description: ExtVars are read with std.extVar.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    description: Libs are import folders, relative
                                      to the repository's root.
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    description: TLAs are the arguments of a top-level
                                      function.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                description: Recurse reads subfolders too.
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm says how a chart is
                              rendered.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs.
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                description: FileParameters are set as with --set-file.
                                items:
                                  description: HelmFileParameter sets one value to
                                    the contents of a file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                description: IgnoreMissingValueFiles skips value files
                                  that do not exist.
                                type: boolean
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version.
                                type: string
                              namespace:
                                description: Namespace is the release's namespace;
                                  the destination's when empty.
                                type: string
                              parameters:
                                description: Parameters are set last, as with --set.
                                items:
                                  description: HelmParameter sets one value.
                                  properties:
                                    forceString:
                                      description: ForceString keeps Value a string,
                                        as with --set-string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                description: PassCredentials sends the repository's
                                  credentials to other hosts too.
                                type: boolean
                              releaseName:
                                description: ReleaseName defaults to the app's name.
                                type: string
                              skipCrds:
                                description: SkipCrds leaves out the chart's crds
                                  folder.
                                type: boolean
                              skipSchemaValidation:
                                description: SkipSchemaValidation does not check values
                                  against the chart's schema.
                                type: boolean
                              skipTests:
                                description: SkipTests leaves out the chart's tests.
                                type: boolean
                              valueFiles:
                                description: ValueFiles are merged in order over the
                                  chart's own values.
                                items:
                                  type: string
                                type: array
                              values:
                                description: Values is YAML text, merged over ValueFiles.
                                type: string
                              valuesObject:
                                description: ValuesObject takes the place of Values
                                  when set.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: Version is Helm's major version, such
                                  as v3.
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits made
                              to a kustomization before it is built.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs for inflated charts.
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                description: CommonAnnotationsEnvsubst expands build
                                  variables in annotation values.
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                description: ForceCommonAnnotations lets CommonAnnotations
                                  replace the kustomization's own.
                                type: boolean
                              forceCommonLabels:
                                description: ForceCommonLabels lets CommonLabels replace
                                  the kustomization's own.
                                type: boolean
                              ignoreMissingComponents:
                                description: IgnoreMissingComponents skips components
                                  that do not exist.
                                type: boolean
                              images:
                                description: KustomizeImages is a list of image overrides.
                                items:
                                  description: 'KustomizeImage overrides an image:
                                    [old=]name[:tag|@digest].'
                                  type: string
                                type: array
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version
                                  for inflated charts.
                                type: string
                              labelIncludeTemplates:
                                description: LabelIncludeTemplates puts CommonLabels
                                  in templates despite LabelWithoutSelector.
                                type: boolean
                              labelWithoutSelector:
                                description: LabelWithoutSelector keeps CommonLabels
                                  out of selectors and templates.
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                description: KustomizePatches is a list of patches.
                                items:
                                  description: KustomizePatch is a strategic merge
                                    or JSON patch, in a file or inline.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                description: KustomizeReplicas is a list of replica
                                  overrides.
                                items:
                                  description: KustomizeReplica overrides the replica
                                    count of the named workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: Count is a number, quoted or not.
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                description: Version names a configured release of
                                  Kustomize.
                                type: string
                            type: object
                          name:
                            description: Name is a label for people.
                            type: string
                          path:
                            description: Path is the folder to render.
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin hands rendering to
                              a config management plugin.
                            properties:
                              env:
                                description: Env is a list of environment variables.
                                items:
                                  description: EnvEntry is one environment variable.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                description: ApplicationSourcePluginParameters is
                                  a list of plugin parameters.
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a named string, map or list. An empty value differs
                                    from an absent one.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Ref lets other sources read this one's files
                              as $ref/path.
                            type: string
                          repoURL:
                            description: RepoURL is the address of a Git, Helm or
                              OCI repository.
                            type: string
                          tagPrefix:
                            description: TagPrefix keeps a semver range to the tags
                              that start with it.
                            type: string
                          targetRevision:
                            description: TargetRevision is a branch, tag, commit or
                              semver range; HEAD when empty.
                            type: string
                        required:
                        - repoURL
                        type: object
                      sources:
                        description: ApplicationSources is a list of sources.
                        items:
                          description: ApplicationSource is a place in a repository
                            and the way to render it.
                          properties:
                            chart:
                              description: Chart names a chart in a Helm repository.
                              type: string
                            directory:
                              description: ApplicationSourceDirectory says which files
                                of a plain folder are read.
                              properties:
                                exclude:
                                  description: Exclude is a glob of files to leave
                                    out.
                                  type: string
                                include:
                                  description: Include is a glob of the only files
                                    to read.
                                  type: string
                                jsonnet:
                                  description: ApplicationSourceJsonnet holds the
                                    inputs of Jsonnet files.
                                  properties:
                                    extVars:
                                      description: ExtVars are read with std.extVar.
                                      items:
                                        description: JsonnetVar is one input of a
                                          Jsonnet file.
                                        properties:
                                          code:
                                            description: Code makes Value an expression
                                              instead of a string.
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      description: Libs are import folders, relative
                                        to the repository's root.
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      description: TLAs are the arguments of a top-level
                                        function.
                                      items:
                                        description: JsonnetVar is one input of a
                                          Jsonnet file.
                                        properties:
                                          code:
                                            description: Code makes Value an expression
                                              instead of a string.
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  description: Recurse reads subfolders too.
                                  type: boolean
                              type: object
                            helm:
                              description: ApplicationSourceHelm says how a chart
                                is rendered.
                              properties:
                                apiVersions:
                                  description: APIVersions overrides the cluster's
                                    list of APIs.
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  description: FileParameters are set as with --set-file.
                                  items:
                                    description: HelmFileParameter sets one value
                                      to the contents of a file.
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  description: IgnoreMissingValueFiles skips value
                                    files that do not exist.
                                  type: boolean
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version.
                                  type: string
                                namespace:
                                  description: Namespace is the release's namespace;
                                    the destination's when empty.
                                  type: string
                                parameters:
                                  description: Parameters are set last, as with --set.
                                  items:
                                    description: HelmParameter sets one value.
                                    properties:
                                      forceString:
                                        description: ForceString keeps Value a string,
                                          as with --set-string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  description: PassCredentials sends the repository's
                                    credentials to other hosts too.
                                  type: boolean
                                releaseName:
                                  description: ReleaseName defaults to the app's name.
                                  type: string
                                skipCrds:
                                  description: SkipCrds leaves out the chart's crds
                                    folder.
                                  type: boolean
                                skipSchemaValidation:
                                  description: SkipSchemaValidation does not check
                                    values against the chart's schema.
                                  type: boolean
                                skipTests:
                                  description: SkipTests leaves out the chart's tests.
                                  type: boolean
                                valueFiles:
                                  description: ValueFiles are merged in order over
                                    the chart's own values.
                                  items:
                                    type: string
                                  type: array
                                values:
                                  description: Values is YAML text, merged over ValueFiles.
                                  type: string
                                valuesObject:
                                  description: ValuesObject takes the place of Values
                                    when set.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  description: Version is Helm's major version, such
                                    as v3.
                                  type: string
                              type: object
                            kustomize:
                              description: ApplicationSourceKustomize holds edits
                                made to a kustomization before it is built.
                              properties:
                                apiVersions:
                                  description: APIVersions overrides the cluster's
                                    list of APIs for inflated charts.
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  description: CommonAnnotationsEnvsubst expands build
                                    variables in annotation values.
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  description: ForceCommonAnnotations lets CommonAnnotations
                                    replace the kustomization's own.
                                  type: boolean
                                forceCommonLabels:
                                  description: ForceCommonLabels lets CommonLabels
                                    replace the kustomization's own.
                                  type: boolean
                                ignoreMissingComponents:
                                  description: IgnoreMissingComponents skips components
                                    that do not exist.
                                  type: boolean
                                images:
                                  description: KustomizeImages is a list of image
                                    overrides.
                                  items:
                                    description: 'KustomizeImage overrides an image:
                                      [old=]name[:tag|@digest].'
                                    type: string
                                  type: array
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version for inflated charts.
                                  type: string
                                labelIncludeTemplates:
                                  description: LabelIncludeTemplates puts CommonLabels
                                    in templates despite LabelWithoutSelector.
                                  type: boolean
                                labelWithoutSelector:
                                  description: LabelWithoutSelector keeps CommonLabels
                                    out of selectors and templates.
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  description: KustomizePatches is a list of patches.
                                  items:
                                    description: KustomizePatch is a strategic merge
                                      or JSON patch, in a file or inline.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        description: KustomizeSelector picks the objects
                                          to patch.
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  description: KustomizeReplicas is a list of replica
                                    overrides.
                                  items:
                                    description: KustomizeReplica overrides the replica
                                      count of the named workload.
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: Count is a number, quoted or
                                          not.
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    required:
                                    - count
                                    - name
                                    type: object
                                  type: array
                                version:
                                  description: Version names a configured release
                                    of Kustomize.
                                  type: string
                              type: object
                            name:
                              description: Name is a label for people.
                              type: string
                            path:
                              description: Path is the folder to render.
                              type: string
                            plugin:
                              description: ApplicationSourcePlugin hands rendering
                                to a config management plugin.
                              properties:
                                env:
                                  description: Env is a list of environment variables.
                                  items:
                                    description: EnvEntry is one environment variable.
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  description: ApplicationSourcePluginParameters is
                                    a list of plugin parameters.
                                  items:
                                    description: ApplicationSourcePluginParameter
                                      is a named string, map or list. An empty value
                                      differs from an absent one.
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Ref lets other sources read this one's
                                files as $ref/path.
                              type: string
                            repoURL:
                              description: RepoURL is the address of a Git, Helm or
                                OCI repository.
                              type: string
                            tagPrefix:
                              description: TagPrefix keeps a semver range to the tags
                                that start with it.
                              type: string
                            targetRevision:
                              description: TargetRevision is a branch, tag, commit
                                or semver range; HEAD when empty.
                              type: string
                          required:
                          - repoURL
                          type: object
                        type: array
                    required:
                    - revision
                    type: object
                required:
                - operation
                - phase
                - startedAt
                type: object
              reconciledAt:
                description: ReconciledAt is when the app was last compared with its
                  sources.
                format: date-time
                type: string
              resourceHealthSource:
                description: ResourceHealthLocation says where the health of each
                  object is kept.
                type: string
              resources:
                description: Resources lists the app's objects.
                items:
                  description: ResourceStatus is the state of one object of an app.
                  properties:
                    group:
                      type: string
                    health:
                      description: HealthStatus is the health of one object.
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          type: string
                        status:
                          description: HealthStatusCode says how well an object or
                            an app is doing.
                          type: string
                      type: object
                    hook:
                      type: boolean
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    requiresDeletionConfirmation:
                      description: RequiresDeletionConfirmation marks an object that
                        is only deleted once approved.
                      type: boolean
                    requiresPruning:
                      description: RequiresPruning marks an object that left the source.
                      type: boolean
                    status:
                      description: SyncStatusCode says whether the cluster equals
                        the source.
                      type: string
                    syncWave:
                      format: int64
                      type: integer
                    version:
                      type: string
                  type: object
                type: array
              sourceHydrator:
                description: SourceHydratorStatus reports on hydration.
                properties:
                  currentOperation:
                    description: HydrateOperation is one run of the hydrator.
                    properties:
                      drySHA:
                        type: string
                      finishedAt:
                        format: date-time
                        type: string
                      hydratedSHA:
                        type: string
                      message:
                        type: string
                      phase:
                        description: HydrateOperationPhase is how far a hydration
                          has come.
                        enum:
                        - Hydrating
                        - Failed
                        - Hydrated
                        type: string
                      sourceHydrator:
                        description: SourceHydrator renders one source and commits
                          the result to a branch, which is then synced.
                        properties:
                          drySource:
                            description: DrySource is the source to render.
                            properties:
                              directory:
                                description: ApplicationSourceDirectory says which
                                  files of a plain folder are read.
                                properties:
                                  exclude:
                                    description: Exclude is a glob of files to leave
                                      out.
                                    type: string
                                  include:
                                    description: Include is a glob of the only files
                                      to read.
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds the
                                      inputs of Jsonnet files.
                                    properties:
                                      extVars:
                                        description: ExtVars are read with std.extVar.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        description: Libs are import folders, relative
                                          to the repository's root.
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        description: TLAs are the arguments of a top-level
                                          function.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    description: Recurse reads subfolders too.
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm says how a chart
                                  is rendered.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs.
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    description: FileParameters are set as with --set-file.
                                    items:
                                      description: HelmFileParameter sets one value
                                        to the contents of a file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    description: IgnoreMissingValueFiles skips value
                                      files that do not exist.
                                    type: boolean
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version.
                                    type: string
                                  namespace:
                                    description: Namespace is the release's namespace;
                                      the destination's when empty.
                                    type: string
                                  parameters:
                                    description: Parameters are set last, as with
                                      --set.
                                    items:
                                      description: HelmParameter sets one value.
                                      properties:
                                        forceString:
                                          description: ForceString keeps Value a string,
                                            as with --set-string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    description: PassCredentials sends the repository's
                                      credentials to other hosts too.
                                    type: boolean
                                  releaseName:
                                    description: ReleaseName defaults to the app's
                                      name.
                                    type: string
                                  skipCrds:
                                    description: SkipCrds leaves out the chart's crds
                                      folder.
                                    type: boolean
                                  skipSchemaValidation:
                                    description: SkipSchemaValidation does not check
                                      values against the chart's schema.
                                    type: boolean
                                  skipTests:
                                    description: SkipTests leaves out the chart's
                                      tests.
                                    type: boolean
                                  valueFiles:
                                    description: ValueFiles are merged in order over
                                      the chart's own values.
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: Values is YAML text, merged over
                                      ValueFiles.
                                    type: string
                                  valuesObject:
                                    description: ValuesObject takes the place of Values
                                      when set.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    description: Version is Helm's major version,
                                      such as v3.
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  made to a kustomization before it is built.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs for inflated charts.
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    description: CommonAnnotationsEnvsubst expands
                                      build variables in annotation values.
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    description: ForceCommonAnnotations lets CommonAnnotations
                                      replace the kustomization's own.
                                    type: boolean
                                  forceCommonLabels:
                                    description: ForceCommonLabels lets CommonLabels
                                      replace the kustomization's own.
                                    type: boolean
                                  ignoreMissingComponents:
                                    description: IgnoreMissingComponents skips components
                                      that do not exist.
                                    type: boolean
                                  images:
                                    description: KustomizeImages is a list of image
                                      overrides.
                                    items:
                                      description: 'KustomizeImage overrides an image:
                                        [old=]name[:tag|@digest].'
                                      type: string
                                    type: array
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version for inflated charts.
                                    type: string
                                  labelIncludeTemplates:
                                    description: LabelIncludeTemplates puts CommonLabels
                                      in templates despite LabelWithoutSelector.
                                    type: boolean
                                  labelWithoutSelector:
                                    description: LabelWithoutSelector keeps CommonLabels
                                      out of selectors and templates.
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    description: KustomizePatches is a list of patches.
                                    items:
                                      description: KustomizePatch is a strategic merge
                                        or JSON patch, in a file or inline.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    description: KustomizeReplicas is a list of replica
                                      overrides.
                                    items:
                                      description: KustomizeReplica overrides the
                                        replica count of the named workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: Count is a number, quoted or
                                            not.
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    description: Version names a configured release
                                      of Kustomize.
                                    type: string
                                type: object
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin hands rendering
                                  to a config management plugin.
                                properties:
                                  env:
                                    description: Env is a list of environment variables.
                                    items:
                                      description: EnvEntry is one environment variable.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    description: ApplicationSourcePluginParameters
                                      is a list of plugin parameters.
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a named string, map or list. An empty value
                                        differs from an absent one.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              repoURL:
                                type: string
                              targetRevision:
                                type: string
                            required:
                            - path
                            - repoURL
                            - targetRevision
                            type: object
                          hydrateTo:
                            description: HydrateTo is a branch that takes the commits
                              in place of the synced one.
                            properties:
                              targetBranch:
                                type: string
                            required:
                            - targetBranch
                            type: object
                          syncSource:
                            description: SyncSource is the branch and folder that
                              hold the rendered manifests.
                            properties:
                              path:
                                description: Path may not be the repository's root.
                                minLength: 1
                                pattern: ^.{2,}|[^./]$
                                type: string
                              repoURL:
                                type: string
                              targetBranch:
                                type: string
                            required:
                            - path
                            - targetBranch
                            type: object
                        required:
                        - drySource
                        - syncSource
                        type: object
                      startedAt:
                        format: date-time
                        type: string
                    required:
                    - message
                    - phase
                    type: object
                  lastComparedDryRevision:
                    type: string
                  lastSuccessfulOperation:
                    description: SuccessfulHydrateOperation is a hydration that ended
                      well.
                    properties:
                      drySHA:
                        type: string
                      hydratedSHA:
                        type: string
                      sourceHydrator:
                        description: SourceHydrator renders one source and commits
                          the result to a branch, which is then synced.
                        properties:
                          drySource:
                            description: DrySource is the source to render.
                            properties:
                              directory:
                                description: ApplicationSourceDirectory says which
                                  files of a plain folder are read.
                                properties:
                                  exclude:
                                    description: Exclude is a glob of files to leave
                                      out.
                                    type: string
                                  include:
                                    description: Include is a glob of the only files
                                      to read.
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds the
                                      inputs of Jsonnet files.
                                    properties:
                                      extVars:
                                        description: ExtVars are read with std.extVar.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        description: Libs are import folders, relative
                                          to the repository's root.
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        description: TLAs are the arguments of a top-level
                                          function.
                                        items:
                                          description: JsonnetVar is one input of
                                            a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code makes Value an expression
                                                instead of a string.
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    description: Recurse reads subfolders too.
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm says how a chart
                                  is rendered.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs.
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    description: FileParameters are set as with --set-file.
                                    items:
                                      description: HelmFileParameter sets one value
                                        to the contents of a file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    description: IgnoreMissingValueFiles skips value
                                      files that do not exist.
                                    type: boolean
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version.
                                    type: string
                                  namespace:
                                    description: Namespace is the release's namespace;
                                      the destination's when empty.
                                    type: string
                                  parameters:
                                    description: Parameters are set last, as with
                                      --set.
                                    items:
                                      description: HelmParameter sets one value.
                                      properties:
                                        forceString:
                                          description: ForceString keeps Value a string,
                                            as with --set-string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    description: PassCredentials sends the repository's
                                      credentials to other hosts too.
                                    type: boolean
                                  releaseName:
                                    description: ReleaseName defaults to the app's
                                      name.
                                    type: string
                                  skipCrds:
                                    description: SkipCrds leaves out the chart's crds
                                      folder.
                                    type: boolean
                                  skipSchemaValidation:
                                    description: SkipSchemaValidation does not check
                                      values against the chart's schema.
                                    type: boolean
                                  skipTests:
                                    description: SkipTests leaves out the chart's
                                      tests.
                                    type: boolean
                                  valueFiles:
                                    description: ValueFiles are merged in order over
                                      the chart's own values.
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: Values is YAML text, merged over
                                      ValueFiles.
                                    type: string
                                  valuesObject:
                                    description: ValuesObject takes the place of Values
                                      when set.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    description: Version is Helm's major version,
                                      such as v3.
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  made to a kustomization before it is built.
                                properties:
                                  apiVersions:
                                    description: APIVersions overrides the cluster's
                                      list of APIs for inflated charts.
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    description: CommonAnnotationsEnvsubst expands
                                      build variables in annotation values.
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    description: ForceCommonAnnotations lets CommonAnnotations
                                      replace the kustomization's own.
                                    type: boolean
                                  forceCommonLabels:
                                    description: ForceCommonLabels lets CommonLabels
                                      replace the kustomization's own.
                                    type: boolean
                                  ignoreMissingComponents:
                                    description: IgnoreMissingComponents skips components
                                      that do not exist.
                                    type: boolean
                                  images:
                                    description: KustomizeImages is a list of image
                                      overrides.
                                    items:
                                      description: 'KustomizeImage overrides an image:
                                        [old=]name[:tag|@digest].'
                                      type: string
                                    type: array
                                  kubeVersion:
                                    description: KubeVersion overrides the cluster's
                                      version for inflated charts.
                                    type: string
                                  labelIncludeTemplates:
                                    description: LabelIncludeTemplates puts CommonLabels
                                      in templates despite LabelWithoutSelector.
                                    type: boolean
                                  labelWithoutSelector:
                                    description: LabelWithoutSelector keeps CommonLabels
                                      out of selectors and templates.
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    description: KustomizePatches is a list of patches.
                                    items:
                                      description: KustomizePatch is a strategic merge
                                        or JSON patch, in a file or inline.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    description: KustomizeReplicas is a list of replica
                                      overrides.
                                    items:
                                      description: KustomizeReplica overrides the
                                        replica count of the named workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: Count is a number, quoted or
                                            not.
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    description: Version names a configured release
                                      of Kustomize.
                                    type: string
                                type: object
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin hands rendering
                                  to a config management plugin.
                                properties:
                                  env:
                                    description: Env is a list of environment variables.
                                    items:
                                      description: EnvEntry is one environment variable.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    description: ApplicationSourcePluginParameters
                                      is a list of plugin parameters.
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a named string, map or list. An empty value
                                        differs from an absent one.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              repoURL:
                                type: string
                              targetRevision:
                                type: string
                            required:
                            - path
                            - repoURL
                            - targetRevision
                            type: object
                          hydrateTo:
                            description: HydrateTo is a branch that takes the commits
                              in place of the synced one.
                            properties:
                              targetBranch:
                                type: string
                            required:
                            - targetBranch
                            type: object
                          syncSource:
                            description: SyncSource is the branch and folder that
                              hold the rendered manifests.
                            properties:
                              path:
                                description: Path may not be the repository's root.
                                minLength: 1
                                pattern: ^.{2,}|[^./]$
                                type: string
                              repoURL:
                                type: string
                              targetBranch:
                                type: string
                            required:
                            - path
                            - targetBranch
                            type: object
                        required:
                        - drySource
                        - syncSource
                        type: object
                    type: object
                type: object
              sourceType:
                description: ApplicationSourceType names the tool that renders a source.
                type: string
              sourceTypes:
                items:
                  description: ApplicationSourceType names the tool that renders a
                    source.
                  type: string
                type: array
              summary:
                description: ApplicationSummary lists what an app runs and where it
                  is reached.
                properties:
                  externalURLs:
                    items:
                      type: string
                    type: array
                  images:
                    items:
                      type: string
                    type: array
                  isAppOfApps:
                    type: boolean
                type: object
              sync:
                description: SyncStatus is the outcome of the last comparison.
                properties:
                  comparedTo:
                    description: ComparedTo is the part of the spec that a comparison
                      used.
                    properties:
                      destination:
                        description: ApplicationDestination is a cluster and a namespace
                          in it.
                        properties:
                          name:
                            description: Name is the cluster's registered name. Set
                              this or Server.
                            type: string
                          namespace:
                            description: Namespace is given to namespaced objects
                              that name none.
                            type: string
                          server:
                            description: Server is the URL of the cluster's API. Set
                              this or Name.
                            type: string
                        type: object
                      ignoreDifferences:
                        description: IgnoreDifferences is a list of rules for fields
                          that are not drift.
                        items:
                          description: ResourceIgnoreDifferences picks objects, and
                            the fields of them that are not drift.
                          properties:
                            group:
                              type: string
                            jqPathExpressions:
                              description: JQPathExpressions picks fields by jq path.
                              items:
                                type: string
                              type: array
                            jsonPointers:
                              description: JSONPointers picks fields by RFC 6901 pointer.
                              items:
                                type: string
                              type: array
                            kind:
                              type: string
                            managedFieldsManagers:
                              description: ManagedFieldsManagers picks the fields
                                that these managers own.
                              items:
                                type: string
                              type: array
                            name:
                              type: string
                            namespace:
                              type: string
                          required:
                          - kind
                          type: object
                        type: array
                      source:
                        description: ApplicationSource is a place in a repository
                          and the way to render it.
                        properties:
                          chart:
                            description: Chart names a chart in a Helm repository.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory says which files
                              of a plain folder are read.
                            properties:
                              exclude:
                                description: Exclude is a glob of files to leave out.
                                type: string
                              include:
                                description: Include is a glob of the only files to
                                  read.
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds the inputs
                                  of Jsonnet files.
                                properties:
                                  extVars:
                                    description: ExtVars are read with std.extVar.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    description: Libs are import folders, relative
                                      to the repository's root.
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    description: TLAs are the arguments of a top-level
                                      function.
                                    items:
                                      description: JsonnetVar is one input of a Jsonnet
                                        file.
                                      properties:
                                        code:
                                          description: Code makes Value an expression
                                            instead of a string.
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                description: Recurse reads subfolders too.
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm says how a chart is
                              rendered.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs.
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                description: FileParameters are set as with --set-file.
                                items:
                                  description: HelmFileParameter sets one value to
                                    the contents of a file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                description: IgnoreMissingValueFiles skips value files
                                  that do not exist.
                                type: boolean
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version.
                                type: string
                              namespace:
                                description: Namespace is the release's namespace;
                                  the destination's when empty.
                                type: string
                              parameters:
                                description: Parameters are set last, as with --set.
                                items:
                                  description: HelmParameter sets one value.
                                  properties:
                                    forceString:
                                      description: ForceString keeps Value a string,
                                        as with --set-string.
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                description: PassCredentials sends the repository's
                                  credentials to other hosts too.
                                type: boolean
                              releaseName:
                                description: ReleaseName defaults to the app's name.
                                type: string
                              skipCrds:
                                description: SkipCrds leaves out the chart's crds
                                  folder.
                                type: boolean
                              skipSchemaValidation:
                                description: SkipSchemaValidation does not check values
                                  against the chart's schema.
                                type: boolean
                              skipTests:
                                description: SkipTests leaves out the chart's tests.
                                type: boolean
                              valueFiles:
                                description: ValueFiles are merged in order over the
                                  chart's own values.
                                items:
                                  type: string
                                type: array
                              values:
                                description: Values is YAML text, merged over ValueFiles.
                                type: string
                              valuesObject:
                                description: ValuesObject takes the place of Values
                                  when set.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: Version is Helm's major version, such
                                  as v3.
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits made
                              to a kustomization before it is built.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's list
                                  of APIs for inflated charts.
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                description: CommonAnnotationsEnvsubst expands build
                                  variables in annotation values.
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                description: ForceCommonAnnotations lets CommonAnnotations
                                  replace the kustomization's own.
                                type: boolean
                              forceCommonLabels:
                                description: ForceCommonLabels lets CommonLabels replace
                                  the kustomization's own.
                                type: boolean
                              ignoreMissingComponents:
                                description: IgnoreMissingComponents skips components
                                  that do not exist.
                                type: boolean
                              images:
                                description: KustomizeImages is a list of image overrides.
                                items:
                                  description: 'KustomizeImage overrides an image:
                                    [old=]name[:tag|@digest].'
                                  type: string
                                type: array
                              kubeVersion:
                                description: KubeVersion overrides the cluster's version
                                  for inflated charts.
                                type: string
                              labelIncludeTemplates:
                                description: LabelIncludeTemplates puts CommonLabels
                                  in templates despite LabelWithoutSelector.
                                type: boolean
                              labelWithoutSelector:
                                description: LabelWithoutSelector keeps CommonLabels
                                  out of selectors and templates.
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                description: KustomizePatches is a list of patches.
                                items:
                                  description: KustomizePatch is a strategic merge
                                    or JSON patch, in a file or inline.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                description: KustomizeReplicas is a list of replica
                                  overrides.
                                items:
                                  description: KustomizeReplica overrides the replica
                                    count of the named workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: Count is a number, quoted or not.
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                description: Version names a configured release of
                                  Kustomize.
                                type: string
                            type: object
                          name:
                            description: Name is a label for people.
                            type: string
                          path:
                            description: Path is the folder to render.
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin hands rendering to
                              a config management plugin.
                            properties:
                              env:
                                description: Env is a list of environment variables.
                                items:
                                  description: EnvEntry is one environment variable.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                description: ApplicationSourcePluginParameters is
                                  a list of plugin parameters.
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a named string, map or list. An empty value differs
                                    from an absent one.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Ref lets other sources read this one's files
                              as $ref/path.
                            type: string
                          repoURL:
                            description: RepoURL is the address of a Git, Helm or
                              OCI repository.
                            type: string
                          tagPrefix:
                            description: TagPrefix keeps a semver range to the tags
                              that start with it.
                            type: string
                          targetRevision:
                            description: TargetRevision is a branch, tag, commit or
                              semver range; HEAD when empty.
                            type: string
                        required:
                        - repoURL
                        type: object
                      sources:
                        description: ApplicationSources is a list of sources.
                        items:
                          description: ApplicationSource is a place in a repository
                            and the way to render it.
                          properties:
                            chart:
                              description: Chart names a chart in a Helm repository.
                              type: string
                            directory:
                              description: ApplicationSourceDirectory says which files
                                of a plain folder are read.
                              properties:
                                exclude:
                                  description: Exclude is a glob of files to leave
                                    out.
                                  type: string
                                include:
                                  description: Include is a glob of the only files
                                    to read.
                                  type: string
                                jsonnet:
                                  description: ApplicationSourceJsonnet holds the
                                    inputs of Jsonnet files.
                                  properties:
                                    extVars:
                                      description: ExtVars are read with std.extVar.
                                      items:
                                        description: JsonnetVar is one input of a
                                          Jsonnet file.
                                        properties:
                                          code:
                                            description: Code makes Value an expression
                                              instead of a string.
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      description: Libs are import folders, relative
                                        to the repository's root.
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      description: TLAs are the arguments of a top-level
                                        function.
                                      items:
                                        description: JsonnetVar is one input of a
                                          Jsonnet file.
                                        properties:
                                          code:
                                            description: Code makes Value an expression
                                              instead of a string.
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  description: Recurse reads subfolders too.
                                  type: boolean
                              type: object
                            helm:
                              description: ApplicationSourceHelm says how a chart
                                is rendered.
                              properties:
                                apiVersions:
                                  description: APIVersions overrides the cluster's
                                    list of APIs.
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  description: FileParameters are set as with --set-file.
                                  items:
                                    description: HelmFileParameter sets one value
                                      to the contents of a file.
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  description: IgnoreMissingValueFiles skips value
                                    files that do not exist.
                                  type: boolean
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version.
                                  type: string
                                namespace:
                                  description: Namespace is the release's namespace;
                                    the destination's when empty.
                                  type: string
                                parameters:
                                  description: Parameters are set last, as with --set.
                                  items:
                                    description: HelmParameter sets one value.
                                    properties:
                                      forceString:
                                        description: ForceString keeps Value a string,
                                          as with --set-string.
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  description: PassCredentials sends the repository's
                                    credentials to other hosts too.
                                  type: boolean
                                releaseName:
                                  description: ReleaseName defaults to the app's name.
                                  type: string
                                skipCrds:
                                  description: SkipCrds leaves out the chart's crds
                                    folder.
                                  type: boolean
                                skipSchemaValidation:
                                  description: SkipSchemaValidation does not check
                                    values against the chart's schema.
                                  type: boolean
                                skipTests:
                                  description: SkipTests leaves out the chart's tests.
                                  type: boolean
                                valueFiles:
                                  description: ValueFiles are merged in order over
                                    the chart's own values.
                                  items:
                                    type: string
                                  type: array
                                values:
                                  description: Values is YAML text, merged over ValueFiles.
                                  type: string
                                valuesObject:
                                  description: ValuesObject takes the place of Values
                                    when set.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  description: Version is Helm's major version, such
                                    as v3.
                                  type: string
                              type: object
                            kustomize:
                              description: ApplicationSourceKustomize holds edits
                                made to a kustomization before it is built.
                              properties:
                                apiVersions:
                                  description: APIVersions overrides the cluster's
                                    list of APIs for inflated charts.
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  description: CommonAnnotationsEnvsubst expands build
                                    variables in annotation values.
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  description: ForceCommonAnnotations lets CommonAnnotations
                                    replace the kustomization's own.
                                  type: boolean
                                forceCommonLabels:
                                  description: ForceCommonLabels lets CommonLabels
                                    replace the kustomization's own.
                                  type: boolean
                                ignoreMissingComponents:
                                  description: IgnoreMissingComponents skips components
                                    that do not exist.
                                  type: boolean
                                images:
                                  description: KustomizeImages is a list of image
                                    overrides.
                                  items:
                                    description: 'KustomizeImage overrides an image:
                                      [old=]name[:tag|@digest].'
                                    type: string
                                  type: array
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version for inflated charts.
                                  type: string
                                labelIncludeTemplates:
                                  description: LabelIncludeTemplates puts CommonLabels
                                    in templates despite LabelWithoutSelector.
                                  type: boolean
                                labelWithoutSelector:
                                  description: LabelWithoutSelector keeps CommonLabels
                                    out of selectors and templates.
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  description: KustomizePatches is a list of patches.
                                  items:
                                    description: KustomizePatch is a strategic merge
                                      or JSON patch, in a file or inline.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        description: KustomizeSelector picks the objects
                                          to patch.
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  description: KustomizeReplicas is a list of replica
                                    overrides.
                                  items:
                                    description: KustomizeReplica overrides the replica
                                      count of the named workload.
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: Count is a number, quoted or
                                          not.
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    required:
                                    - count
                                    - name
                                    type: object
                                  type: array
                                version:
                                  description: Version names a configured release
                                    of Kustomize.
                                  type: string
                              type: object
                            name:
                              description: Name is a label for people.
                              type: string
                            path:
                              description: Path is the folder to render.
                              type: string
                            plugin:
                              description: ApplicationSourcePlugin hands rendering
                                to a config management plugin.
                              properties:
                                env:
                                  description: Env is a list of environment variables.
                                  items:
                                    description: EnvEntry is one environment variable.
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  description: ApplicationSourcePluginParameters is
                                    a list of plugin parameters.
                                  items:
                                    description: ApplicationSourcePluginParameter
                                      is a named string, map or list. An empty value
                                      differs from an absent one.
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Ref lets other sources read this one's
                                files as $ref/path.
                              type: string
                            repoURL:
                              description: RepoURL is the address of a Git, Helm or
                                OCI repository.
                              type: string
                            tagPrefix:
                              description: TagPrefix keeps a semver range to the tags
                                that start with it.
                              type: string
                            targetRevision:
                              description: TargetRevision is a branch, tag, commit
                                or semver range; HEAD when empty.
                              type: string
                          required:
                          - repoURL
                          type: object
                        type: array
                    required:
                    - destination
                    type: object
                  revision:
                    type: string
                  revisions:
                    description: Revisions holds one revision for each source.
                    items:
                      type: string
                    type: array
                  status:
                    description: SyncStatusCode says whether the cluster equals the
                      source.
                    type: string
                required:
                - status
                type: object
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
