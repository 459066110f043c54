package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/test/grpcconn"
)

func envelope(flags byte, data []byte) io.Reader {
	return bytes.NewReader(append(binary.BigEndian.AppendUint32([]byte{flags}, uint32(len(data))), data...))
}

func packed(data []byte) []byte {
	var out bytes.Buffer
	packer := newPacker(&out)
	_, _ = packer.Write(data)
	_ = packer.Close()
	return out.Bytes()
}

// endless reads as zeros, for ever.
type endless struct{}

func (endless) Read(data []byte) (int, error) {
	clear(data)
	return len(data), nil
}

func TestBadBodiesAreRefused(t *testing.T) {
	const tooLarge = "larger than the limit of 1 MiB (limits.requestSize in moor-cm)"
	p := openPort(t, &Server{Settings: configured(t, nil, nil, map[string]string{"limits.requestSize": "1Mi"})}, nil, echo(rpc.SyncApplication), echo(rpc.CreateSession))
	// Its checksum is wrong, which shows only to one who unpacks it all.
	bomb := packed(make([]byte, 8<<20))
	bomb[len(bomb)-5]++
	for name, c := range map[string]struct {
		body         io.Reader
		header, want string
	}{
		"at the limit": {strings.NewReader(`{"prune":true}` + strings.Repeat(" ", 1<<20-14)), "", "prune"},
		"packed":       {bytes.NewReader(packed([]byte(`{"prune":true}`))), "gzip", "prune"},
		"past it":      {bytes.NewReader(make([]byte, 1<<20+1)), "", tooLarge},
		"chunked":      {io.MultiReader(bytes.NewReader(make([]byte, 1<<20+1))), "", tooLarge},
		"bomb":         {bytes.NewReader(bomb), "gzip", tooLarge},
		"not gzip":     {strings.NewReader("{}"), "gzip", "not valid gzip"},
		"deep":         {strings.NewReader(strings.Repeat("[", 1<<20)), "", "nested deeper"},
	} {
		if got := p.fetch("POST /api/v1/applications/a/sync", c.body, "Content-Encoding: "+c.header); !strings.Contains(got.body, c.want) {
			t.Errorf("REST, %s: got %d %.200s", name, got.status, got.body)
		}
	}
	for _, protocol := range []string{"application/grpc", "application/grpc-web"} {
		for name, c := range map[string]struct {
			body io.Reader
			want string
		}{
			"packed":       {envelope(1, packed([]byte("\x0a\x01a"))), `10 {"name":"a"`},
			"past it":      {envelope(0, make([]byte, 1<<20+1)), "8 the request is " + tooLarge},
			"chunked":      {io.MultiReader(envelope(0, make([]byte, 1<<20+1))), "8 the request is " + tooLarge},
			"bomb":         {envelope(1, bomb), "8 the request is " + tooLarge},
			"not gzip":     {envelope(1, []byte("plain")), "3 the request"},
			"not protobuf": {envelope(0, []byte("\x0a\x7f")), "3 the request: it is not valid protobuf"},
			"deep":         {envelope(0, bytes.Repeat([]byte{0x7b}, 1<<20)), "3 the request: it is not valid protobuf"},
			"cut short":    {strings.NewReader("\x00\xff\xff\xff\xffa"), "3 the request"},
			"no message":   {nil, "3 the request: it must be exactly one message"},
			"two messages": {io.MultiReader(envelope(0, nil), envelope(0, nil)), "3 the request: it must be exactly one message"},
		} {
			reply := p.fetch("POST /"+rpc.SyncApplication.Name, c.body, "Content-Type: "+protocol, "Grpc-Encoding: gzip")
			status := func(key string) string { return cmp.Or(reply.trailer.Get(key), reply.header.Get(key)) }
			if got, _ := url.PathUnescape(status("Grpc-Status") + " " + status("Grpc-Message")); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s, %s: got %s", protocol, name, got)
			}
		}
	}
	for protocol, conn := range p.conns("") {
		_, err := rpc.CreateSession.Call(t.Context(), conn, &rpc.SessionRequest{Password: strings.Repeat("p", publicBodyBytes)})
		if rpc.CodeOf(err) != rpc.ResourceExhausted || !strings.Contains(err.Error(), "64 KiB for calls that need no token") {
			t.Errorf("%s: a stranger's large request: %.200v", protocol, err)
		}
	}
}

func TestNoMoreIsReadThanMayBe(t *testing.T) {
	s := &Server{Settings: configured(t, nil, nil, map[string]string{"limits.requestSize": "1Ki"})}
	openPort(t, s, nil, echo(rpc.SyncApplication))
	for contentType, path := range map[string]string{
		"application/json": "/api/v1/applications/a/sync", "application/grpc": "/" + rpc.SyncApplication.Name, "application/grpc-web": "/" + rpc.SyncApplication.Name,
	} {
		for token, most := range map[string]int64{"": 0, goodToken: 1<<10 + framePrefix + 1} {
			const plenty = 1 << 30
			body := &io.LimitedReader{R: io.MultiReader(strings.NewReader("\x00\xff\xff\xff\xff"), endless{}), N: plenty}
			request := httptest.NewRequest(http.MethodPost, path, body)
			request.Header = http.Header{"Content-Type": {contentType}, "Token": {token}}
			if send(s, request); plenty-body.N > most || token != "" && body.N == plenty {
				t.Errorf("%s with the token %q: %d bytes were read", contentType, token, plenty-body.N)
			}
		}
	}
}

func TestAnUploadIsHeldToOneLimit(t *testing.T) {
	m := rpc.Upload[rpc.LogEntry, rpc.LogEntry]{Method: &rpc.Method{
		Name: "test.Service/Upload", Uploads: true, Request: rpc.PodLogs.Response, Response: rpc.PodLogs.Response, Routes: []rpc.Route{{Verb: http.MethodPost, Path: "/", Body: "*"}},
	}}
	s := &Server{Settings: configured(t, nil, nil, map[string]string{"limits.requestSize": "64Ki"})}
	openPort(t, s, nil, api.Upload(m, func(_ context.Context, _ *api.Caller, parts []*rpc.LogEntry) (*rpc.LogEntry, error) {
		var whole rpc.LogEntry
		for _, part := range parts {
			whole.Content += part.Content
		}
		return &whole, nil
	}))
	procedures := &procedures{server: s, methods: map[string]*rpc.Method{"/" + m.Name: m.Method}}
	own := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isGRPC(r) {
			procedures.serve(w, r, r.URL.Path)
		} else {
			s.rest(m.Method, m.Routes[0])(w, r, nil)
		}
	}))
	own.Config.Protocols = grpcconn.Transport(true, nil).Protocols
	own.Config.Protocols.SetHTTP1(true)
	own.Start()
	defer own.Close()
	large := &rpc.LogEntry{Content: strings.Repeat("a", 40<<10)}
	for protocol, conn := range (port{t, own.URL}).conns(goodToken) {
		if got, err := m.Call(t.Context(), conn, []*rpc.LogEntry{{Content: "a"}, {}, {Content: "b"}}); err != nil || got.Content != "ab" {
			t.Errorf("%s: got %v, %v", protocol, got, err)
		}
		if _, err := m.Call(t.Context(), conn, []*rpc.LogEntry{large, large}); rpc.CodeOf(err) != rpc.ResourceExhausted {
			t.Errorf("%s: got %v", protocol, err)
		}
	}
}
