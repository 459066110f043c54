package application

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// The controller leaves the apps of agents to the hub. This is what the two need of each other.

const (
	// ConditionRestore is given to an app that is held after a restore.
	ConditionRestore = conditionRestore
	// DeletionScope is the For of a hold that belongs to the deletion of an app.
	DeletionScope = deletionAttempt
	// Foreign goes before the id and the digests in the record of an operation that an agent has reported. They are about another cluster:
	// neither a client, which reads a resourceVersion from an id, nor a controller that the app moves to may take them for its own.
	Foreign = "@"
)

// ErrManifestsElsewhere refuses local manifests for an agent's app.
var ErrManifestsElsewhere = errors.New("local manifests cannot be synced through an agent, since a hub stores no manifest; commit them, or sync in the agent's cluster")

// elsewhere reports whether an app is an agent's.
func (c *Controller) elsewhere(app *argo.Application) bool {
	agent, _ := c.plane.AgentOf(app)
	return agent != ""
}

func errElsewhere(app *argo.Application, agent string) error {
	return fmt.Errorf("app %s is run by agent %s, and only that renders it and reaches its cluster", app.Name, agent)
}

// OnRefreshElsewhere is called before the plane runs. It has a function told when an agent's app should look at Git. It must not block.
func (c *Controller) OnRefreshElsewhere(listener func(*argo.Application)) {
	c.refreshElsewhere = listener
}

// Vet checks the spec of an agent's app as far as it can be without the agent, and makes no request.
// placed says that the app may use its project and its destination, whatever else is wrong.
func (c *Controller) Vet(app *argo.Application) (placed bool, err error) {
	subject, err := c.subjectElsewhere(app)
	if err != nil {
		return false, err
	}
	if err = checkSpec(subject); err == nil {
		err = subject.CheckSources()
	}
	return subject.Limits().Destination(app.Spec.Destination.Namespace) == nil, err
}

// subjectElsewhere returns a subject that has no connection, and serves only to check a spec.
func (c *Controller) subjectElsewhere(app *argo.Application) (*pipeline.Subject, error) {
	current := c.plane.Current()
	if _, name := c.plane.AgentUnder(current, app); name == "" {
		return nil, pipeline.InvalidSpec("the annotation %s is only for the apps that the hub makes to show those of an agent's cluster; remove it", moor.LocalAppAnnotation)
	}
	project, err := c.plane.ProjectFor(projectName(app), app.Namespace)
	if err != nil {
		return nil, pipeline.InvalidSpec("spec.project: %w", err)
	}
	cluster, err := clusterFor(app, project, current)
	if err != nil {
		return nil, pipeline.InvalidSpec("spec.destination: %w", err)
	}
	return &pipeline.Subject{
		App: app, Project: project, Settings: current.Settings, Destination: &pipeline.Destination{Server: cluster.Server, Name: cluster.Name},
	}, nil
}

// Skipped reports whether an app's own annotation asks for it to be left alone.
func Skipped(app *argo.Application) bool { return isTrue(app.Annotations[skipReconcile]) }

// Dependents returns the apps that name one as their dependency.
func (c *Controller) Dependents(key types.NamespacedName) []types.NamespacedName {
	return c.dependents.of(key, false)
}

// AwaitsDependents says which apps must go before one that is being deleted, or "".
func (c *Controller) AwaitsDependents(app *argo.Application) string {
	if stop := (&run{c: c, app: app}).awaitDependents(); stop != nil {
		return stop.message
	}
	return ""
}

// Unready says why those that depend on an app, which may be nil, must wait for it, or "". It goes by the stored status.
func Unready(app *argo.Application) string {
	switch {
	case app == nil:
		return "does not exist"
	case app.DeletionTimestamp != nil:
		return "is being deleted"
	case !Answers(app) || refreshOf(app) != "":
		return "is being refreshed"
	}
	return standing{app: app}.unready(app)
}

// Answers reports whether an app's status is about its present sources and destination.
func Answers(app *argo.Application) bool {
	return manifest.EqualJSON(app.Status.Sync.ComparedTo, ComparedTo(&app.Spec))
}

// ComparedTo returns what a status says of the spec that it is about.
func ComparedTo(spec *argo.ApplicationSpec) argo.ComparedTo {
	compared := argo.ComparedTo{Destination: spec.Destination, IgnoreDifferences: spec.IgnoreDifferences}
	if spec.HasMultipleSources() {
		compared.Sources = spec.Sources
	} else if spec.Source != nil {
		compared.Source = *spec.Source
	}
	return compared
}

// Stamp orders and bounds conditions, and keeps the time of each that was there before.
func Stamp(conditions, before []argo.ApplicationCondition, now time.Time) []argo.ApplicationCondition {
	return stamp(conditions, before, now)
}

// awaitElsewhere is awaitDependency for an agent's app.
func (r *run) awaitElsewhere(app *argo.Application) string {
	if why := Unready(app); why != "" || r.view.desired == nil {
		return why
	}
	commit := otherCommit(app, r.view.desired.Sources, r.view.desired.Revisions)
	if commit == "" {
		return ""
	}
	// Either of the two may be the one that is behind.
	if r.c.refreshElsewhere != nil {
		r.c.refreshElsewhere(app)
	}
	r.st.refetch = time.Now()
	r.again(5 * time.Second)
	return "is at another commit, " + commit
}

// dropForeignHistory is for an app that has moved here from an agent. The sources in an agent's history have no inline values, so no rollback may use them.
func (r *run) dropForeignHistory() {
	if strings.HasPrefix(recordOf(r.app.Status.OperationState).destination, Foreign) {
		r.app.Status.History = nil
	}
}

// awaitAgents is the last stage of the deletion of an app that has moved here from an agent.
func (r *run) awaitAgents() (*waiting, error) {
	i := slices.IndexFunc(r.app.Finalizers, moor.IsAgentFinalizer)
	if i < 0 {
		return nil, nil
	}
	agent := strings.TrimPrefix(r.app.Finalizers[i], moor.AgentFinalizerPrefix)
	if _, exists := r.c.plane.Current().Clusters.Agent(agent); !exists {
		return &waiting{fmt.Sprintf("it was run by agent %s, which does not exist. To let it go, run: moor app delete %s --cascade=false", agent, manifest.NameOf(r.app)), true}, nil
	}
	return &waiting{message: "waiting for agent " + agent + ", which has run it, to let go of it"}, nil
}
