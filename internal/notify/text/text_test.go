package text

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const awkward = "say \"hi\", \"x\": 1\nC:\\new <b>&a=1 100%\t\x01"

// filled reads a template whose actions stand for the values, in turn.
func filled(source string, values ...string) Text {
	t := Text{Source: source}
	for i, literal := range action.Split(source, -1) {
		if t.Parts = append(t.Parts, literal); i < len(values) {
			t.Parts = append(t.Parts, values[i])
		}
	}
	return t
}

func TestJSON(t *testing.T) {
	asJSON := quote(awkward)
	for name, c := range map[string]struct {
		text Text
		want any
	}{
		"in a string":             {filled(`{"a": "<\"{{.v}}>"}`, awkward), `<"` + awkward + ">"},
		"what looks escaped":      {filled(`{"a": "{{.v}}"}`, `C:\new`), `C:\new`},
		"by toJson":               {filled(`{"a": {{toJson .v}}}`, asJSON), awkward},
		"by quote":                {filled(`{"a": {{quote .v}}}`, `"a\x01"`), "a\x01"},
		"escaped by the template": {filled(`{"a": "{{toJson .v | trimAll "\""}}"}`, asJSON[1:len(asJSON)-1]), awkward},
		"half escaped":            {filled(`{"a": "{{replace "\n" " " .v}}"}`, `a"b`), `a"b`},
		"after a backslash":       {filled(`{"a": "\{{.v}}"}`, `", "b": "`), `\", "b": "`},
		"a number":                {filled(`{"a": {{.v}}}`, "3"), 3.0},
		"a number and more":       {filled(`{"a": {{.v}}}`, `3, "b": 4`), `3, "b": 4`},
		"a comma":                 {filled(`{"a": ["{{.v}}"{{$comma}} 2]}`, `"`, ","), []any{`"`, 2.0}},
	} {
		var got map[string]any
		if err := c.text.Decode(&got); err != nil || !cmp.Equal(got, map[string]any{"a": c.want}) {
			t.Errorf("%s: %s, %v", name, c.text.JSON(), err)
		}
	}
	if err := filled(`{"a": "{{.v}}"`, "s3cret").Decode(new(json.RawMessage)); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("broken JSON gives %v", err)
	}
}

func TestYAML(t *testing.T) {
	for _, text := range []Text{
		filled("- text: {{.v}}\n", awkward), filled("- text: '{{.v}}'", awkward), filled(`- text: "{{.v}}"`, awkward),
		filled(`- text: {{toJson .v}}`, quote(awkward)), filled(`[{"text": "{{.v}}"}]`, awkward), filled(`[{text: {{.v}}}]`, awkward),
		filled(`- text: "{{toJson .v | trimAll "\""}}"`, strings.Trim(quote(awkward), `"`)), filled(`- {{toJson .v}}`, `{"text": `+quote(awkward)+`}`),
		filled(`- text: "{{replace "\r" "" .v}}"`, awkward),
	} {
		var got []map[string]string
		if err := text.DecodeYAML(&got); err != nil || !cmp.Equal(got, []map[string]string{{"text": awkward}}) {
			t.Errorf("%s: %q, %v", text.Source, got, err)
		}
	}
}

func TestAValueThatIsJSONStaysInItsYAMLString(t *testing.T) {
	const value = "{\n  \"it's\": 1\n   }"
	for source, want := range map[string]string{
		"- text: |-\n    - {{.v}}\n  id: {{toJson .x}}": "- " + value, "- text: 'Note: {{.v}}'\n  id: {{toJson .x}}": "Note: " + value,
	} {
		var got []map[string]any
		if err := filled(source, value, "7").DecodeYAML(&got); err != nil || !cmp.Equal(got, []map[string]any{{"text": want, "id": 7.0}}) {
			t.Errorf("%s: %q, %v", source, got, err)
		}
	}
}

func TestOtherSyntaxes(t *testing.T) {
	path := func(text Text) string {
		path, err := text.Path()
		if err != nil {
			return "refused"
		}
		return path
	}
	for _, c := range [][2]string{
		{path(filled("/repos/{{.v}}/x?q={{.v}}", "a/b c?d#e", "1&r=/")), "/repos/a/b%20c%3Fd%23e/x?q=1%26r%3D%2F"},
		{path(filled("/p/{{call .repo.QueryEscape .v}}/{{.v}}", "a%2Fb", "c?d")), "/p/a%2Fb/c%3Fd"},
		{path(filled("/p/{{.v}}", "a%2Fb")), "/p/a%252Fb"},
		{path(filled("/p/{{.v}}", "../admin")), "refused"},
		{path(filled("/p/{{urlquery .v}}/x", "%2e%2e")), "refused"},
		{filled("a={{.v}}&b=2", "1&b=3 +").Form(), "a=1%26b%3D3+%2B&b=2"},
		{filled("a={{urlquery .v}}", "1%26").Form(), "a=1%26"},
		{filled("<p>{{.v}}</p>", "<a>&amp;").HTML(), "<p>&lt;a&gt;&amp;amp;</p>"},
		{filled(`{{html .v | replace "\n" "<br>"}}`, "&lt;a<br><i>").HTML(), "&lt;a<br/>&lt;i&gt;"},
		{Value("a\r\nBcc: b").Line(), "a Bcc: b"},
		{Repository("git@example.com:shop/web.git"), "shop/web"},
		{Repository("https://example.com/shop/web.git/"), "shop/web"},
		{Repository("ssh://git@example.com:22/shop/web/more"), "shop/web"},
		{HTTPS("git@example.com:shop/web.git"), "https://example.com/shop/web.git"},
		{HTTPS("http://ada:s3cret@example.com/shop/web"), "https://example.com/shop/web"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
