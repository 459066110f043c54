// Package typescript renders a folder with a moor.ts. esbuild bundles it and goja runs it.
package typescript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// Takes reports whether the job's source is a program. A plugin block may say
// so by name. Otherwise the folder decides, unless the block names a sidecar.
func Takes(job *tool.Job) (bool, error) {
	if plugin := job.Spec.Plugin; plugin != nil && plugin.Name != "" {
		return plugin.Name == wire.Program, nil
	}
	return job.Files().Has(path.Join(job.Dir, wire.Program), wire.File)
}

// program is one run of a moor.ts.
type program struct {
	job *tool.Job
	// dir is the source's folder, without links, and entry the moor.ts in it.
	dir, entry string
	// deadline comes a little before the parent's, which could not tell the line.
	deadline time.Time

	bundle  *bundle
	machine *machine
	secrets secrets
	outputs map[string]json.RawMessage
	printed []string
}

// Render emits the objects that the folder's program returns.
func Render(job *tool.Job) error {
	limit := job.Limits.Time
	p := &program{job: job, deadline: time.Now().Add(limit - min(limit/10, time.Second)), outputs: map[string]json.RawMessage{}}
	dir, err := job.Files().Stat(job.Dir)
	if err != nil {
		return err
	}
	p.dir, p.entry = dir.Name, path.Join(dir.Name, wire.Program)
	if job.Spec.Plugin != nil && len(job.Spec.Plugin.Env) > 0 {
		job.Ignore("plugin.env")
	}
	text, err := p.run()
	// Before any message is made.
	job.Outcome.Secrets = p.secrets.conceal(job)
	if len(p.printed) > 0 {
		for i, line := range p.printed {
			p.printed[i] = job.Mask(line)
		}
		job.Ask(wire.Need{Kind: wire.Print, List: p.printed})
	}
	if err != nil {
		return err
	}
	return p.finish(text)
}

// run returns the runtime's report.
func (p *program) run() (report string, err error) {
	if p.bundle, err = p.build(); err != nil {
		return "", err
	}
	p.machine = newMachine(p.bundle, p.answer)
	timer := time.AfterFunc(time.Until(p.deadline), func() { p.machine.stop(p.job.Limits.TimeError()) })
	defer timer.Stop()
	return p.machine.run()
}

// returned is one object in the runtime's report.
type returned struct {
	// JSON is the object, unless there is a Problem.
	JSON, Problem string
	// Offset is where the bundle has the object's literal. One from a file or a chart has an Origin instead.
	Offset int
	Origin manifest.Origin
}

func (p *program) finish(text string) error {
	var report struct {
		Objects []returned
		Orders  []order
	}
	if json.Unmarshal([]byte(text), &report) != nil {
		return fmt.Errorf("%s: the result cannot be read as JSON", p.entry)
	}
	if len(report.Objects) == 0 {
		// An empty result would have the app's objects pruned.
		return fmt.Errorf("%s: the program returned no objects", p.entry)
	}
	objects := make([]*manifest.Object, len(report.Objects))
	for i, r := range report.Objects {
		var err error
		if objects[i], err = p.object(r); err != nil {
			return err
		}
	}
	if err := setWaves(objects, report.Orders); err != nil {
		return err
	}
	var err error
	if len(p.outputs) > 0 {
		p.job.Outcome.Outputs, err = json.Marshal(p.outputs)
	}
	return errors.Join(err, p.job.Emit(objects...))
}

func (p *program) object(r returned) (*manifest.Object, error) {
	origin := cmp.Or(r.Origin, p.bundle.atOffset(r.Offset), manifest.Origin{File: p.entry})
	if r.Problem != "" {
		return nil, fmt.Errorf("%s: %s", origin, r.Problem)
	}
	var body map[string]any
	if kjson.Unmarshal([]byte(r.JSON), &body) != nil || len(body) == 0 {
		return nil, fmt.Errorf("%s: the program returned something that is not a Kubernetes object", origin)
	}
	objects, err := manifest.FromValue(body, origin)
	if err != nil {
		return nil, err
	}
	if len(objects) != 1 {
		return nil, fmt.Errorf("%s: a list of objects must be an array, or have the kind List and an array of items", origin)
	}
	if err := p.secrets.check(body); err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return objects[0], nil
}
