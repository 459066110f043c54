package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/moorcd/moor/internal/manifest"
)

// image is a reference to one.
type image struct{ repository, tag, digest string }

func parseImage(reference string) (i image) {
	i.repository, i.digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(i.repository, ":"); colon > strings.LastIndex(i.repository, "/") {
		i.repository, i.tag = i.repository[:colon], i.repository[colon+1:]
	}
	return i
}

// SetImage sets the values that name Moor's image from one reference.
func (v Values) SetImage(reference string) {
	i := parseImage(reference)
	v.Set(i.repository, "image", "repository")
	v.setEdition(i)
}

func (v Values) setEdition(i image) {
	v.Set(i.tag, "image", "tag")
	v.Set(i.digest, "image", "digest")
}

func (v Values) namesImage() bool {
	return v.text("image", "repository")+v.text("image", "tag")+v.text("image", "digest") != ""
}

// follow changes values that gave one image so that they give another.
func (v Values) follow(recorded, running string) {
	if i := parseImage(running); i.repository == parseImage(recorded).repository {
		// The repository may be the work of image.registry.
		v.setEdition(i)
	} else {
		v.SetImage(running)
	}
}

func isWorkload(o *manifest.Object) bool { return o.Group == "apps" && imageOf(o.Body()) != "" }

// workloadIn returns the object that runs Moor, or nil.
func workloadIn(objects []*manifest.Object) *manifest.Object {
	if i := slices.IndexFunc(objects, isWorkload); i >= 0 {
		return objects[i]
	}
	return nil
}

// imageOf returns Moor's image in a workload, or "".
func imageOf(workload map[string]any) string {
	containers, _ := manifest.Field(workload, "spec", "template", "spec", "containers").([]any)
	for _, container := range containers {
		if reference, is := manifest.Field(container, "image").(string); is && manifest.Field(container, "name") == DefaultRelease {
			return reference
		}
	}
	return ""
}

// goesBack says why the step from the running image to the next is a downgrade, or "". earlier are those of the release's history.
func goesBack(running, next string, earlier []string) string {
	from, to := parseImage(running), parseImage(next)
	if from.digest == to.digest && (from.digest != "" || from.tag == to.tag) {
		return ""
	}
	if was, will := releaseOf(from.tag), releaseOf(to.tag); was != nil && will != nil && from.tag != to.tag {
		if will.LessThan(was) {
			return fmt.Sprintf("the image %s is older than %s, which runs now", next, running)
		}
		return ""
	}
	if slices.Contains(earlier, next) {
		return fmt.Sprintf("the image %s ran before %s, which runs now", next, running)
	}
	return ""
}

// releaseOf returns the version that a tag names, or nil. That of the FIPS variant is no pre-release.
func releaseOf(tag string) *semver.Version {
	v, _ := semver.StrictNewVersion(strings.TrimSuffix(strings.TrimPrefix(tag, "v"), "-fips"))
	return v
}
