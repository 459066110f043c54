package clusters

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

var errNoCluster = rpc.Errorf(rpc.InvalidArgument, "the request has no cluster")

func (s *service) create(ctx context.Context, c *api.Caller, q *rpc.ClusterCreateRequest) (*rpc.Cluster, error) {
	if q.Cluster == nil {
		return nil, errNoCluster
	}
	wanted := *q.Cluster
	if err := remotes.Require(c, access.Clusters, access.Create, wanted.Project, strings.TrimRight(wanted.Server, "/")); err != nil {
		return nil, err
	}
	if name := settings.AgentAt(wanted.Server); name != "" {
		return nil, errAgent(name)
	}
	secret, err := newSecret(wanted.Server)
	if err == nil {
		err = overlay(secret, wanted)
	}
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	fresh := parse(remotes.Parse(secret))
	old, _ := s.env.Plane.Current().Clusters.Find(fresh.Server, "", fresh.Project)
	switch {
	case fresh.Local() && !s.env.Plane.Current().Settings.InClusterEnabled:
		return nil, rpc.Errorf(rpc.InvalidArgument, "the cluster that Moor runs against is disabled by cluster.inClusterEnabled in argocd-cm")
	case old.Secret == "":
		return s.add(ctx, c, access.Create, old, secret)
	case covers(old, fresh) && bytes.Equal(secret.Data["shard"], s.env.Plane.Secret(old.Secret)["shard"]):
		return &s.describe(ctx, c, false, old)[0], nil
	case !q.Upsert:
		return nil, rpc.Errorf(rpc.InvalidArgument, "cluster %s exists and is different; use upsert to replace it", fresh.Server)
	case !may(c.May, access.Update, old):
		return nil, api.ErrDenied
	}
	return s.change(ctx, c, old, func(secret *corev1.Secret) error { return overlay(secret, wanted) })
}

// covers reports whether a stored cluster says all that a new one does.
func covers(old, fresh settings.Cluster) bool {
	within := func(part, whole map[string]string) bool {
		all := map[string]string{}
		maps.Copy(all, whole)
		maps.Copy(all, part)
		return maps.Equal(all, whole)
	}
	was, is := reply(old, nil), reply(fresh, nil)
	return old.Name == fresh.Name && old.Project == fresh.Project && old.Connection() == fresh.Connection() && old.Err == nil &&
		within(is.Labels, was.Labels) && within(is.Annotations, was.Annotations)
}

func (s *service) update(ctx context.Context, c *api.Caller, q *rpc.ClusterUpdateRequest) (*rpc.Cluster, error) {
	if q.Cluster == nil {
		return nil, errNoCluster
	}
	old, err := s.find(c, access.Update, &rpc.ClusterQuery{Server: q.Cluster.Server, Name: q.Cluster.Name, ID: q.ID})
	if err != nil {
		return nil, err
	}
	names := q.UpdatedFields
	if len(names) == 0 {
		if server := strings.TrimRight(q.Cluster.Server, "/"); server != "" && server != old.Server {
			return nil, rpc.Errorf(rpc.InvalidArgument, "the server of cluster %s cannot be changed; add a new cluster", old)
		}
		names = replacing(q.Cluster, reply(old, nil))
	}
	return s.change(ctx, c, old, func(secret *corev1.Secret) error { return write(secret, q.Cluster, names...) })
}

// replacing returns the fields that a whole cluster sets. A reply has no login, so one that is sent back keeps the stored config.
func replacing(given, shown *rpc.Cluster) []string {
	kept := map[string]bool{"config": reflect.DeepEqual(given.Config, shown.Config), "labels": given.Labels == nil, "annotations": given.Annotations == nil}
	return slices.DeleteFunc(slices.Clone(fields), func(name string) bool { return kept[name] })
}

func (s *service) invalidate(ctx context.Context, c *api.Caller, q *rpc.ClusterQuery) (*rpc.Cluster, error) {
	old, err := s.find(c, access.Update, q)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, c, old, func(secret *corev1.Secret) error {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, argo.AnnotationKeyRefresh, time.Now().UTC().Format(time.RFC3339Nano))
		return nil
	})
}

// delete removes only the Secret. Apps without a cluster are Unknown, and nothing of theirs is pruned.
func (s *service) delete(ctx context.Context, c *api.Caller, q *rpc.ClusterQuery) (*rpc.Empty, error) {
	old, err := s.find(c, access.Delete, q)
	if err != nil {
		return nil, err
	}
	if old.Secret == "" {
		return nil, rpc.Errorf(rpc.FailedPrecondition, `the local cluster has no Secret to remove; close it with cluster.inClusterEnabled: "false" in argocd-cm`)
	}
	if err := s.judge(c, access.Delete, old, settings.Cluster{}); err != nil {
		return nil, err
	}
	return &rpc.Empty{}, s.writer(c, old).Remove(ctx, old.Secret, func(now settings.Secret) bool { return same(parse(now), old) })
}

func same(a, b settings.Cluster) bool {
	return a.Secret == b.Secret && a.Server == b.Server && a.Project == b.Project
}

func (s *service) writer(c *api.Caller, cluster settings.Cluster) remotes.Writer {
	return remotes.Writer{Env: s.env, Caller: c, What: "cluster " + cluster.String()}
}

// add gives a Secret to a cluster that has none. before is zero, or the local cluster.
func (s *service) add(ctx context.Context, c *api.Caller, action string, before settings.Cluster, secret *corev1.Secret) (*rpc.Cluster, error) {
	after := parse(remotes.Parse(secret))
	if err := s.admit(ctx, c, action, before, after); err != nil {
		return nil, err
	}
	if err := s.writer(c, after).Create(ctx, secret); err != nil {
		return nil, err
	}
	return &s.describe(ctx, c, true, after)[0], nil
}

// change edits the Secret of a cluster that the caller may update, and judges the result.
func (s *service) change(ctx context.Context, c *api.Caller, old settings.Cluster, edit func(*corev1.Secret) error) (*rpc.Cluster, error) {
	if old.Secret == "" {
		secret, err := newSecret(old.Server)
		if err == nil {
			err = cmp.Or(overlay(secret, *reply(old, nil)), edit(secret))
		}
		if err != nil {
			return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
		}
		return s.add(ctx, c, access.Update, old, secret)
	}
	secret, err := s.writer(c, old).Change(ctx, old.Secret, func(secret *corev1.Secret) error {
		before := parse(remotes.Parse(secret.DeepCopy()))
		if !same(before, old) {
			return remotes.ErrChanged
		}
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		if err := edit(secret); err != nil {
			return rpc.Errorf(rpc.InvalidArgument, "%w", err)
		}
		return s.admit(ctx, c, access.Update, before, parse(remotes.Parse(secret)))
	})
	if err != nil {
		return nil, err
	}
	return &s.describe(ctx, c, true, parse(remotes.Parse(secret)))[0], nil
}

func (s *service) judge(c *api.Caller, action string, before, after settings.Cluster) error {
	others := slices.DeleteFunc(s.all(), func(other settings.Cluster) bool { return same(other, before) })
	return change{action, before, after, others, s.destinations()}.judge(c.May)
}

// admit says why a cluster may not be stored, or nil. A new login is tried last, since that may run a program.
func (s *service) admit(ctx context.Context, c *api.Caller, action string, before, after settings.Cluster) error {
	if err := cmp.Or(remotes.Require(c, access.Clusters, action, after.Project, after.Server), remotes.CheckProject(after.Project)); err != nil {
		return err
	}
	if after.Err != nil {
		return rpc.Errorf(rpc.InvalidArgument, "%w", after.Err)
	}
	if err := s.judge(c, action, before, after); err != nil {
		return err
	}
	if untried(c, after) || after.Server == before.Server && reflect.DeepEqual(after.Config, before.Config) {
		return nil
	}
	if _, err := s.probe(after).Run(ctx); err != nil {
		return rpc.Errorf(rpc.InvalidArgument, "cannot reach %s: %w", after.Server, err)
	}
	return nil
}
