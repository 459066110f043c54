matrix:
  generators: [matrix: {generators: [list: {elements: [{a: "1"}, {a: "2"}]}, list: {elements: [{b: x}, {b: z}]}]}]
  name: "{{a}}{{b}}"
  names: [1x, 1z, 2x, 2z]
the second generator uses the first:
  generators: [matrix: {generators: [git: {files: [path: envs/list.yaml]}, clusters: {selector: {matchLabels: {env: "{{env}}"}}}]}]
  name: "{{env}} {{name}}"
  names: [dev dev, prod Prod_EU]
elementsYaml from a file:
  go: true
  generators: [matrix: {generators: [git: {files: [path: teams/*]}, list: {elementsYaml: "{{ .regions | toJson }}"}]}]
  name: "{{ .team }}-{{ .region }}"
  names: [a-eu, a-us]
values wait for the generator that has their parameters:
  go: true
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: x}]}
      - clusters: {selector: {matchLabels: {env: dev}}, values: {first: "{{ .a }}", own: "{{ .name }}", both: '{{ .a }}{{ "{{ .name }}" }}'}}
  name: "{{ .values.first }} {{ .values.own }} {{ .values.both }}"
  names: [x dev xdev]
values wait in a nested generator too:
  go: true
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: x}]}
      - merge:
          mergeKeys: [name]
          generators: [clusters: {selector: {matchLabels: {env: dev}}, values: {first: "{{ .a }}", own: "{{ .name }}"}}, list: {elements: []}]
  name: "{{ .values.first }} {{ .values.own }}"
  names: [x dev]
a clash in the plain language:
  generators: [matrix: {generators: [list: {elements: [{a: x}]}, list: {elements: [{a: z}]}]}]
  error: 'spec.generators[0].matrix: the two generators give the parameter "a" different values'
the first wins in Go templates, key by key:
  go: true
  generators: [matrix: {generators: [list: {elements: [{m: {a: "", l: [1]}}]}, list: {elements: [{m: {a: z, b: z, l: [2, 3]}}]}]}]
  name: "{{ toJson .m }}"
  names: ['{"a":"","b":"z","l":[1]}']
a matrix of three:
  generators: [matrix: {generators: [clusters: {}, clusters: {}, clusters: {}]}]
  error: "needs two generators, and has 3"
a child with two generators:
  generators: [matrix: {generators: [clusters: {}, {clusters: {}, list: {elements: []}}]}]
  error: "spec.generators[0].matrix.generators[1]: has both list and clusters"
a child that fails for one row:
  generators: [matrix: {generators: [list: {elements: [{f: good}, {f: bad}]}, git: {files: [path: "broken/{{f}}.yaml"]}]}]
  error: "(with row 2 of the first generator)"
a nested matrix has its selectors:
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: dev}]}
      - matrix: {generators: [{clusters: {}, selector: {matchLabels: {name: "{{a}}"}}}, list: {elements: [{c: "{{a}}-{{server}}"}]}]}
  name: "{{c}}"
  names: ["dev-https://dev.example.com"]
three levels:
  generators: [matrix: {generators: [merge: {mergeKeys: [a], generators: [matrix: {generators: [clusters: {}, clusters: {}]}, clusters: {}]}, clusters: {}]}]
  error: "spec.generators[0].matrix.generators[0].merge.generators[0].matrix: is nested too deep"
a misspelt nested generator:
  generators: [matrix: {generators: [matrix: {generators: [clusters: {}, cluster: {}]}, clusters: {}]}]
  error: "matrix.generators[0].matrix.generators[1]: has no generator"

merge:
  generators:
  - merge:
      mergeKeys: [name]
      generators:
      - clusters: {values: {size: small}}
      - clusters: {selector: {matchLabels: {env: prod}}, values: {size: big}}
      - list: {elements: [{name: dev, values: {size: tiny}}, {name: other, values: {size: huge}}]}
  name: "{{name}} {{values.size}}"
  names: [Prod_EU big, dev tiny, in-cluster small]
merge in Go templates:
  go: true
  generators: [merge: {mergeKeys: [k], generators: [list: {elements: [{k: 1, m: {a: 1, b: 1}}]}, list: {elements: [{k: 1, m: {b: false}}]}]}]
  name: "{{ toJson .m }}"
  names: ['{"a":1,"b":false}']
a list overrides values:
  go: true
  generators: [merge: {mergeKeys: [name], generators: [clusters: {values: {a: x, b: x}}, list: {elements: [{name: dev, values: {b: z}}]}]}]
  name: "{{ .values.a }}{{ .values.b }}"
  names: [xx, xz, xx]
an override stays in its row:
  go: true
  generators:
  - merge:
      mergeKeys: [k]
      generators:
      - matrix: {generators: [list: {elements: [{m: {size: small}}]}, list: {elements: [{k: a}, {k: b}]}]}
      - list: {elements: [{k: a, m: {size: big}}]}
  name: "{{ .k }} {{ .m.size }}"
  names: [a big, b small]
merge with a repeated key:
  generators: [merge: {mergeKeys: [path], generators: [git: {files: [path: envs/*]}, list: {elements: []}]}]
  error: 'merge.generators[0]: rows 1 (envs/empty.yaml) and 2 (envs/list.yaml) have the same values for the mergeKeys ["path"]'
merge with no keys:
  generators: [merge: {generators: [clusters: {}, clusters: {}]}]
  error: "has no mergeKeys"

a title is not expanded again in values:
  go: true
  generators: [matrix: {generators: [pullRequest: {github: {owner: acme, repo: shop}}, git: {files: [path: top.yaml], values: {t: "{{ .title }}"}}]}]
  name: "{{ .values.t }}"
  names: ['Say "hi" {{ .branch }} {{branch}}', 'x", team: "other']
a value is not expanded again in a nested matrix:
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: "{{b}}"}]}
      - matrix: {generators: [list: {elements: [{b: x}]}, list: {elements: [{c: "{{a}}"}]}]}
  name: "{{c}}"
  names: ["{{b}}"]
a value stays in its field of elementsYaml:
  generators: [matrix: {generators: [pullRequest: {github: {owner: acme, repo: shop}}, list: {elementsYaml: '- {t: "{{title}}"}'}]}]
  error: "matrix.generators[1].list.elementsYaml: a value with a quote or a line break in it would change other fields"
