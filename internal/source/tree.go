// Package source holds what all kinds of source have in common. Each protocol
// has a subpackage.
package source

import "io/fs"

// Tree is the read-only content of one revision of a source. It is safe for
// concurrent use.
//
// Symbolic links are followed, in any element of a name, as long as they stay
// inside the tree. One that leaves it is an error only for whoever follows it.
type Tree interface {
	fs.ReadFileFS
	fs.ReadDirFS
	fs.StatFS
	fs.ReadLinkFS

	// ID returns a short value that changes whenever the content at name does:
	// a file's bytes, or anything stored below a folder. It follows links in
	// name, but not those below a folder. Asking a commit costs no file read.
	ID(name string) (string, error)
}
