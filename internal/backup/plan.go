package backup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

const (
	parallelRequests = 8
	// unborn stands in a preview for the UID of an object that is yet to be created.
	unborn types.UID = "00000000-0000-0000-0000-000000000000"
)

// Options say what is restored, and where to.
type Options struct {
	// Namespace is the control namespace. If empty it is the backup's, or argocd for an export.
	Namespace string
	// Only and Skip pick objects, each as KIND, KIND/NAME or KIND/NAMESPACE/NAME.
	Only, Skip []string
}

// Restore is a backup that has been compared with a cluster.
type Restore struct {
	Preview
	// Held is how many apps and sets Run has held.
	Held int

	store store
	// missing are the namespaces to create.
	missing []string
	steps   []*step

	mu    sync.Mutex
	known map[manifest.Key]sighting
}

// step is a draft, with what is to be done about it.
type step struct {
	draft *draft
	item  Item
}

// Plan finds out what restoring a backup would do. Each change is tried in a dry run, if its namespace exists. Nothing is stored.
func Plan(ctx context.Context, config *rest.Config, b *Backup, options Options) (*Restore, error) {
	to := target{namespace: cmp.Or(options.Namespace, b.Namespace, "argocd"), now: time.Now()}
	s, err := newStore(config, to.namespace)
	if err != nil {
		return nil, err
	}
	if to.cluster, _, err = s.namespace(ctx, metav1.NamespaceSystem); err != nil {
		return nil, err
	}
	all, err := b.drafts(to)
	if err != nil {
		return nil, err
	}
	picked, err := newSelection(options.Only, options.Skip, all)
	if err != nil {
		return nil, err
	}
	r := &Restore{Preview: Preview{From: b.Origin, Namespace: to.namespace, Items: []Item{}}, store: s, known: map[manifest.Key]sighting{}}
	for _, d := range all {
		if d.state == nil && picked.has(d.Key) || d.state != nil && picked.has(d.Key, d.state.of) {
			r.steps = append(r.steps, &step{draft: d})
		}
	}
	if err := r.checkCluster(ctx, config); err != nil {
		return nil, err
	}
	present, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.inTurn(ctx, r.try); err != nil {
		return nil, err
	}
	r.conclude(all, present, picked)
	return r, nil
}

// survey returns the state that the cluster has, with the apps and sets that Moor will see only by the restored settings.
// It notes that in the place of all that was known.
func (r *Restore) survey(ctx context.Context) ([]*manifest.Object, error) {
	objects, _, err := r.store.collect(ctx)
	if err != nil {
		return nil, err
	}
	before, after := reachOf(objects, r.Namespace), reachOf(r.restored(), r.Namespace)
	for _, k := range []*kind{apps, sets} {
		if !after.leavesHome(k) {
			continue
		}
		more, err := r.store.listWithin(ctx, k, after, func(u *unstructured.Unstructured) bool {
			return after.covers(k, u.GetNamespace()) && !before.covers(k, u.GetNamespace())
		})
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	clear(r.known)
	for _, o := range objects {
		r.note(o.Key, open(o))
	}
	return objects, nil
}

// restored returns the objects that are picked.
func (r *Restore) restored() (objects []*manifest.Object) {
	for _, s := range r.steps {
		objects = append(objects, s.draft.Object)
	}
	return objects
}

// checkCluster says why the cluster cannot take the backup, and notes the namespaces that it lacks.
func (r *Restore) checkCluster(ctx context.Context, config *rest.Config) error {
	needed, namespaces := map[*kind]bool{projects: true, apps: true}, []string{r.Namespace}
	for _, s := range r.steps {
		needed[kindOf(s.draft.Key)], namespaces = true, append(namespaces, s.draft.Namespace)
	}
	for _, k := range kinds {
		if k == agents && !needed[k] {
			continue
		}
		if served, err := r.store.serves(ctx, k); err != nil {
			return err
		} else if needed[k] && !served {
			return fmt.Errorf("the cluster has no CRD %s.%s; install it with: %s", k.resource, k.Group, control.InstallCRDs)
		}
	}
	slices.Sort(namespaces)
	for _, name := range slices.Compact(namespaces) {
		if _, exists, err := r.store.namespace(ctx, name); err != nil {
			return err
		} else if !exists {
			r.missing = append(r.missing, name)
		}
	}
	rivals, err := controller.Rivals(ctx, config, r.Namespace)
	if rivals = slices.DeleteFunc(rivals, func(r controller.Rival) bool { return r.Replicas+r.Ready == 0 }); len(rivals) > 0 {
		return fmt.Errorf("namespace %s has a running Argo CD, which heeds no hold and would sync what is restored at once; stop it with: %s",
			r.Namespace, controller.ScaleDown(r.Namespace, rivals))
	}
	return err
}

// inTurn takes the steps kind by kind, so that each knows of its owners, and stops at the first failure.
func (r *Restore) inTurn(ctx context.Context, take func(context.Context, *step) error) error {
	for _, k := range kinds {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelRequests)
		for _, s := range r.steps {
			if k.has(s.draft.Key) {
				group.Go(func() error {
					// A running Moor writes the status of the same objects.
					patience := wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}
					return retry.OnError(patience, raced, func() error { return take(ctx, s) })
				})
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func raced(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func going(u *unstructured.Unstructured) bool { return u != nil && u.GetDeletionTimestamp() != nil }

// note records what the cluster has under a key. An object that is being deleted must own nothing, or it takes that along.
func (r *Restore) note(key manifest.Key, u *unstructured.Unstructured) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if delete(r.known, key); u != nil && !going(u) {
		r.known[key] = sight(u)
	}
}

func (r *Restore) sighted(key manifest.Key) sighting {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[key]
}

// try decides on a step.
func (r *Restore) try(ctx context.Context, s *step) (err error) {
	d := s.draft
	s.item = Item{Key: d.placed(r.sighted), Action: Same}
	var live *unstructured.Unstructured
	untried := slices.Contains(r.missing, d.Namespace)
	if !untried {
		if live, err = r.store.get(ctx, s.item.Key); err != nil {
			return err
		}
	}
	if r.note(s.item.Key, live); going(live) {
		s.item.Action, s.item.Notes = Wait, []string{"is being deleted; restore again when it has gone"}
		return nil
	}
	next, err := d.onto(live, r.sighted)
	if err != nil || next == nil {
		return err
	}
	if live == nil {
		s.item.Action, s.item.Notes = Create, slices.Clone(d.notes)
		expected := next.DeepCopy()
		expected.SetUID(unborn)
		r.note(s.item.Key, expected)
	}
	if !untried && (live == nil || differ(live, next)) {
		var warnings []string
		if next, warnings, err = r.store.put(ctx, next, d.manager(r.From.exported(), live), true); refusal(err) {
			s.item.Action, s.item.Notes = Refused, []string{err.Error()}
			return nil
		} else if err != nil {
			return fmt.Errorf("try %s: %w", s.item.Key, err)
		}
		s.item.Notes = append(s.item.Notes, warnings...)
	}
	if live != nil {
		// The API server's answer has its defaults, and lacks the fields that its CRDs do not know.
		if s.item.Sets, s.item.Removes = differences(live, next); differ(live, next) {
			s.item.Action = Change
		} else if d.handedBack(live) != nil {
			s.item.Action, s.item.Sets = Change, []string{"metadata.managedFields"}
		}
	}
	return nil
}

func differ(before, after *unstructured.Unstructured) bool {
	set, removed := differences(before, after)
	return len(set)+len(removed) > 0
}

// refusal reports whether an error is about the object that was sent.
func refusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// conclude fills in the preview. all are the drafts, picked or not, and present is the state that the cluster has.
func (r *Restore) conclude(all []*draft, present []*manifest.Object, picked selection) {
	for _, name := range r.missing {
		r.Items = append(r.Items, Item{Key: manifest.Key{Kind: manifest.NamespaceKind.Kind, Name: name}, Action: Create})
	}
	for _, s := range r.steps {
		r.Items = append(r.Items, s.item)
	}
	inBackup := map[manifest.Key]bool{}
	for _, d := range all {
		inBackup[d.placed(r.sighted)] = true
	}
	for _, o := range present {
		// States come and go with what Moor does.
		if !inBackup[o.Key] && !states.has(o.Key) && picked.has(o.Key) {
			r.Items = append(r.Items, Item{Key: o.Key, Action: Leave, Notes: []string{"is not in the backup"}})
		}
	}
	if r.From.exported() {
		r.Warnings = append(r.Warnings, "an export has neither "+settings.ParamsConfigMap+", the settings of notifications, GPG keys nor Secrets "+
			"that are only referred to; bring those over yourself")
	}
	if slices.ContainsFunc(r.Items, func(item Item) bool {
		return item.Key == secrets.key(r.Namespace, settings.HubSecret) && slices.Contains(item.Sets, "data."+settings.HubSecretKey)
	}) {
		r.Warnings = append(r.Warnings, "the hub gets the key of the backup, so each agent that has enrolled with its present key needs a new token")
	}
	restored := r.restored()
	reach := reachOf(slices.Concat(restored, present), r.Namespace)
	for _, o := range restored {
		if key := map[*kind]string{apps: appNamespacesKey, sets: setNamespacesKey}[kindOf(o.Key)]; key != "" && !reach.covers(kindOf(o.Key), o.Namespace) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("Moor passes over the %ss of namespace %s until %s in %s names it", o.Kind, o.Namespace, key, settings.ParamsConfigMap))
		}
	}
	r.Warnings = slices.Compact(r.Warnings)
}
