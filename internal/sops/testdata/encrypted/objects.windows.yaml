apiVersion: ENC[AES256_GCM,data:xhI=,iv:FwSSCXMGakK/X5MMvQSgstb+E4HVdVeTYKKbK7DwUHg=,tag:Sj+0LWxq879tT2eR3qso4Q==,type:str]
kind: ENC[AES256_GCM,data:OQ8v5k58,iv:tOw+qHm3sAMc3KTmud1L1raz9vEnwFkxHihSKjlNC2I=,tag:cgSA+yJEnVW+Fdti2hFYgw==,type:str]
metadata:
    name: ENC[AES256_GCM,data:5KvPBvA=,iv:oeRixVKn7SOKLb7NXBKDRVuI+XK4kKX/9wNI6Z0DdF8=,tag:KwohHHYLl7JNPMs35477cw==,type:str]
    namespace: ENC[AES256_GCM,data:W98DkQ==,iv:VBbZk6UswlrCzAIrT98SN3Iu/CaBRUYBEk2Q1VmBxOM=,tag:ZP2sSI9Oa/MDeBLYN7PYhw==,type:str]
#ENC[AES256_GCM,data:rK8QZRMX7Huw,iv:xtuUV18M7dDlNxkaclA3FamqiiApW3QgbiUZXPwzYQw=,tag:VPQPO7u9bcumL6VH1g7ybA==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:y/mME1DBH9z6qg2jpA==,iv:Ih76z65cbqz5to87MX8ct97W3j+VwAIAQTACk+te4Fs=,tag:Otm+Oov6FdBgEwE8SaXhpA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBXYzdHWHR0aktrUWMwSHgr
            NW5tRXdpTXEyZTV2T3ZOK2ZPY2NxTUpIUGdNClZlY0RXdktpMHhSQnI2Y0x1bkZu
            dlVlUUM4cXhPbkhKWFFGRGRTZmpYQjQKLS0tIG9WRStXTUR5TGxwSWw2d2dLSDlX
            UEZ6dlVFdnN1eG9SQVQrVy9lbEl4RzgKD6niFgrGrOG01DPm/UVBQDt6dk7l8TO8
            zuTCvn0G3uxicHDSRXaQWEClv4SYPuXA8tSA9G5eZHPIUBz0ZjvMNw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:m3oAhX2ZMyI+Jc45dgPJzZu66wuz8sPpuOq9Stjl1cl4VZvRl7ZbXyAWVK5BK+rMQ0CBApoz/XQ6bT9g0s4JOKHzFMoC8p0qdchlnajxQXSTtkbun7npT/JB9R0IVWpPWyZC9Hxjz+Bp8F0kj9OKw7J9PpK2EmDAzOIZGCf8cu8=,iv:TGrMmmLzfGTQMEsfFXcuPSRgm2KqNKPYoWGeKkbT1v4=,tag:I+PbAfw/W4V1hrgARhOtpw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
---
apiVersion: ENC[AES256_GCM,data:ar8=,iv:iazKSKZwOfDaXS+9xL6beB5WRZ2OdkfoyKy4sfWsenw=,tag:iieFmNoEjzCGbw/bUIs0zA==,type:str]
kind: ENC[AES256_GCM,data:qbrKPid1DM1v,iv:ZyfYnB9RrzYypdemO/j3pXxNZZBvOMOzn7zirm8kTuE=,tag:JC/dTTR+voQ0g4et6Mz9hg==,type:str]
#ENC[AES256_GCM,data:qNrkxECISuk6,iv:ociUSI28azvcJoSx/AuEo8Uml3LUa3vj4bxjXhvkZmM=,tag:/sjPv/lchAqVEdfLWlbipw==,type:comment]
metadata:
    name: ENC[AES256_GCM,data:meiS1S57,iv:+jbedI9ufiuUuda8wGHyPO1DXi5HSwrl+/Zu1MZzSMs=,tag:0tq4DyvKVioryRAW7xoghQ==,type:str]
immutable: ENC[AES256_GCM,data:g16k7Q==,iv:dZN3M3GEjmBNTAEsIn+mCkW5SLX3k9xeG1xlqPEcyaw=,tag:HX1F1UaVPOeyFc2j/7qUGQ==,type:bool]
data:
    token: ENC[AES256_GCM,data:4DVGqC8MVPsnlQ==,iv:xq5ueYE8Tgv6cItDgoLtzHhQtx3PeuuCtO/papUa7uI=,tag:wLWJZcqi2uVdzicqcBPUXQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBXYzdHWHR0aktrUWMwSHgr
            NW5tRXdpTXEyZTV2T3ZOK2ZPY2NxTUpIUGdNClZlY0RXdktpMHhSQnI2Y0x1bkZu
            dlVlUUM4cXhPbkhKWFFGRGRTZmpYQjQKLS0tIG9WRStXTUR5TGxwSWw2d2dLSDlX
            UEZ6dlVFdnN1eG9SQVQrVy9lbEl4RzgKD6niFgrGrOG01DPm/UVBQDt6dk7l8TO8
            zuTCvn0G3uxicHDSRXaQWEClv4SYPuXA8tSA9G5eZHPIUBz0ZjvMNw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:m3oAhX2ZMyI+Jc45dgPJzZu66wuz8sPpuOq9Stjl1cl4VZvRl7ZbXyAWVK5BK+rMQ0CBApoz/XQ6bT9g0s4JOKHzFMoC8p0qdchlnajxQXSTtkbun7npT/JB9R0IVWpPWyZC9Hxjz+Bp8F0kj9OKw7J9PpK2EmDAzOIZGCf8cu8=,iv:TGrMmmLzfGTQMEsfFXcuPSRgm2KqNKPYoWGeKkbT1v4=,tag:I+PbAfw/W4V1hrgARhOtpw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
