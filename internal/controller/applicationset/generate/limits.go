package generate

import (
	"fmt"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

const (
	// maxRows holds for each generator, before its selector, and for the Applications of a set.
	maxRows = 20_000
	// maxBytes holds for all the rows of a run, and again for its Applications.
	maxBytes = 128 << 20
	// maxFileBytes holds for each file of a Git generator.
	maxFileBytes = 2 << 20
	// maxEntries holds for the files and folders that a run looks at.
	maxEntries = 5_000_000
)

// usage is what a run has used of its limits.
type usage struct{ rowBytes, applications, applicationBytes, entries int }

// row counts the nth row of a generator.
func (u *usage) row(params row, n int) error {
	size, err := template.Weigh(params)
	switch u.rowBytes += size.Bytes() + rowOverhead; {
	case err != nil:
		return err
	case n > maxRows:
		return fmt.Errorf("gives more than %d rows; narrow it, or split the set", maxRows)
	case u.rowBytes > maxBytes:
		return fmt.Errorf("the parameters of the set take more than %d MiB; split it", maxBytes>>20)
	}
	return nil
}

// rowOverhead is about the size of an empty map.
const rowOverhead = 256

func (u *usage) application(app *argo.Application) error {
	size, err := template.Weigh(app)
	u.applications++
	switch u.applicationBytes += size.Bytes(); {
	case err != nil:
		return err
	case u.applications > maxRows:
		return fmt.Errorf("the set has more than %d Applications; split it", maxRows)
	case u.applicationBytes > maxBytes:
		return fmt.Errorf("the Applications of the set take more than %d MiB; split it", maxBytes>>20)
	}
	return nil
}

func (u *usage) look(entries int) error {
	if u.entries += entries; u.entries > maxEntries {
		return fmt.Errorf("the patterns of the set look at more than %d files and folders; narrow them", maxEntries)
	}
	return nil
}
