package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
)

const (
	// visitPatience is how long the first lists of a visit may take.
	visitPatience = time.Minute
	// failureGrace lets a list that has succeeded be taken in, though the watch after it was refused.
	failureGrace = 500 * time.Millisecond
)

// Given are objects that stand in for those which the control namespace lacks. Where it has one of the name, that counts.
type Given struct {
	ConfigMaps []*corev1.ConfigMap
	Secrets    []*corev1.Secret
	Projects   []*argo.AppProject
}

// Visit runs, until life ends, a plane that will never lead, and returns once its view is whole. The CRDs and the
// namespace may be missing, but what cannot be read is an error. unused names the given objects that the cluster has itself.
func (p *Plane) Visit(ctx, life context.Context, given Given) (unused []string, err error) {
	p.visiting, p.setup.given = true, given
	go p.Run(life)
	ctx, cancel := context.WithTimeout(ctx, visitPatience)
	defer cancel()
	// The watches would try again for ever, and say nothing.
	for _, resource := range []string{"configmaps", "secrets"} {
		if err := p.Core.Get().Namespace(p.Namespace).Resource(resource).Param("limit", "1").Do(ctx).Error(); err != nil {
			return nil, fmt.Errorf("the %s cannot be listed: %w", resource, err)
		}
	}
	var failingSince time.Time
	err = wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		failure := p.failure()
		switch {
		case failure == nil:
			failingSince = time.Time{}
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) > failureGrace:
			return false, failure
		}
		return p.Ready() == nil, nil
	})
	if errors.Is(err, context.DeadlineExceeded) && p.Ready() != nil {
		err = p.Ready()
	}
	if err == nil {
		err = p.Confirm(ctx, time.Now())
	}
	if err != nil {
		return nil, err
	}
	for _, project := range given.Projects {
		if !p.AssumeProject(project) {
			unused = append(unused, "AppProject "+project.Name)
		}
	}
	p.AssumeDefaultProject()
	return append(unused, p.setup.unused()...), nil
}

// failure returns why the view is not whole, unless that may be only a matter of time.
func (p *Plane) failure() error {
	for _, w := range p.watches {
		if err := w.ready(); err != nil && !errors.Is(err, errNotYet) {
			return err
		}
	}
	return nil
}

// AssumeProject makes a plane that will never lead see a project, unless it has one of the name. It reports whether it had none.
func (p *Plane) AssumeProject(project *argo.AppProject) bool {
	if p.projects.own(project.Name) != nil {
		return false
	}
	project = project.DeepCopy()
	project.Namespace = p.Namespace
	p.projects.stored.Assume(project)
	return true
}

// AssumeDefaultProject is AssumeProject for the one that a leader would create.
func (p *Plane) AssumeDefaultProject() bool { return p.AssumeProject(p.projects.defaultProject()) }

// assumptions are the objects that a Watched shows in place of the cluster's.
type assumptions[T Object] struct {
	mu      sync.RWMutex
	objects map[types.NamespacedName]T
}

// Assume makes Get and List show an object, whatever the cluster has. No listener is told.
func (w *Watched[T]) Assume(object T) {
	a := &w.assumed
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.objects == nil {
		a.objects = map[types.NamespacedName]T{}
	}
	a.objects[types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}] = object
}

func (a *assumptions[T]) get(key types.NamespacedName) (T, bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	object, found := a.objects[key]
	return object, found
}

// over puts the assumed objects in the place of the stored ones.
func (a *assumptions[T]) over(stored []T) []T {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if len(a.objects) == 0 {
		return stored
	}
	stored = slices.DeleteFunc(stored, func(object T) bool {
		_, assumed := a.objects[types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}]
		return assumed
	})
	return slices.AppendSeq(stored, maps.Values(a.objects))
}

// unused names the given ConfigMaps and Secrets that the namespace has itself.
func (s *setup) unused() (names []string) {
	for _, configMap := range s.given.ConfigMaps {
		if s.stored(s.configMaps, configMap.Name) != nil {
			names = append(names, "ConfigMap "+configMap.Name)
		}
	}
	for _, secret := range s.given.Secrets {
		if s.stored(s.secrets, secret.Name) != nil {
			names = append(names, "Secret "+secret.Name)
		}
	}
	return names
}
