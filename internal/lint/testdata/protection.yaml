apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}} # want unprotected moorcd.io/protect
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: a}} # want unprotected
- {apiVersion: v1, kind: Namespace, metadata: {name: a}} # want unprotected all in it
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}} # want unprotected
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}} # want unprotected
- {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: a}} # want unprotected
- {apiVersion: s3.aws.upbound.io/v1beta1, kind: Bucket, metadata: {name: a}} # want unprotected
- {apiVersion: s3.aws.upbound.io/v1beta1, kind: Bucket, metadata: {name: b}, spec: {deletionPolicy: Orphan}}
- {apiVersion: example.com/v1, kind: Namespace, metadata: {name: c}}
- {apiVersion: v1, kind: Namespace, metadata: {name: d, annotations: {moorcd.io/protect: "true"}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: e, annotations: {moorcd.io/protect: "false"}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: f, annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: g, annotations: {argocd.argoproj.io/sync-options: Prune=false}}} # want unprotected
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: h, annotations: {argocd.argoproj.io/hook: PreSync}}}
