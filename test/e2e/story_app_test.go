package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/gitserver"
)

// Pieces of an Application's spec. Without any, an app syncs, prunes and heals by itself.
const (
	manual     = "syncPolicy: {automated: null}"
	noSelfHeal = "syncPolicy: {automated: {selfHeal: false}}"
	noPrune    = "syncPolicy: {automated: {prune: false}}"
	noRetry    = "syncPolicy: {retry: {limit: 0}}"
	ownProject = "project: _name_"
)

func syncOptions(list string) string { return "syncPolicy: {syncOptions: [" + list + "]}" }

func (s *story) ref() string { return "Application/" + s.appName }

// application returns the story's Application, with pieces of YAML merged into its spec.
func (s *story) application(spec ...string) object {
	s.needsScopeFor(strings.Join(spec, "\n"))
	merged := object(parse(`
project: default
source: {repoURL: '` + s.repo.URL + `', path: app, targetRevision: main}
destination: {server: 'https://kubernetes.default.svc', namespace: _name_}
syncPolicy: {automated: {prune: true, selfHeal: true}}`)).with(spec...)
	return merge(thing("argoproj.io/v1alpha1", "Application", s.appName, "metadata: {namespace: _control_}"),
		map[string]any{"spec": map[string]any(merged)})
}

func (s *story) create(spec ...string) {
	s.Helper()
	// A pod is refused until its namespace has this account.
	if s.cluster == shared.cluster {
		s.appears("ServiceAccount/default")
	}
	s.add(s.application(spec...))
}

// change edits the Application's spec and waits until Moor has looked at it.
func (s *story) change(spec string) {
	s.Helper()
	s.edit(s.ref(), "spec: {"+spec+"}")
	s.refresh()
}

func (s *story) commit(tree files) string {
	s.Helper()
	return s.commitTo(s.repo, "main", tree)
}

func (s *story) commitTo(repo *gitserver.Repo, branch string, tree files) string {
	s.Helper()
	texts := gitserver.Files{}
	for path, content := range tree {
		text, ok := content.(string)
		if !ok {
			data, err := yaml.Marshal(content)
			s.must(err)
			text = string(data)
		}
		s.needsScopeFor(text)
		texts[s.expand(path)] = s.expand(text)
	}
	sha, err := repo.CommitTo(branch, texts)
	s.must(err)
	return sha
}

func (s *story) git(args ...string) {
	s.Helper()
	_, err := s.repo.Git(args...)
	s.must(err)
}

// deploy commits, creates the Application and waits until it is synced.
func (s *story) deploy(tree files, spec ...string) string {
	s.Helper()
	sha := s.commit(tree)
	s.create(spec...)
	s.synced(sha)
	return sha
}

// propose commits, creates the Application and waits until Moor has looked at it.
func (s *story) propose(tree files, spec ...string) string {
	s.Helper()
	sha := s.commit(tree)
	s.create(spec...)
	s.refresh()
	return sha
}

// push commits and waits until Moor has looked at the commit.
func (s *story) push(tree files) string {
	s.Helper()
	sha := s.commit(tree)
	s.refresh()
	return sha
}

// ship commits and waits until the commit is synced.
func (s *story) ship(tree files) string {
	s.Helper()
	sha := s.push(tree)
	s.synced(sha)
	return sha
}

// app returns the Application as it is now, or an empty one.
func (s *story) app() *argo.Application {
	s.Helper()
	var app argo.Application
	if live := s.live(s.ref()); live != nil {
		s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &app))
	}
	return &app
}

// until waits for a state of the Application, and returns it in that state.
func (s *story) until(what string, done func(*argo.Application) bool) (app *argo.Application) {
	s.Helper()
	s.eventually(s.appName+": "+what, func() bool {
		app = s.app()
		return done(app)
	})
	return app
}

// refresh is the barrier that makes it possible to check that something did not
// happen. Moor removes the annotation in the write that holds the resulting
// status and that starts an automatic sync, if one is due. It reads Git afresh,
// but takes live objects, projects and settings from watches, which may lag.
func (s *story) refresh() *argo.Application {
	s.Helper()
	return s.refreshAs("normal")
}

func (s *story) refreshAs(kind string) *argo.Application {
	s.Helper()
	s.edit(s.ref(), fmt.Sprintf("metadata: {annotations: {%s: %s}}", argo.AnnotationKeyRefresh, kind))
	return s.until("the refresh is done", func(app *argo.Application) bool { return app.Annotations[argo.AnnotationKeyRefresh] == "" })
}

// settle waits until Moor, looking afresh, finds nothing more to do.
func (s *story) settle() (app *argo.Application) {
	s.Helper()
	s.eventually(s.appName+" has settled", func() bool {
		app = s.refresh()
		return app.Operation == nil
	})
	return app
}

// synced waits until the app is Synced, at the commit if one is given, and no operation runs.
func (s *story) synced(sha ...string) *argo.Application {
	s.Helper()
	return s.until(fmt.Sprint("Synced ", sha), func(app *argo.Application) bool {
		sync := app.Status.Sync
		return sync.Status == argo.SyncStatusCodeSynced && app.Operation == nil &&
			(len(sha) == 0 || sync.Revision == sha[0] || slices.Equal(sync.Revisions, sha))
	})
}

func (s *story) becomes(status argo.SyncStatusCode) *argo.Application {
	s.Helper()
	return s.until(string(status), func(app *argo.Application) bool { return app.Status.Sync.Status == status })
}

// settlesAs checks the sync status once Moor has nothing more to do.
func (s *story) settlesAs(want argo.SyncStatusCode) *argo.Application {
	s.Helper()
	app := s.settle()
	s.check(app.Status.Sync.Status == want, "%s settled as %s, want %s", s.appName, app.Status.Sync.Status, want)
	return app
}

func (s *story) health(want argo.HealthStatusCode) *argo.Application {
	s.Helper()
	return s.until(string(want), func(app *argo.Application) bool { return app.Status.Health.Status == want })
}

// rests checks that a Synced app stays so without a sync or a write, even when all is compared anew.
func (s *story) rests() {
	s.Helper()
	s.synced()
	before := len(s.writes())
	for _, kind := range []string{"normal", "hard"} {
		app := s.refreshAs(kind)
		s.check(app.Status.Sync.Status == argo.SyncStatusCodeSynced && app.Operation == nil, "a %s refresh found drift", kind)
	}
	further := s.writes()[before:]
	s.check(len(further) == 0, "Moor wrote to a Synced app: %q", further)
}

// startSync asks for a manual sync. The pieces of YAML are merged into the operation.
func (s *story) startSync(operation ...string) {
	s.Helper()
	merged := object(parse("{initiatedBy: {username: ada}, sync: {}}")).with(operation...)
	s.edit(s.ref(), "operation: "+string(s.encode(merged)))
}

// sync runs a manual sync that must succeed.
func (s *story) sync(operation ...string) *argo.OperationState {
	s.Helper()
	s.startSync(operation...)
	return s.succeeds()
}

func (s *story) finished() *argo.OperationState {
	s.Helper()
	return s.until("the operation has ended", func(app *argo.Application) bool {
		return app.Operation == nil && app.Status.OperationState != nil && app.Status.OperationState.Phase.Completed()
	}).Status.OperationState
}

func (s *story) succeeds() *argo.OperationState {
	s.Helper()
	state := s.finished()
	if !state.Phase.Successful() || state.SyncResult == nil {
		s.Fatalf("the operation ended as %s: %s", state.Phase, state.Message)
	}
	return state
}

func (s *story) fails() *argo.OperationState {
	s.Helper()
	state := s.finished()
	if state.Phase.Successful() {
		s.Fatal("the operation succeeded, but should have failed")
	}
	return state
}

// stillRuns checks that the operation goes on after Moor has looked afresh.
func (s *story) stillRuns() {
	s.Helper()
	app := s.refresh()
	s.check(app.Operation != nil && app.Status.OperationState != nil && app.Status.OperationState.Phase == argo.OperationRunning, "no operation is running")
}

// messages returns all that an app's conditions and last operation say.
func messages(app *argo.Application) string {
	var all []string
	for _, condition := range app.Status.Conditions {
		all = append(all, condition.Message)
	}
	if state := app.Status.OperationState; state != nil {
		all = append(all, state.Message)
		if state.SyncResult != nil {
			for _, result := range state.SyncResult.Resources {
				all = append(all, result.Message)
			}
		}
	}
	return strings.Join(all, "\n")
}

func (s *story) holdsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return !strings.Contains(strings.ToLower(text), strings.ToLower(s.expand(word)))
	})
}

// says waits until the app's messages hold all the words, in any case.
func (s *story) says(words ...string) {
	s.Helper()
	s.until(fmt.Sprintf("a message holds %q", words), func(app *argo.Application) bool { return s.holdsAll(messages(app), words) })
}

// reports waits for a condition of a type whose message holds all the words.
func (s *story) reports(condition string, words ...string) {
	s.Helper()
	s.until(fmt.Sprintf("a %s holds %q", condition, words), func(app *argo.Application) bool {
		return slices.ContainsFunc(app.Status.Conditions, func(c argo.ApplicationCondition) bool {
			return c.Type == condition && s.holdsAll(c.Message, words)
		})
	})
}

func (s *story) reportsNothing() {
	s.Helper()
	s.until("there is no condition", func(app *argo.Application) bool { return len(app.Status.Conditions) == 0 })
}

// listed returns a field of the entry for an object in status.resources.
func listed(name, field string) string {
	return fmt.Sprintf("{.status.resources[?(@.name==%q)].%s}", name, field)
}

// result returns a field of the entry for an object in the last operation's result.
func result(name, field string) string {
	return fmt.Sprintf("{.status.operationState.syncResult.resources[?(@.name==%q)].%s}", name, field)
}

func (s *story) awaitsApproval() {
	s.Helper()
	s.until("the operation waits for approval", func(app *argo.Application) bool {
		state := app.Status.OperationState
		return state != nil && state.Phase == argo.OperationRunning && strings.Contains(state.Message, "deletion-approved")
	})
}

const approvalAnnotation = "argocd.argoproj.io/deletion-approved"

// approve approves the deletions that wait. Times have whole seconds, so it may have to wait for the next.
func (s *story) approve() {
	s.Helper()
	earlier := s.app().Annotations[approvalAnnotation]
	s.eventually("the clock has moved on", func() bool { return time.Now().UTC().Format(time.RFC3339) != earlier })
	s.approveAt(time.Now())
}

func (s *story) approveAt(when time.Time) {
	s.Helper()
	s.edit(s.ref(), fmt.Sprintf("metadata: {annotations: {%s: %q}}", approvalAnnotation, when.UTC().Format(time.RFC3339)))
}

// cascade deletes the Application with its resources. The finalizer may be given a suffix such as "/background".
func (s *story) cascade(suffix ...string) {
	s.Helper()
	finalizers := slices.Concat(s.app().Finalizers, []string{argo.ResourcesFinalizerName + strings.Join(suffix, "")})
	s.edit(s.ref(), "metadata: {finalizers: "+string(s.encode(finalizers))+"}")
	s.remove(s.ref())
}

// events returns the app's Kubernetes Events, one on each line as "Type Reason: message".
func (s *story) events() string {
	s.Helper()
	var lines strings.Builder
	for _, event := range s.list("Event", metav1.ListOptions{FieldSelector: "involvedObject.kind=Application,involvedObject.name=" + s.appName}) {
		fmt.Fprintf(&lines, "%s %s: %s\n", event.Object["type"], event.Object["reason"], event.Object["message"])
	}
	return lines.String()
}

func (s *story) announces(words ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("an Event holds %q", words), func() bool {
		return slices.ContainsFunc(strings.Split(s.events(), "\n"), func(line string) bool { return s.holdsAll(line, words) })
	})
}
