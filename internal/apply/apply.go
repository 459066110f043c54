// Package apply sends the requests of permitted steps. It is the only code that
// writes to a destination.
package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/tunnel"
)

// parallel is how many objects of one kind an app writes at a time.
const parallel = 8

// Writer writes to one destination under one identity.
type Writer struct {
	conn    *live.Conn
	cluster *live.Cluster
}

// New returns a Writer that acts as the account of cluster, and tells it of each write.
func New(config *rest.Config, cluster *live.Cluster) (*Writer, error) {
	conn, err := live.Dial(config)
	if err != nil {
		return nil, fmt.Errorf("connect for writing: %w", err)
	}
	return &Writer{conn: conn.For(cluster), cluster: cluster}, nil
}

// Outcome is what came of one step.
type Outcome struct {
	Step *plan.Step
	// Live is the object as it was written. It is nil after a deletion.
	Live *manifest.Live
	// Err is the API server's own error, and may quote a secret.
	Err error
}

// Run carries out permitted steps: kinds one after another, objects of one kind
// side by side. A failed step does not stop the others. A step that finds its
// object changed does, after its batch: the plan is out of date. So does an outage.
func (w *Writer) Run(ctx context.Context, permit gate.Permit) []Outcome {
	steps := permit.Steps()
	outcomes := make([]Outcome, len(steps))
	for start, end := 0, 0; start < len(steps); start = end {
		var batch errgroup.Group
		batch.SetLimit(parallel)
		for ; end < len(steps) && steps[end].SameBatch(steps[start]); end++ {
			i := end
			batch.Go(func() error {
				outcomes[i] = w.run(ctx, steps[i])
				if apierrors.IsConflict(outcomes[i].Err) {
					return outcomes[i].Err
				}
				return ctx.Err()
			})
		}
		if batch.Wait() != nil {
			return outcomes[:end]
		}
	}
	return outcomes
}

// Enter starts the program of a permitted terminal.
func (w *Writer) Enter(ctx context.Context, permit gate.Permit) (*tunnel.Shell, error) {
	steps := permit.Steps()
	if len(steps) != 1 || steps[0].Verb != plan.Enter {
		return nil, errors.New("the permit is not for a terminal")
	} else if err := w.cluster.Admits(steps[0].Key); err != nil {
		return nil, err
	}
	return w.conn.Shell(ctx, steps[0].Requests[0])
}

// cutOff turns an outage into a conflict. Nobody knows whether the request has arrived, so its
// step has not failed, but its plan must be made anew. The same goes for a server that stays busy.
func cutOff(outage error) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusConflict, Reason: metav1.StatusReasonConflict, Message: outage.Error()}}
}

func (w *Writer) run(ctx context.Context, step *plan.Step) Outcome {
	if err := w.cluster.Admits(step.Key); err != nil {
		return Outcome{Step: step, Err: err}
	}
	outcome := Outcome{Step: step}
	for _, request := range step.Requests {
		data, err := w.conn.Send(ctx, request)
		switch {
		case err == nil && request.Deletes(), apierrors.IsNotFound(err) && (!step.Applies() || step.Verb == plan.Recreate):
			w.cluster.RecordDeletion(step.Live)
			return Outcome{Step: step}
		case apierrors.IsConflict(err):
			// The next plan should not have to wait for the watch. If this read fails, it does.
			_, _ = w.cluster.Read(ctx, step.Resource, step.Key)
			return Outcome{Step: step, Err: err}
		case live.IsUnreachable(err), live.IsBusy(err):
			return Outcome{Step: step, Err: cutOff(err)}
		case err != nil:
			return Outcome{Step: step, Err: err}
		}
		if outcome.Live, outcome.Err = w.cluster.Record(step.Resource, data); outcome.Err != nil {
			break
		}
	}
	return outcome
}
