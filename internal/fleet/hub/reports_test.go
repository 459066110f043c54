package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/fleet/wire"
)

func assignedByUID(_ string, uid types.UID) bool { return uid != "" }

func TestReportsBuildOnEachOther(t *testing.T) {
	var k reports
	apps := func(names ...string) (list []wire.AppReport) {
		for _, name := range names {
			list = append(list, wire.AppReport{Name: name})
		}
		return list
	}
	for i, step := range []struct {
		report wire.Report
		want   string
	}{
		{wire.Report{Base: "of another term", Apps: apps("x")}, "false [] [] false"},
		{wire.Report{Apps: apps("a"), More: true}, "true [a] [a] false"},
		{wire.Report{Base: "1", Apps: apps("b", "Not/AName")}, "true [b] [a b] true"},
		{wire.Report{Base: "2", Gone: []string{"a", "never"}}, "true [a] [b] true"},
		// Its answer was lost, so it comes again.
		{wire.Report{Base: "2", Gone: []string{"a", "b"}}, "false [] [b] true"},
		{wire.Report{Apps: apps("c")}, "true [c] [c] true"},
	} {
		changed, ok := k.take(&step.report, fmt.Sprint(i), assignedByUID)
		if got := fmt.Sprint(ok, changed, slices.Sorted(maps.Keys(k.entries)), k.whole); got != step.want {
			t.Fatalf("step %d: got %s, want %s", i, got, step.want)
		}
	}
}

func TestLocalAppsAreBoundedAndCrowdOutNoAssignedOne(t *testing.T) {
	for size, want := range map[int]int{0: maxLocal, 1<<20 - 1000: 16} {
		var k reports
		report := wire.Report{}
		for i := range want + 3 {
			app := wire.AppReport{Name: fmt.Sprint("app-", i)}
			app.Status.Health.Message = strings.Repeat("x", size)
			report.Apps = append(report.Apps, app)
		}
		report.Apps = append(report.Apps, wire.AppReport{Name: "web", UID: "u1"})
		if k.take(&report, "1", assignedByUID); len(k.entries) != want+1 || k.entries["web"] == nil || !k.dropped {
			t.Errorf("with %d bytes each, %d are kept", size, len(k.entries))
		}
		if k.take(&wire.Report{Base: "1", Gone: []string{"app-0"}, Apps: report.Apps[want : want+1]}, "2", assignedByUID); k.entries[report.Apps[want].Name] == nil {
			t.Errorf("with %d bytes each, one that has gone leaves no room", size)
		}
	}
}
