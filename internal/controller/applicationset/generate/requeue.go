package generate

import (
	"cmp"
	"time"

	"github.com/moorcd/moor/api/argo"
)

const (
	gitInterval  = 3 * time.Minute
	hostInterval = 30 * time.Minute
	yearSeconds  = 365 * 24 * 60 * 60
)

// requeueAfter is the shortest interval among the entries and their children. An interval of zero turns a
// generator's polling off.
func (o Options) requeueAfter(entries []argo.ApplicationSetGenerator) (shortest time.Duration) {
	consider := func(seconds *int64, interval time.Duration) {
		if seconds != nil {
			interval = time.Duration(min(max(*seconds, 0), yearSeconds)) * time.Second
		}
		if interval > 0 && (shortest == 0 || interval < shortest) {
			shortest = interval
		}
	}
	var visit func(entry *argo.ApplicationSetGenerator, depth int)
	visitAll := func(written []argo.ApplicationSetNestedGenerator, depth int) {
		// Running the generator reports the error.
		entries, _ := children("", written, depth)
		for _, entry := range entries {
			visit(entry, depth+1)
		}
	}
	visit = func(entry *argo.ApplicationSetGenerator, depth int) {
		if entry.Git != nil {
			consider(entry.Git.RequeueAfterSeconds, cmp.Or(o.RequeueAfter, gitInterval))
		}
		if entry.PullRequest != nil {
			consider(entry.PullRequest.RequeueAfterSeconds, hostInterval)
		}
		if entry.SCMProvider != nil {
			consider(entry.SCMProvider.RequeueAfterSeconds, hostInterval)
		}
		if entry.Plugin != nil {
			consider(entry.Plugin.RequeueAfterSeconds, hostInterval)
		}
		if entry.Matrix != nil {
			visitAll(entry.Matrix.Generators, depth)
		}
		if entry.Merge != nil {
			visitAll(entry.Merge.Generators, depth)
		}
	}
	for i := range entries {
		visit(&entries[i], 0)
	}
	return shortest
}
