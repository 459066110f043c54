package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
)

// process is the little of moor run that outlives a restore of etcd.
type process struct {
	config   *rest.Config
	identity string
	log      *slog.Logger
	memory   *guard.Memory
	keys     link.Memory
	// traffic is nil unless this is an agent.
	traffic *checkup.Traffic
	// socket is nil until the first listen. It stays open, so that no connection is refused while all else is rebuilt.
	socket *os.File
}

// listen returns a listener of its own on the process's socket.
func (p *process) listen(ctx context.Context, address string) (net.Listener, error) {
	if p.socket == nil {
		first, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		p.socket, err = first.(*net.TCPListener).File()
		if err = errors.Join(err, first.Close()); err != nil {
			return nil, err
		}
	}
	return net.FileListener(p.socket)
}

func (p *process) close() {
	if p.socket != nil {
		_ = p.socket.Close() // Nothing is written to it.
	}
}
