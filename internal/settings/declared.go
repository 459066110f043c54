package settings

import "slices"

// Secrets returns the names of the Secrets of a type, RepositorySecret or RepoCredsSecret, in order.
func (r Repositories) Secrets(secretType string) (names []string) {
	index := r.exact
	if secretType == RepoCredsSecret {
		index = r.prefixes
	}
	for _, list := range index {
		for _, d := range list {
			names = append(names, d.Secret)
		}
	}
	slices.Sort(names)
	return names
}

// SameRepository reports whether two URLs are spellings of one address.
func SameRepository(a, b string) bool { return addressOf(a) == addressOf(b) }

// Repository reads a repository or repo-creds Secret by itself, with nothing inherited.
func (s Secret) Repository() (repository Repository, hasLogin bool) {
	d := s.declared()
	return d.Repository, d.hasLogin
}

// Inherit is ForType for a repository Secret that need not be stored.
func (r Repositories) Inherit(s Secret) Repository {
	own := s.declared()
	found := own.Repository
	if template := longest(r.prefixes, own.kind, addressOf(own.URL), s.text("project")); !own.hasLogin && template != nil {
		found = inherit(found, template.Repository)
	}
	found.Trust = r.Trust
	return found
}
