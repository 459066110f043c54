# docs/chart.md explains each value.

image:
  # Required, with a tag or a digest: where you have pushed the image that `make image` builds.
  repository: ""
  tag: ""
  digest: ""
  # Stands in for the registry of every image, those of plugins included.
  registry: ""
  pullPolicy: IfNotPresent
# Names of Secrets, or {name: ...} as in a pod.
imagePullSecrets: []

# Keeps apart the Moors and Argo CDs that share a cluster.
installationID: ""
# Keys of the ConfigMap moor-cm.
settings: {}

# The profiles, which combine.
# A list. Null is the whole cluster, unless this namespace's Moor has had a list: only [] ends that.
namespaces: null
highAvailability: false
headless: false

crds:
  # Creates those that are missing. The chart never changes or deletes one.
  install: true

rbac:
  create: true
  # What Moor may do with the objects of apps. Empty is everything. `moor install rbac` prints the least.
  rules: []
serviceAccount:
  create: true
  name: ""
  annotations: {}

# Certificate authorities in PEM, trusted beside those of the image.
extraCAs: ""
proxy: ""
# With commas between the entries. The API server and the cluster's Services are always among them.
noProxy: ""

agent:
  enabled: false
  token: ""
  # Null is false, but only false ends attach mode.
  attach: null
  upgrades: false

# The default is 1, or 2 with highAvailability.
replicas: null
persistence:
  enabled: true
  size: 20Gi
  storageClass: ""

server:
  plaintext: false
  # A Secret of the type kubernetes.io/tls.
  tlsSecret: ""
service:
  type: ClusterIP
  annotations: {}
ingress:
  enabled: false
  className: ""
  host: ""
  path: /
  tlsSecret: ""
  annotations: {}

metrics:
  enabled: true
  applicationLabels: []
  # Serves the metrics of the API on 8083 and those of Git on 8084, as Argo CD does.
  separatePorts: false
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}

networkPolicy:
  enabled: true
  # Peers as in a NetworkPolicy. Empty is anyone for the API, and any pod of the cluster for the metrics.
  apiFrom: []
  metricsFrom: []
  # Rules as in a NetworkPolicy. Empty leaves the way out open.
  egress: []

log:
  level: info
  format: text

plugins: []

resources:
  requests:
    cpu: 100m
    memory: 128Mi
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
podLabels: {}
podAnnotations: {}
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
