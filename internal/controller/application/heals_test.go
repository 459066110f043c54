package application

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

func TestHealsBackOffForEachObject(t *testing.T) {
	var h heals
	now, fought, other := noon, manifest.Key{Name: "fought"}, manifest.Key{Name: "other"}
	look := func(drifted ...manifest.Key) ([]manifest.Key, time.Duration) {
		h.observe(drifted, now)
		return h.take(drifted, now)
	}
	var waits []time.Duration
	for range 7 {
		if due, _ := look(fought); len(due) != 1 {
			t.Fatalf("no heal after waiting %v", waits)
		}
		look()
		due, wait := look(fought)
		if waits = append(waits, wait); len(due) > 0 {
			t.Fatal("healed twice at once")
		}
		now = now.Add(wait)
	}
	if got := fmt.Sprint(waits); got != "[2s 6s 18s 54s 2m42s 5m0s 5m0s]" {
		t.Errorf("the waits are %s", got)
	}
	look(fought)
	if due, _ := look(fought, other); !slices.Equal(due, []manifest.Key{other}) {
		t.Errorf("beside a fight, %v are healed", due)
	}
	look()
	now = now.Add(quietTime)
	if due, _ := look(fought); len(due) != 1 {
		t.Error("a quiet minute does not end the backoff")
	}
}
