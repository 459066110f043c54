package guard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func markAt(counter int) Mark {
	return Mark{Anchor: "a", Term: "a", Counter: uint64(counter), At: noon}
}

func TestAWitnessThatIsCutShortIsAnEarlierOne(t *testing.T) {
	dir := t.TempDir()
	forSeeds(t, 100, func(random *rand.Rand) {
		file := NewFile(dir, "server", "argocd")
		m := NewMemory("replica", file)
		var kept []Witness
		var sizes []int64
		for i := range 1 + random.IntN(8) {
			changes := someIntents(random)
			changes[appKey(fmt.Sprint(random.IntN(6)))] = nil
			if err := m.keep(markAt(i+1), changes); err != nil {
				t.Fatal(err)
			}
			info, err := os.Stat(file.path)
			if err != nil {
				t.Fatal(err)
			}
			kept, sizes = append(kept, Witness{m.witness.Mark, maps.Clone(m.witness.Intents)}), append(sizes, info.Size())
		}
		size, want := sizes[0]+random.Int64N(sizes[len(sizes)-1]-sizes[0]+1), kept[0]
		for i := range kept {
			// A line is whole without its line break.
			if sizes[i]-1 <= size {
				want = kept[i]
			}
		}
		if err := os.Truncate(file.path, size); err != nil {
			t.Fatal(err)
		}
		got, err := NewFile(dir, "server", "argocd").Recall("a")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v (-want +got):\n%s", err, diff)
		}
	})
}

func TestTheJournalStaysSmallAndOutlivesItsFile(t *testing.T) {
	dir := t.TempDir()
	file := NewFile(dir, "server", "argocd")
	m := NewMemory("replica", file)
	const writes = 2000
	for i := range writes {
		if i == writes-1 {
			if info, err := os.Stat(file.path); err != nil || info.Size() > 2*minJournal {
				t.Fatalf("the file is %+v: %v", info, err)
			}
			if err := os.RemoveAll(filepath.Dir(file.path)); err != nil {
				t.Fatal(err)
			}
		}
		if err := m.keep(markAt(i+1), intents(fmt.Sprintf("app%d=%d", i%3, i))); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := file.Recall("a"); err != nil || got.Mark.Counter != writes || len(got.Intents) != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOneFolderServesSeveralClusters(t *testing.T) {
	dir := t.TempDir()
	if err := NewMemory("replica", NewFile(dir, "one", "argocd")).keep(markAt(7), nil); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		server, anchor string
		want           uint64
	}{
		"the same address, with the anchor gone": {"one", "", 7},
		"the same anchor at a new address":       {"two", "a", 7},
		"another cluster":                        {"two", "b", 0},
		"a new cluster":                          {"two", "", 0},
	} {
		if got, err := NewFile(dir, c.server, "argocd").Recall(c.anchor); err != nil || got.Mark.Counter != c.want {
			t.Errorf("%s: got %+v, %v", name, got.Mark, err)
		}
	}
}

func TestAWitnessThatCannotBeUsedIsAWarning(t *testing.T) {
	for text, want := range map[string]string{"": "damaged", `{"format": 1, "ma`: "damaged", `{"format": 2, "mark": 7}`: "has format 2"} {
		file := &File{path: filepath.Join(t.TempDir(), "witness")}
		if err := os.WriteFile(file.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		m := NewMemory("replica", file)
		if err := m.recall(led(nil, "a"), noon); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if warning := m.leader(noon).Warning(); !strings.Contains(warning, "with no witness") {
			t.Errorf("%q: the warning is %q", text, warning)
		}
		if warning := m.leader(noon.Add(2 * blindFor)).Warning(); warning != "" {
			t.Errorf("%q: the warning lasts: %s", text, warning)
		}
	}
	m := NewMemory("replica", NewFile(os.DevNull, "server", "argocd"))
	if err := m.keep(markAt(1), nil); err == nil || m.witness.Mark.Counter != 1 || !strings.Contains(m.leader(noon).Warning(), "cannot keep its witness") {
		t.Errorf("with no folder: %v, %+v", err, m)
	}
}

func TestTheFurthestKeeperCounts(t *testing.T) {
	var keepers []Keeper
	for _, counter := range []int{3, 9, 5} {
		file := NewFile(t.TempDir(), "server", "argocd")
		if err := file.Keep(Witness{Mark: markAt(counter)}, nil); err != nil {
			t.Fatal(err)
		}
		keepers = append(keepers, file)
	}
	m := NewMemory("replica", keepers...)
	if err := m.recall(nil, noon); err != nil || m.witness.Mark.Counter != 9 {
		t.Errorf("got %+v, %v", m.witness.Mark, err)
	}
}
