{{/* The name of the release's objects in its namespace. A StatefulSet's may have 52 characters. */}}
{{- define "moor.name" -}}
{{- ternary .Release.Name (printf "%s-moor" .Release.Name) (contains "moor" .Release.Name) | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* The name of roles and bindings that other Moors may have beside them. A namespace holds one Moor. */}}
{{- define "moor.sharedName" -}}
moor:{{ .Release.Namespace }}
{{- end -}}

{{/* The installationID of an Argo CD in the same namespace, which Moor shares. */}}
{{- define "moor.sharedID" -}}
{{- dig "data" "installationID" "" (lookup "v1" "ConfigMap" .Release.Namespace "argocd-cm") | trim -}}
{{- end -}}

{{- define "moor.installationID" -}}
{{- .Values.installationID | default (include "moor.sharedID" .) -}}
{{- end -}}

{{/* A key of the live moor-installation, which outlasts an uninstall. Takes the root and the key. */}}
{{- define "moor.recorded" -}}
{{- dig "data" (last .) "" (lookup "v1" "ConfigMap" (first .).Release.Namespace "moor-installation") | trim -}}
{{- end -}}

{{/* The namespaces that Moor is limited to, with commas between them. With no value they are those that it has had. */}}
{{- define "moor.namespaces" -}}
{{- if kindIs "invalid" .Values.namespaces -}}
{{- include "moor.recorded" (list . "namespaces") | nospace -}}
{{- else -}}
{{- .Values.namespaces | sortAlpha | join "," -}}
{{- end -}}
{{- end -}}

{{- define "moor.account" -}}
{{- .Values.serviceAccount.name | default (include "moor.name" .) -}}
{{- end -}}

{{- define "moor.selector" -}}
app.kubernetes.io/name: moor
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "moor.labels" -}}
{{ include "moor.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | trimAll "-_." }}
{{- end -}}

{{/* The metadata of an object in the release's namespace. Takes the root and a name. */}}
{{- define "moor.metadata" -}}
{{- $root := first . -}}
name: {{ last . | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "moor.labels" $root | nindent 2 }}
{{- end -}}

{{/* An image, moved to image.registry if that is set. Takes the root and a reference. */}}
{{- define "moor.relocated" -}}
{{- $registry := (first .).Values.image.registry -}}
{{- if $registry -}}
{{- printf "%s/%s" $registry (regexReplaceAll "^([^/]*[.:][^/]*|localhost)/" (last .) "") -}}
{{- else -}}
{{- last . -}}
{{- end -}}
{{- end -}}

{{- define "moor.image" -}}
{{- $image := .Values.image -}}
{{- $reference := required "image.repository is required: build the image with `make image`, push it, and name it here" $image.repository -}}
{{- if and $reference (not (or $image.tag $image.digest)) -}}
{{- fail "image.tag or image.digest is required" -}}
{{- end -}}
{{- with $image.tag }}{{ $reference = printf "%s:%s" $reference . }}{{ end -}}
{{- with $image.digest }}{{ $reference = printf "%s@%s" $reference . }}{{ end -}}
{{- include "moor.relocated" (list . $reference) -}}
{{- end -}}

{{- define "moor.replicas" -}}
{{- if kindIs "invalid" .Values.replicas -}}
{{- ternary 2 1 .Values.highAvailability -}}
{{- else -}}
{{- int .Values.replicas -}}
{{- end -}}
{{- end -}}
