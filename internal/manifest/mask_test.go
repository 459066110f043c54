package manifest_test

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/moorcd/moor/internal/manifest"
)

func TestProse(t *testing.T) {
	var r manifest.Redactor
	r.Add("p@ss word")
	r.Add("db://user:login@host/?token=abc")
	for text, want := range map[string]string{
		"Basic " + base64.StdEncoding.EncodeToString([]byte("user:p@ss word")): "Basic (hidden)",
		"/login?p=p%40ss+word":                  "/login?p=(hidden)",
		"dsn db://user:login@host/?token=abc":   "dsn (hidden)",
		"see https://token@host/repo and a@b":   "see https://(hidden)@host/repo and a@b",
		"https://user:a/b@host":                 "https://(hidden)@host",
		"redis://:a@b@host:6379":                "redis://(hidden)@host:6379",
		"ssh://git@host/repo":                   "",
		"oci://host:5000/image@sha256:0123abcd": "",
		"https://host/@user":                    "",
	} {
		if want == "" {
			want = text
		}
		if got := r.Prose(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestValue(t *testing.T) {
	secret, err := manifest.New(map[string]any{
		"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"user": "postgres", "token": "a-long-random-token", "pin": "4711"},
	}, manifest.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	var r manifest.Redactor
	r.AddObject(secret)
	r.Add("given")
	for _, test := range []struct {
		value, pointer, want string
		patch                bool
	}{
		{value: `{"a":{"b":1,"c":null,"d":[true]},"e":2}`, pointer: "/a", want: `{"a":{"b":"(hidden)","c":null,"d":["(hidden)"]},"e":2}`},
		{value: `[{"v":"x"},{"v":"y"}]`, pointer: "/1/v", want: `[{"v":"x"},{"v":"(hidden)"}]`},
		{value: `[{"v":"x"},{"w":"y"}]`, pointer: "/1/v", patch: true, want: `[{"v":"(hidden)"},{"w":"y"}]`},
		{value: `{"in":{"data":{"k":"x"},"kind":"Secret"}}`, want: `{"in":{"data":{"k":"(hidden)"},"kind":"Secret"}}`},
		{value: `{"` + manifest.LastApplied + `":"{}"}`, want: `{"` + manifest.LastApplied + `":"(hidden)"}`},
		{value: `{"name":"postgres","pin":4711,"user":"postgres"}`, want: `{"name":"postgres","pin":"(hidden)","user":"(hidden)"}`},
		{value: `{"a-long-random-token":1,"name":"x-given"}`, want: `{"(hidden)":1,"name":"x-(hidden)"}`},
	} {
		var value any
		if err := json.Unmarshal([]byte(test.value), &value); err != nil {
			t.Fatal(err)
		}
		mask, pointers := r.Value, []string{"/none"}
		if test.patch {
			mask = r.Patch
		}
		if test.pointer != "" {
			pointers = []string{test.pointer}
		}
		if got, _ := json.Marshal(mask(value, pointers)); string(got) != test.want {
			t.Errorf("%s: got %s, want %s", test.value, got, test.want)
		}
		if after, _ := json.Marshal(value); string(after) != test.value {
			t.Errorf("%s was changed to %s", test.value, after)
		}
	}
}
