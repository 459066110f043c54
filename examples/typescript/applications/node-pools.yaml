apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: node-pools
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/examples.git
    targetRevision: main
    path: typescript/node-pools
    plugin:
      parameters:
        - name: environment
          string: staging
  destination:
    server: https://kubernetes.default.svc
    namespace: node-pools
  syncPolicy:
    automated:
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
