package backup

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

// stateDraft is what comes back of an ApplicationState: only what holds Moor back, never what lets it go on.
type stateDraft struct {
	// of is the app or set that it is about, and was how the backup has that.
	of  manifest.Key
	was sighting
	// pause and pin are an app's.
	pause *moor.Pause
	pin   *moor.Pin
	// deletions are a set's. Those of an app belong to its operation.
	deletions *moor.DeletionHold
}

// state returns nil for a state of which nothing comes back.
func (d drafter) state(o *manifest.Object) (*stateDraft, error) {
	var state moor.ApplicationState
	if err := json.Unmarshal(o.JSON, &state); err != nil {
		return nil, err
	}
	of := apps.key(o.Namespace, o.Name)
	if owners := state.OwnerReferences; len(owners) == 1 && sets.has(ownerKey(o.Namespace, owners[0])) {
		of = ownerKey(o.Namespace, owners[0])
	}
	next := &stateDraft{of: kindOf(of).key(d.place(of.Namespace), of.Name), was: d.had[of]}
	if sets.has(of) {
		if next.deletions = state.Spec.DeletionHold; next.deletions == nil || next.was.uid != state.OwnerReferences[0].UID {
			return nil, nil
		}
		return next, nil
	}
	spec := control.StateOf(&state, appWith(of.Name, next.was.uid))
	if next.pause, next.pin = spec.Pause, spec.Pin; next.pin != nil {
		// A running Moor remembers the name of a pin that it has lifted.
		next.pin.For = fmt.Sprint("restored-", d.to.now.UnixMilli())
	} else if next.pause == nil {
		return nil, nil
	}
	return next, nil
}

func appWith(name string, uid types.UID) *argo.Application {
	return &argo.Application{ObjectMeta: metav1.ObjectMeta{Name: name, UID: uid}}
}

// placed returns the key under which the cluster is to have a draft. The state of a set has the set's UID in its name.
func (d *draft) placed(known sightings) manifest.Key {
	key := d.Key
	if d.state != nil && d.state.deletions != nil {
		if uid := known(d.state.of).uid; uid != "" {
			key.Name = strings.TrimSuffix(key.Name, string(d.state.was.uid)) + string(uid)
		}
	}
	return key
}

// onto is draft.onto. It lifts no pause or pin that the cluster has.
func (s *stateDraft) onto(key manifest.Key, live *unstructured.Unstructured, known sightings) (*unstructured.Unstructured, error) {
	state := &moor.ApplicationState{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if live != nil {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, state); err != nil {
			return nil, fmt.Errorf("read %s: %w", key, err)
		}
	}
	subject := known(s.of)
	switch {
	case s.deletions == nil:
		app := appWith(s.of.Name, subject.uid)
		before := control.StateOf(state, app)
		state.Spec = before
		if before.Pause == nil {
			state.Spec.Pause = s.pause
		}
		// An app that has synced since is no longer where the rollback left it.
		if before.Pin == nil && subject.uid != "" && (subject.lastSync == "" || subject.lastSync == s.was.lastSync) {
			state.Spec.Pin = s.pin
		}
		if state.Spec == before {
			return live, nil
		}
		control.Attach(state, app)
	case live != nil || subject.uid == "":
		return live, nil
	default:
		hold := &moor.DeletionHold{For: s.deletions.For, ListedAt: s.deletions.ListedAt}
		for _, deletion := range s.deletions.Deletions {
			deletion.Namespace = key.Namespace
			if deletion.UID = known(apps.key(key.Namespace, deletion.Name)).uid; deletion.UID != "" {
				hold.Deletions = append(hold.Deletions, deletion)
			}
		}
		state.Spec.DeletionHold = hold
		state.OwnerReferences = []metav1.OwnerReference{{APIVersion: argo.GroupVersion.String(), Kind: sets.Kind, Name: s.of.Name, UID: subject.uid}}
	}
	state.SetGroupVersionKind(states.GroupVersionKind)
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(state)
	return &unstructured.Unstructured{Object: body}, err
}
