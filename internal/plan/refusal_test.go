package plan_test

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func TestRefuse(t *testing.T) {
	invalid := func(value, detail string) error {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "a", field.ErrorList{field.Invalid(field.NewPath("spec", "template"), value, detail)})
	}
	item := drifted("Job a")
	item.Verdict.Changes = []diff.Change{{Path: "spec.template.spec.image"}, {Path: "spec.parallelism"}}
	var secrets manifest.Redactor
	secrets.Add("s3cret-" + strings.Repeat("x", 2000))
	for _, c := range []struct {
		err          error
		final, stale bool
		says         string
	}{
		{invalid("s3cret-"+strings.Repeat("x", 2000), "too long"), true, false, `"(hidden)": too long`},
		{invalid("s3cret", "field is immutable"), true, false, "spec.template.spec.image: field is immutable. Restore the old value"},
		{apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("modified")), false, true, "modified"},
		{apierrors.NewInternalError(errors.New("failed calling webhook")), false, false, "webhook"},
		{apierrors.NewTooManyRequests("busy", 1), false, false, "busy"},
		{errors.New("connection refused"), false, false, "refused"},
	} {
		r := plan.Refuse(c.err, item, &secrets)
		if r.Final != c.final || r.Stale != c.stale || !strings.Contains(r.Message, c.says) || strings.Contains(r.Message, "s3cret") {
			t.Errorf("%.80s: got %+v", c.err, *r)
		}
	}
}
