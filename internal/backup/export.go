package backup

import (
	"bytes"
	"fmt"
	"slices"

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
	if o := misplaced(objects); o != nil {
		return nil, fmt.Errorf("%s names its namespace, so this is not what argocd admin export writes; to restore other manifests, "+
			"remove metadata.namespace from those of the control namespace", o.Describe())
	}
	// YAML that is cut short is mostly still YAML, and an app with half its spec still an app.
	plain, _ := manifest.Text(data) // Decode has read it.
	if !bytes.HasSuffix(bytes.TrimSpace(plain), []byte("\n---")) {
		return nil, fmt.Errorf("%s: it seems to be cut short, since an export of Argo CD ends in a line of ---. If it is whole, add that line", name)
	}
	return &Backup{Objects: objects}, nil
}

// misplaced returns an object that seems to name the control namespace, which no export does, or nil.
// It would be written there whatever --namespace says, and so out of the reach of the hold.
func misplaced(objects []*manifest.Object) *manifest.Object {
	if !slices.ContainsFunc(objects, func(o *manifest.Object) bool { return o.Namespace == "" }) {
		return objects[0]
	}
	for _, o := range objects {
		if o.Namespace != "" && !apps.has(o.Key) && !sets.has(o.Key) {
			return o
		}
	}
	return nil
}
