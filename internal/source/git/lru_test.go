package git

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestACacheForgetsWhatIsNoLongerUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newLRU[string, int](100, nil).forgetting(time.Minute)
		cache.put("old", 0, 1)
		cache.put("used", 0, 1)
		time.Sleep(2 * time.Minute) // The clock is the bubble's.
		cache.get("used")
		cache.put("new", 0, 1)
		for key, want := range map[string]bool{"old": false, "used": true, "new": true} {
			if _, kept := cache.get(key); kept != want {
				t.Errorf("%s is kept: %t", key, kept)
			}
		}
	})
}
