apiVersion: v1
kind: Secret
metadata:
    name: first
    namespace: shop
# sops:enc
stringData:
    password: ENC[AES256_GCM,data:NFmSN3Qm0nPRUXp3vg==,iv:b8LsK9KMdXUpJbhVgvGGLZtCMJhGMgWmzjqQyhHCfNI=,tag:1tQaeQ3EK+OMa2X7I+BPkw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBDNGFFbk40RUxrbE15TFVU
            OC9PdFhsaFFTTHBZSnFoU3FxVHVRbFpRcDFrCjRZd1ZiU2cwKzRzYzEwL0RWamxy
            L0hrVzJzTDdIN2V3aWlYOGJ3dWFKZnMKLS0tIFo0N0pqaTJPWk1QdkJxS1BhRmRw
            UWlXYkpYakVqM0RYYUNraEE4MDdoUDAKERF0/mJADYBNY7cNTOuMtZR0vLy8TVjD
            8sgCd/ERR4ccNc7NjssIgeraHsBHZcNWPhFlEXfgK67BXNKXLW7jzQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:NyJQk6ynEb1wMvsoq/fuFVVRiDSlilAx+pqHCssOCSmShIxXh1IL6r6V+SpvYOCa2tG+2O41SCoTydpB/FWBD4KeA7OEVmpc84+WK6k2tD+mk1VqIl/0JzrvMU8f0D1cpF2JTv9X4YgBZePPeUAgYVGN3QfDmSV3OyMMimd2vhY=,iv:2gm/7sky2D/M48M4/zXvEfGJeHxyWdPgLnjGlHX50b4=,tag:mE+zrAv6Bd4WAWWjqUIN7w==,type:str]
    version: 3.13.1
---
apiVersion: v1
kind: ConfigMap
# sops:dec
metadata:
    name: second
immutable: true
data:
    token: ENC[AES256_GCM,data:G9E1hUwZ36C28g==,iv:4EU1dQIoQxAsnlFrGnhjhALcPols2kOAbL0aKTARVhg=,tag:dEM1d+L+RReR7F9NPFQnCg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBDNGFFbk40RUxrbE15TFVU
            OC9PdFhsaFFTTHBZSnFoU3FxVHVRbFpRcDFrCjRZd1ZiU2cwKzRzYzEwL0RWamxy
            L0hrVzJzTDdIN2V3aWlYOGJ3dWFKZnMKLS0tIFo0N0pqaTJPWk1QdkJxS1BhRmRw
            UWlXYkpYakVqM0RYYUNraEE4MDdoUDAKERF0/mJADYBNY7cNTOuMtZR0vLy8TVjD
            8sgCd/ERR4ccNc7NjssIgeraHsBHZcNWPhFlEXfgK67BXNKXLW7jzQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:NyJQk6ynEb1wMvsoq/fuFVVRiDSlilAx+pqHCssOCSmShIxXh1IL6r6V+SpvYOCa2tG+2O41SCoTydpB/FWBD4KeA7OEVmpc84+WK6k2tD+mk1VqIl/0JzrvMU8f0D1cpF2JTv9X4YgBZePPeUAgYVGN3QfDmSV3OyMMimd2vhY=,iv:2gm/7sky2D/M48M4/zXvEfGJeHxyWdPgLnjGlHX50b4=,tag:mE+zrAv6Bd4WAWWjqUIN7w==,type:str]
    version: 3.13.1
