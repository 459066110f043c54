package lint

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// programFile makes a folder a TypeScript source, and is the plugin name that asks for one.
const programFile = "moor.ts"

var (
	localImport = regexp.MustCompile(`\b(?:from|import)\s*["'](\.[^"']*)["']`)
	// commentOrText matches what is no code. Only comments are blanked, but a text may hold what looks like one.
	commentOrText = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`")
	outputsCall   = regexp.MustCompile(`\boutputsOf\s*(?:<[^()]*>)?\s*\(`)
	namedRevision = regexp.MustCompile(`\brevision\s*:\s*["']([^"']*)["']`)
)

// imports returns a program's file with all that it imports from the repository.
func (t *tree) imports(main string) []string {
	files := []string{main}
	for i := 0; i < len(files); i++ {
		for _, match := range localImport.FindAllStringSubmatch(t.file(files[i]).code(), -1) {
			name := path.Join(path.Dir(files[i]), match[1])
			for _, file := range []string{name, name + ".ts", strings.TrimSuffix(name, ".js") + ".ts", name + ".js", name + "/index.ts"} {
				if t.isFile(file) && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

// code returns a program's text without its comments, each line in its place.
func (f *file) code() string {
	return commentOrText.ReplaceAllStringFunc(strings.Join(f.lines, "\n"), func(text string) string {
		if text[0] != '/' {
			return text
		}
		return strings.Repeat("\n", strings.Count(text, "\n"))
	})
}

// checkOutputs reads the text, since a run would reach only the calls that its inputs lead to.
func (r *run) checkOutputs(name string) {
	code := r.file(name).code()
	for _, call := range outputsCall.FindAllStringIndex(code, -1) {
		options := secondArgument(code[call[1]:])
		p := problem{rule: unpinnedOutput, text: "outputsOf has no revision, so it follows the other app"}
		if revision := namedRevision.FindStringSubmatch(options); revision != nil && !fixedRevision.MatchString(revision[1]) {
			p.text = `outputsOf has the revision "` + revision[1] + `", which can move`
		} else if options != "" && options != "{}" {
			continue
		}
		r.report(nil, p, manifest.Origin{File: name, Line: 1 + strings.Count(code[:call[0]], "\n")}, 0)
	}
}

// secondArgument returns what follows the first argument of a call, given the code after its bracket.
func secondArgument(code string) string {
	depth, start := 0, 0
	for i, c := range code {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case c == ',' && depth == 0 && start == 0:
			start = i + 1
		case !strings.ContainsRune(")]}", c):
		case depth > 0:
			depth--
		case start > 0:
			return strings.TrimSpace(code[start:i])
		default:
			return ""
		}
	}
	return ""
}
