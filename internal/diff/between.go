package diff

import (
	"slices"

	"github.com/moorcd/moor/internal/manifest"
)

// Between lists all that differs in two states of an object, whoever has set it. It consumes both.
func Between(before, after map[string]any) []Change {
	c := changer{everything: true}
	if after["kind"] == manifest.SecretKind.Kind && builtIn(after) {
		c.secrets = []string{"/data", "/stringData"}
	}
	owners := readOwners(before, slices.Concat(readEntries(before, nil), readEntries(after, nil)))
	dropServerFields(before)
	dropServerFields(after)
	c.walk(before, after, place{owners: owners})
	return c.changes
}
