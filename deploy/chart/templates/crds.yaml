{{- /*
Each CRD that the cluster lacks is created by a hook, and so never belongs to the release.

In a folder named crds, Helm 4 would apply them over those that exist. As plain templates, a rollback would put old
ones back. Without a cluster to ask, as in helm template, nobody knows which exist, so there are none.
*/ -}}
{{- if and .Values.crds.install (not .Values.agent.attach) (lookup "v1" "ServiceAccount" .Release.Namespace "") -}}
{{- $files := .Files.Glob "definitions/*.yaml" -}}
{{- if not $files -}}
{{- fail "the chart's folder definitions is empty: it must be a link to deploy/crds, or a copy; or set crds.install=false" -}}
{{- end -}}
{{- range $path, $_ := $files -}}
{{- $crd := $.Files.Get $path | fromYaml -}}
{{- /* Discovery needs no right, so whoever has only a namespace can install where the CRDs are. */ -}}
{{- if not ($.Capabilities.APIVersions.Has (printf "%s/%s/%s" $crd.spec.group (first $crd.spec.versions).name $crd.spec.names.kind)) -}}
{{- if not (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name) -}}
{{- /* Helm deletes no CRD for a hook's policy. Naming one drops the default, which others follow: delete, then create. */ -}}
{{- $_ := set $crd.metadata "annotations" (merge (dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "never" "helm.sh/resource-policy" "keep") $crd.metadata.annotations) }}
---
{{ toJson $crd }}
{{ end -}}
{{- end -}}
{{- end -}}
{{- end -}}
