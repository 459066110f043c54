package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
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

func (s *story) anchorMark(store *guard.Store) guard.Mark {
	s.Helper()
	anchor, err := store.Anchor(s.Context())
	s.must(err)
	return anchor.Mark()
}

// witnessOf returns the counter of an anchor as a replica has it on disk, or 0.
func (s *story) witnessOf(moor *sandbox.Moor, anchor string) uint64 {
	s.Helper()
	// With no server's address, the file is found by its anchor.
	witness, err := guard.NewFile(moor.DataDir, "", s.control).Recall(anchor)
	s.must(err)
	return witness.Mark.Counter
}

// outwaitWitness returns when the leader's witness has all that happened before the call. The anchor's next rise may
// have been under way already, so it takes the one after. That is witnessed only after etcd has it, and before a third.
func (s *story) outwaitWitness() {
	s.Helper()
	store := s.guardStore()
	start := s.anchorMark(store).Counter
	s.eventually("the anchor's second rise is witnessed", func() bool {
		now := s.anchorMark(store)
		return now.Counter >= start+3 || now.Counter == start+2 && s.witnessOf(s.replicas[0], now.Anchor) >= now.Counter
	})
}
