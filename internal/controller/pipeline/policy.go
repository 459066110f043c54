package pipeline

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
)

func writes(s *plan.Step) bool { return s.Applies() || len(s.Requests) > 0 }

// consult asks the policies about a plan that writes.
func (p *Pass) consult(ctx context.Context, pl *plan.Plan, items []*plan.Item, operation policy.Operation) (findings []policy.Finding) {
	if p.Policies == nil || !slices.ContainsFunc(pl.Steps, writes) {
		return nil
	}
	input := policy.Input{
		App: p.App, Project: p.Project, Operation: operation, Plan: pl,
		Destination: policy.Destination{Server: p.Destination.Server, Name: p.Destination.Name, Namespace: p.App.Spec.Destination.Namespace, Labels: p.ClusterLabels},
	}
	if view, assigned := moor.ViewOf(p.Project); assigned {
		input = asTheHubSees(input, view)
	}
	secrets := p.redactor(items)
	p.wait(func() {
		secrets.with(func(known *manifest.Redactor) {
			input.Redactor = known
			findings = p.Policies.Evaluate(ctx, input)
		})
	})
	for i := range findings {
		findings[i].Message = secrets.text(findings[i].Message)
	}
	return findings
}

// asTheHubSees gives an assigned app the project and the destination that policies were written for. The cluster's own labels win.
func asTheHubSees(input policy.Input, view moor.View) policy.Input {
	app, project, labels := *input.App, *input.Project, map[string]string{}
	project.Name, project.Labels = moor.GivenName(input.Project), view.ProjectLabels
	app.Spec.Project, app.Spec.Destination.Server, app.Spec.Destination.Name = project.Name, view.Server, view.Name
	maps.Copy(labels, view.Labels)
	maps.Copy(labels, input.Destination.Labels)
	input.App, input.Project = &app, &project
	input.Destination.Server, input.Destination.Name, input.Destination.Labels = view.Server, view.Name, labels
	return input
}

// findings is consult for an attempt. Within one call of Advance, what is only the rest of a plan that passed is not asked about again.
func (p *Pass) findings(ctx context.Context, e *Execution, pl *plan.Plan, items []*plan.Item) []policy.Finding {
	if p.Policies == nil {
		return nil
	}
	steps, news := map[manifest.Digest]bool{}, e.passed == nil
	for _, s := range pl.Steps {
		if writes(s) {
			digest := s.Digest(nil)
			steps[digest], news = true, news || !e.passed[digest]
		}
	}
	if !news {
		return nil
	}
	findings := p.consult(ctx, pl, items, e.Operation)
	if e.passed = nil; !slices.ContainsFunc(findings, func(f policy.Finding) bool { return f.Level != policy.Warn }) {
		e.passed = steps
	}
	return findings
}

// withFindings adds what the policies said to the gate's rules.
func withFindings(rules gate.Rules, findings []policy.Finding) gate.Rules {
	for _, f := range findings {
		list := &rules.Denials
		switch f.Level {
		case policy.Warn:
			list = &rules.Warnings
		case policy.Approve:
			list = &rules.Approvals
		case policy.Deny:
		}
		*list = append(*list, gate.Objection{Step: f.Step, Reason: fmt.Sprintf("policy %s: %s", f.Policy, f.Message)})
	}
	return rules
}

// consent returns what an attempt must wait for if the gate wants its plan approved, or "".
func (p *Pass) consent(ctx context.Context, e *Execution, pl *plan.Plan, decision *gate.Decision) (string, error) {
	if len(decision.Approvals) == 0 {
		return "", nil
	}
	key, err := p.DigestKey(ctx)
	if err != nil {
		return "", err
	}
	digest, approved := pl.Digest(key).String(), false
	if e.Consent != nil {
		request := gate.Request{Plan: pl, Pending: e.Results.Pending, Key: key, Reasons: decision.Approvals, Begun: e.Results.Wrote()}
		if digest, approved, err = e.Consent(request); err != nil {
			return "", fmt.Errorf("%w; the plan needs approval: %s", err, Objections(decision.Approvals))
		}
	}
	if approved {
		*decision = decision.Consented()
		return "", nil
	}
	return fmt.Sprintf("waiting for approval: %s. To approve this plan, run: moor app approve %s/%s --digest %s",
		Objections(decision.Approvals), p.App.Namespace, p.App.Name, digest), nil
}

const objectionsShown = 5

// Objections names the first few of a list.
func Objections(list []gate.Objection) string {
	var texts []string
	for _, objection := range list[:min(len(list), objectionsShown)] {
		texts = append(texts, objection.String())
	}
	if more := len(list) - objectionsShown; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, "; ")
}

// lastResortKey makes digests that hold only within this process.
var lastResortKey = []byte(rand.Text())

// DigestKey returns the key under which secret values enter a plan's digest. It comes from the random UID of an
// object that the destination has for good, so all who may read the cluster have the same key, and the readers of a plan have none.
func (p *Pass) DigestKey(ctx context.Context) ([]byte, error) {
	cluster, core := p.Destination.Cluster.As(""), schema.GroupVersion{Version: "v1"}
	resource := manifest.Resource{GroupVersionKind: core.WithKind("Namespace"), Plural: "namespaces"}
	key := manifest.Key{Kind: "Namespace", Name: "kube-system"}
	if namespaces := cluster.Scope().Namespaces; len(namespaces) > 0 {
		resource = manifest.Resource{GroupVersionKind: core.WithKind("ServiceAccount"), Plural: "serviceaccounts", Namespaced: true}
		key = manifest.Key{Kind: "ServiceAccount", Namespace: slices.Min(namespaces), Name: "default"}
	}
	object, err := cluster.Fetch(ctx, resource, key)
	if apierrors.IsForbidden(err) || err == nil && object == nil {
		return lastResortKey, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", key, err)
	}
	sum := sha256.Sum256([]byte("moor plan digest " + object.UID))
	return sum[:], nil
}
