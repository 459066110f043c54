package agent

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/settings"
)

func TestAdmit(t *testing.T) {
	const handed = "metadata: {annotations: {agent.moorcd.io/hand-to-hub: 'true'}}"
	local := func(pieces ...string) func(*world, *wire.App) {
		return func(w *world, _ *wire.App) { w.apps["shop"], w.apps["root"] = ownApp(t, pieces...), ownApp(t) }
	}
	policy := func(w *world, _ *wire.App) {
		w.assignment.Policies = []wire.Policy{{Name: "rules", Projects: []string{"prod"}}}
	}
	pause := func(_ *world, app *wire.App) { app.Pause = &moor.Pause{Reason: "sale"} }
	global := func(w *world, _ *wire.App) {
		w.projects["all"] = decode[argo.AppProject](t, "spec: {sourceRepos: ['*']}")
	}
	for name, c := range map[string]struct {
		allow    []string
		attached bool
		change   func(*world, *wire.App)
		want     string
	}{
		"by default":            {},
		"another namespace":     {allow: []string{"namespaces", "team-*"}, want: "agent.allow.namespaces"},
		"another repository":    {allow: []string{"repositories", "https://git.test/ops/*"}, want: "agent.allow.repositories"},
		"the control namespace": {change: func(_ *world, app *wire.App) { app.Spec.Destination.Namespace = "argocd" }, want: "agent.allow.controlNamespace"},
		"a pattern for a name":  {change: func(_ *world, app *wire.App) { app.Spec.Project = "*" }, want: "no object can have"},
		"no project":            {change: func(_ *world, app *wire.App) { app.Spec.Project = "dev" }, want: "has not sent"},
		"patterns that only overlap": {allow: []string{"namespaces", "sh*"}, want: "name shop in agent.allow.namespaces", change: func(w *world, _ *wire.App) {
			w.assignment.Projects[0].Spec.Destinations[0].Namespace = "*op"
		}},
		"a local app":                {change: local(), want: "annotate application shop agent.moorcd.io/hand-to-hub=true"},
		"a copy of an assigned one":  {change: local("metadata: {annotations: {agent.moorcd.io/uid: u1, agent.moorcd.io/name: other}}"), want: "its own app"},
		"one that is handed over":    {change: local(handed)},
		"one of a set":               {change: local(handed, "metadata: {ownerReferences: [{kind: ApplicationSet, name: all, controller: true}]}"), want: "ApplicationSet all"},
		"one of a parent":            {change: local(handed, "metadata: {annotations: {argocd.argoproj.io/tracking-id: 'root:argoproj.io/Application:argocd/shop'}}"), want: "app root"},
		"one for another cluster":    {change: local(handed, "spec: {destination: {name: far}}"), want: "another cluster"},
		"an earlier app of the hub":  {change: local("metadata: {annotations: {agent.moorcd.io/uid: u0, agent.moorcd.io/name: shop}}")},
		"a policy":                   {change: policy},
		"attached":                   {attached: true, change: global},
		"attached, a policy":         {attached: true, change: policy, want: "cannot enforce the policy rules"},
		"attached, a pause":          {attached: true, change: pause, want: "knows no pause"},
		"attached, a global project": {attached: true, allow: []string{"repositories", "https://git.test/**"}, change: global, want: "global project all"},
		"attached, an own policy": {attached: true, want: "Policy of the agent's cluster", change: func(w *world, _ *wire.App) {
			w.policed = func(project string) bool { return project == "prod" }
		}},
		"attached, an addition": {attached: true, want: "moorcd.io/protect", change: func(_ *world, app *wire.App) {
			app.Annotations = map[string]string{"moorcd.io/protect": "true"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w, app := testWorld(t, c.allow...)
			if w.attached = c.attached; c.change != nil {
				c.change(w, app)
			}
			expect(t, w.admit(app), c.want)
		})
	}
}

func TestTheHubsLabelsAndAnnotationsReachNothingLocal(t *testing.T) {
	w, given := testWorld(t)
	given.Labels = map[string]string{"team": "a", "example.com/app": "root", "app.kubernetes.io/instance": "root", "argocd.argoproj.io/instance": "root"}
	given.Annotations = map[string]string{"ticket": "7", "moorcd.io/protect": "false"}
	for _, key := range []string{
		moor.HubUID, moor.HandToHub, commandsNote, "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/refresh", "argocd.argoproj.io/deletion-approved",
		"notifications.argoproj.io/subscribe.on-deployed.slack", "notified.notifications.argoproj.io", "argocd-image-updater.argoproj.io/image-list", "meta.helm.sh/release-name",
	} {
		given.Annotations[key] = "true"
	}
	app := ownApp(t, "metadata: {labels: {own: a}, annotations: {agent.moorcd.io/hand-to-hub: 'true', moorcd.io/protect: 'true'}}")
	expect(t, w.setApp(app, given), "")
	delete(app.Annotations, takenNote)
	if d := cmp.Diff([]map[string]string{
		{"own": "a", "team": "a"}, {"ticket": "7", "moorcd.io/protect": "true", moor.HubName: "shop", moor.HubUID: "u1"},
	}, []map[string]string{app.Labels, app.Annotations}); d != "" {
		t.Error(d)
	}

	app = store(t, w, given)
	app.Labels["own"], given.Labels = "a", map[string]string{"tier": "1"}
	expect(t, w.setApp(app, given), "")
	if got := slices.Sorted(maps.Keys(app.Labels)); !slices.Equal(got, []string{"own", "tier"}) {
		t.Errorf("after a change on both sides, the labels are %q", got)
	}
}

func TestAProjectFollowsTheAllowListWithoutTheHub(t *testing.T) {
	w, given := testWorld(t, "namespaces", "shop")
	w.assignment.Projects[0] = *decode[wire.Project](t, `
name: prod
labels: {tier: '1'}
annotations: {moorcd.io/sops-keys: age, moorcd.io/share-outputs: 'dev, *', notifications.argoproj.io/subscribe.slack: all, agent.moorcd.io/name: other}
spec: {destinations: [{server: '*', namespace: '*'}], sourceNamespaces: ['*'], roles: [{name: admin}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}`)
	store(t, w, given)
	project := w.projects["hub-prod"]
	if limits := limitsOf(project.Spec); limits.Destination("shop") != nil || limits.Destination("mall") == nil || project.Spec.Roles != nil || project.Spec.SourceNamespaces != nil {
		t.Errorf("the project is %+v", project.Spec)
	}
	if notes := project.Annotations; len(notes) != 4 || notes["moorcd.io/share-outputs"] != "hub-dev,*" || !made(project) || project.Labels != nil {
		t.Errorf("the project has %v and %v", project.Labels, notes)
	}

	w.nameless = true
	if w.narrow(project); len(project.Spec.ClusterResourceWhitelist) > 0 || hasNames(&project.Spec) {
		t.Errorf("for an old CRD, the project is %+v", project.Spec)
	}

	wider, _ := testWorld(t, "controlNamespace", "true")
	wider.assignment = assignment{}
	if wider.narrow(project); limitsOf(project.Spec).Destination("argocd") != nil || project.Annotations["moorcd.io/sops-keys"] != "age" {
		t.Errorf("the project has not widened again: %+v", project)
	}
	expect(t, w.setProject(decode[argo.AppProject](t, "metadata: {name: hub-prod, uid: own}"), w.assignment.Projects[0]), "its own AppProject hub-prod")
}

func TestAPolicyStaysWhileAnAppMayNeedIt(t *testing.T) {
	w, given := testWorld(t)
	store(t, w, given)
	policy := decode[moor.Policy](t, "{metadata: {name: hub-rules}, spec: {projects: [hub-prod, hub-gone, '*']}}")
	for name, c := range map[string]struct {
		prepared map[string]error
		want     []string
	}{
		"its app is frozen":         {nil, []string{"hub-prod"}},
		"its successor has failed":  {map[string]error{"hub-prod": errRestore}, []string{"hub-prod"}},
		"the hub has taken it back": {map[string]error{"hub-prod": nil}, nil},
	} {
		if got := w.stillBound(policy, c.prepared); !slices.Equal(got, c.want) {
			t.Errorf("%s: it binds %q", name, got)
		}
	}
}

func credentialFor(url string, more ...string) wire.Credential {
	c := wire.Credential{Project: "prod", Data: map[string][]byte{"url": []byte(url), "project": []byte("default")}}
	for i := 0; i < len(more); i += 2 {
		c.Data[more[i]] = []byte(more[i+1])
	}
	return c
}

func TestWhichCredentialsAreKept(t *testing.T) {
	const shop = "https://git.test/acme/shop"
	login := credentialFor(shop, "username", "u", "password", "p")
	chart := credentialFor("reg.test/charts/shop", "type", "helm", "username", "u", "password", "p")
	for name, c := range map[string]struct {
		allow      []string
		credential wire.Credential
		want       bool
	}{
		"a login":                        {nil, login, true},
		"none is allowed":                {[]string{"credentials", "false"}, login, false},
		"it would widen the project":     {[]string{"repositories", "https://git.test/ops/*"}, login, false},
		"a chart of an allowed registry": {[]string{"repositories", "reg.test/charts"}, chart, true},
		"a proxy for the agent's login":  {nil, credentialFor(shop, "proxy", "http://proxy.test", "insecure", "true"), false},
		"options where it has no login":  {nil, credentialFor("https://other.test/a", "insecure", "true"), true},
	} {
		w, given := testWorld(t, c.allow...)
		store(t, w, given)
		w.config.Repositories = settings.ParseRepositories([]settings.Secret{{
			Name: "own", Labels: map[string]string{settings.SecretTypeLabel: settings.RepoCredsSecret}, Data: map[string][]byte{"url": []byte("https://git.test"), "password": []byte("own")},
		}})
		if got := w.mayKeep(w.credentialData(c.credential)); got != c.want {
			t.Errorf("%s: kept: %t", name, got)
		}
	}

	w, given := testWorld(t)
	store(t, w, given)
	secret := &corev1.Secret{}
	expect(t, w.setCredential(secret, login), "")
	if w.stillShared(secret) {
		t.Error("a credential stays that the hub has dropped for a live app")
	}
	if given.Frozen = true; !w.stillShared(secret) {
		t.Error("a frozen app has lost its credential")
	}
	if w.assignment.Withheld = true; w.stillShared(secret) {
		t.Error("a credential stays though the hub shares none")
	}

	w.attached, given.Spec.Source = true, &argo.ApplicationSource{RepoURL: "reg.test/charts", Chart: "shop"}
	if url := string(w.credentialData(chart)["url"]); url != "reg.test/charts" {
		t.Errorf("Argo CD would not find the login under %s", url)
	}
}
