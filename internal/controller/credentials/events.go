package credentials

import (
	"maps"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/credential"
)

// announce tells of each change, and once of each failure and of each recovery.
func (t *term) announce(changes []credential.Change, verdicts []credential.Verdict) {
	for _, change := range changes {
		t.record(change.Ref, control.Event{Reason: "CredentialChanged", Message: change.String(), Warning: len(change.Effects) > 0})
		if _, awaited := t.told[change.Ref]; !awaited {
			t.told[change.Ref] = ""
		}
	}
	known := map[credential.Ref]bool{}
	for _, v := range verdicts {
		known[v.Ref] = true
		switch told, awaited := t.told[v.Ref]; {
		case v.Blame != "" && v.Cause != "" && told != v.Blame:
			t.told[v.Ref] = v.Blame
			t.record(v.Ref, control.Event{Reason: "CredentialFailing", Message: v.Blame + ": " + v.Cause, Warning: true})
		case v.Blame == "" && !v.Pending && awaited && (v.Worked || told != ""):
			delete(t.told, v.Ref)
			t.record(v.Ref, control.Event{Reason: "CredentialWorks", Message: v.Changed + ", and all that was tried works"})
		}
	}
	maps.DeleteFunc(t.told, func(ref credential.Ref, _ string) bool { return !known[ref] })
}

// record puts an Event on an object, which may be gone. That of a file goes on the Lease.
func (t *term) record(ref credential.Ref, event control.Event) {
	kind, object := corev1.SchemeGroupVersion.WithKind(ref.Kind), &metav1.ObjectMeta{Namespace: t.plane.Namespace, Name: ref.Name}
	if ref.Kind == credential.File {
		kind, object.Name = coordinationv1.SchemeGroupVersion.WithKind("Lease"), controller.LeaseName
	} else {
		object.UID = t.plane.UIDOf(ref)
	}
	t.plane.Events.Record(kind, object, event)
}
