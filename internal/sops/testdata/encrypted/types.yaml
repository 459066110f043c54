#ENC[AES256_GCM,data:ZT7gVC7pXxgQ1EheVDWAWuGpGkxX7Q==,iv:P15WG0PsdSlrWbwWmaeCVspxQ8YFyFhJUdvwsEILbAY=,tag:6iQDVtXWtWEOHvn3F4O6fg==,type:comment]
text: ENC[AES256_GCM,data:4i/AX/DFzGt2,iv:BL+yEmYP1FKWUNFCxYK3JqM5BcnWCvLzSfUefvAEiYM=,tag:8nk4G2IYjDJ6h5HT1MUKFQ==,type:str] #ENC[AES256_GCM,data:4xoU3NyS96kRJiUrYJN4BBijaI4m6e2LYuM=,iv:nFuUiBVSfM6TwSWujL4U1WV+6ZlhT2XXaA7EDG371V4=,tag:0SvblKeQ+yqtPdUDFsvT4Q==,type:comment]
empty: ""
nothing: null
looks:
    - ENC[AES256_GCM,data:7wpH,iv:EBJxrqOUEteZnOJMEtduSKk5+LeeLRNtlIHs1+6ZTuQ=,tag:9LrjG1TMXuTerUGIwRA+XQ==,type:str]
    - ENC[AES256_GCM,data:OjU=,iv:WJgI3I6iLlz9mdBj2GLc1r5SR1Y4KITS4xb9VZxFLdI=,tag:p+5rCj6M+xbPKtFFCvXU4A==,type:str]
    - ENC[AES256_GCM,data:Y0AW,iv:dwZkS2mTwCbr1RJA05mLljTOmLElsjgb0ntVu6ZaHB0=,tag:qHmMKZHAIeBOL1ZZdc9TcQ==,type:str]
    - ENC[AES256_GCM,data:tHrF,iv:QAuGgMGhSPyt+q8stGugyizEM8mTE2/dt6p0DG8QeYQ=,tag:lGAHVRMGCtcm8DGrDhnRSQ==,type:str]
    - ENC[AES256_GCM,data:XpXT2Q==,iv:qTEhpBhinRw5qzdkaXgSNlrkMyh/VRE6qEXu8vWScWY=,tag:5vPfEBiSb8Mwnfu3yKgAJg==,type:str]
    - ENC[AES256_GCM,data:wBU8og==,iv:+uNKOCNoJ23cp8zsqKzWipVGJZA7uMfzljZPZSMJtBI=,tag:AO/fC90jtTvylzaTVwF5Cg==,type:str]
    - ENC[AES256_GCM,data:g2r2e/oDHsQjGA==,iv:A7BZt/RMPCo5QfiQVthRTXj6vVK4MitdEdmW9LBgF6k=,tag:hWhUMCCerNquOBBHRUHemQ==,type:str]
    - ENC[AES256_GCM,data:cacpag==,iv:JdYNa+jISttbT8Qy7oS2mItOJV9ZHhwdY+0sf299D2M=,tag:SN41R+j1cOme0cc7AFEWEQ==,type:str]
    - ENC[AES256_GCM,data:tfjbWEe6kKQ=,iv:lFA24kyu8sqxqjFBwmXl6YlMd902Y9GbDCA5dgfi0Uk=,tag:7p1MSLzwxWFH2efdskTZ4g==,type:str]
    - ENC[AES256_GCM,data:5g==,iv:goSV3JHRE6Pmg1uPF5qjFpEx0y1cCozykb5EIaBzACc=,tag:H/i1Dscfx9EsDz5EHb6tvQ==,type:str]
lines: ENC[AES256_GCM,data:+VeRZsz2CUXjVZUQEIC+pOKoRAmTAzKQIRCvtQ==,iv:sE6gY8yHp9mg4kEsTYAhtolW7ipLYzDZKu+GcvGy6lA=,tag:HCu4YbjtH+cmAJGdeo91VQ==,type:str]
returns: ENC[AES256_GCM,data:RmxKuA==,iv:bDzVWSuL3c27ckliQbyzSMFwv/Uj2Boi5OJTgImbb1o=,tag:hA8WRZ8tk9Hvka5fgE2J/A==,type:str]
unicode: ENC[AES256_GCM,data:3mSonyKW4rxyGvtNX6P4gw==,iv:+xNe4bXd9zm1f1Aw7+KNhdg+FPLhyjcP6kLh1vJizE8=,tag:1vpXROMydjJbeR9xWFMRaA==,type:str]
binary: ENC[AES256_GCM,data:BYc6zQ==,iv:kWRUw1k5A3LhZ5c+t2BEDsTIWO9Xxxv0/7R5jBZIh+I=,tag:gekqWKhvpJLInK4IKcrvhQ==,type:str]
numbers:
    - ENC[AES256_GCM,data:Kg==,iv:dk9db9zkVtl39EqWPdMyYVfHXqYVkRHG5AuZ/5ZvHJg=,tag:IIUwZhXP7ZprkximBt/nOw==,type:int]
    - ENC[AES256_GCM,data:V7E=,iv:SLP0i8plRlvAkOvFCRxgpbTo+iFpCYembaPKWZXAvUY=,tag:qZdiVSukshPApvSVdFlANw==,type:int]
    - ENC[AES256_GCM,data:6WmkFJKUaUZpw3+zyTMfyQ==,iv:0XPzWNguG4GwpahSLAUTaRnEvAjuFusHmQxNgIu+BUM=,tag:5ki8yPDF2kVhR1F9dGWQlA==,type:int]
    - ENC[AES256_GCM,data:0Ko=,iv:UkMLbiHTzK2qxct0DEP7MNBh8KwfTpxBJyM3A/2pOe0=,tag:HUxYHiRvHoTLAwhjxFeIhQ==,type:int]
    - ENC[AES256_GCM,data:5sml,iv:+tqHAH7ccuYLZjW7jnURR83dk3oBXFNZy/3l+ckLRvc=,tag:oNXWIjRgGZd1WcLrWEcsOQ==,type:float]
    - ENC[AES256_GCM,data:m1/pDKtA7K0CRs3/9QW2UW+DCZHh0XQ0MesZ38dHuQ==,iv:+CFSLIgJQSbHRiGveuu5u7TygrUlr42/Jp6WA8OQDxg=,tag:+WXkuZFQMAydBPxFul80VQ==,type:float]
    - ENC[AES256_GCM,data:7aZNNngzSP4D,iv:QAg+l8lfK5keyIIkEhC8Vvg9/R7pAd2+9YrwKQQZwwc=,tag:PSLszJhYMb0pPA0KNgwn3Q==,type:float]
flags:
    up: ENC[AES256_GCM,data:5Xg5vQ==,iv:pZUh/if+uduc7e2KyO+R29oXHyO42a+BJc58lZXrKEU=,tag:09TUTiC5QCZM6or3qeStOA==,type:bool]
    down: ENC[AES256_GCM,data:MZd/3eA=,iv:Gi61dq12tLHYPq7/uLE/OcfD9UGOkwLSLRzPje6G0KQ=,tag:xHCCGkcZBC0QUFdIZDzhnA==,type:bool]
when: ENC[AES256_GCM,data:AcR2JnO2mS27DTj6xPCJbNnAgXKhie2IApZ0,iv:ONNEbmwtwWJapFGcpYS8iLIrwd6sjB2NblcvEgxIpMs=,tag:seirVooMwpAS8FpJXBbPPQ==,type:time]
day: ENC[AES256_GCM,data:9LJ+VjxXWeRzyGXWAsZip8C28A0=,iv:h1syTij/qN5YF3FisL2mqSFJm1ataEtl+rRgcGVaiME=,tag:ZoYCWCMqMkhv14DZzc8hTA==,type:time]
list:
    - ENC[AES256_GCM,data:YyhiV17ePxjrzZ+pDG9E11d4VKQL,iv:P0zJfOK6TkmdHr1PnA1dHKchpLyyr5od2U3DaypRipo=,tag:g4gauSoaVYsDXgrKouwbjQ==,type:comment]
    - name: ENC[AES256_GCM,data:XcMwcQFDgf4m,iv:6s5FeYk/MGCp+rEZpqo4GNB91GREL+7ILd7jgzUpCHs=,tag:jBSwOwi3WC4/8LSGcq2rPQ==,type:str]
      ports:
        - ENC[AES256_GCM,data:jek=,iv:n7HKCspXxryTQEqM2wyfIiLkUt8M56OKafCADv9eAEk=,tag:ObaSUx6ui4qA6zkFdRmjYA==,type:int]
        - ENC[AES256_GCM,data:NSYd,iv:0F5J0NaY5axO4xwFZNVKx/e5reMTjWpPoJTkOfB1UdE=,tag:5VH/vYADhthSdLqsxlCbKA==,type:int]
    - - ENC[AES256_GCM,data:QIN3BHke,iv:VBij0vskpMXZP+m7Yx0RMtKlAgWkRlQLJNI5UVHR8Ng=,tag:EosY7MPU5QmXzTvqvHK0Fg==,type:str]
      - - ENC[AES256_GCM,data:Pgqlvitc,iv:TcO8lECU07EzXwQHKxXh/sJtf/CGXnhj3e4bOw2fsGQ=,tag:It8T4rCkEJuv4KySoOhl8A==,type:str]
    - ENC[AES256_GCM,data:1/c+MCBTY4f+poeiY1SIPWfs8AGa/SfzgmM=,iv:7Z28ZZ7Lbl2BIJdhUiv5SXB/jk+FxpNBtiFmYsB3ncA=,tag:r82pnfeuU08rraJtIBvaBw==,type:comment]
    - ENC[AES256_GCM,data:XCS1+g==,iv:VesdjzRb1RScswWiN8cYIJtqY0uUkqWRQiWOPDrubCc=,tag:SGSrNn0GqMJQD1A3hOEVpw==,type:str]
hollow:
    map: {}
    list: []
base:
    a: ENC[AES256_GCM,data:CwsFzgtMJ4RU+Po=,iv:Yq6aQzhOwcDL9pC2n56/9lZMbfRkoZzl+n0TtHYGpZg=,tag:KKANEpqnKIYvvc6bL7UDIQ==,type:str]
merged:
    !!merge <<:
        a: ENC[AES256_GCM,data:WbVryQeeosctWoU=,iv:bfKMX+AFcZ5yU26S4U0tOK22Sc1xhu7CG7eqKVdtMZo=,tag:ta/J55f8DzEtZMXtBUQZzA==,type:str]
    b: ENC[AES256_GCM,data:/zn0,iv:r/y86wXtgV9hAFAlZIRVU6sapHvn9Wqt9pTjLw2IRv4=,tag:ZU3j1ZXlulcAVB7wOFNMXw==,type:str]
'key: odd': ENC[AES256_GCM,data:7XK5Kh0tC6U=,iv:ipN5uaptWr7OJXKZM3hrM7PBmTL/pdgsq3iIBXdn1uI=,tag:PxVm0jPIqayaCCVQAiEPMA==,type:str]
open_unencrypted:
    text: visible
    number: 1.5
    flag: true
    day: 2020-01-02T00:00:00Z
    lookalike: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBtQURSYjY2WWtWZVJHQUVI
            eDBiUEtPRGdOSVJWWlJ2U2tFOXNOS0ZsSzJRCmpJSHU5QXVPamE5dVhLbEx6clZR
            WlN1UTRWdVg3ZmxkZVJNdW5Bamx5SzQKLS0tIHZSaktKZnNCTHVVRWY2MkNwMElr
            dmpQV3Q0Q1JsT3lSaFBJMXo1eXNldDAKXuQiqbg1mnp+hG3aF2UTOwTRqJBonpOx
            a7Lhekv09gK6jOEUPI4+MxHhkVJdPR8XExlsV9F8MNRPpqwGFnjWrQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1m99y8uvrc2cgq3vfkw5rgz5fvmqwwne8xrh54rd4flnkdpdzrp4qyy52g0
    lastmodified: "2026-12-25T05:47:31Z"
    mac: ENC[AES256_GCM,data:NM0TDeW/svbf6MuheiMFYaKTangckIIZ1njlxG2fSbti40LvSU16ctqRN0jtAYPhwvRgRw0rhiXNNaVJX21l48mWm9FHhKa2vBPUsdiTWUPl4wbMtAtNwhkTMXOgNIJHhaauEfrPaipBs7B/0wVcLUPlvtsm1Ip+Ltyr5dJa1zs=,iv:ezNHKg5m3y2AdyCt49GZ7CU49nFpzpzNl0S3c09o3fg=,tag:MzIcK2Jl/8ByQQdkmgYaGA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
