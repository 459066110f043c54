package notification

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/notify/deliver"
)

func TestRaiseReachesEachSubscriberThatItCan(t *testing.T) {
	var mu sync.Mutex
	var bodies []string
	var outcomes []bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if bodies = append(bodies, r.Method+" "+string(body)); len(bodies) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer server.Close()
	config := Parse(map[string]string{
		"service.webhook.ops": "url: " + server.URL,
		"subscriptions":       "[{recipients: [ops, gone], triggers: [on-moor-restored]}, {recipients: ['ops:other'], triggers: [on-created]}]",
	}, nil, deliver.Shared{})
	c := &Controller{world: &World{Config: func() *notify.Config { return config }}, log: slog.New(slog.DiscardHandler)}
	c.Observe = func(trigger, service string, ok bool) {
		if trigger == "on-moor-restored" && service == "ops" {
			outcomes = append(outcomes, ok)
		}
	}
	err := c.Raise(t.Context(), notify.Notice{Trigger: "on-moor-restored", Subject: "Restored", Text: `All is "held".`})
	if err == nil || !strings.Contains(err.Error(), `there is no service "gone"`) {
		t.Errorf("the error is %v", err)
	}
	const want = `POST {"title": "Restored", "text": "Restored\nAll is \"held\"."}`
	if !slices.Equal(bodies, []string{want, want}) || !slices.Equal(outcomes, []bool{false, true}) {
		t.Errorf("sent %q, observed %v", bodies, outcomes)
	}
}
