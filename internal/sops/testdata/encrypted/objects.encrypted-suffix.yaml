apiVersion: v1
kind: Secret
metadata:
    name: ENC[AES256_GCM,data:hkjzC5Q=,iv:YVaBTmUZmSOUPCv6k8MndAQf3ZyZS3GOHbon84jmolo=,tag:hg8q20IfyplUqPPwF0VAzw==,type:str]
    namespace: ENC[AES256_GCM,data:5gNuOw==,iv:2c2i/ptd/zoD2Stya04tRvVORjmNfbIuFGdZLVtPppc=,tag:RVo6p/LvS+5gjNjlQHpw2A==,type:str]
# sops:enc
stringData:
    password: ENC[AES256_GCM,data:qhXWDLVjfCH1bUZIXQ==,iv:ewSQXMwB3asKeALWm/jJ2f++p7k+Lw7EUgCeVnt4w2U=,tag:ll/kt7sMt5kZhJLKKILBCg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQaGZOVkFLM1lKbTNKNGlT
            L2hyaEV5N1dpODdFWWRPaVU3RmZCVmpHd0VrCkpHdDgrdUJtcTVIbG54cnZWUW4v
            akVOaCtiamUwUWhNT2d4UmMrRHQxc1EKLS0tIFV0M1IyM1pSY1pEYnFsc3c1TlNs
            bXFSQ3ZlSlZMQkUzWEI0cnIrRFNFc2sKibHA6RAy38eVL6g0gXmUhX0SLegLelWw
            nXwJ0c7ldzsqgqXKUkBT6UR3Tc+8Ktx/WpxJS0zvEI2mJszeGX6nOw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_suffix: ata
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:RXumMBS7bOk5qNVXPpp/hQOyVsEHYYIEb5Te0wjX9zzozAmfG7nZxFtK4sacXuO+Qb3LT2caQCclZEy6aCNdTTc6MZrQuWoWj1KunuSJ3ywpj2uhLTbfNHzw3Pm7fQAKxhCgZBbCKk2W/gXfpixh+AJSRLQUw5fQ5lIFb2ldvas=,iv:FyIUGNFVA12Tf+Zu/CafooAun2rwXVk+JECC0CdBvzs=,tag:8M5bzfUZyB+1aFCofqn1Kw==,type:str]
    version: 3.13.1
---
apiVersion: v1
kind: ConfigMap
# sops:dec
metadata:
    name: ENC[AES256_GCM,data:MEX+pjED,iv:NNpdynZRJSKlOhZ4JZtjG8pwmDJpKCHzlnveXh4EvMA=,tag:xw0R84fxuaRxeXq46kj8+g==,type:str]
immutable: true
data:
    token: ENC[AES256_GCM,data:ZIoLMum0tQYP5Q==,iv:VU6ejwSWMOV5HNmI/rY4oNrBc7wkmb0ulp3gTUGVriI=,tag:D0jwXPRK1OACYpcik/twRA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQaGZOVkFLM1lKbTNKNGlT
            L2hyaEV5N1dpODdFWWRPaVU3RmZCVmpHd0VrCkpHdDgrdUJtcTVIbG54cnZWUW4v
            akVOaCtiamUwUWhNT2d4UmMrRHQxc1EKLS0tIFV0M1IyM1pSY1pEYnFsc3c1TlNs
            bXFSQ3ZlSlZMQkUzWEI0cnIrRFNFc2sKibHA6RAy38eVL6g0gXmUhX0SLegLelWw
            nXwJ0c7ldzsqgqXKUkBT6UR3Tc+8Ktx/WpxJS0zvEI2mJszeGX6nOw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    encrypted_suffix: ata
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:RXumMBS7bOk5qNVXPpp/hQOyVsEHYYIEb5Te0wjX9zzozAmfG7nZxFtK4sacXuO+Qb3LT2caQCclZEy6aCNdTTc6MZrQuWoWj1KunuSJ3ywpj2uhLTbfNHzw3Pm7fQAKxhCgZBbCKk2W/gXfpixh+AJSRLQUw5fQ5lIFb2ldvas=,iv:FyIUGNFVA12Tf+Zu/CafooAun2rwXVk+JECC0CdBvzs=,tag:8M5bzfUZyB+1aFCofqn1Kw==,type:str]
    version: 3.13.1
