package typescript

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// maxPrinted is how many lines of console.log are kept.
const maxPrinted = 1000

// request is the argument of a call from the SDK.
type request struct {
	Name, Revision string
	Value          json.RawMessage
}

// value decodes Value, which the SDK has encoded.
func (r request) value() (value any) {
	_ = kjson.Unmarshal(r.Value, &value)
	return value
}

func (r request) text() string {
	text, _ := r.value().(string)
	return text
}

// answer serves one call from the SDK.
func (p *program) answer(call, argument string) ([]byte, error) {
	var r request
	if err := json.Unmarshal([]byte(argument), &r); err != nil {
		return nil, fmt.Errorf("%s: %w", call, tool.FieldError(err))
	}
	result, err := p.serve(call, r)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (p *program) serve(call string, r request) (any, error) {
	name := tool.Join(p.dir, r.Name)
	switch call {
	case "context":
		return map[string]any{"name": p.job.AppName, "namespace": p.job.Namespace, "params": p.params()}, nil
	case "variable":
		return p.job.Ask(wire.Need{Kind: wire.Variable, Name: r.Name}).Text, nil
	case "kubeVersion":
		return helm.KubeVersion(p.job)
	case "hasAPI":
		return helm.HasAPI(p.job, r.Name), nil
	case "place":
		return p.machine.place(), nil
	case "print":
		if len(p.printed) < maxPrinted {
			p.printed = append(p.printed, p.machine.place()+": "+r.text())
		}
		return nil, nil
	case "secret":
		p.secrets.mark(r.value())
		return nil, nil
	case "output":
		return nil, p.setOutput(r.Name, r.Value)
	case "outputsOf":
		return p.outputsOf(r.Name, r.Revision)
	case "readText":
		text, err := p.readText(name)
		return string(text), err
	case "readJSON":
		data, err := p.readJSON(name)
		return json.RawMessage(data), err
	case "readYAML":
		data, err := p.readYAML(name)
		return json.RawMessage(data), err
	case "readObjects":
		return p.readObjects(name)
	case "readDir":
		return p.readDir(name)
	case "exists":
		_, err := p.job.Files().Stat(name)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return true, err
	case "helm":
		return p.renderChart(r.Value)
	case "base64":
		return p.secrets.derive(r.text(), base64.StdEncoding.EncodeToString([]byte(r.text()))), nil
	case "sha256":
		return p.secrets.derive(r.text(), fmt.Sprintf("%x", sha256.Sum256([]byte(r.text())))), nil
	case "toYAML":
		text, err := toYAML(r.text())
		return p.secrets.derive(r.text(), text), err
	}
	return nil, fmt.Errorf("the SDK has no call %q", call)
}

// params returns the source's parameters. The last of a name wins.
func (p *program) params() map[string]any {
	params := map[string]any{}
	if p.job.Spec.Plugin == nil {
		return params
	}
	for _, param := range p.job.Spec.Plugin.Parameters {
		switch {
		case param.String_ != nil:
			params[param.Name] = *param.String_
		case param.OptionalArray != nil && param.Array != nil:
			params[param.Name] = param.Array
		case param.OptionalMap != nil && param.Map != nil:
			params[param.Name] = param.Map
		}
	}
	return params
}

func (p *program) setOutput(name string, value json.RawMessage) error {
	switch _, taken := p.outputs[name]; {
	case name == "":
		return errors.New("an output needs a name")
	case taken:
		return fmt.Errorf("the output %q is set twice", name)
	}
	p.outputs[name] = value
	return nil
}

func (p *program) outputsOf(app, revision string) (json.RawMessage, error) {
	answer := p.job.Ask(wire.Need{Kind: wire.Outputs, Args: wire.Args{app, revision}, Place: p.machine.place()})
	switch {
	case answer.Aborted:
		return nil, tool.ErrAborted
	case answer.Problem != "":
		return nil, errors.New(answer.Problem)
	}
	for _, secret := range answer.List {
		p.job.Conceal(secret)
	}
	p.secrets.inherit(request{Value: answer.Data}.value(), answer.List)
	return answer.Data, nil
}

func toYAML(text string) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(request{Value: []byte(text)}.value()); err != nil {
		return "", errors.New("toYAML cannot write the value")
	}
	err := encoder.Close()
	return out.String(), err
}
