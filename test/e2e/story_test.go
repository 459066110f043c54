package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
)

// story is one test's view of the world. In every text that it is given,
// _name_ stands for its name, _repo_ for its repository's URL and _control_ for its control namespace.
type story struct {
	*testing.T
	*stage
	// appName is the Application that the methods act on. At first it is the story's name.
	appName string
	repo    *gitserver.Repo
}

// stage is what a story shares with its siblings.
type stage struct {
	// name is also the destination namespace.
	name    string
	cluster *cluster
	control string
	// replicas are the Moors that should be running; ended are those that the story stopped.
	replicas, ended []*sandbox.Moor
	apps            []string
}

// begin starts a story that uses the shared Moor.
func begin(t *testing.T) *story {
	t.Helper()
	if *profile == namespaced {
		return beginAlone(t, "{installationID: ''}")
	}
	s := newStory(t)
	s.cluster, s.control, s.replicas = shared.cluster, sharedControlNamespace, slices.Clip(shared.replicas)
	s.open()
	return s
}

// beginAlone starts a story with a Moor of its own, which it may kill. settings is the data of its argocd-cm.
func beginAlone(t *testing.T, settings string) *story {
	t.Helper()
	s := newStory(t)
	s.cluster = shared.cluster
	s.install(settings)
	return s
}

// beginApart starts a story that may harm the cluster: it has an API server, with no controllers, and a Moor of its own.
func beginApart(t *testing.T) *story {
	t.Helper()
	s := newStory(t)
	own, err := startCluster(t.Context(), sandbox.Options{APIServerOnly: true, Audit: true})
	s.must(err)
	t.Cleanup(own.Stop)
	s.cluster = own
	s.install("{}")
	return s
}

// each runs a story for each case of a table.
func each[Case any](t *testing.T, cases map[string]Case, tell func(*story, Case)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { tell(begin(t), c) })
	}
}

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+`)

func newStory(t *testing.T) *story {
	t.Helper()
	if testing.Short() {
		t.Skip("end-to-end tests do not run with -short")
	}
	t.Parallel()
	shared.sources.Do(dependOnMoor)
	// Only initials are kept, so that no message passes a check just by naming the app.
	var initials strings.Builder
	for _, word := range wordPattern.FindAllString(t.Name(), 10) {
		initials.WriteByte(word[0])
	}
	name := fmt.Sprintf("s%04d-%s", shared.stories.Add(1), strings.ToLower(initials.String()))
	s := &story{T: t, stage: &stage{name: name}, appName: name}
	s.repo = s.newRepo("")
	return s
}

func (s *story) newRepo(suffix string) *gitserver.Repo {
	s.Helper()
	repo, err := shared.git.Repo(s.name + suffix)
	s.must(err)
	return repo
}

func (s *story) install(settings string) {
	s.Helper()
	s.prepare()
	s.add(thing("v1", "ConfigMap", "argocd-cm", "data: {installationID: _name_}", "data: "+settings,
		"metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd}}"))
	s.open()
	s.addReplica()
}

// prepare gives the story a control namespace of its own.
func (s *story) prepare(patches ...string) {
	s.Helper()
	s.control = s.name + "-control"
	s.add(thing("v1", "Namespace", s.control, patches...))
	s.Cleanup(func() {
		for _, moor := range append(s.ended, s.replicas...) {
			moor.Kill()
			if err := checkLog(moor.Log()); err != nil {
				s.Error(err)
			}
		}
	})
}

func (s *story) open() {
	s.Helper()
	s.add(thing("v1", "Namespace", s.name))
	s.Cleanup(func() {
		if s.Failed() {
			s.report()
		}
		s.dropApps()
	})
}

// sibling returns the same story acting on another Application, named with a suffix.
func (s *story) sibling(suffix string) *story {
	other := *s
	other.appName = s.name + "-" + suffix
	s.apps = append(s.apps, other.appName)
	return &other
}

func (s *story) addReplica(flags ...string) *sandbox.Moor {
	s.Helper()
	moor := s.startMoor(shared.binary, flags...)
	s.replicas = append(s.replicas, moor)
	return moor
}

// restart kills the story's own Moor, calls meanwhile and starts Moor again.
func (s *story) restart(meanwhile ...func()) {
	s.Helper()
	if s.control == sharedControlNamespace {
		s.Fatal("only a story with a Moor of its own may restart it")
	}
	moor := s.replicas[0]
	moor.Kill()
	s.replicas, s.ended = nil, append(s.ended, moor)
	for _, act := range meanwhile {
		act()
	}
	s.must(moor.Start(s.Context()))
	s.replicas, s.ended = []*sandbox.Moor{moor}, s.ended[:len(s.ended)-1]
}

func (s *story) expand(text string) string {
	return strings.NewReplacer("_name_", s.name, "_repo_", s.repo.URL, "_control_", s.control).Replace(text)
}

func (s *story) encode(value any) []byte {
	s.Helper()
	data, err := json.Marshal(value)
	s.must(err)
	return []byte(s.expand(string(data)))
}

func (s *story) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *story) check(ok bool, format string, args ...any) {
	s.Helper()
	if !ok {
		s.Errorf(format, args...)
	}
}

// eventually waits until done returns true.
func (s *story) eventually(what string, done func() bool) {
	s.Helper()
	if !s.poll(done) {
		s.Fatalf("still not so: %s", s.expand(what))
	}
}

func (s *story) poll(done func() bool) bool {
	s.Helper()
	limit := time.After(*patience)
	for pause := 40 * time.Millisecond; !done(); pause = min(pause*3/2, 600*time.Millisecond) {
		for _, moor := range s.replicas {
			select {
			case <-moor.Done():
				s.Fatal("moor run has ended")
			default:
			}
		}
		select {
		case <-limit:
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func (s *story) log() string {
	var all strings.Builder
	for _, moor := range append(s.ended, s.replicas...) {
		all.WriteString(moor.Log())
	}
	return all.String()
}

// report prints what is needed to understand a failure.
func (s *story) report() {
	for _, name := range append([]string{s.name}, s.apps...) {
		app, err := s.resource("Application", "").Get(context.Background(), name, metav1.GetOptions{})
		if err != nil {
			s.Logf("Application %s: %v", name, err)
			continue
		}
		app.SetManagedFields(nil)
		text, _ := yaml.Marshal(app.Object)
		s.Logf("Application %s:\n%.6000s", name, text)
	}
	s.Logf("Moor's writes: %.3000s", strings.Join(s.writes(), ", "))
	var lines []string
	for line := range strings.Lines(s.log()) {
		if s.control != sharedControlNamespace || strings.Contains(line, s.name) {
			lines = append(lines, line)
		}
	}
	s.Logf("Moor's log:\n%s", strings.Join(lines[max(0, len(lines)-40):], ""))
}

// dropApps takes the story's apps off Moor's hands. Their objects stay until the sandbox stops.
func (s *story) dropApps() {
	ctx, apps := context.Background(), s.resource("Application", "")
	for _, name := range append([]string{s.name}, s.apps...) {
		_, _ = apps.Patch(ctx, name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
		_ = apps.Delete(ctx, name, metav1.DeleteOptions{})
	}
}
