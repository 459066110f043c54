package agent

import (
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
