apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: certificates
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/examples.git
    targetRevision: main
    path: typescript/certificates
    plugin:
      parameters:
        - name: environment
          string: staging
  destination:
    server: https://kubernetes.default.svc
    namespace: certificates
  syncPolicy:
    automated:
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
