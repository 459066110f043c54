package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox/programs"
	"github.com/moorcd/moor/test/tsc"
)

// inProject runs moor in a folder, and returns its standard output.
func (s *story) inProject(dir string, args ...string) string {
	s.Helper()
	var out strings.Builder
	cmd := exec.Command(shared.binary, args...)
	cmd.Dir, cmd.Stdout = dir, &out
	s.must(programs.Run(s.Context(), cmd))
	return out.String()
}

func (s *story) fileText(name string) string {
	s.Helper()
	data, err := os.ReadFile(name)
	s.must(err)
	return string(data)
}

// folderFiles returns the files of a folder on disk, to be committed below a path.
func (s *story) folderFiles(dir, path string) files {
	s.Helper()
	tree := files{}
	s.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[path+"/"+name] = s.fileText(filepath.Join(dir, name))
		}
		return err
	}))
	return tree
}

func TestSourceTypeScriptTypesOfACluster(t *testing.T) {
	s := begin(t)
	dir := t.TempDir()
	s.must(s.cluster.Apply(t.Context(), []byte(s.fileText("../../internal/declare/testdata/odd.yaml"))))
	s.inProject(dir, "init")
	s.eventually("the CRD's schemas are published", func() bool {
		s.inProject(dir, "types", "--kubeconfig", s.cluster.Kubeconfig)
		return strings.Count(s.fileText(dir+"/types/kubernetes.d.ts"), `kind: "class"`) == 2
	})
	some := s.inProject(dir, "types", "--kubeconfig", s.cluster.Kubeconfig, "--group", "batch", "--print")
	s.check(strings.Contains(some, "Resource =\n  | batch.v1.CronJob\n  | batch.v1.Job;"), "--group batch gives:\n%.500s", some)

	misspelt := strings.Replace(s.fileText(dir+"/moor.ts"), "image:", "imagee:", 1)
	s.must(os.WriteFile(dir+"/misspelt.ts", []byte(misspelt), 0o644))
	s.must(os.WriteFile(dir+"/checks.ts", []byte(s.fileText("testdata/typescript/checks.ts")), 0o644))
	complaints := tsc.Check(t, dir)
	s.check(len(complaints) == 1 && strings.HasPrefix(complaints[0], "misspelt.ts") && strings.Contains(complaints[0], "'imagee' does not exist"),
		"tsc should complain only of the misspelt field, and says:\n%s", strings.Join(complaints, ""))
}

func TestSourceTypeScriptInit(t *testing.T) {
	s := begin(t)
	root := t.TempDir()
	s.inProject(root, "init", s.name)
	dir := filepath.Join(root, s.name)
	rendered := s.inProject(dir, "render", ".")
	s.check(strings.Count(rendered, "\nkind: ") == 2 && strings.Contains(rendered, "\nkind: Deployment\n"), "it renders:\n%s", rendered)

	sha := s.commit(s.folderFiles(dir, s.name))
	s.add(object(parse(s.fileText(dir+"/application.yaml"))).with("metadata: {namespace: _control_}", "spec: {source: {repoURL: _repo_}}"))
	s.synced(sha)
	s.exist("Deployment/_name_", "Service/_name_")
	s.passesTSC(dir)
}

func (s *story) passesTSC(dir string) {
	s.Helper()
	complaints := tsc.Check(s.T, dir)
	s.check(len(complaints) == 0, "tsc says:\n%s", strings.Join(complaints, ""))
}

func TestSourceTypeScriptExamples(t *testing.T) {
	const dir = "../../examples/typescript"
	s := beginApart(t) // The CRDs have the names of real ones, which other stories may use too.
	s.must(s.cluster.InstallCRDs(t.Context(), []byte(s.fileText("testdata/typescript/crds.yaml"))))
	sha := s.commit(s.folderFiles(dir, "typescript"))
	deploy := func(example string) *story {
		app := s.sibling(example)
		app.add(object(parse(s.fileText(dir+"/applications/"+example+".yaml"))).with(
			"metadata: {namespace: _control_, name: "+app.appName+"}", "spec: {source: {repoURL: _repo_}, destination: {namespace: _name_}}"))
		return app
	}
	shows := func(resource, fields, want string) {
		s.Helper()
		var got string
		ok := s.poll(func() bool {
			var err error
			got, err = s.cluster.RunKubectl(t.Context(), nil, "get", resource, "-n", s.name, "-o", "jsonpath={range .items[*]}{.metadata.name}:"+fields+";{end}")
			s.must(err)
			return got == want
		})
		s.check(ok, "%s are %s, want %s", resource, got, want)
	}
	const (
		capacity   = "{.spec.template.spec.requirements[0].values[*]} {.spec.limits.cpu}"
		production = "source: {plugin: {parameters: [{name: environment, string: production}]}}"
	)

	pools, certificates := deploy("node-pools"), deploy("certificates")
	pools.synced(sha)
	shows("nodepools", capacity, "batch:spot 100;database:on-demand 16;web:spot 50;")
	pools.change(production)
	shows("nodepools", capacity, "batch:spot on-demand 400;database:on-demand 64;web:spot on-demand 200;")

	// The test plays cert-manager, since each wave waits for the one before.
	for _, ref := range []string{"issuer/self-signed", "certificate/root", "issuer/signer", "certificate/shop"} {
		s.eventually(ref+" is applied", func() bool {
			_, err := s.cluster.RunKubectl(t.Context(), nil, "patch", ref, "-n", s.name, "--subresource=status", "--type=merge",
				"-p", `{"status": {"conditions": [{"type": "Ready", "status": "True", "message": "ready"}]}}`)
			return err == nil
		})
	}
	certificates.synced(sha)
	shows("issuers", "{.spec.ca.secretName}{.spec.acme.server}", "self-signed:;signer:root-ca;")
	certificates.change(production)
	shows("issuers", "{.spec.ca.secretName}{.spec.acme.server}", "self-signed:;signer:https://acme-v02.api.letsencrypt.org/directory;")
	shows("certificates", `{.spec.dnsNames[*]}{.metadata.annotations.moorcd\.io/protect}`, "root:true;shop:shop.example.com;")
	s.passesTSC(dir)
}
