package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source/helm"
)

// errorPatience lets the controller see a project that is as new as its app.
const errorPatience = 5 * time.Second

// smokeTest is an app, in a project of its own that allows nothing else. It deploys one ConfigMap to the control namespace.
// All three have one random name, and a label with it.
type smokeTest struct {
	*Exam
	key types.NamespacedName
}

// smoke takes the earlier checks, since some of them settle that nothing would be synced.
func (e *Exam) smoke(ctx context.Context, earlier []Check) []Check {
	s := smokeTest{e, types.NamespacedName{Namespace: e.options.Namespace, Name: "moor-smoke-" + strings.ToLower(rand.Text()[:12])}}
	c := Check{Name: "smoke", Subject: "app " + s.key.Name}
	for _, other := range earlier {
		if other.Status == Failed && slices.Contains([]string{"api-server", "namespace", "leader", "argo-cd", "restore"}, other.Name) {
			return []Check{c.with(Skipped, "nothing was created, since the check "+other.Name+" has failed", remedy{})}
		}
	}
	began := time.Now()
	err := s.sync(ctx)
	took := time.Since(began).Round(10 * time.Millisecond)
	// Ctrl-C must not leave anything behind.
	unaided, leftover := s.remove(context.WithoutCancel(ctx))
	if err == nil && !unaided && leftover == nil {
		err = errors.New("it became Healthy, but the controller did not delete it in time; moor doctor has")
	}
	found := []Check{c.passes(fmt.Sprintf("Synced and Healthy after %s", took))}
	switch {
	case apierrors.IsForbidden(err):
		found[0] = e.unread(c, err, Failed)
	case err != nil && ctx.Err() != nil:
		found[0] = c.with(Failed, "it was interrupted", remedy{"To try again:", e.again("--smoke")})
	case err != nil:
		found[0] = c.with(Failed, err.Error(), remedy{"Mend that, and try again. This shows what Moor did with the app:", e.kubectl("get", "events", "--field-selector=involvedObject.name="+s.key.Name)})
	}
	if leftover != nil {
		found = append(found, c.with(Failed, "it could not be removed: "+leftover.Error(), e.removal(s.key.Name)))
	}
	return found
}

func (s smokeTest) objects() (*argo.AppProject, *argo.Application) {
	meta := metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.key.Name, Labels: map[string]string{helm.SmokeLabel: s.key.Name}}
	destination := argo.ApplicationDestination{Server: argo.KubernetesInternalAPIServerAddr, Namespace: s.key.Namespace}
	project := &argo.AppProject{ObjectMeta: meta, Spec: argo.AppProjectSpec{
		Description: "Made by moor doctor --smoke", SourceRepos: []string{helm.BuiltIn}, Destinations: []argo.ApplicationDestination{destination},
		NamespaceResourceWhitelist: []metav1.GroupKind{{Kind: manifest.ConfigMapKind.Kind}},
	}}
	meta.Finalizers = []string{argo.BackgroundPropagationPolicyFinalizer}
	return project, &argo.Application{ObjectMeta: meta, Spec: argo.ApplicationSpec{
		Project: s.key.Name, Destination: destination,
		Source:     &argo.ApplicationSource{RepoURL: helm.BuiltIn, Chart: helm.SmokeChart, TargetRevision: helm.SmokeVersion},
		SyncPolicy: &argo.SyncPolicy{Automated: &argo.SyncPolicyAutomated{}, Retry: &argo.RetryStrategy{}},
	}}
}

// sync creates the objects, and returns when the app is Healthy or will not be.
func (s smokeTest) sync(ctx context.Context) error {
	project, app := s.objects()
	// A write that was cut off might arrive after the removal.
	writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*s.options.Timeout)
	defer cancel()
	if _, err := s.plane.Stores.Projects.Create(writing, project); err != nil {
		return fmt.Errorf("create its project: %w", err)
	}
	if _, err := s.plane.Stores.Apps.Create(writing, app); err != nil {
		return fmt.Errorf("create it: %w", err)
	}
	state, wellAt := "the controller has not looked at it", time.Now()
	err := wait.PollUntilContextTimeout(ctx, pollPause, s.options.SmokeTimeout, false, func(ctx context.Context) (bool, error) {
		app, err := s.plane.Stores.Apps.Get(ctx, s.key)
		if err != nil {
			return false, err
		}
		status, operation := app.Status, cmp.Or(app.Status.OperationState, &argo.OperationState{})
		if status.Sync.Status != "" {
			state = strings.TrimSuffix(fmt.Sprintf("it is %s and %s; %s", status.Sync.Status, status.Health.Status, operation.Message), "; ")
		}
		ailing := false
		for _, condition := range status.Conditions {
			state, ailing = state+"; "+condition.Type+": "+condition.Message, ailing || strings.HasSuffix(condition.Type, "Error")
		}
		if !ailing {
			wellAt = time.Now()
		}
		if operation.Phase.Completed() && !operation.Phase.Successful() || time.Since(wellAt) > errorPatience {
			return false, errors.New(state)
		}
		return operation.Phase.Successful() && status.Sync.Status == argo.SyncStatusCodeSynced && status.Health.Status == argo.HealthStatusHealthy, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("after %s, %s", s.options.SmokeTimeout, state)
	}
	return err
}

// remove has the controller delete the app with its ConfigMap, and does what that leaves undone. unaided says that it left nothing.
func (s smokeTest) remove(ctx context.Context) (unaided bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*s.options.Timeout)
	defer cancel()
	stores := s.plane.Stores
	found, err := discard(ctx, stores.Apps, s.key)
	if err != nil {
		return false, err
	}
	unaided = !found || wait.PollUntilContextTimeout(ctx, pollPause, s.options.Timeout, false, func(ctx context.Context) (bool, error) {
		_, err := stores.Apps.Get(ctx, s.key)
		return apierrors.IsNotFound(err), nil
	}) == nil
	if !unaided {
		if _, err := stores.Apps.Change(ctx, s.key, func(app *argo.Application) error {
			if ofSmokeTest(app) {
				app.Finalizers = slices.DeleteFunc(app.Finalizers, func(name string) bool { return name == argo.BackgroundPropagationPolicyFinalizer })
			}
			return nil
		}); err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
	}
	left, configMapErr := discard(ctx, stores.ConfigMaps, s.key)
	_, err = discard(ctx, stores.Projects, s.key)
	return unaided && !left, cmp.Or(configMapErr, err)
}

func ofSmokeTest(object metav1.Object) bool {
	return object.GetLabels()[helm.SmokeLabel] == object.GetName()
}

// discard deletes an object if it is there and is the test's own. The deletion names its UID.
func discard[T control.Object](ctx context.Context, store control.Store[T], key types.NamespacedName) (found bool, err error) {
	object, err := store.Get(ctx, key)
	if err == nil && ofSmokeTest(object) {
		found, err = true, store.Delete(ctx, object)
	}
	if apierrors.IsNotFound(err) {
		return found, nil
	}
	return found, err
}

func (e *Exam) removal(name string) remedy {
	return remedy{
		"While Moor runs, this removes it with its ConfigMap:",
		e.kubectl("delete", "applications.argoproj.io", name, "--ignore-not-found") + " && " + e.kubectl("delete", "appprojects.argoproj.io", name, "--ignore-not-found"),
	}
}

// smokeLeftovers finds the tests of a doctor that was killed. They are not this one's to delete.
func (e *Exam) smokeLeftovers(ctx context.Context, c Check) (found []Check) {
	// The project is the first to come and the last to go. If none can be listed, other checks say why.
	projects, _ := list[argo.AppProject](ctx, e.plane.Argo.Get().Namespace(e.options.Namespace).Resource("appprojects").Param("labelSelector", helm.SmokeLabel))
	for _, project := range projects {
		c.Subject = "app " + project.Name
		found = append(found, c.with(Warning, "it is left from another smoke test, unless that is still running", e.removal(project.Name)))
	}
	return found
}
