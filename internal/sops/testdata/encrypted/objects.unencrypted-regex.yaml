apiVersion: v1
kind: Secret
metadata:
    name: first
    namespace: shop
#ENC[AES256_GCM,data:wh9RQ6vznmxc,iv:lr6+CklS0CVj296dbrZf9P2P3l1xGxjz9/l4v250x78=,tag:CPHysyFfpaw6gL6PJMDstg==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:91sFiiYHs/A9/FyXtA==,iv:sypxXef9R8FHHwVfYG4KOfluAWPectwvnx3GQ7fIwxw=,tag:zFjCp8Znjxi2jeM1Ma+zcQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAzMkxrRGpMT1VOUnU5aUZD
            N3kwSm1UandqSlVkQStpbnFRcnBkT2ljZ0FrCkxFNlo1eENKWVN5Y0ZXRlJTaUV1
            Zk1HbVJEY29SOGw0S2Rab3o4NGx3YWsKLS0tIFdHSHdra2ltZHJFenJUby9GNXVu
            SmxGZlpMdUlEaFBnK2xObGtMU3pjd1kKn6bd8YVq/Y2zLKwb++T/3opVACNnnQ4Y
            Rx+5Dl2ciUuou5r36kB61KWlTqAOvBClw5cU71AFZU5eMg+8d41qtA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:WlalLhmqO8Uvgvd7R3WFZ08HQYQHGY65i+3QRqQA57VzY29PgYNr68equcOpMqlO24CBpQ5IhMp/93dIjnWyuMGYWTiyEbMQBVXRPAeK8WQVvanuTPwbZn6O7Ljx423OX2HILF6EHDhbHf5dMWRPZGpEB6TGb5f/da/xlN2q3FU=,iv:WYDY3MD2X20soDIEUYafwD9T2U7obtysl4zJXupE+zk=,tag:RLeWpq2dZ6blN7v1G/Ybxg==,type:str]
    unencrypted_regex: ^(apiVersion|kind|metadata)$
    version: 3.13.1
---
apiVersion: v1
kind: ConfigMap
#ENC[AES256_GCM,data:1IGRD4TrLeJV,iv:p6XqfVHfzs6XFsQIZk6po8/yG2/W+VspcewrTCg6k0c=,tag:OX+76uwWOsDoYISR+TFyKg==,type:comment]
metadata:
    name: second
immutable: ENC[AES256_GCM,data:NpOx4g==,iv:4RvCH0kJTy5WXp0YiSkZIHXfyBAzWWMH7gtj8EAc5go=,tag:ufvciu6tSbi0n+noPDg37w==,type:bool]
data:
    token: ENC[AES256_GCM,data:UH3F/vgJfdRaVA==,iv:YCJxMQeffkFMVONAOeeg/v0tuV4EOZ0UwNSwULPJ5r4=,tag:/FbRNUgyr0RB/rsK8ObbXg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAzMkxrRGpMT1VOUnU5aUZD
            N3kwSm1UandqSlVkQStpbnFRcnBkT2ljZ0FrCkxFNlo1eENKWVN5Y0ZXRlJTaUV1
            Zk1HbVJEY29SOGw0S2Rab3o4NGx3YWsKLS0tIFdHSHdra2ltZHJFenJUby9GNXVu
            SmxGZlpMdUlEaFBnK2xObGtMU3pjd1kKn6bd8YVq/Y2zLKwb++T/3opVACNnnQ4Y
            Rx+5Dl2ciUuou5r36kB61KWlTqAOvBClw5cU71AFZU5eMg+8d41qtA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:WlalLhmqO8Uvgvd7R3WFZ08HQYQHGY65i+3QRqQA57VzY29PgYNr68equcOpMqlO24CBpQ5IhMp/93dIjnWyuMGYWTiyEbMQBVXRPAeK8WQVvanuTPwbZn6O7Ljx423OX2HILF6EHDhbHf5dMWRPZGpEB6TGb5f/da/xlN2q3FU=,iv:WYDY3MD2X20soDIEUYafwD9T2U7obtysl4zJXupE+zk=,tag:RLeWpq2dZ6blN7v1G/Ybxg==,type:str]
    unencrypted_regex: ^(apiVersion|kind|metadata)$
    version: 3.13.1
