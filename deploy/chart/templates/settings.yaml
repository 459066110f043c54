{{- /*
All that Moor reads while it runs is kept on uninstall. A pod outlives its release by some seconds, and must not
go by the defaults meanwhile: with no installationID it would take another Moor's objects for its own.
*/ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "moor.metadata" (list . "moor-installation") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  installationID: {{ include "moor.installationID" . | quote }}
  namespaces: {{ include "moor.namespaces" . | quote }}
  attach: {{ .Values.agent.attach | default false | quote }}
{{- /* A moor-cm that the user keeps is left alone. One that is the release's stays in it, or its last key could not be removed. */ -}}
{{- $existing := lookup "v1" "ConfigMap" .Release.Namespace "moor-cm" -}}
{{- $owned := eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) .Release.Name -}}
{{- if and .Values.settings $existing (not $owned) -}}
{{- fail (printf "the ConfigMap moor-cm exists and is not this release's. Put the settings there and leave the value settings empty, or hand it over: kubectl -n %[1]s label configmap moor-cm --overwrite app.kubernetes.io/managed-by=Helm && kubectl -n %[1]s annotate configmap moor-cm --overwrite meta.helm.sh/release-name=%[2]s meta.helm.sh/release-namespace=%[1]s" .Release.Namespace .Release.Name) -}}
{{- end -}}
{{- if or .Values.settings $owned }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "moor.metadata" (list . "moor-cm") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
{{- $data := dict }}
{{- range $key, $value := .Values.settings }}
{{- /* A number from a file is a float, and a large one would print with an exponent. */}}
{{- $_ := set $data $key (ternary (int64 $value) $value (kindIs "float64" $value) | toString) }}
{{- end }}
{{- /* The keys that an installation finds are in no values. They stay as they are, also in upgrades, until a value names them. */}}
{{- $live := dig "data" (dict) $existing }}
{{- $found := dig "metadata" "annotations" "moorcd.io/inherited-keys" "" $existing | splitList "," }}
{{- $inherited := list }}
{{- range $key, $value := $live }}
{{- if and (or $.Release.IsInstall (has $key $found)) (not (hasKey $data $key)) }}
{{- $_ := set $data $key $value }}
{{- $inherited = append $inherited $key }}
{{- end }}
{{- end }}
{{- with $inherited }}
    moorcd.io/inherited-keys: {{ join "," . | quote }}
{{- end }}
{{- /* Even if it is empty: without the field, Helm 3 would remove the user's own keys too. */}}
data: {{ toJson $data }}
{{- end }}
