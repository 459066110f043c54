# What the cases in this folder can read.
files:
  top.yaml: "name: top"
  apps/Web_UI/config.json: '{"name": "web", "replicas": 3, "big": 1000000, "ratio": 0.5, "on": true, "none": null, "tags": ["a", "b"], "db": {"host": "h"}}'
  apps/api/config.json: '{"name": "api", "db": {"host": "k"}}'
  apps/api/old/config.json: '{"name": "old"}'
  apps/api-v2/readme.txt: "text"
  apps/.hidden/config.json: '{"name": "hidden"}'
  envs/list.yaml: "- {env: dev}\n- {env: prod}\n"
  envs/empty.yaml: ""
  envs/none.yaml: "[]"
  teams/a.yaml: "team: a\nenv: prod\nregions: [{region: eu}, {region: us}]\nflag: yes\n"
  broken/bad.yaml: "a: 1\nb: [\n"
  broken/good.yaml: "a: 1\n"
  broken/text.txt: "only words"
links:
  links/in.yaml: ../top.yaml
  links/apps: ../apps
  escapes/out.yaml: ../../outside.yaml
  escapes/folder: ../..
clusters:
- {secret: one, name: Prod_EU, server: "https://eu.example.com", project: shop, labels: {env: prod}, annotations: {owner: ann}}
- {secret: two, name: dev, server: "https://dev.example.com", labels: {env: dev}}
pullRequests:
- {number: 7, title: 'Say "hi" {{ .branch }} {{branch}}', author: ann, branch: "Feature/Add_login&more", targetBranch: release/1.2, headSHA: 0123456789abcdef, labels: [preview, ui]}
- {number: 8, title: "x\", team: \"other", author: bob, branch: renovate/a-very-long-name-of-a-dependency-that-goes-on-and-on, targetBranch: main, headSHA: abc}
repositories:
- {organization: acme, name: shop, id: "42", url: "git@example.com:acme/shop.git", branch: Feature/X, sha: 0123456789abcdef, labels: [go, web]}
plugin:
- {tenant: a, limits: {cpu: 2}}
