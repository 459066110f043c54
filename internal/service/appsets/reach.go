package appsets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/applicationset/generate"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

// reach decides whether a caller may have a set. The controller runs a stored set with rights of its own, so all
// that the set could read or become is judged here, from its text.
type reach struct {
	caller           *api.Caller
	controlNamespace string
	snapshot         *control.Snapshot
	projectFor       func(name, namespace string) (*argo.AppProject, error)
}

func templated(text string) bool { return strings.Contains(text, "{{") }

func (r reach) check(set *argo.ApplicationSet) error {
	project, err := r.project(set, projectOf(set))
	if err != nil {
		return fmt.Errorf("spec.template.spec.project: %w", err)
	}
	for i := range set.Spec.Generators {
		g, place := &set.Spec.Generators[i], fmt.Sprintf("spec.generators[%d]", i)
		templates := templatesOf(g)
		if len(templates) == 0 {
			return rpc.Errorf(rpc.InvalidArgument, "%s has no generator that is known; check its spelling", place)
		}
		for _, template := range templates {
			if _, err := r.project(set, cmp.Or(template.Spec.Project, projectOf(set))); err != nil {
				return fmt.Errorf("%s: its template's project: %w", place, err)
			}
		}
		if err := r.generator(set, project, place, g, 0); err != nil {
			return err
		}
	}
	return nil
}

// project checks one that the set's apps may get. It returns nil for a template, which only a kubeconfig's user may have.
func (r reach) project(set *argo.ApplicationSet, name string) (*argo.AppProject, error) {
	switch {
	case templated(name) && r.caller.Local:
		return nil, nil
	case templated(name):
		return nil, rpc.Errorf(rpc.InvalidArgument, "no right can be checked for a templated project; name one, or apply the set with kubectl")
	}
	if err := r.caller.Require(access.ApplicationSets, access.Create, access.Object(name, set.Namespace, set.Name, r.controlNamespace)); err != nil {
		return nil, err
	}
	project, err := r.projectFor(name, set.Namespace)
	if err != nil {
		return nil, &rpc.Error{Code: rpc.InvalidArgument, Err: err}
	}
	return project, nil
}

// templatesOf returns the templates of an entry's generators, which win over the set's. Those of nested ones do not count.
func templatesOf(g *argo.ApplicationSetGenerator) (templates []*argo.ApplicationSetTemplate) {
	if g.List != nil {
		templates = append(templates, &g.List.Template)
	}
	if g.Clusters != nil {
		templates = append(templates, &g.Clusters.Template)
	}
	if g.Git != nil {
		templates = append(templates, &g.Git.Template)
	}
	if g.SCMProvider != nil {
		templates = append(templates, &g.SCMProvider.Template)
	}
	if g.ClusterDecisionResource != nil {
		templates = append(templates, &g.ClusterDecisionResource.Template)
	}
	if g.PullRequest != nil {
		templates = append(templates, &g.PullRequest.Template)
	}
	if g.Matrix != nil {
		templates = append(templates, &g.Matrix.Template)
	}
	if g.Merge != nil {
		templates = append(templates, &g.Merge.Template)
	}
	if g.Plugin != nil {
		templates = append(templates, &g.Plugin.Template)
	}
	return templates
}

func (r reach) generator(set *argo.ApplicationSet, project *argo.AppProject, place string, g *argo.ApplicationSetGenerator, depth int) error {
	if r.caller.Local {
		return nil
	}
	options := &r.snapshot.Settings.ApplicationSets
	fenced := set.Namespace != r.controlNamespace || options.StrictTokenRef && len(options.AllowedSCMProviders) > 0
	why := ""
	switch {
	case g.Plugin != nil:
		why = "a plugin answers with a login of the control namespace"
	case g.SCMProvider != nil && g.SCMProvider.AWSCodeCommit != nil:
		why = "awsCodeCommit acts with Moor's own identity at AWS"
	case (g.PullRequest != nil || g.SCMProvider != nil) && !fenced:
		why = "a generator that asks a Git host can send a Secret of the control namespace to any address"
	case g.Git != nil && !permits(project, g.Git.RepoURL):
		why = "the sourceRepos of project " + project.Name + " do not permit all that its repoURL may be"
	}
	// Who may change every repository already commands all their logins.
	if why != "" && !r.caller.May(access.Repositories, access.Update, "*") {
		return rpc.Errorf(rpc.PermissionDenied, "%s: permission denied: %s, which takes the right %s, %s, *", place, why, access.Repositories, access.Update)
	}
	if g.Clusters != nil && !r.seesClusters(g.Clusters.Selector) {
		return rpc.Errorf(rpc.PermissionDenied, "%s: permission denied: it takes the right %s, %s on each cluster that it may select; narrow its selector", place, access.Clusters, access.Get)
	}
	nested := map[string][]argo.ApplicationSetNestedGenerator{}
	if g.Matrix != nil {
		nested["matrix"] = g.Matrix.Generators
	}
	if g.Merge != nil {
		nested["merge"] = g.Merge.Generators
	}
	for _, kind := range slices.Sorted(maps.Keys(nested)) {
		for i := range nested[kind] {
			place := fmt.Sprintf("%s.%s.generators[%d]", place, kind, i)
			if depth >= generate.MaxNesting {
				return rpc.Errorf(rpc.InvalidArgument, "%s: it is nested too deep; a matrix or merge inside another cannot hold a third", place)
			}
			child, err := generate.EntryOf(&nested[kind][i], decodeStrictly)
			if err != nil {
				return rpc.Errorf(rpc.InvalidArgument, "%s: %w", place, err)
			}
			if err := r.generator(set, project, place, child, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// decodeStrictly refuses an unknown key, which a template could turn into a known one.
func decodeStrictly(_ string, data []byte, into any) error {
	strict, err := json.UnmarshalStrict(data, into)
	return cmp.Or(err, cmp.Or(strict...))
}

func permits(project *argo.AppProject, repoURL string) bool {
	if repos := project.Spec.SourceRepos; templated(repoURL) {
		return slices.Contains(repos, "*") && !slices.ContainsFunc(repos, func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
	}
	return gate.Limits{Project: project}.Source(repoURL) == nil
}

// seesClusters reports whether the caller may see each declared cluster that a selector picks. One with a template is no valid selector, and may pick any.
func (r reach) seesClusters(written metav1.LabelSelector) bool {
	own := written.DeepCopy()
	delete(own.MatchLabels, settings.SecretTypeLabel)
	selector, err := metav1.LabelSelectorAsSelector(own)
	if err != nil {
		selector = labels.Everything()
	}
	return !slices.ContainsFunc(r.snapshot.Clusters, func(cluster settings.Cluster) bool {
		object := cluster.Server
		if cluster.Project != "" {
			object = cluster.Project + "/" + object
		}
		return (cluster.Secret != "" || cluster.Agent) && selector.Matches(labels.Set(cluster.Labels)) && !r.caller.May(access.Clusters, access.Get, object)
	})
}
