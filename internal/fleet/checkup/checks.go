package checkup

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/version"
)

// ownChecks are in the order of the list: what is further up may explain what follows. Each term has new ones.
func (a *Agent) ownChecks() []check {
	permissions := &exam{
		sign: func() uint64 { refusals, _ := a.options.Traffic.counts(); return refusals },
		run:  func(ctx context.Context) Finding { return ofDoctor(a.doctor(ctx, "permissions"), false) },
	}
	crds := &exam{every: time.Hour, sign: func() uint64 { _, misses := a.options.Traffic.counts(); return misses }, run: a.crds}
	disk := &exam{every: 10 * time.Minute, run: func(ctx context.Context) Finding { return ofDoctor(a.doctor(ctx, "disk"), true) }}
	var ofServer, ofHub Finding
	return []check{
		{linkCheck, func(context.Context) Finding { return a.link() }, true},
		{"api-server", func(context.Context) Finding { return a.apiServer() }, true},
		{"permissions", func(ctx context.Context) Finding {
			if own := permissions.judge(ctx); a.plane.Ready() != nil || own.gravity() >= failing {
				return own
			}
			return gravest(append(a.refusedApps(), permissions.found)...)
		}, true},
		{"crds", crds.judge, true},
		{"settings", func(context.Context) Finding { return a.settings() }, true},
		{"repositories", func(context.Context) Finding { return a.repositories() }, false},
		{"data-folder", disk.judge, true},
		{"rival", a.rival(), true},
		{"restore", func(context.Context) Finding { return judgeHold(a.plane.RestoreHold(), a.plane.Namespace) }, true},
		{"version", func(context.Context) Finding { return judgeVersion(a.client.State(), version.Moor()) }, true},
		{clockCheck, func(context.Context) Finding {
			ofServer = judgeClock(a.options.Traffic.lastReading().ahead(time.Now()), "the API server's", ofServer)
			ofHub = judgeClock(a.hubClock.ahead(time.Now()), "the hub's", ofHub)
			return gravest(ofServer, ofHub)
		}, true},
	}
}

const (
	linkCheck  = "link"
	clockCheck = "clock"
)

func (a *Agent) link() Finding {
	state := a.client.State()
	if !state.Connected && state.Fault == nil && a.plane.Ready() != nil {
		return Fail("the agent does not connect before it can read its settings and apps", "Mend what the checks below name.")
	}
	return judgeLink(state, time.Now())
}

func (a *Agent) apiServer() Finding {
	if err := a.plane.Ready(); err != nil && a.plane.Current() != nil {
		return Fail("nothing is synced, since "+err.Error(), "Mend what the checks of permissions and CRDs name.")
	}
	return a.options.Traffic.judge(time.Now())
}

var badKey = regexp.MustCompile(`(?m)(?:^|: )ConfigMap ([-a-z]+): ([-._a-zA-Z0-9]+): `)

func (a *Agent) settings() Finding {
	current := a.plane.Current()
	if current == nil {
		return judgeSettings(a.plane.Ready(), "nothing is synced", a.plane.Namespace)
	}
	return judgeSettings(current.Problem, "the last valid settings are in use, with their allow-list", a.plane.Namespace)
}

// judgeSettings names only keys: the problem quotes values, which stay in the agent's cluster.
func judgeSettings(problem error, effect, namespace string) Finding {
	if problem == nil {
		return Pass()
	}
	var keys []string
	for _, m := range badKey.FindAllStringSubmatch(problem.Error(), -1) {
		keys = append(keys, m[2]+" in "+m[1])
	}
	slices.Sort(keys)
	cause := "the settings cannot be read"
	if len(keys) > 0 {
		cause = "not valid: " + strings.Join(slices.Compact(keys), ", ")
	}
	return Fail(cause+"; "+effect, "In the agent's cluster, this says what is wrong: moor doctor -n "+namespace+" --only settings")
}

func judgeHold(hold *guard.Hold, namespace string) Finding {
	if !hold.Active() {
		return Pass()
	}
	held := 0
	for _, count := range hold.Count() {
		held += count
	}
	what := fmt.Sprintf("apps and ApplicationSets that wait: %d", held)
	if hold.Pending != "" {
		what = "everything waits: " + hold.Pending
	}
	return Fail(fmt.Sprintf("the agent has been on hold since %s: %s; %s", hold.At.UTC().Format(time.RFC3339), hold.Detail, what),
		"In the agent's cluster, read what would be done to each, and then release them with moor recover accept: moor recover --core --control-namespace "+namespace)
}
