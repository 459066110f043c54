{{- if not .Values.headless -}}
{{- $name := include "moor.name" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "moor.metadata" (list . $name) | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "moor.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: server}
    {{- if not .Values.server.plaintext }}
    - {name: https, port: 443, targetPort: server, appProtocol: https}
    {{- end }}
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "moor.metadata" (list $ $name) | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret | quote }}}
  {{- end }}
  rules:
    - host: {{ .host | quote }}
      http:
        paths:
          - path: {{ .path | quote }}
            pathType: Prefix
            backend: {service: {name: {{ $name }}, port: {name: {{ ternary "http" "https" $.Values.server.plaintext }}}}}
{{- end }}
{{- end }}
{{- end }}
