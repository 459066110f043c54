package lua

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/manifest"
)

var noon = time.Date(2031, 4, 5, 12, 6, 7, 0, time.UTC)

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	documents, err := manifest.Documents("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0].Value.(map[string]any)
}

func says(expression string) string {
	return "return {status = 'Healthy', message = " + expression + "}"
}

func shown(v Verdict) string { return fmt.Sprintf("%s: %s", v.Code, v.Message) }

const widget = "{apiVersion: a.b/v1, kind: Widget, spec: {size: 3, ratio: 0.5, none: null, tags: [x, z], labels: {c: 1, a: 2, b: 3}}}"

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		source, want string
		open, fails  bool
	}{
		"values":            {source: says("obj.spec.size .. obj.spec.tags[2] .. obj.spec.ratio .. tostring(obj.spec.none)"), want: "Healthy: 3z0.5nil"},
		"no message":        {source: "hs = {}\nhs.status = 'Degraded'\nreturn hs", want: "Degraded: "},
		"capitals":          {source: "return {Status = 'Suspended', Message = 7}", want: "Suspended: 7"},
		"nothing":           {source: "local a = 1", want: ": "},
		"empty":             {source: "return {}", want: ": "},
		"keys are in order": {source: "local s = ''\nfor k in pairs(obj.spec.labels) do s = s .. k end\n" + says("s"), want: "Healthy: abc"},
		"invalid status":    {source: "return {status = 'healthy'}", want: "Unknown: key: the status is not Healthy, Progressing, Suspended, Degraded, Missing or Unknown"},
		"not a table":       {source: "return 'Healthy'", want: "Unknown: key: it returned a string, not a table", fails: true},
		"nil field": {
			source: "local a = {}\n\nreturn obj.status.phase", fails: true,
			want: "Unknown: key: line 3: attempt to index a non-table object(nil) with key 'phase'",
		},
		"nil in a text":  {source: "\nreturn 'a' .. obj.x", want: "Unknown: key: line 2: cannot perform concat operation between string and nil", fails: true},
		"bare error":     {source: "\nerror('no', 0)", want: "Unknown: key: line 2: no", fails: true},
		"table as error": {source: "error({})", want: "Unknown: key: line 1: it raised a table as an error", fails: true},
		"closed libs":    {source: says("type(string) .. type(math) .. type(coroutine) .. table.concat(obj.spec.tags, ',')"), want: "Healthy: nilnilnilx,z"},
		"open libs": {
			source: says("('%s %03d'):format(('a-b'):gsub('%a', {a = 'A'}), math.floor(7.5)) .. ('ab'):gsub('(a)(b)', function(a, b) return b .. a end)"),
			open:   true, want: "Healthy: A-b 007ba",
		},
		"coroutines": {source: says("coroutine.wrap(function() coroutine.yield('a' .. 1) end)()"), open: true, want: "Healthy: a1"},
		"loadstring": {source: says("loadstring('return ... .. obj.kind')('a ')"), want: "Healthy: a Widget"},
		"the language is unchanged": {
			source: `local function f(n) if n == 0 then return 'a', 'b' end return f(n - 1) end
local t, i = setmetatable({[1 + 1] = 2}, {__concat = function() return 'm' end}), 1
i, t[i] = i + 1, 5
for j = 1, 2 do
  if j == 1 then goto continue end
  t[#t + 1] = {}
  ::continue::
end
` + says("t[1] .. i .. #t .. select('#', ...) .. (t .. 'x') .. f(2)"),
			want: "Healthy: 5230ma",
		},
		"a long message": {source: says("('x'):rep(70000)"), open: true, want: "Healthy: (a message of 70000 bytes, which is too long to show)"},
	} {
		body := object(t, widget)
		got := Compile("key", c.source, c.open).Check(body, noon)
		if shown(got) != c.want || (got.Err != nil) != c.fails || got.ReadClock {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		"a = 1\nif a = 2 then end": `line 2: syntax error near "="`,
		"if a then":                "at the end of the script: syntax error",
		"a = {}\n\ngoto nowhere":   "no visible label 'nowhere'",
	} {
		if got := Compile("key", source, false).Check(nil, noon); got.Err == nil || got.Code != "Unknown" || !strings.Contains(got.Message, want) {
			t.Errorf("%q: got %+v, want %s", source, got, want)
		}
	}
}

func TestAnObjectOnItsWayOutIsProgressing(t *testing.T) {
	s := Compile("key", says("'fine'"), false)
	for finalizer, want := range map[string]string{"a.b/c": "Progressing: Being deleted", manifest.HookFinalizer: "Healthy: fine"} {
		body := object(t, "metadata: {deletionTimestamp: '2031-01-01T00:00:00Z', finalizers: ["+finalizer+"]}")
		if got := shown(s.Check(body, noon)); got != want {
			t.Errorf("%s: got %s, want %s", finalizer, got, want)
		}
	}
}

func TestTheClock(t *testing.T) {
	for expression, want := range map[string]struct {
		Message string
		Read    bool
	}{
		"os.time()":                            {fmt.Sprint(noon.Unix()), true},
		"require('os').date('!%Y-%m-%dT%XZ')":  {"2031-04-05T12:06:07Z", true},
		"os.date('!%F', 86400)":                {"1970-01-02", false},
		"os.time({year=2031, month=4, day=5})": {fmt.Sprint(time.Date(2031, 4, 5, 12, 0, 0, 0, time.Local).Unix()), false},
	} {
		if got := Compile("key", says(expression), false).Check(nil, noon); got.Message != want.Message || got.ReadClock != want.Read {
			t.Errorf("%s: got %+v, want %+v", expression, got, want)
		}
	}
}

func TestNothingReachesOutside(t *testing.T) {
	for _, name := range strings.Fields("io debug channel dofile loadfile load package.loadlib package.path package.loaders[2] package.loaded.io " +
		"os.execute os.exit os.getenv os.setenv os.remove os.rename os.tmpname require('os').execute") {
		if got := shown(Compile("key", says("type("+name+")"), true).Check(nil, noon)); got != "Healthy: nil" {
			t.Errorf("%s: %s", name, got)
		}
	}
	if got := Compile("key", "package.path = '?' require('check_test.go')", true).Check(nil, noon); !strings.Contains(got.Message, "module check_test.go not found") {
		t.Errorf("require: %s", got.Message)
	}
}

func TestLimits(t *testing.T) {
	const memory, big = "it asked for more than 128 MiB of memory", "local s, t = ('x'):rep(1e6), {} "
	for source, want := range map[string]string{
		"while true do pcall(function() while true do end end) end":   "line 1: it ran for more than 1s",
		"local function f() return 1 + f() end f()":                   "stack overflow",
		"local s = 'x' while true do s = s .. s end":                  "line 1: " + memory,
		"pcall(string.rep, 'x', 1e12) return {status = 'Healthy'}":    memory,
		"local t = {} t[6e7] = 1":                                     memory,
		"local t = {[6e7] = 1}":                                       memory,
		"rawset({}, 6e7, 1)":                                          memory,
		"table.insert({}, 6e7, 1)":                                    memory,
		"local t while true do t = {t, {}, {}, {}, {}, {}} end":       memory,
		"loadstring('local s = 1 while true do s = s .. s end')()":    memory,
		big + "for i = 1, 999 do t[i] = s end table.concat(t)":        memory,
		big + "s:gsub('x', s)":                                        memory,
		big + "s:sub(1, 999):gsub('x', function() return s end)":      memory,
		big + "('%[1]s'):rep(999):format(s)":                          memory,
		"('%999999[1]d'):rep(999):format(1)":                          memory,
		big + "for i = 1, 999 do t[i] = s end return t":               memory,
		"local t = {} t.t = t return t":                               "holds itself",
		"local function f() coroutine.wrap(f)() end f() return false": memory,
	} {
		got := Compile("key", source, true).Check(nil, noon)
		// On a busy machine the time can run out first.
		if got.Err == nil || !strings.Contains(got.Message, want) && !got.Err.TimedOut {
			t.Errorf("%s: got %.200s, want %s", source, shown(got), want)
		}
	}
}

func TestAPatternThatCannotBeStoppedIsGivenUpOn(t *testing.T) {
	// So it runs last: it leaves goroutines that spin.
	t.Parallel()
	s := Compile("key", "('a'):rep(200):find('.*.*.*.*.*b')", true)
	var runs sync.WaitGroup
	for range maxStuck {
		runs.Go(func() {
			if got := s.Check(nil, noon); got.Err == nil || !got.Err.TimedOut {
				t.Errorf("got %s", shown(got))
			}
		})
	}
	runs.Wait()
	if got := s.Check(nil, noon); !strings.Contains(got.Message, "not run") {
		t.Errorf("got %s", shown(got))
	}
}

func TestRunsShareNothing(t *testing.T) {
	s, body := Compile("key", "count = (count or 0) + 1\nobj.spec.size = obj.spec.size + 1\n"+says("count .. obj.spec.size"), false), object(t, widget)
	var runs sync.WaitGroup
	for range 16 {
		runs.Go(func() {
			if got := shown(s.Check(body, noon)); got != "Healthy: 14" {
				t.Error(got)
			}
		})
	}
	runs.Wait()
	if diff := cmp.Diff(object(t, widget), body); diff != "" {
		t.Error(diff)
	}
}

const secret = `{apiVersion: v1, kind: Secret, data: {pin: aHVudGVyMg==}, metadata: {name: login, annotations: {copy: is hunter2, ` +
	manifest.LastApplied + `: '{"stringData": {"pin": "former"}}'}}}`

func TestASecretsValuesAreNotTold(t *testing.T) {
	for source, want := range map[string]string{
		says("obj.data.pin:sub(1, 5)"):                                      "Healthy: " + withheld,
		says("obj.metadata.annotations.copy"):                               "Healthy: " + withheld,
		says("obj.metadata.annotations['" + manifest.LastApplied + "']"):    "Healthy: " + withheld,
		says("obj.metadata.name .. ' has ' .. next(obj.data)"):              "Healthy: login has pin",
		says("obj.data.pin == 'aHVudGVyMg==' and 'still the default' or 1"): "Healthy: still the default",
		"\nerror(obj.data.pin:reverse())":                                   "Unknown: key: line 2: " + withheld,
		"return obj.none[obj.data.pin]":                                     "Unknown: key: line 1: " + withheld,
		"error('no ' .. obj.metadata.name)":                                 "Unknown: key: line 1: no login",
	} {
		body := object(t, secret)
		if got := shown(Compile("key", source, true).Check(body, noon)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
		if diff := cmp.Diff(object(t, secret), body); diff != "" {
			t.Error(diff)
		}
	}
}
