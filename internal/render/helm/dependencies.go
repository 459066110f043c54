package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/moorcd/moor/internal/render/tool"
)

// loadRoot loads the source's chart. If charts/ lacks a dependency, it does what
// helm dependency build would, as far as that needs no network: every file://
// dependency is taken from its folder, as it stands there.
func (r *release) loadRoot() (*chart.Chart, error) {
	root, err := r.loadFolder(r.job.Dir)
	if err != nil {
		return nil, err
	}
	isMissing := func(d *chart.Dependency) bool {
		return !slices.ContainsFunc(root.Dependencies(), func(c *chart.Chart) bool { return c.Name() == d.Name })
	}
	if !slices.ContainsFunc(root.Metadata.Dependencies, isMissing) {
		return root, nil
	}
	var built []*chart.Chart
	for i, d := range root.Metadata.Dependencies {
		field := fmt.Sprintf("%s: dependencies[%d] (%s)", path.Join(r.job.Dir, chartutil.ChartfileName), i, d.Name)
		folder, isLocal := strings.CutPrefix(d.Repository, "file://")
		switch {
		case isLocal:
			sub, err := r.loadLocal(d, folder)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", field, err)
			}
			// Two aliases of one chart need it once.
			if !slices.ContainsFunc(built, func(c *chart.Chart) bool {
				return c.Name() == sub.Name() && c.Metadata.Version == sub.Metadata.Version
			}) {
				built = append(built, sub)
			}
		case isMissing(d) && d.Repository == "":
			return nil, fmt.Errorf("%s: it has no repository and is not in charts/", field)
		case isMissing(d):
			return nil, fmt.Errorf("%w; commit the chart to charts/", tool.NotSupported(field, "dependencies from a remote repository"))
		}
	}
	vendored := slices.DeleteFunc(slices.Clone(root.Dependencies()), func(old *chart.Chart) bool {
		return slices.ContainsFunc(built, func(c *chart.Chart) bool { return c.Name() == old.Name() })
	})
	root.SetDependencies(append(vendored, built...)...)
	return root, nil
}

func (r *release) loadLocal(d *chart.Dependency, folder string) (*chart.Chart, error) {
	if path.IsAbs(folder) {
		return nil, fmt.Errorf("%s is outside the repository", d.Repository)
	}
	base, err := r.job.Files().Stat(r.job.Dir)
	if err != nil {
		return nil, err
	}
	dir := path.Join(base.Name, folder)
	sub, err := r.loadFolder(dir)
	switch {
	case err != nil:
		return nil, err
	case sub.Name() != d.Name:
		return nil, fmt.Errorf("the chart in %s is named %s", dir, sub.Name())
	case !chartutil.IsCompatibleRange(d.Version, sub.Metadata.Version):
		return nil, fmt.Errorf("version %q does not allow the chart in %s, which is %s", d.Version, dir, sub.Metadata.Version)
	}
	return sub, nil
}
