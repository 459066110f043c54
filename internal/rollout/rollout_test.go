package rollout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/gate"
)

var wanted = "sha256:" + strings.Repeat("ab", 32)

func TestOnlyADigestNamesAnImage(t *testing.T) {
	for _, image := range []string{wanted, " " + wanted + "\n", "example.com/moor@" + wanted, "example.com:5000/moor:v1@" + wanted} {
		if digest, err := ParseDigest(image); digest != wanted {
			t.Errorf("%q gives %q, %v", image, digest, err)
		}
	}
	for _, image := range []string{"", "example.com/moor:v1", wanted[:70], wanted + "0", strings.ToUpper(wanted), wanted[7:], "example.com/moor:" + wanted, "https://me:hunter2@example.com/moor"} {
		if digest, err := ParseDigest(image); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %q, %v", image, digest, err)
		}
	}
}

func TestSupportedVersions(t *testing.T) {
	for _, c := range []struct{ image, running, hub, refusal string }{
		{"v1.4.0", "v1.2.0", "v1.4.0", ""},
		{"1.2.1", "v1.2.0", "v1.4.3", ""},
		{"v1.4.0", "v1.4.0", "v1.4.0+dirty", ""},
		{"v2.0.0", "v1.9.0", "v2.0.0", ""},
		{"v0.0.0-20260102000000-bbb", "v0.0.0-20260101000000-ccc", "v0.0.0-20260103000000-aaa", ""},
		{"v1.4.1", "v1.2.0", "v1.4.0", "upgrade the hub first"},
		{"v1.4.0", "v1.2.0", "v1.4.0-rc.1", "upgrade the hub first"},
		{"v1.1.9", "v1.1.0", "v1.4.0", "supports only"},
		{"v1.9.1", "v1.9.0", "v2.0.0", "supports only"},
		{"v1.3.0", "v1.3.1", "v1.4.0", "cannot downgrade"},
		{"latest", "v1.3.1", "v1.4.0", `the image, "latest"`},
		{"v1.4.0", "v1.3.1", "", "of the hub"},
	} {
		if err := Supported(c.image, c.running, c.hub); (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

// agentOf reads "NAME STATE IMAGE [PHASE MINUTES-AGO]". The name begins with the environment, and the image is old or new.
func agentOf(text string, now time.Time) *moor.Agent {
	var name, state, image, phase string
	var minutes int
	_, _ = fmt.Sscan(text, &name, &state, &image, &phase, &minutes)
	agent := &moor.Agent{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: moor.AgentSpec{Environment: strings.TrimRight(name, "0123456789")}}
	if agent.Status.State = moor.AgentState(state); image == "new" {
		agent.Status.ImageDigest = wanted
	}
	if since := now.Add(-time.Duration(minutes) * time.Minute); phase != "" {
		agent.Status.Upgrade = &moor.AgentUpgrade{Digest: wanted, Phase: moor.UpgradePhase(phase), Since: metav1.NewTime(since), Until: metav1.NewTime(since.Add(time.Hour))}
	}
	return agent
}

func TestOneEnvironmentAfterAnother(t *testing.T) {
	window, err := gate.ParsePeriod("0 2 * * *", "3h", "")
	if err != nil {
		t.Fatal(err)
	}
	plan := Plan{Environments: []string{"dev", "prod"}, Digest: wanted, Window: window, Pause: time.Hour, AtOnce: 2}
	const waiting = "prod1 Connected old"
	for name, c := range map[string]struct {
		hour   int
		agents []string
		asked  []string
		why    string
	}{
		"the first goes first":        {3, []string{waiting, "dev2 Connected old", "dev1 Connected old", "dev3 Connected old"}, []string{"dev1", "dev2"}, "upgrading dev1, dev2 in dev"},
		"those under way count":       {3, []string{"dev1 Connected old Rolling 1", "dev2 Connected old", "dev3 Connected old"}, []string{"dev2"}, "dev1, dev2"},
		"the next waits for the last": {3, []string{waiting, "dev1 Connected old Asked 1"}, nil, "upgrading dev1"},
		"outside the window":          {5, []string{"dev1 Connected old"}, nil, "opens at 2026-03-03T02:00:00Z"},
		"one that lapsed is asked":    {3, []string{"dev1 Connected old Asked 61"}, []string{"dev1"}, "dev1"},
		"during the pause":            {3, []string{waiting, "dev1 Connected new Done 90", "dev2 Connected new Done 20"}, nil, "until 2026-03-02T03:40:00Z"},
		"after the pause":             {3, []string{waiting, "dev1 Connected new Done 61"}, []string{"prod1"}, "in prod"},
		"a failure halts its own too": {3, []string{waiting, "dev1 Connected old Failed 90", "dev2 Connected old"}, nil, "halted in dev"},
		"a refusal halts":             {3, []string{waiting, "dev1 Connected old Refused 90"}, nil, "moor agent upgrade dev1"},
		"mended by hand":              {3, []string{waiting, "dev1 Connected new Failed 90"}, []string{"prod1"}, "in prod"},
		"silent after its upgrade":    {3, []string{waiting, "dev1 Disconnected new Done 90"}, nil, "for dev1 to connect"},
		"silent beside one that is":   {3, []string{"dev1 Disconnected old", "dev2 Connected old"}, []string{"dev2"}, "dev2"},
		"others do not count":         {3, []string{"test1 Connected old", "dev1 Revoked old", "dev2 Pending old", "prod1 Connected new Done 1"}, nil, "done"},
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Date(2026, 3, 2, c.hour, 0, 0, 0, time.UTC)
			var agents []*moor.Agent
			for _, text := range c.agents {
				agents = append(agents, agentOf(text, now))
			}
			turn := plan.Next(agents, now)
			if !slices.Equal(turn.Agents, c.asked) || !strings.Contains(turn.Why, c.why) || len(c.asked) > 0 && turn.Until.Hour() != 5 {
				t.Errorf("the turn is %+v", turn)
			}
			if off := (Plan{}).Next(agents, now); len(off.Agents) > 0 {
				t.Errorf("with no plan, the turn is %+v", off)
			}
		})
	}
}
