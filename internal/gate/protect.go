package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const liftProtection = `To lift that, first sync a commit that only sets the annotation ` + manifest.Protect + ` to "false"`

// protects says why a step would harm a protected object, or nil. The live object counts
// as well as Git, so that the commit which deletes an object cannot also lift its protection.
func (r *Rules) protects(s *plan.Step) error {
	if s.Live == nil || s.Live.Deleting {
		return nil
	}
	live, inGit := s.Live.Marks.Protected(), s.Desired != nil && s.Desired.Marks.Protected()
	deletes := s.Removes() || slices.ContainsFunc(s.Requests, manifest.Request.Deletes)
	switch inside, holds := r.Sheltered[s.Name]; {
	case (live || inGit) && (s.Verb == plan.Replace || s.Verb == plan.Recreate):
		return fmt.Errorf("it is protected, and is not replaced. %s", liftProtection)
	case live && deletes:
		return fmt.Errorf("it is protected, and is not deleted. %s", liftProtection)
	case deletes && holds && s.GroupKind() == manifest.NamespaceKind:
		return fmt.Errorf("it holds %s, which is protected. %s, or set that by hand if the object is not in Git", inside, liftProtection)
	case live && !inGit && s.Applies() && r.Uncommitted:
		return errors.New("it is protected, and only a commit can lift that")
	}
	return nil
}
