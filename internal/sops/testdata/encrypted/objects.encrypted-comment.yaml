apiVersion: v1
kind: Secret
metadata:
    name: first
    namespace: shop
# sops:enc
stringData:
    password: ENC[AES256_GCM,data:kd6WfhgoIZA2u0F1Xw==,iv:d1M5JWSgl0AsC7T+GNnZhYDDYpFDgP6SWJZuVKdVO3U=,tag:k+6LYLlxDix0RbHSGUcQdg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQSHdMcG0wYVowZGV2YlF0
            YzVRajQ2dTdUdjdFUGdqcENQcTI1VFVIbWtRCkRXUVpyMnBGdjFRcWRoUDFXckVE
            dndSYy9PUGRFVmdOSVJ6Q0JiYXJNUXcKLS0tIG1rQ3c2a2dSSW5HaWxpVS9zbTI3
            TjdtYXZTaWJxMFFBRmNpT1J5VVVXVncKvypzKEexsiSMg7dIcM6WpvEuH4oRDv8z
            gjHHbQz6atTs1Fn5R9+6d5Y1ZDvMDTiewjYbSeBAocj45wyS3x0fvA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_comment_regex: sops:enc
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:77zcIGmq2mg9yqE+FlaQ25oGcfhyf4HcpS3gqw9vly8EcV6qz0w7VZpmne+iWfBNAjNZneEh/buX1z700MOhaOpDQI/OJNP1k4BNCgBxKhSm7eu4Fa4Byuy3jxaa0ldEUCDwe8Ob1B5P8hutD7M/+aGjyIyfVnoohqbtz2fgyWA=,iv:DJmRHz1ItbQ8OY8u03Aj36Mwmy5xTY7IJSUhz3nz138=,tag:+jzpisZfocPBsxWadfSx9Q==,type:str]
    version: 3.13.1
---
apiVersion: v1
kind: ConfigMap
# sops:dec
metadata:
    name: second
immutable: true
data:
    token: hush-token
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQSHdMcG0wYVowZGV2YlF0
            YzVRajQ2dTdUdjdFUGdqcENQcTI1VFVIbWtRCkRXUVpyMnBGdjFRcWRoUDFXckVE
            dndSYy9PUGRFVmdOSVJ6Q0JiYXJNUXcKLS0tIG1rQ3c2a2dSSW5HaWxpVS9zbTI3
            TjdtYXZTaWJxMFFBRmNpT1J5VVVXVncKvypzKEexsiSMg7dIcM6WpvEuH4oRDv8z
            gjHHbQz6atTs1Fn5R9+6d5Y1ZDvMDTiewjYbSeBAocj45wyS3x0fvA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_comment_regex: sops:enc
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:77zcIGmq2mg9yqE+FlaQ25oGcfhyf4HcpS3gqw9vly8EcV6qz0w7VZpmne+iWfBNAjNZneEh/buX1z700MOhaOpDQI/OJNP1k4BNCgBxKhSm7eu4Fa4Byuy3jxaa0ldEUCDwe8Ob1B5P8hutD7M/+aGjyIyfVnoohqbtz2fgyWA=,iv:DJmRHz1ItbQ8OY8u03Aj36Mwmy5xTY7IJSUhz3nz138=,tag:+jzpisZfocPBsxWadfSx9Q==,type:str]
    version: 3.13.1
