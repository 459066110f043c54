package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// cleanupTime is how long a command has between SIGTERM and SIGKILL.
const cleanupTime = 2 * time.Second

var errTooMuchOutput = errors.New("too much output")

// workplace is where the commands of one request run.
type workplace struct {
	// root holds the repository, and dir is the app's folder in it.
	root, dir   string
	env         []string
	outputBytes int64
	started     []*os.Process
}

// commandError is the failure of a command.
type commandError struct {
	step, program string
	cause         error
	stderr        string
}

func (e *commandError) Error() string {
	outcome := "failed: " + e.cause.Error()
	if errors.Is(e.cause, context.DeadlineExceeded) {
		outcome = "did not finish"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s command %s %s: %s", e.step, e.program, outcome, e.stderr), ": ")
}

func (e *commandError) Unwrap() error { return e.cause }

// meansNo reports whether a discovery command ended as test, grep and ls do when
// they find nothing. Any other failure leaves open whose folder it is.
func (e *commandError) meansNo() bool {
	exit, is := errors.AsType[*exec.ExitError](e.cause)
	return is && (exit.ExitCode() == 1 || exit.ExitCode() == 2) &&
		(e.stderr == "" || strings.HasSuffix(strings.ToLower(e.stderr), "no such file or directory"))
}

// output runs a command and returns all that it printed.
func (w *workplace) output(ctx context.Context, step string, command Command) ([]byte, error) {
	stdout := &boundedBuffer{limit: w.outputBytes}
	if err := w.run(ctx, step, command, stdout); err != nil {
		return nil, err
	}
	return stdout.data, nil
}

// run runs a command in a process group of its own, until it has exited and
// its output has ended. The end of ctx, or an error from stdout, stops the group.
func (w *workplace) run(ctx context.Context, step string, command Command, stdout io.Writer) error {
	if len(command.Command) == 0 {
		return fmt.Errorf("the plugin has no %s command", step)
	}
	cmd := exec.Command(command.Command[0], slices.Concat(command.Command[1:], command.Args)...)
	cmd.Dir, cmd.Env = w.dir, w.env
	var stderr tailBuffer
	if err := w.supervise(ctx, cmd, stdout, &stderr); err != nil {
		return &commandError{step: step, program: command.Command[0], cause: err, stderr: w.presentable(stderr.data)}
	}
	return nil
}

func (w *workplace) supervise(ctx context.Context, cmd *exec.Cmd, stdout, stderr io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	outPipe, outErr := cmd.StdoutPipe()
	errPipe, errErr := cmd.StderrPipe()
	if err := cmp.Or(outErr, errErr); err != nil {
		return err
	}
	if err := startGroup(cmd); err != nil {
		return err
	}
	w.started = append(w.started, cmd.Process)
	ended := make(chan error, 1)
	go func() {
		var reading sync.WaitGroup
		reading.Go(func() { _, _ = io.Copy(stderr, errPipe) })
		if _, err := io.Copy(stdout, outPipe); err != nil {
			stop(err)
		}
		reading.Wait()
		ended <- cmd.Wait()
	}()
	select {
	case err := <-ended:
		return cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
	}
	terminateGroup(cmd.Process)
	select {
	case <-ended:
	case <-time.After(cleanupTime):
		killGroup(cmd.Process)
		// A process that has left the group may still hold the pipes.
		_, _ = outPipe.Close(), errPipe.Close()
		<-ended
	}
	return context.Cause(ctx)
}

// killStragglers ends what the commands left running. Until then, generate may use what init started.
func (w *workplace) killStragglers() {
	for _, process := range w.started {
		killGroup(process)
	}
}

type boundedBuffer struct {
	limit int64
	data  []byte
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if int64(len(b.data)+len(data)) > b.limit {
		return 0, errTooMuchOutput
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
