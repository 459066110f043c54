package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func TestNext(t *testing.T) {
	leftOver := hooks("2", 2, "Job h hook=PreSync")
	leftOver[0].Live = liveOf(hooks("1", 1, "Job h hook=PreSync")[0].Desired)
	for _, c := range []struct {
		name   string
		option string
		items  items
		want   string
	}{
		{"the last wave is not waited for", "", items{missing("Deployment a"), missing("Deployment bad sync-wave=1")}, "create a, wait, create bad, succeeded"},
		{"unless a hook follows", "", append(hooks("1", 1, "Job h hook=PostSync", "Job f hook=SyncFail"), missing("Deployment a")),
			"create a, wait, create h PostSync, wait, succeeded"},
		{"a degraded wave ends it", "", append(hooks("1", 1, "Job h hook=PostSync", "Job f hook=SyncFail"), missing("Deployment bad"), extra("Secret x sync-wave=1")),
			"create bad, wait, create f SyncFail, wait, failed"},
		{"so does a failed hook", "", append(hooks("1", 1, "Job bad hook=PreSync"), missing("Secret a"), extra("Secret x")), "create bad PreSync, wait, failed"},
		{"an old hook goes first", "", leftOver, "recreate h PreSync, wait, create h PreSync, wait, succeeded"},
		{"one hook in two phases", "", hooks("1", 1, "Job h hook=PreSync,PostSync"),
			"create h PreSync, wait, recreate h PostSync, wait, create h PostSync, wait, succeeded"},
		{"a wave waits for the prunes before it", "", items{extra("Secret a"), extra("Secret b sync-wave=1")}, "prune b, wait, prune a, succeeded"},
		{"a changed Job is made anew", "", items{drifted("Job a sync-options=Force=true,Replace=true")}, "recreate a, wait, create a, succeeded"},
		{"and so is an unchanged one", "", items{synced("Job a sync-options=Force=true,Replace=true")}, "recreate a, wait, create a, succeeded"},
		{"ApplyOutOfSyncOnly waits for what it wrote", "ApplyOutOfSyncOnly=true", items{drifted("Deployment bad"), missing("Secret a sync-wave=1")}, "update bad, wait, failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(plan.Options{Prune: true, Sync: manifest.Options{c.option}}, c.items...)
			if got := strings.Join(w.sync(t), ", "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func randomApp(r *rand.Rand) (app items) {
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	for i := range 1 + r.IntN(8) {
		name := fmt.Sprint(pick("bad", "a", "a", "a", "a", "a", "a", "a"), i, " sync-wave=", r.IntN(3)-1)
		if r.IntN(3) > 0 {
			app = append(app, []func(string) *plan.Item{missing, synced, drifted, extra}[r.IntN(4)](pick("Secret ", "Deployment ")+name))
			continue
		}
		text := pick("Job ", "Job ", "ConfigMap ") + name + " hook=" + pick("PreSync", "Sync", "PostSync", "SyncFail", "PreSync,PostSync")
		instances := hooks("2", 2, text)
		if r.IntN(2) == 0 {
			instances[0].Live = liveOf(hooks("1", 1, text)[0].Desired)
		}
		app = append(app, instances...)
	}
	return app
}

func TestRestartsChangeNothing(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(400) {
		run := func(restart func() bool) []string {
			w := newWorld(plan.Options{Prune: true}, randomApp(rand.New(rand.NewPCG(9, seed)))...)
			w.restart = restart
			return slices.DeleteFunc(w.sync(t), func(line string) bool { return line == "wait" })
		}
		r := rand.New(rand.NewPCG(10, seed))
		calm, troubled := run(func() bool { return false }), run(func() bool { return r.IntN(2) == 0 })
		outcomes[calm[len(calm)-1]]++
		// Objects of one batch have no order.
		sorted := slices.Sorted(slices.Values(calm))
		if !slices.Equal(sorted, slices.Sorted(slices.Values(troubled))) || len(slices.Compact(sorted)) != len(calm) {
			t.Errorf("seed %d: each write must be made once\nwithout restarts: %q\nwith restarts:    %q", seed, calm, troubled)
		}
	}
	if outcomes["failed"] == 0 || outcomes["succeeded"] == 0 {
		t.Errorf("the outcomes are %v", outcomes)
	}
}
