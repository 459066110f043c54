package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/install/crd"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/version"
)

// definitions returns the CRDs of this build.
var definitions = sync.OnceValues(func() (all []*crd.Definition, err error) {
	stream, err := CRDs()
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents("the built-in CRDs", stream)
	for _, document := range documents {
		body, _ := document.Value.(map[string]any)
		d, bad := definitionOf(body)
		all, err = append(all, d), errors.Join(err, bad)
	}
	return all, err
})

func definitionOf(body map[string]any) (*crd.Definition, error) {
	d := &crd.Definition{}
	return d, runtime.DefaultUnstructuredConverter.FromUnstructured(body, d)
}

func kindOf(d *crd.Definition, version string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: d.Spec.Group, Version: version, Kind: d.Spec.Names.Kind}
}

// PlanCRDs plans what an installation would do about the CRDs, and nothing else.
func PlanCRDs(ctx context.Context, config *rest.Config) (*Plan, error) {
	c, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Heading: "Install Moor's CRDs in " + manifest.RedactURL(config.Host), cluster: c,
		again: func(ctx context.Context) (*Plan, error) { return PlanCRDs(ctx, config) },
	}
	return p, p.addDefinitions(ctx)
}

// addDefinitions adds the steps for the CRDs. Its error names all that are refused.
func (p *Plan) addDefinitions(ctx context.Context) error {
	all, err := definitions()
	for _, want := range all {
		err = errors.Join(err, p.addDefinition(ctx, want))
	}
	return err
}

func (p *Plan) addDefinition(ctx context.Context, want *crd.Definition) error {
	c, key := p.cluster, manifest.Key{Group: crdKind.Group, Kind: crdKind.Kind, Name: want.Name}
	live, err := c.get(ctx, crdKind, "", want.Name)
	if apierrors.IsForbidden(err) && c.serves(kindOf(want, want.Spec.Versions[0].Name)) {
		p.leave(key, "you may not read it")
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; an administrator can run moor install --crds-only", err)
	}
	var have *crd.Definition
	if live != nil {
		if have, err = definitionOf(live.Object); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	decision := crd.Decide(have, want, version.Moor(), func() ([]unstructured.Unstructured, error) {
		return c.list(ctx, kindOf(have, crd.ReadAs(have, want)), metav1.NamespaceAll, metav1.ListOptions{})
	})
	s := step{Step: report.Step{Key: key, Action: report.Create, Verified: true}}
	switch decision.Action {
	case crd.Refuse:
		return fmt.Errorf("%s cannot be brought up to date: %s", key, decision.Reason)
	case crd.Same:
		p.unchanged++
		return nil
	case crd.Leave:
		if p.leave(key, decision.Reason); decision.Lacks {
			p.Warnings = append(p.Warnings, fmt.Sprintf("the CRD %s is left with less than this Moor's, and the API server drops what is written to fields that it lacks", want.Name))
		}
		return nil
	case crd.Update:
		s.Action, s.Notes = report.Update, []string{decision.Reason}
	case crd.Create:
	}
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(decision.Write)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	write := &unstructured.Unstructured{Object: body}
	if _, err := c.put(ctx, write, crd.Manager, true); err != nil {
		return err
	}
	s.do = func(ctx context.Context) error {
		if _, err := c.put(ctx, write, crd.Manager, false); err != nil {
			return err
		}
		return c.awaitEstablished(ctx, key)
	}
	p.steps = append(p.steps, s)
	return nil
}

func (c *cluster) awaitEstablished(ctx context.Context, key manifest.Key) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		live, err := c.get(ctx, crdKind, "", key.Name)
		if live == nil {
			return false, err
		}
		conditions, _ := manifest.Field(live.Object, "status", "conditions").([]any)
		return slices.ContainsFunc(conditions, func(c any) bool {
			return manifest.Field(c, "type") == string(apiextensions.Established) && manifest.Field(c, "status") == string(apiextensions.ConditionTrue)
		}), nil
	})
	if err != nil {
		return fmt.Errorf("%s is not established: %w", key, err)
	}
	return nil
}
