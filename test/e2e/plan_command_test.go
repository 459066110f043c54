package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// generatedName matches the second in which a hook's name was made up.
var generatedName = regexp.MustCompile(`(sync-)\d{10}`)

// steadyRequest writes a request without what a digest leaves out, and what is known only once a hook exists.
func (s *story) steadyRequest(method, path string, body any, ofHook bool) string {
	s.Helper()
	var fields map[string]any
	s.must(json.Unmarshal(s.encode(body), &fields))
	manifest.RemoveField(fields, "metadata", "resourceVersion")
	manifest.RemoveField(fields, "metadata", "annotations", manifest.HookAttempt)
	manifest.RemoveField(fields, "preconditions", "resourceVersion")
	if ofHook {
		manifest.RemoveField(fields, "preconditions", "uid")
	}
	if method == http.MethodDelete {
		// The log has the options as the server decoded them.
		delete(fields, "apiVersion")
	}
	return generatedName.ReplaceAllString(method+" "+path+" "+string(s.encode(fields)), "${1}TIME")
}

func TestPlanPrintsTheRequestsThatApplySends(t *testing.T) {
	s := begin(t)
	s.appears("ServiceAccount/default")
	d := s.desk()
	d.write(files{"app.yaml": s.application()})
	frozen := configMap("frozen", "immutable: true").options("Force=true")
	s.commit(app(configMap("changed"), configMap("dropped"), configMap("same"), frozen, task("again").hook("PreSync")))
	d.moor(exitSame, "apply -f app.yaml --yes")
	s.commit(app(
		configMap("changed", "data: {k: new}").wave(1), frozen.with("data: {k: new}"), widgetCRD(anything), widget("w").wave(1), deployment("web").wave(-1),
		task("smoke").hook("PostSync").mark("hook-delete-policy", "HookSucceeded"), task("rescue").hook("SyncFail"),
		task("unnamed").with("metadata: {name: null, generateName: unnamed-}").hook("Sync"),
	).and(without("dropped")))

	steps := d.document(exitChanged, "plan -f app.yaml --out plan.json").Apps[0].Steps
	text := d.moor(exitChanged, "plan -f app.yaml --requests")
	before := len(s.commandWrites())
	d.moor(exitSame, "apply plan.json --yes", "PostSync hook Pod", "synced")
	s.goes("ConfigMap/dropped", "Pod/smoke")

	var sent []string
	for _, w := range s.commandWrites()[before:] {
		// A request that met a newer version of its object was refused, and made anew.
		if w.Code != http.StatusConflict {
			method := map[string]string{"create": http.MethodPost, "update": http.MethodPut, "patch": http.MethodPatch, "delete": http.MethodDelete}[w.Verb]
			sent = append(sent, s.steadyRequest(method, w.URI, w.Body, w.Resource == "pods"))
		}
	}
	var printed []string
	type span struct{ first, last int }
	turns, actions, cleanup := map[int]span{}, map[report.Action]bool{}, len(sent)
	unmatched := slices.Clone(sent)
	for _, step := range steps {
		actions[step.Action] = true
		for _, request := range step.Requests {
			s.check(strings.Contains(generatedName.ReplaceAllString(text, ""), generatedName.ReplaceAllString(request.Method+" "+request.Path, "")),
				"--requests lacks %s %s", request.Method, request.Path)
			if request.When == plan.OnFailure {
				continue
			}
			want := s.steadyRequest(request.Method, request.Path, request.Body, step.Hook)
			printed = append(printed, want)
			at := slices.Index(unmatched, want)
			turn, begun := turns[step.ID]
			switch {
			case at < 0:
				continue
			case request.When != plan.InTurn:
				cleanup = min(cleanup, at)
			case !begun:
				turns[step.ID] = span{at, at}
			default:
				s.check(at > turn.last, "sent too early: %s", want)
				turns[step.ID] = span{turn.first, at}
			}
			unmatched[at] = ""
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(printed)), slices.Sorted(slices.Values(sent))); diff != "" {
		t.Fatalf("the requests differ (-printed +sent):\n%s", diff)
	}
	s.check(actions[report.Create] && actions[report.Update] && actions[report.Recreate] && actions[report.Delete], "the plan has only %v", actions)
	for i, step := range steps {
		turn, ran := turns[step.ID]
		s.check(!ran || turn.last < cleanup, "hooks were cleaned up before %s", step.Key)
		for _, earlier := range steps[:i] {
			if needed := earlier.Phase != step.Phase || earlier.Wave != step.Wave || slices.Contains(step.Needs, earlier.ID); needed && ran {
				s.check(turns[earlier.ID].last < turn.first, "%s was written before %s", step.Key, earlier.Key)
			}
		}
	}
	d.moor(exitSame, "plan -f app.yaml")
}

func TestPlanShowsNoSecretInAnyFormat(t *testing.T) {
	s := begin(t)
	d := s.desk()
	login := func(name, password string) object { return secret(name, "stringData: {password: "+password+"}") }
	d.write(files{
		"app.yaml":   s.application(),
		"quote.rego": "package moor\n\nwarn contains sprintf(\"quoting %v and %v\", [step.before, step.after]) if some step in input.steps\n",
		"deny.rego":  "package moor\n\ndeny contains sprintf(\"refusing %v\", [input]) if input.kind == \"Secret\"\n",
	})
	s.commit(app(login("changed", planMarker+"-old"), login("dropped", planMarker), login("same", planMarker)))
	d.moor(exitSame, "apply -f app.yaml --yes --requests")
	s.commit(app(login("changed", planMarker), login("new", planMarker), configMap("copy", "data: {url: 'db://ada:"+planMarker+"@db'}")).and(without("dropped")))
	for _, format := range []string{"text", "json", "mermaid", "markdown"} {
		d.moor(exitChanged, "plan -f app.yaml --requests --policy quote.rego --out plan.json -o "+format, "changed")
	}
	d.moor(exitDenied, "plan -f app.yaml --policy deny.rego", "refusing")
	d.moor(exitDenied, "apply -f app.yaml --policy deny.rego --yes", "refusing")
	saved, err := os.ReadFile(filepath.Join(d.dir, "plan.json"))
	s.must(err)
	s.check(strings.Contains(string(saved), "quoting") && !strings.Contains(string(saved), planMarker) && !strings.Contains(string(saved), planMarker64),
		"the saved plan is:\n%s", saved)

	// Nothing but a secret changes, so only the keyed hash can tell.
	s.commit(app(login("new", planMarker+"-other")))
	d.moor(exitError, "apply plan.json --yes", "stale")
	s.absent("Secret/new")
}

func TestPlanAndApplyBootstrapABareCluster(t *testing.T) {
	s := newStory(t)
	bare, err := sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true, Audit: true})
	s.must(err)
	t.Cleanup(bare.Stop)
	s.cluster, s.control = &cluster{Cluster: bare}, "argocd"
	s.cluster.client, err = dynamic.NewForConfig(bare.Config)
	s.must(err)
	d, base := s.desk(), s.sibling("z")
	s.commit(app(widget("w"), configMap("a")).and(in("base", widgetCRD(anything), thing("v1", "Namespace", "_name_"), configMap("first"))))
	d.write(files{
		"apps/app.yaml":  s.application(ownProject).annotate("moorcd.io/depends-on", base.appName),
		"apps/base.yaml": base.application("source: {path: base}"),
		"project.yaml":   project(),
	})
	d.moor(exitError, "plan -f apps", "project _name_ does not exist")
	d.moor(exitChanged, "plan -f apps -f project.yaml", "Widget")
	d.moor(exitError, "apply -f apps -f project.yaml", "--yes")
	d.moor(exitError, "apply -f apps/app.yaml -f project.yaml --yes", `namespaces "_name_" not found`)
	d.moor(exitSame, "apply -f apps -f project.yaml --yes")
	s.exist("Widget/w", "ConfigMap/a", "ConfigMap/first")
	d.moor(exitSame, "plan -f apps -f project.yaml")
	s.remove("ConfigMap/a")
	d.moor(exitDenied, "apply -f apps/app.yaml -f project.yaml --yes", "depends on app argocd/_name_-z")
	d.moor(exitSame, "apply -f apps -f project.yaml --yes")

	s.must(bare.InstallMoor(t.Context(), shared.binary))
	s.add(thing("v1", "Namespace", s.control))
	t.Cleanup(s.addReplica().Kill)
	s.create()
	s.synced()
	s.wroteNothing()

	config, err := clientcmd.LoadFromFile(bare.Kubeconfig)
	s.must(err)
	for _, user := range config.AuthInfos {
		user.Impersonate = "guest"
	}
	d.kubeconfig = filepath.Join(d.dir, "guest")
	s.must(clientcmd.WriteToFile(*config, d.kubeconfig))
	s.runKubectl("create role reader -n argocd --verb list,watch --resource configmaps,secrets,applications,appprojects,applicationstates")
	s.runKubectl("create rolebinding reader -n argocd --role reader --user guest")
	d.moor(exitError, "plan _name_", "policies", "forbidden")
}

func TestPlanReadsTheWorkingTree(t *testing.T) {
	s := begin(t)
	first := s.deploy(app(configMap("a"), configMap("b")).and(files{".gitignore": "ignored.yaml\n"}), noPrune)
	d := s.clone()
	d.write(app(configMap("ignored")))
	d.moor(exitSame, "plan _name_ -n _control_", "working tree")
	d.write(app(configMap("a", "data: {k: draft}")))
	s.must(os.Remove(filepath.Join(d.dir, "app", "b.yaml")))
	d.moor(exitChanged, "plan _name_ -n _control_", "draft", "uncommitted", "requires pruning")
	counts := d.document(exitChanged, "plan _name_ -n _control_ --prune").Counts()
	s.check(counts == report.Counts{Update: 1, Delete: 1}, "with --prune the counts are %+v", counts)
	d.moor(exitSame, "plan _name_ -n _control_ --remote")
	d.moor(exitSame, "plan _name_ -n _control_ --revision HEAD", first)

	s.commitTo(s.repo, "later", app(configMap("a", "data: {k: later}")))
	d.moor(exitChanged, "plan _name_ -n _control_ --revision later", "later")
	s.desk().moor(exitChanged, "plan _name_ -n _control_ --revision later", "later")
	d.moor(exitError, "plan _name_ -n _control_ --revision nowhere", `"nowhere" not found`)
	d.write(files{"pinned.yaml": s.application("source: {targetRevision: " + first + "}")})
	d.moor(exitSame, "plan -f pinned.yaml")
	d.write(app(configMap("a", "data: {k: [no text]}")))
	d.moor(exitError, "plan _name_ -n _control_", "ConfigMap")
	d.write(app(configMap("a"), service("new", "spec: {type: Unheard}")))
	d.moor(exitError, "plan _name_ -n _control_", "Unheard")
}

func TestPlanBaseFollowsAChangeDownToWorkloads(t *testing.T) {
	s := beginAlone(t, "{}")
	child := func(name string, spec ...string) object {
		return s.sibling(name).application(append([]string{"source: {path: " + name + "}"}, spec...)...).with("metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}")
	}
	overlay := func(name string) files {
		return files{name + "/kustomization.yaml": "{resources: [../shared], namePrefix: " + name + "-}"}
	}
	set := s.applicationSet("generators: [{git: {repoURL: '_repo_', revision: main, directories: [{path: 'envs/*'}]}}]",
		"template: {metadata: {name: '_name_-{{.path.basename}}', labels: null}, spec: {source: {path: '{{.path.path}}'}}}")
	s.deploy(app(child("over"), child("idle"), child("gone"), child("tuned"), set).and(overlay("over")).and(overlay("tuned")).
		and(in("idle", configMap("idle"))).and(in("gone", configMap("gone"))).and(in("envs/old", configMap("old"))).and(in("envs/stays", configMap("stays"))).
		and(in("shared", configMap("c"))).and(files{"shared/kustomization.yaml": "resources: [c.yaml]"}))
	for _, name := range []string{"over", "idle", "gone", "tuned", "old", "stays"} {
		s.appears(s.sibling(name).ref())
		s.sibling(name).synced()
	}
	d := s.clone()
	d.write(files{"idle/README": "No tool reads this."})
	s.check(len(d.document(exitSame, "plan --base origin/main -n _control_").Apps) == 0, "a file that is not read touches an app")

	d.localGit("rm", "-r", "--quiet", "gone", d.expand("app/_name_-gone.yaml"), "envs/old")
	d.write(in("shared", configMap("c", "data: {k: new}")).and(in("envs/new", configMap("new"))).and(in("born", configMap("born"))).
		and(app(child("born"), child("tuned", "source: {kustomize: {nameSuffix: -x}}"))))
	want := map[string]report.Counts{
		"": {Create: 1, Update: 1, Delete: 1, Unchanged: 3}, "-born": {Create: 1}, "-gone": {Delete: 1},
		"-over": {Update: 1}, "-tuned": {Create: 1, Delete: 1}, "-new": {Create: 1}, "-old": {Delete: 1},
	}
	root := filepath.Join(t.TempDir(), "root.yaml")
	s.must(os.WriteFile(root, s.encode(s.application()), 0o600))
	for _, roots := range []string{"", " -f " + root} {
		got := map[string]report.Counts{}
		for _, planned := range d.document(exitChanged, "plan --base origin/main -n _control_"+roots).Apps {
			got[strings.TrimPrefix(planned.Name, s.name)] = planned.Counts
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("plan --base%s (-want +got):\n%s", roots, diff)
		}
	}
	d.localGit("remote", "set-url", "origin", s.repo.URL+"-other")
	d.moor(exitError, "plan --base HEAD -n _control_", "no app has a source in the repository")
}

func TestPlanApplyIsBoundByTheGate(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(app(configMap("a"), configMap("kept").annotate(manifest.Protect, "true"), configMap("asks").options("Prune=confirm")), ownProject, manual)
	d := s.desk()
	d.write(files{"app.yaml": s.application(ownProject, manual), "ask.rego": "package moor\n\nrequire_approval contains \"look first\" if input.steps[_]\n"})
	digest := func(flags string) string { return d.document(exitChanged, "plan -f app.yaml "+flags).Apps[0].Digest }

	d.moor(exitSame, "app pause _control_/_name_ --reason sale")
	d.moor(exitDenied, "apply -f app.yaml --yes", "sale")
	d.moor(exitSame, "app resume _control_/_name_")
	s.edit("AppProject/_name_", "spec: {syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, applications: ['*']}]}")
	d.moor(exitDenied, "apply -f app.yaml --yes", "window")
	s.edit("AppProject/_name_", "spec: {syncWindows: null}")

	approve := " --approve " + digest("--policy ask.rego --out plan.json")
	d.moor(exitDenied, "apply plan.json --yes", "look first")
	d.moor(exitDenied, "apply -f app.yaml --policy ask.rego --yes --approve "+strings.Repeat("0", 64), "look first")
	d.moor(exitSame, "apply plan.json --policy ask.rego --yes"+approve)
	d.moor(exitError, "apply plan.json --yes"+approve, "stale")

	s.commit(without("asks"))
	d.moor(exitDenied, "apply -f app.yaml --prune --yes", "confirmation")
	d.moor(exitSame, "apply -f app.yaml --prune --yes --approve "+digest("--prune"))
	s.goes("ConfigMap/asks")
	s.commit(without("kept"))
	d.moor(exitDenied, "apply -f app.yaml --prune --yes", "protected")

	s.enact(`require_approval contains "two people" if input.steps[_]`)
	s.commit(app(configMap("a", "data: {k: second}"), configMap("late").wave(1)))
	second := digest("")
	d.moor(exitDenied, "apply -f app.yaml --yes --approve "+second, "moor app approve")
	d.moor(exitSame, "app approve _control_/_name_ --digest "+second)
	d.moor(exitSame, "apply -f app.yaml --yes --approve "+second)
	s.has("ApplicationState/_name_", "{.spec.approval.digest}", "")

	// The digest of a plan is the one that the controller waits for.
	s.commit(app(secret("login", "stringData: {password: "+planMarker+"}")))
	third := digest("")
	s.startSync("sync: {prune: false}")
	s.gets("ApplicationState/_name_", "{.spec.planHold.digest}", third)
	d.moor(exitError, "apply -f app.yaml --yes --approve "+third, "operation of the controller")
}

func TestPlanApplyLetsGoOfHooksWhenStopped(t *testing.T) {
	s := begin(t)
	s.appears("ServiceAccount/default")
	d := s.desk()
	d.write(files{"app.yaml": s.application()})
	s.commit(app(configMap("a"), task("migrate").hook("PreSync").hanging()))
	running, err := process.Start(d.command("apply -f app.yaml --yes"))
	s.must(err)
	t.Cleanup(running.Kill)
	s.appears("Pod/migrate")
	s.has("Pod/migrate", "{.metadata.finalizers[0]}", manifest.HookFinalizer)
	s.must(running.Signal(os.Interrupt))
	<-running.Done()
	s.check(running.Err() != nil, "an interrupted apply ended with 0")
	s.has("Pod/migrate", "{.metadata.finalizers}", "")
	d.moor(exitError, "apply -f app.yaml --yes --timeout 1s", "--timeout of 1s")
	s.commit(app(task("migrate").hook("PreSync").failing()))
	d.moor(exitError, "apply -f app.yaml --yes", "the sync failed", "migrate")
	s.has("Pod/migrate", "{.metadata.finalizers}", "")
	s.absent("ConfigMap/a")
}
