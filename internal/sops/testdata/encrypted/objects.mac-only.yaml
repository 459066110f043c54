apiVersion: v1
kind: Secret
metadata:
    name: first
    namespace: shop
# sops:enc
stringData:
    password: ENC[AES256_GCM,data:hb1QWBzNaVXONdx3MQ==,iv:KWbM8K2x1HeJWdWfR6hu4kzeRPXFl6IER2IGDLFbhOQ=,tag:+9qU+lVkjjxNNnH49Ond7w==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB5eVVoSzhDczBqYk5EdGVU
            YU12OHhLS1NXNm5mN2tqanN2RlhrQTNHUWdRCkFQSUcxbDJ2MzU0djdvTGZ6bWJ4
            U2JHUE5vWUE2UUtIR0V5NkxIbmFGUE0KLS0tIE5ycXVCOEpRZnl2R0xKVFVXd1Fk
            UEpTRXRKc0wzZ2l3RU9odG5qK3lvN0EK3GrXorLVI8cPWXrsFl1MatiRn6rOWBUx
            f4S4JMzsFP5sOxL0Aj9YTLUVrS5UysFnXI7WOW6S+32Shfx2v0IS1g==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_regex: ^(data|stringData|PASSWORD)$
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:IR6jgRxt1/HGn5sc9zDTEYtxH+pk5t6ng3pRRHh/L1YhEi9WWj0yFQQkUg+D4vuQOIRS4Dg49WX/N7DznVzQMj82Un+W7msShzMbmN9CJoR0HflAbTwv0ZEDOZUrMpZ5WgDDFoBa8eb2zZpP24ihql3Opf0N/6LYjbCKs1zZCHg=,iv:y0ozeC8R/TdAI30QUDVD7S5OPjF/Eq18gtHR2uNiUXY=,tag:0eVkhEnUjk4fGPg0WnFRUg==,type:str]
    mac_only_encrypted: true
    version: 3.13.1
---
apiVersion: v1
kind: ConfigMap
# sops:dec
metadata:
    name: second
immutable: true
data:
    token: ENC[AES256_GCM,data:VWrZ3b8F1aQkcw==,iv:tHCTLSbjKmvBECublVKNp+fX/sV1eg8NMPgsJ52qWi8=,tag:dXmDxiSxCT8FerzP0MPAeg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB5eVVoSzhDczBqYk5EdGVU
            YU12OHhLS1NXNm5mN2tqanN2RlhrQTNHUWdRCkFQSUcxbDJ2MzU0djdvTGZ6bWJ4
            U2JHUE5vWUE2UUtIR0V5NkxIbmFGUE0KLS0tIE5ycXVCOEpRZnl2R0xKVFVXd1Fk
            UEpTRXRKc0wzZ2l3RU9odG5qK3lvN0EK3GrXorLVI8cPWXrsFl1MatiRn6rOWBUx
            f4S4JMzsFP5sOxL0Aj9YTLUVrS5UysFnXI7WOW6S+32Shfx2v0IS1g==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_regex: ^(data|stringData|PASSWORD)$
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:IR6jgRxt1/HGn5sc9zDTEYtxH+pk5t6ng3pRRHh/L1YhEi9WWj0yFQQkUg+D4vuQOIRS4Dg49WX/N7DznVzQMj82Un+W7msShzMbmN9CJoR0HflAbTwv0ZEDOZUrMpZ5WgDDFoBa8eb2zZpP24ihql3Opf0N/6LYjbCKs1zZCHg=,iv:y0ozeC8R/TdAI30QUDVD7S5OPjF/Eq18gtHR2uNiUXY=,tag:0eVkhEnUjk4fGPg0WnFRUg==,type:str]
    mac_only_encrypted: true
    version: 3.13.1
