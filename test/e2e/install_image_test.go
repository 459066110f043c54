package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	layers "github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/crypto/ssh"

	imagesig "github.com/moorcd/moor/internal/signature/image"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/registry"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// unpackedImage is an image that has been pulled and unpacked.
type unpackedImage struct {
	root   string
	config v1.Config
	// out is where the release's files are.
	out string
}

// The image is built around the binary under test: `make image` differs only in how it compiles that.
func TestInstallImageSyncsFromGit(t *testing.T) {
	needContainers(t)
	s, ca := beginAlone(t, "{}"), certs.New(t)
	c := s.pullImage()
	s.holdsOnlyWhatItNeeds(c)

	said, err := exec.Command(enterScript(s), c.entering(s.cluster.Kubeconfig, "/usr/bin/ssh", "-G", "git.test")...).CombinedOutput()
	s.check(err == nil && strings.Contains(string(said), "user moor\n"), "ssh does not run: %v\n%s", err, said)
	proc := s.moveInto(c)
	status := s.contentOf(proc, "status")
	for _, want := range []string{`NSpid:.*\t1`, `CapPrm:\t0+`, `NoNewPrivs:\t1`} {
		s.check(regexp.MustCompile(`(?m)^`+want+`$`).MatchString(status), "the process lacks %s:\n%s", want, status)
	}
	s.check(os.Geteuid() != 0 || strings.Contains(status, "Uid:\t65532\t65532\t65532"), "the process has another user:\n%s", status)
	s.check(regexp.MustCompile(`(?m)^\S+ / \S+ ro,`).MatchString(s.contentOf(proc, "mounts")), "the root can be written to")

	s.repo.URL = s.repo.At(gitserver.ServeTLS(t, stallingOnLargePacks(), ca.ServerConfig()))
	s.repo.RequireAuth("ada", gitPassword)
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert)
	s.setGitSecret(object{"url": s.repo.URL, "username": "ada", "password": gitPassword})
	s.reaches(s.propose(saying("first")))
	s.ship(saying("second").and(files{"app/kustomization.yaml": "resources: [a.yaml]\ncommonAnnotations: {tool: kustomize}"}))
	s.has("ConfigMap/a", "{.metadata.annotations.tool}", "kustomize")

	over, user, host := s.sibling("ssh"), gitserver.NewSSHKey(t), gitserver.NewSSHKey(t)
	base := shared.git.ServeSSH(t, gitserver.SSH{User: user, HostKeys: []ssh.Signer{host}})
	over.repo = s.newRepo("-ssh")
	over.repo.URL = over.repo.At(base)
	s.setConfig("argocd-ssh-known-hosts-cm", "ssh_known_hosts", gitserver.HostName(base)+" "+host.Public)
	s.setControl("Secret", "_name_-ssh", object{
		"stringData": object{"url": over.repo.URL, "sshPrivateKey": user.Private},
		"metadata":   object{"labels": object{"argocd.argoproj.io/secret-type": "repository"}},
	})
	over.reaches(over.propose(app(configMap("b"))))
	over.ship(app(configMap("c")))
	s.exist("ConfigMap/a", "ConfigMap/c")

	// Process 1 inherits the programs of a git that is killed, and there is no init to collect them.
	s.setConfig("moor-cm", "limits.storeSize", "64Ki")
	var noise strings.Builder
	for range 20000 {
		noise.WriteString(rand.Text())
	}
	s.commit(files{"noise": noise.String()})
	s.isRefused("limits.storeSize")
	s.eventually("no program of git is left", func() bool {
		names, _ := filepath.Glob(filepath.Join(proc, "root", "proc", "[0-9]*", "comm"))
		return len(names) > 0 && !slices.ContainsFunc(names, func(file string) bool {
			program, _ := os.ReadFile(file)
			return strings.HasPrefix(string(program), "git")
		})
	})
}

// stallingOnLargePacks never sends the end of a large answer.
func stallingOnLargePacks() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		shared.git.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		if _, _ = w.Write(answer.Body.Next(200 << 10)); answer.Body.Len() > 0 {
			<-r.Context().Done()
		}
	})
}

func needContainers(t *testing.T) {
	t.Helper()
	namespaces := []string{"--mount", "--pid", "--fork", "--mount-proc", "true"}
	if os.Geteuid() != 0 {
		namespaces = slices.Insert(namespaces, 0, "--map-root-user")
	}
	_, err := exec.LookPath("apt-get")
	if err = cmp.Or(err, exec.Command("unshare", namespaces...).Run()); err != nil && os.Getenv("CI") == "" {
		t.Skip("this needs apt-get, and the right to make namespaces with unshare:", err)
	} else if err != nil {
		t.Fatal("apt-get or unshare:", err)
	}
}

func (s *story) contentOf(path ...string) string {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	s.must(err)
	return string(text)
}

// pullImage builds, pushes and signs the image, and takes it from the registry as an agent would.
func (s *story) pullImage() unpackedImage {
	s.Helper()
	dir, host := s.TempDir(), strings.TrimPrefix(registry.Start(s, nil).URL, "http://")
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	s.must(err)
	s.must(os.WriteFile(filepath.Join(dir, "key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	cache, err := os.UserCacheDir()
	s.must(err)
	var said strings.Builder
	build := exec.Command("go", "run", "./release", "image", "-program", shared.binary, "-out", dir, "-key", filepath.Join(dir, "key"),
		"-push", host+"/platform/moor", "-debs", filepath.Join(cache, "moor", "programs", "image-debian"))
	build.Stdout, build.Env = &said, append(os.Environ(), "DOCKER_CONFIG="+dir)
	build.Dir, err = programs.Root()
	s.must(err)
	s.must(programs.Run(s.Context(), build))
	pushed := regexp.MustCompile(`Pushed ((\S+)@\S+), signed`).FindStringSubmatch(said.String())
	if pushed == nil {
		s.Fatalf("nothing was pushed and signed:\n%s", &said)
	}

	public, err := imagesig.PublicKey(key)
	s.must(err)
	labelled, err := imagesig.Verify(s.Context(), pushed[1], public)
	s.must(err)
	own, err := exec.Command(shared.binary, "version", "--client").Output()
	s.check(err == nil && string(own) == "moor: "+labelled.Version+"\n", "the label says %s, and the program %q, %v", labelled.Version, own, err)

	tag, err := name.NewTag(pushed[2])
	s.must(err)
	pulled, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	s.must(err)
	config, err := pulled.ConfigFile()
	s.must(err)
	c := unpackedImage{root: filepath.Join(dir, "root"), config: config.Config, out: filepath.Join(dir, labelled.Version)}
	s.must(os.Mkdir(c.root, 0o755))
	unpack := exec.Command("tar", "--extract", "--same-permissions", "--directory", c.root)
	unpack.Stdin = layers.Extract(pulled)
	s.must(programs.Run(s.Context(), unpack))
	return c
}

func (s *story) holdsOnlyWhatItNeeds(c unpackedImage) {
	s.Helper()
	var runnable []string
	s.must(fs.WalkDir(os.DirFS(c.root), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Mode()&0o111 != 0 && !strings.Contains(entry.Name(), ".so") {
			runnable = append(runnable, entry.Name())
		}
		return err
	}))
	s.check(slices.Equal(runnable, []string{"git", "ssh", "git-remote-http", "moor"}), "the image has the programs %v", runnable)
	s.check(x509.NewCertPool().AppendCertsFromPEM([]byte(s.contentOf(c.root, "etc/ssl/certs/ca-certificates.crt"))), "the image trusts no authority")
	s.check(strings.Contains(s.contentOf(c.root, "usr/share/doc/moor/THIRD-PARTY-LICENSES"), "helm.sh/helm/v4: LICENSE"), "Helm's license is missing")

	lists, _ := filepath.Glob(filepath.Join(c.out, "*.cdx.json"))
	var sbom struct {
		Components []struct{ Name, Version, PURL string }
	}
	s.must(json.Unmarshal([]byte(s.contentOf(lists...)), &sbom))
	var listed, modules string
	for _, part := range sbom.Components {
		if !strings.HasPrefix(part.PURL, "pkg:deb/") {
			modules += " " + part.Name
			continue
		}
		listed += part.Name + " " + part.Version + "\n"
		s.check(s.contentOf(c.root, "usr/share/doc", part.Name, "copyright") != "", "%s has no copyright file", part.Name)
	}
	recorded, err := exec.Command("dpkg-query", "--admindir", filepath.Join(c.root, "var/lib/dpkg"), "--show", "--showformat=${Package} ${Version}\n").Output()
	s.check(err == nil && string(recorded) == listed, "dpkg finds\n%s%v, and the SBOM lists\n%s", recorded, err, listed)
	s.check(s.holdsAll(listed+modules, []string{"\ngit ", "\nopenssh-client ", "\nca-certificates ", "\nlibc6 ", " stdlib", " helm.sh/helm/v4"}), "the SBOM lists only\n%s%s", listed, modules)
}

func enterScript(s *story) string {
	script, err := filepath.Abs("testdata/image/enter.sh")
	s.must(err)
	return script
}

// entering returns the arguments with which enterScript runs a command.
func (c unpackedImage) entering(kubeconfig string, command ...string) []string {
	return slices.Concat([]string{c.root, c.config.User, kubeconfig}, c.config.Env, command)
}

// moveInto replaces the story's Moor by the image's own command, and returns the folder of its process in /proc.
func (s *story) moveInto(c unpackedImage) string {
	s.Helper()
	words := c.entering("$kubeconfig", slices.Concat(c.config.Entrypoint, c.config.Cmd)...)
	script := filepath.Join(s.TempDir(), "moor")
	text := fmt.Sprintf(`#!/bin/sh
while [ $# -gt 0 ]; do
	case $1 in --kubeconfig) kubeconfig=$2 ;; --listen) listen=$2 ;; esac
	shift
done
exec "%s" "%s" --kubeconfig=/run/kubeconfig --listen="$listen" --plaintext --namespace=%s
`, enterScript(s), strings.Join(words, `" "`), s.control)
	s.must(os.WriteFile(script, []byte(text), 0o700))
	s.must(s.replicas[0].Terminate())
	moor, err := s.cluster.StartMoor(s.Context(), script, s.control)
	s.must(err)
	s.replicas, s.ended = []*sandbox.Moor{moor}, s.replicas
	return "/proc/" + strings.TrimSpace(s.contentOf(fmt.Sprintf("/proc/%d/task/%[1]d/children", moor.PID())))
}
