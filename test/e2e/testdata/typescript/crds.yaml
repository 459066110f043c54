# Stand-ins for the kinds of Karpenter and cert-manager, with only the fields that examples/typescript uses.
# Never apply them to a real cluster: they would replace the real ones.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodepools.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, plural: nodepools}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A group of nodes that are made on demand.
          required: [spec]
          properties:
            spec:
              type: object
              required: [template]
              properties:
                limits:
                  type: object
                  description: The most that all nodes may have together, by resource.
                  additionalProperties: {x-kubernetes-int-or-string: true}
                disruption:
                  type: object
                  required: [consolidateAfter]
                  properties:
                    consolidateAfter: {type: string}
                    consolidationPolicy: {type: string, enum: [WhenEmpty, WhenEmptyOrUnderutilized]}
                template:
                  type: object
                  required: [spec]
                  properties:
                    spec:
                      type: object
                      required: [nodeClassRef, requirements]
                      properties:
                        nodeClassRef:
                          type: object
                          required: [group, kind, name]
                          properties: {group: {type: string}, kind: {type: string}, name: {type: string}}
                        requirements:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: {type: string}
                              operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                              values: {type: array, items: {type: string}}
                        taints:
                          type: array
                          items:
                            type: object
                            required: [key, effect]
                            properties:
                              key: {type: string}
                              value: {type: string}
                              effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: issuers.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Issuer, plural: issuers}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: Signs certificates.
          required: [spec]
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                selfSigned: {type: object}
                ca:
                  type: object
                  required: [secretName]
                  properties: {secretName: {type: string}}
                acme:
                  type: object
                  required: [server, privateKeySecretRef]
                  properties:
                    server: {type: string}
                    privateKeySecretRef:
                      type: object
                      required: [name]
                      properties: {name: {type: string}}
                    solvers:
                      type: array
                      items:
                        type: object
                        properties:
                          http01:
                            type: object
                            properties:
                              ingress:
                                type: object
                                properties: {ingressClassName: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificates.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Certificate, plural: certificates}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: Asks an issuer for a certificate, and keeps it in a Secret.
          required: [spec]
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              required: [secretName, issuerRef]
              properties:
                secretName: {type: string}
                commonName: {type: string}
                isCA: {type: boolean}
                dnsNames: {type: array, items: {type: string}}
                issuerRef:
                  type: object
                  required: [name]
                  properties: {name: {type: string}}
