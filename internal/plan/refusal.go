package plan

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/manifest"
)

const maxRefusal = 900

// Immutable is in the message of each refusal to change an immutable field.
const Immutable = "field is immutable"

// Refusal is a failed request, sorted by what can be done about it.
type Refusal struct {
	// Message holds no secret.
	Message string
	// Final says that the API server judged the object and found it wrong.
	Final bool
	// Invalid says that the object as it would be stored is not valid.
	Invalid bool
	// Immutable says that a field cannot be changed on the existing object.
	Immutable bool
	// Ordering says that another step of the sync may remove the cause.
	Ordering bool
	// NoNamespace says that the cause is a namespace that does not exist.
	NoNamespace bool
	// Stale says that the object is no longer the one that was compared.
	Stale bool
	// Exists says that an object to be created is there.
	Exists bool
	// DuplicateKeys, Undeclared and Null are what server-side apply refuses and a patch takes.
	DuplicateKeys, Undeclared, Null bool
}

func (r *Refusal) Error() string { return r.Message }

// Refuse explains an error of a request for an item. secrets must know the app's secret values.
func Refuse(err error, item *Item, secrets *manifest.Redactor) *Refusal {
	text := err.Error()
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
	}
	r := &Refusal{
		Invalid:       apierrors.IsInvalid(err),
		NoNamespace:   has(`namespaces "` + item.Namespace + `" not found`),
		Stale:         apierrors.IsConflict(err),
		Exists:        apierrors.IsAlreadyExists(err),
		DuplicateKeys: has("duplicate entries for key"),
		Null:          has(`Invalid value: "null"`),
		Undeclared:    has("field not declared in schema"),
		Ordering: has("not found", "does not exist", "could not find the requested resource", "no PriorityClass",
			"already allocated", "already defined", "already exists", "exceeded quota", "being terminated"),
	}
	r.Immutable = (r.Invalid || apierrors.IsForbidden(err)) && item.Live != nil &&
		has("immutable", "updates to statefulset spec", "cannot change roleRef", "may not change", "may not be changed", "are forbidden")
	var status *apierrors.StatusError
	if errors.As(err, &status) {
		code := status.ErrStatus.Code
		r.Final = code < http.StatusInternalServerError && !r.Stale && code != http.StatusTooManyRequests && code != http.StatusUnauthorized ||
			has("failed to create typed patch object", "denied the request")
	}
	if r.Immutable {
		text = immutableMessage(status, item)
	}
	text = secrets.Text(text)
	if len(text) > maxRefusal {
		text = strings.ToValidUTF8(text[:maxRefusal], "") + "…"
	}
	r.Message = text
	return r
}

// immutableMessage names the fields without the server's dump of their values.
func immutableMessage(status *apierrors.StatusError, item *Item) string {
	var fields []string
	if details := status.ErrStatus.Details; details != nil {
		for _, cause := range details.Causes {
			// The server may name only "spec", or a pod template; the diff knows the field.
			within := false
			for _, change := range item.Verdict.Changes {
				if strings.HasPrefix(change.Path, cause.Field+".") && len(fields) < 8 && !mutableInStatefulSet(item, change.Path) {
					fields, within = append(fields, change.Path), true
				}
			}
			if !within && cause.Field != "" {
				fields = append(fields, cause.Field)
			}
		}
	}
	slices.Sort(fields)
	what := strings.Join(slices.Compact(fields), ", ")
	if what == "" {
		what = status.Error()
	}
	return fmt.Sprintf("%s: "+Immutable+". Restore the old value in Git, or have the object deleted and created again: "+
		"delete it by hand, or annotate it with %s: Force=true,Replace=true", what, manifest.SyncOptions)
}

func mutableInStatefulSet(item *Item, path string) bool {
	return item.Kind == "StatefulSet" && slices.ContainsFunc([]string{
		"replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", "persistentVolumeClaimRetentionPolicy", "minReadySeconds",
	}, func(field string) bool { return strings.HasPrefix(path, "spec."+field) })
}
