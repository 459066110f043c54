package template

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func goLanguage(t *testing.T) *Language {
	t.Helper()
	l, err := Go(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestGoTemplates(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .none }} {{ .none | default "d" }} {{ .null }} {{ .none.deeper }}`:                                "<no value> d <no value> <no value>",
		`{{ and .none (fail "not reached") }} {{ or .name (fail "nor this") }}`:                               "<no value> My_App",
		`{{ range $i, $v := .list }}{{ if eq $i 1 }}{{ break }}{{ end }}{{ $v }}{{ else }}none{{ end }}`:      "a",
		`{{ define "x" }}<{{ . }}>{{ end }}{{ template "x" .name }}{{ block "y" 1 }}{{ . }}{{ end }}`:         "<My_App>1",
		`{{ $n := 0 }}{{ range 3 }}{{ $n = add1 $n }}{{ end }}{{ $n }} {{ (semver "1.2.3").Minor }}`:          "3 2",
		`{{ normalize .name }} {{ "-A.b/é-" | normalize }}`:                                                   "my-app a.b",
		`{{ slugify "one.two three" }} {{ slugify 9 "one two three" }} {{ slugify 9 false "one two three" }}`: "one-two-three one-two one-two-t",
		`{{ toYaml .list }} {{ (fromYaml "a: 1").a }} {{ fromYamlArray "[x]" }}`:                              "- a\n- b 1 [x]",
		`{{ mergeOverwrite (dict "a" 1 "b" 1) (dict "b" 2) | toJson }} {{ printf "%03d" 7 }} {{ seq 3 }}`:     `{"a":1,"b":2} 007 1 2 3`,
		`{{/* nothing */}}`: "",
	} {
		got, err := goLanguage(t).Expand(text, Row{"name": "My_App", "null": nil, "list": []any{"a", "b"}})
		if got != want || err != nil {
			t.Errorf("%s\ngot %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		`{{ env "HOME" }}`:            `line 1: function "env" not defined`,
		`{{ expandenv "$HOME" }}`:     `line 1: function "expandenv" not defined`,
		`{{ getHostByName "" }}`:      `line 1: function "getHostByName" not defined`,
		`{{ _depth -1 }}`:             `line 1: function "_depth" not defined`,
		"\n{{ fail (upper \"no\") }}": `line 2: at <fail (upper "no")>: error calling fail: NO`,
		`{{ range "a" }}{{ end }}`:    `line 1: range can't iterate over a`,
		`{{ slugify 1 }}`:             `line 1: at <slugify 1>: error calling slugify: argument 1 is a int; write slugify [length [true|false]] text`,
	} {
		if _, err := goLanguage(t).Expand(text, nil); err == nil || err.Error() != want {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	const work, memory, large, cycle = "too much work", "MiB of memory", "larger than 8 MiB", "contains itself"
	for text, want := range map[string]string{
		`{{ range 9999999999 }}{{ end }}`:                                         work,
		`{{ range 9999 }}{{ repeat 9999 "x" }}{{ end }}`:                          "MiB of text",
		`{{ define "x" }}{{ template "x" }}{{ end }}{{ template "x" }}`:           "call each other",
		`{{ until 9999999999 }}`:                                                  memory,
		`{{ untilStep 0 9223372036854775807 4611686018427387904 }}`:               memory,
		`{{ seq 1 9999999999 }}`:                                                  memory,
		`{{ repeat 9999999999 "x" }}`:                                             memory,
		`{{ indent 9999999999 "x" }}`:                                             memory,
		`{{ randAlpha 9999999999 }}`:                                              memory,
		`{{ $s := repeat 99999 "x" }}{{ replace "" $s $s }}`:                      memory,
		`{{ $s := repeat 99999 "x" }}{{ regexReplaceAll "" $s $s }}`:              memory,
		`{{ join (repeat 99999 "x") (until 9999) }}`:                              memory,
		`{{ printf "%999999v" (until 9999) }}`:                                    memory,
		`{{ range 99 }}{{ $s := repeat 999999 "x" }}{{ end }}`:                    memory,
		`{{ uniq (until 99999) }}`:                                                work,
		`{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:            large,
		`{{ $l := repeat 9999 "x" }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`: large,
		`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`:                       cycle,
		`{{ $d := dict }}{{ range 999 }}{{ $d = dict "d" $d }}{{ end }}`:          cycle,
		strings.Repeat("{{ if 1 }}", 200) + strings.Repeat("{{ end }}", 200):      "nested more than",
		strings.Repeat("{{ 1 }}", maxActions+1):                                   "actions",
	} {
		l := goLanguage(t)
		// Most of the budget is spent already, to keep the test short.
		l.meter.steps = maxSteps - 5_000_000
		if _, err := l.Expand(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestMergingAMapIntoItselfEnds(t *testing.T) {
	got, err := goLanguage(t).Expand(`{{ $d := dict }}{{ merge $d (dict "d" $d) (dict "d" $d) | toJson }}`, nil)
	if got != `{"d":{}}` || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryFunctionHasAnEstimateThatFitsIt(t *testing.T) {
	for name, function := range functions() {
		var arguments []any
		for in := range reflect.TypeOf(function).Ins() {
			arguments = append(arguments, reflect.Zero(in).Interface())
		}
		if c := estimate(name, arguments, Size{}); c.bytes > maxMade || c.steps > maxSteps {
			t.Errorf("%s can never be called: %+v", name, c)
		}
	}
}

func TestTheContextEndsATemplate(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	l, _ := Go(ctx, nil)
	const text = "{{ range .n }}{{ end }}"
	if _, err := l.Expand(text, Row{"n": 1}); err != nil {
		t.Fatal(err)
	}
	cancel()
	if _, err := l.Expand(text, Row{"n": 1 << 40}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{
		"  Fix/Bob's_\"bug\"@home  ":          "fix-bobs-bugathome",
		"café–crème":                          "cafe-creme",
		"größe/жук":                           "grosse-zhuk",
		strings.Repeat("a", 60):               strings.Repeat("a", 50),
		"x-" + strings.Repeat("a", 48) + "-b": "x-" + strings.Repeat("a", 48),
		"x-" + strings.Repeat("a", 49):        "x",
	} {
		if got := Slug(text, SlugLength); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
