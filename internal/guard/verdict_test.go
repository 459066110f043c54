package guard

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// forSeeds checks a property with random values that are the same in each run.
func forSeeds(t *testing.T, seeds uint64, property func(*rand.Rand)) {
	t.Helper()
	seed := uint64(0)
	defer func() {
		if t.Failed() {
			t.Logf("with seed %d", seed)
		}
	}()
	for ; seed < seeds; seed++ {
		property(rand.New(rand.NewPCG(seed, 0)))
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// someIntents returns a few of six apps, each with one of two specs.
func someIntents(random *rand.Rand) map[Key]*Intent {
	some := map[Key]*Intent{}
	for range random.IntN(6) {
		some[appKey(fmt.Sprint(random.IntN(6)))] = &Intent{Spec: oneOf(random, "1", "2")}
	}
	return some
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// led returns an anchor after one advance for each letter, in the term of that name.
func led(a *Anchor, terms string) *Anchor {
	for _, term := range terms {
		a = a.advanced(string(term), noon)
	}
	return a
}

func settledBy(a *Anchor, witnessed Mark, term string) *Anchor {
	return a.settled(witnessed, a.epochAfter(witnessed), term, noon)
}

func TestJudge(t *testing.T) {
	snapshot := led(nil, "aa")
	early, late := led(snapshot, "a").Mark(), led(snapshot, "abb").Mark()
	longAfter := snapshot
	for i := range lineage + 1 {
		longAfter = longAfter.advanced(fmt.Sprint("t", i), noon)
	}
	for name, c := range map[string]struct {
		witnessed Mark
		anchor    *Anchor
		want      Cause
	}{
		"no witness":                            {Mark{}, snapshot, ""},
		"nothing yet":                           {Mark{}, nil, ""},
		"the same":                              {snapshot.Mark(), snapshot, ""},
		"killed before the witness was written": {snapshot.Mark(), led(snapshot, "a"), ""},
		"other leaders since":                   {early, led(snapshot, "abbc"), ""},
		"away for more terms than are kept":     {snapshot.Mark(), longAfter, ""},
		"rewound within a term":                 {early, snapshot, AnchorRewound},
		"rewound past a term":                   {late, snapshot, AnchorRewound},
		"overtaken by a blind leader":           {early, led(snapshot, "xxxxxx"), AnchorRewound},
		"a lost term is overtaken":              {late, led(snapshot, "xxxxxx"), AnchorRewound},
		"gone":                                  {early, nil, AnchorReplaced},
		"another's":                             {early, led(nil, "xxxxxx"), AnchorReplaced},
		"settled by this witness":               {late, settledBy(snapshot, late, "s"), ""},
		"settled by a later witness":            {early, settledBy(snapshot, late, "s"), ""},
		"settled by an earlier witness":         {late, settledBy(snapshot, early, "s"), AnchorRewound},
		"settled behind a blind leader's back":  {led(snapshot, "xxxxxx").Mark(), settledBy(led(snapshot, "xxxxxx"), early, "s"), ""},
		"gone, and settled":                     {early, settledBy(nil, late, "s"), ""},
		"rewound to before it was settled":      {settledBy(snapshot, early, "s").Mark(), led(snapshot, "xxxxxx"), AnchorRewound},
	} {
		if got, detail := Judge(c.witnessed, c.anchor); got != c.want || (got == "") != (detail == "") {
			t.Errorf("%s: got %q (%s), want %q", name, got, detail, c.want)
		}
	}
}

// The anchor forgets most of its past. This holds Judge to a history that forgets nothing.
func TestJudgeAlarmsExactlyWhenTheWitnessedValueWasUndone(t *testing.T) {
	forSeeds(t, 5000, func(random *rand.Rand) {
		history, terms := []*Anchor{led(nil, "a")}, 0
		var snapshots [][]*Anchor
		var witnesses []Mark
		term := "a"
		for range random.IntN(lineage) {
			anchor := history[len(history)-1]
			switch oneOf(random, "advance", "advance", "elect", "witness", "snapshot", "restore") {
			case "advance":
				history = append(slices.Clip(history), anchor.advanced(term, noon))
			case "witness":
				witnesses = append(witnesses, anchor.Mark())
			case "snapshot":
				snapshots = append(snapshots, history)
			case "restore":
				if len(snapshots) > 0 {
					history = oneOf(random, snapshots...)
				}
				// No leader's compare-and-swap fits what is back.
				fallthrough
			case "elect":
				terms++
				term = fmt.Sprint("t", terms)
			}
		}
		anchor := history[len(history)-1]
		for _, mark := range witnesses {
			undone := !slices.ContainsFunc(history, func(a *Anchor) bool { return a.Mark() == mark })
			if cause, _ := Judge(mark, anchor); (cause != "") != undone {
				t.Fatalf("%+v against %+v: cause %q, but undone is %t", mark, anchor, cause, undone)
			}
		}
		// In whichever order the witnesses are heard, one restore is on record and none has more to say.
		for _, mark := range witnesses {
			if cause, _ := Judge(mark, anchor); cause != "" {
				terms++
				anchor = settledBy(anchor, mark, fmt.Sprint("t", terms))
			}
		}
		for _, mark := range witnesses {
			if cause, detail := Judge(mark, anchor); cause != "" || anchor.Epoch > 1 {
				t.Fatalf("after all have settled, in epoch %d: %s", anchor.Epoch, detail)
			}
		}
	})
}

func appKey(name string) Key { return Key{App, "argocd", name} }

func intents(specs string) map[Key]*Intent {
	all := map[Key]*Intent{}
	for pair := range strings.FieldsSeq(specs) {
		name, spec, _ := strings.Cut(pair, "=")
		all[appKey(name)] = &Intent{Spec: spec}
	}
	return all
}

func summary(findings []Finding) string {
	var words []string
	for _, f := range findings {
		word := f.Name + ":" + string(f.State)
		if f.Released != nil {
			word += "/released"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCompare(t *testing.T) {
	witnessed, present := intents("same=1 edited=2 new=1 paused=1 synced=1"), intents("same=1 edited=1 old=1 paused=1 synced=1")
	witnessed[appKey("paused")].Pause, witnessed[appKey("paused")].Project = "p", "q"
	witnessed[appKey("synced")].Sync = &Sync{Revisions: []string{"b"}}
	hold := &Hold{Findings: Compare(witnessed, present)}
	if got, want := summary(hold.Findings), "edited:Rewound new:Lost old:CameBack paused:Rewound same:Matched synced:Matched"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if reason := hold.Reason(appKey("paused")); !strings.Contains(reason, "its project and pause are not") || !strings.HasSuffix(reason, "moor recover accept argocd/paused") {
		t.Errorf("the reason is %q", reason)
	}
	if reason := hold.Reason(appKey("later")); reason != "" {
		t.Errorf("an app that was made later is %s", reason)
	}
}

// A witness hears that a deletion has ended some time after it has. The verdict is the same on either side of that.
func TestWhatWasWitnessedWhileBeingDeletedHasComeBack(t *testing.T) {
	witnessed, present := intents("back=1 edited=2 leaving=1 revived=1"), intents("back=1 edited=1 leaving=1 revived=1")
	for _, intent := range []*Intent{
		witnessed[appKey("back")], witnessed[appKey("edited")], witnessed[appKey("leaving")], present[appKey("leaving")], present[appKey("revived")],
	} {
		intent.Deleting = true
	}
	if got, want := summary(Compare(witnessed, present)), "back:CameBack edited:CameBack leaving:Matched revived:Rewound"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASecondRestoreFindsAllThatIsStillHeld(t *testing.T) {
	forSeeds(t, 5000, func(random *rand.Rand) {
		witnessed, restored := someIntents(random), someIntents(random)
		hold := &Hold{Pending: pendingSurvey}
		hold.survey(Witness{Mark{Counter: 1}, witnessed}, restored, nil)
		kept := Witness{Intents: map[Key]*Intent{}}
		for _, key := range hold.keys() {
			if oneOf(random, true, false) {
				if _, err := hold.release([]Key{key}, Release{By: "ada"}); err != nil {
					t.Fatal(err)
				}
			}
			kept.take(map[Key]*Intent{key: hold.vouched(key, restored[key])})
		}
		again := &Hold{Findings: Compare(kept.Intents, restored)}
		for _, f := range hold.Findings {
			switch second := again.Finding(f.Key); {
			case f.Released == nil && !cmp.Equal(&f, second):
				t.Fatalf("%+v has become %+v", f, second)
			case f.Released != nil && second != nil && second.State != Matched:
				t.Fatalf("what was accepted is %s", second.State)
			}
		}
	})
}

func TestALaterWitnessBettersTheFindings(t *testing.T) {
	present := intents("accepted=1 resumed=1 same=1 waiting=1")
	hold := &Hold{Pending: pendingSurvey}
	hold.survey(Witness{Mark{Counter: 1}, present}, present, map[Key]Voiding{appKey("waiting"): {[]string{VoidedOperation}, "uid"}})
	hold.Finding(appKey("accepted")).Released = &Release{By: "ada"}
	hold.Finding(appKey("resumed")).Released, hold.Finding(appKey("same")).Released = &Release{}, &Release{}
	hold.survey(Witness{Mark{Counter: 2}, intents("accepted=2 resumed=2 same=1 waiting=2 lost=1")}, present, nil)
	if got, want := summary(hold.Findings), "accepted:Matched/released lost:Lost resumed:Rewound same:Matched/released waiting:Rewound"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if f := hold.Finding(appKey("waiting")); f.Operation != "uid" || len(f.Voided) != 1 {
		t.Errorf("what was voided is forgotten: %+v", f)
	}
}

func TestNothingResumesOnNoWitness(t *testing.T) {
	hold := &Hold{ID: "h", Pending: pendingSurvey}
	if _, err := hold.release(nil, Release{By: "ada"}); err == nil || !hold.Holds(appKey("any")) {
		t.Errorf("a hold with no findings lets something go: %v", err)
	}
	hold.survey(Witness{}, intents("a=1"), nil)
	hold.take(map[Key]remark{appKey("a"): {hold: "h", resume: true}}, noon)
	if got := summary(hold.Findings); got != "a:Unsettled" {
		t.Errorf("got %s", got)
	}
}

func TestAppsResumeInBatches(t *testing.T) {
	all, remarks := map[Key]*Intent{}, map[Key]remark{}
	for i := range resumedPerSecond + 10 {
		all[appKey(fmt.Sprint(i))], remarks[appKey(fmt.Sprint(i))] = &Intent{}, remark{hold: "h", resume: true}
	}
	all[appKey("moved")], remarks[appKey("moved")] = &Intent{}, remark{hold: "h", why: "Git has moved"}
	all[appKey("outdated")], remarks[appKey("outdated")] = &Intent{}, remark{hold: "earlier", resume: true}
	hold := &Hold{ID: "h", Findings: Compare(all, all)}
	done, resumed, _ := hold.take(remarks, noon)
	if diff := cmp.Diff(map[State]int{Matched: 11, Unsettled: 1}, hold.Count()); diff != "" || resumed != resumedPerSecond || len(done) != resumed+2 {
		t.Errorf("%d resumed and %d are done with; held (-want +got):\n%s", resumed, len(done), diff)
	}
}

func TestANewRestoreKeepsWhatABackupHolds(t *testing.T) {
	old := &Hold{ID: "old", Epoch: 1, Findings: []Finding{{Key: appKey("a"), State: Restored}, {Key: appKey("b"), State: Rewound}}}
	if next := old.after(Hold{ID: "new", Epoch: 1, Pending: pendingSurvey}); next != nil {
		t.Errorf("the same restore is put on record twice: %+v", next)
	}
	next := old.after(Hold{ID: "new", Epoch: 2, Pending: pendingSurvey})
	next.survey(Witness{Mark{Counter: 1}, intents("a=1 b=2")}, intents("a=1 b=1"), nil)
	if got := summary(next.Findings); next.ID != "new" || got != "a:Restored b:Rewound" {
		t.Errorf("hold %s has %s", next.ID, got)
	}
}
