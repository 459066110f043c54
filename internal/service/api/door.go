package api

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
)

// recheck is how often the token of an idle stream is checked again.
const recheck = 5 * time.Second

// Handler carries out one method. It must check the caller's rights itself, since only it knows the object.
type Handler struct {
	Method *rpc.Method
	serve  func(ctx context.Context, c *Caller, request any, send func(any) error) error
}

// Unary returns the handler of a method with one reply.
func Unary[Request, Response any](m rpc.Unary[Request, Response], serve func(context.Context, *Caller, *Request) (*Response, error)) Handler {
	return Handler{m.Method, once(serve)}
}

// Upload returns the handler of a method whose request comes in parts.
func Upload[Request, Response any](m rpc.Upload[Request, Response], serve func(context.Context, *Caller, []*Request) (*Response, error)) Handler {
	return Handler{m.Method, once(serve)}
}

func once[Request, Response any](serve func(context.Context, *Caller, Request) (*Response, error)) func(context.Context, *Caller, any, func(any) error) error {
	return func(ctx context.Context, c *Caller, request any, send func(any) error) error {
		response, err := serve(ctx, c, request.(Request))
		if err != nil {
			return err
		}
		return send(response)
	}
}

// Stream returns the handler of a method with many replies. It must send from one goroutine at a time, and ask for rights anew as it goes.
func Stream[Request, Response any](m rpc.Stream[Request, Response], serve func(ctx context.Context, c *Caller, request *Request, send func(*Response) error) error) Handler {
	return Handler{m.Method, func(ctx context.Context, c *Caller, request any, send func(any) error) error {
		return serve(ctx, c, request.(*Request), func(response *Response) error { return send(response) })
	}}
}

// Door finds out who calls, and hands the call to its handler.
type Door struct {
	// Authenticate says whose a token is. The token may be empty.
	Authenticate func(ctx context.Context, token string) (auth.Identity, error)
	// Rights returns what an identity may do.
	Rights func(auth.Identity) access.Rights
	// Prospects returns what an identity may do to some object.
	Prospects func(auth.Identity) access.Prospects

	env      *Env
	handlers map[*rpc.Method]Handler
}

// NewDoor returns a door whose functions are yet to be set.
func NewDoor(env *Env, handlers ...[]Handler) *Door {
	d := &Door{env: env, handlers: map[*rpc.Method]Handler{}}
	for _, list := range handlers {
		for _, h := range list {
			d.handlers[h.Method] = h
		}
	}
	return d
}

// Handles reports whether a method has a handler.
func (d *Door) Handles(m *rpc.Method) bool { return d.handlers[m].serve != nil }

type connFunc func(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error

func (f connFunc) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	return f(ctx, m, request, receive)
}

// Local returns the way in for the user of the kubeconfig that the plane has. user is asked only when a call writes.
func (d *Door) Local(user func() string) rpc.Conn {
	return connFunc(func(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
		c := &Caller{Local: true, May: func(access.Resource, string, string) bool { return true }}
		c.Prospects = func() access.Prospects { return func(access.Resource, string) bool { return true } }
		if m.Writes() {
			c.Name = user()
			c.Subject = c.Name
		}
		return d.serve(ctx, c, m, request, receive)
	})
}

// Admit returns the way in for one call by the bearer of a token, or says why there is none. It needs no request, so
// that nothing that a stranger sends is read.
func (d *Door) Admit(ctx context.Context, m *rpc.Method, token, address string) (rpc.Conn, error) {
	if err := d.env.Plane.Ready(); err != nil {
		return nil, rpc.Errorf(rpc.Unavailable, "the server is not ready; see its /healthz")
	}
	c := &Caller{Token: token, Address: address, May: func(access.Resource, string, string) bool { return false }}
	if identity, err := d.Authenticate(ctx, token); err == nil {
		c.Identity, c.May = identity, d.Rights(identity)
		c.Prospects = func() access.Prospects { return d.Prospects(identity) }
	} else if !m.Public {
		return nil, unauthenticated(err)
	}
	return connFunc(func(ctx context.Context, called *rpc.Method, request any, receive func(any) error) error {
		if called != m {
			return rpc.Errorf(rpc.Internal, "%s was not admitted", called.Name)
		}
		if m.Streams {
			return d.follow(ctx, c, m, request, receive)
		}
		return d.serve(ctx, c, m, request, receive)
	}), nil
}

func unauthenticated(err error) error {
	if code := rpc.CodeOf(err); code == rpc.Unavailable || code == rpc.Unauthenticated {
		return err
	}
	return rpc.Errorf(rpc.Unauthenticated, "invalid session: %w", err)
}

// follow serves a stream for as long as its token is valid.
func (d *Door) follow(ctx context.Context, c *Caller, m *rpc.Method, request any, send func(any) error) error {
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A provider may take a group from a user whose token stays valid.
	var rights atomic.Pointer[access.Rights]
	rights.Store(new(c.May))
	c.May = func(resource access.Resource, action, object string) bool {
		return (*rights.Load())(resource, action, object)
	}
	go func() {
		for {
			wait := recheck
			if !c.Expires.IsZero() {
				wait = min(wait, max(time.Until(c.Expires), 100*time.Millisecond))
			}
			select {
			case <-watched.Done():
				return
			case <-time.After(wait):
			}
			if identity, err := d.Authenticate(watched, c.Token); err != nil {
				stop(unauthenticated(err))
			} else {
				rights.Store(new(d.Rights(identity)))
			}
		}
	}()
	err := d.serve(watched, c, m, request, send)
	if ctx.Err() == nil && watched.Err() != nil {
		return context.Cause(watched)
	}
	return err
}

func (d *Door) serve(ctx context.Context, c *Caller, m *rpc.Method, request any, send func(any) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			d.env.Log.Error("a call failed", "method", m.Name, "error", fmt.Sprintf("panic: %v\n%s", fault, debug.Stack()))
			err = rpc.Errorf(rpc.Internal, "%s met a fault in Moor; the server's log has the details", m.Name)
		}
		level := slog.LevelDebug
		if m.Writes() || rpc.CodeOf(err) == rpc.PermissionDenied {
			level = slog.LevelInfo
		}
		d.env.Log.Log(ctx, level, "call", "method", m.Name, "user", c.Name, "from", c.Address, "code", rpc.CodeOf(err).String())
	}()
	if !d.Handles(m) {
		return rpc.Errorf(rpc.Unimplemented, "%s is not supported", m.Name)
	}
	return d.handlers[m].serve(ctx, c, request, send)
}
