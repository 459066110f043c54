package install

import (
	"strings"
	"testing"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestHistory(t *testing.T) {
	now := time.Now()
	var h history
	for i, status := range []common.Status{common.StatusSuperseded, common.StatusDeployed, common.StatusFailed, common.StatusPendingUpgrade} {
		h = append(h, &record{Release: &release.Release{Version: i + 1, Info: &release.Info{Status: status, LastDeployed: now}}, secret: &unstructured.Unstructured{}})
	}
	if h.deployed().Version != 2 || len(h.standing()) != 3 || h.nextRevision() != 5 {
		t.Errorf("revision %d is deployed, %d stand, and the next is %d", h.deployed().Version, len(h.standing()), h.nextRevision())
	}
	if err := h.idle(now.Add(time.Minute)); err == nil || !strings.Contains(err.Error(), "another command is at work") {
		t.Errorf("beside another command: %v", err)
	}
	if err := h.idle(now.Add(abandoned)); err != nil {
		t.Errorf("after one that was killed: %v", err)
	}
}

func TestNewerThan(t *testing.T) {
	own := &chart.Metadata{Version: "0.2.0", AppVersion: "v1.9.0"}
	for _, c := range []struct {
		chart, program string
		newer          bool
	}{{"0.2.0", "", false}, {"0.1.0", "v1.8.0", false}, {"0.2.0", "v1.9.0", false}, {"0.2.0", "v0.0.0-dev", false}, {"0.10.0", "", true}, {"0.2.0", "v1.10.0", true}} {
		if got := newerThan(&chart.Metadata{Version: c.chart, AppVersion: c.program}, own); (got != "") != c.newer {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
