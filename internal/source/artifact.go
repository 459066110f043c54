package source

import (
	"cmp"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/moorcd/moor/internal/reach"
)

// Artifact is a fetched Helm chart or OCI artifact.
type Artifact struct {
	// Revision is a chart's version, or the digest of an OCI artifact's manifest.
	Revision string
	// Digest is that of the archive, as "sha256:" and 64 hex digits.
	Digest string
	// Tree is the archive's content. A chart's root holds its Chart.yaml.
	Tree Tree
}

// Versions are the versions that a chart or an artifact has. They are safe for concurrent use.
type Versions struct {
	// Names do not change after the first Pick.
	Names []string

	picks sync.Map
}

// Pick returns the place in Names of the version that Helm would choose: the one
// spelt like want, or else the highest that want allows as a range. An empty want
// is "*". A range allows pre-releases only if it names one. A repeated call costs a look-up.
func (v *Versions) Pick(want string) (int, error) {
	type pick struct {
		at  int
		err error
	}
	found, known := v.picks.Load(want)
	if !known {
		at, err := v.choose(want)
		found, _ = v.picks.LoadOrStore(want, pick{at, err})
	}
	return found.(pick).at, found.(pick).err
}

func (v *Versions) choose(want string) (int, error) {
	if at := slices.Index(v.Names, want); at >= 0 && want != "" {
		return at, nil
	}
	allowed, err := semver.NewConstraint(cmp.Or(want, "*"))
	if err != nil {
		return 0, reach.Absent("%q is neither a version nor a range of versions", want)
	}
	// A range overlooks build metadata, by which a version names one build.
	var build string
	if pinned, err := semver.NewVersion(want); err == nil {
		build = pinned.Metadata()
	}
	var at int
	var best, highest *semver.Version
	for i, name := range v.Names {
		version, err := semver.NewVersion(name)
		if err != nil {
			continue
		}
		if isHigher(version, highest) {
			highest = version
		}
		if allowed.Check(version) && (build == "" || version.Metadata() == build) && isHigher(version, best) {
			at, best = i, version
		}
	}
	switch {
	case highest == nil:
		return 0, reach.Absent("no version matches %q: there is none", want)
	case best == nil:
		return 0, reach.Absent("no version matches %q: the highest is %s", want, highest.Original())
	}
	return at, nil
}

// isHigher settles ties by spelling, so that the order of a server's list never moves an app.
func isHigher(a, b *semver.Version) bool {
	return b == nil || cmp.Or(a.Compare(b), cmp.Compare(a.Original(), b.Original())) > 0
}
