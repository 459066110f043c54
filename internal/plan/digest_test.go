package plan_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

var digestKey = []byte("key")

func editDesired(item *plan.Item, value any, path ...string) {
	body := item.Desired.Body()
	manifest.SetField(body, value, path...)
	item.Desired = must(item.Desired.With(body))
}

func editLive(item *plan.Item, value any, path ...string) {
	body := item.Live.Body()
	manifest.SetField(body, value, path...)
	was := item.Live
	item.Live = must(manifest.ParseLive(must(manifest.New(body, manifest.Origin{})).JSON, was.GVK(), manifest.Tracking{}))
	item.Live.Owner, item.Live.UID, item.Live.ResourceVersion = was.Owner, was.UID, was.ResourceVersion
}

// seenBy returns the items of one change as one process sees them. The change follows from seed, and all that must not count from process.
func seenBy(seed, process uint64) []*plan.Item {
	change, noise := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, process))
	word := func(r *rand.Rand) string { return fmt.Sprint("w", r.Uint64()) }
	var all []*plan.Item
	for i := range 1 + change.IntN(8) {
		text := fmt.Sprintf("%s o%d sync-wave=%d", []string{"Secret", "ConfigMap", "Deployment"}[change.IntN(3)], i, change.IntN(3))
		var item *plan.Item
		switch change.IntN(6) {
		case 0:
			item = missing(text)
		case 1:
			item = drifted(text)
		case 2:
			item = drifted(text + " sync-options=Replace=true")
		case 3:
			item = drifted(text + " sync-options=Replace=true,Force=true")
		case 4:
			item = extra(text + []string{"", " sync-options=PruneLast=true"}[change.IntN(2)])
		case 5:
			hook := fmt.Sprintf("Job h%d%s hook=%s", i, []string{"", "-"}[change.IntN(2)], plan.SyncHooks[change.IntN(4)])
			item = hooks(word(noise), noise.Int64N(1e9), hook)[0]
			if noise.IntN(2) == 0 {
				item.Live = liveOf(hooks("earlier", 1, hook)[0].Desired)
			}
		}
		if item.Desired != nil {
			editDesired(item, word(change), "data", "value")
			render := func() map[string]any {
				editDesired(item, word(noise), "data", "password")
				editDesired(item, base64.StdEncoding.EncodeToString([]byte("port=1\npassword="+word(noise)+"\n")), "data", "file")
				return item.Desired.Body()
			}
			second := render()
			item.Varying = diff.Variations(render(), second)
			item.Verdict.Verified, item.Compare.Changed = noise.IntN(2) == 0, noise.IntN(2) == 0
		}
		if item.Live != nil {
			editLive(item, fmt.Sprint("old", i), "data", "value")
			editLive(item, word(noise), "data", "password")
			editLive(item, word(noise), "status", "phase")
			editLive(item, word(noise), "metadata", "annotations", "theirs")
			item.Live.ResourceVersion = word(noise)
			item.Health.Code = []argo.HealthStatusCode{"", argo.HealthStatusHealthy}[noise.IntN(2)]
		}
		if item.Live != nil && item.Managed() {
			// What a webhook adds in a dry run may differ each time.
			item.Verdict.Changes = append(item.Verdict.Changes, diff.Change{Path: "spec.injected", After: word(noise)})
		}
		if item.Extra() && noise.IntN(2) == 0 {
			item.UsedBy = []manifest.Key{{Kind: "Deployment", Name: word(noise)}}
		}
		all = append(all, item)
	}
	for range noise.IntN(3) {
		all = append(all, synced("Secret "+word(noise)))
	}
	noise.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func planOf(all []*plan.Item) *plan.Plan {
	return plan.Sync(all, plan.Options{Prune: true, PruneWaves: plan.PruneWaves(all)})
}

const seeds = 60

func TestDigestIsEqualBetweenProcesses(t *testing.T) {
	for seed := range uint64(seeds) {
		a, b := planOf(seenBy(seed, 1)), planOf(seenBy(seed, 2))
		if a.Digest(digestKey) != b.Digest(digestKey) {
			t.Fatalf("seed %d: two digests of one change:\n%q\n%q", seed, printed(a), printed(b))
		}
		if a.Digest(digestKey) == a.Digest([]byte("another")) {
			t.Fatalf("seed %d: the digest can be made without the key", seed)
		}
	}
}

func TestStepDigestsOutlastEarlierSteps(t *testing.T) {
	for seed := range uint64(seeds) {
		all := seenBy(seed, 1)
		options := plan.Options{Prune: true, PruneWaves: plan.PruneWaves(all)}
		first := plan.Sync(all, options).Steps
		for done := range first {
			var rest []*plan.Item
			var want []string
			for _, s := range first[done:] {
				rest, want = append(rest, s.Item), append(want, s.Digest(digestKey).String())
			}
			for _, s := range plan.Sync(rest, options).Steps {
				if !slices.Contains(want, s.Digest(digestKey).String()) {
					t.Fatalf("seed %d: %s has another digest after %d steps", seed, s.Key, done)
				}
			}
		}
	}
}

func TestDigestCoversWhatIsWritten(t *testing.T) {
	edits := map[string]struct {
		fits func(*plan.Step) bool
		edit func(*plan.Item)
	}{
		"another value":  {(*plan.Step).Applies, func(i *plan.Item) { editDesired(i, "other", "data", "value") }},
		"one more field": {(*plan.Step).Applies, func(i *plan.Item) { editDesired(i, "x", "metadata", "labels", "more") }},
		"another line beside one that varies": {(*plan.Step).Applies, func(i *plan.Item) {
			render := func(password string) map[string]any {
				editDesired(i, password, "data", "password")
				editDesired(i, base64.StdEncoding.EncodeToString([]byte("port=2\npassword="+password+"\n")), "data", "file")
				return i.Desired.Body()
			}
			second := render("a")
			i.Varying = diff.Variations(render("b"), second)
		}},
		"another value before": {
			func(s *plan.Step) bool { return s.Applies() && s.Hook == "" && s.Live != nil },
			func(i *plan.Item) { editLive(i, "other", "data", "value") },
		},
		"another object of the name": {
			func(s *plan.Step) bool { return s.Removes() || s.Verb == plan.Recreate && s.Hook == "" },
			func(i *plan.Item) { i.Live.UID = "other" },
		},
		"a hand-over for a deletion": {(*plan.Step).Removes, moved},
		"a recreation for an update": {
			func(s *plan.Step) bool { return s.Verb == plan.Update },
			func(i *plan.Item) { i.Verdict.Way.Recreate = true },
		},
		"a hook in the place of what is none": {
			func(s *plan.Step) bool { return s.Hook != "" },
			func(i *plan.Item) { i.Live = liveOf(object("Job plain")) },
		},
		"one more deletion": {func(s *plan.Step) bool { return s.Verb == plan.Unchanged }, func(i *plan.Item) { i.Desired = nil }},
	}
	for name, test := range edits {
		tried := 0
		for seed := range uint64(seeds) {
			all := seenBy(seed, 1)
			before := planOf(all)
			i := slices.IndexFunc(before.Steps, test.fits)
			if i < 0 {
				continue
			}
			digest := before.Digest(digestKey)
			test.edit(before.Steps[i].Item)
			if tried++; planOf(all).Digest(digestKey) == digest {
				t.Fatalf("seed %d: %s in %s leaves the digest as it is", seed, name, before.Steps[i].Key)
			}
		}
		if tried == 0 {
			t.Errorf("no seed has a place for %s", name)
		}
	}
}

func TestDigestCoversOrphaning(t *testing.T) {
	digest := func(options ...string) manifest.Digest {
		return plan.Sync([]*plan.Item{extra("Deployment a")}, plan.Options{Prune: true, Sync: options}).Digest(digestKey)
	}
	if digest() == digest("PrunePropagationPolicy=orphan") {
		t.Error("a deletion that leaves the pods has the digest of one that takes them")
	}
}

// Saved plans and approvals hold digests, and a release that computes them another way voids those.
func TestDigestIsThatOfEarlierReleases(t *testing.T) {
	update := drifted("ConfigMap b")
	editDesired(update, "new", "data", "value")
	editLive(update, "old", "data", "value")
	all := append(hooks("1", 1, "Job d- hook=PreSync"), missing("Secret a"), update, extra("Secret c"))
	if got, want := planOf(all).Digest(digestKey).String(), "d7f4176b16c6e03873ab1b2ad12b2bbe5216bc51f5ade8173d2ed25fbc8d4e66"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
