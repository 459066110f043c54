package guard

import (
	"strings"
	"testing"
	"time"
)

// partlySettled returns an anchor that was rewound to a snapshot, and has that on record by a partial testimony.
func partlySettled(snapshot *Anchor) *Anchor {
	return settledBy(snapshot, Mark{Anchor: snapshot.ID}, "s")
}

func (h *Hold) amend(anchor *Anchor, mark Mark, witnessed, present map[Key]*Intent) int {
	findings := h.amended(&amendment{Testimony: Testimony{Witness: Witness{mark, witnessed}}, present: present}, anchor)
	h.put(findings)
	return len(findings)
}

func TestAPartialTestimonyProvesARestoreOnce(t *testing.T) {
	snapshot := led(nil, "aa")
	first, second := &Testimony{Witness: Witness{Mark: led(snapshot, "a").Mark()}, From: "agent one", Partial: true}, led(snapshot, "abb").Mark()
	if cause, detail := first.proof(led(snapshot, "xxxx")); cause != AnchorRewound || !strings.HasSuffix(detail, "from agent one") {
		t.Errorf("behind a blind leader it finds %q: %s", cause, detail)
	}
	settled := partlySettled(snapshot)
	if cause, _ := (&Testimony{Witness: Witness{Mark: second}, Partial: true}).proof(settled); cause != "" {
		t.Errorf("a second agent has the restore put on record again: %s", cause)
	}
	if cause, _ := Judge(first.Mark, settled); cause == "" {
		t.Error("a whole witness is not heard after a partial one")
	}
}

func TestAmendments(t *testing.T) {
	snapshot := led(nil, "aa")
	undone := led(snapshot, "aa").Mark()
	const present = "back=1 edited=1 other=1 same=1"
	accept := func(h *Hold) { _, _ = h.release(nil, Release{By: "ada"}) }
	for name, c := range map[string]struct {
		// whole is the witness of the survey, if that had one.
		whole  Witness
		before func(*Hold)
		mark   Mark
		want   string
	}{
		"first": {Witness{}, nil, undone, "back:CameBack edited:Rewound lost:Lost other:Unsettled same:Matched"},
		"after all was accepted unseen": {
			Witness{}, accept, undone, "back:CameBack edited:Rewound lost:Lost other:Unsettled/released same:Unsettled/released",
		},
		"from before the snapshot": {Witness{}, nil, snapshot.Mark(), "back:Unsettled edited:Unsettled other:Unsettled same:Matched"},
		"older than the hub's own": {
			Witness{led(snapshot, "aaa").Mark(), intents("back=1 edited=1 other=1 same=2")}, nil, undone, "back:Matched edited:Matched other:Matched same:Rewound",
		},
		"later than the hub's own": {
			Witness{led(snapshot, "a").Mark(), intents("back=1 edited=2 other=1 same=1")}, accept, undone,
			"back:CameBack edited:Rewound/released lost:Lost other:Matched/released same:Matched/released",
		},
		"after the record was deleted": {Witness{}, func(h *Hold) { *h = Hold{} }, undone, "back:CameBack edited:Rewound lost:Lost"},
	} {
		hold, anchor := &Hold{Epoch: 1, Pending: pendingSurvey}, partlySettled(snapshot)
		if hold.survey(c.whole, intents(present), nil); c.whole.Mark.Counter > 0 {
			anchor = settledBy(snapshot, c.whole.Mark, "s")
		}
		if c.before != nil {
			c.before(hold)
		}
		witnessed, own := intents("edited=2 lost=1 same=1"), intents("back=1 edited=1 same=1")
		if hold.amend(anchor, c.mark, witnessed, own); summary(hold.Findings) != c.want {
			t.Errorf("%s: got %s, want %s", name, summary(hold.Findings), c.want)
		}
		if accept(hold); hold.amend(anchor, c.mark, witnessed, own) > 0 {
			t.Errorf("%s: heard again, it takes an acceptance back: %s", name, summary(hold.Findings))
		}
	}
}

func TestARemarkFromBeforeAnAmendmentReleasesNothing(t *testing.T) {
	snapshot, present := led(nil, "aa"), intents("a=1")
	hold := &Hold{ID: "h", Epoch: 1}
	hold.survey(Witness{led(snapshot, "a").Mark(), present}, present, nil)
	before := &Hold{ID: "h", Witnessed: hold.Witnessed, Findings: Compare(present, present)}
	hold.amend(settledBy(snapshot, hold.Witnessed, "s"), led(snapshot, "aa").Mark(), intents("a=2"), present)
	hold.take(map[Key]remark{appKey("a"): {hold: "h", witnessed: hold.Witnessed.Counter, resume: true}}, noon)
	if got := summary(hold.Findings); got != "a:Rewound" || !hold.Alters(before, appKey("a")) {
		t.Errorf("got %s", got)
	}
}

func TestABackupThatWasAcceptedIsNotHeldAgainByAnOlderTestimony(t *testing.T) {
	for vouched, want := range map[time.Time]string{noon.Add(-time.Hour): "a:Restored/released", noon.Add(time.Hour): "a:Unsettled"} {
		old := &Hold{Cause: BackupRestored, At: noon, Findings: []Finding{{Key: appKey("a"), State: Restored, Released: &Release{By: "ada"}}}}
		next := old.after(Hold{Epoch: 1, Pending: pendingSurvey, Witnessed: Mark{At: vouched}})
		if next.survey(Witness{}, intents("a=1"), nil); summary(next.Findings) != want {
			t.Errorf("with a testimony of %s: got %s, want %s", vouched, summary(next.Findings), want)
		}
	}
}

func TestWhatABorrowedWitnessMakesUpFor(t *testing.T) {
	anchor := led(nil, "aa")
	earlier := Witness{Mark: anchor.Mark()}
	for name, c := range map[string]struct {
		Testimony
		want string
	}{
		"in time": {Testimony{Witness: earlier}, ""},
		"late":    {Testimony{Witness: earlier, late: true}, "only later changes cannot be proved"},
		"partial": {Testimony{Witness: earlier, Partial: true}, "before then cannot be proved"},
		"its own": {Testimony{Witness: Witness{Mark: led(anchor, "b").Mark()}}, "before then cannot be proved"},
	} {
		m := NewMemory("replica")
		if err := m.recall(anchor, noon); err != nil {
			t.Fatal(err)
		}
		if err := m.keep(led(anchor, "b").Mark(), nil); err != nil {
			t.Fatal(err)
		}
		m.heard(&c.Testimony)
		if got := m.leader(noon).Warning(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: the warning is %q, want %q", name, got, c.want)
		}
	}
}
