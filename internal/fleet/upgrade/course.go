// Package upgrade gives agents new images. The hub asks; the agent checks the image, changes its own Deployment, and takes
// the change back if the new pod does not reach the hub. All progress is in that Deployment, so any pod can carry on.
package upgrade

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/rpc"
)

const (
	// courseAnnotation, on the agent's Deployment, holds the course of the last upgrade that began.
	courseAnnotation = "moorcd.io/upgrade"
	containerName    = "moor"
)

// course is an upgrade that has begun. From and To are images.
type course struct {
	ID      string            `json:"id"`
	From    string            `json:"from"`
	To      string            `json:"to"`
	Began   time.Time         `json:"began"`
	Phase   moor.UpgradePhase `json:"phase"`
	Message string            `json:"message,omitempty"`
}

// courseOf returns the zero value if there is none that can be read.
func courseOf(d *appsv1.Deployment) (c course) {
	if json.Unmarshal([]byte(d.Annotations[courseAnnotation]), &c) != nil || c.From == "" {
		return course{}
	}
	return c
}

// containerOf returns the zero value if the Deployment has no container of Moor's.
func containerOf(d *appsv1.Deployment) corev1.Container {
	containers := d.Spec.Template.Spec.Containers
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == containerName }); i >= 0 {
		return containers[i]
	}
	return corev1.Container{}
}

// split returns an image's repository, with no tag, and its digest if it has one.
func split(image string) (repository, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		repository = repository[:colon]
	}
	return repository, digest
}

// rolledOut reports whether all pods are those of the present template, and ready.
func rolledOut(d *appsv1.Deployment) bool {
	s, wanted := d.Status, *cmp.Or(d.Spec.Replicas, new(int32(1)))
	return s.ObservedGeneration >= d.Generation && wanted > 0 && s.Replicas == wanted && s.UpdatedReplicas == wanted && s.AvailableReplicas == wanted
}

// patience returns how long all pods together may take. The agent keeps the time itself: Kubernetes times no rollout out while
// the condition Progressing still speaks of the last one.
func patience(d *appsv1.Deployment) time.Duration {
	seconds, pods := *cmp.Or(d.Spec.ProgressDeadlineSeconds, new(int32(600))), max(*cmp.Or(d.Spec.Replicas, new(int32)), 1)
	return time.Duration(seconds) * time.Duration(pods) * time.Second
}

// unsafe says why a change of the Deployment's image might stop the old pod before the new one has reached the hub, or nil.
func unsafe(d *appsv1.Deployment) error {
	strategy, probe := d.Spec.Strategy.RollingUpdate, containerOf(d).ReadinessProbe
	none := func(share *intstr.IntOrString) bool {
		return share != nil && strings.TrimSuffix(share.String(), "%") == "0"
	}
	switch {
	case containerOf(d).Name == "":
		return fmt.Errorf("it has no container named %s", containerName)
	case strategy == nil || !none(strategy.MaxUnavailable):
		return errors.New("its strategy must be RollingUpdate with maxUnavailable 0, or the old pod would not stay")
	case probe == nil || probe.HTTPGet == nil || probe.HTTPGet.Path != rpc.ReadyPage.Path:
		return fmt.Errorf("its readiness probe must get %s, or the old pod would not wait for the new one to reach the hub", rpc.ReadyPage.Path)
	case d.Spec.Paused:
		return errors.New("it is paused; run kubectl rollout resume")
	}
	return nil
}

// conclude returns how a course that is rolling ends, and the image that the Deployment is to have then. ended is false while it goes on.
func conclude(d *appsv1.Deployment, c course, now time.Time) (next course, image string, ended bool) {
	switch image = containerOf(d).Image; {
	case image != c.To:
		c.Phase, c.Message = moor.UpgradeFailed, "someone gave the Deployment another image meanwhile, which is left as it is"
	case rolledOut(d):
		c.Phase = moor.UpgradeDone
	case now.Sub(c.Began) > patience(d):
		c.Phase, image = moor.UpgradeFailed, c.From
		c.Message = fmt.Sprintf("the new pod did not start and reach the hub within %s, so the old image is back; see: kubectl -n %s get events", patience(d), d.Namespace)
	default:
		return c, image, false
	}
	return c, image, true
}

// reportOf says what a Deployment shows. An image counts once it has rolled out.
func reportOf(d *appsv1.Deployment) wire.UpgradeReport {
	c, image := courseOf(d), ""
	if rolledOut(d) && c.Phase != moor.UpgradeRolling {
		image = containerOf(d).Image
	} else if c.Phase == moor.UpgradeRolling || containerOf(d).Image == c.From {
		image = c.From
	}
	_, digest := split(image)
	return wire.UpgradeReport{Digest: digest, ID: c.ID, Phase: c.Phase, Message: c.Message}
}
