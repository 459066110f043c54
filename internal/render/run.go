package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/wire"
)

// maxDepth is how deep renders may nest. Each level holds a process.
const maxDepth = 4

// sourceError is a failure that follows from a render's inputs alone, and so can be kept like a result.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

// crashError is a child's panic or death.
type crashError struct {
	cause string
	// outside says that something other than the render may have killed the child.
	outside bool
}

func (e *crashError) Error() string { return "the render process crashed: " + e.cause }

func isLimit(err error) bool {
	_, is := errors.AsType[*LimitError](err)
	return is
}

// run renders a task and returns what came of it, with all that it read.
func (r *Renderer) run(ctx context.Context, in *Input, task wire.Task) *record {
	s := session{pool: r.processes(), reader: newReader(ctx, in)}
	outcome, err := s.complete(ctx, task)
	made := &record{reads: s.reader.set, limits: in.Limits, err: err}
	if err == nil {
		made.result = &Result{
			Objects: outcome.Objects, Tool: outcome.Tool, Unsupported: outcome.Unsupported,
			UsesHelm: outcome.UsesHelm, Outputs: outcome.Outputs, Secrets: outcome.Secrets,
		}
	}
	return made
}

// session is one render with those nested in it. They share a read set.
type session struct {
	pool   *pool
	reader *reader
}

// complete renders a task. While it waits for an input from outside it holds neither a child nor a turn.
func (s session) complete(ctx context.Context, task wire.Task) (*wire.Outcome, error) {
	for range maxRestarts {
		outcome, err := s.render(ctx, task, 0)
		pending, is := errors.AsType[pendingError](err)
		if !is {
			return outcome, err
		}
		select {
		case <-pending.call.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return nil, fmt.Errorf("the render was stopped after waiting for %d remote inputs and lookups", maxRestarts)
}

func (s session) render(ctx context.Context, task wire.Task, depth int) (*wire.Outcome, error) {
	if task.Dir == "" {
		return &wire.Outcome{}, nil
	}
	// A nested render takes the turn of the one that waits for it. Were it to
	// queue, a pool full of waiting renders would never move.
	if depth == 0 {
		done, err := s.pool.takeTurn(ctx)
		if err != nil {
			return nil, err
		}
		defer done()
	}
	if err := s.enter(ctx, task.Dir, depth); err != nil {
		return nil, err
	}
	outcome, err := s.attempt(ctx, task, depth)
	if crash, is := errors.AsType[*crashError](err); is && crash.outside {
		outcome, err = s.attempt(ctx, task, depth)
	}
	switch {
	case err != nil:
		return nil, err
	case outcome.Limit != nil:
		return nil, outcome.Limit
	case outcome.Panicked:
		return nil, &crashError{cause: outcome.Failure}
	case outcome.Failure != "":
		return nil, sourceError{errors.New(outcome.Failure)}
	}
	return outcome, nil
}

// enter checks that the source's folder exists, and notes its ID before anything in it is read.
func (s session) enter(ctx context.Context, dir string, depth int) error {
	found, err := s.reader.answer(ctx, wire.Need{Kind: wire.Stat, Name: dir})
	switch {
	case err != nil:
		return err
	case found.Absent:
		return sourceError{fmt.Errorf("%w: the repository has no folder %q", ErrPathNotFound, dir)}
	case found.Problem != "":
		return sourceError{fmt.Errorf("path %q: %s", dir, found.Problem)}
	case found.Entry.Type != wire.Folder:
		return sourceError{fmt.Errorf("path %q is a file; name its folder, and pick the file with directory.include", dir)}
	case depth > 0:
		return nil
	}
	return s.reader.enter("", found.Entry.Name)
}

// attempt has one child do a task.
func (s session) attempt(ctx context.Context, task wire.Task, depth int) (*wire.Outcome, error) {
	child, err := s.pool.get(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, task.Limits.Time, task.Limits.TimeError())
	defer cancel()
	spare := context.AfterFunc(ctx, child.kill)

	var aborted error
	outcome, err := child.do(task, func(need wire.Need) (answer wire.Answer) {
		if aborted == nil {
			answer, aborted = s.answer(ctx, need, depth)
		}
		answer.Aborted = aborted != nil
		return answer
	})
	if spare() && err == nil && !outcome.Retire && !child.heavy {
		s.pool.put(child)
	} else {
		child.stop()
	}
	switch {
	case aborted != nil:
		return nil, aborted
	case err == nil:
		return outcome, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case s.pool.isClosed():
		return nil, errClosed
	}
	return nil, child.causeOfDeath(task.Limits)
}

func (s session) answer(ctx context.Context, need wire.Need, depth int) (wire.Answer, error) {
	if need.Kind != wire.Render {
		return s.reader.answer(ctx, need)
	}
	if depth == maxDepth {
		return wire.Answer{Problem: fmt.Sprintf("renders are nested more than %d deep", maxDepth)}, nil
	}
	var spec argo.ApplicationSource
	if err := json.Unmarshal(need.Source, &spec); err != nil {
		return wire.Answer{}, fmt.Errorf("read a nested source: %w", err)
	}
	task, err := newTask(s.reader.in.Input, spec)
	if err != nil {
		return wire.Answer{Problem: err.Error()}, nil // The fault is the source's, so its render reports it.
	}
	outcome, err := s.render(ctx, task, depth+1)
	if _, is := errors.AsType[sourceError](err); is {
		return wire.Answer{Problem: err.Error()}, nil
	} else if err != nil {
		return wire.Answer{}, err
	}
	return wire.Answer{Objects: outcome.Objects}, nil
}
