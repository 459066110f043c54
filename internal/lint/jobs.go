package lint

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Job is one render.
type Job struct {
	// Name and Namespace are the app's. They are empty if no Application was found.
	Name, Namespace string
	Source          argo.ApplicationSource
	// APIVersions are those that the cluster serves without any CRD.
	APIVersions []string
	// IsChart says that the folder is a chart.
	IsChart bool
	// Refs are the names under which the source's value files may refer to the repository.
	Refs []string
	// Programs are the apps whose outputs a program can get, by name.
	Programs map[string]Job
}

// Outcome is what came of a Job.
type Outcome struct {
	Objects []*manifest.Object
	Err     error
	// Missing names the remote inputs for which the render got something empty.
	Missing []string
}

// app is a source of an Application. If the repository has its path, it is taken to mean that folder.
type app Job

func appsOf(o *manifest.Object) (apps []app) {
	var a argo.Application
	if o.GroupKind() != manifest.ApplicationKind || json.Unmarshal(o.JSON, &a) != nil {
		return nil
	}
	sources := a.Spec.Sources
	if len(sources) == 0 && a.Spec.Source != nil {
		sources = append(sources, *a.Spec.Source)
	}
	var refs []string
	for _, s := range sources {
		if s.Ref != "" {
			refs = append(refs, s.Ref)
		}
	}
	for _, s := range sources {
		if s.Path == "" || s.Chart != "" || s.Plugin != nil && s.Plugin.Name != "" && s.Plugin.Name != programFile {
			continue
		}
		if s.Helm != nil && len(refs) > 0 {
			s.Helm.IgnoreMissingValueFiles = true // They may be in another repository.
		}
		s.Path = path.Clean(s.Path)
		apps = append(apps, app{Name: o.Name, Namespace: a.Spec.Destination.Namespace, Source: s, Refs: refs})
	}
	return apps
}

// jobs returns the ways in which a source is deployed: as its Applications say, or else as it is and with each of its value files.
func (r *run) jobs(s *source) []Job {
	if s.isPart {
		return nil
	}
	var jobs []Job
	for _, a := range r.apps {
		fits := a.Source.Path == s.dir && (a.Source.Plugin == nil || s.tool == typescript) && (s.tool != helm || !r.OwnValues)
		if fits && !slices.ContainsFunc(jobs, func(j Job) bool { return sameSettings(j.Source, a.Source) }) {
			jobs = append(jobs, Job(a))
		}
	}
	if len(jobs) == 0 {
		jobs = append(jobs, Job{Source: argo.ApplicationSource{Path: s.dir}})
		for _, name := range s.files {
			if base := path.Base(name); s.tool == helm && !r.OwnValues && path.Dir(name) == s.dir && isValues(name) && base != "values.yaml" && !isExcluded(r.Exclude, name) {
				jobs = append(jobs, Job{Source: argo.ApplicationSource{Path: s.dir, Helm: &argo.ApplicationSourceHelm{ValueFiles: []string{base}}}})
			}
		}
	}
	for i := range jobs {
		job := &jobs[i]
		job.IsChart, job.APIVersions = s.tool == helm, r.kinds.served
		if s.tool == jsonnet {
			directory := *cmp.Or(job.Source.Directory, &argo.ApplicationSourceDirectory{})
			directory.Include, directory.Recurse = path.Base(s.main), false
			job.Source.Directory = &directory
		}
		if job.Source.Helm != nil {
			for _, name := range job.Source.Helm.ValueFiles {
				if ref, rest, _ := strings.Cut(name, "/"); ref == "" || ref[0] == '$' {
					s.files = append(s.files, path.Clean(rest))
				} else {
					s.files = append(s.files, path.Join(s.dir, name))
				}
			}
		}
	}
	return jobs
}

func sameSettings(a, b argo.ApplicationSource) bool {
	a.RepoURL, a.TargetRevision = b.RepoURL, b.TargetRevision
	one, _ := json.Marshal(a)
	other, _ := json.Marshal(b)
	return string(one) == string(other)
}

func (r *run) renderAll(sources []*source) error {
	var jobs []Job
	counts := make([]int, len(sources))
	for i, s := range sources {
		own := r.jobs(s)
		jobs, counts[i] = append(jobs, own...), len(own)
	}
	programs := map[string]Job{}
	for _, a := range r.apps {
		if r.isFile(path.Join(a.Source.Path, programFile)) {
			programs[a.Name] = Job(a)
		}
	}
	for i := range jobs {
		jobs[i].Programs = programs
	}
	outcomes, err := r.Render(jobs)
	if err != nil {
		return err
	}
	fragments := map[string]bool{}
	for i, s := range sources {
		own := outcomes[:counts[i]]
		outcomes = outcomes[counts[i]:]
		renders := slices.ContainsFunc(own, func(o Outcome) bool { return o.Err == nil })
		for _, outcome := range own {
			r.accept(s, outcome, renders)
		}
		for _, name := range s.files {
			if s.tool == kustomize && !renders && isData(name) && !fragments[name] {
				fragments[name] = true
				r.readFragments(name)
			}
		}
	}
	return nil
}

var (
	// asksForValues matches a template's line that fails on purpose, and lacksValues the errors that values may mend.
	asksForValues = regexp.MustCompile(`\b(required|fail)\b`)
	lacksValues   = regexp.MustCompile(`nil pointer evaluating|missing propert`)
	// asksForParams matches a program's error or line that parameters may mend.
	asksForParams = regexp.MustCompile(`(?i)param|\bthrow\b`)
	// isSyntax matches the errors that no missing input explains. Helm gives a column only for a template that parses.
	isSyntax = regexp.MustCompile(`^[^:]+:\d+: `)
)

// accept takes in what came of one of a source's jobs. renders says that some job of it has worked.
func (r *run) accept(s *source, outcome Outcome, renders bool) {
	slices.Sort(outcome.Missing)
	missing := strings.Join(slices.Compact(outcome.Missing), ", ")
	if outcome.Err == nil {
		r.add(batch{objects: outcome.Objects, source: s})
		if missing != "" {
			r.report(nil, problem{rule: notChecked, text: "it was rendered without " + missing}, manifest.Origin{File: s.main}, 0)
		}
		return
	}
	message := outcome.Err.Error()
	at, _ := r.placeOf(message, s.main)
	var line string
	if lines := r.file(at.File).lines; at.Line > 0 && at.Line <= len(lines) {
		line = lines[at.Line-1]
	}
	hasNoApp := !slices.ContainsFunc(r.apps, func(a app) bool { return a.Source.Path == s.dir })
	switch {
	case (s.tool == helm || s.tool == kustomize) && isSyntax.MatchString(message):
		r.reportError(brokenSource, outcome.Err, s.main, "")
	case missing != "":
		r.report(nil, problem{rule: notChecked, text: "it does not render without " + missing + ": " + message}, manifest.Origin{File: s.main}, 0)
	case s.tool == helm && !r.OwnValues && (lacksValues.MatchString(message) || asksForValues.MatchString(line)):
		if !renders {
			r.reportError(notChecked, outcome.Err, s.main, "If the chart needs values, give them with --values.")
		}
	case hasNoApp && (s.tool == jsonnet || s.tool == typescript && asksForParams.MatchString(message+line) && strings.Contains(r.file(s.main).code(), "params")):
		r.reportError(notChecked, outcome.Err, s.main, "Lint it together with the Application that gives it its inputs.")
	case strings.Contains(message, "is a Kustomize plugin or function"):
		r.reportError(notChecked, outcome.Err, s.main, "")
	default:
		r.reportError(brokenSource, outcome.Err, s.main, "")
	}
}

var leadingPlace = regexp.MustCompile(`^([^:]+)(?::(\d+))?(?:[:-]\d+)*:? `)

// placeOf splits off the file and line that begin a message, if they do.
func (t *tree) placeOf(message, fallback string) (manifest.Origin, string) {
	if match := leadingPlace.FindStringSubmatch(message); match != nil && t.isFile(match[1]) {
		line, _ := strconv.Atoi(match[2]) // It may be absent.
		return manifest.Origin{File: match[1], Line: line}, message[len(match[0]):]
	}
	return manifest.Origin{File: fallback}, message
}

func (r *run) reportError(rule Rule, err error, fallback, fix string) {
	at, message := r.placeOf(err.Error(), fallback)
	r.report(nil, problem{rule: rule, text: message, fix: fix}, at, 0)
}
