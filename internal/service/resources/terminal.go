package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/tunnel"
)

const (
	reasonEntered = "TerminalOpened"
	// terminalRecheck is how often an open terminal asks again whether its user may have it.
	terminalRecheck = 5 * time.Second
)

// terminal tries each shell until one starts.
func (s service) terminal(ctx context.Context, c *api.Caller, q *rpc.TerminalRequest, send func(*rpc.TerminalMessage) error) error {
	app, err := s.Env.App(ctx, c, api.AppRef{Name: q.App, Namespace: q.AppNamespace, Project: q.Project}, access.Get)
	if err == nil {
		err = s.mayEnter(c, app)
	}
	if err != nil {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(s.watchTerminal(watched, c, app)) }()
	shells := s.Plane.Current().Settings.Serving.Shells
	if slices.Contains(shells, q.Shell) {
		shells = []string{q.Shell}
	}
	session := &session{input: q.Input, send: send}
	for i, name := range shells {
		var shell *tunnel.Shell
		if shell, err = s.enter(watched, c, app, q, name, i == 0); err != nil {
			return cmp.Or(context.Cause(watched), err)
		}
		if err = session.run(watched, shell); !errors.As(err, new(*tunnel.ExitError)) || session.used {
			return err
		}
	}
	return rpc.Errorf(rpc.FailedPrecondition, "none of the shells %s runs in pod %s (exec.shells in argocd-cm); of the last: %s", strings.Join(shells, ", "), q.Pod, err.Error())
}

func (s service) mayEnter(c *api.Caller, app *argo.Application) error {
	agent, _ := s.Plane.AgentOf(app)
	switch err := cmp.Or(c.Require(access.Applications, access.Get, s.Object(app)), c.Require(access.Exec, access.Create, s.Object(app))); {
	case err != nil:
		return err
	case !s.Plane.Current().Settings.Serving.Exec:
		return rpc.Errorf(rpc.FailedPrecondition, "the terminal has been turned off")
	case agent != "":
		return rpc.Errorf(rpc.FailedPrecondition, "app %s is deployed by agent %s, and a hub has no shell in an agent's cluster; use kubectl exec there", app.Name, agent)
	case s.Attached:
		return rpc.Errorf(rpc.FailedPrecondition, "app %s is synced by Argo CD, and Moor only reads beside it", app.Name)
	}
	return nil
}

func moved(opened, now *argo.Application) error {
	if now == nil || now.UID != opened.UID || now.Spec.Project != opened.Spec.Project || now.Spec.Destination != opened.Spec.Destination {
		return rpc.Errorf(rpc.Unavailable, "app %s is gone, or has moved to another destination or project", opened.Name)
	}
	return nil
}

// watchTerminal returns why a terminal must end. It makes no request, so a busy API server neither ends a shell nor prolongs one.
func (s service) watchTerminal(ctx context.Context, c *api.Caller, app *argo.Application) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(terminalRecheck):
		}
		if err := cmp.Or(s.mayEnter(c, app), moved(app, s.Plane.Apps.Get(types.NamespacedName{Namespace: app.Namespace, Name: app.Name}))); err != nil {
			return err
		}
	}
}

// enter starts a program in the container. The attempt is recorded first, whatever the cluster then says.
func (s service) enter(ctx context.Context, c *api.Caller, app *argo.Application, q *rpc.TerminalRequest, program string, audit bool) (*tunnel.Shell, error) {
	if q.Namespace == "" || q.Pod == "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "a terminal needs the parameters appName, namespace and pod")
	}
	o, err := s.open(ctx, c, rpc.ResourceRequest{Name: app.Name, AppNamespace: app.Namespace, Kind: podKind.Kind, Namespace: q.Namespace, ResourceName: q.Pod}, access.Get)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	if err := moved(app, o.app); err != nil {
		return nil, err
	} else if !deployedBy(o.Pass.Instance, o.member, map[*member]bool{}) {
		return nil, rpc.Errorf(rpc.PermissionDenied, "app %s has deployed neither %s nor what owns it", app.Name, o.mask.key(o.item.Key))
	}
	container, err := runningContainer(podOf(&member{Item: o.item}), q.Container)
	if err != nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "%s: %s", o.mask.key(o.item.Key), o.mask.Prose(err.Error()))
	}
	start, err := o.Pass.Enter(ctx, o.item, o.all(), c.Name, container, program)
	if err != nil {
		return nil, failure(o.app, err)
	}
	if audit {
		s.audit(ctx, c, o, reasonEntered, "opened a terminal in the container "+container+" of")
	}
	shell, err := start(ctx)
	if err != nil {
		return nil, failure(o.app, err)
	}
	return shell, nil
}

// deployedBy is false for an orphan, and for what an app merely names in Git, though both are in its tree.
func deployedBy(instance string, m *member, seen map[*member]bool) bool {
	if seen[m] || m.Live == nil {
		return false
	}
	seen[m] = true
	return m.Live.Owner == instance || slices.ContainsFunc(m.parents, func(parent *member) bool { return deployedBy(instance, parent, seen) })
}

func runningContainer(pod *corev1.Pod, name string) (string, error) {
	if pod == nil {
		return "", errors.New("it cannot be read as a pod")
	}
	name = cmp.Or(name, usualContainer(pod))
	var running []string
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.State.Running != nil {
			running = append(running, status.Name)
		}
	}
	if !slices.Contains(running, name) {
		return "", fmt.Errorf("no container %q is running; those that are: %s", name, cmp.Or(strings.Join(running, ", "), "none"))
	}
	return name, nil
}
