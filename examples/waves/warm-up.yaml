# Wave 1. A hook runs anew in each sync, and must succeed for the sync to go on.
apiVersion: batch/v1
kind: Job
metadata:
  name: warm-up
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
    argocd.argoproj.io/sync-wave: "1"
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: warm-up
          image: busybox:1.37
          command: [echo, The cache is warm]
