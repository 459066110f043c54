package report_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestFormats(t *testing.T) {
	for name, got := range formats(shop()) {
		file := filepath.Join("testdata", name)
		if got = strings.ReplaceAll(got, "\x1b", "␛"); *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if d := cmp.Diff(string(must(os.ReadFile(file))), got); d != "" {
			t.Errorf("%s (-want +got); run with -update if that is meant:\n%s", name, d)
		}
	}
}

// filled returns an app that has a text wherever a user can put one.
func filled(text string) []report.App {
	key := manifest.Key{Kind: text, Namespace: text, Name: text}
	m := report.Meta{
		Name: text, Project: text, Destination: report.Destination{Name: text, Namespace: text}, Parent: text + "2", Set: text,
		DependsOn: []string{text + "3"}, Notes: []string{text}, Sources: []report.Source{{RepoURL: text, Path: text, Revision: text}},
	}
	step := report.Step{
		ID: 1, Action: report.Recreate, Key: key, Origin: manifest.Origin{File: text}, Phase: text, Notes: []string{text}, Refusal: text, Fails: true,
		Object: map[string]any{text: text}, Varying: []string{text},
		Changes:  []report.FieldChange{{Path: text, Before: text, After: text + "x"}, {Path: text, After: text}, {Path: text, Before: []any{text}, After: 1}},
		Requests: []report.Request{{Method: text, Path: text, ContentType: text, Body: text}},
	}
	return []report.App{
		{Meta: m, Outcome: report.Denied, Steps: []report.Step{step}, Findings: []report.Finding{{Level: report.Deny, Message: text, Object: &key}}},
		report.Failed(m, errors.New(text), nil),
	}
}

// outsideCode returns Markdown without its fenced blocks and code spans, by CommonMark's rules.
func outsideCode(markdown string) string {
	var out strings.Builder
	ticks, fence := regexp.MustCompile("`+"), ""
	for line := range strings.Lines(markdown) {
		switch bare := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "```") && !strings.Contains(strings.TrimLeft(bare, "`"), "`"):
			fence = ticks.FindString(bare)
		default:
			open, from := "", 0
			for _, at := range ticks.FindAllStringIndex(line, -1) {
				if run := line[at[0]:at[1]]; open == "" {
					out.WriteString(line[from:at[0]])
					open, from = run, at[0]
				} else if run == open {
					open, from = "", at[1]
				}
			}
			out.WriteString(line[from:])
		}
	}
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	pieces := []string{
		"\x1b[2J", "\x9b", "\u009b", "\u202e", "\r", "\n", "\n```\n", "`", "``", "````", "|", "<script>", "</details>", "@team", `"`, `"]`, "%%{init}%%", " ", "\\", "\n::error::", "\x00",
	}
	mermaid := regexp.MustCompile(`^[a-zA-Z0-9 .=>-]+(\(?\["[^"<>%\x60\\]*"\]\)?(:::[a-z]+)?)?$|^  classDef `)
	for seed := range uint64(100) {
		r, text := rand.New(rand.NewPCG(seed, 0)), ""
		for range 1 + r.IntN(5) {
			text += pieces[r.IntN(len(pieces))] + []string{"", "USER"}[r.IntN(2)]
		}
		written := formats(report.New(filled(text)...))
		written["color.txt"] = regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(written["color.txt"], "")
		for name, out := range written {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
				t.Fatalf("%q: %s holds a control character:\n%q", text, name, out)
			}
		}
		if regexp.MustCompile(`(?m)^\s*::`).MatchString(written["plan.txt"]) {
			t.Fatalf("%q: a line of the text is a command to a CI runner", text)
		}
		if rest := outsideCode(written["plan.md"]); strings.Contains(rest, "USER") || strings.ContainsAny(rest, "@|`") || strings.Count(rest, "<") != 4 {
			t.Fatalf("%q takes effect in Markdown:\n%s", text, written["plan.md"])
		}
		for line := range strings.Lines(written["plan.mmd"]) {
			if !mermaid.MatchString(strings.TrimSuffix(line, "\n")) {
				t.Fatalf("%q leaves its Mermaid label: %s", text, line)
			}
		}
	}
}

func markdownOf(apps ...report.App) string {
	var out strings.Builder
	if err := report.New(apps...).Markdown(&out); err != nil {
		panic(err)
	}
	return out.String()
}

func large(creates, deletions, denials int, value string) report.App {
	app := report.App{Meta: meta("large"), Outcome: report.Change}
	for i := range creates {
		app.Steps = append(app.Steps, report.Step{Action: report.Create, Key: manifest.Key{Kind: "New", Name: strconv.Itoa(i)}, Object: map[string]any{"data": value}})
	}
	for i := range deletions {
		app.Steps = append(app.Steps, report.Step{Action: report.Delete, Key: manifest.Key{Kind: "Gone", Name: strconv.Itoa(i)}, Notes: []string{value}})
	}
	for i := range denials {
		app.Findings = append(app.Findings, report.Finding{Level: report.Deny, Message: value, Object: &manifest.Key{Kind: "Bad", Name: strconv.Itoa(i)}})
	}
	return app
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, test := range []struct {
		creates, deletions, denials int
		// All names of these kinds must be there.
		named string
	}{{300, 20, 20, "New Gone Bad"}, {5000, 500, 500, "Gone Bad"}, {10, 9000, 3, "Bad"}, {10, 3, 9000, "Gone"}, {10, 9000, 9000, ""}} {
		out := markdownOf(large(test.creates, test.deletions, test.denials, strings.Repeat("é`\n", 300)))
		if len(out) >= report.MarkdownLimit || !utf8.ValidString(out) {
			t.Errorf("%+v: %d bytes, or a character was cut", test, len(out))
		}
		for _, s := range []struct {
			kind, noun string
			all        int
		}{{"New", "change", test.creates}, {"Gone", "deletion", test.deletions}, {"Bad", "denial", test.denials}} {
			shown := len(regexp.MustCompile("(?m)^- [a-z* ]*`"+s.kind+" ").FindAllString(out, -1))
			if shown < s.all && (strings.Contains(test.named, s.kind) || !strings.Contains(out, fmt.Sprintf("lack of room: %d %ss.", s.all-shown, s.noun))) {
				t.Errorf("%+v: %d of %d %ss are named, and that is too few or is not said", test, shown, s.all, s.noun)
			}
		}
	}
	var apps []report.App
	for range 200 {
		apps = append(apps, filled(strings.Repeat("`", 1000))...)
	}
	if out := markdownOf(apps...); len(out) >= report.MarkdownLimit {
		t.Errorf("long texts make %d bytes", len(out))
	}
}
