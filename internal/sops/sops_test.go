package sops_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"gopkg.in/ini.v1"

	"github.com/moorcd/moor/internal/sops"
)

// fixture reads a file that testdata/encrypt.sh made or used. Their secret texts start with "hush".
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// content parses a plain file, so that two spellings of the same values are equal.
func content(t *testing.T, name, text string) (parsed any) {
	t.Helper()
	switch filepath.Ext(name) {
	case ".yaml":
		var documents []any
		for document := range strings.SplitSeq(text, "\n---\n") {
			var value any
			if err := yaml.Unmarshal([]byte(document), &value); err != nil {
				t.Fatal(err)
			}
			documents = append(documents, value)
		}
		return documents
	case ".json":
		if err := json.Unmarshal([]byte(text), &parsed); err != nil {
			t.Fatal(err)
		}
		return parsed
	case ".ini":
		file, err := ini.Load([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		sections := map[string]map[string]string{}
		for _, section := range file.Sections() {
			sections[section.Name()] = section.KeysHash()
		}
		return sections
	case ".env":
		return regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(text, "")
	}
	return text
}

func TestDecryptGivesBackWhatSOPSEncrypted(t *testing.T) {
	files, err := os.ReadDir("testdata/encrypted")
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	keys := fixture(t, "third-key.txt") + "\nAGE-PLUGIN-YUBIKEY-1ABC\n" + strings.ReplaceAll(fixture(t, "key.txt"), "\n", "\r\n")
	for _, file := range files {
		name := file.Name()
		t.Run(name, func(t *testing.T) {
			stem, _, _ := strings.Cut(name, ".")
			want := content(t, name, fixture(t, "plain/"+stem+filepath.Ext(name)))
			saved := map[string]string{"as written": fixture(t, "encrypted/"+name)}
			if !strings.Contains(name, "windows") {
				saved["with CRLF and a BOM"] = "\ufeff" + strings.ReplaceAll(saved["as written"], "\n", "\r\n")
			}
			for how, text := range saved {
				if !sops.Encrypted([]byte(text)) {
					t.Errorf("%s: not seen as encrypted", how)
				}
				plain, _, err := sops.Decrypt(name, []byte(text), keys)
				if err != nil {
					t.Fatalf("%s: %v", how, err)
				}
				if diff := cmp.Diff(want, content(t, name, string(plain))); diff != "" {
					t.Errorf("%s (-want +got):\n%s", how, diff)
				}
				if sops.Encrypted(plain) {
					t.Errorf("%s: the result is seen as encrypted", how)
				}
			}
		})
	}
}

func TestDecryptListsTheSecrets(t *testing.T) {
	for name, want := range map[string][]string{
		"objects.yaml":                 {"hush-password", "hush-token"},
		"objects.encrypted-regex.yaml": {"hush-password", "hush-token"},
		"app.ini":                      {"6379", "hush-top", "hush;with#signs", "one\ntwo"},
	} {
		_, got, err := sops.Decrypt(name, []byte(fixture(t, "encrypted/"+name)), fixture(t, "key.txt"))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestAnyTwoOfThreeKeyGroupsSuffice(t *testing.T) {
	for _, names := range [][]string{{"key", "second-key"}, {"second-key", "third-key"}, {"key", "second-key", "third-key"}} {
		var keys string
		for _, name := range names {
			keys += fixture(t, name+".txt")
		}
		plain, _, err := sops.Decrypt("a.yaml", []byte(fixture(t, "encrypted/objects.shamir.yaml")), keys)
		if err != nil || !strings.Contains(string(plain), "hush-password") {
			t.Errorf("%v gave %q, %v", names, plain, err)
		}
	}
}

func TestDecryptRefuses(t *testing.T) {
	key, partial := fixture(t, "key.txt"), fixture(t, "encrypted/objects.encrypted-regex.yaml")
	recipient := regexp.MustCompile(`age1\w+`).FindString(key)
	edit := func(text, pattern, replacement string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
	}
	macOnly := fixture(t, "encrypted/objects.mac-only.yaml")
	first, _, _ := strings.Cut(partial, "\n---\n")
	for name, c := range map[string]struct{ file, keys, want string }{
		"a wrong key":            {partial, fixture(t, "second-key.txt"), "its age recipients are " + recipient},
		"no key":                 {partial, "# nothing\n", "hold no AGE-SECRET-KEY"},
		"a damaged key":          {partial, strings.TrimSpace(key) + "hush", "line 3 of the age keys"},
		"too few key groups":     {fixture(t, "encrypted/objects.shamir.yaml"), key, "open 1 of its key groups and 2 are needed"},
		"only a key service":     {edit(partial, `    age:`, "    gcp_kms:"), key, "no age recipient; Moor does not use its gcp_kms keys"},
		"a changed plain value":  {fixture(t, "tampered.yaml"), key, "MAC does not match"},
		"a changed cipher text":  {edit(partial, `(password: ENC\[AES256_GCM,data:)....`, "${1}AAAA"), key, "stringData.password was changed"},
		"a moved value":          {edit(partial, `password:`, "motd:"), key, "stringData.motd was changed, moved"},
		"a changed type":         {edit(partial, `(password: .*type:)str`, "${1}int"), key, "stringData.password was changed"},
		"a value made a comment": {edit(partial, `(password: .*type:)str`, "${1}comment"), key, "stringData.password was changed"},
		"a removed value":        {edit(partial, `password: .*`, "password: ''"), key, "MAC does not match"},
		"a removed document":     {first, key, "MAC does not match"},
		"a changed time":         {edit(partial, `lastmodified: "\d+`, `lastmodified: "1999`), key, "MAC does not match"},
		"a removed MAC":          {edit(partial, `    mac: .*\n`, ""), key, "no SOPS metadata with a MAC"},
		"a flipped MAC setting":  {edit(macOnly, `    mac_only_encrypted: true\n`, ""), key, "MAC does not match"},
		"a value added in clear": {edit(macOnly, `stringData:\n`, "$0    extra: hush-extra\n"), key, "stringData.extra is not encrypted"},
		"a changed variable":     {edit(fixture(t, "encrypted/app.env"), `visible`, "other"), key, "MAC does not match"},
		"a changed INI value":    {edit(fixture(t, "encrypted/app.ini"), `visible`, "other"), key, "MAC does not match"},
		"a changed JSON value":   {edit(fixture(t, "encrypted/types.json"), `: 1\.5`, ": 2.5"), key, "MAC does not match"},
		"a line of prose":        {"hush now\n" + fixture(t, "encrypted/app.env"), key, "line 1 is not NAME=VALUE"},
		"broken YAML":            {"a: b\nc: hush: d\n" + partial, key, "line 2 is not valid YAML"},
		"an alias":               {"a: &a [*a]\n" + partial, key, "alias"},
		"a plain file":           {"password: hush\n", key, "no SOPS metadata"},
	} {
		t.Run(name, func(t *testing.T) {
			plain, secrets, err := sops.Decrypt("db/secret.yaml", []byte(c.file), c.keys)
			if err == nil || plain != nil || secrets != nil {
				t.Fatalf("got %q, %q, %v", plain, secrets, err)
			}
			if message := err.Error(); !strings.HasPrefix(message, "db/secret.yaml: ") || !strings.Contains(message, c.want) ||
				strings.Contains(message, "hush") || strings.Contains(message, "AGE-SECRET-KEY-1") {
				t.Errorf("got %q, want the file's name, %q and no secret", message, c.want)
			}
		})
	}
}

func TestMACOnlyEncryptedLetsPlainValuesChange(t *testing.T) {
	edited := strings.Replace(fixture(t, "encrypted/objects.mac-only.yaml"), "namespace: shop", "namespace: stall", 1)
	plain, _, err := sops.Decrypt("a.yaml", []byte(edited), fixture(t, "key.txt"))
	if err != nil || !strings.Contains(string(plain), "namespace: stall") {
		t.Errorf("got %q, %v", plain, err)
	}
}

func TestEncryptedLeavesOtherFilesAlone(t *testing.T) {
	first, _, _ := strings.Cut(fixture(t, "encrypted/objects.encrypted-regex.yaml"), "\n---\n")
	embed := func(text string) string {
		return "kind: ConfigMap\ndata:\n  file: |\n    " + strings.ReplaceAll(text, "\n", "\n    ")
	}
	for name, text := range map[string]string{
		"nothing":           "",
		"settings for sops": "sops: {mac: none}\n",
		"embedded YAML":     embed(first),
		"embedded dotenv":   embed(fixture(t, "encrypted/app.env")),
		"embedded INI":      embed(fixture(t, "encrypted/app.ini")),
		"prose":             "Values look like ENC[AES256_GCM,data:...].\n",
		"a SopsSecret":      strings.NewReplacer("apiVersion: v1", "apiVersion: isindir.github.com/v1alpha3", "kind: Secret", "kind: SopsSecret").Replace(first),
	} {
		if sops.Encrypted([]byte(text)) {
			t.Errorf("%s is seen as encrypted", name)
		}
	}
}

// A file cut off anywhere fails, or has lost only metadata that does not matter.
func TestTruncatedFilesNeverGiveOtherContent(t *testing.T) {
	key := fixture(t, "key.txt")
	for _, name := range []string{"objects.yaml", "types.json", "app.env", "app.ini"} {
		data := []byte(fixture(t, "encrypted/"+name))
		want, _, err := sops.Decrypt(name, data, key)
		if err != nil {
			t.Fatal(err)
		}
		for end := 0; end < len(data); end += 23 {
			got, _, err := sops.Decrypt(name, data[:end], key)
			if err == nil && !cmp.Equal(content(t, name, string(want)), content(t, name, string(got))) {
				t.Errorf("%s cut at %d gave %q", name, end, got)
			}
		}
	}
}
