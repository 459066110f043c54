package gate

import (
	"errors"
	"testing"

	"github.com/moorcd/moor/internal/manifest"
)

func TestARestoreClosesOnlyAPlanThatDeletes(t *testing.T) {
	rules := Rules{Limits: limitsOf(t, anything), Restored: "held"}
	if keeps := pruning(inGit(1)...); Check(keeps, rules).Closed != "" {
		t.Error("a plan that deletes nothing is closed")
	}
	deletes := pruning(append(inGit(1), extras(1)...)...)
	if _, err := Check(deletes, rules).Permit(deletes.Steps); err == nil || err.Error() != "held" {
		t.Errorf("a plan that deletes gets %v", err)
	}
}

func TestNoAppHasTheAnchorOrTheHold(t *testing.T) {
	lease := func(name string) manifest.Key {
		return manifest.Key{Group: "coordination.k8s.io", Kind: "Lease", Namespace: "argocd", Name: name}
	}
	configMap := func(name string) manifest.Key {
		return manifest.Key{Kind: "ConfigMap", Namespace: "argocd", Name: name}
	}
	for key, refused := range map[manifest.Key]bool{
		lease(AnchorName): true, configMap(HoldName): true, configMap(HoldName + ".abc"): true,
		lease("other"): false, configMap(AnchorName): false, configMap(HoldName + "-notes"): false,
	} {
		if err := limitsOf(t, anything).Object(key); errors.Is(err, errGuard) != refused {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
