{{- if .Values.metrics.enabled -}}
{{- $name := printf "%s-metrics" (include "moor.name" .) -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "moor.metadata" (list . $name) | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "moor.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8082, targetPort: metrics}
    {{- if .Values.metrics.separatePorts }}
    - {name: metrics-api, port: 8083, targetPort: metrics-api}
    - {name: metrics-repo, port: 8084, targetPort: metrics-repo}
    {{- end }}
{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "moor.metadata" (list $ $name) | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "moor.selector" $ | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      interval: {{ .interval }}
      honorLabels: true
      {{- /* The dashboard and the alerts expect one Moor for each job. */}}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ printf "%s/%s" $.Release.Namespace (include "moor.name" $) | quote }}}
{{- end }}
{{- end }}
{{- end }}
