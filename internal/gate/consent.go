package gate

import (
	"encoding/hex"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/plan"
)

const (
	// shown bounds the lists of a hold that are for people.
	shown = 200
	// fingerprintBytes of a step's digest are stored.
	fingerprintBytes = 12
)

// Request is a plan that a person must approve.
type Request struct {
	Plan *plan.Plan
	// Pending says which of its steps are still to run.
	Pending func(*plan.Step) bool
	// Key is that of the digests.
	Key     []byte
	Reasons []Objection
	// For names the operation or deletion. Begun says that it has written, so that the plan is what is left of a larger one.
	For   string
	Begun bool
}

// Consent weighs an approval against a plan. It returns the record to keep, which is the one that
// was passed in unless the plan has changed, and whether the approval is for that record.
func Consent(hold *moor.PlanHold, approval *moor.Approval, r Request, now time.Time) (*moor.PlanHold, bool) {
	digest := r.Plan.Digest(r.Key).String()
	approves := func(hold *moor.PlanHold) bool { return approval != nil && approval.Digest == hold.Digest }
	if hold != nil && hold.For == r.For && (hold.Digest == digest || r.Begun && approves(hold) && r.within(hold)) {
		return hold, approves(hold)
	}
	hold = &moor.PlanHold{For: r.For, Digest: digest, ListedAt: metav1.NewTime(now.Truncate(time.Second))}
	for _, reason := range r.Reasons[:min(len(r.Reasons), shown)] {
		hold.Reasons = append(hold.Reasons, reason.String())
	}
	for _, s := range r.writes() {
		if hold.Fingerprints = append(hold.Fingerprints, r.fingerprint(s)); s.Verb == plan.Recreate {
			hold.Fingerprints = append(hold.Fingerprints, recreation(s))
		}
		if len(hold.Steps) < shown {
			hold.Steps = append(hold.Steps, string(s.Verb)+" "+s.String())
		}
	}
	return hold, approves(hold)
}

// writes returns the steps that are still to change something.
func (r Request) writes() []*plan.Step {
	return slices.DeleteFunc(slices.Clone(r.Plan.Steps), func(s *plan.Step) bool {
		return !r.Pending(s) || !s.Applies() && (len(s.Requests) == 0 || s.Live.Deleting)
	})
}

func (r Request) fingerprint(s *plan.Step) string {
	digest := s.Digest(r.Key)
	return hex.EncodeToString(digest[:fingerprintBytes])
}

// recreation stands for the second half of a step that deletes an object and creates it again, which is a step of a later plan.
func recreation(s *plan.Step) string { return string(s.Phase) + " " + s.Group + "/" + s.String() }

// within reports whether all that is left to do was in the plan that a hold records.
func (r Request) within(hold *moor.PlanHold) bool {
	recorded := make(map[string]bool, len(hold.Fingerprints))
	for _, fingerprint := range hold.Fingerprints {
		recorded[fingerprint] = true
	}
	return !slices.ContainsFunc(r.writes(), func(s *plan.Step) bool {
		secondHalf := s.Verb == plan.Create || s.Verb == plan.Recreate && s.Live.Deleting
		return !recorded[r.fingerprint(s)] && (!secondHalf || !recorded[recreation(s)])
	})
}
