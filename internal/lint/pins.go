package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

var (
	// fixedRevision matches a commit, a digest, or a name that ends in a version. Without the repository, a tag is known only by its looks.
	fixedRevision = regexp.MustCompile(`^([0-9a-fA-F]{7,64}|sha256:[0-9a-f]+|refs/tags/.+|v?\d+(\.\d+)?|([\w./@-]*[/@_-])?v?\d+\.\d+\.\d+([-+_][\w.+-]+)?)$`)
	exactVersion  = regexp.MustCompile(`^=?\s*v?\d+\.\d+\.\d+([-+_][\w.+-]+)?$`)
	versionInURL  = regexp.MustCompile(`\d+\.\d+\.\d+(\W|$)|/v\d+\.\d+/|\b[0-9a-f]{40}\b|/refs/tags/`)
	refInURL      = regexp.MustCompile(`[?&](?:ref|version)=([^&]*)`)
	remoteEntry   = regexp.MustCompile(`(?i)^(git::)?((https?|ssh|oci)://|github\.com[/:]|[a-z][a-z0-9-]*@[^/]*[:/])`)
)

func checkImages(o *manifest.Object, body map[string]any) (problems []problem) {
	if o.GroupKind() == manifest.CRDKind {
		return nil
	}
	walk(nil, body["spec"], func(at fieldPath, value any) {
		image, _ := value.(string)
		// Istio's injector replaces "auto".
		if at.back(0) != "image" || at.back(2) != "containers" && at.back(2) != "initContainers" || image == "" || image == "auto" ||
			strings.Contains(image, "@") || standIn.MatchString(image) || at.has("validate", "match", "exclude", "ignoreDifferences") {
			return
		}
		at = append(field("spec"), at...)
		shown := image
		if at.below(o.SecretPaths) {
			shown = manifest.Masked
		}
		switch _, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":"); tag {
		case "":
			problems = append(problems, problem{rule: unpinnedImage, at: at, text: fmt.Sprintf("is %q, which has no tag", shown)})
		case "latest":
			problems = append(problems, problem{rule: unpinnedImage, at: at, text: fmt.Sprintf("is %q, a tag that moves", shown)})
		}
	})
	return problems
}

// appSources visits the sources in the spec of an Application.
func appSources(at fieldPath, spec any, visit func(at fieldPath, source any)) {
	list := manifest.Items(spec, "sources")
	for i, source := range list {
		visit(at.key("sources").item(i, source), source)
	}
	if source := manifest.Field(spec, "source"); source != nil && len(list) == 0 {
		visit(at.key("source"), source)
	}
}

func checkRevisions(o *manifest.Object, body map[string]any, isFragment bool) (problems []problem) {
	if o.Group != manifest.ApplicationKind.Group || o.Kind != "Application" && o.Kind != "ApplicationSet" {
		return nil
	}
	check := func(at fieldPath, source any) {
		revision, isChart := textAt(source, "targetRevision"), textAt(source, "chart") != ""
		p := problem{rule: unpinnedRevision, at: at.key("targetRevision"), text: fmt.Sprintf("is %q, which can move", revision)}
		if isChart {
			p.rule = unpinnedChart
		}
		switch {
		case standIn.MatchString(revision), fixedRevision.MatchString(revision), p.at.below(o.SecretPaths):
			return
		case revision == "" && (isFragment || at.has("generators")):
			return // What it is merged into may have one.
		case revision == "":
			p.text = "is not set, so the newest is taken"
		}
		problems = append(problems, p)
	}
	walk(nil, body, func(at fieldPath, value any) {
		if o.Kind == "Application" && len(at) == 1 && at.back(0) == "spec" || o.Kind == "ApplicationSet" && at.back(0) == "spec" && at.back(1) == "template" {
			appSources(at, value, check)
		}
	})
	return problems
}

// checkDependencies judges a Chart.yaml or requirements.yaml that has no lock.
func checkDependencies(chart any) (problems []problem) {
	for i, dependency := range manifest.Items(chart, "dependencies") {
		repository := textAt(dependency, "repository")
		if repository != "" && !strings.HasPrefix(repository, "file://") {
			problems = append(problems, checkChartVersion(field("dependencies").item(i, dependency), dependency,
				"Name one version, or run helm dependency update and commit the lock file.")...)
		}
	}
	return problems
}

func checkChartVersion(at fieldPath, chart any, fix string) []problem {
	version := textAt(chart, "version")
	if exactVersion.MatchString(version) {
		return nil
	}
	return []problem{{rule: unpinnedChart, at: at.key("version"), text: fmt.Sprintf("is the range %q", cmp.Or(version, "*")), fix: fix}}
}

func checkKustomization(k any) (problems []problem) {
	for i, chart := range manifest.Items(k, "helmCharts") {
		if textAt(chart, "repo") != "" {
			problems = append(problems, checkChartVersion(field("helmCharts").item(i, chart), chart, "")...)
		}
	}
	for _, list := range slices.Concat(resourceLists, []string{"crds"}) {
		for i, entry := range manifest.Items(k, list) {
			address := scalar(entry)
			isFixed := versionInURL.MatchString(address)
			if ref := refInURL.FindStringSubmatch(address); ref != nil {
				isFixed = fixedRevision.MatchString(strings.ReplaceAll(ref[1], "%2F", "/"))
			}
			if remoteEntry.MatchString(address) && !isFixed {
				problems = append(problems, problem{rule: unpinnedBase, at: field(list).item(i, entry), text: "is " + manifest.RedactURL(address) + " at a revision that can move"})
			}
		}
	}
	return problems
}
