package migrate

import (
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// reviewApp puts an inspection into a report's words. rivals are Argo CD's controllers in the control namespace.
func reviewApp(in *application.Inspection, namespace string, rivals []controller.Rival) App {
	stored := in.Stored
	app := App{
		Namespace: stored.Namespace, Name: stored.Name, Skipped: in.Skipped, Renders: in.Rendered, Unreachable: in.Unreachable,
		Status: in.Status.Sync.Status, StoredStatus: stored.Status.Sync.Status, SyncsAtOnce: in.Operation != nil,
	}
	if in.Err != nil {
		app.Error = in.Err.Error()
	}
	switch last := stored.Status.OperationState; {
	case in.Skipped:
	case stored.DeletionTimestamp != nil:
		app.Warnings = append(app.Warnings, "it is being deleted, and Moor would carry that on. Let Argo CD finish first")
	case stored.Operation != nil || last != nil && !last.Phase.Completed():
		app.Warnings = append(app.Warnings, "a sync is under way or asked for, and Moor would carry it on. Let Argo CD finish first")
	}
	app.readConditions(in.Status.Conditions)
	if in.Plan != nil {
		for _, step := range in.Plan.Steps {
			app.readStep(in, step)
			if step.Desired != nil && slices.ContainsFunc(rivals, func(r controller.Rival) bool {
				return step.Key == manifest.Key{Group: "apps", Kind: r.Kind, Namespace: namespace, Name: r.Name}
			}) && wantsReplicas(step.Desired) {
				app.Warnings = append(app.Warnings, "it deploys Argo CD's "+step.String()+", and a sync would scale that up again. Set its replicas to 0 in Git")
			}
		}
	}
	app.Ready = app.Error == "" && !app.SyncsAtOnce &&
		len(app.Changes)+len(app.Fallbacks)+len(app.Refusals)+len(app.NotHonoured)+len(app.Warnings) == 0
	return app
}

func wantsReplicas(workload *manifest.Object) bool {
	count, _ := manifest.Field(workload.Body(), "spec", "replicas").(int64)
	return count > 0
}

func (a *App) readConditions(conditions []argo.ApplicationCondition) {
	for _, c := range conditions {
		switch c.Type {
		case argo.ApplicationConditionComparisonError, argo.ApplicationConditionInvalidSpecError, "ClientSideApplyWarning":
			// Error and Fallbacks have these.
		case pipeline.UnsupportedFieldWarning:
			a.NotHonoured = append(a.NotHonoured, c.Message)
		case argo.ApplicationConditionRepeatedResourceWarning, argo.ApplicationConditionExcludedResourceWarning, argo.ApplicationConditionOrphanedResourceWarning:
			a.Notes = append(a.Notes, c.Message)
		default:
			a.Warnings = append(a.Warnings, c.Message)
		}
	}
}

func (a *App) readStep(in *application.Inspection, s *plan.Step) {
	key := s.Key
	if s.Hook != "" && s.Desired.GenerateName != "" {
		key.Name = s.Desired.GenerateName + "*"
	}
	trial := in.Trials[s]
	if trial.Way.ThreeWay != "" {
		a.Fallbacks = appendNew(a.Fallbacks, Finding{key, trial.Way.ThreeWay})
	}
	switch denial := objection(in.Decision.Denied, s); {
	case denial != "":
		a.Refusals = appendNew(a.Refusals, Finding{key, denial})
	case s.Problem != nil:
		a.Refusals = appendNew(a.Refusals, Finding{key, s.Problem.Error()})
	case trial.Refusal != nil && !in.Plan.MayMend(withVerdict(s, trial), plan.NewResults(nil)):
		a.Refusals = appendNew(a.Refusals, Finding{key, trial.Refusal.Message})
	}
	change := Change{Action: string(s.Verb), Object: key, AtOnce: carries(in.Operation, s), Held: objection(in.Decision.Held, s)}
	change.AtOnce = change.AtOnce && change.Held == ""
	differs := s.Hook == "" && (s.Managed() && s.OutOfSync() || s.Extra())
	// A sync also runs hooks, and writes some objects that do not differ.
	if (s.Applies() || len(s.Requests) > 0) && (differs || change.AtOnce) {
		switch {
		case s.Hook != "":
			change.Action = "run " + string(s.Hook) + " hook"
		case s.Verb == plan.Defer:
			change.Action = string(plan.Prune)
		case s.Live != nil:
			change.Fields = s.Verdict.Changes
		}
		a.Changes = append(a.Changes, change)
	}
}

func withVerdict(s *plan.Step, verdict plan.Verdict) *plan.Step {
	step, item := *s, *s.Item
	step.Item, item.Verdict = &item, verdict
	return &step
}

// appendNew leaves out what a hook of several phases would say twice.
func appendNew(findings []Finding, f Finding) []Finding {
	if slices.Contains(findings, f) {
		return findings
	}
	return append(findings, f)
}

func objection(objections []gate.Objection, s *plan.Step) string {
	if i := slices.IndexFunc(objections, func(o gate.Objection) bool { return o.Step == s }); i >= 0 {
		return objections[i].Reason
	}
	return ""
}

// carries reports whether an operation takes a step of the full sync.
func carries(operation *argo.Operation, s *plan.Step) bool {
	if operation == nil || operation.Sync == nil || operation.Sync.DryRun {
		return false
	}
	sync := operation.Sync
	if s.Hook != "" {
		return s.Hook != argo.HookTypeSyncFail && len(sync.Resources) == 0 && (sync.SyncStrategy == nil || sync.SyncStrategy.Apply == nil)
	}
	return (s.Implied || plan.Options{Only: sync.Resources}.Selects(s.Key)) && (s.Desired != nil || sync.Prune)
}
