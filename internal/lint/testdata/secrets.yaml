apiVersion: v1
kind: Secret
metadata: {name: a}
data:
  anything: bWFya2Vy # want clear-secret data.anything
  username: YWRtaW4=
  empty: ""
  sealed: ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]
stringData:
  url: https://git.example.com/a.git
  type: git
  enableOCI: "true"
  vault: <path:kv/data/shop#password>
  later: CHANGE_ME
  password: marker # want clear-secret
  .dockerconfigjson: '{"auths":{"r":{"auth":"bWFya2Vy"}}}' # want clear-secret
  config: '{"bearerToken":"marker-1234","tlsClientConfig":{"insecure":false}}' # want clear-secret bearerToken
  odd-password: "$marker!9" # want clear-secret
  hash: $2a$10$abcdefghijklmnopqrstuv
  login.json: '{"user":"a","password":"marker and more"}' # want clear-secret
  flow.yaml: "db: {user: a, password: marker}" # want clear-secret
  webhook-url: https://chat.example.com/api/1234/marker-abcdefghijklmnop # want clear-secret
  awsConfig: '{"awsAuthConfig":{"clusterName":"shop"}}'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  smtp.password: marker # want clear-secret
  oidc.clientSecret: $oidc.clientSecret
  database: postgres://shop:marker@db/shop # want clear-secret a URL with a password
  connection: Server=db;User=a;Password=marker; # want clear-secret a value for Password
  jdbc: jdbc:postgresql://db/shop?user=a&password=marker # want clear-secret
  help: Use postgres://user:password@host/db
  app.ini: |
    [db]
    user = shop
    password = marker # want clear-secret a value for password
    password_file = /etc/password
    token = ${TOKEN}
  nginx.conf: |
    proxy_pass = backend
  run.py: |
    password = other_variable
---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
  - name: a
    image: a:1
    args:
    - --db-password=marker # want clear-secret
    - --password=$(PASSWORD)
    - --token-file=/var/token
    env:
    - {name: PGPASSWORD, value: marker} # want clear-secret env[PGPASSWORD].value
    - {name: JWT_SECRET, value: markermarker} # want clear-secret
    - {name: AWS_SECRET_ACCESS_KEY, value: marker/1234} # want clear-secret
    - {name: PAYMENT_SECRET, value: marker12345} # want clear-secret
    - {name: ALLOW_EMPTY_PASSWORD, value: "yes"}
    - {name: PASSWORD_FILE, value: /etc/password}
    - {name: TLS_SECRET, value: web-certificate}
    - {name: TOKEN_TTL, value: "360000000"}
    - {name: BYPASS, value: cache}
    - {name: URL, value: "redis://:$(PASSWORD)@cache"}
    - {name: PASSWORD, valueFrom: {secretKeyRef: {name: a, key: password}}}
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: a}
spec: {encryptedData: {password: AgBy3i4OJSWK}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a}
spec:
  project: default
  destination: {name: in-cluster}
  source:
    repoURL: https://me:marker@git.example.com/a.git # want clear-secret
    targetRevision: v1.0.0
    helm:
      valuesObject:
        adminPassword: marker # want clear-secret
        existingSecret: shop-keys
        secretKey: admin-password
      parameters:
      - {name: db.password, value: marker} # want clear-secret
