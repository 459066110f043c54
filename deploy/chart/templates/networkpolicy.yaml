{{- $policy := .Values.networkPolicy -}}
{{- if $policy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "moor.metadata" (list . (include "moor.name" .)) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "moor.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* Replicas speak only through the API server, so they need no way to each other. */}}
  {{- if or (not .Values.headless) .Values.metrics.enabled }}
  ingress:
    {{- if not .Values.headless }}
    - ports: [{port: 8080}]
      {{- with $policy.apiFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- if .Values.metrics.enabled }}
    - ports: [{port: 8082}]
      from: {{ $policy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toJson }}
    {{- end }}
  {{- end }}
  egress: {{ $policy.egress | default (list dict) | toJson }}
{{- end }}
