// Package lint finds mistakes in a repository's manifests, with no cluster and no network.
//
// It sorts the files into sources, has its caller render them, checks the objects,
// and traces each finding back to the line that causes it.
package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/internal/manifest"
)

// IgnoreAnnotation lists the rules that are silent for an object. As a comment, it does so for a line.
const IgnoreAnnotation = "moorcd.io/lint-ignore"

// Input is what to check. Names are relative to the root of Tree.
type Input struct {
	Tree  fs.FS
	Paths []string
	// Exclude has patterns of files and folders to leave out, and Ignore the rules.
	Exclude, Ignore []string
	// Scheme has the built-in kinds, and Minor is the minor version of the cluster's Kubernetes.
	Scheme *runtime.Scheme
	Minor  int
	// OwnValues says that Render gives charts their values, so that each is rendered once.
	OwnValues bool
	// Render returns an outcome for each job. Its error ends the run.
	Render func([]Job) ([]Outcome, error)
}

// Finding is one thing to mend. It never holds a secret.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	// Line is 0 if it is not known.
	Line    int           `json:"line,omitempty"`
	Object  *manifest.Key `json:"object,omitempty"`
	Field   string        `json:"field,omitempty"`
	Message string        `json:"message"`
	Fix     string        `json:"fix"`
}

// Report is the outcome of a run.
type Report struct {
	// Findings are in order of file and line.
	Findings []Finding `json:"findings"`
	// Objects counts those that were checked, once for each render.
	Objects int `json:"objects"`
}

// run is one call of Run.
type run struct {
	Input
	*tree
	kinds   *kinds
	batches []batch
	apps    []app
	// searched has the files that were searched for secrets as they are written.
	searched map[string]bool
	findings map[identity]Finding
	// silenced has the secrets that one of the ways to them has silenced.
	silenced map[identity]bool
}

// batch is the objects of one render or one file.
type batch struct {
	objects []*manifest.Object
	source  *source
	// isFragment says that they are patches, or what a patch may complete. Only what they have is judged.
	isFragment bool
}

// identity is the same for a finding however many renders lead to it.
type identity struct {
	rule string
	at   manifest.Origin
	text string
	// ordinal tells apart the objects that one line makes in one render.
	ordinal int
}

// Run checks the paths. What is wrong with a file is a finding, and no error.
func Run(in Input) (Report, error) {
	r := &run{
		Input: in, tree: &tree{fs: in.Tree, files: map[string]*file{}, exists: map[string]bool{}}, kinds: newKinds(in.Scheme, in.Minor),
		searched: map[string]bool{}, findings: map[identity]Finding{}, silenced: map[identity]bool{},
	}
	found, err := r.find(in.Paths, in.Exclude)
	if err != nil {
		return Report{}, err
	}
	for _, name := range found.loose {
		r.readLoose(name)
	}
	for _, tool := range []tool{kustomize, typescript, helm, jsonnet} {
		if err := r.renderAll(slices.DeleteFunc(slices.Clone(found.sources), func(s *source) bool { return s.tool != tool })); err != nil {
			return Report{}, err
		}
	}
	report := Report{Findings: []Finding{}}
	for _, b := range r.batches {
		r.check(b)
		report.Objects += len(b.objects)
	}
	for _, s := range found.sources {
		r.checkFiles(s)
	}
	for id, f := range r.findings {
		if !r.silenced[id] {
			report.Findings = append(report.Findings, f)
		}
	}
	slices.SortFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return report, nil
}

func (r *run) add(b batch) {
	r.batches = append(r.batches, b)
	for _, o := range b.objects {
		if !b.isFragment {
			r.kinds.learn(o)
		}
		r.apps = append(r.apps, appsOf(o)...)
	}
}

// readLoose reads a file that no source names.
func (r *run) readLoose(name string) {
	f := r.file(name)
	if f.err != nil {
		r.report(nil, problem{rule: brokenSource, text: "cannot be read: " + f.err.Error()}, manifest.Origin{File: name}, 0)
		return
	}
	if f.search(1, func(line string) bool { return strings.Contains(line, "+argocd:skip-file-rendering") }) > 0 {
		return
	}
	objects, err := decode(name, f.data)
	within := func(has func(dir string) bool) bool { return slices.ContainsFunc(ancestors(name), has) }
	// A chart may run any of its files as a template.
	holdsTemplates := func(dir string) bool { return path.Base(dir) == "templates" || r.isFile(path.Join(dir, "Chart.yaml")) }
	// A kustomization may have stopped naming a patch.
	mayBePatch := r.kustomizationIn(path.Dir(name)) != "" ||
		strings.Contains(name, "patch") && within(func(dir string) bool { return r.kustomizationIn(dir) != "" })
	switch {
	case mayBePatch && len(f.parse()) > 0:
		r.readFragments(name)
	case err != nil && isValues(name) && len(f.parse()) > 0: // Values may have a key such as kind.
	case err != nil && bytes.Contains(f.data, []byte("{{")) && within(holdsTemplates):
	case err != nil:
		r.reportError(brokenSource, err, name, "")
	default:
		r.add(batch{objects: objects})
	}
	if isValues(name) || strings.HasPrefix(path.Base(name), ".argocd-source") {
		r.searchFile(name)
	} else if len(objects) == 0 && err == nil {
		delete(r.files, name) // It is no manifest, and may be large.
	}
}

// objectOf returns the object that a document is or patches, or nil.
func objectOf(d *document) *manifest.Object {
	body, _ := d.Value.(map[string]any)
	apiVersion, kind := textAt(body, "apiVersion"), textAt(body, "kind")
	if apiVersion == "" || kind == "" || body["metadata"] == nil || strings.Contains(apiVersion, ".config.k8s.io/") || strings.Contains(apiVersion+kind, encryptedValue) {
		return nil
	}
	o, _ := manifest.New(body, d.Origin) // It was decoded.
	return o
}

func (r *run) readFragments(name string) {
	b := batch{isFragment: true}
	for _, d := range r.file(name).parse() {
		if o := objectOf(d); o != nil {
			b.objects = append(b.objects, o)
		}
	}
	r.add(b)
}

func (r *run) check(b batch) {
	made := map[identity]int{}
	for _, o := range b.objects {
		if o.Version == "builtin" {
			continue // It configures Kustomize.
		}
		s := subject{o, o.Body(), b.source}
		problems := slices.Concat(r.kinds.check(o, s.body, b.isFragment), checkSecrets(o, s.body), checkRevisions(o, s.body, b.isFragment))
		isTest := slices.ContainsFunc(o.Marks.List("helm.sh/hook"), func(hook string) bool { return strings.HasPrefix(hook, "test") })
		if !b.isFragment && !isTest {
			problems = slices.Concat(problems, checkProtection(o, s.body), checkImages(o, s.body))
		}
		for _, p := range problems {
			at, isWritten := r.locate(s, p)
			if !isWritten {
				continue
			}
			id := identity{rule: p.rule.ID, at: at, text: p.at.String()}
			r.report(o, p, at, made[id])
			// One line is mended once, however many objects it makes. But a template's line for a whole object is a guess.
			if b.source == nil || at.Line == 0 || b.source.tool != kustomize && len(p.at) == 0 {
				made[id]++
			}
		}
	}
}

// checkFiles checks what a source's files say and its objects do not show.
func (r *run) checkFiles(s *source) {
	for _, name := range s.files {
		dir, base := path.Dir(name), path.Base(name)
		switch {
		case s.tool == kustomize && slices.Contains(kustomizationNames, base):
			r.checkDocuments(name, checkKustomization)
		case s.tool == kustomize && isData(name):
		case s.tool == typescript && !isData(name):
			r.checkOutputs(name)
			continue
		case s.tool != helm || dir != s.dir:
			continue
		case base == "Chart.yaml" || base == "requirements.yaml":
			if !r.isFile(path.Join(dir, "Chart.lock")) && !r.isFile(path.Join(dir, "requirements.lock")) {
				r.checkDocuments(name, checkDependencies)
			}
		case !isValues(name):
			continue
		}
		r.searchFile(name)
	}
}

// searchFile looks for secrets in a file as it is written: one that an overlay or other values replace is still in Git.
func (r *run) searchFile(name string) {
	if r.searched[name] {
		return
	}
	r.searched[name] = true
	f := r.file(name)
	for _, d := range f.parse() {
		o := objectOf(d)
		if o == nil && manifest.Field(d.Value, "items") != nil {
			continue
		}
		r.reportIn(f, d, o, checkSecrets(o, d.Value))
	}
}

func (r *run) checkDocuments(name string, check func(any) []problem) {
	f := r.file(name)
	for _, d := range f.parse() {
		r.reportIn(f, d, nil, check(d.Value))
	}
}

func (r *run) reportIn(f *file, d *document, o *manifest.Object, problems []problem) {
	for _, p := range problems {
		line, node := f.outline(d).follow(p.at)
		r.report(o, p, manifest.Origin{File: f.name, Line: f.narrow(line, node, p.secret)}, 0)
	}
}

// report records a finding, unless it is known or silenced. The object may be nil.
func (r *run) report(o *manifest.Object, p problem, at manifest.Origin, ordinal int) {
	f := Finding{
		Rule: p.rule.ID, Severity: p.rule.Severity, File: at.File, Line: at.Line,
		Field: p.at.String(), Message: strings.TrimSpace(p.at.String() + " " + p.text), Fix: cmp.Or(p.fix, p.rule.Fix),
	}
	// A key may be the secret itself. Masking a short one would tell that it is a word of the message.
	if len(p.secret) >= 16 {
		f.Field, f.Message = strings.ReplaceAll(f.Field, p.secret, manifest.Masked), strings.ReplaceAll(f.Message, p.secret, manifest.Masked)
	}
	id := identity{f.Rule, at, f.Message, ordinal}
	if p.rule == clearSecret {
		id.text, id.ordinal = "", 0
	}
	if slices.Contains(r.Ignore, f.Rule) || isExcluded(r.Exclude, at.File) || r.hasIgnoreComment(at, f.Rule) {
		return
	}
	if o != nil {
		key := o.Key
		key.Name = cmp.Or(key.Name, o.GenerateName+"*")
		if f.Object, f.Message = &key, fmt.Sprintf("%s: %s", key, f.Message); f.Field == "" {
			f.Message = fmt.Sprintf("%s %s", key, p.text)
		}
		if slices.Contains(o.Marks.List(IgnoreAnnotation), f.Rule) {
			r.silenced[id] = p.rule == clearSecret
			return
		}
	}
	if _, known := r.findings[id]; !known {
		r.findings[id] = f
	}
}

var ignoreComment = regexp.MustCompile(`(?:#|//|/\*)\s*` + regexp.QuoteMeta(IgnoreAnnotation) + `:\s*([\w-]+(?:\s*,\s*[\w-]+)*)`)

// hasIgnoreComment looks at the end of a line and at the comments right above it. For a finding with no line, it looks at the whole file.
func (r *run) hasIgnoreComment(at manifest.Origin, rule string) bool {
	f := r.file(at.File)
	names := func(line string) bool {
		match := ignoreComment.FindStringSubmatch(line)
		return match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), rule)
	}
	if at.Line == 0 || at.Line > len(f.lines) {
		return f.search(1, names) > 0
	}
	for i := at.Line - 1; i >= 0; i-- {
		if text := strings.TrimSpace(f.lines[i]); i < at.Line-1 && !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "//") {
			break
		}
		if names(f.lines[i]) {
			return true
		}
	}
	return false
}
