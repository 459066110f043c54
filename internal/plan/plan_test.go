package plan_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

type items = []*plan.Item

func unserved(item *plan.Item) { item.Resource.Plural = "" }
func moved(item *plan.Item)    { item.Heir = &manifest.Claim{App: "b"} }
func inUse(item *plan.Item)    { item.UsedBy = []manifest.Key{{Kind: "Deployment", Name: "web"}} }

func TestSync(t *testing.T) {
	prune := plan.Options{Prune: true}
	for _, c := range []struct {
		name    string
		options plan.Options
		items   items
		want    string
	}{
		{"by wave, kind and name", prune, items{
			missing("Widget a"), synced("Deployment a"), drifted("Service a"), missing("ConfigMap b"), missing("ConfigMap a"),
			missing("Secret late sync-wave=1"), missing("Job early helm.sh/hook-weight=-2"), extra("Widget old"),
		}, `
			Sync -2 create Job early PATCH
			Sync 0 prune Widget old DELETE
			Sync 0 create ConfigMap a PATCH
			Sync 0 create ConfigMap b PATCH
			Sync 0 update Service a PATCH
			Sync 0 unchanged Deployment a
			Sync 0 create Widget a PATCH
			Sync 1 create Secret late PATCH`},
		{"prunes are mirrored", prune, items{
			extra("Secret a sync-wave=-1"), extra("Secret b sync-wave=2"), extra("Secret c sync-wave=7"), synced("Secret d sync-wave=3"),
			extra("Secret e sync-wave=7 sync-options=PruneLast=true"),
		}, `
			Sync -1 prune Secret c DELETE
			Sync 2 prune Secret b DELETE
			Sync 3 unchanged Secret d
			Sync 7 prune Secret a DELETE
			Sync 8 prune Secret e DELETE`},
		{"nothing goes without prune", plan.Options{}, items{extra("Secret a"), with(extra("Secret b"), moved)}, `
			Sync 0 keep Secret a
			Sync 0 keep Secret b`},
		{"what is not pruned", prune, items{
			extra("Secret a sync-options=Prune=false"), extra("Secret b sync-options=Prune=nope"), extra("Secret c sync-options=Prune=confirm"),
			with(extra("Secret d"), moved), with(extra("Secret e"), inUse), extra("Secret f helm.sh/resource-policy=keep"),
			extra("Job hook hook=PreSync"), extra("CustomResourceDefinition a"), with(extra("Pod child"), func(i *plan.Item) { i.Live.Dependent = true }),
		}, `
			Sync 0 keep Secret a
			Sync 0 keep Secret b
			Sync 0 prune Secret c DELETE, confirm
			Sync 0 hand over Secret d PATCH
			Sync 0 defer Secret e PATCH
			Sync 0 prune Secret f DELETE`},
		{"an unknown propagation policy deletes nothing", plan.Options{Prune: true, Sync: manifest.Options{"PrunePropagationPolicy=orphans"}},
			items{extra("Secret a")}, `Sync 0 prune Secret a, problem`},
		{"a selection", plan.Options{Prune: true, Only: []argo.SyncOperationResource{{Kind: "Secret", Name: "a"}}},
			items{missing("Secret a"), missing("ConfigMap a"), extra("Secret b")}, `Sync 0 create Secret a PATCH`},
		{"another app's object", prune, items{with(drifted("Secret a"), func(i *plan.Item) { i.Holder = "b" })}, `Sync 0 yield Secret a`},
		{"a Namespace and a CRD go before their first user", prune, append(hooks("1", 9, "Job migrate hook=PreSync sync-wave=3"),
			missing("Namespace shop sync-wave=5"), missing("CustomResourceDefinition widgets.a.example sync-wave=5"), with(missing("Widget a"), unserved),
		), `
			PreSync 3 create Namespace shop PATCH
			PreSync 3 create Job migrate PATCH, needs Namespace
			Sync 0 create CustomResourceDefinition widgets.a.example PATCH
			Sync 0 create Widget a, needs CustomResourceDefinition, needs Namespace`},
		{"an unknown kind", prune, items{with(missing("Widget a"), unserved), with(missing("Widget b sync-options=SkipDryRunOnMissingResource=true"), unserved)}, `
			Sync 0 create Widget a, problem
			Sync 0 create Widget b`},
		{"hooks", prune, append(hooks("1", 9, "Job c hook=SyncFail", "Job b- hook=PostSync,PreSync", "Job d hook=PreDelete", "Pod e helm.sh/hook=test"),
			missing("Secret a"), missing("Secret skipped hook=Skip"),
		), `
			PreSync 0 create Job b-abcdef0-presync-9 PATCH
			Sync 0 create Secret a PATCH
			PostSync 0 create Job b-abcdef0-postsync-9 PATCH
			SyncFail 0 create Job c PATCH`},
		{"Replace and Force never delete what holds others", plan.Options{Sync: manifest.Options{"Replace=true"}}, items{
			drifted("Namespace shop sync-options=Force=true"), drifted("Secret a"), synced("Job a sync-options=Force=true"),
		}, `
			Sync 0 replace Namespace shop PUT PATCH
			Sync 0 replace Secret a PUT PATCH
			Sync 0 recreate Job a DELETE`},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.PruneWaves = plan.PruneWaves(c.items)
			r := rand.New(rand.NewPCG(8, 8))
			for range 3 {
				r.Shuffle(len(c.items), func(i, j int) { c.items[i], c.items[j] = c.items[j], c.items[i] })
				sameLines(t, printed(plan.Sync(c.items, c.options)), c.want)
			}
		})
	}
}

func TestRequests(t *testing.T) {
	var lines []string
	for _, s := range plan.Sync(items{extra("Secret a"), with(extra("Secret b"), moved), missing("Secret c")}, plan.Options{Prune: true}).Steps {
		lines = append(lines, s.Requests[0].Method+" "+s.Requests[0].Path, string(s.Requests[0].Body))
	}
	sameLines(t, lines, `
		DELETE /api/v1/namespaces/shop/secrets/a
		{"apiVersion":"v1","kind":"DeleteOptions","preconditions":{"resourceVersion":"7","uid":"u"},"propagationPolicy":"Foreground"}
		PATCH /api/v1/namespaces/shop/secrets/b?fieldManager=moor-repair&fieldValidation=Ignore
		{"metadata":{"annotations":{"argocd.argoproj.io/tracking-id":"b:/Secret:shop/b"},"resourceVersion":"7"}}
		PATCH /api/v1/namespaces/shop/secrets/c?fieldManager=argocd-controller&fieldValidation=Strict&force=true
		{"apiVersion":"v1","kind":"Secret","metadata":{"name":"c","namespace":"shop"}}`)
}

func TestCascade(t *testing.T) {
	sameLines(t, printed(plan.Cascade(items{
		extra("Secret first sync-wave=2"), extra("Secret last sync-wave=-1"), extra("CustomResourceDefinition a"),
		extra("Secret a sync-options=Delete=false"), extra("Secret b helm.sh/resource-policy=keep"), extra("Secret c sync-options=Delete=confirm"),
		extra("Secret d sync-options=Prune=false"), with(extra("Secret e"), moved),
	}, plan.Options{}, "foreground")), `
		Sync -2 prune Secret first DELETE
		Sync 0 keep CustomResourceDefinition a
		Sync 0 keep Secret a
		Sync 0 keep Secret b
		Sync 0 prune Secret c DELETE, confirm
		Sync 0 prune Secret d DELETE
		Sync 0 hand over Secret e PATCH
		Sync 1 prune Secret last DELETE`)
}

func TestOverdue(t *testing.T) {
	const deferred = " moorcd.io/prune-after=Deployment/web"
	sameLines(t, printed(plan.Overdue(items{
		extra("Secret due" + deferred), with(extra("Secret moved"+deferred), moved), with(extra("Secret used"+deferred), inUse),
		synced("Secret back" + deferred), extra("Secret spared sync-options=Prune=false" + deferred), extra("Secret undecided"),
	}, plan.Options{})), `
		Sync 0 prune Secret due DELETE
		Sync 0 hand over Secret moved PATCH`)
}

func TestCleanup(t *testing.T) {
	all := slices.Concat(
		hooks("1", 9, "Job ok hook=Sync hook-delete-policy=HookSucceeded", "Job ko hook=Sync hook-delete-policy=HookFailed", "Namespace n hook=Sync hook-delete-policy=HookSucceeded"),
		hooks("11", 9, "Job foreign hook=Sync hook-delete-policy=HookSucceeded,HookFailed"))
	for _, item := range all {
		item.Live = liveOf(item.Desired)
	}
	for outcome, want := range map[plan.Outcome]string{
		plan.Succeeded: "0 clean Job ok PATCH DELETE \n 0 clean Job ko PATCH \n 0 clean Job foreign PATCH",
		plan.Failed:    "0 clean Job ok PATCH \n 0 clean Job ko PATCH DELETE \n 0 clean Job foreign PATCH",
		plan.Abandoned: "0 clean Job ok PATCH \n 0 clean Job ko PATCH \n 0 clean Job foreign PATCH",
	} {
		sameLines(t, printed(plan.Cleanup(all, "1", outcome)), want)
	}
}
