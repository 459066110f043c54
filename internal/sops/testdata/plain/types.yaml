# A comment at the top.
text: hush-text # A comment beside a value.
empty: ""
nothing: null
looks: ["yes", "on", "007", "1e3", "true", "null", "2020-01-02", "a: b", " padded ", "~"]
lines: |
  hush-line-one
  hush-line-two
returns: "a\r\nb"
unicode: "żółć ☃ \u2028"
binary: !!binary /w7/AA==
numbers: [0, -7, 9007199254740993, 0x1F, 1.5, 1.0e+30, -0.000001]
flags: {up: true, down: false}
when: 2020-01-02T03:04:05.5+02:00
day: 2020-01-02
list:
  # A comment in a list.
  - name: hush-item
    ports: [80, 443]
  - [nested, [deeper]]
  - last # A comment beside an item.
hollow: {map: {}, list: []}
base: &base {a: hush-anchor}
merged:
  <<: *base
  b: two
"key: odd": hush-odd
open_unencrypted:
  text: visible
  number: 1.50
  flag: true
  day: 2020-01-02
  lookalike: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
