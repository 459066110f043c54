package diff_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/test/sandbox"
)

var lives = flag.Int("lives", 45, "how many random objects TestAgainstTheAPIServer takes through their lives")

const (
	jsonType  = "application/json"
	applyType = "application/apply-patch+yaml"
	mergeType = "application/merge-patch+json"
)

// life is one object on a real API server, compared and written as the pipeline does it.
type life struct {
	*testing.T
	conn    *live.Conn
	desired *manifest.Object
	live    object
	options diff.Options
}

func (l *life) send(method, name, contentType, manager string, body []byte, dryRun bool) (object, error) {
	plural := strings.Replace(strings.ToLower(l.desired.Kind)+"s", "ys", "ies", 1)
	request := manifest.Request{Method: method, ContentType: contentType, Body: body}
	request.Path = manifest.Resource{GroupVersionKind: l.desired.GVK(), Plural: plural}.Path("default", name) + "?fieldManager=" + manager
	if contentType == applyType {
		request.Path += "&force=true"
	}
	if dryRun {
		request = request.DryRun()
	}
	data, err := l.conn.Send(l.Context(), request)
	if err != nil {
		return nil, err
	}
	return decode(data), nil
}

func (l *life) patch(contentType string, body []byte, dryRun bool) (object, error) {
	manager := map[string]string{applyType: manifest.FieldManager, mergeType: manifest.RepairManager}[contentType]
	return l.send(http.MethodPatch, l.desired.Name, contentType, manager, body, dryRun)
}

func (l *life) ok(body object, err error) object {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
	return body
}

func (l *life) probe(edit diff.Edit) (object, error) {
	if edit.Patch != nil {
		return l.patch(mergeType, edit.Probe, true)
	}
	return l.patch(applyType, edit.Unpinned, true)
}

// substance is what tells two objects apart that were made from one manifest.
func substance(body object) object {
	body = clone(body)
	delete(body, "status")
	for _, name := range []string{"name", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		manifest.RemoveField(body, "metadata", name)
	}
	manifest.RemoveField(body, "metadata", "annotations", manifest.LastApplied)
	manifest.RemoveField(body, "spec", "clusterIP")
	manifest.RemoveField(body, "spec", "clusterIPs")
	return body
}

// sync writes the object once if it differs. Then it must be what its manifest would create, and rest.
func (l *life) sync(after string) {
	l.write(after, true)
	l.matches(l.desired)
	l.rests()
}

// write sends the edit if there are changes. With doubt, it has the server confirm that there are none.
func (l *life) write(after string, doubt bool) {
	l.Logf("after %s", after)
	pair := pairOf(l.desired, l.live, l.options)
	l.options.Changed, l.options.Accepted = false, nil
	edit, changes := pair.ServerSide(false), suspect(l.T, pair).Changes
	if len(changes) > 0 {
		predicted, err := l.probe(edit)
		if apierrors.IsInvalid(err) {
			edit = pair.ServerSide(true)
			predicted, err = l.probe(edit)
		}
		changes = must(pair.Changes(l.ok(predicted, err))).Changes
	} else if doubt {
		if d := cmp.Diff(substance(l.live), substance(l.ok(l.patch(applyType, l.desired.JSON, true)))); d != "" {
			l.Fatalf("no changes were seen, but a dry run makes these:\n%s", d)
		}
	}
	if len(changes) > 0 {
		l.Log(printed(changes))
		if edit.Patch != nil {
			l.ok(l.patch(mergeType, edit.Patch, false))
		}
		l.live = l.ok(l.patch(applyType, edit.Apply, false))
	}
}

func (l *life) matches(model *manifest.Object) {
	twin := model.Body()
	manifest.SetField(twin, "twin", "metadata", "name")
	fresh := l.ok(l.send(http.MethodPost, "", jsonType, manifest.FieldManager, encode(twin), true))
	if d := cmp.Diff(substance(fresh), substance(l.live)); d != "" {
		l.Fatalf("it is unlike a new object (-new +live):\n%s", d)
	}
}

// rests checks that a controller which has just started, and has accepted nothing, finds no changes.
func (l *life) rests() {
	pair := pairOf(l.desired, l.live, l.options)
	if len(suspect(l.T, pair).Changes) > 0 {
		if again := must(pair.Changes(l.ok(l.probe(pair.ServerSide(false))))).Changes; len(again) > 0 {
			l.Fatalf("it still differs:\n%s", printed(again))
		}
	}
	l.options.Accepted = pair.Residue()
}

func (l *life) run(r *rand.Rand, name string) {
	d := newDraft(r, name)
	l.desired = desiredOf(d.body())
	if manager := []string{"", "", "kubectl-client-side-apply", manifest.FieldManager}[r.IntN(4)]; manager == "" {
		l.live = l.ok(l.patch(applyType, l.desired.JSON, false))
	} else {
		l.Logf("adopted from %s", manager)
		l.live = l.ok(l.send(http.MethodPost, "", jsonType, manager, diff.WithLastApplied(l.desired), false))
	}
	l.sync("creation as " + string(l.desired.JSON))
	for range 6 {
		if r.IntN(2) == 0 {
			d.edit(r)
			l.desired, l.options.Changed, l.options.Accepted = desiredOf(d.body()), true, nil
			l.sync("a commit of " + string(l.desired.JSON))
			continue
		}
		body := clone(l.live)
		edits := handEdits("", l.desired.Body(), body, nil)
		edit := edits[r.IntN(len(edits))]
		// Nothing says that a finalizer of another name was Git's.
		if strings.HasPrefix(edit.what, "change .metadata.finalizers") {
			continue
		}
		edit.do()
		edited, err := l.send(http.MethodPut, name, jsonType, "kubectl-edit", encode(body), false)
		if !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			l.live = l.ok(edited, err)
			l.sync("by hand: " + edit.what)
		}
	}
}

func TestAgainstTheAPIServer(t *testing.T) {
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	conn := must(live.Dial(cluster.Config))
	if err := cluster.InstallCRDs(t.Context(), []byte(widgets)); err != nil {
		t.Fatal(err)
	}
	for name, story := range stories {
		t.Run(name, func(t *testing.T) { (&life{T: t, conn: conn}).tell(name, story) })
	}
	for seed := range *lives {
		name := fmt.Sprint("seed-", seed)
		t.Run(name, func(t *testing.T) {
			l := &life{T: t, conn: conn, options: diff.Options{Predecessors: []string{"kubectl-client-side-apply"}}}
			l.run(rand.New(rand.NewPCG(7, uint64(seed))), name)
		})
	}
}
