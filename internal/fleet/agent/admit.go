package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/lint"
	"github.com/moorcd/moor/internal/manifest"
)

// admit says why an assigned app that is not frozen cannot be taken in, or nil.
func (w *world) admit(given *wire.App) error {
	spec := localSpec(given)
	project := w.assignment.project(spec.Project)
	if given.UID == "" || len(validation.IsDNS1123Subdomain(given.Name))+len(validation.IsDNS1123Subdomain(spec.Project)) > 0 {
		return refuse("the app has no UID, or no object can have its name or the name %q of its project", spec.Project)
	} else if project == nil {
		return refuse("the hub has not sent the app's project %s", given.Spec.Project)
	}
	if err := w.within(&spec, project); err != nil {
		return err
	}
	if local := w.apps[given.Name]; local != nil {
		if err := w.yields(local, given); err != nil {
			return err
		}
	}
	if w.attached {
		return cmp.Or(w.unpoliced(spec.Project), w.unpaused(given.Pause), w.argoCDCan(given, spec.Project))
	}
	return nil
}

// within says why the allow-list does not let the hub have an app, or nil.
func (w *world) within(spec *argo.ApplicationSpec, project *wire.Project) error {
	const overlap = "the project's patterns and the agent's overlap in a way that no one pattern says; name %s in agent.allow.%s of its ConfigMap moor-cm"
	wide, narrow, namespace := limitsOf(project.Spec), limitsOf(w.narrowed(project.Spec)), spec.Destination.Namespace
	if err := w.allowed().MayDeploy(namespace, w.namespace); err != nil {
		return refusal{err}
	} else if wide.Destination(namespace) == nil && narrow.Destination(namespace) != nil {
		return refuse(overlap, namespace, "namespaces")
	}
	for _, source := range spec.AllSources() {
		if err := w.allowed().MayFetch(source.RepoURL); err != nil {
			return refusal{err}
		} else if wide.Source(source.RepoURL) == nil && narrow.Source(source.RepoURL) != nil {
			return refuse(overlap, manifest.RedactURL(source.RepoURL), "repositories")
		}
	}
	return nil
}

// yields says why a stored app cannot become an assigned one, or nil.
func (w *world) yields(local *argo.Application, given *wire.App) error {
	uid, assigned := FromHub(local)
	switch {
	case assigned && uid == given.UID:
		return nil
	case local.DeletionTimestamp != nil:
		return refuse("an earlier app of this name is still being deleted in the agent's cluster")
	case assigned:
		// The hub has made its app anew, as after a restore of a backup.
		return nil
	case local.Annotations[moor.HandToHub] != "true":
		return refuse("the agent's cluster has its own app of this name. To hand it to the hub, run there: kubectl -n %s annotate application %s %s=true",
			w.namespace, local.Name, moor.HandToHub)
	}
	const theirs = "the app of this name in the agent's cluster belongs to %s %s, which would undo the hub's changes; have that let go of it first"
	if owner := metav1.GetControllerOfNoCopy(local); owner != nil {
		return refuse(theirs, owner.Kind, owner.Name)
	}
	key := manifest.Key{Group: manifest.ApplicationKind.Group, Kind: manifest.ApplicationKind.Kind, Namespace: local.Namespace, Name: local.Name}
	if parent := w.config.Settings.Tracking.Owner(key, local.Labels, local.Annotations); w.apps[parent] != nil || strings.Contains(parent, "_") {
		return refuse(theirs, "app", parent)
	}
	to := local.Spec.Destination
	if cluster, err := w.config.Clusters.Find(to.Server, to.Name, local.Spec.Project); err != nil || !cluster.Local() {
		return refuse("the app of this name in the agent's cluster deploys to another cluster, which the hub's app cannot do")
	}
	return nil
}

const takeOver = "; to have Moor sync in its place, run there: moor upgrade --take-over"

// unpoliced says which policy Argo CD would pass over in a project, or nil.
func (w *world) unpoliced(local string) error {
	if !w.attached {
		return nil
	}
	if policies := w.assignment.policiesOf(local); len(policies) > 0 {
		return refuse("Argo CD syncs this agent's apps, and cannot enforce the policy %s"+takeOver, policies[0].Name)
	}
	names := []string{local}
	if given := w.assignment.project(local); given != nil {
		names = append(names, given.Name)
	}
	if slices.ContainsFunc(names, w.policed) {
		return refuse("Argo CD syncs this agent's apps, and cannot enforce the Policy of the agent's cluster that binds the project" + takeOver)
	}
	return nil
}

// unpaused says that Argo CD would pass over a pause, or nil.
func (w *world) unpaused(pause *moor.Pause) error {
	if w.attached && inForce(pause, w.now) {
		return refuse("the app is not paused: Argo CD syncs this agent's apps, knows no pause, and goes on with the spec that it has. Resume the app and turn its automatic sync off" + takeOver)
	}
	return nil
}

func inForce(pause *moor.Pause, now time.Time) bool {
	return pause != nil && (pause.Until == nil || now.Before(pause.Until.Time))
}

// argoCDCan says what else of an app Argo CD would pass over or get wrong, or nil.
func (w *world) argoCDCan(given *wire.App, project string) error {
	for _, key := range slices.Sorted(maps.Keys(given.Annotations)) {
		if value := given.Annotations[key]; strings.HasPrefix(key, "moorcd.io/") && key != lint.IgnoreAnnotation && value != "" && value != "false" {
			return refuse("Argo CD syncs this agent's apps, and does not know the annotation %s"+takeOver, key)
		}
	}
	if text, _ := json.Marshal(given.Spec); strings.Contains(string(text), "ARGOCD_APP_PROJECT_NAME") {
		return refuse("Argo CD syncs this agent's apps, and would give ARGOCD_APP_PROJECT_NAME the value %s"+takeOver, project)
	}
	if global := w.widened(project); global != "" {
		return refuse("Argo CD would add the global project %s to the app's, and so permit more than the allow-list; narrow its labelSelector in the agent's argocd-cm", global)
	}
	return nil
}
