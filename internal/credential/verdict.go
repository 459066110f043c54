package credential

import (
	"cmp"
	"slices"
	"strings"
)

const failedSince = " and has failed since"

func (r *record) blame(stamp Stamp) string {
	text := stamp.say(r.Ref) + failedSince
	switch {
	case r.Gone && r.Role != "":
		return text + " (it was deleted, or lost its label)"
	case r.Gone:
		return text + " (it was deleted)"
	}
	return text
}

// Blame names the changes since which some targets have failed, the earliest first, or returns "".
func (l *Ledger) Blame(targets ...Target) string {
	var suspects []*record
	for _, target := range targets {
		if t := l.trials[target]; t != nil && t.Failed {
			for _, ref := range t.Suspects {
				suspects = append(suspects, l.records[ref])
			}
		}
	}
	slices.SortFunc(suspects, func(a, b *record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Name, b.Name)) })
	var texts []string
	for _, r := range slices.Compact(suspects) {
		texts = append(texts, r.blame(r.Stamp))
	}
	return strings.Join(texts, "; ")
}

// Verdict is how an object has fared since its last change.
type Verdict struct {
	Ref
	// Changed says when that was, and by whom.
	Changed string
	// Blame says when it was changed and that it has failed since, or is empty. Cause may be empty until it is tried again.
	Blame, Cause string
	// Pending says that something has yet to be tried, and Worked that something has worked.
	Pending, Worked bool
}

// Judge returns a verdict for each object, in order. Then it forgets those that are gone and are not missed.
func (l *Ledger) Judge(own Own) []Verdict {
	trials := map[Ref][]*trial{}
	for _, t := range l.sortedTrials() {
		for _, ref := range t.Suspects {
			trials[ref] = append(trials[ref], t)
		}
	}
	faults := own.faults(l.records)
	var verdicts []Verdict
	for _, r := range l.sortedRecords() {
		v := Verdict{Ref: r.Ref, Changed: r.say(r.Ref), Cause: r.fault, Worked: r.Worked}
		stamp, failed := r.Stamp, r.fault != ""
		for _, t := range trials[r.Ref] {
			v.Cause, v.Pending, failed = cmp.Or(v.Cause, t.cause), v.Pending || !t.Failed, failed || t.Failed
		}
		if found := faults[r.Ref]; len(found) > 0 {
			stamp, v.Cause = summarize(found)
			failed = true
		}
		if failed {
			v.Blame = r.blame(stamp)
		} else if r.Gone && len(trials[r.Ref]) == 0 {
			delete(l.records, r.Ref)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// summarize returns the earliest change among faults, and all their problems.
func summarize(faults []fault) (Stamp, string) {
	var problems []string
	for _, f := range faults {
		problems = append(problems, f.problem)
	}
	slices.Sort(problems)
	earliest := slices.MinFunc(faults, func(a, b fault) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.By, b.By)) })
	return earliest.Stamp, strings.Join(slices.Compact(problems), "; ")
}
