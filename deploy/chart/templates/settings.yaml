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
  installationID: {{ .Values.installationID | quote }}
  namespaces: {{ .Values.namespaces | sortAlpha | join "," | quote }}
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
{{- /* Even if it is empty: without the field, Helm 3 would remove the user's own keys too. */}}
data: {{ toJson $data }}
{{- end }}
