package gate

import (
	"fmt"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

// Move is what is known of an automatic sync that takes one of an app's repositories from the last synced commit to another.
type Move struct {
	// Repository is a URL without a login.
	Repository string
	From, To   string
	// Back says that To is known to be an ancestor of From.
	Back bool
	// Edited says that the spec has named another revision since From was synced.
	Edited bool
	// Overtaken says that the spec's revision does not name To now.
	Overtaken bool
	// Forgotten says that the Git server has no commit From, and Unasked that it could not be asked.
	Forgotten, Unasked bool
	// Trace is set if only the destination knows of From.
	Trace *Trace
}

// Trace is an object that Moor has applied after the last sync that its app knows of.
type Trace struct {
	Object  manifest.Key
	Applied time.Time
}

// Objection says why a move needs approval, or "". Going back needs none if
// the spec was edited, or if a ref was moved back on a server that has lost nothing.
func (m Move) Objection() string {
	var why string
	switch {
	case !m.Back || m.Edited:
		return ""
	case m.Trace != nil:
		why = fmt.Sprintf("%s was applied at %s as it is in the later commit, by a sync that the app does not record; the Application may have been restored from a backup",
			m.Trace.Object, m.Trace.Applied.UTC().Format(time.RFC3339))
	case m.Overtaken:
		why = "the spec does not ask for that commit; the operation may be an old one"
	case m.Forgotten:
		why = "the Git server does not have the later commit, as it would after a force-push; it may have been restored, or be a stale mirror"
	case m.Unasked:
		why = "the Git server could not be asked whether that was a force-push"
	default:
		return ""
	}
	return fmt.Sprintf("this automatic sync would go back from commit %.12s of %s to its ancestor %.12s, and %s", m.From, m.Repository, m.To, why)
}
