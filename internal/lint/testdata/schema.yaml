apiVersion: apps/v1
kind: Deployment
metadata:
  name: a
  lables: {} # want schema Did you mean labels?
  creationTimestamp: null
spec:
  replicas: "3" # want schema is text, and must be a whole number
  strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  template:
    spec:
      volumes: {name: a} # want schema must be a list
      containers:
      - name: a
        image: a:1
        env:
        - name: PORT
          value: 80 # want schema Put it in quotes.
        livenessProbe: {httpGet: {port: http}}
        resources:
          limits:
            cpu: 0.5
            memory: 1GB # want schema a quantity
---
apiVersion: v1
kind: Secret
metadata: {name: a}
data:
  user: not base64 # want schema is not base64
password=marker: null # want schema (hidden) is not a known field
---
apiVersion: v1 # want schema Use apps/v1.
kind: Deployment
metadata: {name: b}
---
apiVersion: v1
kind: Configmap # want schema Did you mean ConfigMap?
metadata: {name: a}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: a}
spec:
  sourceRepo: [a] # want schema Did you mean sourceRepos?
---
apiVersion: moorcd.io/v1alpha1
kind: Policy
metadata: {name: a}
novel: 1 # want schema
spec: {modules: {a.rego: package a}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec: # want schema spec.size is required
  colour: pink # want schema one of ["red","blue"]
  port: http
  free: {anything: [1]}
  labels:
    a: 1 # want schema must be text
  extra: 1 # want schema not a known field
---
apiVersion: example.com/v2 # want schema Use example.com/v1.
kind: Widget
metadata: {name: b}
---
apiVersion: example.com/v1beta1 # want deprecated-api Use example.com/v1.
kind: Widget
metadata: {name: c}
---
apiVersion: example.com/v1
kind: Unknown
metadata: {name: a}
spec: {anything: 1}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com, annotations: {moorcd.io/protect: "true"}}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: false, deprecated: true}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, shape]
            properties:
              size: {type: integer}
              shape: {type: string, default: round}
              colour: {type: string, enum: [red, blue]}
              port: {x-kubernetes-int-or-string: true}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              labels: {type: object, additionalProperties: {type: string}}
