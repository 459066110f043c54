package pulumi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/lint"
)

// printed is what a preview prints with --json.
type printed struct {
	Steps       []printedStep `json:"steps"`
	Diagnostics []diagnostic  `json:"diagnostics"`
}

type printedStep struct {
	Op             string    `json:"op"`
	URN            string    `json:"urn"`
	Old            *resource `json:"oldState"`
	New            *resource `json:"newState"`
	DiffReasons    []string  `json:"diffReasons"`
	ReplaceReasons []string  `json:"replaceReasons"`
}

type diagnostic struct {
	URN      string `json:"urn"`
	Message  string `json:"message"`
	Severity string `json:"severity"`
}

var protection = regexp.MustCompile(`marked for protection|because it is protected`)

func (r *runner) planFile() string { return filepath.Join(r.scratch, "plan.json") }

func (r *runner) previewArgs(more ...string) []string {
	if r.Destroy {
		return []string{"destroy", "--preview-only", "--json"}
	}
	// The flag wins over the option in Pulumi.yaml, so that the preview and its update agree.
	return append([]string{
		"preview", "--json", "--show-sames", "--show-reads", "--show-replacement-steps", "--save-plan=" + r.planFile(), fmt.Sprint("--refresh=", r.Refresh),
	}, more...)
}

func (r *runner) preview(ctx context.Context, before *state) (*Changes, error) {
	r.tell("previewing")
	out, failed := r.onStack(ctx, r.previewArgs()...)
	var p printed
	if err := kjson.Unmarshal(out, &p); err != nil {
		return nil, cmp.Or(failed, fmt.Errorf("pulumi printed %d bytes that are no preview", len(out)))
	}
	changes := &Changes{State: before.digest()}
	var faults []diagnostic
	for _, d := range p.Diagnostics {
		switch text := strings.TrimSpace(d.Message); {
		case d.Severity == "error" && protection.MatchString(text):
			changes.Refusals = append(changes.Refusals, Remark{URN: d.URN, Text: strings.Join(strings.Fields(strings.TrimPrefix(r.quote(text), "error: ")), " ")})
		case d.Severity == "warning":
			warning := Remark{URN: d.URN, Text: r.quote(strings.TrimPrefix(text, "warning: "))}
			if !slices.Contains(changes.Warnings, warning) {
				changes.Warnings = append(changes.Warnings, warning)
			}
		case !summary.MatchString(text):
			faults = append(faults, d)
		}
	}
	if failed != nil && (len(changes.Refusals) == 0 || slices.ContainsFunc(faults, func(d diagnostic) bool { return d.Severity == "error" })) {
		return nil, withDiagnostics(failed, faults)
	}
	if failed == nil && !r.Destroy {
		var err error
		if changes.SavedPlan, err = os.ReadFile(r.planFile()); err != nil {
			return nil, errors.New("pulumi preview has saved no plan")
		}
	}
	if err := changes.take(p.Steps, before); err != nil {
		return nil, err
	}
	changes.hide(&r.secrets)
	return changes, nil
}

// summary matches the last error of a run, which says only that there were others.
var summary = regexp.MustCompile(`^(error: )?(preview|update) failed$`)

// withDiagnostics puts what the program and its providers have said in the place of a command's bare failure.
func withDiagnostics(err error, diagnostics []diagnostic) error {
	failed, is := errors.AsType[failure](err)
	if !is || len(diagnostics) == 0 {
		return err
	}
	var errs, others []string
	for _, d := range diagnostics {
		switch text := strings.TrimPrefix(strings.TrimSpace(d.Message), "error: "); {
		case text == "":
		case d.Severity != "error":
			others = append(others, text)
		case d.URN != "" && !strings.Contains(d.URN, rootType):
			errs = append(errs, describe(d.URN)+": "+text)
		default:
			errs = append(errs, text)
		}
	}
	if !strings.HasPrefix(failed.text, "exit status") {
		errs = append(errs, failed.text)
	}
	return failure{failed.name, strings.Join(append(errs, others...), "\n")}
}

// take makes the steps of what a preview has printed, in an order that is the same each time.
func (c *Changes) take(all []printedStep, before *state) error {
	last := map[string]Step{}
	for _, p := range all {
		step, known := stepOf(p)
		if !known {
			return fmt.Errorf("%s: Pulumi plans to %q it, which this release of Moor does not know", describe(p.URN), p.Op)
		}
		if p.New != nil && p.New.Type == referenceType {
			name, _ := p.New.Inputs["name"].(string)
			c.References = append(c.References, cmp.Or(name, p.New.ID))
		}
		if step.Op == "" {
			continue
		}
		// What a refresh has found is printed as a step too, before the one that is planned.
		// So is the replacement by an imported resource, before the update of that,
		// and the deletion of what depends on a resource that is deleted before it is replaced. That may be the last of it.
		switch earlier := last[p.URN]; {
		case p.Old != nil && p.Old.Delete && step.Op == OpDelete, p.Op == "delete-replaced" && earlier.Op == OpReplace:
		case earlier.Op == OpReplace && step.Op != OpReplace && step.After != nil:
			earlier.After = step.After
			last[p.URN] = earlier
		default:
			last[p.URN] = step
		}
	}
	// Any update deletes the old copies that replacements have left, and its preview does not say so.
	for _, old := range before.Resources {
		if old.Delete {
			step, _ := stepOf(printedStep{Op: "delete", URN: old.URN, Old: &old})
			step.Note = "an earlier replacement has left it"
			last[old.URN+" "+old.ID] = step
		}
	}
	for _, id := range slices.Sorted(maps.Keys(last)) {
		step := last[id]
		if step.Type == rootType && step.Op != OpDelete {
			c.addOutputs(&step, before.root())
		}
		if step.After != nil && step.Real {
			options := step.After.Options
			c.Warnings = append(c.Warnings, remarksOf(step.URN, lint.CheckResource(step.Type, step.After.Inputs, options.Protect || options.RetainOnDelete))...)
		}
		c.Steps = append(c.Steps, step)
	}
	c.addProviders(last)
	slices.Sort(c.References)
	c.References = slices.Compact(c.References)
	return nil
}

const takesItsPlace = "one that exists already takes its place"

// stepOf returns a step with no Op for one that is only a part of another, or does nothing.
func stepOf(p printedStep) (step Step, known bool) {
	of := cmp.Or(p.New, p.Old, &resource{})
	step = Step{URN: p.URN, Type: of.Type, Real: of.real(), Before: sideOf(p.Old), After: sideOf(p.New), Differ: slices.Sorted(slices.Values(p.DiffReasons))}
	for _, need := range append([]string{of.Parent}, of.Dependencies...) {
		if need != "" && !strings.Contains(need, "::"+rootType+"::") {
			step.Needs = append(step.Needs, need)
		}
	}
	slices.Sort(step.Needs)
	switch p.Op {
	case "same":
		if step.Op = OpSame; step.Before != nil && step.After != nil && (p.Old.URN != p.New.URN || !reflect.DeepEqual(step.Before.Options, step.After.Options)) {
			step.Op, step.Note = OpUpdate, "only Pulumi's record of it changes"
			step.Before.Inputs = step.After.Inputs
		}
	case "create", "update":
		step.Op = Op(p.Op)
	case "replace":
		// The old one is deleted even if the new one is only read.
		step.Op, step.Real = OpReplace, step.Real || p.Old != nil && p.Old.real()
		if len(p.ReplaceReasons) > 0 {
			step.Note = "for a change of " + strings.Join(slices.Sorted(slices.Values(p.ReplaceReasons)), ", ")
		} else if of.External {
			step.Note = takesItsPlace
		}
	case "read":
		if p.Old != nil && p.Old.real() {
			step.Op, step.Note = OpUpdate, "it stays as it is, and is only read from now on"
		}
	case "read-replacement", "import-replacement":
		step.Op, step.Real, step.Note = OpReplace, true, takesItsPlace
	case "import":
		step.Op, step.Before, step.Note = OpCreate, nil, "it exists already, and is imported"
	case "delete", "delete-replaced":
		if step.Op, step.After = OpDelete, nil; of.RetainOnDelete {
			step.Note = "it only leaves the state, as retainOnDelete is set"
		}
	case "discard":
		step.Op, step.After, step.Real = OpDelete, nil, false
	case "refresh", "diff", "create-replacement", "discard-replaced", "remove-pending-replace", "extend-parameterize":
	default:
		return step, false
	}
	return step, true
}

func sideOf(r *resource) *Resource {
	if r == nil {
		return nil
	}
	options := r.Options
	options.Dependencies = slices.Sorted(slices.Values(options.Dependencies))
	return &Resource{ID: r.ID, Inputs: shown(r.Inputs), Options: options}
}

// hide takes out what Pulumi has not masked: the secrets that a program has read as plain text, and the inputs that look like some.
func (c *Changes) hide(known *secrets) {
	hidden := known.given.Clone()
	var sides []*Resource
	for i := range c.Steps {
		s := &c.Steps[i]
		for _, side := range []*Resource{s.Before, s.After} {
			if side != nil {
				sides = append(sides, side)
			}
		}
		if s.URN = known.given.Text(s.URN); s.Op == OpSame {
			s.Before, s.After = nil, nil
		}
		for j := range s.Needs {
			s.Needs[j] = known.given.Text(s.Needs[j])
		}
	}
	for _, side := range sides {
		for _, secret := range lint.ClearInputs(side.Inputs) {
			hidden.Add(secret)
			known.all.Add(secret)
		}
	}
	for _, side := range sides {
		side.Inputs, _ = hidden.Value(side.Inputs, nil).(map[string]any)
		side.ID, side.Options.Parent = hidden.Text(side.ID), known.given.Text(side.Options.Parent)
		for j := range side.Options.Dependencies {
			side.Options.Dependencies[j] = known.given.Text(side.Options.Dependencies[j])
		}
	}
	for _, remarks := range [][]Remark{c.Refusals, c.Warnings} {
		for i := range remarks {
			remarks[i] = Remark{URN: known.given.Text(remarks[i].URN), Text: known.given.Text(remarks[i].Text)}
		}
	}
}
