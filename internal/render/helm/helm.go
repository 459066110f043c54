// Package helm renders a chart as helm template does.
package helm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/tool"
)

// release is one chart being rendered.
type release struct {
	job *tool.Job
	// home is the chart's folder.
	home    location
	options argo.ApplicationSourceHelm
	// origins has the place in the repository of each template and other file.
	origins map[*common.File]string
	// schemas has the same for each values schema, by its first byte: Helm copies a chart, but not its bytes.
	schemas map[*byte]string
	// stray is the error of a link that matters only if the chart uses .Files.
	stray error
}

func newRelease(job *tool.Job, home location, options argo.ApplicationSourceHelm) *release {
	return &release{job: job, home: home, options: options, origins: map[*common.File]string{}, schemas: map[*byte]string{}}
}

// Render emits the objects of the chart in the job's folder: CRDs, then the
// others in Helm's order of installation, then hooks.
func Render(job *tool.Job) error {
	r := newRelease(job, location{files: job.Files(), name: job.Dir}, argo.ApplicationSourceHelm{})
	if job.Spec.Helm != nil {
		r.options = *job.Spec.Helm
	}
	if v := r.options.Version; v != "" && v != "v3" && v != "v4" {
		job.Ignore("helm.version")
	}
	root, err := r.loadRoot()
	if err != nil {
		return err
	}
	values, err := r.userValues()
	if err != nil {
		return err
	}
	return r.emit(root, values)
}

func (r *release) emit(root *chart.Chart, values map[string]any) error {
	outputs, files, err := r.execute(root, values)
	if err != nil {
		return err
	}
	if !r.options.SkipCrds {
		if err := r.emitCRDs(root); err != nil {
			return err
		}
	}
	return r.emitOutputs(outputs, files)
}

// execute runs the templates. It returns the output and the place of each, by the name that the engine gives it.
func (r *release) execute(root *chart.Chart, values map[string]any) (outputs, files map[string]string, err error) {
	if r.stray != nil && mentions(root, values, func(text []byte) bool { return bytes.Contains(text, []byte("Files")) }) {
		return nil, nil, r.stray
	}
	top, err := r.prepare(root, values)
	if err != nil {
		return nil, nil, err
	}
	// Without EnableDNS, getHostByName resolves nothing.
	outputs, err = engine.Engine{CustomTemplateFuncs: map[string]any{"lookup": r.lookup}}.RenderWithContext(context.Background(), root, top)
	files = r.templateFiles(root)
	if err != nil {
		r.hideSensitive(top["Values"])
		return nil, nil, r.explain(err, files)
	}
	maps.DeleteFunc(outputs, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return outputs, files, nil
}

// prepare settles which subcharts are on, checks the values and the cluster's
// version, and returns what the templates see as their top-level value.
func (r *release) prepare(root *chart.Chart, values map[string]any) (common.Values, error) {
	chartFile := r.home.join(chartutil.ChartfileName).String()
	options := common.ReleaseOptions{
		Name:      cmp.Or(r.options.ReleaseName, r.job.AppName),
		Namespace: cmp.Or(r.options.Namespace, r.job.Namespace, "default"),
		Revision:  1,
		IsInstall: true,
	}
	if chartutil.ValidateReleaseName(options.Name) != nil {
		return nil, fmt.Errorf("%q cannot be a Helm release name, which has at most 53 lower-case letters, digits, dashes and dots; set helm.releaseName", options.Name)
	}
	if root.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s: a library chart has nothing to install", chartFile)
	}
	cluster := &clusterView{release: r, listsAPIs: mentions(root, values, listsAPIs)}
	if r.options.KubeVersion != "" {
		if _, err := cluster.kubeVersion(); err != nil {
			return nil, fmt.Errorf("helm.kubeVersion: %w", err)
		}
	}
	if want := root.Metadata.KubeVersion; want != "" {
		have, err := cluster.kubeVersion()
		if err != nil {
			return nil, err
		}
		if !chartutil.IsCompatibleRange(want, have.String()) {
			return nil, fmt.Errorf("%s: kubeVersion is %s, but Kubernetes is %s", chartFile, want, have.Version)
		}
	}
	var top common.Values
	err := chartutil.ProcessDependencies(root, values)
	if err == nil {
		top, err = commonutil.ToRenderValuesWithSchemaValidation(root, values, options, nil, true)
	}
	if err != nil {
		r.hideSensitive(values)
		return nil, fmt.Errorf("%s: merge the values: %s", chartFile, r.job.Secrets.Text(err.Error()))
	}
	top["Capabilities"] = capabilities(func() *clusterView { return cluster })
	if merged, _ := top["Values"].(common.Values); !r.options.SkipSchemaValidation {
		return top, r.validate(root, merged)
	}
	return top, nil
}

// templateFiles returns the place in the repository of each template, by the name that the engine gives it.
func (r *release) templateFiles(root *chart.Chart) map[string]string {
	files := map[string]string{}
	eachChart(root, func(c *chart.Chart) {
		for _, template := range c.Templates {
			files[path.Join(c.ChartFullPath(), template.Name)] = r.origins[template]
		}
	})
	return files
}

// mentions reports whether any text that may run as a template matches. Through tpl, any file or value may.
func mentions(root *chart.Chart, values map[string]any, matches func([]byte) bool) bool {
	found := matches(fmt.Append(nil, values))
	eachChart(root, func(c *chart.Chart) {
		found = found || matches(fmt.Append(nil, c.Values)) ||
			slices.ContainsFunc(slices.Concat(c.Templates, c.Files), func(f *common.File) bool { return matches(f.Data) })
	})
	return found
}

func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, sub := range c.Dependencies() {
		eachChart(sub, visit)
	}
}
