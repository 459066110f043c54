package gate

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/plan"
)

// clockSkew is how far the approver's clock may be ahead of Moor's.
const clockSkew = 5 * time.Second

// Approval is the state of the deletions that wait for a person.
type Approval struct {
	// Hold is the record to keep. It is the one that was passed in unless it had to change.
	Hold *moor.DeletionHold
	// Approved holds the objects that may go.
	Approved map[types.UID]bool
	// Remark says why the annotation does not count, if it is set.
	Remark string
}

// Approve weighs the deletion-approved annotation against the deletions that
// need it. An approval covers only what was listed when it was given, so a new
// deletion starts a new list, for which the annotation's present value is spent.
func Approve(hold *moor.DeletionHold, guarded []*plan.Step, annotation string, now time.Time) Approval {
	listed := map[types.UID]bool{}
	if hold != nil {
		for _, d := range hold.Deletions {
			listed[d.UID] = true
		}
	}
	if hold == nil || slices.ContainsFunc(guarded, func(s *plan.Step) bool { return !listed[s.Live.UID] }) {
		hold = &moor.DeletionHold{ListedAt: metav1.NewTime(now.Truncate(time.Second)), SpentApproval: annotation}
		for _, s := range guarded {
			hold.Deletions = append(hold.Deletions, moor.Deletion{Group: s.Group, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name, UID: s.Live.UID})
		}
	}
	a := Approval{Hold: hold}
	given, err := time.Parse(time.RFC3339, annotation)
	switch {
	case annotation == "":
	case err != nil:
		a.Remark = fmt.Sprintf("%q is not an RFC 3339 time", annotation)
	case given.After(now.Add(clockSkew)):
		a.Remark = annotation + " is in the future, and is refused"
		if hold.SpentApproval != annotation {
			// Or it would come true by waiting.
			a.Hold = hold.DeepCopy()
			a.Hold.SpentApproval = annotation
		}
	case annotation == hold.SpentApproval || given.Before(hold.ListedAt.Time):
		a.Remark = annotation + " was set before these deletions were listed, or ahead of its time"
	default:
		a.Approved = listed
	}
	return a
}
