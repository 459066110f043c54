package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/version"
)

const (
	// glance is how often the Deployment is read while it rolls. One that is stuck for another reason is read each retry.
	glance = time.Second
	retry  = 15 * time.Second
)

var errNotManaged = errors.New("this agent cannot upgrade itself: install it with the chart's value agent.upgrades=true, or run moor upgrade in its cluster")

// Agent is the agent's side.
type Agent struct {
	plane *control.Plane
	hub   *link.Client
	log   *slog.Logger
	// own is the Deployment that runs this process, unless lack says why there is none.
	own  *deployment
	lack error

	// unready is why this pod must not replace another yet, or nil.
	unready atomic.Pointer[error]
	last    atomic.Pointer[wire.UpgradeReport]
	// answer is what the agent has to say to an order that it has not begun. It belongs to Lead.
	answer wire.UpgradeReport
}

// NewAgent takes the name of the Deployment that runs this process, which may be empty.
func NewAgent(plane *control.Plane, hub *link.Client, checks *checkup.List, deploymentName string, log *slog.Logger) *Agent {
	a := &Agent{plane: plane, hub: hub, log: log, lack: errNotManaged}
	checks.Add("upgrade", a.check)
	if deploymentName != "" {
		a.unready.Store(new(errors.New("it is not known yet whether this pod is part of an upgrade")))
		a.own, a.lack = newDeployment(plane.Config, plane.Namespace, deploymentName)
	}
	return a
}

// Ready says why this pod is not ready to replace the one before it, or nil.
func (a *Agent) Ready() error {
	if err := a.unready.Load(); err != nil {
		return *err
	}
	return nil
}

// Run keeps a pod that starts during an upgrade unready until it has reached the hub, and then returns. Any other pod needs no hub.
func (a *Agent) Run(ctx context.Context) {
	for ctx.Err() == nil {
		d, err := a.read(ctx)
		if errors.Is(err, errNotManaged) || err == nil && courseOf(d).Phase != moor.UpgradeRolling {
			err = nil
		} else if err == nil {
			if err = a.hub.Ping(ctx); err != nil {
				err = fmt.Errorf("this pod is part of an upgrade, and has not reached the hub: %w", err)
			}
		}
		if err == nil {
			a.unready.Store(nil)
			return
		}
		a.unready.Store(&err)
		select {
		case <-ctx.Done():
		case <-time.After(2 * glance):
		}
	}
}

func (a *Agent) read(ctx context.Context) (*appsv1.Deployment, error) {
	if a.lack != nil {
		return nil, a.lack
	}
	d, err := a.own.read(ctx)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil, errNotManaged
	}
	return d, err
}

// Lead takes orders, and sees each upgrade to its end, until the term ends.
func (a *Agent) Lead(term context.Context) {
	nudged := a.hub.Nudged(wire.UpgradeTopic)
	for {
		var again <-chan time.Time
		after, err := a.step(term)
		if err != nil && term.Err() == nil {
			a.log.Debug("the exchange about upgrades has failed", "error", err)
		}
		if after > 0 {
			again = time.After(after)
		}
		select {
		case <-term.Done():
			return
		case <-nudged:
		case <-again:
		}
	}
}

// step returns when to take the next even if the hub says nothing, or zero.
func (a *Agent) step(ctx context.Context) (after time.Duration, err error) {
	d, err := a.advance(ctx)
	var report wire.UpgradeReport
	switch {
	case errors.Is(err, errNotManaged):
	case err != nil:
		return glance * 2, err
	default:
		if report = reportOf(d); report.Phase == moor.UpgradeRolling {
			after = glance
		} else if !rolledOut(d) {
			after = retry
		}
	}
	// A write that seemed to fail may have begun the upgrade all the same.
	if a.answer.ID != "" && a.answer.ID != report.ID {
		report.ID, report.Phase, report.Message = a.answer.ID, a.answer.Phase, a.answer.Message
	}
	a.last.Store(&report)
	order, err := wire.ExchangeUpgrade.Call(ctx, a.hub, &report)
	switch {
	case rpc.CodeOf(err) == rpc.Unimplemented:
		return after, err
	case err != nil:
		return cmp.Or(after, retry), err
	case order.ID == "" || report.Phase == moor.UpgradeRolling || order.ID == report.ID && report.Phase != moor.UpgradeAsked:
		return after, nil
	}
	answer := a.begin(ctx, d, order)
	if changed := answer != a.answer; changed || answer.ID == "" {
		a.answer = answer
		return time.Millisecond, nil
	}
	return retry, nil
}

// advance returns the Deployment, after ending an upgrade that is over. That needs no hub.
func (a *Agent) advance(ctx context.Context) (*appsv1.Deployment, error) {
	d, err := a.read(ctx)
	if err != nil || courseOf(d).Phase != moor.UpgradeRolling {
		return d, err
	}
	c, image, ended := conclude(d, courseOf(d), time.Now())
	if !ended {
		return d, nil
	}
	if d, err = a.own.write(ctx, d, c, image); err == nil {
		a.log.Info("the upgrade has ended", "image", c.To, "phase", c.Phase, "message", c.Message)
	} else if ctx.Err() == nil && !apierrors.IsConflict(err) {
		a.log.Warn("cannot end the upgrade", "error", err)
	}
	return d, err
}

// begin returns the answer to an order that it has not begun, or the zero value. d is nil if the agent has no Deployment to change.
func (a *Agent) begin(ctx context.Context, d *appsv1.Deployment, order *wire.UpgradeOrder) wire.UpgradeReport {
	image, err := a.vet(ctx, d, order)
	if err == nil {
		c := course{ID: order.ID, From: containerOf(d).Image, To: image, Began: time.Now().UTC().Truncate(time.Second), Phase: moor.UpgradeRolling}
		if _, err = a.own.write(ctx, d, c, image); err == nil {
			a.log.Info("upgrading", "from", c.From, "to", c.To)
			return wire.UpgradeReport{}
		} else if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) {
			err = fmt.Errorf("%w; %w", err, errLater)
		}
	}
	if errors.Is(err, errLater) {
		return wire.UpgradeReport{ID: order.ID, Phase: moor.UpgradeAsked, Message: err.Error()}
	}
	a.log.Warn("an upgrade is refused", "error", err)
	return wire.UpgradeReport{ID: order.ID, Phase: moor.UpgradeRefused, Message: err.Error()}
}

// vet returns the image that an order comes to, if the agent may take it. The hub gives only the digest, so it cannot send the agent to any other registry.
func (a *Agent) vet(ctx context.Context, d *appsv1.Deployment, order *wire.UpgradeOrder) (string, error) {
	digest, err := rollout.ParseDigest(order.Digest)
	switch {
	case err != nil:
		return "", err
	case d == nil:
		return "", errNotManaged
	case len(a.plane.Settings().Upgrades.Keys) == 0:
		return "", fmt.Errorf("this agent trusts no signer of images: put the builder's public key in %s of its ConfigMap %s", settings.UpgradeKeysKey, settings.MoorConfigMap)
	}
	if err := unsafe(d); err != nil {
		return "", fmt.Errorf("the Deployment %s is not changed: %w", d.Name, err)
	}
	if !rolledOut(d) {
		return "", fmt.Errorf("an earlier change of the Deployment %s has not rolled out; %w", d.Name, errLater)
	}
	repository, running := split(containerOf(d).Image)
	image := repository + "@" + digest
	if running == digest {
		// Dropping a tag would replace the pods for nothing.
		return containerOf(d).Image, nil
	}
	signed, err := a.buildOf(ctx, image, d.Spec.Template.Spec.ImagePullSecrets)
	if err != nil {
		return "", err
	}
	return image, cmp.Or(rollout.Supported(signed.Version, version.Moor(), order.Hub), rollout.SameVariant(signed.FIPS, version.Setting("GOFIPS140") != ""))
}

func (a *Agent) check(context.Context) checkup.Finding {
	switch last := a.last.Load(); {
	case last == nil || last.ID == "":
		return checkup.Finding{}
	case last.Phase == moor.UpgradeFailed || last.Phase == moor.UpgradeRefused:
		return checkup.Warn("the last upgrade did not succeed: "+last.Message, "mend that, then run moor agent upgrade again")
	}
	return checkup.Pass()
}
