package recovery

import (
	"testing"

	"github.com/moorcd/moor/internal/rpc"
)

func TestOnlyANameAcceptsWhatIsAboutToResume(t *testing.T) {
	items := []rpc.RecoveryItem{{State: "Rewound"}, {State: "Matched", Held: true}, {State: "Lost", Held: true}}
	if held, resuming := choose(items, false); len(held) != 1 || held[0].State != "Lost" || resuming != 1 {
		t.Errorf("--all accepts %+v and leaves %d", held, resuming)
	}
	if held, resuming := choose(items, true); len(held) != 2 || resuming != 0 {
		t.Errorf("names accept %+v and leave %d", held, resuming)
	}
}
