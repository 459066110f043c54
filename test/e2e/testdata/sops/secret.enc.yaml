apiVersion: v1
kind: Secret
metadata:
    name: db
stringData:
    password: ENC[AES256_GCM,data:znEnJJco34/EkRx38GIkejhZj4I=,iv:FotPvbHfnygMU4Tc5uQWwanA3/O39LtKNcMS/hjTMbo=,tag:QQxTx7uMLE33jJwSis8ovw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMWW9IYzRML3NDK1FJSGlZ
            ZFp4QUtMOENpc3hiWDRqdjRPWmRNbU82aGdVCmFVQ3hLSXdtWlh6Um1aZityQ0FD
            UGlybFhHOUxDWVZXdE1EcUh4TUVJUGcKLS0tIGpaWG5ENnVkY0xtdHJlUWQwNCth
            K01xZ1ZEV2xNMzYvR08ycEt1L0YrU00KR9lm9x9nCLkxEtfp7go6EJ6UhC56uK3i
            x8wpe3wGksXwyIxGcW0eBNCw75Lueu1dTIZ4Z9ei3E2UhGWhxblCIg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1t7tyev2zhtdaa9qnhfwtqsc8nuhszy9xae0gvk0emfln9ae9559sskxngt
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2026-12-25T05:45:07Z"
    mac: ENC[AES256_GCM,data:4+3/qjDfYrY/s3ssdU0JB+vq25un6ehpn7+J237Hv6Avfr2d4J4P52aTxoRnny0fg4yiHCAx0pAjH+RjQXyRKEqaIKJZkQcX4bO5LoOjz/Is/2y49ubSERnEbXRPrv8MKfG4BQf/T7vagCszTOnjn0p+IyEaM1dHxLcoRqaJrjY=,iv:WwspPuxFe5MiD0HQH4qVYqCqHG2sLk15BYysIMDgSB8=,tag:THi5nmoBqQkwEYqpg8Zugw==,type:str]
    version: 3.13.1
