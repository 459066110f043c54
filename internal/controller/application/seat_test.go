package application

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

func TestSeatsAreBoundedAndLapse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s seats
		givenUp := make(chan *seat, 3*maxIdleSeats)
		giveUp := func(left *seat) { givenUp <- left }
		appOf := func(n int) *argo.Application {
			return &argo.Application{ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprint(n))}}
		}
		first, second := s.take(appOf(0)), s.take(appOf(0))
		if first.name == second.name {
			t.Fatal("two visits share a seat")
		}
		s.leave(first, giveUp)
		if s.leave(second, giveUp); <-givenUp != second || s.take(appOf(0)) != first {
			t.Fatal("an app must keep just the first seat that is left")
		}
		for n := range 2 * maxIdleSeats {
			s.leave(s.take(appOf(n)), giveUp)
		}
		if len(givenUp) != maxIdleSeats {
			t.Errorf("%d seats were given up at once", len(givenUp))
		}
		time.Sleep(seatIdle)
		if synctest.Wait(); len(givenUp) != 2*maxIdleSeats || len(s.idle) > 0 {
			t.Errorf("%d seats were given up, and %d are idle", len(givenUp), len(s.idle))
		}
	})
}
