package gate

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

func windowsOf(t *testing.T, list ...string) Windows {
	t.Helper()
	project := &argo.AppProject{}
	project.Name = "shop"
	if err := yaml.UnmarshalStrict([]byte("[{"+strings.Join(list, "}, {")+"}]"), &project.Spec.SyncWindows); err != nil {
		t.Fatal(err)
	}
	return Limits{Project: project, Server: "https://prod.example.com", Name: "prod"}.Windows("web", "front")
}

func clock(t *testing.T, text string) time.Time {
	t.Helper()
	if text == "" {
		return time.Time{}
	}
	if !strings.Contains(text, " ") {
		text = "2026-03-02 " + text
	}
	parsed, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestWindowsDecide(t *testing.T) {
	const (
		nights  = `kind: deny, schedule: "0 22 * * *", duration: 8h, applications: ["*"]`
		lunch   = `kind: deny, schedule: "0 12 * * *", duration: 1h, applications: ["*"]`
		days    = `kind: allow, schedule: "0 9 * * *", duration: 8h, applications: ["*"]`
		evening = `kind: allow, schedule: "0 19 * * *", duration: 1h, applications: ["*"]`
		byHand  = ", manualSync: true"
		overrun = ", syncOverrun: true"
	)
	for name, test := range map[string]struct {
		windows      []string
		now, started string
		manual       bool
		want         string
	}{
		"before a deny":                   {windows: []string{nights}, now: "21:59"},
		"at its start":                    {windows: []string{nights}, now: "22:00", want: `forbids syncs during syncWindows[0] (deny at "0 22 * * *" UTC for 8h)`},
		"past midnight":                   {windows: []string{nights}, now: "05:59", want: "forbids"},
		"at its end":                      {windows: []string{nights}, now: "06:00"},
		"in an allow":                     {windows: []string{days, evening}, now: "10:00"},
		"outside all allows":              {windows: []string{days, evening}, now: "18:00", want: "permits syncs only during syncWindows[0]"},
		"a deny inside an allow":          {windows: []string{days, lunch}, now: "12:30", want: "forbids syncs during syncWindows[1]"},
		"by hand":                         {windows: []string{nights}, now: "23:00", manual: true, want: "forbids"},
		"by hand, with leave":             {windows: []string{nights + byHand}, now: "23:00", manual: true},
		"automatic, with leave for hands": {windows: []string{nights + byHand}, now: "23:00", want: "forbids"},
		"by hand, with leave of only one": {windows: []string{days + byHand, evening}, now: "18:00", manual: true, want: "only during"},
		"running into a deny":             {windows: []string{nights}, now: "22:10", started: "21:50", want: "forbids"},
		"overrunning into a deny":         {windows: []string{nights + overrun}, now: "22:10", started: "21:50"},
		"overrunning an allow":            {windows: []string{days + overrun}, now: "17:10", started: "16:50"},
		"begun when closed":               {windows: []string{nights + overrun}, now: "22:10", started: "22:05", want: "forbids"},
		"not begun":                       {windows: []string{lunch + overrun}, now: "12:10", want: "forbids"},
		"another zone, in winter":         {windows: []string{lunch + ", timeZone: Europe/Berlin"}, now: "11:30", want: "Europe/Berlin"},
		"another zone, in summer":         {windows: []string{lunch + ", timeZone: Europe/Berlin"}, now: "2026-07-01 11:30"},
		"a day that never comes":          {windows: []string{`kind: deny, schedule: "0 0 30 2 *", duration: 1h, applications: ["*"]`}, now: "10:00"},
		"a bad schedule":                  {windows: []string{days, `kind: deny, schedule: "TZ=UTC", duration: 1h, applications: [web]`}, now: "10:00", want: "syncWindows[1] of project shop is not valid: schedule"},
		"a bad duration":                  {windows: []string{`kind: deny, schedule: "0 0 * * *", duration: 1d, applications: [web]`}, now: "10:00", want: `duration "1d"`},
		"a bad kind":                      {windows: []string{`kind: Deny, schedule: "0 0 * * *", duration: 1h, applications: [web]`}, now: "10:00", want: `kind "Deny"`},
		"a bad zone":                      {windows: []string{nights + ", timeZone: Berlin"}, now: "10:00", want: `timeZone "Berlin"`},
		"a bad pattern":                   {windows: []string{`kind: deny, schedule: "0 0 * * *", duration: 1h, applications: ["[a"]`}, now: "10:00", want: `pattern "[a"`},
		"a bad window that is another's":  {windows: []string{`kind: deny, schedule: never, applications: [other]`}, now: "10:00"},
	} {
		got := windowsOf(t, test.windows...).Closed(clock(t, test.now), clock(t, test.started), test.manual)
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWindowsSelect(t *testing.T) {
	for selectors, want := range map[string]bool{
		`description: none`:                                          false,
		`andOperator: true`:                                          false,
		`applications: [w*]`:                                         true,
		`applications: [db], namespaces: [front]`:                    true,
		`clusters: [prod]`:                                           true,
		`clusters: ["https://*.example.com"]`:                        true,
		`clusters: [test], namespaces: [back, db]`:                   false,
		`andOperator: true, applications: [db], namespaces: [front]`: false,
		`andOperator: true, applications: [web], clusters: [prod]`:   true,
	} {
		closed := windowsOf(t, `kind: deny, schedule: "* * * * *", duration: 1h, `+selectors).Closed(clock(t, "10:00"), time.Time{}, false)
		if (closed != "") != want {
			t.Errorf("%s: got %q", selectors, closed)
		}
	}
}

func TestWindowsSayWhenTheyChange(t *testing.T) {
	ws := windowsOf(t, `kind: allow, schedule: "0 9 * * *", duration: 8h, applications: ["*"]`, `kind: deny, schedule: "0 12 * * *", duration: 1h, applications: ["*"]`)
	for now, want := range map[string]string{"08:00": "09:00", "09:00": "12:00", "12:30": "13:00", "13:00": "17:00", "17:00": "2026-03-03 09:00"} {
		if got := ws.Change(clock(t, now)); !got.Equal(clock(t, want)) {
			t.Errorf("at %s: got %s, want %s", now, got, want)
		}
	}
}
