package backup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/sops"
	"github.com/moorcd/moor/test/stored"
)

func TestVersion1StillComesBack(t *testing.T) {
	key, err := os.ReadFile("testdata/v1.key")
	must(t, err)
	identities, err := sops.ParseIdentities(string(key))
	must(t, err)
	file, err := os.Open("testdata/v1.backup")
	must(t, err)
	defer file.Close()
	b, err := Read("v1.backup", file, Keys{Identities: identities})
	must(t, err)
	if b.Cluster == "" || b.Taken.IsZero() || b.Moor == "" {
		t.Errorf("the origin is %+v", b.Origin)
	}
	drafts, err := b.drafts(target{namespace: "moor"})
	must(t, err)
	var got []string
	for _, d := range drafts {
		facts := []string{d.String()}
		note := func(holds bool, fact string) {
			if holds {
				facts = append(facts, fact)
			}
		}
		history := manifest.Items(d.Body(), "status", "history")
		note(len(history) > 0, fmt.Sprint("history ", len(history)))
		note(len(auth.SigningKey(secretData(open(d.Object)))) > 0, "signing key")
		note(d.state == nil && len(d.owners) > 0, "owned")
		note(d.state != nil && d.state.pin != nil, "pin")
		note(d.state != nil && d.state.pause != nil, "pause")
		got = append(got, strings.ReplaceAll(strings.Join(append(facts, d.notes...), "; "), strings.TrimSuffix(b.Namespace, "-control"), "shop"))
	}
	want := []string{
		"ConfigMap moor/argocd-cm",
		"Secret moor/argocd-initial-admin-secret",
		"Secret moor/argocd-secret; signing key",
		"AppProject moor/default",
		"ApplicationSet moor/shop",
		"Application moor/shop; history 3",
		"Application moor/shop-dev; history 1; owned; was being deleted; that does not go on",
		"Application moor/shop-paused; history 1; owned; had a sync pending or running; that does not go on",
		"ApplicationState moor/shop; pin",
		"ApplicationState moor/shop-paused; pause",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1IsReadWholeWithEachKind(t *testing.T) {
	readsWhole(t, "v1.whole.jsonl")
	readsWhole(t, "v1.stack.jsonl")
}

func readsWhole(t *testing.T, name string) {
	t.Helper()
	data := stored.File(t, "testdata/"+name)
	b, err := Read(name, bytes.NewReader(data), Keys{})
	must(t, err)
	drafts, err := b.drafts(target{namespace: "default"})
	must(t, err)
	lines := bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	if len(drafts) != len(lines)-1 {
		t.Fatalf("of %d objects, these come back: %v", len(lines)-1, drafts)
	}
	stored.Whole(t, lines[0], header{format{formatName, 1}, b.Origin, len(b.Objects)})
	for i, o := range b.Objects {
		stored.Whole(t, lines[i+1], json.RawMessage(o.JSON))
	}
}
