package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

const inflatorKind = "HelmChartInflationGenerator"

var errHelmOff = errors.New("Helm charts in a kustomization need --enable-helm in kustomize.buildOptions of argocd-cm")

// inflation is one chart that a kustomization asks for.
type inflation struct {
	types.HelmGlobals
	types.HelmChart
	// place is where it does, and dir is the kustomization's folder.
	place string
	dir   folder
}

// inflate renders a kustomization's charts and lists their output among its
// resources, so that Kustomize never runs helm. It reports whether there were any.
func (b *build) inflate(dir folder, file string, k *types.Kustomization) (bool, error) {
	namespace := k.Namespace
	if b.options.helm.Enabled {
		// A chart with no namespace gets that of the nearest kustomization that has one.
		b.namespaces = b.namespaces[:currentDepth()]
		if len(b.namespaces) > 0 {
			namespace = cmp.Or(namespace, b.namespaces[len(b.namespaces)-1])
		}
		b.namespaces = append(b.namespaces, namespace)
	}
	var charts []inflation
	for i, chart := range k.HelmCharts {
		chart.Namespace = cmp.Or(chart.Namespace, namespace)
		c := inflation{HelmChart: chart, place: fmt.Sprintf("%s: helmCharts[%d] (%s)", file, i, chart.Name), dir: dir}
		if k.HelmGlobals != nil {
			c.HelmGlobals = *k.HelmGlobals
		}
		charts = append(charts, c)
	}
	k.HelmCharts = nil
	k.Generators = slices.DeleteFunc(k.Generators, func(entry string) bool {
		configured := b.inflators(dir, file, entry)
		charts = append(charts, configured...)
		return len(configured) > 0
	})
	for _, c := range charts {
		if !b.options.helm.Enabled {
			return false, fmt.Errorf("%s: %w", c.place, errHelmOff)
		}
		output, err := b.template(c)
		if err != nil {
			return false, err
		}
		k.Resources = append(k.Resources, b.addFile(dir, virtualFile{label: "chart " + c.Name, data: output, rendered: true, configuredIn: path.Base(file)}))
	}
	return len(charts) > 0, nil
}

// inflators returns the charts of an entry of generators, if it is the text or the file of nothing else.
func (b *build) inflators(dir folder, file, entry string) []inflation {
	text := []byte(entry)
	if !strings.Contains(entry, ":") {
		// Kustomize reports what cannot be read or parsed.
		found, _ := b.load(dir, file, entry)
		text = found.Data
	}
	documents, _ := manifest.Documents(file, text)
	charts := make([]inflation, len(documents))
	for i, d := range documents {
		data, err := yaml.Marshal(d.Value)
		if err != nil || yaml.Unmarshal(data, &charts[i]) != nil ||
			manifest.Field(d.Value, "apiVersion") != konfig.BuiltinPluginApiVersion || manifest.Field(d.Value, "kind") != inflatorKind {
			return nil
		}
		charts[i].place, charts[i].dir = fmt.Sprintf("%s: generators: %s (%s)", file, inflatorKind, charts[i].Name), dir
	}
	return charts
}

// template returns a chart's objects, marked as Kustomize marks them.
func (b *build) template(c inflation) ([]byte, error) {
	request, err := b.findChart(c)
	if err != nil {
		return nil, err
	}
	if request.Values, err = b.chartValues(c, request); err != nil {
		return nil, err
	}
	request.SkipHooks = c.SkipHooks
	if request.Options, err = b.helmOptions(c); err != nil {
		return nil, fmt.Errorf("%s: %w", c.place, err)
	}
	texts, err := helm.Template(b.job, request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.place, err)
	}
	var output bytes.Buffer
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	for _, text := range texts {
		b.origins.addResources(text.File, text.Data)
		b.rendered = append(b.rendered, text.Data)
		nodes, err := factory.RNodesFromBytes(text.Data)
		for i := 0; i < len(nodes) && err == nil; i++ {
			var document string
			if err = nodes[i].PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err == nil {
				document, err = nodes[i].String()
			}
			output.WriteString("---\n" + document)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: in its output, %s", c.place, text.File, b.clean(err.Error()))
		}
	}
	return output.Bytes(), nil
}

// home returns the folder in which Kustomize keeps the chart, relative to the kustomization's.
func (c inflation) home() string {
	home := cmp.Or(c.ChartHome, types.HelmDefaultHome)
	if c.Version != "" && c.Repo != "" {
		home = path.Join(home, c.Name+"-"+c.Version)
	}
	return path.Join(home, c.Name)
}

// findChart returns a request for the chart in its home, or if it is not there, in its repository.
func (b *build) findChart(c inflation) (helm.Request, error) {
	if c.Name == "" {
		return helm.Request{}, fmt.Errorf("%s: a chart needs a name", c.place)
	}
	// Kustomize only keeps what it pulls in a home such as /tmp/charts.
	if path.IsAbs(c.ChartHome) && c.Repo == "" {
		return helm.Request{}, fmt.Errorf("%s: chartHome %s is outside the repository", c.place, c.ChartHome)
	} else if !path.IsAbs(c.ChartHome) {
		home := path.Join(c.dir.name, c.home())
		switch found, err := c.dir.files.Has(home, wire.Folder); {
		case err != nil:
			return helm.Request{}, fmt.Errorf("%s: %w", c.place, err)
		case found:
			return helm.Request{Files: c.dir.files, Dir: home}, nil
		case c.Repo == "":
			return helm.Request{}, fmt.Errorf("%s: it has no repo, and there is no chart in %s", c.place, c.dir.files.Describe(home))
		}
	}
	if c.Version == "" && c.Devel {
		c.Version = ">0.0.0-0"
	}
	files, err := b.job.Chart(c.place, c.Repo, c.Name, c.Version)
	return helm.Request{Files: files, Dir: "."}, err
}

// helmOptions leaves the Kubernetes version and APIs to the cluster only if nothing else sets them.
func (b *build) helmOptions(c inflation) (argo.ApplicationSourceHelm, error) {
	o := argo.ApplicationSourceHelm{
		ReleaseName: c.ReleaseName, Namespace: cmp.Or(c.Namespace, "default"), SkipCrds: !c.IncludeCRDs, SkipTests: c.SkipTests,
		KubeVersion: cmp.Or(c.KubeVersion, b.edits.KubeVersion, b.options.helm.KubeVersion), APIVersions: c.ApiVersions,
	}
	if len(o.APIVersions) == 0 {
		o.APIVersions = slices.Concat(b.options.helm.ApiVersions, b.edits.APIVersions)
	}
	if c.NameTemplate == "" {
		o.ReleaseName = cmp.Or(o.ReleaseName, "release-name")
		return o, nil
	}
	if c.ReleaseName != "" {
		return o, errors.New("set releaseName or nameTemplate, not both")
	}
	var name strings.Builder
	parsed, err := template.New("nameTemplate").Funcs(sprig.HermeticTxtFuncMap()).Parse(c.NameTemplate)
	if err == nil {
		err = parsed.Execute(&name, nil)
	}
	o.ReleaseName = cmp.Or(name.String(), "release-name")
	return o, err
}

// load reads a file that a kustomization in dir names, within Kustomize's load restriction.
func (b *build) load(dir folder, place, name string) (helm.Text, error) {
	if scheme, _, _ := strings.Cut(strings.ToLower(name), "://"); scheme != name && (scheme == "http" || scheme == "https") {
		data, err := b.job.Download(place+": "+tool.ShortURL(name), name)
		return helm.Text{File: tool.ShortURL(name), Data: data}, err
	}
	if path.IsAbs(name) {
		return helm.Text{}, fmt.Errorf("%s: %s is outside the repository", place, name)
	}
	name = path.Join(dir.name, name)
	text := helm.Text{File: dir.files.Describe(name)}
	entry, err := dir.files.Stat(name)
	if _, inside := cutFolder(entry.Name, dir.name); err == nil && !inside && b.options.LoadRestrictions == types.LoadRestrictionsRootOnly {
		err = fmt.Errorf("%s is not in or below the kustomization's folder", text.File)
	}
	if err == nil {
		text.Data, err = dir.files.ReadFile(name)
	}
	if err != nil {
		return text, fmt.Errorf("%s: %w", place, err)
	}
	return text, nil
}
