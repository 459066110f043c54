// Package child is the process in which the tools run.
package child

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/words"
)

// Serve does the parent's tasks with render until the parent goes. It takes
// over the process: nothing else may run in it.
func Serve(render func(*tool.Job) error) error {
	conn := wire.NewConn(os.NewFile(wire.FromParentFD, "from parent"), os.NewFile(wire.ToParentFD, "to parent"))
	if err := conn.Encode(wire.Hello{Version: wire.Version}); err != nil {
		return errors.New("only Moor itself starts this command")
	}
	memory := newMemoryGuard(os.Getenv(wire.SmallVariable) != "")
	isolate()
	for {
		job := &tool.Job{Ask: func(need wire.Need) wire.Answer { return ask(conn, need) }}
		if err := conn.Decode(&job.Task); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read a task: %w", err)
		}
		release := memory.hold(job.Limits.Memory)
		work(job, render)
		if bloated := release(); bloated {
			job.Outcome.Retire = true
		}
		if err := conn.Encode(wire.Report{Outcome: &job.Outcome}); err != nil {
			return fmt.Errorf("send an outcome: %w", err)
		}
	}
}

// isolate ties the process to its parent, and backs up the tools' own checks:
// no library reaches the network, and with no PATH none finds a program to run.
func isolate() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	os.Clearenv()
	// A date renders alike on every machine.
	time.Local = time.UTC
	http.DefaultTransport = offline{}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
}

type offline struct{}

func (offline) RoundTrip(request *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("%s: a render has no network", tool.ShortURL(request.URL.String()))
}

func ask(conn wire.Conn, need wire.Need) wire.Answer {
	var answer wire.Answer
	if conn.Encode(wire.Report{Need: &need}) != nil || conn.Decode(&answer) != nil {
		os.Exit(1) // The parent has gone, or has given up on this process.
	}
	return answer
}

// work leaves the outcome in job.
func work(job *tool.Job, render func(*tool.Job) error) {
	defer func() {
		if value := recover(); value != nil {
			job.Outcome = wire.Outcome{Failure: describePanic(job, value), Panicked: true, Retire: true}
		}
	}()
	err := json.Unmarshal(job.Source, &job.Spec)
	if err == nil {
		err = render(job)
	}
	if err != nil {
		job.Outcome = wire.Outcome{Failure: words.Shorten(job.Message(err), 4000), Retire: job.Outcome.Retire}
		if job.Outcome.Failure == "" {
			job.Outcome.Failure = "the render failed"
		}
		job.Outcome.Limit, _ = errors.AsType[*wire.LimitError](err)
	}
}

// describePanic gives the first line of a panic, and the function that raised it.
func describePanic(job *tool.Job, value any) string {
	line, _, _ := strings.Cut(job.Secrets.Text(fmt.Sprint(value)), "\n")
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	return fmt.Sprintf("panic in %s: %s", frame.Function, words.Shorten(line, 200))
}
