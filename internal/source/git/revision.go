package git

import (
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/source"
)

const (
	shaDigits      = 40
	shortSHADigits = 7
)

// listing is a remote's refs at one time.
type listing struct {
	// from is where the refs came from after redirects, and so where to fetch.
	from endpoint
	refs map[string]ref
	// found holds the outcome of find by revision, since a range looks at every tag.
	found sync.Map
}

// ref is what a name points at. For an annotated tag, id is the tag object.
type ref struct{ id, commit plumbing.Hash }

type revision struct{ name, tagPrefix string }

// target is what to fetch for a revision.
type target struct {
	// sha is a full or short object name in lower case.
	sha string
	// listed is set if a ref points at sha.
	listed bool
}

// find returns what a revision names.
func (l *listing) find(r revision) (target, error) {
	once, known := l.found.Load(r)
	if !known {
		once, _ = l.found.LoadOrStore(r, sync.OnceValues(func() (target, error) { return l.search(r) }))
	}
	return once.(func() (target, error))()
}

func (l *listing) search(r revision) (target, error) {
	if isSHA(r.name) {
		return target{sha: strings.ToLower(r.name)}, nil
	}
	if len(l.refs) == 0 {
		return target{}, badRevision("revision %q not found: the repository is empty", r.name)
	}
	versions := source.Range(r.name)
	if versions != nil {
		if tag, ok := l.highest(versions, r.tagPrefix); ok {
			return tag.target(), nil
		}
		// It may still be the name of a branch, such as 1.x.
	}
	name := r.name
	if source.IsVersion(name) {
		name = r.tagPrefix + name
	}
	branch, isBranch := l.refs["refs/heads/"+name]
	tag, isTag := l.refs["refs/tags/"+name]
	if exact, ok := l.refs[name]; ok {
		return exact.target(), nil
	}
	switch {
	case isBranch && isTag && branch.commit != tag.commit:
		return target{}, badRevision("revision %q is ambiguous: it is both a branch and a tag; write refs/heads/%[1]s or refs/tags/%[1]s", name)
	case isBranch:
		return branch.target(), nil
	case isTag:
		return tag.target(), nil
	}
	if other, ok := l.refs["refs/"+name]; ok {
		return other.target(), nil
	}
	if len(r.name) >= shortSHADigits && len(r.name) < shaDigits && isHex(r.name) {
		return target{sha: strings.ToLower(r.name)}, nil
	}
	return target{}, notFound(name, r.tagPrefix, versions != nil)
}

func notFound(name, tagPrefix string, isRange bool) error {
	switch {
	case isRange && tagPrefix != "":
		return badRevision("revision %q not found: no tag with the prefix %q is in that range", name, tagPrefix)
	case isRange:
		return badRevision("revision %q not found: no tag is in that range", name)
	case name == "HEAD":
		return badRevision("revision HEAD not found: the default branch does not exist; name a branch")
	}
	return badRevision("revision %q not found: no branch, tag or ref has that name", name)
}

func (r ref) target() target { return target{sha: r.id.String(), listed: true} }

// highest returns the tag of the highest version in a range. Among spellings of
// one version the last by name wins, so that the answer does not flap.
func (l *listing) highest(versions *semver.Constraints, tagPrefix string) (ref, bool) {
	prefix := "refs/tags/" + tagPrefix
	var best *semver.Version
	for name := range l.refs {
		text, ok := strings.CutPrefix(name, prefix)
		if !ok {
			continue
		}
		version, err := semver.NewVersion(text)
		if err != nil || !versions.Check(version) {
			continue
		}
		if best == nil || version.GreaterThan(best) || version.Equal(best) && text > best.Original() {
			best = version
		}
	}
	if best == nil {
		return ref{}, false
	}
	return l.refs[prefix+best.Original()], true
}

// tagsOf returns the annotated tags that lead to a commit, last name first.
func (l *listing) tagsOf(commit plumbing.Hash) []string {
	var tags []string
	for name, r := range l.refs {
		if r.commit == commit && r.id != commit {
			tags = append(tags, name)
		}
	}
	slices.SortFunc(tags, func(a, b string) int { return strings.Compare(b, a) })
	return tags
}

// tips returns where the branches and tags point, and any other ref whose SHA starts with prefix.
func (l *listing) tips(prefix string) []string {
	var tips []string
	for name, r := range l.refs {
		sha := r.id.String()
		if strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/") || name == "HEAD" || strings.HasPrefix(sha, prefix) {
			tips = append(tips, sha)
		}
	}
	slices.Sort(tips)
	return slices.Compact(tips)
}

func isSHA(text string) bool { return len(text) == shaDigits && isHex(text) }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }
