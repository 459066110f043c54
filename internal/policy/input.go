package policy

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Input is what policies judge. Nothing in it is changed.
type Input struct {
	App         *argo.Application
	Project     *argo.AppProject
	Destination Destination
	Operation   Operation
	Plan        *plan.Plan
	// Stack is set for a plan of one. App then has its metadata, project and source.
	Stack *moor.Stack
	// Redactor knows the app's secret values. If nil, only objects' own secret paths are masked.
	Redactor *manifest.Redactor
}

// Destination is the cluster and namespace that a plan writes to.
type Destination struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Labels are the cluster's.
	Labels map[string]string `json:"labels"`
}

// Operation is why a plan runs.
type Operation struct {
	// Type is sync, heal, delete, action, prune, cleanup or canary, or for a stack also run or outputs.
	Type      string `json:"type"`
	Automatic bool   `json:"automatic"`
	User      string `json:"user"`
	// Rollback says that a sync goes back to an entry of the history.
	Rollback bool `json:"rollback"`
	// Action names the resource action, for that type.
	Action string `json:"action"`
}

// planDocument is the input of a rule on the plan. What rules read is checked against these types.
type planDocument struct {
	contextDocument
	Steps []stepDocument `json:"steps"`
}

type contextDocument struct {
	App         resourceDocument[argo.ApplicationSpec] `json:"app"`
	Project     resourceDocument[argo.AppProjectSpec]  `json:"project"`
	Destination Destination                            `json:"destination"`
	Operation   Operation                              `json:"operation"`
	Stack       *resourceDocument[moor.StackSpec]      `json:"stack,omitempty"`
}

type resourceDocument[Spec any] struct {
	Metadata metadataDocument `json:"metadata"`
	Spec     Spec             `json:"spec"`
}

type metadataDocument struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type stepDocument struct {
	Action     string   `json:"action"`
	APIVersion string   `json:"apiVersion"`
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Namespace  string   `json:"namespace"`
	Name       string   `json:"name"`
	Hook       bool     `json:"hook"`
	Phase      string   `json:"phase"`
	Wave       int      `json:"wave"`
	Changed    []string `json:"changed"`
	Before     any      `json:"before,omitempty"`
	After      any      `json:"after,omitempty"`
	// Canary is absent unless a Canary is for the step's Deployment, or the step waits for one.
	Canary *canaryDocument `json:"canary,omitempty"`
}

type canaryDocument struct {
	Name string `json:"name"`
	// Runs says that the step waits for it.
	Runs bool `json:"runs"`
	Spec any  `json:"spec"`
}

// The actions.
const (
	create  = "create"
	update  = "update"
	replace = "replace"
	remove  = "delete"
	exec    = "exec"
)

// actionOf returns "" for a step that writes nothing, or only takes back Moor's own finalizer.
// The verb decides where it can: an object whose kind is not served yet has no requests.
func actionOf(s *plan.Step) string {
	switch {
	case s.Verb == plan.Create:
		return create
	case s.Verb == plan.Enter:
		return exec
	case s.Verb == plan.Replace || s.Verb == plan.Recreate:
		return replace
	case s.Verb == plan.Defer || s.Removes() || slices.ContainsFunc(s.Requests, manifest.Request.Deletes):
		return remove
	case s.Verb == plan.Update || len(s.Requests) > 0 && s.Verb != plan.Prune && s.Verb != plan.Clean:
		return update
	}
	return ""
}

// documents holds the inputs of one evaluation. Each is made once, and only if a rule needs it.
type documents struct {
	in     Input
	writes []*write
	// context is the plan without its steps.
	context, plan func() *ast.Term
}

// write is a step that policies see.
type write struct {
	step   *plan.Step
	action string
	// after is nil unless the step writes a whole object.
	after func() *ast.Term
	// document is the step in input.steps, once that is made.
	document *ast.Term
}

func newDocuments(in Input) *documents {
	d := &documents{in: in}
	d.context, d.plan = sync.OnceValue(d.makeContext), sync.OnceValue(d.makePlan)
	if in.Plan == nil {
		return d
	}
	for _, s := range in.Plan.Steps {
		w := &write{step: s, action: actionOf(s)}
		if w.action != remove && s.Desired != nil {
			w.after = sync.OnceValue(func() *ast.Term { return term(maskedAfter(s.Item)) })
		}
		if w.action != "" {
			d.writes = append(d.writes, w)
		}
	}
	return d
}

func (d *documents) redact(text string) string {
	if d.in.Redactor == nil {
		return text
	}
	return d.in.Redactor.Text(text)
}

func (d *documents) makeContext() *ast.Term {
	c := contextDocument{Destination: d.in.Destination, Operation: d.in.Operation}
	c.Destination.Labels = orEmpty(c.Destination.Labels)
	if app := d.in.App; app != nil {
		c.App.Metadata, c.App.Spec = metadataOf(app.ObjectMeta), app.Spec
	}
	if project := d.in.Project; project != nil {
		c.Project.Metadata, c.Project.Spec = metadataOf(project.ObjectMeta), project.Spec
	}
	if stack := d.in.Stack; stack != nil {
		c.Stack = &resourceDocument[moor.StackSpec]{metadataOf(stack.ObjectMeta), stack.Spec}
	}
	body := plain(&c)
	maskContext(body, d.redact)
	return term(body)
}

func metadataOf(m metav1.ObjectMeta) metadataDocument {
	return metadataDocument{m.Name, m.Namespace, orEmpty(m.Labels), orEmpty(m.Annotations)}
}

// orEmpty keeps null, which built-ins refuse, out of the input.
func orEmpty(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}

func (d *documents) makePlan() *ast.Term {
	steps := make([]*ast.Term, len(d.writes))
	for i, w := range d.writes {
		w.document = d.makeStep(w)
		steps[i] = w.document
	}
	return merged(d.context(), ast.ObjectTerm(ast.Item(ast.StringTerm("steps"), ast.ArrayTerm(steps...))))
}

func (d *documents) makeStep(w *write) *ast.Term {
	s := w.step
	doc := stepDocument{
		Action: w.action, Group: s.Group, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name,
		Hook: s.Hook != "" || s.Verb == plan.Clean, Phase: string(s.Phase), Wave: s.Wave, Changed: []string{},
	}
	version := schema.GroupVersion{Group: s.Group, Version: s.Resource.Version}
	if s.Desired != nil {
		version.Version = s.Desired.Version
	}
	doc.APIVersion = version.String()
	for _, change := range s.Verdict.Changes {
		doc.Changed = append(doc.Changed, change.Path)
	}
	if c := s.Canary; c != nil {
		doc.Canary = &canaryDocument{c.Object.Name, c.Runs, maskedAfter(&plan.Item{Key: c.Object.Key, Desired: c.Object})["spec"]}
	}
	step := term(plain(&doc)).Value.(ast.Object)
	var before *ast.Term
	if s.Live != nil && w.action != create {
		before = term(maskedBefore(s.Item, d.redact))
		step.Insert(ast.StringTerm("before"), before)
	}
	switch {
	case w.after != nil:
		step.Insert(ast.StringTerm("after"), w.after())
	case w.action == update && before != nil:
		// Only Moor's own marks change.
		step.Insert(ast.StringTerm("after"), before)
	}
	return ast.NewTerm(step)
}

// stepOf returns the step that a rule has taken from input.steps, or nil.
func (d *documents) stepOf(document *ast.Term) *plan.Step {
	for _, w := range d.writes {
		if document != nil && w.document != nil && w.document.Value.Hash() == document.Value.Hash() && w.document.Equal(document) {
			return w.step
		}
	}
	return nil
}

// merged returns the fields of two objects. The second's win, so that an object cannot pose as its destination.
func merged(first, second *ast.Term) *ast.Term {
	all := ast.NewObject()
	second.Value.(ast.Object).Foreach(all.Insert)
	first.Value.(ast.Object).Foreach(func(name, value *ast.Term) {
		if all.Get(name) == nil {
			all.Insert(name, value)
		}
	})
	return ast.NewTerm(all)
}

// plain and term panic on what is not JSON, which the evaluation reports as its failure.
func plain(document any) map[string]any {
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(document)
	if err != nil {
		panic(err)
	}
	return body
}

func term(body map[string]any) *ast.Term { return ast.NewTerm(ast.MustInterfaceToValue(body)) }
