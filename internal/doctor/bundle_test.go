package doctor_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/doctor"
)

func (p *patient) bundle(exam *doctor.Exam, report *doctor.Report) files {
	p.Helper()
	var packed bytes.Buffer
	p.must(exam.Bundle(p.Context(), report, &packed))
	unpacked, archive := files{}, tar.NewReader(must(gzip.NewReader(&packed)))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		unpacked[strings.TrimPrefix(header.Name, "moor-doctor/")] = string(must(io.ReadAll(archive)))
	}
	return unpacked
}

func TestTheBundleHasNoSecret(t *testing.T) {
	t.Parallel()
	p := admit(t, "settings", "pod", "repository", "cluster")
	var planted []string
	// No value looks like a secret, so only its place can give it away.
	plant := func(place string) string {
		planted = append(planted, "zz"+place+"zz")
		return planted[len(planted)-1]
	}
	dead := refusing()
	login := func(place string) string { return "https://ci:" + plant(place) + "@" + dead + "/shop.git" }

	p.secret("argocd-secret", "", files{"server.secretkey": plant("signingkey"), "webhook.github.secret": plant("webhook")})
	p.secret("unrelated", "", files{"notes": plant("unrelated") + "\n", "file": "db:\n  word: " + plant("nested")})
	p.secret("shop", "repository", files{
		"url": login("secreturl") + "?sig=" + plant("query"), "username": plant("tokenastheusername"), "password": plant("password"), "proxy": login("proxy"),
	})
	p.secret("prod", "cluster", files{"server": "https://" + dead, "config": inJSON(object{
		"bearerToken": plant("bearer"), "proxyUrl": login("clusterproxy"),
		"execProviderConfig": object{"command": "login", "args": []string{plant("execarg")}, "env": object{"A": plant("execenv")}},
	})})
	p.add("{apiVersion: v1, kind: Secret, metadata: {name: applied, annotations: {note: %s, kubectl.kubernetes.io/last-applied-configuration: %q}}}", plant("secretnote"),
		inJSON(object{"kind": "Secret", "data": object{"old": []byte(plant("formerdata"))}, "stringData": object{"old": plant("formertext")}}))
	p.configMap("argocd-cm", files{
		"timeout.reconciliation": "180s", "application.resourceTrackingMethod": "label", "timeout.reconciliation.jitter": plant("badvalue"),
		"oidc.config": "issuer: https://id.test\nclientID: moor\nclientSecret: " + plant("oidc"), "url": login("site"),
		"dex.config": "connectors:\n- config: {bindPW: " + plant("dex") + "}", "installationID": plant("text"), "my.own": plant("ownkey"), "my.pin": "918273",
		"kustomize.buildOptions": "--flag " + plant("flag4"),
	})
	planted = append(planted, "918273")
	p.configMap("argocd-notifications-cm", files{"service.slack": "token: " + plant("slack"), "service.webhook.a": "headers: [{name: X, value: " + plant("header") + "}]"})
	p.configMap("argocd-rbac-cm", files{"policy.csv": plant("policy")})
	// To hide these must not hide what gives others away.
	p.configMap("somebodys", files{"k": plant("foreignmap"), "existingSecretKey": "password", "hook": "https://hooks.test"})
	p.secret("bare", "repo-creds", files{"url": "https://bare.test", "proxy": "ci:" + plant("bareproxy") + "@" + dead, "username": "ann", "password": "zzpasswordzz"})
	p.configMap("moor-cm", files{"certificates.warnBefore": "https://ci:pw@hooks.test/" + plant("afteralogin")})
	p.add("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: shop}, spec: {sourceRepos: [%q]}}", login("project"))
	p.add(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: shops}, spec: {generators: [{list: {elements: [{a: %s}]}}],
		template: {metadata: {}, spec: {project: shop, destination: {}}}}}`, plant("element"))
	spec := fmt.Sprintf(`project: default, destination: {server: %q}, info: [{name: a, value: %s}], source: {repoURL: %q, path: deploy/shop,
		helm: {values: "db: {word: %s}", valuesObject: {db: [%s]}, parameters: [{name: a, value: %s}], valueFiles: [%q]},
		plugin: {env: [{name: A, value: %s}]}, directory: {jsonnet: {tlas: [{name: a, value: %s}]}}, kustomize: {patches: [{patch: "data: {a: %s}"}]}}`,
		login("destination"), plant("info"), login("appurl"), plant("values"), plant("valuesobject"), plant("parameter"), login("valuefile"),
		plant("pluginenv"), plant("tla"), plant("patch"))
	note, variable, argument := plant("appnote"), plant("podenv"), plant("podarg4")

	// Every message repeats them all, with some that are stored nowhere.
	echo := "it said " + strings.Join(slices.DeleteFunc(slices.Clone(planted), func(s string) bool { return s == "zzafteraloginzz" }), " and ") + " " + base64.StdEncoding.EncodeToString([]byte("zzpasswordzz")) + " at " + login("unstored") +
		" with token=" + plant("assigned") + " and Authorization: Bearer " + plant("authorization") +
		" or password=" + plant("afterahiddenword") + " https://hooks.test/a?sig=" + plant("afterahiddenhost") + " https://ann@example.test:" + plant("afteranaddress") + "@git.test" +
		" map[Authorization:[Bearer " + plant("headermap") + `]] {"Authorization":["Basic ` + plant("headerlist") + `"]} Authorization: token ` + plant("scheme") +
		" AWS_SECRET_ACCESS_KEY=" + plant("accesskey") + " password = 'two " + plant("words") + "' ghp_" + plant("githubtoken") +
		" " + base64.StdEncoding.EncodeToString([]byte("ann:zzpasswordzz")) + " in the end"
	planted = append(planted, "enpwYXNzd29yZHp6", base64.StdEncoding.EncodeToString([]byte("ann:zzpasswordzz")))
	p.add(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, annotations: {note: %s}}, spec: {%s},
		status: {conditions: [{type: SyncError, message: %[3]q}], operationState: {operation: {}, phase: Failed, startedAt: "2026-01-01T00:00:00Z", message: %[3]q}}}`, note, spec, echo)
	// The API server asks this stand-in for the node's kubelet.
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "previous=%s\n%s\n", r.URL.Query().Get("previous"), echo)
	}))
	defer kubelet.Close()
	p.add("{apiVersion: v1, kind: Node, metadata: {name: stand-in}, status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}",
		kubelet.Listener.Addr().(*net.TCPAddr).Port)
	pod := p.add(`{apiVersion: v1, kind: Pod, metadata: {name: moor-0, `+moorLabel+`}, status: {%s},
		spec: {nodeName: stand-in, containers: [{name: main, image: "moor:1", env: [{name: A, value: %s}], args: [--word=%s]}]}}`,
		container("ready: false, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}"), variable, argument)
	p.warn("moor-0", string(pod.GetUID()), echo)
	p.pod("unread", "nodeName: absent", container("ready: true, state: {running: {}}"))

	exam, report := p.examine()
	bundle := p.bundle(exam, report)
	for name, content := range bundle {
		for _, secret := range planted {
			if strings.Contains(name+content, secret) {
				t.Errorf("%s has %s", name, secret)
			}
		}
	}
	for name, words := range map[string][]string{
		"checks.json":                   {"timeout.reconciliation.jitter", "connection refused", "its latest warning: it said (hidden)"},
		"versions.json":                 {`"kubernetes": "1.`},
		"settings.json":                 {`"timeout.reconciliation": "180s"`, `"label"`, `"oidc.config": "(hidden)"`},
		"secrets.json":                  {`"prod"`, `"server.secretkey"`},
		"apps.json":                     {`"name": "shop"`, "deploy/shop", "https://" + dead + "/shop.git", "SyncError", "in the end"},
		"pods.json":                     {"moor:1"},
		"events.json":                   {"Pod moor-0", "it said (hidden) and"},
		"logs/moor-0/main.log":          {"it said (hidden) and", "in the end"},
		"logs/moor-0/main.previous.log": {"previous=true"},
		"missing.json":                  {"logs/unread/main.log"},
	} {
		for _, word := range words {
			if !strings.Contains(bundle[name], word) {
				t.Errorf("%s lacks %s:\n%s", name, word, bundle[name])
			}
		}
	}
	for _, secret := range []string{"zzpasswordzz", "zzsecreturlzz", "zzqueryzz", "zzbearerzz", "zzproxyzz", "zzunstoredzz", "zzbareproxyzz", "zzafteranaddresszz", "zzassignedzz"} {
		if strings.Contains(report.Text()+inJSON(report), secret) {
			t.Errorf("the report has %s", secret)
		}
	}
}
