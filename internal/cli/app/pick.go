package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// sourcePick names one source of an app.
type sourcePick struct {
	position int
	name     string
}

func (p *sourcePick) bind(cmd *cobra.Command) {
	cmd.Flags().IntVar(&p.position, "source-position", 0, "which of the app's sources, counted from 1")
	cmd.Flags().StringVar(&p.name, "source-name", "", "which of the app's sources, by its name")
	cmd.MarkFlagsMutuallyExclusive("source-position", "source-name")
}

// in returns the index of the source. An app with one needs no pick.
func (p sourcePick) in(spec *argo.ApplicationSpec) (int, error) {
	sources := spec.AllSources()
	switch {
	case p.name != "":
		if i := slices.IndexFunc(sources, func(s argo.ApplicationSource) bool { return s.Name == p.name }); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("the app has no source named %q; it has %s", p.name, listSources(sources))
	case p.position == 0 && len(sources) <= 1:
		return 0, nil
	case p.position == 0:
		return 0, fmt.Errorf("say which source with --source-position or --source-name; the app has %s", listSources(sources))
	case p.position < 0 || p.position > len(sources):
		return 0, fmt.Errorf("the app has no source at position %d; it has %s", p.position, listSources(sources))
	}
	return p.position - 1, nil
}

func listSources(sources argo.ApplicationSources) string {
	if len(sources) == 0 {
		return "none"
	}
	var list []string
	for i, s := range sources {
		list = append(list, fmt.Sprintf("%d %q", i+1, cmp.Or(s.Name, s.Chart, s.Path, s.Ref)))
	}
	return strings.Join(list, ", ")
}

// revisionPick names the revisions to use in place of those that an app follows.
type revisionPick struct {
	revision         string
	revisions, names []string
	positions        []int64
}

func (p *revisionPick) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.revision, "revision", "", "use this revision in place of the one that the app follows")
	flags.StringArrayVar(&p.revisions, "revisions", nil, "`revision` for one of several sources; repeat it for each of --source-positions or --source-names")
	flags.Int64SliceVar(&p.positions, "source-positions", nil, "the sources that --revisions are for, counted from 1")
	flags.StringArrayVar(&p.names, "source-names", nil, "`name` of a source that --revisions is for; may be repeated")
}

func (p revisionPick) given() bool {
	return p.revision != "" || len(p.revisions)+len(p.names)+len(p.positions) > 0
}

// in returns the pick as the API takes it: a revision for an app with one source, else revisions and their positions.
func (p revisionPick) in(spec *argo.ApplicationSpec) (revisionPick, error) {
	switch {
	case len(p.names) > 0 && len(p.positions) > 0:
		return p, errors.New("give --source-positions or --source-names, not both")
	case len(p.revisions) != len(p.names)+len(p.positions):
		return p, errors.New("give one --revisions for each of --source-positions or --source-names")
	case p.revision != "" && len(p.revisions) > 0:
		return p, errors.New("give --revision or --revisions, not both")
	case p.revision != "" && len(spec.Sources) > 1:
		return p, fmt.Errorf("the app has several sources, %s; use --revisions with --source-positions or --source-names", listSources(spec.Sources))
	case p.revision != "" && spec.HasMultipleSources():
		return revisionPick{revisions: []string{p.revision}, positions: []int64{1}}, nil
	}
	resolved := revisionPick{revision: p.revision, revisions: p.revisions}
	for i := range p.revisions {
		var pick sourcePick
		if len(p.names) > 0 {
			pick.name = p.names[i]
		} else {
			pick.position = int(p.positions[i])
		}
		if pick == (sourcePick{}) {
			return p, errors.New("a source's position counts from 1, and its name cannot be empty")
		}
		index, err := pick.in(spec)
		if err != nil {
			return p, err
		}
		if !spec.HasMultipleSources() {
			return revisionPick{revision: p.revisions[i]}, nil
		}
		resolved.positions = append(resolved.positions, int64(index+1))
	}
	return resolved, nil
}

// objectPick is the value of --resource flags. With no rule that includes, it picks all that no rule excludes.
type objectPick []argo.SyncOperationResource

const objectPickUsage = "only this object, as `GROUP:KIND:[NAMESPACE/]NAME`; a part may be *, and a leading ! leaves it out; may be repeated"

func parseObjectPick(texts []string) (pick objectPick, err error) {
	for _, text := range texts {
		rest, exclude := strings.CutPrefix(strings.TrimSpace(text), "!")
		// The name of a role may hold colons.
		parts := append(strings.SplitN(rest, ":", 3), "", "")
		rule := argo.SyncOperationResource{Group: parts[0], Kind: parts[1], Name: parts[2], Exclude: exclude}
		if namespace, name, found := strings.Cut(rule.Name, "/"); found {
			rule.Namespace, rule.Name = namespace, name
		}
		if rule.Kind == "" || rule.Name == "" || strings.Contains(rule.Name, "/") {
			return nil, fmt.Errorf("--resource: %q is not GROUP:KIND:[NAMESPACE/]NAME, such as apps:Deployment:web or :Service:shop/web", text)
		}
		pick = append(pick, rule)
	}
	return pick, nil
}

func (p objectPick) has(key manifest.Key) bool {
	is := func(wanted, value string) bool { return wanted == "*" || wanted == value }
	included, includes := false, false
	for _, rule := range p {
		matches := is(rule.Group, key.Group) && is(strings.ToLower(rule.Kind), strings.ToLower(key.Kind)) && is(rule.Name, key.Name) &&
			(rule.Namespace == "" || is(rule.Namespace, key.Namespace))
		if matches && rule.Exclude {
			return false
		}
		included, includes = included || matches, includes || !rule.Exclude
	}
	return included || !includes
}

// of returns the objects of an app's status that are picked.
func (p objectPick) of(app *argo.Application) []argo.ResourceStatus {
	return slices.DeleteFunc(slices.Clone(app.Status.Resources), func(r argo.ResourceStatus) bool { return !p.has(manifest.KeyOfResource(&r)) })
}
