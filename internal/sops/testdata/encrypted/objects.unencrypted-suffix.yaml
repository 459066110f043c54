apiVersion: ENC[AES256_GCM,data:69M=,iv:gDBKKyn9NV6SlFCdratjZWJiZPrQRjWd561kx2Co2bo=,tag:DVoi6iKrKVZDPbixyLCyYQ==,type:str]
kind: Secret
metadata:
    name: ENC[AES256_GCM,data:mppZe4A=,iv:U6AgGVEHfMnTio/M9cfOA+HPQbdJrNXmhd8rASyS8Dw=,tag:3BiGXScNAN0jquqzT5tu3Q==,type:str]
    namespace: ENC[AES256_GCM,data:M7nciA==,iv:3gbS1hp0N1+J56XZwjSVOPySpBDixFVKd/FuW99nglc=,tag:AHuUsG/lPxwg+2skpwtBZA==,type:str]
#ENC[AES256_GCM,data:DfzZN07itqqR,iv:2/GYjlc4V1PfIqNYVMzLk/uPydg9txGxbm5wTZxhWgg=,tag:UTXsUKd+zsS7KpC8lbHm0w==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:510Kh8FX7Zy4a9oFAA==,iv:BUBsEjitbGl5/HNp6N8rSu6HckvMAKLdwEIds0Ki2B4=,tag:cpRAMSGZ8DC2AuB+fJomAg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBTT1Zmc2RJaVJPOTNYZkM4
            UGR5M3RtLzJXL01iaDhITjVJcW5uWEdROFRZCkJDc2JPejF0K3RsaWFzUkIvVzdo
            ZmFzVGQ3aWpRa2NDU0UybnhXL1VwUTgKLS0tIHFLSWV1bmNRbDJZOTFxUEJzeEFD
            bml6ckZYWHM0bnlVckRIYlJoS04xMkEK8a4jKFtMSRTsknjlNJB8JDGq9U9yMs9B
            Fv+cVfzbxO948f3fdBJSi95motODuzI3+/9MVZ7MmWxNgLxIIZDYLQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:5JnChbRICVyXCcSK1Z3xs9BCpq3lf4HmZ9Er+lkHXHDrq176fZEvGSe5lHcYXb82BmG+ZMi+G+46IvDTMz6mILMkkZhfqfv5LKYUlIDEED7fto6M9cdMpgRiByeqn5JUfXq0TyqWIwsICQWyVg7w2Y71LXmG4HZUyz692ypxig8=,iv:td04Oqeyjc48pGvMdhhfYIBOJBTZ12SN4gmrq+hx+0A=,tag:lmY9rrF8Hnds3L9tUAiKeA==,type:str]
    unencrypted_suffix: kind
    version: 3.13.1
---
apiVersion: ENC[AES256_GCM,data:GRM=,iv:Zvodp2jx3TTkSRvSkuspTcow6CmwzLa9ww7rLoqqLxc=,tag:XqT70V7w3p+25UUW7WjiQQ==,type:str]
kind: ConfigMap
#ENC[AES256_GCM,data:zu4IaesOv/4w,iv:nMMrXDoBpQ0TNhsWtrjF9gif2VVBmPN6HMdzka4kEf8=,tag:rgshaNCSOUVL5YAtpLE1pQ==,type:comment]
metadata:
    name: ENC[AES256_GCM,data:6zNynMka,iv:cIoi/3/rNEQg35Ss+MXfgJw08AUz7/BIOYtJghecmB8=,tag:Sg4OawtUk1I5En4/jec7KA==,type:str]
immutable: ENC[AES256_GCM,data:HmOEXg==,iv:cCZ4mtOv12F36Ac0qXkappGWOhqLwXG1MTc+mOnMcuc=,tag:3wJEQcXNEbEatEhgOc8SwA==,type:bool]
data:
    token: ENC[AES256_GCM,data:9ML867wvEj6lpA==,iv:wjG5rBaGmyQuDlxGPtocOqWJ3mRxWrRSZAnHC4dqEKg=,tag:FoHxR9qEtdoTj08GAHgDkw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBTT1Zmc2RJaVJPOTNYZkM4
            UGR5M3RtLzJXL01iaDhITjVJcW5uWEdROFRZCkJDc2JPejF0K3RsaWFzUkIvVzdo
            ZmFzVGQ3aWpRa2NDU0UybnhXL1VwUTgKLS0tIHFLSWV1bmNRbDJZOTFxUEJzeEFD
            bml6ckZYWHM0bnlVckRIYlJoS04xMkEK8a4jKFtMSRTsknjlNJB8JDGq9U9yMs9B
            Fv+cVfzbxO948f3fdBJSi95motODuzI3+/9MVZ7MmWxNgLxIIZDYLQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:5JnChbRICVyXCcSK1Z3xs9BCpq3lf4HmZ9Er+lkHXHDrq176fZEvGSe5lHcYXb82BmG+ZMi+G+46IvDTMz6mILMkkZhfqfv5LKYUlIDEED7fto6M9cdMpgRiByeqn5JUfXq0TyqWIwsICQWyVg7w2Y71LXmG4HZUyz692ypxig8=,iv:td04Oqeyjc48pGvMdhhfYIBOJBTZ12SN4gmrq+hx+0A=,tag:lmY9rrF8Hnds3L9tUAiKeA==,type:str]
    unencrypted_suffix: kind
    version: 3.13.1
