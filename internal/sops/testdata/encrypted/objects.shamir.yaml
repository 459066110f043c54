apiVersion: ENC[AES256_GCM,data:Tp0=,iv:ntq7CRbuUM/jeefBw65oy0tqIVaTHeRUOQJSUHvKVpY=,tag:XF/9ZckDNrffoHv7pwZZpA==,type:str]
kind: ENC[AES256_GCM,data:o9dR/RlU,iv:+NNpZjTBECDkBqHv8auGg3omBdmkVWMo94tflPUwHCg=,tag:/TH8qvzgTWQk/A01c+rt7Q==,type:str]
metadata:
    name: ENC[AES256_GCM,data:xV0lUlU=,iv:+/RF9IRwOJd4lmxYxMkoz9ODa/oo1UR5a+cVrfE/bBg=,tag:yfJ7+BkrYBBulQ2pq53nkg==,type:str]
    namespace: ENC[AES256_GCM,data:ku1HIg==,iv:NkUlDhpCov9PgvmufVF6rnOV7uCinJmPp2+8PYmWPwM=,tag:usKHbxV5BQ2n1ViyUz+USw==,type:str]
#ENC[AES256_GCM,data:Wk1cqpfKkFi+,iv:6o2WHKvZm+LM3tqBvElupnp6mo+bafDkHFtLFhZkPbU=,tag:KiNUg2+ShNPi33WmaEaknA==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:z84/sKLI0fM3sI0b6g==,iv:Hiu8V5KoOrG2AQzEF3u3DaBhGW/z8RlBTGLUYQeLFxc=,tag:RiyTxlm+K2LzNE9KNN9pVg==,type:str]
sops:
    key_groups:
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBLSnc3UFJUOGRlR0ptOUFM
                a2N3ZngwTjRsWGtPU3JEUktibVBiQThZekhnCm1Ed0ZudzdrUXg3SWF0WDh5TEM2
                NUVrZFBLYzlPczBIakZxY3JjelNic3MKLS0tIDc5dUZzVTQ4ak1oNWgzdU5WcWZ4
                a2xIVVJXZXpxZ1ZiRk5HOXlnWG13REEKS/0mdP1w/IVbh6RSQnl6Aeyr6Qym0lzd
                Uk2ae4Wy2Wc9VbF8SpzTFdTjwAERNGVBtUoTJE68Mk/GafuUAsXF7Sk=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
          hc_vault: []
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBFUmlzZG1oVnRuck8ydWxQ
                dkU4NXl6dkNvUGxpeDRyMmNoSms1QVpTNUNVClRQMGpvRmVZT2xhTnMzV0p4MnJ2
                Tk5lSnZla2E5WnZCVUd6eVFJT1g2TzgKLS0tIHVaS1M0Si9nN01CQmlkTmtDNkM3
                aTJNNEdjY3RwdmVqUS8rTEpEZ0F1ZDgKxpJjr69ANpaZ+APojykTLvUfrcJsEOiA
                IcbS793bxY2ndRUKJ1zyiLJ5gzBQkROG3bqDSJwmYfvHzVKUlTGJCZw=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1j7e66e75qpnuj3kyx62k0ad7r6nsdx6h0a58nnp2wt755jjgm9fq66z5lh
          hc_vault: []
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiYXFPSTYwb2krcjBEQ3pv
                SWtkVE1tdVE2bGdKZUI2c2E3bm9EWVR2MlhnCkgwTncxcERlcFlWT0dQWEdHdzlv
                L0R4QnhlY21NSml4Uk9od0E4MkU1ZVEKLS0tIGx2ZFhDdUhCMG1nMmp1YjdTYnhE
                MHdEUlZuNVQxYnZHVFFhcUM0WWdUVVkKxyonwM57rmUED1gQDJKTAHfZRo9q0jgq
                5oNUh3jhbmHdBFGd5/jz+Sk4gYZWS1KUqvfK+gZHwofvo9eZau77MDU=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1n0tnjzw403r60qmn9uckgzvpdllysh9vr75gd7r0fwmg9ezqgcgqcrv4zz
          hc_vault: []
    lastmodified: "2026-12-25T05:47:32Z"
    mac: ENC[AES256_GCM,data:9H8K/ijqW64apAF2Y4M4BpzCr9SCS6ieqikmu2AiwR+bmJGC1ESP6MLVCJ73oP+OH6h5dywkCWdcC+VZ7nXgNWACTnEe1COQuRMY42Mgeug3eocOTi3HiBcOzL0cAOVCHhR2/2IbxAjzCFbNmR+o/I1MXvsOJzKybBuvgdTeQuk=,iv:4cdt3RIOcRUKf1emHtz1uI5LmkOUZPgu4F5mgp3tg18=,tag:He9+XY9imiYCyfRkBPXxWg==,type:str]
    shamir_threshold: 2
    unencrypted_suffix: _unencrypted
    version: 3.13.1
---
apiVersion: ENC[AES256_GCM,data:Vg4=,iv:eAOIaO5IqF4+rDh9f3ToOFZjAIWdYdevUBRv2nYSRLI=,tag:vwkqUHhRvmp9y9nvTstf0Q==,type:str]
kind: ENC[AES256_GCM,data:OZ2TCRzrkhx2,iv:3zhJeyPkyaxZfQkNpOUOaknajNYdMSxY8oIQ+VTp2SI=,tag:43cvok/09Q3uwehyCmbaVQ==,type:str]
#ENC[AES256_GCM,data:9PwP/zLN7lNR,iv:G8sXxDV97ZEf7ycx05qdKvCBvjKCKQQPE5VxiYSrUr8=,tag:YhsSsWhvQl7TU9YqubBbow==,type:comment]
metadata:
    name: ENC[AES256_GCM,data:1eu6LC8T,iv:lcXgEnYY22HmznOOZhJ29NoaYPyT56ZI07rwmRz7HVE=,tag:ZX5TBmydQQoXRDWjlYeB7Q==,type:str]
immutable: ENC[AES256_GCM,data:Q2jtbQ==,iv:mZgBHAMH1d/dxjXIGNyqc+S/f4+KRXZB/qjaDnC1UJ8=,tag:8Ll6aaVU3+T/mbaGuccmZA==,type:bool]
data:
    token: ENC[AES256_GCM,data:zBkaXilaFkTiFQ==,iv:CiY63/8NwvgfYG2zsFSERVUXjG04r2uraqJHS4f2Ozc=,tag:KhA0jLNAK1aGot4fg8Rhgw==,type:str]
sops:
    key_groups:
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBLSnc3UFJUOGRlR0ptOUFM
                a2N3ZngwTjRsWGtPU3JEUktibVBiQThZekhnCm1Ed0ZudzdrUXg3SWF0WDh5TEM2
                NUVrZFBLYzlPczBIakZxY3JjelNic3MKLS0tIDc5dUZzVTQ4ak1oNWgzdU5WcWZ4
                a2xIVVJXZXpxZ1ZiRk5HOXlnWG13REEKS/0mdP1w/IVbh6RSQnl6Aeyr6Qym0lzd
                Uk2ae4Wy2Wc9VbF8SpzTFdTjwAERNGVBtUoTJE68Mk/GafuUAsXF7Sk=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
          hc_vault: []
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBFUmlzZG1oVnRuck8ydWxQ
                dkU4NXl6dkNvUGxpeDRyMmNoSms1QVpTNUNVClRQMGpvRmVZT2xhTnMzV0p4MnJ2
                Tk5lSnZla2E5WnZCVUd6eVFJT1g2TzgKLS0tIHVaS1M0Si9nN01CQmlkTmtDNkM3
                aTJNNEdjY3RwdmVqUS8rTEpEZ0F1ZDgKxpJjr69ANpaZ+APojykTLvUfrcJsEOiA
                IcbS793bxY2ndRUKJ1zyiLJ5gzBQkROG3bqDSJwmYfvHzVKUlTGJCZw=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1j7e66e75qpnuj3kyx62k0ad7r6nsdx6h0a58nnp2wt755jjgm9fq66z5lh
          hc_vault: []
        - age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiYXFPSTYwb2krcjBEQ3pv
                SWtkVE1tdVE2bGdKZUI2c2E3bm9EWVR2MlhnCkgwTncxcERlcFlWT0dQWEdHdzlv
                L0R4QnhlY21NSml4Uk9od0E4MkU1ZVEKLS0tIGx2ZFhDdUhCMG1nMmp1YjdTYnhE
                MHdEUlZuNVQxYnZHVFFhcUM0WWdUVVkKxyonwM57rmUED1gQDJKTAHfZRo9q0jgq
                5oNUh3jhbmHdBFGd5/jz+Sk4gYZWS1KUqvfK+gZHwofvo9eZau77MDU=
                -----END AGE ENCRYPTED FILE-----
              recipient: age1n0tnjzw403r60qmn9uckgzvpdllysh9vr75gd7r0fwmg9ezqgcgqcrv4zz
          hc_vault: []
    lastmodified: "2026-12-25T05:47:32Z"
    mac: ENC[AES256_GCM,data:9H8K/ijqW64apAF2Y4M4BpzCr9SCS6ieqikmu2AiwR+bmJGC1ESP6MLVCJ73oP+OH6h5dywkCWdcC+VZ7nXgNWACTnEe1COQuRMY42Mgeug3eocOTi3HiBcOzL0cAOVCHhR2/2IbxAjzCFbNmR+o/I1MXvsOJzKybBuvgdTeQuk=,iv:4cdt3RIOcRUKf1emHtz1uI5LmkOUZPgu4F5mgp3tg18=,tag:He9+XY9imiYCyfRkBPXxWg==,type:str]
    shamir_threshold: 2
    unencrypted_suffix: _unencrypted
    version: 3.13.1
