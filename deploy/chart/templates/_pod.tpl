{{- define "moor.restricted" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{- define "moor.container" -}}
{{- $v := .Values -}}
{{- $name := include "moor.name" . -}}
name: moor
image: {{ include "moor.image" . | quote }}
imagePullPolicy: {{ $v.image.pullPolicy }}
args:
  - run
  - --namespace={{ .Release.Namespace }}
  - --listen=:8080
  - --data-dir=/var/lib/moor/data
  - --log-level={{ $v.log.level }}
  - --log-format={{ $v.log.format }}
  {{- if $v.headless }}
  - --headless
  {{- else if $v.server.plaintext }}
  - --plaintext
  {{- else if $v.server.tlsSecret }}
  - --tls-cert=/etc/moor/tls/tls.crt
  - --tls-key=/etc/moor/tls/tls.key
  {{- end }}
  {{- if $v.metrics.enabled }}
  - --metrics-listen=:8082
  {{- if $v.metrics.separatePorts }}
  - --metrics-listen-api=:8083
  - --metrics-listen-repo=:8084
  {{- end }}
  {{- with $v.metrics.applicationLabels }}
  - {{ printf "--metrics-application-labels=%s" (join "," .) | quote }}
  {{- end }}
  {{- end }}
  {{- if $v.plugins }}
  - --plugin-dir=/run/moor/plugins
  {{- end }}
  {{- if $v.agent.enabled }}
  - --agent
  {{- end }}
  {{- if $v.agent.attach }}
  - --attach
  {{- end }}
  {{- range $v.extraArgs }}
  - {{ . | quote }}
  {{- end }}
env:
  - {name: HOME, value: /tmp}
  - {name: TMPDIR, value: /tmp}
  - {name: MOOR_NAMESPACE, value: {{ .Release.Namespace | quote }}}
  - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
  {{- if $v.agent.enabled }}
  - {name: MOOR_DEPLOYMENT, value: {{ $name | quote }}}
  {{- else }}
  - {name: MOOR_RUNNER_IMAGE, value: {{ include "moor.image" . | quote }}}
  {{- end }}
  {{- include "moor.networkEnv" . | replace "\n" "\n  " }}
  {{- with $v.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  - {name: server, containerPort: 8080}
  {{- if $v.metrics.enabled }}
  - {name: metrics, containerPort: 8082}
  {{- if $v.metrics.separatePorts }}
  - {name: metrics-api, containerPort: 8083}
  - {name: metrics-repo, containerPort: 8084}
  {{- end }}
  {{- end }}
{{- /* A restart mends no bad setting, so only a closed port causes one. */}}
startupProbe: {tcpSocket: {port: server}, periodSeconds: 2, failureThreshold: 150}
livenessProbe: {tcpSocket: {port: server}, periodSeconds: 20, timeoutSeconds: 5}
readinessProbe: {httpGet: {path: /readyz, port: server}, periodSeconds: 5, timeoutSeconds: 5}
terminationMessagePolicy: FallbackToLogsOnError
resources:
  {{- toYaml $v.resources | nindent 2 }}
{{ include "moor.restricted" . }}
volumeMounts:
  - {name: data, mountPath: /var/lib/moor}
  - {name: tmp, mountPath: /tmp}
  - {name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  {{- if $v.extraCAs }}
  - {name: cas, mountPath: /etc/moor/cas, readOnly: true}
  {{- end }}
  {{- if $v.server.tlsSecret }}
  - {name: tls, mountPath: /etc/moor/tls, readOnly: true}
  {{- end }}
  {{- if $v.plugins }}
  - {name: sockets, mountPath: /run/moor/plugins}
  {{- end }}
  {{- with $v.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{- define "moor.networkEnv" -}}
{{- if .Values.extraCAs }}
- {name: SSL_CERT_DIR, value: "/etc/ssl/certs:/etc/moor/cas"}
{{- end }}
{{- if .Values.proxy }}
{{- range list "HTTPS_PROXY" "HTTP_PROXY" }}
- {name: {{ . }}, valueFrom: {secretKeyRef: {name: {{ include "moor.name" $ }}-proxy, key: url}}}
{{- end }}
- name: NO_PROXY
  value: {{ list "$(KUBERNETES_SERVICE_HOST)" ".svc" ".cluster.local" .Values.noProxy | compact | join "," | quote }}
{{- end }}
{{- end -}}

{{/* Plugins start before Moor. They get neither its token, its data nor the proxy, whose URL may hold a password. */}}
{{- define "moor.sidecars" -}}
- name: copy-moor
  image: {{ include "moor.image" . | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  args: [plugin-server, --copy-to=/run/moor/bin]
  resources:
    {{- toYaml .Values.resources | nindent 4 }}
  {{- include "moor.restricted" . | nindent 2 }}
  volumeMounts:
    - {name: program, mountPath: /run/moor/bin}
{{- range .Values.plugins }}
{{- $command := list "/run/moor/bin/moor" "plugin-server" (printf "--config=/etc/moor/plugins/%s.yaml" .name) "--plugin-dir=/run/moor/plugins" }}
- name: plugin-{{ .name }}
  image: {{ include "moor.relocated" (list $ .image) | quote }}
  restartPolicy: Always
  command: {{ toJson $command }}
  startupProbe: {exec: {command: {{ append $command "--probe" | toJson }}}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 60}
  env:
    - {name: HOME, value: /tmp}
    {{- with .env }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .resources }}
  resources:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- include "moor.restricted" $ | nindent 2 }}
  volumeMounts:
    - {name: program, mountPath: /run/moor/bin, readOnly: true}
    - {name: sockets, mountPath: /run/moor/plugins}
    - {name: plugins, mountPath: /etc/moor/plugins, readOnly: true}
    - {name: tmp-{{ .name }}, mountPath: /tmp}
    {{- with .volumeMounts }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end -}}

{{- define "moor.volumes" -}}
{{- $v := .Values -}}
{{- $name := include "moor.name" . -}}
- {name: tmp, emptyDir: {}}
- name: account
  projected:
    sources:
      - serviceAccountToken: {path: token, expirationSeconds: 3600}
      - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
      - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
{{- if or $v.agent.enabled (not $v.persistence.enabled) }}
- {name: data, emptyDir: {}}
{{- end }}
{{- if $v.extraCAs }}
- {name: cas, configMap: {name: {{ $name }}-cas}}
{{- end }}
{{- with $v.server.tlsSecret }}
- {name: tls, secret: {secretName: {{ . | quote }}}}
{{- end }}
{{- if $v.plugins }}
- {name: program, emptyDir: {}}
- {name: sockets, emptyDir: {}}
- {name: plugins, configMap: {name: {{ $name }}-plugins}}
{{- range $v.plugins }}
- {name: tmp-{{ .name }}, emptyDir: {}}
{{- end }}
{{- end }}
{{- with $v.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{- define "moor.pod" -}}
{{- $v := .Values -}}
metadata:
  labels:
    {{- include "moor.selector" . | nindent 4 }}
    {{- with $v.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    {{- $own := dict "kubectl.kubernetes.io/default-container" "moor" "moorcd.io/inputs" (include (print .Template.BasePath "/inputs.yaml") . | sha256sum) }}
    {{- merge $own $v.podAnnotations | toYaml | nindent 4 }}
spec:
  serviceAccountName: {{ include "moor.account" . | quote }}
  {{- /* The token is mounted into Moor's container alone. */}}
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    {{- merge (deepCopy $v.podSecurityContext) (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) | toYaml | nindent 4 }}
  {{- with $v.imagePullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - {{ ternary (dict "name" .) . (kindIs "string" .) | toJson }}
    {{- end }}
  {{- end }}
  {{- if $v.plugins }}
  initContainers:
    {{- include "moor.sidecars" . | nindent 4 }}
  {{- end }}
  containers:
    - {{ include "moor.container" . | indent 6 | trim }}
  volumes:
    {{- include "moor.volumes" . | nindent 4 }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "topologySpreadConstraints" }}
  {{- with get $v $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if and $v.highAvailability (not $v.topologySpreadConstraints) }}
  topologySpreadConstraints:
    {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "moor.selector" $ | nindent 10 }}
    {{- end }}
  {{- end }}
{{- end -}}
