package main

import (
	"archive/zip"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"golang.org/x/crypto/nacl/secretbox"
	"golang.org/x/crypto/scrypt"

	"github.com/moorcd/moor/internal/signature/image"
	"github.com/moorcd/moor/release/debian"
	"github.com/moorcd/moor/release/tree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func in(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, said)
	}
	return string(said)
}

// checkout returns a module whose moor only prints its version, with the code of the real one.
func checkout(t *testing.T) string {
	return write(t, t.TempDir(), map[string]string{
		"LICENSE":                     "terms",
		"go.mod":                      "module github.com/moorcd/moor\ngo 1.26.0",
		"internal/version/version.go": string(must(os.ReadFile("../internal/version/version.go"))),
		"cmd/moor/main.go":            `package main; import "github.com/moorcd/moor/internal/version"; func main() { println(version.Moor()) }`,
	})
}

// cosignKey writes a key as cosign does, with a cheap derivation, and returns its file and its public half.
func cosignKey(t *testing.T, password string) (string, image.Keys) {
	key, salt, nonce := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), []byte("salt"), [24]byte{1}
	secret := [32]byte(must(scrypt.Key([]byte(password), salt, 16, 8, 1, 32)))
	envelope := must(json.Marshal(map[string]any{
		"kdf":        map[string]any{"name": "scrypt", "params": map[string]int{"N": 16, "r": 8, "p": 1}, "salt": salt},
		"cipher":     map[string]any{"name": "nacl/secretbox", "nonce": nonce[:]},
		"ciphertext": secretbox.Seal(nil, must(x509.MarshalPKCS8PrivateKey(key)), &nonce, &secret),
	}))
	text := pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED SIGSTORE PRIVATE KEY", Bytes: envelope})
	return filepath.Join(write(t, t.TempDir(), map[string]string{"key": string(text)}), "key"), image.Keys{key.Public()}
}

func TestArchivesAreStampedSignedAndReproducible(t *testing.T) {
	key, public := cosignKey(t, "sesame")
	t.Setenv(passwordVariable, "sesame")
	const dir, name = "bin/release/v1.2.3", "moor_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	build := func(flags ...string) []byte {
		check(t, run(t.Context(), io.Discard, append([]string{"archives", "-version=v1.2.3", "-platforms=" + runtime.GOOS + "/" + runtime.GOARCH}, flags...)...))
		return must(os.ReadFile(filepath.Join(dir, checksumsFile)))
	}
	first, second := checkout(t), checkout(t)
	t.Chdir(first)
	sums := build("-key=" + key)
	if signature := must(base64.StdEncoding.DecodeString(string(must(os.ReadFile(filepath.Join(dir, signatureFile)))))); !public.Signed(sums, signature) {
		t.Error("the signature is not of the checksums")
	}
	if got, want := in(t, dir, "shasum", "-a", "256", "-c", checksumsFile), name+".cdx.json: OK\n"+name+".tar.gz: OK\n"; got != want {
		t.Errorf("the checksums give %q, want %q", got, want)
	}
	in(t, dir, "tar", "xzf", name+".tar.gz")
	if got := in(t, dir, "./"+name+"/moor"); got != "v1.2.3\n" {
		t.Errorf("the program says %q", got)
	}
	build()
	if _, err := os.Stat(filepath.Join(dir, signatureFile)); err == nil {
		t.Error("a build with no key leaves the signature of an earlier one")
	}
	t.Chdir(second)
	if again := build(); !bytes.Equal(sums, again) {
		t.Errorf("one checkout gives\n%s, and another\n%s", sums, again)
	}
}

func sample(system string, settings ...debug.BuildSetting) *program {
	return &program{content: []byte("code"), version: "v1.2.3+dirty", info: &debug.BuildInfo{
		Settings: append(settings, debug.BuildSetting{Key: "GOOS", Value: system}, debug.BuildSetting{Key: "GOARCH", Value: "arm64"}),
	}}
}

func TestWindowsGetsAZip(t *testing.T) {
	t.Chdir(checkout(t))
	name, content, err := sample("windows").archive(t.Context())
	check(t, err)
	archive := must(zip.NewReader(bytes.NewReader(content), int64(len(content))))
	if code := must(fs.ReadFile(archive, "moor_v1.2.3_dirty_windows_arm64/moor.exe")); string(code) != "code" || name != "moor_v1.2.3_dirty_windows_arm64.zip" {
		t.Errorf("%s holds %q", name, code)
	}
}

func TestTheImageFileIsValidAndReproducible(t *testing.T) {
	p := sample("linux", debug.BuildSetting{Key: "GOFIPS140", Value: "v1.0.0"})
	build := func() []byte {
		img := must(assemble(p, tree.Tree{"a/b": tree.Text(nil), "c": tree.Link("a"), "d/e/f": tree.Text(nil)}, tree.Tree{programPath: tree.Program(p.content)}))
		return must(layoutTar(mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: img}), img, "localhost/moor", p.tag()))
	}
	content := build()
	if !bytes.Equal(content, build()) {
		t.Error("two builds differ")
	}
	dir := write(t, t.TempDir(), map[string]string{"image.tar": string(content)})
	in(t, dir, "tar", "xf", "image.tar")
	check(t, validate.Index(must(layout.ImageIndexFromPath(dir))))
	labels := must(must(tarball.ImageFromPath(filepath.Join(dir, "image.tar"), nil)).ConfigFile()).Config.Labels
	if labels[image.VersionLabel] != p.version || labels["io.moorcd.fips140"] != "v1.0.0" || p.tag() != "v1.2.3_dirty-fips" {
		t.Errorf("the tag is %s, and the labels are %v", p.tag(), labels)
	}
}

func TestAPackageIsNamedAsAdvisoriesNameIt(t *testing.T) {
	parts := systemComponents([]byte("ID=debian\nVERSION_ID=\"12\"\n"), []*debian.Package{
		{Control: "Package: libz\nSource: zlib (1.2-1)\nVersion: 1:1.2-1+b1\nArchitecture: arm64\n"},
	})
	if got, want := parts[1].PURL, "pkg:deb/debian/libz@1:1.2-1%2Bb1?arch=arm64&distro=debian-12&upstream=zlib%401.2-1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadOptionsAreRefusedBeforeAnyBuild(t *testing.T) {
	key, _ := cosignKey(t, "sesame")
	t.Setenv(passwordVariable, "barley")
	t.Setenv("PATH", "")
	t.Chdir(write(t, t.TempDir(), map[string]string{"public": string(must(image.PublicKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))}))
	for args, want := range map[string]string{
		"":                                       "must be image, archives or scan",
		"image extra":                            "takes only flags",
		"image":                                  "dpkg-deb",
		"image -arch=mips":                       `"mips" is not one of amd64, arm64`,
		"image -program=moor -fips":              "has its own version",
		"image -push=moor":                       "as REGISTRY/PATH",
		"image -push=team/moor":                  "as REGISTRY/PATH",
		"image -push=127.0.0.1:1/moor:v1":        "as REGISTRY/PATH",
		"image -push=https://127.0.0.1:1/moor":   "as REGISTRY/PATH",
		"image -push=ada:secret@127.0.0.1:1/a/b": "as REGISTRY/PATH",
		"archives -version=1.2.3":                "not of the form v1.2.3",
		"archives -version=v1/../..":             "not of the form v1.2.3",
		"archives -platforms=linux":              `"linux" is not one of linux/amd64`,
		"archives -key=missing":                  "no such file",
		"archives -key=public":                   "neither a private key",
		"archives -key=-----BEGINsecret":         "do not give the key itself",
		"archives -key=" + key:                   "COSIGN_PASSWORD does not hold",
		"scan -db=http://ada:secret@127.0.0.1:1": "no login",
	} {
		if err := run(t.Context(), io.Discard, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}
}
