package render

import (
	"context"
	"encoding/base64"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/sops"
)

const (
	sealedMAC = "ENC[AES256_GCM,data:,iv:,tag:,type:str]"
	yamlSeal  = "\nsops:\n  mac: " + sealedMAC + "\n  version: 3.13.2\n"
	envSeal   = "\nsops_mac=" + sealedMAC + "\nsops_version=3.13.2\n"
)

// sealed returns YAML in the shape of a SOPS file, with the values in «» only encoded.
func sealed(text string) string { return encodeMarked(text) + yamlSeal }

func encodeMarked(text string) string {
	return regexp.MustCompile(`(?s)«.*?»`).ReplaceAllStringFunc(text, func(value string) string {
		return "ENC[AES256_GCM,data:" + base64.StdEncoding.EncodeToString([]byte(strings.Trim(value, "«»"))) + ",iv:,tag:,type:str]"
	})
}

// unseal is the Decrypt for sealed.
func unseal(_ context.Context, _ string, data []byte) ([]byte, error) {
	text := strings.NewReplacer(yamlSeal, "", envSeal, "").Replace(string(data))
	value := regexp.MustCompile(`ENC\[AES256_GCM,data:([^,]*),.*?\]`)
	return value.ReplaceAllFunc([]byte(text), func(found []byte) []byte {
		plain, _ := base64.StdEncoding.DecodeString(string(value.FindSubmatch(found)[1]))
		return plain
	}), nil
}

func withKeys(in *Input) { in.Decrypt, in.KeysID = unseal, "keys" }

func TestEncryptedManifests(t *testing.T) {
	const noKeys = "app/a.yaml: …moorcd.io/sops"
	whole := files{"app/a.yaml": sealed("apiVersion: «v1»\nkind: «ConfigMap»\nmetadata:\n  name: «a»\ndata:\n  v: «plain»")}
	custom := func(kind string) files {
		return files{"app/a.yaml": sealed("apiVersion: example.com/v1\nkind: " + kind + "\nmetadata: {name: a}\ndata:\n  v: «x»")}
	}
	asItIs, listed := "a="+encodeMarked("«x»"), kustomization("resources: [a.yaml]")
	broken := files{"app/a.yaml": sealed(config("a", "«*"+secret+"»"))}
	runExamples(t, map[string]example{
		"even its kind":             {files: whole, change: withKeys, want: "a=plain", origins: "app/a.yaml:1"},
		"with no keys":              {files: whole, err: noKeys},
		"only its data":             {files: files{"app/a.yaml": sealed(config("a", "«x»"))}, err: noKeys},
		"as one value":              {files: files{"app/a.yaml": sealed("data: «x»")}, err: noKeys},
		"unrelated":                 {files: files{"app/a.yaml": config("a", "x"), "app/values.yaml": sealed("password: «x»")}, want: "a=x"},
		"for an operator":           {files: custom("Vault"), want: asItIs},
		"for an operator by name":   {files: custom("SopsSecret"), change: withKeys, want: asItIs},
		"another custom resource":   {files: custom("Vault"), change: withKeys, want: "a=x"},
		"broken":                    {files: broken, change: withKeys, err: "app/a.yaml:6"},
		"a bad name":                {files: files{"app/a.yaml": sealed(config("«"+secret+"/»", "x"))}, change: withKeys, err: "app/a.yaml:4: …(hidden)"},
		"in Kustomize":              {files: whole.with(listed), spec: "kustomize: {namePrefix: p-}", change: withKeys, want: "p-a=plain", origins: "app/a.yaml"},
		"in Kustomize with no keys": {files: whole.with(listed), err: noKeys},
		"in Kustomize, an operator": {files: custom("Vault").with(listed), want: asItIs},
		"in Kustomize, broken":      {files: broken.with(listed), change: withKeys, err: "app/a.yaml:6"},
		"a patch": {
			files:  whole.with(kustomization("resources: [b.yaml]\npatches: [{path: a.yaml}]")).with(files{"app/b.yaml": config("a", "x")}),
			change: withKeys, want: "a=plain",
		},
	})
}

func TestEncryptedGeneratorFiles(t *testing.T) {
	generating := func(generator, fields string) files {
		return kustomization("generatorOptions: {disableNameSuffixHash: true}\n" + generator + "Generator: [{name: g, " + fields + "}]").
			with(files{"app/f.yaml": sealed("p: «x»"), "app/e.env": encodeMarked("v=«x»") + envSeal})
	}
	encoded := func(text string) string { return "g=" + base64.StdEncoding.EncodeToString([]byte(text)) }
	runExamples(t, map[string]example{
		"a file":              {files: generating("secret", "files: [v=f.yaml]"), change: withKeys, want: encoded("p: x")},
		"variables":           {files: generating("secret", "envs: [e.env]"), change: withKeys, want: encoded("x")},
		"a file with no keys": {files: generating("secret", "files: [v=f.yaml]"), err: "app/f.yaml: …moorcd.io/sops"},
		"variables, no keys":  {files: generating("secret", "envs: [e.env]"), err: "app/e.env: …moorcd.io/sops"},
		"not for a ConfigMap": {files: generating("configMap", "files: [v=f.yaml]"), change: withKeys, want: "g=" + sealed("p: «x»")},
	})
}

func TestEncryptedValueFiles(t *testing.T) {
	content := printing(".Values.v", "v: chart").with(files{"app/s.yaml": sealed("v: «plain»"), "app/open.yaml": "v: open", "app/up.yaml": "-> ../../s.yaml"})
	entry := func(name, want, err string) example {
		return example{files: content, ref: files{"s.yaml": sealed("v: «ref»")}, spec: "helm: {valueFiles: ['" + name + "']}", change: withKeys, want: want, err: err}
	}
	runExamples(t, map[string]example{
		"by its name":          entry("s.yaml", "a=plain", ""),
		"secrets://":           entry("secrets://s.yaml", "a=plain", ""),
		"in a ref":             entry("secrets://$v/s.yaml", "a=ref", ""),
		"a pattern":            entry("secrets://s.*", "a=plain", ""),
		"with a key's path":    entry("secrets+age-import:///keys/key.txt?s.yaml", "a=plain", ""),
		"with a key's Secret":  entry("secrets+age-import-kubernetes://argocd/keys#key.txt?$v/s.yaml", "a=ref", ""),
		"not encrypted":        entry("secrets://open.yaml", "a=open", ""),
		"optional":             entry("secrets://?gone.yaml", "a=chart", ""),
		"missing":              entry("secrets://gone.yaml", "", "app/gone.yaml: file does not exist"),
		"above the root":       entry("secrets://../../s.yaml", "", "outside the repository"),
		"above a ref":          entry("secrets+age-import://k?$v/../s.yaml", "", "outside the repository"),
		"through a link":       entry("secrets://up.yaml", "", "leads outside"),
		"a literal":            entry("secrets+literal://"+secret, "", "cannot have the scheme secrets+literal://"),
		"secrets://, no keys":  {files: content, spec: "helm: {valueFiles: ['secrets://open.yaml']}", err: "secrets://open.yaml: …moorcd.io/sops"},
		"by its name, no keys": {files: content, spec: "helm: {valueFiles: [s.yaml]}", err: "app/s.yaml: …moorcd.io/sops"},
		"a file parameter":     {files: content, spec: "helm: {fileParameters: [{name: v, path: 'secrets://s.yaml'}]}", change: withKeys, want: "a=v: plain"},
		"shown by the chart": {
			files: printing("fail .Values.v", "").with(files{"app/s.yaml": sealed("v: «" + secret + "»")}),
			spec:  "helm: {valueFiles: [s.yaml]}", change: withKeys, err: "app/templates/a.yaml:6…(hidden)",
		},
	})
}

func TestFilesThatSOPSEncryptedRenderAsTheirPlainText(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile("../sops/testdata/" + name)
		must(t, err)
		return string(data)
	}
	r, key := newRenderer(t), read("key.txt")
	render := func(dir, kustomization string) string {
		content := files{"app/objects.yaml": read(dir + "/objects.yaml"), "app/app.env": read(dir + "/app.env"), "app/blob.bin": read(dir + "/blob.bin")}
		if kustomization != "" {
			content["app/kustomization.yaml"] = kustomization
		}
		in := input(t, content.tree(t), "")
		in.Decrypt = func(_ context.Context, name string, data []byte) ([]byte, error) {
			plain, _, err := sops.Decrypt(name, data, key)
			return plain, err
		}
		var all strings.Builder
		for _, o := range mustRender(t, r, in).Objects {
			all.Write(o.JSON)
		}
		return all.String()
	}
	for _, kustomization := range []string{"", "resources: [objects.yaml]\nsecretGenerator: [{name: g, envs: [app.env], files: [blob.bin]}]"} {
		if got, want := render("encrypted", kustomization), render("plain", kustomization); got != want || want == "" {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
