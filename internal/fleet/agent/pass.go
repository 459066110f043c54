package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/settings"
)

// writeTime bounds the requests for one object.
const writeTime = 30 * time.Second

var errRestore = errors.New("etcd has been restored, and nothing is stored until the guard has its findings")

// pass is one round of writes. Its methods may run side by side.
type pass struct {
	*world
	plane *control.Plane
	// fence is called before each write. It fails if the world may be from before a restore.
	fence func() error

	mu sync.Mutex
	// failure is the first error that a later pass may not have.
	failure error
}

// begin starts a pass. The caller holds a.writing.
func (a *Apps) begin(ctx context.Context, given assignment) (*pass, error) {
	p := &pass{world: a.look(given), plane: a.Plane}
	if p.hold != nil && p.hold.Pending != "" {
		return nil, errRestore
	}
	hold, began := p.hold, time.Now()
	p.fence = sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(ctx, writeTime)
		defer cancel()
		if err := a.Plane.Confirm(ctx, began); err != nil {
			return fmt.Errorf("ask etcd whether it has been restored: %w", err)
		}
		if now := a.Plane.RestoreHold(); now != nil && (hold == nil || now.ID != hold.ID || now.Pending != "") {
			return errRestore
		}
		return nil
	})
	if a.nameless == nil && (len(given.Projects) > 0 || len(p.hubProjects()) > 0) {
		nameless, err := dropsNames(ctx, a.Plane)
		if err != nil {
			return nil, err
		}
		a.nameless = &nameless
	}
	p.nameless = a.nameless != nil && *a.nameless
	return p, nil
}

// dropsNames finds out by a dry run whether the cluster's CRD is too old for the names of cluster-scoped objects.
func dropsNames(ctx context.Context, plane *control.Plane) (bool, error) {
	probe := &argo.AppProject{
		ObjectMeta: metav1.ObjectMeta{GenerateName: localName("")},
		Spec:       argo.AppProjectSpec{ClusterResourceBlacklist: []argo.ClusterResourceRestrictionItem{{Kind: "Namespace", Name: plane.Namespace}}},
	}
	var stored argo.AppProject
	err := plane.Argo.Post().Namespace(plane.Namespace).Resource("appprojects").Param("dryRun", metav1.DryRunAll).Timeout(writeTime).Body(probe).Do(ctx).Into(&stored)
	switch {
	case err == nil:
		return !hasNames(&stored.Spec), nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		// The real write will tell.
		return false, nil
	}
	return false, fmt.Errorf("try an AppProject: %w", err)
}

// failed remembers an error that is no refusal, and returns it with what it was about.
func (p *pass) failed(what string, err error) error {
	if err == nil || errors.As(err, &refusal{}) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	err = fmt.Errorf("store %s: %w", what, err)
	p.failure = cmp.Or(p.failure, err)
	return err
}

// keep makes an object as edit wants it, at no cost if the view has it so. seen is nil if the view lacks it. blank is then
// created, unless that is nil too. edit is called again on each object that is read afresh.
func keep[T control.Object](ctx context.Context, p *pass, store control.Store[T], kind string, seen, blank T, edit func(T) error) (stored T, err error) {
	var none T
	draft := cmp.Or(seen, blank).DeepCopyObject().(T)
	if err := edit(draft); err != nil || seen != none && equality.Semantic.DeepEqual(seen, draft) {
		return seen, err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTime)
	defer cancel()
	if err = p.fence(); err == nil && seen == none {
		stored, err = store.Create(ctx, draft)
	}
	if err == nil && seen != none || apierrors.IsAlreadyExists(err) {
		stored, err = store.Change(ctx, types.NamespacedName{Name: draft.GetName()}, edit)
	}
	return stored, p.failed(kind+" "+draft.GetName(), err)
}

// remove deletes the very object that the view has.
func remove[T control.Object](ctx context.Context, p *pass, store control.Store[T], kind string, object T) error {
	ctx, cancel := context.WithTimeout(ctx, writeTime)
	defer cancel()
	err := p.fence()
	if err == nil && object.GetDeletionTimestamp() == nil {
		err = store.Delete(ctx, object)
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return p.failed("the deletion of "+kind+" "+object.GetName(), err)
}

// keepProject is keep for a project, which must come back whole: with a field missing it could permit more.
func (p *pass) keepProject(ctx context.Context, name string, edit func(*argo.AppProject) error) error {
	var wanted string
	stored, err := keep(ctx, p, p.plane.Stores.Projects, "AppProject", p.projects[name], &argo.AppProject{ObjectMeta: metav1.ObjectMeta{Name: name}}, func(project *argo.AppProject) error {
		err := edit(project)
		wanted = wire.Digest(project.Spec)
		return err
	})
	if err == nil && wire.Digest(stored.Spec) != wanted {
		return refuse("the agent's cluster has not stored all of the AppProject %s; its CRD may be older than the hub's", name)
	}
	return err
}

func (p *pass) hubProjects() (projects []*argo.AppProject) {
	for _, project := range p.projects {
		if made(project) {
			projects = append(projects, project)
		}
	}
	return projects
}

// hubSecrets returns the credentials that the agent has stored for the hub.
func (p *pass) hubSecrets() (secrets []*corev1.Secret) {
	for _, name := range p.config.Repositories.Secrets(settings.RepositorySecret) {
		if secret := p.plane.WholeSecret(name); secret != nil && made(secret) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}
