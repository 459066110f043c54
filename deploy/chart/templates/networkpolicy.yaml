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
  {{- /* A hub's standbys pass agents' requests to the leader. */}}
  {{- $replicas := dict "podSelector" (dict "matchLabels" (include "moor.selector" . | fromYaml)) }}
  {{- if or (not .Values.headless) .Values.metrics.enabled }}
  ingress:
    {{- if not .Values.headless }}
    - ports: [{port: 8080}]
      {{- with $policy.apiFrom }}
      from: {{ append . $replicas | toJson }}
      {{- end }}
    {{- end }}
    {{- if .Values.metrics.enabled }}
    - ports: [{port: 8082}{{ if .Values.metrics.separatePorts }}, {port: 8083}, {port: 8084}{{ end }}]
      from: {{ $policy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toJson }}
    {{- end }}
  {{- end }}
  {{- if and $policy.egress (not .Values.headless) }}
  egress: {{ append $policy.egress (dict "to" (list $replicas) "ports" (list (dict "port" 8080))) | toJson }}
  {{- else }}
  egress: {{ $policy.egress | default (list dict) | toJson }}
  {{- end }}
{{- end }}
