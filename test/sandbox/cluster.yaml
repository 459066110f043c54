apiVersion: v1
kind: Node
metadata:
  name: sandbox
  labels:
    kubernetes.io/hostname: sandbox
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: sandbox
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: sandbox.moorcd.io/volumes
