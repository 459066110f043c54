package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
)

// Plan is what a command would do. Making one stores nothing.
type Plan struct {
	// Heading says what is done, and where.
	Heading string
	// Warnings are for a person to read before agreeing, and Notes say what is kept or left.
	Warnings, Notes []string
	// Epilogue is for when the plan has run.
	Epilogue string

	cluster *cluster
	// first are the steps that must be done before the record can be stored.
	first, steps []step
	unchanged    int
	secrets      *manifest.Redactor
	// patched are the objects that Helm has written with no server-side apply.
	patched []*unstructured.Unstructured
	// workload runs Moor.
	workload *manifest.Object
	// earlier are the release's records. next, if set, is the one that this plan adds.
	earlier history
	next    *record
	// again makes the plan anew.
	again func(context.Context) (*Plan, error)
	// ifFailed is what a person should know if the plan stops halfway.
	ifFailed string
}

// step is one thing done to one object. One that leaves it alone has no do.
type step struct {
	report.Step
	do func(context.Context) error
}

func (p *Plan) shown() (steps []report.Step) {
	for _, s := range slices.Concat(p.first, p.steps) {
		steps = append(steps, s.Step)
	}
	return steps
}

func (p *Plan) count(action report.Action) (n int) {
	for _, s := range p.shown() {
		if s.Action == action {
			n++
		}
	}
	return n
}

// Changes reports whether there is anything to do.
func (p *Plan) Changes() bool { return p.next != nil || len(p.shown()) > p.count(report.Leave) }

// Text writes the steps and their sum for people. It holds no secret.
func (p *Plan) Text(w io.Writer, options report.TextOptions) error {
	if err := report.StepsText(w, p.shown(), options); err != nil {
		return err
	}
	counts := report.Counts{Create: p.count(report.Create), Update: p.count(report.Update), Delete: p.count(report.Delete), Unchanged: p.unchanged}
	sum := counts.String()
	if !p.Changes() {
		sum = "nothing to change"
	} else if counts.Changes() == 0 {
		sum = "no object changes, and the values are recorded"
	}
	_, err := fmt.Fprintf(w, "\nPlan: %s.\n", sum)
	return err
}

// Renew makes the plan anew, for when time has passed. It fails if that is not what was shown.
func (p *Plan) Renew(ctx context.Context) error {
	fresh, err := p.again(ctx)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(fresh.shown(), p.shown()) || fresh.earlier.nextRevision() != p.earlier.nextRevision() {
		return errors.New("nothing is applied, since the cluster has changed after the plan was made; run the command again")
	}
	*p = *fresh
	return nil
}

// Run carries the plan out, and tells of each step that is done. After a failure, a new plan goes on from where this one stopped.
func (p *Plan) Run(ctx context.Context, tell func(string)) error {
	if err := p.run(ctx, p.first, tell); err != nil {
		return err
	}
	if p.next == nil {
		return p.run(ctx, p.steps, tell)
	}
	p.next.Info.LastDeployed = time.Now()
	if err := p.cluster.store(ctx, p.next); err != nil {
		return fmt.Errorf("record the release: %w", err)
	}
	var failure error
	for _, o := range p.patched {
		failure = errors.Join(failure, p.cluster.handOver(ctx, o))
	}
	if failure == nil {
		failure = p.run(ctx, p.steps, tell)
	}
	if err := p.cluster.conclude(ctx, p.earlier, p.next, failure); err != nil {
		return errors.Join(failure, fmt.Errorf("record the release: %w", err))
	}
	return failure
}

func (p *Plan) run(ctx context.Context, steps []step, tell func(string)) error {
	done := map[report.Action]string{report.Create: "created", report.Update: "updated", report.Delete: "deleted"}
	for _, s := range steps {
		if s.do == nil {
			continue
		}
		if err := s.do(ctx); err != nil {
			return errors.New(strings.TrimSpace(p.hide(err).Error() + ". Mend that and run the command again. " + p.ifFailed))
		}
		tell(s.Key.String() + " " + done[s.Action])
	}
	return nil
}

func (p *Plan) hide(err error) error {
	if err == nil || p.secrets == nil {
		return err
	}
	return errors.New(p.secrets.Prose(err.Error()))
}

// Await returns when the workload of an installation or an upgrade is rolled out and ready.
func (p *Plan) Await(ctx context.Context) error {
	workload, last := p.workload, "it has not been seen"
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		live, err := p.cluster.get(ctx, workload.GVK(), workload.Namespace, workload.Name)
		if live == nil {
			return false, err
		}
		status := health.Of(live.Object)
		last = status.Message
		return status.Code == argo.HealthStatusHealthy, nil
	})
	if err != nil {
		return fmt.Errorf("%s is not ready: %s (%w); see moor doctor --namespace %s", workload.Key, last, cmp.Or(context.Cause(ctx), err), workload.Namespace)
	}
	return nil
}
