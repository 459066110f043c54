package e2e

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/gitserver"
)

func TestSourceGitSubmodules(t *testing.T) {
	s := begin(t)
	lib, deep := s.newRepo("-lib"), s.newRepo("-deep")
	deep.RequireAuth("ada", gitPassword)
	modules := func(path, url string) string { return "[submodule \"m\"]\npath = " + path + "\nurl = " + url + "\n" }
	pinned := s.commitTo(lib, "main", in("base", configMap("b")).and(files{
		"deep": gitserver.Submodule(s.commitTo(deep, "main", app(configMap("c")))), ".gitmodules": modules("deep", deep.URL),
	}))
	s.add(project())
	sha := s.propose(saying("first").and(files{
		"app/lib": gitserver.Submodule(pinned), "unread": gitserver.Submodule(strings.Repeat("1", 40)), ".gitmodules": modules("app/lib", "../_name_-lib.git"),
	}), "project: _name_", "source: {directory: {recurse: true}}")
	s.isRefused("submodule deep", "authentication required")
	s.wroteNothing()
	s.setGitSecret(object{"url": deep.URL, "username": "ada", "password": gitPassword})
	s.reaches(sha)
	s.exist("ConfigMap/a", "ConfigMap/b", "ConfigMap/c")

	// The render is cached by now, and the commit stays the same.
	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: ['_repo_', '"+lib.URL+"']}")
	s.isRefused("submodule deep", "not permitted")
	s.exist("ConfigMap/c")
}

func TestSourceGitSubmoduleWithItsParentsSecret(t *testing.T) {
	s := begin(t)
	lib := s.newRepo("-lib")
	lib.RequireAuth("ada", gitPassword)
	s.repo.RequireAuth("ada", gitPassword)
	s.setGitSecret(object{"url": s.repo.URL, "username": "ada", "password": gitPassword})
	s.reaches(s.propose(files{
		"app": gitserver.Submodule(s.commitTo(lib, "main", files{"a.yaml": configMap("a")})), ".gitmodules": "[submodule \"m\"]\npath = app\nurl = ../_name_-lib.git\n",
	}))
	s.exist("ConfigMap/a")
}

func TestSourceGitSignatures(t *testing.T) {
	s, ada, eve, bob := beginAlone(t, "{}"), gitserver.NewGPGKey(t), gitserver.NewGPGKey(t), gitserver.NewSSHKey(t)
	signed := func(text string, by gitserver.Signer, paragraphs ...string) string {
		s.commit(saying(text))
		sha, err := s.repo.Sign("main", by, paragraphs...)
		s.must(err)
		return sha
	}
	policies := func(list string) {
		s.edit("AppProject/_control_/_name_", "spec: {signatureKeys: null, sourceIntegrity: {git: {policies: ["+list+"]}}}")
	}
	s.add(project())
	s.deploy(saying("unsigned"), "project: _name_")
	s.edit("AppProject/_control_/_name_", "spec: {signatureKeys: [{keyID: '"+ada.ID+"'}]}")
	s.isRefused("is not signed")
	s.startSync(fmt.Sprintf("sync: {manifests: [%q]}", s.encode(configMap("a", "data: {k: local}"))))
	s.fails()
	s.says("operation.sync.manifests cannot be used", "demands signatures")
	s.setConfig("argocd-gpg-keys-cm", eve.ID, eve.Public)
	signed("eve", eve)
	s.isRefused(eve.ID, "does not allow")
	sha := signed("ada", ada)
	s.isRefused(ada.ID, "argocd-gpg-keys-cm")
	s.has("ConfigMap/a", value, "unsigned")
	s.setConfig("argocd-gpg-keys-cm", ada.ID, ada.Public)
	s.reaches(sha)

	sha = s.commit(saying("tagged"))
	s.must(s.repo.SignTag("v1.0.0", sha, ada))
	s.change("source: {targetRevision: v1.0.0}")
	s.reaches(sha)
	s.has("ConfigMap/a", value, "tagged")

	// The pattern spells the URL in another way.
	strict := "{repos: [{url: '" + strings.ToUpper(strings.TrimSuffix(s.repo.URL, ".git")) + "'}], gpg: {mode: strict, keys: ['ssh:bob']}}"
	s.setConfig("moor-cm", "git.allowedSigners", "bob "+bob.Public)
	policies(strict)
	s.isRefused("does not allow")
	signed("bob", bob)
	s.change("source: {targetRevision: main}")
	s.isRefused("strict mode")
	s.reaches(signed("sealed", bob, "Argocd-gpg-seal: reviewed"))

	policies(strict + ", {repos: [{url: '*'}], gpg: {mode: none, keys: []}}")
	s.isRefused("2 policies match")
	policies("{repos: [{url: '*'}], gpg: {mode: most, keys: []}}")
	s.isRefused(`"most"`)
	policies("{repos: [{url: '*'}, {url: '!_repo_'}], gpg: {mode: head, keys: []}}")
	s.reaches(s.commit(saying("excepted")))
}

func TestSourceGitRefusesWhatItCannotRead(t *testing.T) {
	s := begin(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12345\n"
	s.deploy(saying("first").and(files{"app/logo.png": pointer, "other/a.yaml": pointer}), "syncPolicy: {automated: {allowEmpty: true}}")
	s.commit(files{"app/a.yaml": pointer})
	s.isRefused("a.yaml", "LFS")

	s.git("update-ref", "refs/heads/other", "main")
	s.git("update-ref", "-d", "refs/heads/main")
	s.isRefused(`"main" not found`)

	s.repo = s.newRepo("-sha256")
	s.must(errors.Join(os.RemoveAll(s.repo.Dir), os.Mkdir(s.repo.Dir, 0o700)))
	s.git("init", "--bare", "--template=", "--object-format=sha256")
	s.commit(saying("second"))
	s.change("source: {repoURL: '_repo_'}")
	s.isRefused("SHA-256")
	s.has("ConfigMap/a", value, "first")
}

func TestSourceGitStoreRepairsItself(t *testing.T) {
	s := beginAlone(t, "{}")
	sha := s.deploy(saying("unharmed"))
	packs, err := filepath.Glob(filepath.Join(s.replicas[0].DataDir, "git/*/objects/pack/*.pack"))
	s.must(err)
	pack, err := os.ReadFile(packs[0])
	s.must(err)
	flipped := false
	for at := range pack {
		if stream, err := zlib.NewReader(bytes.NewReader(pack[at:])); err == nil {
			if content, _ := io.ReadAll(stream); bytes.Contains(content, []byte("unharmed")) {
				pack[at+20], flipped = ^pack[at+20], true
			}
		}
	}
	s.check(flipped, "the manifest is not in the pack")
	s.must(errors.Join(os.Chmod(packs[0], 0o600), os.WriteFile(packs[0], pack, 0o600)))
	s.refreshAs(string(argo.RefreshTypeHard))
	s.synced(sha)
	s.eventually("the pack is replaced", func() bool {
		now, _ := os.ReadFile(packs[0])
		return !bytes.Equal(now, pack)
	})
	s.rests()
}
