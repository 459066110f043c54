package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
)

var hookSuffix = regexp.MustCompile(`-hook-.*`)

// findings sums up each item of a report, under the last word of its name.
func (s *story) findings(r *rpc.Recovery) map[string]string {
	lines := map[string]string{}
	for _, item := range r.Items {
		line := item.State + " held"
		if !item.Held {
			line = item.State + " released by " + cmp.Or(item.AcceptedBy, "itself")
		}
		for _, voided := range item.Voided {
			line += ", voided " + voided
		}
		if item.Effect != nil {
			for _, deletion := range item.Effect.Deletions {
				name := hookSuffix.ReplaceAllString(strings.TrimPrefix(deletion.Name, s.name+"-"), "-hook")
				line += fmt.Sprintf(", deletes %s/%s", deletion.Kind, name)
			}
			if item.Effect.Unknown != "" {
				line += ", unknown: " + item.Effect.Unknown
			}
		}
		lines[cmp.Or(strings.TrimPrefix(strings.TrimPrefix(item.Name, s.name), "-"), item.Kind)] = line
	}
	return lines
}

func (s *story) guardStore() *guard.Store {
	s.Helper()
	store, err := guard.NewStore(s.cluster.Config, s.control)
	s.must(err)
	return store
}

// lastHold returns the record of the last restore, or nil.
func (s *story) lastHold() *guard.Hold {
	s.Helper()
	hold, err := s.guardStore().Hold(s.Context())
	s.must(err)
	return hold
}

// outwaitWitness returns when the leader's witness has all that happened before the call: the anchor has risen, and
// has risen again, which it does only after that was witnessed.
func (s *story) outwaitWitness() {
	s.Helper()
	store := s.guardStore()
	counter := func() uint64 {
		anchor, err := store.Anchor(s.Context())
		s.must(err)
		return anchor.Mark().Counter
	}
	start := counter()
	s.eventually("the anchor has risen twice", func() bool { return counter() >= start+2 })
}
