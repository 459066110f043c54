package canary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Sync is what decides which canaries an operation runs.
type Sync struct {
	// ID names the operation.
	ID string
	// Automatic says that no person has asked for it.
	Automatic bool
	// News says that what it syncs may never have been applied in full. Otherwise it can only put back what was there.
	News bool
	// Rollback says that it goes back to what has run before, with no trial.
	Rollback bool
	Runs     []moor.CanaryRun
	// Key is that of the plan's digests. What identifies a release is made of its Secrets.
	Key []byte
}

// Release is a change that a Canary tries.
type Release struct {
	*plan.Canary
	definition *Definition
	// subject identifies the pod template with its configuration, and layout the objects that the trial goes through.
	subject, layout string
	// own is the step of the Deployment, unless the sync leaves that out.
	own *plan.Step
	// configs are the ConfigMaps and Secrets of the app that the new pods use, and copied those that they cannot share.
	configs, copied []*plan.Item
	// pending says that some of the change is still to be applied, and newTemplate that the pod template is.
	pending, newTemplate bool
	items                []*plan.Item
	steps                map[*plan.Item]*plan.Step
	withheld             []*plan.Step
}

// Hold finds the changes in a plan that Canaries must try first, and makes their steps wait.
func Hold(p *plan.Plan, items []*plan.Item, results *plan.Results, definitions []*Definition, sync Sync) (releases []*Release) {
	steps := map[*plan.Item]*plan.Step{}
	for _, s := range p.Steps {
		if s.Hook == "" && s.Desired != nil && s.Verb != plan.Yield {
			steps[s.Item] = s
		}
	}
	// A step that has failed is still due, or its canary would count as done with.
	due := func(s *plan.Step) bool { return s != nil && s.Applies() && !results.Applied(s) }
	for _, d := range definitions {
		deployment := find(items, d.Deployment.Key)
		if deployment == nil || deployment.Holder != "" {
			continue
		}
		r := &Release{Canary: &plan.Canary{Object: d.Object, Deployment: deployment}, definition: d, own: steps[deployment], items: items, steps: steps}
		if r.own != nil && r.own.Canary == nil {
			r.own.Canary = r.Canary
		}
		if r.survey(due, sync.Key); sync.Rollback || !r.runs(sync) {
			continue
		}
		r.withhold(due)
		for _, other := range releases {
			if i := slices.IndexFunc(r.withheld, func(s *plan.Step) bool { return slices.Contains(other.withheld, s) }); i >= 0 && r.wave() != other.wave() {
				r.Refuse(fmt.Errorf("it must hold back %s, and so must canary %s of another wave; put both Deployments in one wave", r.withheld[i].Key, other.Object.Name))
			}
		}
		r.Steps = r.describe()
		p.Withhold(r.Canary, r.withheld)
		releases = append(releases, r)
	}
	return releases
}

func find(items []*plan.Item, key manifest.Key) *plan.Item {
	if i := slices.IndexFunc(items, func(item *plan.Item) bool { return item.Key == key && item.Hook == "" }); i >= 0 {
		return items[i]
	}
	return nil
}

func (r *Release) wave() int { return r.Deployment.Marks().Wave() }

func changes(item *plan.Item, prefixes ...string) bool {
	return slices.ContainsFunc(item.Verdict.Changes, func(c diff.Change) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Path, prefix) })
	})
}

func isConfig(item *plan.Item) bool {
	return item.GroupKind() == manifest.ConfigMapKind || item.GroupKind() == manifest.SecretKind
}

// steady returns the manifest of an item without what a chart makes up anew at each render.
func steady(item *plan.Item) map[string]any {
	body := item.Desired.Body()
	diff.Steady(body, item.Varying)
	return body
}

// survey finds what changes for the pods, and which configuration must wait.
func (r *Release) survey(due func(*plan.Step) bool, key []byte) {
	d := r.definition
	next, running := r.Deployment.Desired.Body(), map[string]any{}
	if r.Deployment.Live != nil {
		running = r.Deployment.Live.Body()
	}
	subject := []any{key}
	if r.own != nil {
		subject = append(subject, manifest.Field(steady(r.Deployment), "spec", "template"))
		r.newTemplate = due(r.own) && (r.Deployment.Live == nil || changes(r.Deployment, "spec.template"))
	} else {
		next = running
	}
	r.pending = r.newTemplate
	for _, item := range r.items {
		if !isConfig(item) || !item.Managed() || item.Namespace != r.Deployment.Namespace {
			continue
		}
		s, used, usedNow := r.steps[item], manifest.Uses(next, item.Key), manifest.Uses(running, item.Key)
		if used {
			r.configs = append(r.configs, item)
		}
		if used && s != nil {
			body := steady(item)
			subject = append(subject, item.Key, body["data"], body["binaryData"])
		}
		switch {
		case !due(s) || !used && !usedNow:
		case item.Live == nil && !usedNow && item.Marks().Wave() <= r.wave():
			// No real pod reads it yet, and a hook may.
		case item.Live == nil || changes(item, "data", "binaryData"):
			if r.withheld = append(r.withheld, s); used {
				r.copied, r.pending = append(r.copied, item), true
			}
		}
	}
	r.subject, r.layout = digest(subject...), digest(d.Deployment.Name, r.service(), d.written.Route)
}

// service returns the name of the real Service, or "".
func (r *Release) service() string {
	if r.definition.Service == nil {
		return ""
	}
	return r.definition.Service.Name
}

// Of reports whether a run is of the release's Canary, whatever it tries.
func (r *Release) Of(run *moor.CanaryRun) bool {
	return run.Namespace == r.Object.Namespace && run.Name == r.Object.Name
}

// TriedBy reports whether a run is the trial of this very release.
func (r *Release) TriedBy(run *moor.CanaryRun) bool {
	return r.Of(run) && run.Subject == r.subject && (run.Layout == r.layout || run.Phase != moor.CanaryRunning)
}

// runs reports whether the sync must wait for the canary, and notes how far that is.
func (r *Release) runs(sync Sync) bool {
	live := r.Deployment.Live
	// Where no pod is wanted, there is nothing to compare with or to keep safe.
	needed := sync.News && r.pending && live != nil && !live.Deleting && number(live.Body(), 1, "spec", "replicas") > 0
	i := slices.IndexFunc(sync.Runs, func(run moor.CanaryRun) bool { return r.TriedBy(&run) })
	if i < 0 {
		return needed
	}
	run := &sync.Runs[i]
	switch ours := run.For == sync.ID; {
	case run.Phase == moor.CanaryRunning:
		return true
	case run.Phase == moor.CanaryPromoting || run.Phase == moor.CanaryDraining:
		r.Passed = true
		return true
	case run.Phase == moor.CanaryPromoted:
		return needed && !ours
	case !run.Rejected || !ours && !sync.Automatic:
		return needed
	case !run.Ended():
		return needed || ours
	case ours:
		r.Failure = fmt.Sprintf("canary %s was aborted: %s", run.Name, run.Reason)
		return true
	}
	r.Failure = fmt.Sprintf("canary %s is not tried again with the same pod template and configuration, for which it was aborted: %s", run.Name, run.Reason)
	return needed
}

// withhold adds to the configuration what else would reach the real pods, or needs that configuration.
func (r *Release) withhold(due func(*plan.Step) bool) {
	configs := slices.Clone(r.withheld)
	if due(r.own) {
		r.withheld = append(r.withheld, r.own)
	}
	for _, item := range r.items {
		s := r.steps[item]
		if !due(s) || s == r.own || item.Live == nil || item.Namespace != r.Deployment.Namespace || item.Marks().Wave() > r.wave() {
			continue
		}
		narrows := r.servesNow(item) && lostPort(item.Live.Body(), item.Desired.Body()) != ""
		needs := item.Group == deploymentKind.Group && item.Marks().Wave() == r.wave() &&
			slices.ContainsFunc(configs, func(config *plan.Step) bool { return manifest.Uses(item.Desired.Body(), config.Key) })
		if narrows || needs {
			r.withheld = append(r.withheld, s)
		}
	}
}

// Refuse makes the plan fail, since the canary cannot run.
func (r *Release) Refuse(cause error) {
	if len(r.withheld) == 0 {
		return
	}
	s := r.withheld[0]
	if slices.Contains(r.withheld, r.own) {
		s = r.own
	}
	if s.Problem == nil {
		s.Problem = fmt.Errorf("%s cannot run: %w", r.Object.Describe(), cause)
	}
}

// Claims returns the volume claims that the pods mount.
func (r *Release) Claims() (keys []manifest.Key) {
	for _, volume := range manifest.Items(r.Deployment.Desired.Body(), "spec", "template", "spec", "volumes") {
		if name := manifest.TextAt(volume, "persistentVolumeClaim", "claimName"); name != "" {
			keys = append(keys, manifest.Key{Kind: "PersistentVolumeClaim", Namespace: r.Deployment.Namespace, Name: name})
		}
	}
	return keys
}

// Obstacle says why the canary cannot run, or nil. claims holds the bodies of those that exist or are in Git.
func (r *Release) Obstacle(limits gate.Limits, claims map[manifest.Key]map[string]any) error {
	const once = ", so that its pods cannot run twice"
	d, spec := r.definition, r.Deployment.Desired.Body()["spec"]
	switch {
	case manifest.TextAt(spec, "strategy", "type") == "Recreate":
		return errors.New("the Deployment's strategy is Recreate" + once)
	case manifest.Field(spec, "paused") == true:
		return errors.New("the Deployment is paused, and would not take the change")
	case r.own != nil && r.own.Verb == plan.Recreate:
		return errors.New("the Deployment would be deleted and created again")
	}
	for _, key := range r.Claims() {
		modes := manifest.Items(claims[key], "spec", "accessModes")
		if len(modes) > 0 && !slices.Contains(modes, "ReadWriteMany") && !slices.Contains(modes, "ReadOnlyMany") {
			return fmt.Errorf("the Deployment mounts %s, which is %s%s", key, modes[0], once)
		}
	}
	for _, volume := range manifest.Items(spec, "template", "spec", "volumes") {
		for _, disk := range []string{"awsElasticBlockStore", "azureDisk", "gcePersistentDisk"} {
			if manifest.Field(volume, disk) != nil && manifest.Field(volume, disk, "readOnly") != true {
				return fmt.Errorf("the Deployment's volume %s is a disk for one node%s", manifest.TextAt(volume, "name"), once)
			}
		}
	}
	for _, item := range r.items {
		if err := r.strands(item); err != nil {
			return err
		}
	}
	if namespace := d.written.SmokeNamespace; namespace != "" {
		if err := limits.Destination(namespace); err != nil {
			return fmt.Errorf("spec.smokeNamespace: %w", err)
		}
	}
	for i, s := range d.steps {
		var err error
		if s.job != nil {
			err = limits.Object(keyOf(JobKind, r.Object.Namespace, ""))
		} else if s.check != nil {
			err = limits.CheckURL(s.check.URL())
		}
		if err != nil {
			return fmt.Errorf("spec.steps[%d].check: %w", i, err)
		}
	}
	return nil
}

// describe returns the steps in words, with what each weight comes to at the Deployment's present size.
func (r *Release) describe() (lines []string) {
	d, stable := r.definition, int64(1)
	if r.Deployment.Live != nil {
		stable = number(r.Deployment.Live.Body(), 1, "spec", "replicas")
	}
	for _, s := range d.steps {
		line, pods := s.blank.Text, d.replicas(s.weight, stable)
		switch {
		case s.blank.Kind != moor.CanaryWeight:
		case s.weight == 0 && d.written.SmokeNamespace != "":
			line += ": one pod in namespace " + d.written.SmokeNamespace
		case s.weight == 0:
			line += ": one pod that gets no traffic"
		case d.Route != nil:
			line += " in " + d.Route.String()
		default:
			line += fmt.Sprintf(": %d of %d pods, which is %d%%", pods, pods+stable, percent(pods, stable))
		}
		lines = append(lines, line)
	}
	return lines
}
