---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applicationstates.moorcd.io
spec:
  group: moorcd.io
  names:
    kind: ApplicationState
    listKind: ApplicationStateList
    plural: applicationstates
    singular: applicationstate
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ApplicationState is what Moor remembers about an Application beyond Argo CD's fields. It has the app's name and
          namespace, is owned by the app, and is made when first needed.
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
            description: ApplicationStateSpec is written by Moor's controller and
              commands.
            properties:
              approval:
                description: Approval is removed when the operation that it was for
                  has ended.
                properties:
                  at:
                    format: date-time
                    type: string
                  by:
                    maxLength: 1024
                    minLength: 1
                    type: string
                  digest:
                    pattern: ^[0-9a-f]{64}$
                    type: string
                  project:
                    description: Project, if set, is the only project in which the
                      approval counts.
                    type: string
                required:
                - at
                - by
                - digest
                type: object
              deletionHold:
                description: DeletionHold is set while deletions wait for approval.
                properties:
                  deletions:
                    description: Deletions wait for approval.
                    items:
                      description: Deletion names an object to delete.
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        uid:
                          description: UID tells the object from a later one of the
                            same name.
                          type: string
                      required:
                      - kind
                      - name
                      - uid
                      type: object
                    type: array
                  for:
                    description: For names the operation, or the deletion of the app,
                      that the list belongs to. It is void for any other.
                    type: string
                  listedAt:
                    description: ListedAt is when this list was made.
                    format: date-time
                    type: string
                  spentApproval:
                    description: SpentApproval is a value of the deletion-approved
                      annotation that does not count for this list.
                    type: string
                required:
                - for
                - listedAt
                type: object
              pause:
                description: Pause is set while Moor is to change nothing for the
                  app.
                properties:
                  by:
                    description: By is the user who asked for it.
                    maxLength: 1024
                    type: string
                  reason:
                    description: Reason is shown on the app.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  until:
                    description: Until, if set, is when it ends by itself.
                    format: date-time
                    type: string
                required:
                - reason
                type: object
              pin:
                description: Pin is set while a rollback keeps automatic syncs and
                  self-heal off.
                properties:
                  at:
                    format: date-time
                    type: string
                  by:
                    description: By is the user who asked for it.
                    type: string
                  for:
                    description: For names the operation that rolled back.
                    type: string
                  from:
                    description: From is what the app would have synced at the time.
                    properties:
                      output:
                        description: Output is a digest of the rendered objects.
                        type: string
                      revisions:
                        description: Revisions has one for each source.
                        items:
                          type: string
                        type: array
                      spec:
                        description: Spec is a digest of the parts of the spec that
                          decide what is written.
                        type: string
                    type: object
                  historyID:
                    description: HistoryID is the entry of the app's history that
                      it went back to.
                    format: int64
                    type: integer
                  revisions:
                    description: Revisions are those of that entry.
                    items:
                      type: string
                    type: array
                required:
                - at
                - for
                - from
                - historyID
                type: object
              planHold:
                description: PlanHold is set while an operation or a deletion has
                  a plan that needs approval.
                properties:
                  digest:
                    type: string
                  fingerprints:
                    description: Fingerprints identify all steps, so that the approval
                      covers what is left of the plan after each wave.
                    items:
                      type: string
                    type: array
                  for:
                    description: For names the operation, or the deletion of the app,
                      that the plan belongs to.
                    type: string
                  listedAt:
                    format: date-time
                    type: string
                  reasons:
                    description: Reasons and Steps are for people, and may be cut
                      short.
                    items:
                      type: string
                    type: array
                  steps:
                    items:
                      type: string
                    type: array
                required:
                - digest
                - for
                - listedAt
                type: object
              unpin:
                description: Unpin, for the app of an agent, is the For of a pin that
                  a person has lifted, until the agent has done so too.
                type: string
            type: object
        type: object
    served: true
    storage: true
