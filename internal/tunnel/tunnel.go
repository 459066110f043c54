// Package tunnel reaches into a pod through the API server: a shell in a container, or one of its ports.
// Both are a WebSocket whose messages begin with the number of a channel. Unlike client-go's, it works over any transport.
package tunnel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	protocol     = "v4.channel.k8s.io"
	messageBytes = 1 << 20
	openLimit    = 30 * time.Second
	pingEvery    = 15 * time.Second
)

// channels lives until it is closed.
type channels struct {
	ctx    context.Context
	cancel context.CancelFunc
	socket *websocket.Conn
}

// open needs ctx only until it returns. A refusal of the API server is an *apierrors.StatusError.
func open(ctx context.Context, client *http.Client, address string, header http.Header) (*channels, error) {
	opening, stop := context.WithTimeout(ctx, openLimit)
	defer stop()
	socket, response, err := websocket.Dial(opening, address, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Subprotocols: []string{protocol}})
	if response != nil && response.Body != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, refusal(response, err)
	}
	socket.SetReadLimit(messageBytes)
	c := &channels{socket: socket}
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go KeepAlive(c.ctx, socket)
	return c, nil
}

func refusal(response *http.Response, err error) error {
	var status metav1.Status
	switch failed := (*url.Error)(nil); {
	case errors.As(err, &failed):
		return fmt.Errorf("reach the API server: %w", failed.Err)
	case response == nil || response.Body == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return err
	case json.NewDecoder(response.Body).Decode(&status) == nil && status.Kind == "Status":
		return &apierrors.StatusError{ErrStatus: status}
	}
	return fmt.Errorf("the API server or the node answers %s", response.Status)
}

// KeepAlive pings until ctx ends, so that no load balancer drops a quiet socket, and TCP finds out a dead one.
// A pong that does not come proves nothing: it waits behind data that nobody is reading yet.
func KeepAlive(ctx context.Context, socket *websocket.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		limited, stop := context.WithTimeout(ctx, pingEvery)
		_ = socket.Ping(limited)
		stop()
	}
}

func (c *channels) send(channel byte, data []byte) error {
	return c.socket.Write(c.ctx, websocket.MessageBinary, append([]byte{channel}, data...))
}

// receive passes over messages with no data, by which the other end says that it is ready.
func (c *channels) receive() (channel byte, data []byte, err error) {
	for len(data) < 2 {
		if _, data, err = c.socket.Read(c.ctx); err != nil {
			return 0, nil, err
		}
	}
	return data[0], data[1:], nil
}

// Close ends the tunnel, and with it all calls that wait.
func (c *channels) Close() {
	c.cancel()
	_ = c.socket.CloseNow() // It may have ended by itself.
}
