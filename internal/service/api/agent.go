package api

import (
	"context"
	"errors"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
)

// Courier takes calls to the agents that deploy their apps.
type Courier interface {
	// Carry gives receive each of the agent's replies, and ends at its first error.
	Carry(ctx context.Context, e *Errand, receive func(reply any) error) error
}

// ErrUndelivered is in the error of an errand that has surely not reached its agent.
var ErrUndelivered = errors.New("the call has not reached it")

// Errand is a call about an agent's app, which the hub's rules have allowed.
type Errand struct {
	// App is the hub's, and Local its name in the cluster of Agent.
	App          *argo.Application
	Agent, Local string
	Method       *rpc.Method
	Request      any
	Pass         Pass
}

// Pass says who calls an agent, and what the hub's rules let that user do to the one app.
type Pass struct {
	User string `json:"user"`
	// Name is what the hub's commands call the app, and Object what its rules do.
	Name   string  `json:"name"`
	Object string  `json:"object"`
	Grants []Grant `json:"grants"`
}

// Grant is one right to an app.
type Grant struct {
	Resource access.Resource `json:"resource"`
	Action   string          `json:"action"`
}

// Guest is a user of the hub, on an agent.
type Guest struct {
	Pass
	// App reads afresh the only app that the guest can reach, whichever one a request names, or says why the hub may not.
	App func(context.Context) (*argo.Application, error)
}

// Guest returns the way in for a user of the hub, who has no right but those that are granted.
func (d *Door) Guest(g *Guest) rpc.Conn {
	c := &Caller{Guest: g, Address: "the hub", May: func(resource access.Resource, action, _ string) bool {
		return slices.Contains(g.Grants, Grant{resource, action})
	}}
	c.Name, c.Subject = g.User, g.User
	return connFunc(func(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
		return d.serve(ctx, c, m, request, receive)
	})
}

// Call is a call that a handler has been given.
type Call struct {
	*Caller
	Method  *rpc.Method
	Request any
	Send    func(reply any) error
}

// Else returns a handler in which instead has the last word on each call that h fails.
func (h Handler) Else(instead func(ctx context.Context, call Call, err error) error) Handler {
	return Handler{h.Method, func(ctx context.Context, c *Caller, request any, send func(any) error) error {
		if err := h.serve(ctx, c, request, send); err != nil {
			return instead(ctx, Call{c, h.Method, request, send}, err)
		}
		return nil
	}}
}
