package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/utils/exec"
)

// The streams of exec and port-forward are served by the code that container runtimes serve them with.
const (
	streamIdle    = 10 * time.Minute
	streamOpening = 30 * time.Second
)

// Forward says which address on this machine stands for the ports of the pods in a namespace.
func (c *Cluster) Forward(ctx context.Context, namespace, address string) error {
	c.forwards.Store(namespace, address)
	return c.needKubelet(ctx)
}

func (c *Cluster) servePort(w http.ResponseWriter, r *http.Request) {
	options, err := portforward.NewV4Options(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	address, _ := c.forwards.Load(r.PathValue("namespace"))
	portforward.ServePortForward(w, r, forwarder(fmt.Sprint(address)), r.PathValue("pod"), "", options, streamIdle, streamOpening, portforward.SupportedProtocols)
}

type forwarder string

func (address forwarder) PortForward(ctx context.Context, _, _ string, _ int32, stream io.ReadWriteCloser) error {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", string(address))
	if err != nil {
		return err
	}
	defer conn.Close()
	go func() {
		defer conn.Close()
		_, _ = io.Copy(conn, stream) // Either end may hang up.
	}()
	_, _ = io.Copy(stream, conn) // Likewise.
	return nil
}

func serveExec(w http.ResponseWriter, r *http.Request) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeExec(w, r, madeUpShell{}, r.PathValue("pod"), "", r.PathValue("container"), r.URL.Query()["command"], options,
		streamIdle, streamOpening, remotecommand.SupportedStreamingProtocols)
}

// madeUpShell is the sh of every container, which has no other program. It knows echo, stty and exit, and runs nothing on this machine.
type madeUpShell struct{}

func (madeUpShell) ExecInContainer(_ context.Context, _, _, container string, command []string, in io.Reader, out, _ io.WriteCloser,
	tty bool, resize <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	if !tty || in == nil || strings.Join(command, " ") != "sh" {
		return fmt.Errorf("exec: %q: executable file not found in $PATH", command)
	}
	var size atomic.Value
	size.Store("0 0")
	go func() {
		for now := range resize {
			size.Store(fmt.Sprint(now.Height, now.Width))
		}
	}()
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, container+"$ ")
	for answer := "(a simulated shell: no container runs)"; ; {
		_, _ = fmt.Fprintln(screen, answer) // The next read fails too.
		line, err := screen.ReadLine()
		if errors.Is(err, io.EOF) || line == "exit" {
			return nil
		} else if err != nil {
			return err
		}
		switch program, words, _ := strings.Cut(line, " "); program {
		case "echo":
			answer = words
		case "stty":
			answer = size.Load().(string)
		case "exit":
			return exec.CodeExitError{Err: errors.New("exit status 1"), Code: 1}
		default:
			answer = "sh: " + program + ": not found"
		}
	}
}
