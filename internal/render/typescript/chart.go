package typescript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// chartOptions is HelmOptions of the SDK.
type chartOptions struct {
	Chart       string         `json:"chart"`
	Repo        string         `json:"repo"`
	Version     string         `json:"version"`
	ReleaseName string         `json:"releaseName"`
	Namespace   string         `json:"namespace"`
	ValueFiles  []string       `json:"valueFiles"`
	Values      map[string]any `json:"values"`
	SkipCrds    bool           `json:"skipCrds"`
	SkipTests   bool           `json:"skipTests"`
}

func (p *program) renderChart(argument []byte) ([]placed, error) {
	var o chartOptions
	decoder := json.NewDecoder(bytes.NewReader(argument))
	// Nothing has checked the types, and a misspelt "values" would deploy the chart's defaults.
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(&o); err != nil {
		return nil, fmt.Errorf("helm: %w", tool.FieldError(err))
	}
	request, err := p.findChart(o)
	if err != nil {
		return nil, err
	}
	request.Options = argo.ApplicationSourceHelm{ReleaseName: o.ReleaseName, Namespace: o.Namespace, SkipCrds: o.SkipCrds, SkipTests: o.SkipTests}
	for _, file := range o.ValueFiles {
		name := tool.Join(p.dir, file)
		data, err := p.readText(name)
		if err != nil {
			return nil, fmt.Errorf("helm: valueFiles: %w", err)
		}
		request.Values = append(request.Values, helm.Text{File: name, Data: data})
	}
	if o.Values != nil {
		data, err := json.Marshal(o.Values)
		if err != nil {
			return nil, err
		}
		request.Values = append(request.Values, helm.Text{File: "values", Data: data})
		p.job.Hide(o.Values)
	}
	p.job.Outcome.UsesHelm = true
	objects, err := helm.Objects(p.job, request)
	return withOrigins(objects), err
}

func (p *program) findChart(o chartOptions) (helm.Request, error) {
	switch {
	case o.Chart == "":
		return helm.Request{}, errors.New("helm: chart is required")
	case (o.Repo == "") != (o.Version == ""):
		return helm.Request{}, errors.New("helm: a remote chart needs both repo and version, and one of the repository neither")
	case o.Repo != "":
		files, err := p.job.Chart(fmt.Sprintf("%s: chart %s", p.machine.place(), o.Chart), o.Repo, o.Chart, o.Version)
		return helm.Request{Files: files, Dir: "."}, err
	}
	dir := tool.Join(p.dir, o.Chart)
	found, err := p.job.Files().Has(path.Join(dir, "Chart.yaml"), wire.File)
	if !found && err == nil {
		err = fmt.Errorf("helm: there is no Chart.yaml in %s", dir)
	}
	return helm.Request{Files: p.job.Files(), Dir: dir}, err
}
