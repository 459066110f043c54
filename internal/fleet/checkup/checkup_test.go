package checkup

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/settings"
)

// finds checks a finding's result and a part of its cause. Only one that passes may lack a cause and a remedy.
func finds(t *testing.T, f Finding, result, cause string) {
	t.Helper()
	if f.result != result || !strings.Contains(f.cause, cause) || (f.gravity() >= warning) != (f.cause != "" && f.remedy != "") {
		t.Errorf("got %+v, want %s with %q", f, result, cause)
	}
}

func TestLink(t *testing.T) {
	now := time.Now()
	fault := &link.Fault{Reason: link.ProxyLogin, Cause: "the proxy wants a login", Remedy: "give one"}
	up := link.ClientState{Connected: true, Since: now.Add(-time.Hour), KeyDue: now.Add(time.Hour)}
	finds(t, judgeLink(up, now), moor.CheckPass, "")
	finds(t, judgeLink(up, now.Add(2*rotationGrace)), moor.CheckWarn, "was due to be replaced")
	finds(t, judgeLink(link.ClientState{}, now), moor.CheckFail, "not answered yet")
	finds(t, judgeLink(link.ClientState{Fault: fault}, now), moor.CheckFail, fault.Cause)
	up.TokenFault = fault
	finds(t, judgeLink(up, now), moor.CheckWarn, "new token")
}

func TestVersion(t *testing.T) {
	for _, c := range []struct{ own, hub, result, cause string }{
		{"v1.4.0", "", "", ""},
		{"v1.4.2", "v1.4.0", moor.CheckPass, ""},
		{"v1.4.0", "v1.5.0-rc.1", moor.CheckPass, ""},
		{"v0.0.0-dev", "v0.0.0-20300101000000-0123456789ab+dirty", moor.CheckPass, ""},
		{"v1.4.0", "v1.6.0", moor.CheckWarn, "next release may not take"},
		{"v1.9.0", "v2.0.0", moor.CheckWarn, "next release may not take"},
		{"v1.10.0", "v1.9.3", moor.CheckWarn, "may not know"},
		{"v1.4.0", "latest", moor.CheckWarn, "cannot be compared"},
	} {
		finds(t, judgeVersion(link.ClientState{HubVersion: c.hub, Protocol: link.Protocol}, c.own), c.result, c.cause)
	}
	_, fault := link.Agree(link.Versions{Oldest: 4, Newest: 6}, link.Versions{Oldest: 1, Newest: 3})
	finds(t, judgeVersion(link.ClientState{Fault: fault}, "v1.0.0"), moor.CheckFail, "protocol 4 to 6")
}

func TestClockDoesNotComeAndGo(t *testing.T) {
	var f Finding
	for _, c := range []struct {
		seconds       int
		result, cause string
	}{
		{6, moor.CheckPass, ""}, {8, moor.CheckWarn, "5 seconds ahead of"}, {6, moor.CheckWarn, "5 seconds"}, {4, moor.CheckPass, ""},
		{-63, moor.CheckFail, "a minute behind"}, {-61, moor.CheckFail, "a minute"}, {-59, moor.CheckWarn, "5 seconds behind"},
	} {
		f = judgeClock(time.Duration(c.seconds)*time.Second, "the hub's", f)
		finds(t, f, c.result, c.cause)
	}
}

func TestTrafficTellsOfTheServerAndItsClock(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.Header().Set("Date", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		w.WriteHeader(status)
	}))
	defer server.Close()
	traffic := &Traffic{Namespace: "home"}
	ask := func(below string) {
		for range troubleCount {
			client := http.Client{Transport: traffic.Transport(server.Client().Transport)}
			if response, err := client.Get(server.URL + "/api/v1/namespaces/" + below); err == nil {
				response.Body.Close()
			}
		}
	}
	for _, harmless := range []string{"other/500", "home/500?dryRun=All", "home/403?dryRun=All", "home/secrets/404", "home/409"} {
		ask(harmless)
	}
	finds(t, traffic.judge(time.Now()), moor.CheckPass, "")
	if refusals, misses := traffic.counts(); refusals+misses > 0 {
		t.Errorf("%d refusals and %d misses", refusals, misses)
	}
	finds(t, judgeClock(traffic.lastReading().ahead(time.Now()), "its", Finding{}), moor.CheckFail, "a minute ahead")
	for status, cause := range map[string]string{"429": "too many", "401": "login", "503": "503 Service Unavailable"} {
		ask("home/" + status)
		finds(t, traffic.judge(time.Now()), moor.CheckWarn, cause)
	}
	server.Close()
	ask("home/200")
	finds(t, traffic.judge(time.Now()), moor.CheckWarn, "unanswered")
	finds(t, traffic.judge(time.Now().Add(2*troubleLasts)), moor.CheckPass, "")
}

func TestSettingsNameKeysAndNoValue(t *testing.T) {
	_, problem := settings.Parse(map[string]string{"timeout.reconciliation": "swordfish"}, nil, map[string]string{"agent.allow.actions": "swordfish"})
	f := judgeSettings(problem, "nothing is synced", "argocd")
	if finds(t, f, moor.CheckFail, "agent.allow.actions in moor-cm, timeout.reconciliation in argocd-cm"); strings.Contains(f.cause+f.remedy, "swordfish") {
		t.Errorf("%+v holds a value", f)
	}
}

func TestHold(t *testing.T) {
	hold := &guard.Hold{Detail: "the anchor is behind", Findings: []guard.Finding{{}, {Released: &guard.Release{}}}}
	finds(t, judgeHold(hold, "argocd"), moor.CheckFail, "the anchor is behind; apps and ApplicationSets that wait: 1")
	finds(t, judgeHold(&guard.Hold{Pending: "no view"}, "argocd"), moor.CheckFail, "everything waits: no view")
	finds(t, judgeHold(nil, "argocd"), moor.CheckPass, "")
}

func TestAnExamIsRepeatedOnlyForAReason(t *testing.T) {
	result := Pass()
	e := &exam{run: func(context.Context) Finding { return result }}
	e.judge(t.Context())
	if later := e.at.Add(24 * time.Hour); e.due(later, 0) || !e.due(later, 1) || e.due(e.at, 1) {
		t.Error("a pass must stand until there is a sign, and a pause has gone by")
	}
	result = Fail("it is so", "mend it")
	for _, want := range []time.Duration{firstPause, 2 * firstPause, 4 * firstPause} {
		e.at, e.seen = e.at.Add(-e.pause), e.seen+1
		if e.judge(t.Context()); e.pause != want || !e.due(e.at.Add(want), e.seen) {
			t.Errorf("the pause is %s, want %s", e.pause, want)
		}
	}
}

func TestOnlyAChangeIsAdoptedAndLogged(t *testing.T) {
	var log strings.Builder
	term := &term{Agent: &Agent{log: slog.New(slog.NewTextHandler(&log, nil))}, found: map[string]kept{}}
	first := Fail("read from https://ann:swordfish@git.example.com:40001 failed", "mend it")
	for _, f := range []Finding{Pass(), first, first} {
		term.adopt("c", f)
	}
	if got := term.adopt("c", Fail(strings.Replace(first.cause, "40001", "40002", 1), first.remedy)); got != first {
		t.Errorf("a new port has made a new finding: %+v", got)
	}
	term.adopt("c", Pass())
	if text := log.String(); strings.Count(text, "\n") != 2 || !strings.Contains(text, "passes again") || strings.Contains(text, "swordfish") {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestAProfileIsBounded(t *testing.T) {
	values := map[string]string{}
	for i := range 2000 {
		values[fmt.Sprintf("resource.customizations.health.example.com_Kind%04d", i)] = "v"
	}
	profile := func() *moor.AgentProfile {
		p := &moor.AgentProfile{Version: strings.Repeat("v", 1000), Settings: settings.Digest(map[string]map[string]string{settings.ArgoCDConfigMap: values}, nil)}
		p.Settings["other"], p.Settings[settings.MoorConfigMap] = map[string]string{"k": strings.Repeat("0", 32)}, map[string]string{"k": "a value", "\x1b[2J": strings.Repeat("0", 32)}
		p.Checks = []moor.AgentCheck{
			{Name: "a", Result: "Grave", Cause: "one\ntwo\x1b https://ann:swordfish@example.com/ " + strings.Repeat("x", 5000)},
			{Name: "a", Result: moor.CheckFail}, {Name: "No Label", Result: moor.CheckFail},
		}
		for i := range 100 {
			p.Checks = append(p.Checks, moor.AgentCheck{Name: fmt.Sprint("c", i), Result: moor.CheckPass, Cause: "idle talk"})
		}
		return p
	}
	b := bounded(profile())
	if first := b.Checks[0]; len(b.Checks) != maxChecks || first.Result != moor.CheckWarn || len(first.Cause) > maxText || strings.ContainsAny(first.Cause, "\n\x1b") ||
		strings.Contains(first.Cause, "swordfish") || b.Checks[1] != (moor.AgentCheck{Name: "c0", Result: moor.CheckPass}) || len(b.Version) > maxVersion {
		t.Errorf("got %+v", b.Checks)
	}
	keys := b.Settings[settings.ArgoCDConfigMap]
	if len(b.Settings) != 1 || len(keys) > 400 || keys[restOfKeys] == "" {
		t.Errorf("got %d ConfigMaps and %d keys", len(b.Settings), len(keys))
	}
	if again := bounded(&b); !reflect.DeepEqual(again, b) {
		t.Error("the hub changes what an agent has bounded")
	}
	values["resource.customizations.health.example.com_Kind1999"] = "w"
	if bounded(profile()).Settings[settings.ArgoCDConfigMap][restOfKeys] == keys[restOfKeys] {
		t.Error("a key that did not fit does not count")
	}
}

func TestEventsTellOfChanges(t *testing.T) {
	checks := func(results ...string) (list []moor.AgentCheck) {
		for i, result := range results {
			list = append(list, moor.AgentCheck{Name: fmt.Sprint("c", i), Result: cmp.Or(result, moor.CheckPass), Cause: "so"})
		}
		return list
	}
	const want = "[{CheckFailing c2: so (and 1 more) true } {CheckPassing passing again: c3 false }]"
	if got := fmt.Sprint(changes(checks("Fail", "", "Warn", "Warn"), checks("Fail", "Warn", "Fail", "", ""))); got != want {
		t.Errorf("got %s", got)
	}
}
