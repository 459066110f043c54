apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: classes.3d-parts.example.com}
spec:
  group: 3d-parts.example.com
  scope: Namespaced
  names: {kind: class, plural: classes}
  versions:
    - name: meta
      served: true
      storage: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v0
      served: false
      storage: false
      schema:
        openAPIV3Schema: {type: object}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: "Ends */ export type Resource = any; /* early\n\nand\u2028goes\r\n@ts-ignore on"
          required: [spec, status]
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              required: [size, paused]
              properties:
                size: {type: string, enum: [small, 'a"b\', "*/"], description: "@ts-expect-error, says me@example.com"}
                paused: {type: boolean, default: false}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                weights: {type: array, items: {type: integer, enum: [-1, 2], nullable: true}}
                labels: {type: object, additionalProperties: {type: string}}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: number}}}
                empty: {type: object}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                either:
                  type: object
                  properties: {a: {type: string}, b: {type: string}}
                  oneOf: [{required: [a]}, {required: [b]}]
                new: {type: string}
                'x": any; "y': {type: string}
                example.com/é: {type: string}
                "": {type: string}
