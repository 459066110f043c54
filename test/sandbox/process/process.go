// Package process runs programs that cannot outlive their parent, even one
// that is killed. It works on Linux and macOS alike.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Process is a running program and all that it started.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start runs cmd in a process group of its own, so Ctrl-C reaches only the
// caller. The whole group ends when cmd does, on Kill, and when the caller dies.
func Start(cmd *exec.Cmd) (*Process, error) {
	guard, err := startGuard(`kill -s KILL 0`)
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.cmd.Process.Pid}
	if err := cmd.Start(); err != nil {
		guard.fire()
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		guard.fire()
		close(p.done)
	}()
	return p, nil
}

// Run starts cmd and waits for it. It kills cmd when ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	cmd.WaitDelay = 10 * time.Second // Grandchildren may hold the output open.
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Kill()
		return ctx.Err()
	}
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for the program to end and returns how it did.
func (p *Process) Err() error {
	<-p.done
	return p.err
}

// PID returns the id of the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the program alone.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the program as kill -9 does and waits for that. It may be called again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// TempDir makes a folder that is removed when remove is called or the caller dies.
func TempDir(pattern string) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", pattern)
	if err != nil {
		return "", nil, err
	}
	// The second try covers programs that were still writing during the first.
	guard, err := startGuard(`rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, dir)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, sync.OnceFunc(guard.fire), nil
}

// guard is a shell that runs a script once its input closes. Only this process
// holds the other end, so the kernel closes it however this process ends.
type guard struct {
	cmd   *exec.Cmd
	input io.Closer
}

func startGuard(script string, args ...string) (*guard, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", "read -r _; " + script, "sandbox-guard"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a guard process: %w", err)
	}
	return &guard{cmd: cmd, input: input}, nil
}

func (g *guard) fire() {
	_ = g.input.Close()
	_ = g.cmd.Wait()
}
