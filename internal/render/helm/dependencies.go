package helm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"
)

// loadRoot loads the chart. If charts/ lacks a dependency, it does what helm dependency build would.
func (r *release) loadRoot() (*chart.Chart, error) {
	root, err := r.loadFolder(r.home)
	if err != nil {
		return nil, err
	}
	declared := root.Metadata.Dependencies
	if !slices.ContainsFunc(declared, func(d *chart.Dependency) bool { return isMissing(root, d) }) {
		return root, nil
	}
	listFile, lockFile := r.home.join(chartutil.ChartfileName), r.home.join("Chart.lock")
	if slices.ContainsFunc(root.Raw, func(f *common.File) bool { return f.Name == "requirements.yaml" }) {
		listFile, lockFile = r.home.join("requirements.yaml"), r.home.join("requirements.lock")
	}
	wanted := declared
	if root.Lock != nil {
		if !isInStep(root) {
			return nil, fmt.Errorf("%s: it is out of step with the dependencies in %s; run helm dependency update", lockFile, path.Base(listFile.name))
		}
		wanted = root.Lock.Dependencies
	}
	built := make([]*chart.Chart, len(wanted))
	for i, d := range wanted {
		if built[i], err = r.dependency(root, d, fmt.Sprintf("%s: dependencies[%d] (%s)", listFile, i, d.Name)); err != nil {
			return nil, err
		}
	}
	install(root, built)
	return root, nil
}

// isMissing goes by name, as Helm does. But where a chart is wanted at several
// versions, Helm would silently leave out those that are not there.
func isMissing(root *chart.Chart, d *chart.Dependency) bool {
	if slices.ContainsFunc(root.Metadata.Dependencies, func(other *chart.Dependency) bool {
		return other.Name == d.Name && other.Version != d.Version
	}) && d.Repository != "" {
		return vendored(root, d.Name, d.Version) == nil
	}
	return vendored(root, d.Name, "") == nil
}

// vendored returns a chart in charts/. With no versions it may have any.
func vendored(root *chart.Chart, name, versions string) *chart.Chart {
	for _, c := range root.Dependencies() {
		if c.Name() == name && (versions == "" || chartutil.IsCompatibleRange(versions, c.Metadata.Version)) {
			return c
		}
	}
	return nil
}

// isInStep reports whether the chart's lock was made from its dependencies as they are now.
func isInStep(root *chart.Chart) bool {
	declared, lock := root.Metadata.Dependencies, root.Lock
	if len(declared) != len(lock.Dependencies) || slices.Contains(lock.Dependencies, nil) {
		return false
	}
	// Helm sums up a repository's address, not the name that its author had for it.
	resolved := make([]*chart.Dependency, len(declared))
	for i, d := range declared {
		resolved[i] = new(*d)
		if strings.HasPrefix(d.Repository, "@") || strings.HasPrefix(d.Repository, "alias:") {
			resolved[i].Repository = lock.Dependencies[i].Repository
		}
	}
	matches := func(value any) bool {
		data, err := json.Marshal(value)
		return err == nil && lock.Digest == fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	}
	byHelm2 := root.Metadata.APIVersion == chart.APIVersionV1 && matches(map[string]any{"dependencies": declared})
	return byHelm2 || matches([]any{resolved, lock.Dependencies})
}

// dependency returns one chart. One in charts/ is not fetched again if its version fits.
func (r *release) dependency(root *chart.Chart, d *chart.Dependency, place string) (*chart.Chart, error) {
	folder, isLocal := strings.CutPrefix(d.Repository, "file://")
	if present := vendored(root, d.Name, d.Version); present != nil && !isLocal {
		return present, nil
	}
	var sub *chart.Chart
	var err error
	switch {
	case isLocal:
		sub, err = r.loadLocal(d, folder)
	case d.Repository == "" && vendored(root, d.Name, "") != nil:
		err = fmt.Errorf("version %q does not allow the chart in charts/", d.Version)
	case d.Repository == "":
		err = errors.New("it has no repository and is not in charts/")
	default:
		files, refusal := r.job.Dependency(place, d.Repository, d.Name, d.Version)
		if refusal != nil {
			return nil, refusal
		}
		// Helm leaves a dependency packed, and so its .helmignore has no say.
		if sub, err = r.load(location{files, "."}, ignore.Empty()); err == nil && sub.Name() != d.Name {
			err = fmt.Errorf("the chart that the repository gave is named %s", sub.Name())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return sub, nil
}

func (r *release) loadLocal(d *chart.Dependency, folder string) (*chart.Chart, error) {
	if path.IsAbs(folder) {
		return nil, fmt.Errorf("%s is outside the repository", d.Repository)
	}
	base, err := r.home.files.Stat(r.home.name)
	if err != nil {
		return nil, err
	}
	dir := location{r.home.files, path.Join(base.Name, folder)}
	sub, err := r.loadFolder(dir)
	switch {
	case err != nil:
		return nil, err
	case sub.Name() != d.Name:
		return nil, fmt.Errorf("the chart in %s is named %s", dir, sub.Name())
	case !chartutil.IsCompatibleRange(cmp.Or(d.Version, "*"), sub.Metadata.Version):
		return nil, fmt.Errorf("version %q does not allow the chart in %s, which is %s", d.Version, dir, sub.Metadata.Version)
	}
	return sub, nil
}

// install puts the charts built for root's dependencies, one for each, in the place of those of the same names.
func install(root *chart.Chart, built []*chart.Chart) {
	var all []*chart.Chart
	for _, old := range root.Dependencies() {
		if !slices.ContainsFunc(built, func(c *chart.Chart) bool { return c.Name() == old.Name() }) {
			all = append(all, old)
		}
	}
	for i, sub := range built {
		sameName := func(c *chart.Chart) bool { return c.Name() == sub.Name() }
		// Two aliases of one chart need it once.
		if !slices.ContainsFunc(all, func(c *chart.Chart) bool { return sameName(c) && c.Metadata.Version == sub.Metadata.Version }) {
			all = append(all, sub)
		}
		// Helm gives a dependency the first chart in its range, which may be another alias's.
		if slices.ContainsFunc(built, func(c *chart.Chart) bool { return sameName(c) && c.Metadata.Version != sub.Metadata.Version }) {
			root.Metadata.Dependencies[i].Version = sub.Metadata.Version
		}
	}
	root.SetDependencies(all...)
}
