package control

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
)

func TestOutwaitLastsAsLongAsTheViewLags(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		at := func(version string) *moor.Agent {
			return &moor.Agent{ObjectMeta: metav1.ObjectMeta{Name: "one", ResourceVersion: version}}
		}
		caughtUp := time.Now().Add(3 * echoPatience)
		store := Store[*moor.Agent]{plane: &Plane{}, shown: func(types.NamespacedName) *moor.Agent {
			if time.Now().Before(caughtUp) {
				return at("9")
			}
			return at("10")
		}}
		brief, cancel := context.WithTimeout(t.Context(), 2*echoPatience)
		defer cancel()
		if err := store.Outwait(brief, at("10")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("while the view lags it returns %v", err)
		}
		if err := store.Outwait(t.Context(), at("10")); err != nil || time.Now().Before(caughtUp) {
			t.Errorf("it returns %v, %s before the view has caught up", err, time.Until(caughtUp))
		}
	})
}
