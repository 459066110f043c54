// Package recovery serves the hold that follows a restore: its report, and the release of what it holds.
package recovery

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

type service struct{ *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env}
	return []api.Handler{
		api.Unary(rpc.GetRecovery, s.report),
		api.Unary(rpc.AcceptRecovery, s.accept),
	}
}

// keys reads the names of a request.
func (s service) keys(apps, sets []string) (keys []guard.Key, err error) {
	for i, given := range slices.Concat(apps, sets) {
		key := guard.Key{Kind: guard.App, Namespace: s.Plane.Namespace, Name: strings.TrimSpace(given)}
		if i >= len(apps) {
			key.Kind = guard.Set
		}
		if namespace, name, qualified := strings.Cut(key.Name, "/"); qualified {
			key.Namespace, key.Name = namespace, name
		}
		if key.Namespace == "" || key.Name == "" || strings.Contains(key.Name, "/") {
			return nil, rpc.Errorf(rpc.InvalidArgument, "%q is neither NAME nor NAMESPACE/NAME of an %s", given, key.Kind)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func nameOf(key guard.Key) types.NamespacedName {
	return types.NamespacedName{Namespace: key.Namespace, Name: key.Name}
}

// subject is an app or a set as rules know it.
type subject struct {
	resource access.Resource
	object   string
	// stored is nil if it does not exist.
	stored metav1.Object
}

// subjectOf gives one that does not exist the project in which it was witnessed. With neither, only rights in all projects reach it.
func (s service) subjectOf(hold *guard.Hold, key guard.Key) subject {
	found, project := subject{resource: access.Applications}, "*"
	if f := hold.Finding(key); f != nil {
		for _, intent := range []*guard.Intent{f.Witnessed, f.Present} {
			if intent != nil && intent.ProjectName != "" {
				project = intent.ProjectName
			}
		}
	}
	if key.Kind == guard.Set {
		found.resource = access.ApplicationSets
		if set := s.Sets.Stored(nameOf(key)); set != nil {
			found.stored, project = set, set.Spec.Template.Spec.Project
		}
	} else if app := s.Plane.Apps.Stored(nameOf(key)); app != nil {
		found.stored, project = app, app.Spec.Project
	}
	found.object = access.Object(project, key.Namespace, key.Name, s.Plane.Namespace)
	return found
}

// require tells one who may not get the subject nothing of it.
func (u subject) require(c *api.Caller, action string) error {
	if !c.May(u.resource, access.Get, u.object) {
		return api.ErrDenied
	}
	return c.Require(u.resource, action, u.object)
}

// checkNamed refuses names that the caller has no right to, and then those that the hold does not have.
func (s service) checkNamed(c *api.Caller, hold *guard.Hold, keys []guard.Key, action string) error {
	for _, key := range keys {
		if err := s.subjectOf(hold, key).require(c, action); err != nil {
			return err
		}
	}
	if hold == nil || hold.Pending != "" {
		return nil
	}
	for _, key := range keys {
		if hold.Finding(key) == nil {
			return rpc.Errorf(rpc.NotFound, "the restore did not concern %s; 'moor recover' lists what it did", key)
		}
	}
	return nil
}

func countHeld(hold *guard.Hold) (count int) {
	if hold == nil {
		return 0
	}
	for _, f := range hold.Findings {
		if f.Released == nil {
			count++
		}
	}
	return count
}
