# "app" is the whole of the first Application.
keys and free-form values are filled in, and stay text:
  generators: [list: {elements: [{k: team, v: "a\"\n{{k}}: b"}]}]
  template:
    metadata: {name: app, namespace: other, annotations: {"{{k}}": "{{v}}"}}
    spec: {project: "{{k}}", source: {repoURL: r, helm: {valuesObject: {"{{k}}": ["{{v}}", 1, null], gone: null}}}}
  app:
    metadata: {name: app, namespace: argocd, annotations: {team: "a\"\n{{k}}: b"}, finalizers: [resources-finalizer.argocd.argoproj.io]}
    spec: {project: team, source: {repoURL: r, helm: {valuesObject: {team: ["a\"\n{{k}}: b", 1, null]}}}}
a key from a parameter does not replace a written one:
  syncPolicy: {preserveResourcesOnDeletion: true}
  generators: [list: {elements: [{k: team}]}]
  template: {metadata: {labels: {team: written, "{{k}}": other}}}
  app: {metadata: {namespace: argocd, labels: {team: written}}}
the template's finalizers replace the default:
  generators: [list: {elements: [{k: a}]}]
  template: {metadata: {finalizers: [example.com/keep]}}
  app: {metadata: {namespace: argocd, finalizers: [example.com/keep]}}
a row with no parameters:
  go: true
  generators: [list: {elements: [{}]}]
  name: "{{ .a }}"
  app: {metadata: {name: "{{ .a }}", namespace: argocd}}
a generator's template goes over the set's:
  syncPolicy: {preserveResourcesOnDeletion: true}
  generators: [list: {elements: [{k: a}], template: {metadata: {labels: {a: own}}, spec: {source: {path: "{{k}}", helm: {valueFiles: [own]}}}}}]
  template:
    metadata: {name: app, labels: {a: shared, b: shared}}
    spec: {project: p, source: {repoURL: r, path: shared, helm: {valueFiles: [one, two]}}}
  app:
    metadata: {name: app, namespace: argocd, labels: {a: own, b: shared}}
    spec: {project: p, source: {repoURL: r, path: a, helm: {valueFiles: [own]}}}
an unclosed tag:
  generators: [list: {elements: [{a: x}]}]
  name: "{{a}} {{a"
  error: "template.metadata.name: a {{ has no }}"
a missing key as an error:
  go: true
  goTemplateOptions: [missingkey=error]
  generators: [git: {files: [path: apps/api/*]}]
  template: {spec: {sources: [{repoURL: r}, {repoURL: r, path: "{{ .db.host }}"}]}}
  error: 'spec.generators[0].git: row 2 (apps/api/old/config.json): template.spec.sources[1].path: line 1: at <.db.host>: map has no entry for key "db"'
an unknown option:
  go: true
  goTemplateOptions: [missingkey=eror]
  error: 'spec.goTemplateOptions: "missingkey=eror" is not an option'

templatePatch:
  go: true
  generators: [list: {elements: [{auto: true, files: [a, b], labels: {x: z}}]}]
  template:
    metadata: {name: app, labels: {keep: me, drop: me}}
    spec: {project: p, source: {repoURL: r, helm: {valueFiles: [old]}}}
  templatePatch: |
    metadata:
      namespace: other
      labels:
        drop: null
        {{- toYaml .labels | nindent 4 }}
    spec:
      project: admin
      source:
        helm:
          valueFiles: [{{ join ", " .files }}]
      {{- if .auto }}
      syncPolicy: {automated: {prune: {{ .auto }}}}
      {{- end }}
  app:
    metadata: {name: app, namespace: argocd, labels: {keep: me, x: z}, finalizers: [resources-finalizer.argocd.argoproj.io]}
    spec: {project: p, source: {repoURL: r, helm: {valueFiles: [a, b]}}, syncPolicy: {automated: {prune: true}}}
an empty templatePatch:
  go: true
  generators: [list: {elements: [{a: x}]}]
  name: app
  templatePatch: "{{ if .b }}spec: {}{{ end }}\n"
  names: [app]
a templatePatch of the wrong type:
  generators: [list: {elements: [{a: x}]}]
  templatePatch: "spec: {revisionHistoryLimit: {{a}}}"
  error: "spec.generators[0].list: row 1: templatePatch: json: cannot unmarshal string"
a quote in a templatePatch stays text:
  go: true
  generators: [pullRequest: {github: {owner: acme, repo: shop}}]
  templatePatch: "metadata:\n  name: \"PR {{ .title }}\""
  names: ['PR Say "hi" {{ .branch }} {{branch}}', 'PR x", team: "other']
a line break in a templatePatch adds no field:
  go: true
  generators: [list: {elements: [{ns: "web\n    server: https://other.example.com"}]}]
  templatePatch: "spec:\n  destination:\n    namespace: {{ .ns }}"
  error: "templatePatch: a value with a quote or a line break in it would change other fields"
