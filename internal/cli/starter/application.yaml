# Deploys this folder. Set repoURL, then: kubectl apply -f application.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: NAME
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/your/repository.git
    targetRevision: HEAD
    path: PATH
  destination:
    server: https://kubernetes.default.svc
    namespace: NAME
  syncPolicy:
    automated:
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
