package resources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// agentRecheck is how often a call that an agent answers reads its app again, which may have moved to another project or cluster.
const agentRecheck = 5 * time.Second

// elsewhere ends a handler whose caller may take its action, on an app that an agent deploys. The agent runs the same handler.
type elsewhere struct {
	app          *argo.Application
	agent, local string
	action       string
}

func (e *elsewhere) Error() string {
	return fmt.Sprintf("app %s is deployed by agent %s, which alone sees its cluster", e.app.Name, e.agent)
}

// App is how each handler begins. It returns only an app that this Moor deploys.
func (s service) App(ctx context.Context, c *api.Caller, ref api.AppRef, action string) (*argo.Application, error) {
	app, err := s.Env.App(ctx, c, ref, action)
	if err != nil {
		return nil, err
	}
	if agent, local := s.Plane.AgentOf(app); agent != "" {
		return nil, &elsewhere{app, agent, local, action}
	}
	return app, nil
}

// throughAgent has an agent answer a call whose handler has found that it must.
func (s service) throughAgent(ctx context.Context, call api.Call, err error) error {
	var at *elsewhere
	if !errors.As(err, &at) {
		return err
	}
	return s.carry(ctx, call, at)
}

// askAgent is for a handler that adds to its agent's answer.
func askAgent[Request, Response any](ctx context.Context, s service, c *api.Caller, at *elsewhere, m rpc.Unary[Request, Response], q *Request) (answer *Response, err error) {
	err = s.carry(ctx, api.Call{Caller: c, Method: m.Method, Request: q, Send: func(reply any) error {
		answer = reply.(*Response)
		return nil
	}}, at)
	return answer, err
}

// carry holds a call to the hub's rules for as long as it lasts. That does not depend on the agent.
func (s service) carry(ctx context.Context, call api.Call, at *elsewhere) error {
	needs := []api.Grant{{Resource: access.Applications, Action: at.action}}
	if call.Method == rpc.PodLogs.Method {
		needs = append(needs, api.Grant{Resource: access.Logs, Action: access.Get})
	}
	allowed := func(app *argo.Application) error {
		for _, need := range needs {
			if err := call.Require(need.Resource, need.Action, s.Object(app)); err != nil {
				return err
			}
		}
		return nil
	}
	edit := editOf(call.Request)
	if err := allowed(at.app); err != nil {
		return err
	} else if err := s.cannotCarry(call.Caller, at); err != nil {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if call.Method.Streams {
		go func() { stop(s.watchOver(watched, call.Caller, at, allowed)) }()
	}
	errand := &api.Errand{App: at.app, Agent: at.agent, Local: at.local, Method: call.Method, Request: call.Request, Pass: s.pass(call.Caller, at.app, needs)}
	var answer any
	err := s.Courier.Carry(watched, errand, func(reply any) error {
		if answer = s.asOnHub(reply, at); !call.Method.Streams {
			return nil
		} else if err := allowed(at.app); err != nil {
			return err
		}
		return call.Send(answer)
	})
	if edit != nil {
		s.auditEdit(ctx, call.Caller, at, edit, err)
	}
	switch {
	case ctx.Err() == nil && watched.Err() != nil:
		return context.Cause(watched)
	case err != nil || call.Method.Streams:
		return err
	}
	return call.Send(answer)
}

func (s service) cannotCarry(c *api.Caller, at *elsewhere) error {
	switch {
	case c.Guest != nil:
		return rpc.Errorf(rpc.FailedPrecondition, "%s; ask that agent's own hub", at.Error())
	case s.Courier == nil:
		return rpc.Errorf(rpc.FailedPrecondition, "%s and speaks only to the hub's server; sign in there with 'moor login', or give --server", at.Error())
	}
	return nil
}

// watchOver returns why a stream must end.
func (s service) watchOver(ctx context.Context, c *api.Caller, at *elsewhere, allowed func(*argo.Application) error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(agentRecheck):
		}
		app, err := s.Env.App(ctx, c, api.AppRef{Name: at.app.Name, Namespace: at.app.Namespace}, at.action)
		if err == nil {
			err = allowed(app)
		}
		if err != nil {
			return err
		}
		if agent, _ := s.Plane.AgentOf(app); agent != at.agent || app.UID != at.app.UID || app.Spec.Project != at.app.Spec.Project {
			return rpc.Errorf(rpc.Unavailable, "app %s has been replaced, or has moved to another cluster or project; ask again", app.Name)
		}
	}
}

// pass adds to the rights that a call needs those that its handler may ask about, once it knows more of the app.
func (s service) pass(c *api.Caller, app *argo.Application, needs []api.Grant) api.Pass {
	p := api.Pass{User: c.Name, Name: s.nameOf(c, app), Object: s.Object(app), Grants: slices.Clone(needs)}
	for _, action := range []string{access.Sync, access.Override} {
		if c.May(access.Applications, action, p.Object) {
			p.Grants = append(p.Grants, api.Grant{Resource: access.Applications, Action: action})
		}
	}
	return p
}

// nameOf returns what the caller's commands call an app.
func (s service) nameOf(c *api.Caller, app *argo.Application) string {
	switch {
	case c.Guest != nil:
		return c.Guest.Name
	case app.Namespace != s.Plane.Namespace:
		return app.Namespace + "/" + app.Name
	}
	return app.Name
}

// asOnHub puts the hub's names for the app, its project and its cluster in the place of the agent's.
func (s service) asOnHub(reply any, at *elsewhere) any {
	switch r := reply.(type) {
	case *rpc.ManifestResponse:
		r.Server = moor.AgentScheme + at.agent
	case *report.Document:
		for i := range r.Apps {
			meta := metaOf(at.app, r.Apps[i].Notes)
			meta.Sources = r.Apps[i].Sources
			r.Apps[i].Meta = meta
		}
		return report.New(r.Apps...)
	}
	return reply
}

// edit is a write to one live object, in the words of its Event.
type edit struct {
	reason, did, toDo string
	manifest.Key
}

// editOf returns nil for a request that writes nothing.
func editOf(request any) *edit {
	switch q := request.(type) {
	case *rpc.ResourcePatchRequest:
		return &edit{reasonPatched, "patched", "patch", manifest.Key{Group: q.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.ResourceName}}
	case *rpc.ResourceDeleteRequest:
		return &edit{reasonDeleted, "deleted", "delete", manifest.Key{Group: q.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.ResourceName}}
	case *rpc.ResourceActionRequest:
		action := " the action " + q.Action + " on"
		return &edit{reasonActed, "ran" + action, "run" + action, manifest.Key{Group: q.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.ResourceName}}
	}
	return nil
}

// auditEdit also records an edit that has failed: the hub cannot know how far it got.
func (s service) auditEdit(ctx context.Context, c *api.Caller, at *elsewhere, e *edit, err error) {
	reason, did := e.reason, fmt.Sprintf("%s %s, through agent %s", e.did, e.Key, at.agent)
	if errors.Is(err, api.ErrUndelivered) {
		return
	} else if err != nil {
		reason, did = "ResourceEditFailed", fmt.Sprintf("asked agent %s to %s %s, and the call ended as %s", at.agent, e.toDo, e.Key, rpc.CodeOf(err))
	}
	s.Audit(ctx, c, argo.GroupVersion.WithKind("Application"), at.app, reason, did)
}
