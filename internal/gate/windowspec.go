package gate

import (
	"errors"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// WindowActive reports whether a sync window is active at a time, or why it cannot be read.
func WindowActive(spec *argo.SyncWindow, now time.Time) (bool, error) {
	w := window{SyncWindow: spec}
	if err := w.parse(); err != nil {
		return false, err
	}
	active, _ := w.At(now)
	return active, nil
}

// CheckWindow says why a sync window would close its project for good or concern no app, or nil.
func CheckWindow(spec *argo.SyncWindow) error {
	w := window{SyncWindow: spec}
	if len(w.Applications)+len(w.Namespaces)+len(w.Clusters) == 0 {
		return errors.New("it concerns no app; give it applications, namespaces or clusters")
	}
	if _, err := w.concerns("", "", Limits{}); err != nil {
		return err
	}
	return w.parse()
}
