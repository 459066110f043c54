package policy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// What one policy may take for one object, and for a whole plan.
const (
	objectTime = time.Second
	planTime   = 10 * time.Second
)

// mostAnswers bounds the messages of one rule for one input.
const mostAnswers = 100_000

func limited(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, tooSlow(limit))
}

type tooSlow time.Duration

func (t tooSlow) Error() string { return "it took more than " + time.Duration(t).String() }

// noData is the store that the library asks for. Nothing is ever written to it.
var noData = sync.OnceValue(inmem.New)

// newQuery makes a built-in's error end the query. By default it only makes the rule silent.
func newQuery(body ast.Body) *topdown.Query {
	return topdown.NewQuery(body).WithStrictBuiltinErrors(true)
}

// run returns the value of answer in each solution of a query. It returns when ctx ends,
// even if the library is inside a built-in that cannot be stopped. Errors start with their place.
func run(ctx context.Context, compiler *ast.Compiler, query *topdown.Query, place string) ([]*ast.Term, error) {
	var answers []*ast.Term
	stop, done := &watchdog{}, make(chan error, 1)
	solve := func(txn storage.Transaction) error {
		query = query.WithCompiler(compiler).WithStore(noData()).WithTransaction(txn).WithCancel(stop)
		return query.Iter(withBudget(ctx), func(result topdown.QueryResult) error {
			if answers = append(answers, result[answer]); len(answers) > mostAnswers {
				return fmt.Errorf("the rule holds more than %d times", mostAnswers)
			}
			if value := result[answer]; value != nil && weigh(value, mostBytes) > mostBytes {
				return errTooLarge
			}
			return nil
		})
	}
	go func() {
		done <- safely(func() error { return storage.Txn(ctx, noData(), storage.TransactionParams{}, solve) })
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		stop.Cancel()
	}
	var failure *topdown.Error
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", place, context.Cause(ctx))
	case stop.stopped.Load():
		return nil, fmt.Errorf("%s: %w", place, errTooLarge)
	case errors.As(err, &failure) && failure.Location != nil:
		return nil, fmt.Errorf("%s: %s", at(failure.Location), failure.Message)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return answers, nil
}
