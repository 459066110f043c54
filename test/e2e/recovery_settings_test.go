package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

const exitSettingsDiffer, exitSettingsError = 1, 2

func TestRecoveryComparesSettings(t *testing.T) {
	s := begin(t)
	d := s.desk()
	// Two namespaces of one cluster stand for two clusters.
	config, err := clientcmd.LoadFromFile(d.kubeconfig)
	s.must(err)
	config.Contexts["prod"], config.Contexts["test"] = config.Contexts[config.CurrentContext], config.Contexts[config.CurrentContext]
	d.kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	s.must(clientcmd.WriteToFile(*config, d.kubeconfig))
	s.add(thing("v1", "Namespace", "_name_-test"))
	main := thing("v1", "ConfigMap", "argocd-cm", "data: {url: 'https://prod', oidc.config: 'clientSecret: "+planMarker+"'}")
	hosts := thing("v1", "ConfigMap", "argocd-ssh-known-hosts-cm", `data: {ssh_known_hosts: "a key\nb key\n"}`)
	const there = "metadata: {namespace: _name_-test}"
	for _, o := range []object{
		main, hosts, main.with(there, "data: {url: 'https://test'}"), hosts.with(there, `data: {ssh_known_hosts: "b key\na key"}`),
		thing("v1", "ConfigMap", "argocd-rbac-cm", there, "data: {policy.default: 'role:admin'}"),
	} {
		s.add(o)
	}
	compact := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	prints := func(code int, line, want string) {
		t.Helper()
		got := compact(d.moor(code, line))
		s.check(strings.HasPrefix(got, s.expand(want)), "moor %s prints %q, want %q", line, got, s.expand(want))
	}

	const both, one = "settings diff prod test -n _name_ -n _name_-test", "settings diff -n _name_"
	prints(exitSettingsDiffer, both, "CONFIGMAP KEY prod _name_ test _name_-test argocd-cm url A B argocd-rbac-cm policy.default - A In each row")
	prints(exitSettingsDiffer, both+" --ignore url -o json",
		`{ "sides": [ "prod _name_", "test _name_-test" ], "differences": [ { "configMap": "argocd-rbac-cm", "key": "policy.default", "variants": [ 0, 1 ] } ] }`)
	prints(exitSame, both+" --ignore url --ignore argocd-rbac-cm/*", "No key differs.")

	tree := in("base", main, hosts, configMap("other")).and(files{
		"base/kustomization.yaml": "resources: [argocd-cm.yaml, argocd-ssh-known-hosts-cm.yaml, other.yaml]",
		"prod/kustomization.yaml": `{namespace: argocd, resources: [../base], patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {oidc.config: other}}'}]}`,
		"slip/a.yaml":             thing("v1", "ConfigMap", "moor-cm", "data: {limits.objects: 5}"),
		"values.yaml":             "url: https://prod",
	}).and(chart("url: none", "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: '{{ .Values.url }}'}}"))
	d.write(tree)
	s.commitTo(s.repo, "release", tree)
	s.repo.RequireAuth("ada", planMarker)
	d.moor(exitSettingsError, one+" --repo _repo_ --revision release --path base", "_repo_", "authentication")
	s.add(secret("git", "metadata: {labels: {argocd.argoproj.io/secret-type: repository}}", "stringData: {url: _repo_, username: ada, password: "+planMarker+"}"))
	for _, from := range []string{one, one + " --repo _repo_ --revision release"} {
		prints(exitSame, from+" --path base", "No key differs.")
		prints(exitSettingsDiffer, from+" --path prod", "CONFIGMAP KEY cluster Git argocd-cm oidc.config A B In each row")
		prints(exitSettingsDiffer, from+" --path base/argocd-cm.yaml", "CONFIGMAP KEY cluster Git argocd-ssh-known-hosts-cm ssh_known_hosts A - In each row")
		prints(exitSame, from+" --path app --values ../values.yaml --ignore oidc.* --ignore ssh*", "No key differs.")
		d.moor(exitSettingsError, from+" --path nowhere", "nowhere")
		d.moor(exitSettingsError, from+" --path base/argocd-cm.yaml --values values.yaml", "base/argocd-cm.yaml is a file")
		d.moor(exitSettingsError, from+" --path base/argocd-cm.yaml --recurse", "base/argocd-cm.yaml is a file")
	}
	for line, words := range map[string]string{
		one:                             "nothing to compare with",
		one + " --path base/other.yaml": "holds none of the ConfigMaps",
		one + " --path slip":            `"limits.objects" must be text`,
		one + " --path . --revision a":  "--revision needs --repo",
		one + " --colour":               "unknown flag",
		one + " prod prod":              "named twice",
		one + " prod absent":            `context "absent" does not exist`,
		one + " -n _name_-absent":       "there is no namespace _name_-absent",
		both + " -n third":              "is given 2 times for 3 clusters",
	} {
		d.moor(exitSettingsError, line, words)
	}

	d.write(files{"key": "two\nlines\n", "key.windows": "\ufefftwo\r\nlines\r\n"})
	digests := func(flags string) []string {
		return strings.Split(compact(d.moor(exitSame, "settings digest "+flags)), " ")
	}
	ours, theirs, keyed := digests("-n _name_"), digests("test -n _name_-test"), digests("-n _name_ --key-file key")
	s.check(len(ours) == 6 && ours[1] == "argocd-cm/oidc.config" && ours[0] == theirs[0] && ours[2] != theirs[2] && ours[0] != keyed[0],
		"the digests are %q, %q and %q", ours, theirs, keyed)
	s.check(digests("-n _name_ --key-file key.windows")[0] == keyed[0], "the key gives other digests once Windows has saved it")
}
