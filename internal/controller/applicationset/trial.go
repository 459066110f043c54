package applicationset

import (
	"context"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/source/forge"
)

// Generate runs a set's generators as the controller would, and returns its apps unchecked. It writes nothing, and the
// set need not exist. It reads all that a stored set may, so its caller decides who may ask.
func Generate(ctx context.Context, plane *control.Plane, sources *pipeline.Sources, set *argo.ApplicationSet) ([]*argo.Application, error) {
	w := &world{store: store{plane}, sources: sources, hosts: &forge.Hosts{}, set: set, since: time.Now()}
	result, err := w.generate(ctx)
	return result.Applications, err
}

// Same reports whether two sets mean the same when stored.
func Same(a, b *argo.ApplicationSet) bool { return same(a, b) }
