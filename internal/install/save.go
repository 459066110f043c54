package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/backup"
	"github.com/moorcd/moor/internal/manifest"
)

// Saved is what Save has written.
type Saved struct {
	// CRDs and Backup are files. One is "" if there was nothing to put in it.
	CRDs, Backup string
	Warnings     []string
}

// Save writes the cluster's CRDs and a backup of a control namespace to new files in a folder.
func (p *Plan) Save(ctx context.Context, namespace, dir string, recipients []age.Recipient) (saved Saved, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return saved, err
	}
	stem := filepath.Join(dir, fmt.Sprintf("moor-%s-%s-r%d", namespace, time.Now().UTC().Format("20060102-150405"), p.earlier.nextRevision()-1))
	crds, unread, err := p.cluster.exportDefinitions(ctx)
	if saved.Warnings = unread; err == nil && len(crds) > 0 {
		saved.CRDs = stem + ".crds.yaml"
		err = os.WriteFile(saved.CRDs, crds, 0o600)
	}
	if err != nil {
		return saved, err
	}
	taken, warnings, err := backup.Take(ctx, p.cluster.config, namespace)
	if errors.Is(err, backup.ErrEmpty) {
		return saved, nil
	} else if err != nil {
		return saved, err
	}
	saved.Backup, saved.Warnings = stem+".backup", append(saved.Warnings, warnings...)
	return saved, taken.Save(saved.Backup, false, recipients...)
}

// exportDefinitions returns the cluster's CRDs of Moor's kinds, in a form that can be applied again.
func (c *cluster) exportDefinitions(ctx context.Context) (stream []byte, warnings []string, err error) {
	all, err := definitions()
	if err != nil {
		return nil, nil, err
	}
	for _, d := range all {
		live, err := c.get(ctx, crdKind, "", d.Name)
		switch {
		case apierrors.IsForbidden(err):
			warnings = append(warnings, "you may not read the CRD "+d.Name+", so it is neither saved nor changed")
		case err != nil:
			return nil, nil, err
		case live != nil:
			delete(live.Object, "status")
			for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
				manifest.RemoveField(live.Object, "metadata", name)
			}
			text, err := yaml.Marshal(live.Object)
			if err != nil {
				return nil, nil, err
			}
			stream = append(append(stream, "---\n"...), text...)
		}
	}
	return stream, warnings, nil
}
