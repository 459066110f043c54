package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/tunnel"
)

const (
	// pasteBytes bounds one message from a terminal's user.
	pasteBytes = 1 << 20
	// terminalStall is how long a user may take no output.
	terminalStall = time.Minute
)

var errNoTerminal = rpc.Errorf(rpc.NotFound, "the terminal is off; exec.enabled in argocd-cm turns it on")

// servingKey has, in a request's context, that of Serve. Closing an http.Server ends no WebSocket.
type servingKey struct{}

// terminal refuses a stranger with a status. It tells others why in a message, since a browser shows its page no status.
func (s *Server) terminal(w http.ResponseWriter, r *http.Request) {
	start, m := time.Now(), rpc.OpenTerminal.Method
	asWrite := r.Clone(r.Context())
	asWrite.Method = http.MethodPost
	conn, err := s.admit(r, m)
	switch {
	case err != nil:
	case !s.settings().Serving.Exec:
		err = errNoTerminal
	case s.isForeignWrite(asWrite):
		err = errForeignWrite
	}
	if err != nil {
		fail(w, err)
		s.observe(m, start, err)
		return
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // The origin has been checked.
	if err != nil {
		return // Accept has answered.
	}
	defer func() { _ = socket.CloseNow() }() // It may be closed.
	socket.SetReadLimit(pasteBytes)
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	if serving, is := ctx.Value(servingKey{}).(context.Context); is {
		defer context.AfterFunc(serving, stop)()
	}
	query, input := r.URL.Query(), make(chan rpc.TerminalMessage)
	go func() { defer stop(); listen(ctx, socket, input) }()
	go tunnel.KeepAlive(ctx, socket)
	send := func(message any) error {
		limited, cancel := context.WithTimeout(ctx, terminalStall)
		defer cancel()
		return wsjson.Write(limited, socket, message)
	}
	err = conn.Call(ctx, m, &rpc.TerminalRequest{
		App: query.Get("appName"), AppNamespace: query.Get("appNamespace"), Project: query.Get("projectName"),
		Namespace: query.Get("namespace"), Pod: query.Get("pod"), Container: query.Get("container"), Shell: query.Get("shell"), Input: input,
	}, send)
	s.observe(m, start, err)
	if err != nil && !errors.Is(err, context.Canceled) {
		_ = send(rpc.TerminalMessage{Operation: rpc.TerminalError, Data: err.Error()}) // The client may be gone.
	}
	_ = socket.Close(websocket.StatusNormalClosure, "") // Likewise.
}

func listen(ctx context.Context, socket *websocket.Conn, input chan<- rpc.TerminalMessage) {
	for {
		var message rpc.TerminalMessage
		if wsjson.Read(ctx, socket, &message) != nil {
			return
		}
		select {
		case input <- message:
		case <-ctx.Done():
			return
		}
	}
}
