package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// switchOn creates the app with annotations, in a project of its own that allows some additions.
func (s *story) switchOn(allowed, annotations string, spec ...string) {
	s.Helper()
	s.add(project().annotate("moorcd.io/allow", allowed))
	s.add(s.application(append([]string{"project: _name_"}, spec...)...).with("metadata: {annotations: {" + annotations + "}}"))
	s.refresh()
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// sopsFile returns a file that the real sops program made.
func (s *story) sopsFile(name string) string {
	s.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "sops", name))
	s.must(err)
	return string(data)
}

func (s *story) ageKey(file string) object {
	return secret("keys", "data: {key.txt: "+encoded(s.sopsFile(file))+"}")
}

const (
	sopsMarker = "marker-7f3a9c-quokka"
	useSOPS    = "moorcd.io/sops: keys"
	// passwordSecret is a template of the Secret "db".
	passwordSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: {{ .Values.password | quote }} }\n"
)

func TestSourceSOPS(t *testing.T) {
	type encrypted struct {
		files  func(*story) files
		source string
		secret string
		key    string
	}
	withValues := func(s *story) files {
		return chart("password: default", passwordSecret).and(files{"app/secrets.yaml": s.sopsFile("values.enc.yaml")})
	}
	each(t, map[string]encrypted{
		"manifest":       {func(s *story) files { return files{"app/db.yaml": s.sopsFile("secret.enc.yaml")} }, "{}", "db", "password"},
		"whole manifest": {func(s *story) files { return files{"app/db.yaml": s.sopsFile("whole.enc.yaml")} }, "{}", "whole", "password"},
		"value file":     {withValues, "{helm: {valueFiles: [secrets.yaml]}}", "db", "password"},
		"helm-secrets":   {withValues, "{helm: {valueFiles: ['secrets://secrets.yaml']}}", "db", "password"},
		"secretGenerator": {func(s *story) files {
			return files{
				"app/app.env":            s.sopsFile("app.enc.env"),
				"app/kustomization.yaml": "secretGenerator: [{name: db, envs: [app.env], options: {disableNameSuffixHash: true}}]",
			}
		}, "{}", "db", "PASSWORD"},
	}, func(s *story, c encrypted) {
		s.add(s.ageKey("key.txt"))
		s.commit(c.files(s))
		s.switchOn("sops", useSOPS, "source: "+c.source)
		s.synced()
		s.has("Secret/"+c.secret, "{.data."+c.key+"}", encoded(sopsMarker))
		s.rests()
		s.tellsNoOne(sopsMarker)
	})
}

func TestSourceSOPSKeyThatIsMissingOrWrongPrunesNothing(t *testing.T) {
	s := begin(t)
	s.commit(files{"app/db.yaml": s.sopsFile("secret.enc.yaml")}.and(app(configMap("a"))))
	s.switchOn("sops", useSOPS)
	s.reports(argo.ApplicationConditionComparisonError, "Secret _name_/keys", "does not exist")

	s.add(s.ageKey("key.txt"))
	s.synced()

	s.edit("Secret/keys", "data: {key.txt: "+encoded(s.sopsFile("other-key.txt"))+"}")
	s.reports(argo.ApplicationConditionComparisonError, "app/db.yaml", "Secret _name_/keys")
	s.settlesAs(argo.SyncStatusCodeUnknown)
	s.exist("Secret/db", "ConfigMap/a")
	s.tellsNoOne("AGE-SECRET-KEY")
}

func TestSourceSOPSKeyOfTheControlNamespace(t *testing.T) {
	s := begin(t)
	s.add(s.ageKey("key.txt").with("metadata: {name: _name_, namespace: _control_}"))
	s.commit(files{"app/db.yaml": s.sopsFile("secret.enc.yaml")})
	s.switchOn("sops", "moorcd.io/sops: _control_/_name_")
	s.reports(argo.ApplicationConditionInvalidSpecError, "moorcd.io/sops-keys")
	s.absent("Secret/db")

	s.edit("AppProject/_control_/_name_", "metadata: {annotations: {moorcd.io/sops-keys: _name_}}")
	s.synced()
	s.has("Secret/db", "{.data.password}", encoded(sopsMarker))
}

func TestSourceDecryptedValueIsNeverShown(t *testing.T) {
	workload := "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  selector: {matchLabels: {app: web}}\n" +
		"  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'web:{{ .Values.password }}'}]}}\n"
	type leak struct{ template, says string }
	each(t, map[string]leak{
		"chart fails with it":  {`{{ fail (printf "weak password %s" .Values.password) }}`, "weak password"},
		"server quotes it":     {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {x: 'not a label {{ .Values.password }}'}}\n", "metadata.labels"},
		"server quotes base64": {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {x: 'not a label {{ .Values.password | b64enc }}'}}\n", "metadata.labels"},
		"Moor quotes it":       {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '{{ .Values.password }}'}}\n", "sync-wave"},
		"warning quotes it":    {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {argocd.argoproj.io/sync-options: '{{ .Values.password }}'}}\n", "sync option"},
		"image holds it":       {workload, "successfully synced"},
	}, func(s *story, c leak) {
		s.add(s.ageKey("key.txt"))
		s.commit(chart("", c.template).and(files{"app/secrets.yaml": s.sopsFile("values.enc.yaml")}))
		s.switchOn("sops", useSOPS, "source: {helm: {valueFiles: [secrets.yaml]}}", noRetry)
		s.says(c.says)
		s.settle()
		s.announces("Updated health status")
		s.tellsNoOne(sopsMarker)
	})
}

func TestSourceAdditionsNeedTheProjectsLeave(t *testing.T) {
	each(t, map[string]string{
		"sops": useSOPS, "helm-lookup": "moorcd.io/helm-lookup: 'true'", "helm-values-from": "moorcd.io/helm-values-from: configmap/values",
	}, func(s *story, annotation string) {
		s.commit(chart("", showing("x")))
		s.switchOn("", annotation)
		name, _, _ := strings.Cut(annotation, ":")
		s.reports(argo.ApplicationConditionInvalidSpecError, name, "moorcd.io/allow")
		s.absent("ConfigMap/a")
	})
}

func TestSourceHelmLookup(t *testing.T) {
	s := begin(t)
	s.commit(chart("", showing(`{{ dig "data" "k" "none" (lookup "v1" "ConfigMap" .Release.Namespace "input") }} {{ len (lookup "v1" "Service" "" "").items }}`)))
	s.switchOn("helm-lookup", "moorcd.io/helm-lookup: 'true'", noSelfHeal)
	s.gets("ConfigMap/a", "{.data.k}", "none 0")

	// A named object is watched, and a list is read again at a refresh.
	s.add(configMap("input", "data: {k: one}"))
	s.gets("ConfigMap/a", "{.data.k}", "one 0")
	s.add(service("other"))
	s.refresh()
	s.gets("ConfigMap/a", "{.data.k}", "one 1")
	s.rests()
}

func TestSourceHelmLookupIsConfined(t *testing.T) {
	type forbidden struct{ lookup, project, says string }
	each(t, map[string]forbidden{
		"another namespace": {`"v1" "ConfigMap" "kube-system" "kube-root-ca.crt"`, "{}", "destination namespace"},
		"forbidden kind":    {`"v1" "Secret" .Release.Namespace "x"`, "{namespaceResourceBlacklist: [{group: '', kind: Secret}]}", "namespaceResourceBlacklist"},
		"cluster scope":     {`"v1" "Node" "" ""`, "{clusterResourceWhitelist: []}", "clusterResourceWhitelist"},
	}, func(s *story, c forbidden) {
		s.commit(chart("", showing("{{ len (lookup "+c.lookup+") }}")))
		s.add(project("spec: "+c.project).annotate("moorcd.io/allow", "helm-lookup"))
		s.add(s.application("project: _name_").annotate("moorcd.io/helm-lookup", "true"))
		s.says("lookup of", c.says)
		s.absent("ConfigMap/a")
	})
}

func TestSourceHelmLookupOfItsOwnSecretSettles(t *testing.T) {
	s := begin(t)
	s.commit(chart("", `{{ $old := lookup "v1" "Secret" .Release.Namespace "db" }}
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {password: {{ dig "data" "password" (randAlphaNum 20 | b64enc) $old }} }`))
	s.switchOn("helm-lookup", "moorcd.io/helm-lookup: 'true'")
	s.rests()
	s.wroteTimes(0, "change Secret/db")
}

func TestSourceHelmValuesFromTheCluster(t *testing.T) {
	const marker = "swordfish-from-the-cluster"
	s := begin(t)
	s.add(configMap("values", "data: {values.yaml: '{a: map, b: map, c: map, password: map}'}"))
	s.commit(chart("{a: chart, b: chart, c: chart, d: chart}", showing("{{ .Values.a }} {{ .Values.b }} {{ .Values.c }} {{ .Values.d }}"), passwordSecret))
	s.switchOn("helm-values-from", "moorcd.io/helm-values-from: 'configmap/values, secret/more#prod.yaml'",
		"source: {helm: {valuesObject: {c: inline}}}", noSelfHeal)
	s.reports(argo.ApplicationConditionComparisonError, "Secret _name_/more", "does not exist")
	s.absent("ConfigMap/a")

	s.add(secret("more", "stringData: {prod.yaml: '{b: sealed, password: "+marker+"}'}"))
	s.gets("ConfigMap/a", "{.data.k}", "map sealed inline chart")
	s.gets("Secret/db", "{.data.password}", encoded(marker))

	s.edit("ConfigMap/values", "data: {values.yaml: '{a: changed}'}")
	s.gets("ConfigMap/a", "{.data.k}", "changed sealed inline chart")
	s.tellsNoOne(marker)
}

func TestSourceKustomizeOverAChart(t *testing.T) {
	s := begin(t)
	s.commit(chart("", showing("{{ .Values.k }}")))
	s.create(`source: {helm: {valuesObject: {k: helm}}, kustomize: {patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/more", "value": "patch"}]'}]}}`)
	s.says("moorcd.io/post-render")

	s.edit(s.ref(), "metadata: {annotations: {moorcd.io/post-render: kustomize}}")
	s.gets("ConfigMap/a", "{.data.k} {.data.more}", "helm patch")
	s.rests()
}

func TestSourceHelmInstallAndUpgradeHooks(t *testing.T) {
	s := begin(t)
	hook := func(name, events string) object { return configMap(name).annotate("helm.sh/hook", events) }
	s.commit(chart("", showing("first")).and(in("app/templates",
		hook("install", "pre-install"), hook("upgrade", "post-upgrade"), hook("both", "pre-install,pre-upgrade"), configMap("argo").hook("PreSync"))))
	s.switchOn("", "moorcd.io/helm-hooks: lifecycle")
	s.synced()
	s.exist("ConfigMap/install")
	s.absent("ConfigMap/upgrade")

	s.ship(chart("", showing("second")))
	for name, runs := range map[string]int{"install": 1, "upgrade": 1, "both": 2, "argo": 2} {
		s.wroteTimes(runs, "create ConfigMap/"+name)
	}
}

func TestSourceGeneratedValuesStayUntilRotated(t *testing.T) {
	s := beginAlone(t, "{}")
	template := func(user string) files {
		return chart("", "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {user: "+user+", password: {{ randAlpha 24 }} }\n")
	}
	s.commit(template("first"))
	s.switchOn("", "moorcd.io/keep-generated: 'true'")
	s.synced()
	password := s.get("Secret/db", "{.data.password}")

	s.restart()
	s.rests()
	s.ship(template("second"))
	s.has("Secret/db", "{.data.user} {.data.password}", encoded("second")+" "+password)

	s.edit("Secret/db", "data: {password: "+encoded("chosen-by-hand")+", user: "+encoded("edited")+"}")
	s.gets("Secret/db", "{.data.user} {.data.password}", encoded("second")+" "+encoded("chosen-by-hand"))
	s.refresh()
	s.reports("GeneratedValueWarning", "Secret _name_/db", "data.password")
	s.tellsNoOne("chosen-by-hand")

	s.edit(s.ref(), "metadata: {annotations: {moorcd.io/rotate: '"+time.Now().UTC().Format(time.RFC3339)+"'}}")
	s.eventually("the password is new", func() bool { return s.get("Secret/db", "{.data.password}") != encoded("chosen-by-hand") })
	s.synced()
	rotated := s.get("Secret/db", "{.data.password}")
	s.check(rotated != password, "rotation brought the first password back")

	s.restart()
	s.rests()
	s.has("Secret/db", "{.data.password}", rotated)
	s.reportsNothing()
}
