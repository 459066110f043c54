package backup

import (
	"bytes"
	"fmt"

	"github.com/moorcd/moor/internal/manifest"
)

// parseExport reads the output of argocd admin export: YAML documents with no owners, UIDs or field managers.
func parseExport(name string, data []byte) (*Backup, error) {
	objects, err := manifest.Decode(name, data)
	if err != nil {
		return nil, fmt.Errorf("neither a whole backup nor an export of Argo CD: %w", err)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s: it is empty", name)
	}
	// YAML that is cut short is mostly still YAML, and an app with half its spec still an app.
	plain, _ := manifest.Text(data) // Decode has read it.
	if !bytes.HasSuffix(bytes.TrimSpace(plain), []byte("\n---")) {
		return nil, fmt.Errorf("%s: it seems to be cut short, since an export of Argo CD ends in a line of ---. If it is whole, add that line", name)
	}
	return &Backup{Objects: objects}, nil
}
