// Package migrate says what would happen if Moor took over from an Argo CD. It
// asks Moor's own controllers, over a connection that cannot store anything.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/settings"
)

const (
	// listPatience is how long the first lists of the control plane may take.
	listPatience = time.Minute
	parallelSets = 8
)

var errSetDeleting = errors.New("it is being deleted. Let that finish first")

// Check reads a control namespace. An error means that there is no report; what is wrong with single apps or settings is in the report.
func Check(ctx context.Context, config *rest.Config, namespace string, sources *pipeline.Sources) (*Report, error) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })
	plane, err := control.New(config, namespace, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	if err := plane.Check(ctx); err != nil {
		return nil, fmt.Errorf("no Argo CD to check: %w", err)
	}
	rivals, err := controller.Rivals(ctx, config, namespace)
	if err != nil {
		return nil, err
	}
	var configMaps corev1.ConfigMapList
	var secrets corev1.SecretList
	if err := cmp.Or(
		plane.Core.Get().Namespace(namespace).Resource("configmaps").Do(ctx).Into(&configMaps),
		plane.Core.Get().Namespace(namespace).Resource("secrets").Do(ctx).Into(&secrets),
	); err != nil {
		return nil, fmt.Errorf("read the settings in namespace %s: %w", namespace, err)
	}
	report := &Report{Namespace: namespace, Apps: []App{}, ApplicationSets: []ApplicationSet{}}
	if running := slices.DeleteFunc(slices.Clone(rivals), func(r controller.Rival) bool { return r.Ready == 0 }); len(running) > 0 {
		report.StopArgoCD = controller.ScaleDown(namespace, running)
	}
	report.Settings, report.CannotStart = reviewSettings(configMaps.Items, secrets.Items, rivals)
	if !report.CannotStart {
		if err := report.inspect(ctx, plane, sources, rivals); err != nil {
			return nil, err
		}
	}
	// In the wrong namespace there would be nothing to change either.
	if len(report.Apps)+len(report.ApplicationSets)+len(report.Settings)+len(rivals) == 0 &&
		!slices.ContainsFunc(configMaps.Items, func(c corev1.ConfigMap) bool { return c.Name == settings.ArgoCDConfigMap }) {
		return nil, fmt.Errorf("namespace %s has no Application, no %s and no controller of Argo CD; name another with --namespace", namespace, settings.ArgoCDConfigMap)
	}
	return report.conclude(), nil
}

// inspect runs the plane for as long as it takes to add the apps and the sets.
func (r *Report) inspect(ctx context.Context, plane *control.Plane, sources *pipeline.Sources, rivals []controller.Rival) error {
	apps := application.New(plane, sources, slog.New(slog.DiscardHandler))
	sets := control.NewWatched(plane, plane.Argo, "applicationsets", &argo.ApplicationSet{}, control.WatchOptions{
		Namespaces: func(s *settings.Settings) settings.Namespaces { return s.ApplicationSets.Namespaces }, Optional: true,
	})
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { plane.Run(ctx) })
	listing, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	if err := plane.Await(listing); err != nil {
		return err
	}
	r.CreatesDefaultProject = plane.AssumeDefaultProject()

	var mu sync.Mutex
	apps.Inspect(ctx, func(in *application.Inspection) {
		app := reviewApp(in, plane.Namespace, rivals)
		mu.Lock()
		defer mu.Unlock()
		r.Apps = append(r.Apps, app)
	})
	stored := sets.List()
	r.ApplicationSets = make([]ApplicationSet, len(stored))
	var group errgroup.Group
	group.SetLimit(parallelSets)
	for i, set := range stored {
		group.Go(func() error {
			changes, err := applicationset.Changes{}, errSetDeleting
			if set.DeletionTimestamp == nil {
				changes, err = applicationset.Preview(ctx, plane, sources, set)
			}
			r.ApplicationSets[i] = reviewSet(set, changes, err, plane.Current().Settings.ApplicationSets.DryRun)
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return fmt.Errorf("the check was interrupted: %w", err)
	}
	return nil
}

// readOnly lets through reads and dry runs. Nothing in a check asks for more; this keeps it so.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Method != http.MethodDelete && request.URL.Query().Get("dryRun") == metav1.DryRunAll {
		return r.next.RoundTrip(request)
	}
	return nil, errors.New("a check writes nothing")
}
