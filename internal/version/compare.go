package version

import "github.com/Masterminds/semver/v3"

// Compare orders what some Moor has left, marked with its version, against the version of another.
// A mark that is missing or of a build with no version has no order, and such a build is older than any mark that has.
func Compare(mark, own string) (order int, ordered bool) {
	theirs, err := semver.NewVersion(mark)
	if err != nil || theirs.Prerelease() == "dev" {
		return 0, false
	}
	ours, err := semver.NewVersion(own)
	if err != nil || ours.Prerelease() == "dev" {
		return 1, true
	}
	return theirs.Compare(ours), true
}
