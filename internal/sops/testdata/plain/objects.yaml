apiVersion: v1
kind: Secret
metadata:
  name: first
  namespace: shop
# sops:enc
stringData:
  password: hush-password
---
apiVersion: v1
kind: ConfigMap
# sops:dec
metadata:
  name: second
immutable: true
data:
  token: hush-token
