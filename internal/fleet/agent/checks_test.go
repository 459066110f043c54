package agent

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/controller"
)

func TestChecksOfArgoCDsParts(t *testing.T) {
	seen := (*sighting)(nil).next([]controller.Part{
		{Component: controller.ApplicationController, Workload: "statefulset/a", Replicas: 1, Ready: 1},
		{Component: controller.RepoServer, Workload: "deployment/r", Replicas: 0},
		{Component: controller.Redis, Workload: "statefulset/ha", Replicas: 3, Ready: 2},
		{Component: controller.Redis, Workload: "deployment/haproxy", Replicas: 3, Ready: 3},
		{Component: "server", Workload: "deployment/s", Replicas: 1},
	}, nil)
	for component, want := range map[string]string{
		controller.ApplicationController: "{Pass", controller.RepoServer: "{Fail deployment/r is scaled to zero",
		controller.Redis: "{Warn statefulset/ha has 2 of 3", "server": "{Warn deployment/s has 0 of 1", "dex-server": "{  }",
	} {
		if got := fmt.Sprint(seen.judge(component, "argocd")); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s", component, got)
		}
	}
	if got := fmt.Sprint(seen.next(nil, nil).judge(controller.ApplicationController, "argocd")); !strings.HasPrefix(got, "{Fail no workload") {
		t.Errorf("with no Argo CD: %s", got)
	}
	restarting := seen.next([]controller.Part{{Component: controller.ApplicationController, Replicas: 1}}, nil)
	if down := restarting.next([]controller.Part{{Component: controller.ApplicationController}}, nil); !restarting.syncs || !restarting.stopped || down.syncs {
		t.Errorf("restarting: %+v; scaled down: %+v", restarting, down)
	}
}

func TestWhenNothingReconciles(t *testing.T) {
	part := func(component string, replicas, ready int32) []controller.Part {
		return []controller.Part{{Component: component, Replicas: replicas, Ready: ready}}
	}
	const apps, sets = controller.ApplicationController, controller.SetController
	var seen *sighting
	for i, step := range []struct {
		parts           []controller.Part
		err             error
		attached, alone bool
	}{
		{nil, nil, true, false},
		{nil, errors.New("forbidden"), false, true},
		{part(apps, 1, 0), nil, true, false},
		{append(part(apps, 1, 1), part(sets, 1, 1)...), nil, false, false},
		{part(sets, 1, 1), nil, true, true},
		// Each restarts, and is then scaled down.
		{part(sets, 1, 0), nil, true, true},
		{part(sets, 0, 0), nil, true, false},
		{part(apps, 1, 1), nil, false, false},
		{part(apps, 1, 0), nil, true, true},
		{part(apps, 0, 0), nil, true, false},
	} {
		if seen = seen.next(step.parts, step.err); (seen.unattended(true) != "") != step.attached || (seen.unattended(false) != "") != step.alone {
			t.Errorf("step %d: attached %q, otherwise %q", i, seen.unattended(true), seen.unattended(false))
		}
	}
}
