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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/settings"
)

// listPatience is how long the first lists of the control plane may take.
const listPatience = time.Minute

// Check reads a control namespace. An error means that there is no report; what is wrong with single apps or settings is in the report.
func Check(ctx context.Context, config *rest.Config, namespace string, sources *pipeline.Sources) (*Report, error) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })
	log := slog.New(slog.DiscardHandler)
	plane, err := control.New(config, namespace, log)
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
	if report.CannotStart {
		return report.conclude(), nil
	}

	apps := application.New(plane, sources, log)
	defer apps.Close()
	ctx, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	group.Go(func() { plane.Run(ctx) })
	listing, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	if err := plane.Await(listing); err != nil {
		return nil, err
	}
	// In the wrong namespace there would be nothing to change either.
	if len(plane.Apps.List())+len(rivals) == 0 && !slices.ContainsFunc(configMaps.Items, func(c corev1.ConfigMap) bool { return c.Name == settings.ArgoCDConfigMap }) {
		return nil, fmt.Errorf("namespace %s has no Application, no %s and no controller of Argo CD; name another with --namespace", namespace, settings.ArgoCDConfigMap)
	}
	report.CreatesDefaultProject = plane.AssumeDefaultProject()

	var mu sync.Mutex
	apps.Inspect(ctx, func(in *application.Inspection) {
		app := reviewApp(in, namespace, rivals)
		mu.Lock()
		defer mu.Unlock()
		report.Apps = append(report.Apps, app)
	})
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("the check was interrupted: %w", err)
	}
	return report.conclude(), nil
}

// readOnly lets through reads and dry runs. Nothing in a check asks for more; this keeps it so.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Method != http.MethodDelete && request.URL.Query().Get("dryRun") == metav1.DryRunAll {
		return r.next.RoundTrip(request)
	}
	return nil, errors.New("a check writes nothing")
}
