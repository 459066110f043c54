package source

import "github.com/Masterminds/semver/v3"

// IsVersion reports whether a revision is one version, such as 1.2 or v1.2.3.
func IsVersion(revision string) bool {
	_, err := semver.NewVersion(revision)
	return err == nil
}

// Range returns the versions that a revision such as 1.2.* or ">=1.0 <2" stands
// for, or nil if it is no range. One version is a name, not a range.
func Range(revision string) *semver.Constraints {
	if revision == "" || IsVersion(revision) {
		return nil
	}
	constraints, err := semver.NewConstraint(revision)
	if err != nil {
		return nil
	}
	return constraints
}
