{{- $name := include "moor.name" . -}}
apiVersion: apps/v1
kind: {{ ternary "Deployment" "StatefulSet" .Values.agent.enabled }}
metadata:
  {{- include "moor.metadata" (list . $name) | nindent 2 }}
spec:
  replicas: {{ include "moor.replicas" . }}
  selector:
    matchLabels:
      {{- include "moor.selector" . | nindent 6 }}
  {{- if .Values.agent.enabled }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  {{- else }}
  serviceName: {{ $name }}
  {{- /* In order, a pod that never becomes ready would also block the upgrade that mends it. */}}
  podManagementPolicy: Parallel
  {{- if .Values.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.persistence.size }}}}
  {{- end }}
  {{- end }}
  template:
    {{- include "moor.pod" . | nindent 4 }}
{{- if .Values.highAvailability }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "moor.metadata" (list . $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "moor.selector" . | nindent 6 }}
{{- end }}
