package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestRedactorText(t *testing.T) {
	for _, c := range []struct {
		name       string
		values     []string
		text, want string
	}{
		{"nothing learnt", nil, "all is well", "all is well"},
		{"plain and base64", []string{"hunter2"}, "hunter2 is aHVudGVyMg==", "(hidden) is (hidden)"},
		{"a short value only in quotes", []string{"1"}, `line 1: value "1"`, `line 1: value (hidden)`},
		{"a short value in quoted JSON", []string{"pw"}, `"{\"a\":\"pw\"}"`, `"{\"a\":(hidden)}"`},
		{"one line of a key", []string{"BEGIN\n0123456789abcdef\nEND\n"}, "bad line 0123456789abcdef", "bad line (hidden)"},
		{"without its line end", []string{"token\n"}, "bad token", "bad (hidden)"},
		{"one inside another", []string{"pass", "password123"}, "password123", "(hidden)"},
		{"overlapping", []string{"abcdef", "defghi"}, "x abcdefghi y", "x (hidden) y"},
		{"overlapping itself", []string{"abab"}, "ababab", "(hidden)"},
		{"a value that the mask spells", []string{"hidden", "hunter22"}, "hunter22", "(hidden)"},
	} {
		var r Redactor
		for _, value := range c.values {
			r.Add(value)
		}
		if got := r.Text(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRedactorLearnsFromObjects(t *testing.T) {
	object := func(text string, paths ...string) *Object {
		objects, err := Decode("a.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		objects[0].SecretPaths = append(paths, objects[0].SecretPaths...)
		return objects[0]
	}
	live, err := ParseLive([]byte(`{"data":{"a":"bGl2ZS12YWx1ZQ=="},"metadata":{"annotations":{`+
		strconv.Quote(LastApplied)+`:"{\"stringData\":{\"a\":\"former-value\"}}"}}}`), SecretKind.WithVersion("v1"), Tracking{})
	if err != nil {
		t.Fatal(err)
	}
	var r Redactor
	r.AddObject(nil)
	r.AddLive(nil)
	r.AddLive(live)
	r.AddObject(object("{apiVersion: v1, kind: Secret, metadata: {name: public}, data: {a: ZGF0YS12YWx1ZQ==}, stringData: {b: string-value, c: 123456}}"))
	r.AddObject(object("{apiVersion: a.b/v1, kind: A, metadata: {name: a}, env: [{value: public}, {value: list-value}], a/b: [slash-value]}",
		"/env/1/value", "/env/7/value", "/a~1b"))
	for _, value := range []string{"live-value", "former-value", "data-value", "ZGF0YS12YWx1ZQ==", "string-value", "123456", "list-value", "slash-value"} {
		if got := r.Text("public " + value); got != "public "+Masked {
			t.Errorf("%s is shown as %q", value, got)
		}
	}
}

func TestNoQuotingShowsAValue(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	asJSON := func(text string) string {
		data, _ := json.Marshal(text)
		return string(data)
	}
	parts := []string{"\"", "\\", "<", "&", "é", "\n", "\t", "\x01", " ", "'"}
	for range 300 {
		value := "ZZ"
		for range 1 + r.IntN(5) {
			value += parts[r.IntN(len(parts))] + "ZZ"
		}
		var redactor Redactor
		redactor.Add(value)
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		// The API server quotes a whole patch, which is JSON already.
		for _, form := range []string{value, strconv.Quote(value), asJSON(value), strconv.Quote(asJSON(value)), asJSON(asJSON(value)), encoded} {
			if got := redactor.Text(fmt.Sprintf("bad value %s here", form)); strings.Contains(got, "ZZ") || strings.Contains(got, encoded) || !strings.HasSuffix(got, " here") {
				t.Fatalf("%q as %s is shown as %s", value, form, got)
			}
		}
	}
}
