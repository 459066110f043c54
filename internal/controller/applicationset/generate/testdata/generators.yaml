# A case is the spec of a set. "name" is short for spec.template.metadata.name, and "go" for spec.goTemplate.
list:
  generators: [list: {elements: [{a: x, values: {b: p}}, {a: z}], elementsYaml: "- a: w"}]
  name: "{{a}}-{{ values.b }}"
  names: [x-p, "z-{{ values.b }}", "w-{{ values.b }}"]
list with nested values:
  go: true
  generators: [list: {elements: [{a: {b: [1, true]}, big: 1000000}]}]
  name: "{{ index .a.b 0 }} {{ index .a.b 1 }} {{ .big }} {{ .missing }}"
  names: [1 true 1e+06 <no value>]
list with a number in the plain language:
  generators: [list: {elements: [{a: x}, {a: 1}]}]
  error: "spec.generators[0].list: elements[1]: a: is not a string"
elementsYaml keeps numbers, which the plain language does not fill in:
  generators: [list: {elementsYaml: "- {a: 1, b: x}"}]
  name: "{{a}}{{b}}"
  names: ["{{a}}x"]
elementsYaml that is no list:
  generators: [list: {elementsYaml: "a: b"}]
  error: "elementsYaml: is not a list of objects"
an empty list:
  generators: [list: {elements: []}]
two generators in one entry:
  generators: [{list: {elements: [{name: a}]}, clusters: {selector: {matchLabels: {env: dev}}}}]
  name: "{{name}}"
  names: [a, dev]
an entry with no generator:
  generators: [list: {elements: [{a: x}]}, {selector: {}}]
  error: "spec.generators[1]: has no generator"
clusterDecisionResource:
  generators: [clusterDecisionResource: {configMapRef: x}]
  error: "spec.generators[0].clusterDecisionResource: Moor does not have this generator"

all clusters:
  generators: [clusters: {}]
  name: "{{name}} {{nameNormalized}} {{server}} {{project}} {{metadata.annotations.owner}}"
  names:
  - Prod_EU prod-eu https://eu.example.com shop ann
  - dev dev https://dev.example.com  {{metadata.annotations.owner}}
  - in-cluster in-cluster https://kubernetes.default.svc  {{metadata.annotations.owner}}
a selector leaves out the local cluster:
  generators: [clusters: {selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}]
  name: "{{name}}"
  names: [dev]
values cannot see each other:
  generators: [clusters: {selector: {matchLabels: {env: dev}}, values: {a: "{{metadata.labels.env}}", b: "{{values.a}}"}}]
  name: "{{values.a}} {{values.b}}"
  names: ["dev {{values.a}}"]
a missing label is empty:
  go: true
  generators: [clusters: {selector: {matchLabels: {env: dev}}, values: {a: "{{ .metadata.labels.env }}"}}]
  name: '{{ .values.a }}/{{ index .metadata.labels "none" }}/{{ index .values "none" }}'
  names: [dev//]
flatList:
  go: true
  generators: [clusters: {flatList: true, values: {v: "{{ .nameNormalized }}"}}]
  name: "{{ range .clusters }}{{ .values.v }},{{ end }}"
  names: ["prod-eu,dev,in-cluster,"]
flatList of no cluster:
  go: true
  generators: [clusters: {flatList: true, selector: {matchLabels: {env: none}}}]
  name: "{{ len .clusters }}"
  names: ["0"]
a bad cluster selector:
  generators: [clusters: {selector: {matchExpressions: [{key: env, operator: Near}]}}]
  error: "spec.generators[0].clusters: selector:"

directories:
  generators: [git: {directories: [{path: apps/api-v2, exclude: true}, path: apps/*]}]
  name: "{{path}} {{path.basename}} {{path.basenameNormalized}} {{path[0]}}"
  names: [apps/Web_UI Web_UI web-ui apps, apps/api api api apps]
hidden directories:
  options: {hiddenDirectories: true}
  generators: [git: {directories: [path: apps/.*]}]
  name: "{{path}}"
  names: [apps/.hidden]
directories with a prefix:
  go: true
  generators: [git: {pathParamPrefix: p, directories: [path: "*/*/old"], values: {v: "{{ .p.path.basename }}"}}]
  name: "{{ .p.path.path }} {{ index .p.path.segments 1 }} {{ .values.v }}"
  names: [apps/api/old api old]
links are not directories:
  generators: [git: {directories: [path: links/*, path: links/apps/*]}]
a bad directory pattern:
  generators: [git: {directories: [path: apps/*, path: "apps/[a"]}]
  error: 'directories[1]: "apps/[a": syntax error in pattern'
a star crosses slashes:
  generators: [git: {files: [path: apps/*/config.json, {path: "*/Web_UI/*", exclude: true}]}]
  name: "{{name}}"
  names: [hidden, api, old]
two stars need a folder:
  generators: [git: {files: [path: apps/api/**/config.json]}]
  name: "{{name}}"
  names: [old]
a folder stands for its files:
  generators: [git: {files: [path: ./apps/api/]}]
  name: "{{name}}"
  names: [api, old]
new globbing:
  options: {newGlobbing: true}
  generators: [git: {files: [path: apps/*/config.json, {path: "apps/{Web_UI,.hidden}/*", exclude: true}]}]
  name: "{{name}}"
  names: [api]
new globbing with two stars:
  options: {newGlobbing: true}
  generators: [git: {files: [path: /apps/api/**/config.json, path: links/apps/api/*.json, path: "top.*"]}]
  name: "{{path}}"
  names: [apps/api, apps/api/old, links/apps/api, .]
a file is flattened:
  generators: [git: {files: [path: apps/Web_UI/config.json]}]
  name: "{{replicas}} {{big}} {{ratio}} {{on}} {{none}} {{tags.1}} {{db.host}} {{path.filename}} {{path[1]}}"
  names: [3 1e+06 0.5 true <nil> b h config.json Web_UI]
a file in a Go template:
  go: true
  generators: [git: {files: [path: apps/Web_UI/config.json]}]
  name: "{{ .big }} {{ int .big }} {{ .none }} {{ .tags }} {{ .path.filenameNormalized }} {{ .path.basenameNormalized }}"
  names: ["1e+06 1000000 <no value> [a b] config.json web-ui"]
lists and empty files:
  generators: [git: {files: [path: envs/*]}]
  name: "{{path.filename}} {{env}}"
  names: ["empty.yaml {{env}}", list.yaml dev, list.yaml prod]
YAML reads yes as true:
  generators: [git: {files: [path: teams/a.yaml]}]
  name: "{{flag}}"
  names: ["true"]
a link to a file:
  generators: [git: {files: [path: links/*.yaml]}]
  name: "{{name}} {{path}}"
  names: [top links]
a file that does not parse:
  generators: [list: {elements: [{a: b}]}, git: {repoURL: "https://ann:secret@example.com/r", files: [path: broken/*.yaml]}]
  error: "example.com/r: broken/bad.yaml: error converting YAML to JSON: yaml: line 2"
a file of plain text:
  generators: [git: {files: [path: broken/*.txt]}]
  error: "broken/text.txt: is neither an object nor a list of objects"
a link out of the repository:
  generators: [git: {files: [path: escapes/*.yaml]}]
  error: "escapes/out.yaml: "
a link out of the repository, with new globbing:
  options: {newGlobbing: true}
  generators: [git: {files: [path: escapes/*.yaml]}]
  error: "escapes/out.yaml: "
a pattern through a link out of the repository:
  options: {newGlobbing: true}
  generators: [git: {files: [path: escapes/folder/*.yaml]}]
  error: 'files[0]: "escapes/folder/*.yaml": '
a pattern above the repository:
  generators: [git: {files: [path: ../*.yaml]}]
  error: "leads out of the repository"
neither files nor directories:
  generators: [git: {}]
  error: "spec.generators[0].git: has neither directories nor files"

pull requests:
  generators: [pullRequest: {github: {owner: acme, repo: shop}, values: {v: "pr-{{number}}"}}]
  name: "{{values.v}} {{author}} {{branch_slug}} {{target_branch_slug}} {{head_short_sha}} {{head_short_sha_7}}"
  names:
  - pr-7 ann feature-add-loginandmore release-1-2 01234567 0123456
  - pr-8 bob renovate-a-very-long-name-of-a-dependency-that main abc abc
labels of pull requests:
  go: true
  generators: [pullRequest: {github: {owner: acme, repo: shop}}]
  name: '{{ join "+" .labels }}'
  names: [preview+ui, ""]
repositories:
  generators: [scmProvider: {github: {organization: acme}}]
  name: "{{organization}} {{repository}} {{repository_id}} {{url}} {{branchNormalized}} {{short_sha}} {{short_sha_7}} {{labels}}"
  names: ["acme shop 42 git@example.com:acme/shop.git feature-x 01234567 0123456 go,web"]
plugin:
  generators: [plugin: {configMapRef: {name: p}, values: {v: "{{tenant}}"}}]
  name: "{{values.v}} {{limits.cpu}}"
  names: [a 2]
the input of a plugin:
  go: true
  generators: [matrix: {generators: [list: {elements: [{x: one}]}, plugin: {configMapRef: {name: p}, input: {parameters: {k: {deep: "{{ .x }}"}}}}]}]
  name: "{{ .limits.cpu }} {{ (.generator.input.parameters | toJson | fromJson).k.deep }}"
  names: [2 one]

a selector on any text:
  generators: [{clusters: {}, selector: {matchLabels: {server: "https://dev.example.com"}}}]
  name: "{{name}}"
  names: [dev]
a selector on nested parameters:
  go: true
  generators:
  - clusters: {}
    selector: {matchExpressions: [{key: metadata.labels.env, operator: Exists}, {key: metadata.annotations.owner, operator: DoesNotExist}]}
  - git: {files: [path: apps/*.json]}
    selector: {matchExpressions: [{key: replicas, operator: In, values: ["3"]}, {key: tags.0, operator: NotIn, values: [b]}]}
  name: "{{ .name }}"
  names: [dev, web]
a selector with no values:
  generators: [{list: {elements: []}, selector: {matchExpressions: [{key: a, operator: In}]}}]
  error: 'spec.generators[0].selector: "a": values: Required value'
