package gate

import (
	"errors"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// The objects in which Moor keeps its guard against restores: a Lease, and a ConfigMap that may have parts.
const (
	AnchorName = "moor-anchor"
	HoldName   = "moor-recovery"
)

var errGuard = errors.New("no app may write or delete this object: Moor notices a restore of etcd by it")

// guards reports whether an object is one of those. Any namespace may be the control namespace of some Moor.
func guards(key manifest.Key) bool {
	return key.Group == "coordination.k8s.io" && key.Kind == "Lease" && key.Name == AnchorName ||
		key.Group == "" && key.Kind == "ConfigMap" && strings.HasPrefix(key.Name+".", HoldName+".")
}
