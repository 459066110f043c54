package source

import (
	"slices"
	"strings"
)

// Review is a Git host's word that a pull request was opened, changed or closed.
// Like a Push it is only a hint to look again.
type Review struct {
	// Repository has the names by which the host's API knows the target, such as owner/name and a number.
	Repository []string
}

// Concerns reports whether the pull request is for a repository, named by the parts of its path. The
// host does not count: its API may have another address than its pages, and a mistake costs one listing.
func (r Review) Concerns(path ...string) bool {
	name := strings.Join(path, "/")
	return slices.ContainsFunc(r.Repository, func(own string) bool { return strings.EqualFold(own, name) })
}
