// Package install puts Moor in a cluster, upgrades it and takes it out. It renders the chart and keeps the record that Helm would,
// so that either can follow the other.
package install

import (
	"fmt"
	"io/fs"

	"github.com/moorcd/moor/deploy"
)

// CRDs returns the definitions of all kinds that Moor reads or keeps, as one YAML stream.
func CRDs() ([]byte, error) {
	files, err := fs.Glob(deploy.CRDs, "crds/*.yaml")
	if err != nil {
		return nil, fmt.Errorf("list the built-in CRDs: %w", err)
	}
	var stream []byte
	for _, file := range files {
		// Each file starts with a document separator.
		document, err := deploy.CRDs.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("read a built-in CRD: %w", err)
		}
		stream = append(stream, document...)
	}
	return stream, nil
}
