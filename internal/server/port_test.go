package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/internal/service"
	"github.com/moorcd/moor/internal/service/about"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/test/grpcconn"
)

const goodToken = "a.b.c"

// port is a running server, whose methods do what a test says.
type port struct {
	*testing.T
	url string
}

func openPort(t *testing.T, s *Server, certificates *Certificates, handlers ...api.Handler) port {
	t.Helper()
	door := api.NewDoor(&api.Env{Plane: &control.Plane{}, Log: slog.New(slog.DiscardHandler)}, handlers, about.Handlers())
	door.Rights = func(auth.Identity) access.Rights { return nil }
	door.Authenticate = func(_ context.Context, token string) (auth.Identity, error) {
		if token != goodToken {
			return auth.Identity{}, errors.New("no such token")
		}
		return auth.Identity{Subject: "ann"}, nil
	}
	s.API = &service.API{Door: door}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- s.Serve(t.Context(), listener, certificates) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return port{t, "http://" + listener.Addr().String()}
}

// conns returns a way in for each protocol.
func (p port) conns(token string) map[string]rpc.Conn {
	return map[string]rpc.Conn{
		"REST":      client.New(client.Options{URL: p.url, Token: token}),
		"gRPC":      grpcconn.Conn{URL: p.url, Token: token},
		"gRPC gzip": grpcconn.Conn{URL: p.url, Token: token, Gzip: true},
		"grpc-web":  grpcconn.Conn{URL: p.url, Token: token, Web: true},
	}
}

// open sends "VERB /path" as JSON with the good token, unless headers of the form "Name: value" say otherwise.
func (p port) open(request string, body io.Reader, headers ...string) *http.Response {
	p.Helper()
	verb, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(p.Context(), verb, p.url+path, body)
	if err != nil {
		p.Fatal(err)
	}
	for _, header := range append([]string{"Authorization: Bearer " + goodToken, "Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ":")
		r.Header.Set(name, strings.TrimSpace(value))
	}
	response, err := grpcconn.Transport(r.Header.Get("Content-Type") == "application/grpc", nil).RoundTrip(r)
	if err != nil {
		p.Fatal(err)
	}
	return response
}

// whole is a response that has been read.
type whole struct {
	status          int
	header, trailer http.Header
	body            string
	err             error
}

func (p port) fetch(request string, body io.Reader, headers ...string) whole {
	p.Helper()
	response := p.open(request, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return whole{response.StatusCode, response.Header, response.Trailer, string(data), err}
}

func configured(t *testing.T, argocd, params, moor map[string]string) func() *settings.Settings {
	t.Helper()
	parsed, err := settings.Parse(argocd, params, moor)
	if err != nil {
		t.Fatal(err)
	}
	return func() *settings.Settings { return parsed }
}
