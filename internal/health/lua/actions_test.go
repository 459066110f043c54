package lua

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func ran(t *testing.T, a Actions, name, text string, params map[string]string) string {
	t.Helper()
	body := object(t, text)
	changes, err := a.Run(name, body, params, noon)
	if diff := cmp.Diff(object(t, text), body); diff != "" {
		t.Error(diff)
	}
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("%s %s %s", change.Verb, change.Name, change.Body))
	}
	return strings.Join(lines, "\n")
}

func TestRun(t *testing.T) {
	const text = "{apiVersion: a.b/v1, kind: W, metadata: {name: w}, spec: {map: {}, list: [], none: null, full: {a: 1}, items: [{dir: {}, id: 9007199254740993}]}}"
	for source, want := range map[string]string{
		"return obj":                          "",
		"obj.metadata.labels = {} return obj": `patch w {"metadata":{"labels":{}}}`,
		"return {}":                           "",
		"obj.spec.size = tonumber(actionParams.size) obj.spec.full = nil return obj": `patch w {"spec":{"full":null,"size":4}}`,
		"obj.spec.full = {} obj.spec.new = {} return obj":                            `patch w {"spec":{"full":{"a":null},"new":[]}}`,
		"table.insert(obj.spec.items, 'x') return obj":                               `patch w {"spec":{"items":[{"dir":{},"id":9007199254740993},"x"]}}`,
		`obj.status = {asked = true}
return {{operation = 'create', resource = {apiVersion = 'v1', kind = 'X', metadata = {name = 'x'}, dir = obj.spec.map}}, {operation = 'patch', resource = obj}}`: `create x {"apiVersion":"v1","dir":{},"kind":"X","metadata":{"name":"x"}}
patch w {"status":{"asked":true}}`,
		"":                                   "key: it returned nil, not a table",
		"\nerror('no')":                      "key: line 2: no",
		"obj.metadata.name = 'v' return obj": "key: an action can patch only its own object, and cannot rename it",
		"obj.spec.list[2] = 1 return obj":    "key: its result holds a table that is neither a list without gaps nor a map with text keys",
		"obj.spec.f = type return obj":       "key: its result holds a function",
		"obj.spec.f = 1/0 return obj":        "key: its result holds a number that is not finite",
		"return {{operation = 'delete', resource = obj}}":                    "key: item 1 of its result: operation must be create or patch",
		"return {{operation = 'create'}}":                                    "key: item 1 of its result: the resource needs an apiVersion and a kind",
		"obj.metadata = nil return {{operation = 'create', resource = obj}}": "key: item 1 of its result: the resource needs a name",
	} {
		a := Actions{Definitions: map[string]*Script{"go": Compile("key", source, false)}}
		if got := ran(t, a, "go", text, map[string]string{"size": "4"}); got != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got, want)
		}
	}
	a := Actions{Definitions: map[string]*Script{"go": Compile("key", "error(obj.data.pin)", false)}}
	if got := ran(t, a, "go", secret, nil); got != "key: line 1: "+withheld {
		t.Error(got)
	}
	if _, err := a.Run("restart", object(t, secret), nil, noon); !errors.Is(err, ErrNoAction) {
		t.Error(err)
	}
}

func kind(name, rest string) string {
	group := map[bool]string{true: "batch", false: "apps"}[strings.HasSuffix(name, "Job")]
	return fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: a, namespace: ns, uid: u}, %s}", group, name, rest)
}

func TestBundled(t *testing.T) {
	for _, c := range []struct{ name, object, replicas, want string }{
		{"restart", kind("DaemonSet", "spec: {template: {}}"), "", `patch a {"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"2031-04-05T12:06:07Z"}}}}}`},
		{"scale", kind("StatefulSet", "spec: {replicas: 2}"), "0", `patch a {"spec":{"replicas":0}}`},
		{"scale", kind("Deployment", "spec: {}"), "-1", `action scale: the parameter replicas must be a whole number from 0 up, not "-1"`},
		{"pause", kind("Deployment", "spec: {}"), "", `patch a {"spec":{"paused":true}}`},
		{"resume", kind("Deployment", "spec: {paused: true}"), "", `patch a {"spec":{"paused":null}}`},
		{"suspend", kind("Job", "spec: {}"), "", `patch a {"spec":{"suspend":true}}`},
		{"resume", kind("CronJob", "spec: {suspend: true}"), "", `patch a {"spec":{"suspend":false}}`},
		{"resume", kind("CronJob", "spec: {}"), "", ""},
		{"create-job", kind("CronJob", "spec: {jobTemplate: {metadata: {labels: {a: b}}, spec: {dir: {}}}}"), "",
			`create a-3104051206 {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{"cronjob.kubernetes.io/instantiate":"manual"},"labels":{"a":"b"},` +
				`"name":"a-3104051206","namespace":"ns","ownerReferences":[{"apiVersion":"batch/v1","blockOwnerDeletion":true,"controller":true,"kind":"CronJob","name":"a","uid":"u"}]},"spec":{"dir":{}}}`},
	} {
		if got := ran(t, Actions{}, c.name, c.object, map[string]string{"replicas": c.replicas}); got != c.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.name, c.object, got, c.want)
		}
	}
}

func TestList(t *testing.T) {
	own := Compile("key", "return {restart = {disabled = true}, drain = {}, grow = {params = {{name = 'by'}}}}", false)
	for _, c := range []struct {
		actions      Actions
		object, want string
	}{
		{Actions{}, kind("Deployment", "spec: {paused: true}"), "!pause restart resume scale[{replicas}]"},
		{Actions{}, kind("CronJob", "spec: {suspend: true}"), "create-job:Create Job resume"},
		{Actions{}, kind("Job", "status: {}"), "suspend"},
		{Actions{}, kind("Job", "status: {conditions: [{type: Failed, status: 'True'}]}"), ""},
		{Actions{Discovery: own}, kind("StatefulSet", "spec: {}"), "drain grow[{by}] !restart scale[{replicas}]"},
		{Actions{Discovery: own, HideBundled: true}, kind("StatefulSet", "spec: {}"), "drain grow[{by}] !restart"},
		{Actions{Discovery: Compile("key", "return {}", false)}, widget, ""},
		{Actions{Discovery: Compile("key", "return {a = {displayName = obj.metadata.annotations.copy}}", false)}, secret, "a:is (hidden)"},
		{Actions{Discovery: Compile("key", "return {'a'}", false)}, widget, "key: it must return a table with the actions' names as keys"},
	} {
		offered, err := c.actions.List(object(t, c.object), noon)
		var words []string
		for _, a := range offered {
			word := strings.TrimSuffix(a.Name+":"+a.DisplayName, ":") + strings.TrimPrefix(fmt.Sprint(a.Params), "[]")
			words = append(words, map[bool]string{true: "!"}[a.Disabled]+word)
		}
		if err != nil {
			words = []string{err.Error()}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.object, got, c.want)
		}
	}
}
