apiVersion: ENC[AES256_GCM,data:do0=,iv:8zgDpfpV6o++X+HGC/bHutrinA/3OAe8kaQf5ED3Ips=,tag:DxV6moOaekvpd0oTm3QBOw==,type:str]
kind: ENC[AES256_GCM,data:sNSG9iud,iv:f/h/oZkVaMwoLxRwSX/6+XZ3/5dchIqoAoyb1iHCOO0=,tag:BH91usIPMOsz9DRVSH48cw==,type:str]
metadata:
    name: ENC[AES256_GCM,data:6wzruCM=,iv:ntP3A6CXBYfymje5KOWjHdNx+wFRzFSKGyA5wGrcy8c=,tag:XFY6xZJ3E79H1JeqNBK1Og==,type:str]
    namespace: ENC[AES256_GCM,data:jeO/lQ==,iv:uYg7lgh2wwClcKKaFCS6KnaL8DBVzEzRGd0S6hIQ8uQ=,tag:U5V0FcRSBI+zyTLZbyBwWQ==,type:str]
#ENC[AES256_GCM,data:fq7eRf+zvaMC,iv:9eQF34u45stC0mG4o00QvpMk1AQ1d/4DhsloWEyTfGo=,tag:zEtWh/EzJuWbuFJoKBj5zg==,type:comment]
stringData:
    password: ENC[AES256_GCM,data:izEbwR+n4bKqDyYZCw==,iv:KhfuCQc8USz7tW0mYC8KAVy92eT/WZ+3bRDJCuZ2sn8=,tag:Tu7lFSka3Pybh5jQAyGdrg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiQ3RTTEU4NlNnVzg1bEFD
            NXVTMHZVMzJHMlo0UjdBcEEvUUxVd2k5SWs0Ci9nd2hQQk5XY0FZSG5RdThseDBa
            clFpUkFjc0l5QytzTlJiZ0ZpaXI1RU0KLS0tIFhObm5IckNqWWg5TUg5VGROdFpV
            THhySDhOcmsybUhycVRmVWpFemg2a2MKMyt2IIMQZjhtKYiLmnqi7wr8gj/nyTiw
            dMcKdgKI5/dCFDpanr8pkQGlJ42HAgvv6zfMpjge+9i7MUIIf9A3dw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1j7e66e75qpnuj3kyx62k0ad7r6nsdx6h0a58nnp2wt755jjgm9fq66z5lh
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBRbGpqT0lidlFkcFFXVDlh
            aldMZTViY0FHUVdjRnZCWElNbS8yR3ZvMVFrCmM2WU1Cc0pGWFRXV3d2K2RzektW
            bDZUdk1nTEFEd3BZZ3dReVlaWHNVWDgKLS0tIHgyQ2ZXb0ZmNG9xQjB0TWdmczhX
            anRWbUFVNHRUbHoxalJVejhqWGhaWk0KP02EVA9tSeHFO8jZrBJgNxwL+0yJNH8m
            D4dCsNo7qgAHN+ZQbmNIUUI+w68qs5C+iWWXbbtK7sEKbJ3/EQaGQg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:H9FAyadWPBisNeDek5Mcwg5hy2W8/n6IEabTpc6EgoDw8qIO9bbg5pT2sWsAZANVn9Fi0OOnVXoF/MAVo1vT2Ml+ZvcJgf3cZpCjMPIdj1/v3v7cfrlnOk8Q/MvtVfCyuKS2cen81719bRtk8G8SAQ3PYjd8/zkKQ+9qBSKhRnU=,iv:uXd0lw4SMF0yXFz6SACyGfi8mOg02Z2ai86Ml/4a25w=,tag:7L52fuJQJDp52faWd4nCBA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
---
apiVersion: ENC[AES256_GCM,data:4b8=,iv:yVA6ZmW6+c+aFBZTnfZrGs51adAkpUzRP9aLch4CSZI=,tag:oqJRq88FzijWpkX4xodQhg==,type:str]
kind: ENC[AES256_GCM,data:sQyPTCDWQySA,iv:+a0ClrZ85GabWLEM5WcmNP+asSR1rLVSi+lqLY5rx40=,tag:2dmwsb3igkHyLzIhy0zO9Q==,type:str]
#ENC[AES256_GCM,data:KM2PB/OFN2Rs,iv:HxQX+P2VxwVUcJEx34meKWV9TdfnRy4LV9gi8MhBebo=,tag:Ci861Ne3mPCfAJllEyrs+A==,type:comment]
metadata:
    name: ENC[AES256_GCM,data:qESiQDvR,iv:2Jh/zbxB21HwNLMqmaSOeJ4sPxe+0fGKwlN7ujvu2OI=,tag:povY40Qogddv69XBi2HC/g==,type:str]
immutable: ENC[AES256_GCM,data:53nWog==,iv:0FakjsRd/+fs/1PSAqp49XIZ0TiQ9ORc3ED5l9pyVzU=,tag:FHZMAgk3/NqdXrWsGp0f2A==,type:bool]
data:
    token: ENC[AES256_GCM,data:WxX5pSuBWh6amw==,iv:JgOYTyviKbX30CawPwGMGeOFItss7GkvPmml4s/MFU0=,tag:exVWVMPyhtCzSVqtlras+Q==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiQ3RTTEU4NlNnVzg1bEFD
            NXVTMHZVMzJHMlo0UjdBcEEvUUxVd2k5SWs0Ci9nd2hQQk5XY0FZSG5RdThseDBa
            clFpUkFjc0l5QytzTlJiZ0ZpaXI1RU0KLS0tIFhObm5IckNqWWg5TUg5VGROdFpV
            THhySDhOcmsybUhycVRmVWpFemg2a2MKMyt2IIMQZjhtKYiLmnqi7wr8gj/nyTiw
            dMcKdgKI5/dCFDpanr8pkQGlJ42HAgvv6zfMpjge+9i7MUIIf9A3dw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1j7e66e75qpnuj3kyx62k0ad7r6nsdx6h0a58nnp2wt755jjgm9fq66z5lh
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBRbGpqT0lidlFkcFFXVDlh
            aldMZTViY0FHUVdjRnZCWElNbS8yR3ZvMVFrCmM2WU1Cc0pGWFRXV3d2K2RzektW
            bDZUdk1nTEFEd3BZZ3dReVlaWHNVWDgKLS0tIHgyQ2ZXb0ZmNG9xQjB0TWdmczhX
            anRWbUFVNHRUbHoxalJVejhqWGhaWk0KP02EVA9tSeHFO8jZrBJgNxwL+0yJNH8m
            D4dCsNo7qgAHN+ZQbmNIUUI+w68qs5C+iWWXbbtK7sEKbJ3/EQaGQg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:H9FAyadWPBisNeDek5Mcwg5hy2W8/n6IEabTpc6EgoDw8qIO9bbg5pT2sWsAZANVn9Fi0OOnVXoF/MAVo1vT2Ml+ZvcJgf3cZpCjMPIdj1/v3v7cfrlnOk8Q/MvtVfCyuKS2cen81719bRtk8G8SAQ3PYjd8/zkKQ+9qBSKhRnU=,iv:uXd0lw4SMF0yXFz6SACyGfi8mOg02Z2ai86Ml/4a25w=,tag:7L52fuJQJDp52faWd4nCBA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
