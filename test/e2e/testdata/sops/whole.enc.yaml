apiVersion: ENC[AES256_GCM,data:idE=,iv:P9Jd7ggZSabIM4y3D1qcR2OlnqFtkdsGln14Gj8xV8k=,tag:02Lag5QnYK8QuDGa223eLQ==,type:str]
kind: ENC[AES256_GCM,data:1nEoLHbN,iv:jivf7t/OZ0JQpMVfiA4XO1cttki3S4SxXDSOVKJdEzY=,tag:Q79jdWaFEy+fYJz0fx9NBg==,type:str]
metadata:
    name: ENC[AES256_GCM,data:6B0OzMY=,iv:7/NOvpcrYScZAjQTeflFMJ5sLBIqbeem6zuRhZP13AY=,tag:1PMsA1dBWTmeRxHUp3UMIw==,type:str]
stringData:
    password: ENC[AES256_GCM,data:zrYmhFSIvl5Ns6y0d15P+FLesWI=,iv:3rlCgfLq3VK0Al6nIl5a8n+Ia8M3aGWQChQcl1yYlFk=,tag:AXtMfXuckVzvq/gEFbKlTw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA3bHArcEc5WEdYdjJBY2tk
            dFd2SjROdG8wNnNpd2lKVXc0MWFTZUx2b1VRCktsQnNDb1diZmRuQXZkRXBLMkVT
            Z3cvZ0xqNFljYlhkL1c3Sjk3OGpNLzQKLS0tIEZ1TzBGVTRHRElmSlU4dkt2OU5h
            bVI2SUUzWDZMQVl2ZDUwSFl0eS9iSjQK50x/emsqlF+uxFkBnKs41uX9m9M5Nroq
            sGhhkT2Ui1D+SjMAL95d0OVDUXh20cBXWlEYXFzIxePFl00U9Nyp+g==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1t7tyev2zhtdaa9qnhfwtqsc8nuhszy9xae0gvk0emfln9ae9559sskxngt
    lastmodified: "2026-12-25T05:45:07Z"
    mac: ENC[AES256_GCM,data:wj4XGclhptdLbL1ZV9Velp1T7RfaKGCyEtfIAgMDBjgxtc0wBTlCRWhsN9jYikAew3Gm1pcws4MrzNVjgqyu5q3unKYWVXMnpXl5g7mvmhzDLgPRQOpefJF7CC9Mx3wSjEiP6mOEly4rWDFM1NQvqVke/hniBwZNspfAnpjLh+8=,iv:QuMs8Aa+JeyCeoO1yGKteNi3KOoOnPLvYF3wXAmeCuA=,tag:ylS9d1ggfs4QKqgro9gBRw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
