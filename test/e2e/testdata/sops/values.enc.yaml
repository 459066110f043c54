password: ENC[AES256_GCM,data:2l/y7aYcX5pNXzR6n+IWl1aKD6Q=,iv:wp9S6IrLMDYHDUsq16DtT72NM1V0qFEgssV4O1waLlo=,tag:mFQcFnmSbECUmsYkt+wOSg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQRmFRaEluMkJ1OWdoMVc4
            cEpSZXgyTENXdnhMeTBlaUE1RHNtWFpkaEc0CkhnbW9zNHIyZFBmYmlPRWxSeTRk
            ZWVQVFJTS2RwMVNtVjFXMFRvT05FbWMKLS0tIDNCUCtRRTlESi94Vy9WZVk5aG1i
            NTBSTzR2YkV1MnkyYlBoalY1SFJPRlUKeufKg9lRZPfIXHSHAQY1vBD5l2gR6aXD
            LXF5zPYYsDPZgUagbNsnwch+PoqIf2MMSDVPhEFziKOQ5Sa3MTVjLA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1t7tyev2zhtdaa9qnhfwtqsc8nuhszy9xae0gvk0emfln9ae9559sskxngt
    lastmodified: "2026-12-25T05:45:07Z"
    mac: ENC[AES256_GCM,data:acMUYu2wB/5DDJUFnQIkj/iaXRZMrfiwykDQKzFGQqmFHWYVLDiQDt1XYvmW9fhSzAwYVDkEameSz7rrJ7nvF2Bwh0lK/26tiLlvPW2Asbf5/4qdVFQG6EEA4Du7ALR1ECPxk2ovE1OG2diQyu0epPyzaZJFDI9EYRmLaU3USuo=,iv:PQBDIcwRQJkk4xmVEXaCBc7F623Q2Rzy5/JlELkM96M=,tag:us6SByPzse8cunuV8XxGKw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
