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
	if _, err := try(s, conn, m, request); !s.failedAs(err, code, text) {
		s.Errorf("%s: got code %d, %v; want code %d, %q", m.Name, rpc.CodeOf(err), err, code, s.expand(text))
	}
}

// callUntil repeats a call that must succeed until done accepts the reply, which Moor may take from a cache that lags.
func callUntil[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request, done func(*Response) bool) (response *Response) {
	s.Helper()
	if !s.poll(func() bool {
		response = call(s, conn, m, request)
		return done(response)
	}) {
		s.Fatalf("%s still answers %.3000s", m.Name, s.encode(response))
	}
	return response
}

// callPast is call, repeated while it is refused with a code and a text that say to try again.
func callPast[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request, code rpc.Code, text string) (response *Response) {
	s.Helper()
	var err error
	s.poll(func() bool {
		response, err = try(s, conn, m, request)
		return !s.failedAs(err, code, text)
	})
	if err != nil {
		s.Fatalf("%s: code %d: %v", m.Name, rpc.CodeOf(err), err)
	}
	return response
}

// callComesToFail is callFails for a refusal that rests on something which Moor may not have heard of yet.
func callComesToFail[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request, code rpc.Code, text string) {
	s.Helper()
	var err error
	if !s.poll(func() bool {
		_, err = try(s, conn, m, request)
		return s.failedAs(err, code, text)
	}) {
		s.Fatalf("%s: still got code %d, %v; want code %d, %q", m.Name, rpc.CodeOf(err), err, code, s.expand(text))
	}
}

func (s *story) failedAs(err error, code rpc.Code, text string) bool {
	return err != nil && rpc.CodeOf(err) == code && strings.Contains(err.Error(), s.expand(text))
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
