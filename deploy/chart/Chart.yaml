apiVersion: v2
name: moor
description: GitOps delivery for Kubernetes in one binary, which reads Argo CD's resources unchanged
type: application
version: 0.1.0
# Plugins run as sidecar containers, which are on by default since 1.29.
kubeVersion: ">=1.29.0-0"
keywords: [gitops, continuous-delivery, argocd]
