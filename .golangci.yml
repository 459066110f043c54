version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    generated: lax
    presets:
      - std-error-handling
    # Exceptions stand here and not in the code. Checkouts share the linter's cache, and a cached finding
    # names a file of the checkout that first had it. Once that is gone, a comment in it excuses nothing.
    rules:
      - { path: zz_generated\., text: . }
      - { linters: [revive], path: api/argo/(kustomize|plugin)\.go, text: "var-naming: .*(KustomizeResId|String_)" }
      - { linters: [bodyclose], path: internal/reach/proxy\.go }
      - { linters: [nilerr], path: internal/(controller/pipeline/namespace|render/run)\.go }
      - { linters: [staticcheck], path: internal/render/kustomize/(admit|edit)\.go, text: SA1019 }
      # These messages start with the name Helm or Moor.
      - { linters: [staticcheck], path: internal/(cli/renderremote|render/kustomize/charts|render/typescript/bundle|source/artifact_answers)\.go, text: ST1005 }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
