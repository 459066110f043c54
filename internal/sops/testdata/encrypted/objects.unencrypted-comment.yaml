apiVersion: ENC[AES256_GCM,data:8qA=,iv:Rtdd0LRb7tor0W6rwjlLWicgrYfwHv/48cdF4puPIcs=,tag:bx6vG7lH0b4cnzXvzQyMjQ==,type:str]
kind: ENC[AES256_GCM,data:MAESWag8,iv:rF+agG/ZLmB2y78DajLHo1kToJq4IMdAFgZGjswBHT8=,tag:orJ2vcWfyhFqIFUY+1pJCQ==,type:str]
metadata:
    name: ENC[AES256_GCM,data:AoT6mrU=,iv:VJkLFNzzrB24LaW6+2lXq5PhYD9U/S9+f03JYVeKmPk=,tag:oUQPNqu7Qxvy5B4RKIoiWA==,type:str]
    namespace: ENC[AES256_GCM,data:psp69w==,iv:O5jFre9lEzSouKA2nJM8PFEpSaWRCjfjmM+zB/PGBkA=,tag:6UK6/vJAHCRjcPjRHLY+Pg==,type:str]
#ENC[AES256_GCM,data:tw0hQaq77lzR,iv:xD1n+6Kx6r/lHY7S1kgmXzn1G3dt9zVYHScp69q45bU=,tag:coZccQ3FflZiVv7ozfa94Q==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:1nz00slpvb49PV9ofg==,iv:US72LwN00CV3NBKNCEOcVxZ6AYnt39Kl60/R6YXSnhY=,tag:JcP/YzIF+2pMw9eqqhZQhQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB5eFpJVFpRTHFVZHN5MmFD
            QVAydHo5Zk1jSjkzUDUxT25aUDZDSVVzL1RJCml0ZXFsNkVMa3lndFJqNlh5NHVI
            RUk4TTk0THh0V2lpVWZkL1BKSEhVSGsKLS0tIFVEeGx4TTltQkpnV3drNWoyV1Qr
            eVU5ZzBwTkdOYXhnd29UTTh3NXVzdDgK87FZBRotrsd4lEdMrtx/4+XhYL0hLaIr
            mNL8J30O5JQeGEcNmZ+3Vja2XwW9e1BgYxlK2E19UKIc8lZ3fjuKag==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:32Z"
    mac: ENC[AES256_GCM,data:tq2xBM51L3pQdWexIcnCMkGaxvIqB4tbq+cB39NUs3aJzGeokr6CZZZ6NijQRmuAegbWm4ItEV1ah8GMyGLIuHxQgZ8neq0NZtq+O2csYTLqTyTA2vSPyUvtolvJU35k4VxKSpH2x5Tx//UU8DKv92HBt+IE7en8uLuvSWZWR8M=,iv:b4nRtCL0fo3Yt1Wl5Vh+B/01Bi+vLDNXBefYdf3x27s=,tag:y0RdMe92Q8nOKHnA7BDdig==,type:str]
    unencrypted_comment_regex: sops:dec
    version: 3.13.1
---
apiVersion: ENC[AES256_GCM,data:wCE=,iv:2aApMy10dnLdPTVcSZCph2EYR+Nj8neiNxdKH0yWxQk=,tag:e8nGr861jiw75fIOeynGpA==,type:str]
kind: ENC[AES256_GCM,data:nC6Ojj1c4fsZ,iv:IIKiOxSasfa+DXgCvM6An3yS3wFXkEzJ5C6JDhdpQGs=,tag:saJMdtBAcyJEybk26gfTMA==,type:str]
# sops:dec
metadata:
    name: second
immutable: ENC[AES256_GCM,data:uRjQjw==,iv:a/Fmsz9sOOUeCIZdhoe04MLgeUWGLHj+5wx+F/0s2C8=,tag:wIu2tJzAm7DSoIQfeUY4tA==,type:bool]
data:
    token: ENC[AES256_GCM,data:5WHWq1SSh6bxZw==,iv:nsn2u6uFw2ojygoRkxbJUxZME+oN0WxSoqYsjaplyDI=,tag:QMyyb7yBxpu10ni8tXRhvw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB5eFpJVFpRTHFVZHN5MmFD
            QVAydHo5Zk1jSjkzUDUxT25aUDZDSVVzL1RJCml0ZXFsNkVMa3lndFJqNlh5NHVI
            RUk4TTk0THh0V2lpVWZkL1BKSEhVSGsKLS0tIFVEeGx4TTltQkpnV3drNWoyV1Qr
            eVU5ZzBwTkdOYXhnd29UTTh3NXVzdDgK87FZBRotrsd4lEdMrtx/4+XhYL0hLaIr
            mNL8J30O5JQeGEcNmZ+3Vja2XwW9e1BgYxlK2E19UKIc8lZ3fjuKag==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:32Z"
    mac: ENC[AES256_GCM,data:tq2xBM51L3pQdWexIcnCMkGaxvIqB4tbq+cB39NUs3aJzGeokr6CZZZ6NijQRmuAegbWm4ItEV1ah8GMyGLIuHxQgZ8neq0NZtq+O2csYTLqTyTA2vSPyUvtolvJU35k4VxKSpH2x5Tx//UU8DKv92HBt+IE7en8uLuvSWZWR8M=,iv:b4nRtCL0fo3Yt1Wl5Vh+B/01Bi+vLDNXBefYdf3x27s=,tag:y0RdMe92Q8nOKHnA7BDdig==,type:str]
    unencrypted_comment_regex: sops:dec
    version: 3.13.1
