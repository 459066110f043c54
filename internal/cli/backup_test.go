package cli

import (
	"os"
	"strings"
	"testing"

	"filippo.io/age"
)

// Each of these is refused before a cluster is asked anything.
func TestBackupAndRestoreRefuseBadKeysWithoutShowingThem(t *testing.T) {
	t.Chdir(t.TempDir())
	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	public, secret := key.Recipient().String(), key.String()
	for name, content := range map[string]string{"key.txt": "# created today\n" + secret + "\n", "blank.txt": "\n", "lines.txt": "hunter2\nhunter2\n", "none.kubeconfig": ""} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"backup out":                                    "always encrypted",
		"backup out -r " + secret:                       "is a secret key",
		"backup out -r " + public[:30]:                  "not a whole public key",
		"backup out -R key.txt":                         "key.txt: line 2 is a secret key",
		"backup out -R blank.txt":                       "holds no public key",
		"backup out -r " + public + " --ask-passphrase": "give only one",
		"backup out --ask-passphrase":                   "no terminal",
		"backup out --passphrase hunter2":               "unknown flag",
		"backup out --passphrase-file hunter2":          "cannot be read",
		"backup out --passphrase-file blank.txt":        "must hold one line",
		"backup out --passphrase-file lines.txt":        "must hold one line",
		"backup key.txt -r " + public:                   "key.txt exists",
		"backup out -n A/b -r " + public:                "not the name of a namespace",
		"restore key.txt":                               "neither a whole backup nor an export",
		"restore out -i " + secret:                      "takes the name of a file",
		"restore out -i lines.txt":                      "line 1",
		"restore out --only=":                           "--only is empty",
		"restore out --skip=":                           "--skip is empty",
		"restore - -i -":                                "only one of",
	} {
		var out strings.Builder
		code := Main(append(strings.Fields(line), "--kubeconfig", "none.kubeconfig"), Streams{In: strings.NewReader(""), Out: &out, Err: &out})
		if said := out.String(); code != 1 || !strings.Contains(said, want) || strings.Contains(said, secret) || strings.Contains(said, "hunter2") {
			t.Errorf("moor %s: exit %d, %q; want %q and no secret", line, code, said, want)
		}
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("a refused backup has left a file")
	}
}
