package calls

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/agent"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/resources"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/internal/words"
)

const (
	// catchUp is how long a call waits for an app, or its new spec, that is on its way from the hub.
	catchUp = 5 * time.Second
	maxUser = 256
)

// Agent answers the calls of a hub.
type Agent struct {
	plane  *control.Plane
	door   *api.Door
	runner runner
}

// NewAgent returns one whose door has only the handlers for an app's objects.
func NewAgent(client *link.Client, env *api.Env) *Agent {
	a := &Agent{plane: env.Plane, door: api.NewDoor(env, resources.Handlers(env))}
	a.runner = runner{client: client, log: env.Log, serve: a.serve}
	return a
}

// Lead answers calls for one term.
func (a *Agent) Lead(term context.Context) { a.runner.lead(term) }

func (a *Agent) serve(ctx context.Context, call *wire.Call, send func(any) error) error {
	m := methodNamed(call.Method)
	if m == nil {
		return rpc.Errorf(rpc.Unimplemented, "at version %s it answers no call of %.80q; upgrade it", version.Moor(), call.Method)
	} else if a.plane.Ready() != nil {
		return rpc.Errorf(rpc.Unavailable, "it is not ready; its checks say why")
	}
	request, err := decodeRequest(m, call.Request)
	if err != nil {
		return err
	}
	guest := &api.Guest{Pass: call.Pass, App: func(ctx context.Context) (*argo.Application, error) { return a.app(ctx, call, kinds[m]) }}
	guest.User = words.Shorten(guest.User, maxUser)
	var withheld error
	guest.Grants, withheld = bound(a.plane.Settings().Agent, call)
	err = a.door.Guest(guest).Call(ctx, m, request, send)
	if rpc.CodeOf(err) == rpc.PermissionDenied && withheld != nil && kinds[m] == renders && allows(a.plane.Settings().Agent, call, renders) == nil {
		return fmt.Errorf("%w; %w", err, withheld)
	}
	return err
}

func decodeRequest(m *rpc.Method, text json.RawMessage) (any, error) {
	shape := reflect.PointerTo(m.Request)
	if m.Uploads {
		shape = reflect.SliceOf(shape)
	}
	request := reflect.New(shape)
	if json.Unmarshal(text, request.Interface()) != nil || request.Elem().IsNil() {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request is no %s", m.Request.Name())
	}
	return request.Elem().Interface(), nil
}

// app returns the one app that a call is about. A stream asks again as it goes, and so follows the allow-list.
func (a *Agent) app(ctx context.Context, call *wire.Call, k kind) (*argo.Application, error) {
	if err := allows(a.plane.Settings().Agent, call, k); err != nil {
		return nil, &rpc.Error{Code: rpc.PermissionDenied, Err: err}
	}
	key := types.NamespacedName{Namespace: a.plane.Namespace, Name: call.App}
	if call.UID != "" {
		// What is still wrong afterwards is told below.
		_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, catchUp, true, func(context.Context) (bool, error) {
			return mismatch(a.plane.Apps.Stored(key), call, k) == nil, nil
		})
	}
	app, err := a.plane.Stores.Apps.Get(ctx, key)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("app %s: %w", call.App, err)
	} else if err := mismatch(app, call, k); err != nil {
		return nil, err
	}
	return app, nil
}

// mismatch says why a local app, which may be nil, is not the one that the hub has in mind.
func mismatch(app *argo.Application, call *wire.Call, k kind) error {
	const advice = "'moor app get %s' says why"
	switch {
	case app == nil && call.UID == "":
		return rpc.Errorf(rpc.NotFound, "it has no app %q", call.App)
	case call.UID == "":
		return nil
	case app == nil:
		return rpc.Errorf(rpc.FailedPrecondition, "it has not taken in the app; "+advice, call.Pass.Name)
	}
	if uid, _ := agent.FromHub(app); uid != call.UID {
		return rpc.Errorf(rpc.FailedPrecondition, "its app %s is not the hub's; "+advice, call.App, call.Pass.Name)
	} else if k == renders && agent.Edition(app) != call.Edition {
		return rpc.Errorf(rpc.FailedPrecondition, "it has not taken in the app's latest spec, and would answer for an earlier one; "+advice, call.Pass.Name)
	}
	return nil
}
