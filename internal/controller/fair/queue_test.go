package fair

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// bench takes keys as a controller does, under a clock that only the test moves. A key's flow is its first letter.
type bench struct {
	*testing.T
	*Queue[string]
	mu    sync.Mutex
	taken []string
	turns map[string]*Turn[string]
}

func with(t *testing.T, slots int, story func(b *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{T: t, turns: map[string]*Turn[string]{}}
		b.Queue = &Queue[string]{Slots: slots, Patience: time.Second, Flow: func(key string) string { return key[:1] }}
		story(b)
	})
}

// takes checks which keys are given out now.
func (b *bench) takes(want string) {
	b.Helper()
	ctx, stop := context.WithCancel(b.Context())
	go func() {
		for turn := b.Take(ctx); turn != nil; turn = b.Take(ctx) {
			b.mu.Lock()
			b.taken, b.turns[turn.Key] = append(b.taken, turn.Key), turn
			b.mu.Unlock()
		}
	}()
	synctest.Wait()
	stop()
	synctest.Wait()
	if got := strings.Join(b.taken, " "); got != want {
		b.Fatalf("took %q, want %q", got, want)
	}
	b.taken = nil
}

func TestFlowsTakeTurnsAndClassesGoInOrder(t *testing.T) {
	with(t, 9, func(b *bench) {
		b.Add(Routine, "r1", "b2")
		b.Add(Bulk, "a1", "a2", "a3", "b1", "b2", "a1")
		b.Add(Prompt, "p1")
		b.Add(Routine, "p1")
		b.takes("p1 a1 b1 a2 b2 a3 r1")
	})
}

func TestUrgentKeysHaveTheirOwnSlotsAndOthersHoldBackForAMoment(t *testing.T) {
	with(t, 1, func(b *bench) {
		b.Add(Bulk, "a1", "a2", "a3")
		b.takes("a1")
		b.Add(Urgent, "a3")
		b.takes("a3")
		b.turns["a1"].Done()
		b.takes("")
		time.Sleep(b.Patience)
		b.takes("a2")
	})
}

func TestAKeyIsWorkedOnByOneAtATime(t *testing.T) {
	with(t, 2, func(b *bench) {
		b.Add(Prompt, "a")
		b.takes("a")
		b.Add(Urgent, "a", "a")
		b.takes("")
		b.turns["a"].Done()
		b.takes("a")
		b.turns["a"].Done()
		if b.takes(""); len(b.entries) > 0 {
			b.Errorf("it still holds %v", b.entries)
		}
	})
}

func TestATurnThatWaitsGivesUpItsSlotAndGetsItBackFirst(t *testing.T) {
	with(t, 1, func(b *bench) {
		b.Add(Bulk, "slow", "a1", "a2")
		b.takes("slow")
		var back atomic.Bool
		slow := b.turns["slow"]
		go func() { slow.Aside(func() { time.Sleep(time.Minute) }); back.Store(true) }()
		b.takes("")
		time.Sleep(2 * time.Minute)
		if !back.Load() {
			b.Fatal("it did not get a free slot back")
		}
		back.Store(false)
		go func() { slow.Aside(func() { time.Sleep(time.Minute) }); back.Store(true) }()
		time.Sleep(2 * b.Patience)
		b.takes("a1")
		if time.Sleep(time.Minute); back.Load() {
			b.Fatal("it went on with no slot")
		}
		b.turns["a1"].Done()
		if b.takes(""); !back.Load() {
			b.Fatal("it did not go on")
		}
	})
}

func TestIdleKeysWaitForQuietAndLeaveHalfOfIt(t *testing.T) {
	with(t, 4, func(b *bench) {
		b.Add(Idle, "i1", "i2")
		b.Add(Routine, "r")
		b.takes("r")
		b.turns["r"].Done()
		b.takes("i1")
		time.Sleep(100 * time.Millisecond)
		b.turns["i1"].Done()
		b.takes("")
		time.Sleep(100 * time.Millisecond)
		b.takes("i2")
	})
}

func TestTheEarliestDelayCountsUntilTheKeyIsTaken(t *testing.T) {
	with(t, 4, func(b *bench) {
		b.AddAfter(Prompt, "a", time.Hour)
		b.AddAfter(Prompt, "a", time.Minute)
		b.AddAfter(Prompt, "a", 2*time.Hour)
		b.AddAfter(Prompt, "b", time.Minute)
		b.Add(Prompt, "b")
		b.takes("b")
		b.turns["b"].Done()
		time.Sleep(time.Minute)
		b.takes("a")
		b.turns["a"].Done()
		time.Sleep(3 * time.Hour)
		b.takes("")
	})
}

func TestNoKeyIsLostOrSharedUnderAnyLoad(t *testing.T) {
	for seed := range uint64(20) {
		with(t, 3, func(b *bench) {
			var asked, served [12]atomic.Int64
			var working [12]atomic.Bool
			go func() {
				for turn := b.Take(b.Context()); turn != nil; turn = b.Take(b.Context()) {
					go func() {
						defer turn.Done()
						i := turn.Key[1] - 'a'
						if working[i].Swap(true) {
							b.Errorf("seed %d: %s has two turns", seed, turn.Key)
						}
						served[i].Store(asked[i].Load())
						turn.Aside(func() { time.Sleep(time.Duration(i) * 200 * time.Millisecond) })
						working[i].Store(false)
					}()
				}
			}()
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				i := random.IntN(len(asked))
				asked[i].Add(1)
				b.Add(Class(random.IntN(int(classes))), fmt.Sprintf("%d%c", i%3, 'a'+i))
				time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
			}
			time.Sleep(time.Hour)
			for i := range asked {
				if asked[i].Load() != served[i].Load() {
					b.Errorf("seed %d: the last wish for key %d was lost", seed, i)
				}
			}
		})
	}
}
