package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/moorcd/moor/internal/manifest"
)

func (r *release) emitCRDs(root *chart.Chart) error {
	for _, crd := range root.CRDObjects() {
		objects, err := manifest.Decode(r.origins[crd.File], crd.File.Data)
		if err == nil {
			err = r.job.Emit(objects...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// emitOutputs decodes what the templates gave, and orders it as Helm does.
func (r *release) emitOutputs(outputs, files map[string]string) error {
	first := len(r.job.Outcome.Objects)
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		objects, err := decode(outputs[name])
		if err != nil {
			return fmt.Errorf("%s: in its output, %w", files[name], err)
		}
		for _, o := range objects {
			o.Origin = manifest.Origin{File: files[name]}
		}
		if err := r.job.Emit(slices.DeleteFunc(objects, r.isLeftOut)...); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.job.Outcome.Objects[first:], func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind))
	})
	return nil
}

// decode reads a template's output as Helm splits it: any line that starts with
// --- begins a document, whatever follows, and white space before one does not count.
func decode(output string) ([]*manifest.Object, error) {
	var objects []*manifest.Object
	documents := releaseutil.SplitManifests(output)
	names := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	end := 0
	for _, name := range names {
		document := documents[name]
		start := end + max(strings.Index(output[end:], document), 0)
		end = start + len(document)
		found, err := manifest.Decode("", []byte(document+"\n"))
		if err != nil {
			// Once more behind empty lines, so that the message counts from the top of the output.
			lines := strings.Repeat("\n", strings.Count(output[:start], "\n"))
			_, again := manifest.Decode("", []byte(lines+document+"\n"))
			return nil, cmp.Or(again, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// isLeftOut reports whether helm template would drop an object: a hook of a type that it does not know, or a skipped test.
func (r *release) isLeftOut(o *manifest.Object) bool {
	hooks, isHook := o.Marks[helmrelease.HookAnnotation]
	if !isHook {
		return false
	}
	for hook := range strings.SplitSeq(hooks, ",") {
		switch helmrelease.HookEvent(strings.ToLower(strings.TrimSpace(hook))) {
		case helmrelease.HookPreInstall, helmrelease.HookPostInstall, helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade,
			helmrelease.HookPreDelete, helmrelease.HookPostDelete, helmrelease.HookPreRollback, helmrelease.HookPostRollback:
		case helmrelease.HookTest, "test-success":
			if r.options.SkipTests {
				return true
			}
		default:
			return true
		}
	}
	return false
}

func rank(o *manifest.Object) int {
	unknown := len(releaseutil.InstallOrder)
	place := slices.Index(releaseutil.InstallOrder, o.Kind)
	if place < 0 {
		place = unknown
	}
	if _, isHook := o.Marks[helmrelease.HookAnnotation]; isHook {
		place += unknown + 1
	}
	return place
}
