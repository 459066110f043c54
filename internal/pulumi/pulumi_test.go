package pulumi

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/plan/report"
)

func TestAResultOpensOnlyWholeAndUnderItsKey(t *testing.T) {
	key, other := bytes.Repeat([]byte{1}, KeyBytes), bytes.Repeat([]byte{2}, KeyBytes)
	var long strings.Builder
	for range 2000 {
		long.WriteString(rand.Text())
	}
	result := &Result{Error: long.String(), Outputs: Outputs{"password": {Value: []byte(`"hunter2"`), Secret: true}}}
	var log strings.Builder
	if err := result.Seal(&log, key); err != nil {
		t.Fatal(err)
	}
	opened, err := OpenResult(strings.NewReader("previewing\n"+log.String()+"moor: failed\n"), key)
	if diff := cmp.Diff(result, opened); err != nil || diff != "" {
		t.Errorf("got %v: %.500s", err, diff)
	}
	_, rotated, _ := strings.Cut(log.String(), "\n")
	for name, c := range map[string]struct {
		log string
		key []byte
	}{"another key": {log.String(), other}, "no key": {log.String(), nil}, "a lost line": {rotated, key}, "no result": {"previewing\n", key}} {
		if _, err := OpenResult(strings.NewReader(c.log), c.key); !errors.Is(err, ErrNoResult) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestProgramHasItsFolderAndWhatItIncludes(t *testing.T) {
	tree := fstest.MapFS{
		"infra/Pulumi.yaml": {}, "infra/run.sh": {Mode: 0o755}, "infra/shared": {Mode: fs.ModeSymlink, Data: []byte("../lib/a.ts")},
		"lib/a.ts": {Data: []byte("a")}, "other/b.ts": {}, "loop/Pulumi.yaml": {}, "loop/again": {Mode: fs.ModeSymlink, Data: []byte(".")},
	}
	files, err := Program(tree, "infra", []string{"/lib/", "infra/run.sh"})
	var got []string
	for _, f := range files {
		got = append(got, f.Name+":"+string(f.Data)+map[bool]string{true: "x"}[f.Executable])
	}
	if want := []string{"infra/Pulumi.yaml:", "infra/run.sh:x", "infra/shared:a", "lib/a.ts:a"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for want, args := range map[string][]string{
		"no Pulumi.yaml": {"lib"}, "leaves the repository": {"infra", "../x"}, "absent": {"infra", "absent"}, "leads back to its own": {"loop"},
	} {
		if _, err := Program(tree, args[0], args[1:]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestSettingsGetTheKeyOfTheStateUnlessTheyHaveOne(t *testing.T) {
	passphrase, cloud := keying{Type: "passphrase"}, keying{Type: "cloud"}
	passphrase.State.Salt, cloud.State.URL, cloud.State.EncryptedKey = "v1:s", "awskms://k", "AQ=="
	for _, c := range []struct {
		keying
		have, want string
	}{
		{passphrase, "", `{"encryptionsalt": "v1:s"}`},
		{passphrase, "config:\n  a: 012\n", "config:\n    a: 012\n\"encryptionsalt\": \"v1:s\""},
		{passphrase, `{"config": {}}`, `{"config": {}, "encryptionsalt": "v1:s"}`},
		{passphrase, "encryptionsalt: own", "encryptionsalt: own"},
		{cloud, "# none yet", `{"secretsprovider": "awskms://k", "encryptedkey": "AQ=="}`},
		{cloud, "secretsprovider: awskms://k", "secretsprovider: awskms://k\n\"encryptedkey\": \"AQ==\""},
		{cloud, "secretsprovider: gcpkms://other", "secretsprovider: gcpkms://other"},
	} {
		if got, err := withKeying([]byte(c.have), c.keying); err != nil || strings.TrimSpace(string(got)) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.have, got, err, c.want)
		}
	}
}

// changesOf takes steps as Pulumi prints them, in which @ begins a URN.
func changesOf(t *testing.T, steps string, before ...resource) (*Changes, error) {
	t.Helper()
	var all []printedStep
	if err := kjson.Unmarshal([]byte("["+strings.ReplaceAll(steps, "@", "urn:pulumi:dev::p::t:i:T::")+"]"), &all); err != nil {
		t.Fatal(err)
	}
	var changes Changes
	return &changes, changes.take(all, &state{Resources: before})
}

func TestRareStepsAreNotLost(t *testing.T) {
	changes, err := changesOf(t, `
		{"op": "delete", "urn": "@gone", "oldState": {"type": "t:i:T", "custom": true}},
		{"op": "create", "urn": "@gone", "newState": {"type": "t:i:T", "custom": true, "dependencies": ["@old"]}},
		{"op": "same", "urn": "@old", "oldState": {"type": "t:i:T", "custom": true}, "newState": {"type": "t:i:T", "custom": true}},
		{"op": "delete", "urn": "@view", "oldState": {"type": "t:i:T", "viewOf": "@old"}},
		{"op": "same", "urn": "@lifted", "oldState": {"type": "t:i:T", "protect": true}, "newState": {"type": "t:i:T"}},
		{"op": "read-replacement", "urn": "@read", "oldState": {"type": "t:i:T", "custom": true}, "newState": {"type": "t:i:T", "custom": true, "external": true}},
		{"op": "replace", "urn": "@read", "oldState": {"type": "t:i:T", "custom": true, "delete": true}, "newState": {"type": "t:i:T", "custom": true, "external": true}},
		{"op": "delete-replaced", "urn": "@read", "oldState": {"type": "t:i:T", "custom": true, "delete": true}},
		{"op": "delete-replaced", "urn": "@zz-dependent", "oldState": {"type": "t:i:T", "custom": true}},
		{"op": "delete", "urn": "@a-parent", "oldState": {"type": "t:i:T"}},
		{"op": "delete", "urn": "@z-child", "oldState": {"type": "t:i:T", "custom": true, "parent": "@a-parent"}}`,
		resource{URN: "urn:pulumi:dev::p::t:i:T::old", Type: "t:i:T", ID: "1", Custom: true, Delete: true})
	if err != nil {
		t.Fatal(err)
	}
	p, _ := changes.Plan()
	var got []string
	for _, s := range report.Of(report.Meta{}, p, gate.Decision{}, nil, nil).Steps {
		got = append(got, string(s.Action)+" "+s.Name)
	}
	if want := []string{"create gone", "update lifted", "recreate read", "delete z-child", "delete a-parent", "delete old", "delete view", "delete zz-dependent"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, name := range []string{"view", "read", "zz-dependent"} {
		if !slices.ContainsFunc(changes.Steps, func(s Step) bool { return nameOf(s.URN) == name && s.Real }) {
			t.Errorf("%s could be deleted with no approval", name)
		}
	}
	if _, err := changesOf(t, `{"op": "novel", "urn": "@a"}`); err == nil {
		t.Error("a step that is not understood was passed over")
	}
}

func TestTheFingerprintLeavesOutOnlyAMadeUpName(t *testing.T) {
	of := func(inputs string) string {
		changes, err := changesOf(t, `{"op": "create", "urn": "@logs", "newState": {"type": "t:i:T", "inputs": `+inputs+`}}`)
		if err != nil {
			t.Fatal(err)
		}
		return string(changes.Fingerprint())
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"bucket": "logs-4f1c2ab"}`, `{"bucket": "logs-0000aaa"}`, true},
		{`{"metadata": {"name": "logs-4f1c2ab0"}}`, `{"metadata": {"name": "logs-0000aaa0"}}`, true},
		{`{"bucket": "logs-public"}`, `{"bucket": "logs-secret"}`, false},
		{`{"image": "web-4f1c2ab"}`, `{"image": "web-0000aaa"}`, false},
	} {
		if got := of(c.a) == of(c.b); got != c.same {
			t.Errorf("%s and %s: the same is %t", c.a, c.b, got)
		}
	}
}

func TestAnOutputWithASecretThatPulumiHasLostIsSecret(t *testing.T) {
	var known secrets
	known.give("hunter2hunter2", "eu")
	s := state{Resources: []resource{{Type: rootType, Outputs: map[string]any{"url": "db?password=hunter2hunter2", "region": "eu"}}}}
	if outputs := s.outputs(&known); !outputs["url"].Secret || outputs["region"].Secret {
		t.Errorf("got %+v", outputs)
	}
}

func TestAnOutputStaysSecretWhileItsValueDoes(t *testing.T) {
	now := Outputs{"same": {Value: encode("a")}, "changed": {Value: encode("b")}}
	now.KeepSecret(Outputs{"same": {Value: encode("a"), Secret: true}, "changed": {Value: encode("a"), Secret: true}, "gone": {Secret: true}})
	if len(now) != 2 || !now["same"].Secret || now["changed"].Secret {
		t.Errorf("got %+v", now)
	}
}
