package control

import (
	"context"
	"log/slog"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
)

// announceAgain is well within the hour for which the API server keeps an Event by default.
const announceAgain = 30 * time.Minute

// Mention is an object that an announcement is about.
type Mention struct {
	Kind   schema.GroupVersionKind
	Object metav1.Object
}

// Announce keeps an Event on some objects and on each Application of the control
// namespace, until ctx ends. It is for a leader that runs no controller, and so writes no status.
func Announce(ctx context.Context, config *rest.Config, namespace string, log *slog.Logger, e Event, about []Mention) {
	p := &Plane{Config: config}
	if err := p.connect(); err != nil {
		log.Warn("cannot record an Event", "error", err)
		return
	}
	// One line in the log is enough, and the caller has written it.
	events := newRecorder(p.Core, slog.New(slog.DiscardHandler))
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { events.run(ctx) })
	for {
		for _, mention := range about {
			events.Record(mention.Kind, mention.Object, e)
		}
		var apps argo.ApplicationList
		if err := p.Argo.Get().Namespace(namespace).Resource("applications").Do(ctx).Into(&apps); err != nil && ctx.Err() == nil {
			log.Warn("cannot record an Event on the Applications", "error", err)
		}
		for i := range apps.Items {
			events.Record(argo.GroupVersion.WithKind("Application"), &apps.Items[i], e)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(announceAgain):
		}
	}
}
