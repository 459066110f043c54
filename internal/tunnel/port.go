package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
)

// The channels of a forwarded port. Each begins with the port's number, in portBytes.
const (
	dataChannel    = 0
	failureChannel = 1
	portBytes      = 2
)

// DialPort connects to a port of the pod that has an address at the API server. It listens on nothing.
func DialPort(ctx context.Context, client *http.Client, pod string, number int) (net.Conn, error) {
	c, err := open(ctx, client, pod+"/portforward?ports="+strconv.Itoa(number), nil)
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	p := &port{Conn: near}
	go func() {
		defer far.Close()
		p.deliver(c, far)
	}()
	go func() {
		defer c.Close()
		_, _ = io.Copy(sender{c}, far) // The reader finds out that the tunnel has ended.
	}()
	return p, nil
}

// port is the near end of a pipe, which gives it deadlines.
type port struct {
	net.Conn
	failure atomic.Pointer[string]
}

func (p *port) deliver(c *channels, to io.Writer) {
	var begun [2]bool
	for {
		channel, data, err := c.receive()
		if err != nil || channel > failureChannel {
			return
		}
		if !begun[channel] {
			begun[channel], data = true, data[min(portBytes, len(data)):]
		}
		if len(data) == 0 {
			continue
		} else if channel == failureChannel {
			p.failure.Store(new(string(data)))
			return
		} else if _, err := to.Write(data); err != nil {
			return
		}
	}
}

// blame puts what the node has said in the place of the pipe's error.
func (p *port) blame(n int, err error) (int, error) {
	if failure := p.failure.Load(); err != nil && failure != nil {
		err = errors.New(*failure)
	}
	return n, err
}

func (p *port) Read(data []byte) (int, error)  { return p.blame(p.Conn.Read(data)) }
func (p *port) Write(data []byte) (int, error) { return p.blame(p.Conn.Write(data)) }

type sender struct{ *channels }

func (s sender) Write(data []byte) (int, error) { return len(data), s.send(dataChannel, data) }
