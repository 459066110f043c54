package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/moorcd/moor/internal/guard"
)

func (e *Exam) restore(ctx context.Context, c Check) []Check {
	var hold *guard.Hold
	store, err := guard.NewStore(e.plane.Config, e.options.Namespace)
	if err == nil {
		hold, err = store.Hold(ctx)
	}
	if err != nil {
		return []Check{e.unread(c, err, Failed)}
	} else if !hold.Active() {
		return []Check{c.passes("nothing is held")}
	}
	cause := fmt.Sprintf("Moor has been on hold since %s: %s", hold.At.UTC().Format(time.RFC3339), hold.Detail)
	if hold.Pending != "" {
		return []Check{c.with(Failed, cause+"; everything is held: "+hold.Pending, remedy{"Once that is mended, this says what was rewound:", e.moor("recover")})}
	}
	held := 0
	for _, finding := range hold.Findings {
		if finding.Released == nil {
			held++
		}
	}
	// To accept unread is what the hold is there to prevent.
	return []Check{c.with(Failed, fmt.Sprintf("%s; apps and ApplicationSets that wait: %d", cause, held), remedy{
		"Read what would be done to each, and then release them with moor recover accept:", e.moor("recover"),
	})}
}

func (e *Exam) witness(ctx context.Context, c Check) []Check {
	var anchor *guard.Anchor
	store, err := guard.NewStore(e.plane.Config, e.options.Namespace)
	if err == nil {
		anchor, err = store.Anchor(ctx)
	}
	switch {
	case err != nil:
		return []Check{e.unread(c, err, Failed)}
	case anchor == nil:
		return []Check{c.with(Skipped, "no Moor has led yet", remedy{})}
	case anchor.Leader.Warning() == "":
		return []Check{c.passes("kept by " + anchor.Leader.Name)}
	}
	mend := remedy{"Set DIR to such a folder, and start Moor again:", e.runMoor() + ` --data-dir="${DIR:?}"`}
	if len(e.pods) > 0 {
		mend = e.change(&e.pods[0], "Mount a PersistentVolumeClaim at Moor's --data-dir")
	}
	return []Check{c.with(Warning, anchor.Leader.Warning(), mend)}
}
