package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// extra returns an object that app "a" tracks and no longer renders. Its UID is its name.
func extra(kind, name, options string) *plan.Item {
	key := manifest.Key{Kind: kind, Namespace: "shop", Name: name}
	if kind == "Namespace" {
		key.Namespace = ""
	}
	return &plan.Item{
		Key: key, Resource: manifest.Resource{Plural: "things"},
		Live: &manifest.Live{Key: key, UID: types.UID(name), Owner: "a", Marks: manifest.Marks{manifest.SyncOptions: options}},
	}
}

func extras(n int) (items []*plan.Item) {
	for i := range n {
		items = append(items, extra("ConfigMap", fmt.Sprint("extra", i), ""))
	}
	return items
}

// inGit returns n objects that are in sync.
func inGit(n int) (items []*plan.Item) {
	for i := range n {
		item := extra("ConfigMap", fmt.Sprint("kept", i), "")
		item.Desired = &manifest.Object{Key: item.Key}
		items = append(items, item)
	}
	return items
}

func pruning(items ...*plan.Item) *plan.Plan { return plan.Sync(items, plan.Options{Prune: true}) }

func TestDenials(t *testing.T) {
	shared := inGit(1)[0]
	shared.Holder = "b"
	hook := extra("Pod", "hook", "")
	hook.Live.Finalizers, hook.Live.Marks = []string{manifest.HookFinalizer}, manifest.Marks{manifest.Hook: "Sync", manifest.HookAttempt: "1/Sync", manifest.HookDeletePolicy: "HookFailed"}
	open, noSource, nowhere := limitsOf(t, anything), limitsOf(t, anywhere), limitsOf(t, "")
	repo := []string{"https://git.example/shop"}
	for _, c := range []struct {
		name  string
		plan  *plan.Plan
		rules Rules
		want  string
	}{
		{"permitted", pruning(inGit(1)...), Rules{Limits: open, Sources: repo}, ""},
		{"an object from a forbidden repository", pruning(inGit(1)...), Rules{Limits: noSource, Sources: repo}, "sourceRepos"},
		{"a prune on the word of a forbidden repository", pruning(extras(1)...), Rules{Limits: noSource, Sources: repo}, "sourceRepos"},
		{"a prune in a forbidden namespace", pruning(extras(1)...), Rules{Limits: nowhere}, "destinations"},
		{"no project", pruning(inGit(1)...), Rules{Sources: repo}, "no project"},
		{"shared", pruning(shared), Rules{Limits: open}, ""},
		{"FailOnSharedResource", pruning(shared), Rules{Limits: open, FailOnShared: true}, "app b has it"},
		{"letting a hook go needs no project", plan.Cleanup([]*plan.Item{hook}, "1", plan.Succeeded), Rules{}, ""},
		{"deleting a hook does", plan.Cleanup([]*plan.Item{hook}, "1", plan.Failed), Rules{Limits: nowhere}, "destinations"},
	} {
		t.Run(c.name, func(t *testing.T) {
			permit, err := Check(c.plan, c.rules).Permit(c.plan.Steps)
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || (len(permit.Steps()) == 1) != (err == nil) {
				t.Errorf("got %d steps and %v, want %q", len(permit.Steps()), err, c.want)
			}
		})
	}
}

func TestGuards(t *testing.T) {
	share, namespace := &Share{Objects: 10, Percent: 50}, extra("Namespace", "shop", "")
	holding := func(apps ...string) Rules {
		occupants := map[string]manifest.Key{}
		for _, app := range apps {
			occupants[app] = extra("Secret", "s", "").Key
		}
		return Rules{Occupants: map[string]map[string]manifest.Key{"shop": occupants}}
	}
	approving := func(rules Rules, uid types.UID) Rules {
		rules.Approved = map[types.UID]bool{uid: true}
		return rules
	}
	moved, going, confirmed := extra("Secret", "moved", ""), extra("Secret", "going", "Prune=confirm"), extra("Secret", "s", "Prune=confirm,PruneLast=true")
	moved.Heir, going.Live.Deleting = &manifest.Claim{App: "b"}, true
	for _, c := range []struct {
		name   string
		plan   *plan.Plan
		rules  Rules
		held   int
		reason string
	}{
		{"ten objects", pruning(extras(10)...), Rules{MassDeletion: share}, 0, ""},
		{"just half", pruning(append(extras(11), inGit(11)...)...), Rules{MassDeletion: share}, 0, ""},
		{"over both limits", pruning(append(extras(11), inGit(10)...)...), Rules{MassDeletion: share}, 11, "11 of the app's 21"},
		{"asked for by a person", pruning(extras(50)...), Rules{}, 0, ""},
		{"Prune=confirm", pruning(confirmed), Rules{}, 1, "asks for confirmation"},
		{"approved", pruning(confirmed), approving(Rules{}, "s"), 0, ""},
		{"another was approved", pruning(confirmed), approving(Rules{}, "t"), 1, "asks for confirmation"},
		{"on its way out already", pruning(going), Rules{}, 0, ""},
		{"Delete=confirm", plan.Cascade([]*plan.Item{extra("Secret", "s", "Delete=confirm")}, plan.Options{}, "foreground"), Rules{}, 1, "asks for confirmation"},
		{"doubt holds deletions, and no hand-over", pruning(moved, extras(1)[0]), Rules{Doubt: "who knows"}, 1, "who knows"},
		{"a Namespace that was not listed", pruning(namespace), Rules{}, 1, "could not be listed"},
		{"a Namespace that goes with all in it", pruning(namespace, extra("Secret", "s", "")), holding("a"), 0, ""},
		{"a Namespace with another app in it", pruning(namespace), holding("a", "b"), 1, "Secret shop/s of app b"},
		{"a Namespace with what Git wants", pruning(namespace, inGit(1)[0]), holding("a"), 1, "still in Git"},
		{"a Namespace with what is spared", pruning(namespace, extra("Secret", "s", "Prune=false")), holding("a"), 1, "to be kept"},
		{"a Namespace that alone is selected", plan.Sync([]*plan.Item{namespace, extra("Secret", "s", "Prune=false")},
			plan.Options{Prune: true, Only: []argo.SyncOperationResource{{Kind: "Namespace", Name: "shop"}}}), holding("a"), 1, "holds Secret shop/s"},
		{"a Namespace with what is handed over", pruning(namespace, moved), holding("a"), 1, "to be kept"},
		{"a Namespace with what asks for confirmation later", pruning(namespace, confirmed), holding("a"), 2, "holds Secret shop/s, which asks for confirmation"},
	} {
		c.rules.Limits, c.rules.App = limitsOf(t, anything), "a"
		d := Check(c.plan, c.rules)
		if len(d.Denied) > 0 || len(d.Held) != c.held || c.held > 0 && !strings.Contains(d.Held[0].Reason, c.reason) {
			t.Errorf("%s: denied %v, held %v; want %d held for %q", c.name, d.Denied, d.Held, c.held, c.reason)
		}
	}
}

func TestPermitCoversOnlyThePlanThatWasChecked(t *testing.T) {
	d := Check(pruning(extras(1)...), Rules{Limits: limitsOf(t, anything)})
	for _, decision := range []Decision{d, {}} {
		if _, err := decision.Permit(pruning(extras(1)...).Steps); err == nil {
			t.Error("a step of another plan is permitted")
		}
	}
}

func TestNoPermitHoldsAnUnapprovedDeletion(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	limits, permits := limitsOf(t, anything), 0
	for range 500 {
		kept, going := r.IntN(6), extras(1+r.IntN(6))
		rules := Rules{Limits: limits, MassDeletion: &Share{Objects: 3, Percent: 50}, Approved: map[types.UID]bool{}}
		mass, waits := len(going) > 3 && len(going) > kept, map[manifest.Key]bool{}
		for _, item := range going {
			confirm := r.IntN(3) == 0
			if confirm {
				item.Live.Marks[manifest.SyncOptions] = "Prune=confirm"
			}
			if rules.Approved[item.Live.UID] = r.IntN(3) > 0; !rules.Approved[item.Live.UID] && (confirm || mass) {
				waits[item.Key] = true
			}
		}
		p := pruning(append(going, inGit(kept)...)...)
		some := slices.DeleteFunc(slices.Clone(p.Steps), func(*plan.Step) bool { return r.IntN(2) == 0 })
		// A mass deletion stops the whole plan, since the commit is likely a mistake.
		held := mass && len(waits) > 0 || slices.ContainsFunc(some, func(s *plan.Step) bool { return waits[s.Key] })
		if _, err := Check(p, rules).Permit(some); (err != nil) != held {
			t.Fatalf("%d going, %d kept, unapproved %v: got %v, want held %t", len(going), kept, waits, err, held)
		} else if err == nil {
			permits++
		}
	}
	if permits < 100 || permits > 450 {
		t.Errorf("%d of 500 were permitted, so one side is hardly tested", permits)
	}
}
