package controller

import (
	"sync/atomic"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Board has what a leader tells its standbys and successors. Its notes are annotations that go with each renewal of the Lease,
// so they cost no request. The zero value is ready for use.
type Board struct {
	notes map[string]func() string
	seen  atomic.Pointer[coordinationv1.Lease]
}

// Post is called before the election begins. It has each renewal ask for a note. While that is "", the last one stays.
func (b *Board) Post(key string, note func() string) {
	if b.notes == nil {
		b.notes = map[string]func() string{}
	}
	b.notes[key] = note
}

// Read returns a note as this replica has last seen it, and who holds the Lease, if anyone does.
func (b *Board) Read(key string) (note, holder string) {
	lease := b.seen.Load()
	if lease == nil || lease.Spec.HolderIdentity == nil {
		return "", ""
	}
	return lease.Annotations[key], *lease.Spec.HolderIdentity
}

func (b *Board) fill(lease *coordinationv1.Lease) {
	for key, note := range b.notes {
		if text := note(); text != "" {
			metav1.SetMetaDataAnnotation(&lease.ObjectMeta, key, text)
		}
	}
}
