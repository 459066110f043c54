apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          initContainers:
          - {name: a, image: "registry:5000/a"} # want unpinned-image no tag
          containers:
          - {name: a, image: "a:latest"} # want unpinned-image a:latest
          - {name: b, image: "registry:5000/a:1.2"}
          - {name: c, image: "a:latest@sha256:0123"}
          - {name: d, image: auto}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a}
spec:
  project: default
  destination: {name: in-cluster}
  sources:
  - {repoURL: r} # want unpinned-revision is not set
  - {repoURL: r, targetRevision: HEAD} # want unpinned-revision
  - {repoURL: r, targetRevision: release-1.2} # want unpinned-revision
  - {repoURL: r, targetRevision: ">=1.2.3"} # want unpinned-revision
  - {repoURL: r, targetRevision: "1.0.0 - 2.0.0"} # want unpinned-revision
  - {repoURL: r, targetRevision: v1.2.3}
  - {repoURL: r, targetRevision: shop/v1.2.3-rc.1}
  - {repoURL: r, targetRevision: 0123456789abcdef0123456789abcdef01234567}
  - {repoURL: r, chart: c, targetRevision: 1.2.*} # want unpinned-chart
  - {repoURL: r, chart: c, targetRevision: 1.2.3}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: a}
spec:
  generators:
  - list:
      elements: []
      template: {metadata: {}, spec: {project: a, destination: {}, source: {repoURL: r}}}
  template:
    metadata: {name: a}
    spec:
      project: default
      destination: {name: in-cluster}
      sources:
      - {repoURL: r, targetRevision: main} # want unpinned-revision
      - {repoURL: r, targetRevision: "{{.head_sha}}"}
