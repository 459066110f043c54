package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/moorcd/moor/internal/service"
)

// need is what Moor does with one resource.
type need struct {
	group, resource string
	// verbs are the controllers', and served those that only sign-in and calls of the API use.
	verbs, served string
}

// homeNeeds hold in the control namespace.
var homeNeeds = []need{
	{"argoproj.io", "applications", "get list watch create patch delete", "update"},
	{"argoproj.io", "appprojects", "list watch create patch", "get update delete"},
	{"argoproj.io", "applicationsets", "get list watch patch", "create update delete"},
	{"argoproj.io", "applicationsets/status", "patch", ""},
	{"moorcd.io", "applicationstates", "get list watch create update patch", ""},
	{"moorcd.io", "agents", "", "get list watch create update delete"},
	{"moorcd.io", "agents/status", "", "update"},
	{"moorcd.io", "policies", "list watch", "get create update delete"},
	{"moorcd.io", "policies/status", "update", ""},
	{"", "configmaps", "get list watch create update delete", ""},
	{"", "secrets", "get list watch create update", "delete"},
	{"", "events", "create", "list"},
	{"coordination.k8s.io", "leases", "get list watch create update patch", ""},
	{"apps", "deployments", "list watch", ""},
	{"apps", "statefulsets", "list watch", ""},
}

// Once the settings name other namespaces, their apps and sets are watched across the cluster, and written where they are.
var (
	appWatches = []need{{"argoproj.io", "applications", "list watch", ""}, {"moorcd.io", "applicationstates", "list watch", ""}}
	setWatches = []need{{"argoproj.io", "applicationsets", "list watch", ""}}
	appNeeds   = []need{
		{"argoproj.io", "applications", "get patch", "create update delete"},
		{"moorcd.io", "applicationstates", "get create update patch", ""},
		{"", "events", "create", "list"},
	}
)

// demand is a need in a namespace, or in all.
type demand struct {
	need
	namespace string
}

func (e *Exam) demands() (all []demand) {
	add := func(namespace string, needs []need) {
		for _, n := range needs {
			all = append(all, demand{n, namespace})
		}
	}
	add(e.options.Namespace, homeNeeds)
	if len(e.settings.ApplicationNamespaces) > 0 {
		add("", appWatches)
	}
	if len(e.settings.ApplicationSets.Namespaces) > 0 {
		add("", setWatches)
	}
	seen := map[string]bool{e.options.Namespace: true}
	for _, app := range e.apps {
		if !seen[app.Namespace] {
			seen[app.Namespace] = true
			add(app.Namespace, appNeeds)
		}
	}
	return all
}

const accountPrefix = "system:serviceaccount:"

// identity is whose permissions are checked.
type identity struct {
	user   string
	caller bool
}

func (e *Exam) identity(ctx context.Context) identity {
	account, caller := e.options.ServiceAccount, service.WhoAmI(ctx, e.plane)
	if account == "" && len(e.pods) > 0 {
		account = e.options.Namespace + "/" + cmp.Or(e.pods[0].Spec.ServiceAccountName, "default")
	}
	if user := accountPrefix + strings.Replace(account, "/", ":", 1); account != "" && user != caller {
		return identity{user: user}
	}
	return identity{user: caller, caller: true}
}

func (e *Exam) permissions(ctx context.Context, c Check) (found []Check) {
	who, demands := e.identity(ctx), e.demands()
	if c.Subject = cmp.Or(who.user, "the user of the kubeconfig"); who.caller {
		c.Subject += " (the caller)"
	}
	refused := make([][]string, len(demands))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelChecks)
	for i, d := range demands {
		group.Go(func() error {
			for verb := range strings.FieldsSeq(d.verbs + " " + d.served) {
				if allowed, err := e.may(ctx, who, d, verb); err != nil {
					return err
				} else if !allowed {
					refused[i] = append(refused[i], verb)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return []Check{e.unread(c, err, Skipped)}
	}
	for i, d := range demands {
		if len(refused[i]) > 0 {
			found = append(found, e.refusal(c, who, d, refused[i]))
		}
	}
	if len(found) == 0 {
		return []Check{c.passes("")}
	}
	return found
}

// may asks the API server. A review is not stored.
func (e *Exam) may(ctx context.Context, who identity, d demand, verb string) (bool, error) {
	resource, subresource, _ := strings.Cut(d.resource, "/")
	kind, review := "selfsubjectaccessreviews", authorizationv1.SubjectAccessReview{}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Namespace: d.namespace, Verb: verb, Group: d.group, Resource: resource, Subresource: subresource}
	if !who.caller {
		home, _, _ := strings.Cut(strings.TrimPrefix(who.user, accountPrefix), ":")
		kind, review.Spec.User = "subjectaccessreviews", who.user
		review.Spec.Groups = []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + home}
	}
	body, err := json.Marshal(review)
	if err != nil {
		return false, err
	}
	request := e.plane.Core.Post().AbsPath("/apis/authorization.k8s.io/v1", kind).SetHeader("Content-Type", "application/json").Body(body)
	review, err = read[authorizationv1.SubjectAccessReview](ctx, request)
	return review.Status.Allowed, err
}

func (e *Exam) refusal(c Check, who identity, d demand, verbs []string) Check {
	kind, where := "role", "in namespace "+d.namespace
	if d.namespace == "" {
		kind, where = "clusterrole", "across the cluster"
	}
	status, cause := Failed, fmt.Sprintf("it may not %s %s %s", strings.Join(verbs, ", "), d.resource, where)
	if !slices.ContainsFunc(strings.Fields(d.verbs), func(verb string) bool { return slices.Contains(verbs, verb) }) {
		status, cause = Warning, cause+", which sign-in or some calls of the API need"
	}
	resource, subresource, _ := strings.Cut(d.resource, "/")
	qualified := strings.TrimSuffix(strings.TrimSuffix(resource+"."+d.group, ".")+"/"+subresource, "/")
	role := strings.Join(append([]string{"moor", strings.ReplaceAll(d.resource, "/", "-")}, verbs...), "-")
	if d.namespace != e.options.Namespace {
		// Another installation may need the same there.
		role += "-for-" + e.options.Namespace
	}
	holder := "--user=" + who.user
	if account, is := strings.CutPrefix(who.user, accountPrefix); is {
		holder = "--serviceaccount=" + account
	}
	return c.with(status, cause, remedy{
		fmt.Sprintf("Add the rule {apiGroups: [%q], resources: [%s], verbs: [%s]} to its role, or as an administrator:", d.group, d.resource, strings.Join(verbs, ", ")),
		e.kubectlIn(d.namespace, "create", kind, role, "--verb="+strings.Join(verbs, ","), "--resource="+qualified) + " && " +
			e.kubectlIn(d.namespace, "create", kind+"binding", role, "--"+kind+"="+role, holder),
	})
}
