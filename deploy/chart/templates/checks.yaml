{{- /* What the schema cannot say, or could say only by printing a secret. This file makes no object. */ -}}
{{- $v := .Values -}}
{{- if and (not $v.agent.enabled) (or $v.agent.attach $v.agent.upgrades $v.agent.token) -}}
{{- fail "agent.token, agent.attach and agent.upgrades need agent.enabled" -}}
{{- end -}}
{{- if and $v.proxy (not (regexMatch "^(https?|socks5)://[^\\s/]+/?$" $v.proxy)) -}}
{{- fail "proxy must be a URL such as http://proxy.example.com:3128, with the scheme http, https or socks5" -}}
{{- end -}}
{{- if contains "PRIVATE KEY" $v.extraCAs -}}
{{- fail "extraCAs holds a private key; give only certificates" -}}
{{- else if and $v.extraCAs (not (contains "-----BEGIN CERTIFICATE-----" $v.extraCAs)) -}}
{{- fail "extraCAs must be certificates in PEM; to read them from a file, use --set-file extraCAs=FILE" -}}
{{- end -}}
{{- if and $v.headless $v.ingress.enabled -}}
{{- fail "ingress.enabled and headless exclude each other: a headless Moor serves nothing to route to" -}}
{{- end -}}
{{- if and $v.ingress.enabled (not $v.ingress.host) -}}
{{- fail "ingress.enabled needs ingress.host" -}}
{{- end -}}
{{- if and $v.server.plaintext $v.server.tlsSecret -}}
{{- fail "server.plaintext and server.tlsSecret exclude each other" -}}
{{- end -}}
{{- if and $v.metrics.serviceMonitor.enabled (not $v.metrics.enabled) -}}
{{- fail "metrics.serviceMonitor.enabled needs metrics.enabled" -}}
{{- else if and $v.metrics.serviceMonitor.enabled $v.metrics.separatePorts -}}
{{- fail "metrics.separatePorts is for scrape jobs of your own, and the ServiceMonitor reads one port; set one of the two" -}}
{{- end -}}
{{- if and $v.highAvailability (eq (include "moor.replicas" .) "1") -}}
{{- fail "highAvailability needs replicas to be 2 or more" -}}
{{- end -}}
{{- if and (not $v.serviceAccount.create) (not $v.serviceAccount.name) -}}
{{- fail "without serviceAccount.create, serviceAccount.name is required" -}}
{{- end -}}
{{- /* Moor reads an empty setting as its default, and most defaults of the allow-list allow all. */ -}}
{{- range $key, $value := $v.settings -}}
{{- if and (hasPrefix "agent.allow." $key) (kindIs "string" $value) (not (trim (toString $value))) -}}
{{- fail (printf "the setting %s is empty, which means its default and may allow everything; remove the key for that, or for a list that allows nothing write none" $key) -}}
{{- end -}}
{{- end -}}
{{- range $key, $_ := $v.podLabels -}}
{{- if has $key (list "app.kubernetes.io/name" "app.kubernetes.io/instance") -}}
{{- fail (printf "podLabels may not set %s, by which the chart selects its pods" $key) -}}
{{- end -}}
{{- end -}}

{{- /* An upgrade that has forgotten the earlier values must not widen Moor's rights. */ -}}
{{- $namespaces := include "moor.namespaces" . -}}
{{- if and .Release.IsUpgrade $namespaces (kindIs "invalid" $v.namespaces) -}}
{{- fail (printf "this Moor is limited to the namespaces %[1]s, and the values no longer say so. Add --set 'namespaces={%[1]s}'; to really give it the whole cluster, give a file of values with namespaces: []" $namespaces) -}}
{{- end -}}
{{- if and .Release.IsUpgrade (kindIs "invalid" $v.agent.attach) (eq (include "moor.recorded" (list . "attach")) "true") -}}
{{- fail "this Moor is in attach mode, and the values no longer say so. Add --reuse-values; to really end it and let Moor write, run moor upgrade --take-over, or set agent.attach=false" -}}
{{- end -}}

{{- $had := include "moor.recorded" (list . "installationID") -}}
{{- if and $had (not (include "moor.installationID" .)) -}}
{{- fail (printf "this Moor marks its objects with the installationID %q, and would lose sight of them. Set that value; to really drop it, first remove it from the ConfigMap moor-installation" $had) -}}
{{- end -}}
{{- $shared := include "moor.sharedID" . -}}
{{- if and $shared $v.installationID (ne $shared $v.installationID) -}}
{{- fail (printf "installationID is %q, but %q in the ConfigMap argocd-cm; make them the same, or leave the value empty" $v.installationID $shared) -}}
{{- end -}}

{{- /* Two Moors with one installationID take each other's objects for their own, if two apps have one name. */ -}}
{{- if $v.rbac.create -}}
{{- $id := include "moor.installationID" . -}}
{{- $roles := list -}}
{{- range splitList "," $namespaces | compact -}}
{{- $roles = concat $roles ((lookup "rbac.authorization.k8s.io/v1" "Role" . "").items | default list) -}}
{{- else -}}
{{- $roles = (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "").items | default list -}}
{{- end -}}
{{- range $roles -}}
{{- $annotations := .metadata.annotations | default dict -}}
{{- if and (hasKey $annotations "moorcd.io/installation-id") (eq (get $annotations "moorcd.io/installation-id") $id) (ne .metadata.name (include "moor.sharedName" $)) -}}
{{- fail (printf "the Moor in namespace %s has the installationID %q too, so each could prune the other's objects; give this one its own installationID" (trimPrefix "moor:" .metadata.name) $id) -}}
{{- end -}}
{{- end -}}
{{- end -}}
