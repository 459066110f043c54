{{- if .Values.agent.enabled -}}
{{- /* An upgrade with no token keeps the release's Secret, since the agent may not have used it yet. */ -}}
{{- $token := b64enc .Values.agent.token -}}
{{- $existing := lookup "v1" "Secret" .Release.Namespace "moor-agent" -}}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) .Release.Name -}}
{{- $token = $token | default (dig "data" "token" "" $existing) -}}
{{- end -}}
{{- with $token -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "moor.metadata" (list $ "moor-agent") | nindent 2 }}
data:
  token: {{ . | quote }}
{{- end -}}
{{- end -}}
