package live

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

// Schemas is the OpenAPI v3 document of one group and version.
type Schemas struct {
	schema.GroupVersion
	// Document is nil if the extension server that has it is down, or the API has just been removed.
	Document []byte
}

var schemasPath = regexp.MustCompile(`^(?:api|apis/([a-z0-9][-a-z0-9.]*))/([-a-z0-9]+)$`)

// OpenAPI reads the documents of the wanted groups. The core group is first, and the others are sorted.
func (c *Cluster) OpenAPI(ctx context.Context, wanted func(group string) bool) ([]Schemas, error) {
	data, err := c.acting.Send(ctx, manifest.Request{Method: http.MethodGet, Path: "/openapi/v3"})
	var index struct{ Paths map[string]struct{} }
	if err == nil {
		err = json.Unmarshal(data, &index)
	}
	if err != nil {
		return nil, fmt.Errorf("read /openapi/v3: %w", err)
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(index.Paths)), func(path string) bool {
		match := schemasPath.FindStringSubmatch(path)
		return match == nil || !wanted(match[1])
	})
	all := make([]Schemas, len(paths))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(8)
	for i, path := range paths {
		readers.Go(func() error {
			match := schemasPath.FindStringSubmatch(path)
			data, err := c.acting.Send(ctx, manifest.Request{Method: http.MethodGet, Path: "/openapi/v3/" + path})
			if err != nil && !apierrors.IsServiceUnavailable(err) && !apierrors.IsNotFound(err) {
				return fmt.Errorf("read /openapi/v3/%s: %w", path, err)
			}
			all[i] = Schemas{GroupVersion: schema.GroupVersion{Group: match[1], Version: match[2]}, Document: data}
			return nil
		})
	}
	return all, readers.Wait()
}
