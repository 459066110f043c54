package fence

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var limits = Limits{Hold: time.Minute, Lapse: time.Hour}

func TestAWokenLeaderSendsNothingBeforeAnyTimerFires(t *testing.T) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer server.Close()
	send := func(ctx context.Context) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodDelete, server.URL, http.NoBody)
		response, err := Transport(http.DefaultTransport).RoundTrip(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	term, f := New(t.Context(), time.Now(), limits)
	defer f.Close()
	if err := send(term); err != nil {
		t.Fatal(err)
	}

	// As after a suspend, only the wall clock has moved.
	f.now = func() time.Time { return time.Now().Round(0).Add(limits.Lapse) }
	if err := send(context.WithoutCancel(term)); !errors.Is(err, ErrLapsed) || term.Err() == nil {
		t.Errorf("the request ended with %v, and the term with %v", err, term.Err())
	}
	if f.Renew(f.now()) || Lasts(term) {
		t.Error("a late renewal brought the term back")
	}
	if err := send(t.Context()); err != nil || arrived.Load() != 2 {
		t.Errorf("a request of no term ended with %v; %d have arrived, want 2", err, arrived.Load())
	}
}

func TestRequestsWaitForAnOverdueRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		term, f := New(t.Context(), time.Now().Add(-limits.Hold), limits)
		defer f.Close()
		passed := make(chan error, 1)
		go func() { passed <- Pass(term) }()
		if synctest.Wait(); len(passed) > 0 {
			t.Fatal("a request went ahead of the renewal")
		}
		if !f.Renew(time.Now()) || <-passed != nil {
			t.Fatal("the renewal did not let the request go")
		}

		f.Renew(time.Now().Add(-limits.Hold))
		if err := Pass(term); !errors.Is(err, ErrLapsed) || term.Err() == nil {
			t.Errorf("with no renewal the request ended with %v, and the term with %v", err, term.Err())
		}
	})
}
