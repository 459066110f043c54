package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/install/rights"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/permission"
	"github.com/moorcd/moor/internal/service/resources"
)

// RightsFor returns the least rights for some apps of one cluster, and whether that is Moor's own. There must be an app.
// namespaces, if there are any, stand in for those that Moor is limited to there.
func RightsFor(ctx context.Context, looks []*application.Look, namespaces []string) (r *rights.Rights, local bool, err error) {
	first := looks[0].Pass
	catalog, err := first.Catalog(ctx)
	if err != nil {
		return nil, false, err
	}
	scope := first.Destination.Cluster.Scope()
	cluster := rights.Cluster{
		Resource: catalog.Preferred, Children: resources.Children, RespectRBAC: first.Settings.RespectRBAC,
		Namespaces: scope.Namespaces, ClusterResources: scope.ClusterResources,
	}
	if len(namespaces) > 0 {
		cluster.Namespaces, cluster.ClusterResources = namespaces, false
	}
	var apps []rights.App
	var notes []string
	for _, look := range looks {
		if other := look.Pass; other.Destination.Server != first.Destination.Server {
			return nil, false, fmt.Errorf("the apps %s and %s deploy to different clusters; ask for each cluster by itself", first.App.Name, other.App.Name)
		}
		app, more := appOf(look)
		apps, notes = append(apps, app), append(notes, more...)
	}
	if r, err = rights.For(apps, cluster); err != nil {
		return nil, false, err
	}
	r.Notes = append(r.Notes, notes...)
	return r, first.Destination.Server == argo.KubernetesInternalAPIServerAddr, nil
}

func appOf(look *application.Look) (app rights.App, notes []string) {
	pass := look.Pass
	app = rights.App{Name: pass.App.Name, Namespace: pass.App.Spec.Destination.Namespace, Options: pass.SyncOptions(), Objects: look.Desired.Objects}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, "app "+app.Name+": "+text)
		}
	}
	for _, item := range look.Items {
		if item.Live != nil && item.Desired == nil {
			app.Former = append(app.Former, item.Key)
		}
	}
	for _, resource := range pass.Followed() {
		if !slices.ContainsFunc(app.Objects, func(o *manifest.Object) bool { return o.GroupKind() == resource.GroupKind() }) {
			app.Watched = append(app.Watched, resource.GroupKind())
		}
	}
	for _, text := range look.Notes {
		note(true, text)
	}
	// A look has failed if the annotations are bad.
	additions, _ := pass.Additions()
	note(additions.Lookup, "a lookup with no name also needs list on its kind")
	note(pass.Destination.Cluster.Account() != "", "it is synced as "+pass.Destination.Cluster.Account()+", which needs the writes; Moor's own account needs the reads and impersonate")
	note(slices.ContainsFunc(app.Objects, func(o *manifest.Object) bool { return o.GroupKind() == manifest.ApplicationKind }), "the apps that it makes are not covered unless you name them too")
	return app, notes
}

// AllowRelease adds what the values of a namespace's release call for, and returns the account that it runs as.
// That is "" if there is no release, or if it may not be read.
func AllowRelease(ctx context.Context, r *rights.Rights, target Target) (account string, err error) {
	c, err := connect(ctx, target.Config)
	if err != nil {
		return "", err
	}
	h, _, err := c.history(ctx, target.Namespace, target.Release)
	if apierrors.IsForbidden(err) {
		r.Notes = append(r.Notes, "you may not read the release, so an agent's right to upgrade itself is not covered")
		return "", nil
	} else if err != nil || len(h) == 0 {
		return "", err
	}
	current := cmp.Or(h.deployed(), h[len(h)-1])
	workload := workloadIn(current.objects)
	if workload == nil {
		return "", nil
	}
	if Values(current.Config).get("agent", "upgrades") == true {
		r.Allow(target.Namespace, workload.Group, "deployments", workload.Name, "patch")
	}
	return textsIn(workload.Body(), "spec", "template", "spec")["serviceAccountName"], nil
}

// AllowControl adds what Moor needs in its control namespace.
func AllowControl(r *rights.Rights, namespace string) error {
	needs, err := permission.Control()
	for _, need := range needs {
		r.Allow(namespace, need.Group, need.Resource, "", slices.Concat(need.Verbs, need.Served, need.Fleet)...)
	}
	return err
}
