{{- /* What a pod reads as it starts. A change of this file's output restarts the pods. */ -}}
{{- $name := include "moor.name" . -}}
{{- with .Values.extraCAs }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "moor.metadata" (list $ (printf "%s-cas" $name)) | nindent 2 }}
data:
  extra.pem: {{ . | quote }}
{{- end }}
{{- with .Values.proxy }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "moor.metadata" (list $ (printf "%s-proxy" $name)) | nindent 2 }}
data:
  url: {{ b64enc . | quote }}
{{- end }}
{{- with .Values.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "moor.metadata" (list $ (printf "%s-plugins" $name)) | nindent 2 }}
data:
  {{- range . }}
  {{ .name }}.yaml: {{ dict "apiVersion" "argoproj.io/v1alpha1" "kind" "ConfigManagementPlugin" "metadata" (dict "name" .name) "spec" .spec | toYaml | quote }}
  {{- end }}
{{- end }}
