apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
namePrefix: production-
images:
  - name: nginx
    newTag: "1.29"
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - LOG_LEVEL=warn
