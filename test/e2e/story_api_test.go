package e2e

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
)

// as returns a way to the API of the story's first Moor, over REST, for the bearer of a token.
func (s *story) as(token string) rpc.Conn {
	s.needsThePort()
	return client.New(client.Options{URL: s.replicas[0].URL, Token: token, Transport: http.DefaultTransport})
}

// call makes a call that must succeed.
func call[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request) *Response {
	s.Helper()
	response, err := try(s, conn, m, request)
	if err != nil {
		s.Fatalf("%s: code %d: %v", m.Name, rpc.CodeOf(err), err)
	}
	return response
}

// try makes a call that may fail.
func try[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request) (*Response, error) {
	ctx, cancel := context.WithTimeout(s.Context(), *patience)
	defer cancel()
	return m.Call(ctx, conn, request)
}

// callFails makes a call that must fail with a code, and with a message that holds some text.
func callFails[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request, code rpc.Code, text string) {
	s.Helper()
	if _, err := try(s, conn, m, request); err == nil || rpc.CodeOf(err) != code || !strings.Contains(err.Error(), s.expand(text)) {
		s.Errorf("%s: got code %d, %v; want code %d, %q", m.Name, rpc.CodeOf(err), err, code, s.expand(text))
	}
}

// rest sends a request as curl would, and returns the status and the body.
func (s *story) rest(token, verb, path, body string) (int, string) {
	s.Helper()
	s.needsThePort()
	ctx, cancel := context.WithTimeout(s.Context(), *patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, verb, s.replicas[0].URL+s.expand(path), strings.NewReader(s.expand(body)))
	s.must(err)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	s.must(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	s.must(err)
	return response.StatusCode, string(reply)
}
