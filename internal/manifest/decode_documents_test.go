package manifest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func asUTF32(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, r := range text {
		data = order.AppendUint32(data, uint32(r))
	}
	return string(data)
}

// savedForms returns text in every line end and encoding.
func savedForms(text string) []string {
	var forms []string
	for _, end := range []string{"\n", "\r\n", "\r"} {
		plain := strings.ReplaceAll(text, "\n", end)
		marked := "\ufeff" + plain
		forms = append(forms, plain, marked)
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			forms = append(forms, asUTF16(plain, order), asUTF16(marked, order), asUTF32(marked, order))
		}
	}
	return forms
}

func TestText(t *testing.T) {
	const want = "a: é 😀\nb: |\n  c\n"
	for _, form := range savedForms(want) {
		if got, err := Text([]byte(form)); err != nil || string(got) != want {
			t.Errorf("Text(%q) = %q, %v", form, got, err)
		}
	}
	for data, want := range map[string]string{
		"a: b\nc: caf\xe9\n":         "line 2: not UTF-8 or UTF-16 text",
		"a: b\x00\n":                 "line 1: not UTF-8 or UTF-16 text",
		"\xff\xfea\x00\n\x00b":       "line 2: broken UTF-16",
		"\xff\xfea\x00\x00\xd8b\x00": "line 1: broken UTF-16",
	} {
		if _, err := Text([]byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Text(%q): got %v, want %q", data, err, want)
		}
	}
}

func TestDocuments(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"nothing":            {"", ""},
		"only comments":      {"# a\n---\n\n  # b\n...\n---\nnull\n", ""},
		"markers":            {"---\n# c\na: 1\n--- # next\n\nb: 2\n...\nc: 3\n---#x\nd: 4\n--- {e: 5}\n---", `3 {"a":1} 6 {"b":2} 8 {"c":3} 10 {"d":4} 11 {"e":5}`},
		"directive":          {"%YAML 1.2\n---\na: 1\n", `3 {"a":1}`},
		"marker in text":     {"a: |\n  ---\n  b\n----: c\n", `1 {"----":"c","a":"---\nb\n"}`},
		"joined files":       {"\ufeffa: 1\n\ufeff---\n\ufeffb: 2\n", `1 {"a":1} 3 {"b":2}`},
		"last key wins":      {"a: 1\na: 2\nb: {kind: x, kind: z}\n", `1 {"a":2,"b":{"kind":"z"}}`},
		"JSON":               {"\n{\n\t\"a\": \"\\/\\ud83d\\ude00\",\n\t\"b\": [1.0, 1e3, 0.5]\n}", `2 {"a":"/😀","b":[1,1000,0.5]}`},
		"JSON Lines":         {"{\"a\":1}\n\n{\"b\":{\"c\":{\"d\":[\"]\\\"\"]}}}\n[2]{}", `1 {"a":1} 3 {"b":{"c":{"d":["]\""]}}} 4 [2] 4 {}`},
		"JSON among YAML":    {"a: 1\n---\n{\"b\": 2}\n", `1 {"a":1} 3 {"b":2}`},
		"JSON with comments": {"# a\n{\"a\": 1, # b\n \"c\": 2,}\n", `2 {"a":1,"c":2}`},
	} {
		documents, err := Documents("a.yaml", []byte(test.text))
		var got []string
		for _, d := range documents {
			data, _ := json.Marshal(d.Value)
			got = append(got, fmt.Sprintf("%d %s", d.Origin.Line, data))
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestWholeNumbersAreInt64(t *testing.T) {
	want := []any{int64(1), int64(2), int64(9007199254740993), 0.5}
	for _, text := range []string{"[1, 2.0, 9007199254740993, 0.5]", "- 1\n- 2.0\n- 9007199254740993\n- 0.5"} {
		documents, err := Documents("", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, documents[0].Value); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestDocumentsErrors(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"a: 1\n---\nb:\n  c: 1\n  d: 2\n e: hunter2\nf: 1\n", "a.yaml:6: invalid YAML: did not find expected key"},
		{"a: 1\nb: 2\n- hunter2\n", "a.yaml:3: invalid YAML"},
		{"a: hunter2: b\nc: 1\n", "a.yaml:1: invalid YAML: mapping values are not allowed"},
		{"a:\n\tb: hunter2\n", "a.yaml:2: invalid YAML: found character that cannot start any token; indent with spaces"},
		{"a: \"x\n  y\"\nb: \"hunter2\nc: 1\n", "a.yaml:3: invalid YAML: a quote is not closed"},
		{"a: 1\nb: [hunter2\nc: 1\n", "a.yaml:2: invalid YAML"},
		{"a: 1\nb: *hunter2\nc: 1\n", "a.yaml:2: invalid YAML: an alias has no anchor"},
		{"a: &x 1\n---\nb: *x\n", "a.yaml:3: invalid YAML: an alias has no anchor"},
		{"  a: 1\nb: hunter2\n", "a.yaml:2: invalid YAML"},
		{"a: 1\nb: \x07\n", "a.yaml:2: invalid YAML: control characters"},
		{"a: 1\nb: !!int hunter2\n", "a.yaml:2: a value does not fit its tag !!int"},
		{"a: {{ hunter2 }}\n", "a.yaml:1: a key is a map or a list"},
		{"a: .inf\n", "a.yaml:1: a number is infinite"},
		{"a:\n  <<: hunter2\n", "a.yaml:2: << needs a map"},
		{"a: &a\n  b: *a\n", "an anchor contains itself"},
		{aliasBomb(), "aliases expand to far more"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", "a.yaml:2: unresolved merge conflict"},
		{"---\nkind: A\nb: 1\n\nkind: B\n", "a.yaml:5: kind is already set on line 2; put a line with ---"},
		{"{\"apiVersion\": \"v1\",\n\"apiVersion\": \"v1\"}", "a.yaml:2: apiVersion is already set on line 1"},
		{"{\"a\": 1}\n{\"a\": 1}\n{\"a\": hunter2}\n", "a.yaml:3: invalid JSON: unexpected character"},
		{"{\n\"a\": \"b\"\n\"c\": \"hunter2\"}", "a.yaml:3: invalid JSON: unexpected character after object key:value pair"},
		{"{\n\"a\": \"hunter2", "a.yaml:2: invalid JSON: it ends in the middle of a value"},
		{strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "nested more than 1000 levels"},
	} {
		_, err := Documents("a.yaml", []byte(test.text))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q", test.text, err, test.want)
		}
	}
}

// sameAsKubectl compares with the library that kubectl reads YAML with.
func sameAsKubectl(t *testing.T, text string) {
	t.Helper()
	var got, want any
	wantErr := yaml.Unmarshal([]byte(text), &want)
	documents, err := Documents("", []byte(text))
	if len(documents) > 0 {
		data, _ := json.Marshal(documents[0].Value)
		_ = json.Unmarshal(data, &got)
	}
	if (err == nil) != (wantErr == nil) || err == nil && !cmp.Equal(got, want) {
		t.Errorf("%q: got %#v, %v; kubectl has %#v, %v", text, got, err, want, wantErr)
	}
}

func TestValuesAreKubectls(t *testing.T) {
	for _, scalar := range []string{
		"yes", "No", "on", "OFF", "y", "n", "oN", "~", "null", "0644", "0o644", "0899", "0x1F", "0b11", "-0b11", "1_000", "+1", "1e3", "1.", ".5",
		"1.10", "12:30", "2001-01-02", "2001-01-02T03:04:05Z", "1e999", "123456789012345678901234567890", "'yes'", `"0644"`,
		"!!str 1", "!!int '1'", "!!float 1", "!!bool yes", "!!binary aGk=", "!!binary /w==", "!Ref 1", "=", "1.2.3", "0.1234567891",
	} {
		sameAsKubectl(t, "a: "+scalar+"\n")
		sameAsKubectl(t, scalar+": a\n")
	}
	for _, text := range []string{
		"a: &a {x: 1, z: 1}\nb:\n  <<: *a\n  x: 2\n",
		"a: &a {x: 1}\nb:\n  x: 2\n  <<: *a\n",
		"a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc:\n  <<: [*a, *b]\n",
		"a: &k key\n*k : 1\n'<<': 2\nb: <<\n",
		"a: |+\n  x\n\nb: >-\n  1\n  2\nc:\nd: |\n  1",
	} {
		sameAsKubectl(t, text)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		const letters = "00112789+-._eExXoObnNy:"
		scalar := make([]byte, 1+random.IntN(6))
		for i := range scalar {
			scalar[i] = letters[random.IntN(len(letters))]
		}
		sameAsKubectl(t, fmt.Sprintf("a: {%s : b}\n", scalar))
		sameAsKubectl(t, fmt.Sprintf("a: %s\n", scalar))
	}
}
