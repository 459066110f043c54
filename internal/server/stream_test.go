package server

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/codec"
	"github.com/moorcd/moor/internal/service/api"
)

// script sends a line for each letter of the app's name, and fails at an x.
var script = api.Stream(rpc.PodLogs, func(_ context.Context, _ *api.Caller, query *rpc.PodLogsQuery, send func(*rpc.LogEntry) error) error {
	for _, letter := range strings.TrimPrefix(query.Name, "-") {
		if letter == 'x' {
			return rpc.Errorf(rpc.PermissionDenied, "100%% gone\né")
		}
		if err := send(&rpc.LogEntry{Content: string(letter)}); err != nil {
			return err
		}
	}
	return nil
})

func framed(t *testing.T, message any) io.Reader {
	t.Helper()
	data, err := codec.EncodeProto(message)
	if err != nil {
		t.Fatal(err)
	}
	return envelope(0, data)
}

func TestStreamsEndAsTheirHandlersDo(t *testing.T) {
	observed := make(chan rpc.Code, 1)
	p := openPort(t, &Server{Observe: func(_ string, code rpc.Code, _ time.Duration) { observed <- code }}, nil, script)
	for protocol, conn := range p.conns(goodToken) {
		for _, name := range []string{"-", "ab", "x", "abx"} {
			got := ""
			err := rpc.PodLogs.Call(t.Context(), conn, &rpc.PodLogsQuery{Name: name}, func(entry *rpc.LogEntry) error { got += entry.Content; return nil })
			if rpc.CodeOf(err) == rpc.PermissionDenied && err.Error() == "100% gone\né" {
				got += "x"
			} else if err != nil {
				got += err.Error()
			}
			if code := <-observed; got != strings.TrimPrefix(name, "-") || code != rpc.CodeOf(err) {
				t.Errorf("%s, %s: got %q, and the code %d was observed", protocol, name, got, code)
			}
		}
	}
}

func TestTheFormsOfARESTStream(t *testing.T) {
	p := openPort(t, &Server{}, nil, script)
	const failure = `{"error":{"grpc_code":7,"http_code":403,"message":"100% gone\né","http_status":"Forbidden"}}`
	for _, c := range []struct {
		path, accept, want string
		status             int
	}{
		{"ax/logs?fields=result.content", "*/*", `{"result":{"content":"a"}}` + "\n" + failure + "\n", 200},
		{"ax/logs?fields=result.content", "text/event-stream", `data: {"result":{"content":"a"}}` + "\n\ndata: " + failure + "\n\n", 200},
		{"x/logs", "*/*", failure + "\n", 403},
		{"ab/pods/p/logs?download=true", "*/*", "a\nb\n", 200},
	} {
		if got := p.fetch("GET /api/v1/applications/"+c.path, nil, "Accept: "+c.accept); got.status != c.status || got.body != c.want {
			t.Errorf("%s: got %d %q, want %q", c.path, got.status, got.body, c.want)
		}
	}
	if got := p.fetch("GET /api/v1/applications/"+strings.Repeat("a", 5000)+"x/logs?download=true", nil); got.err == nil {
		t.Error("a download that was cut short looks whole")
	}
}

// The argocd program reads a failure only from the headers, needs a trailer frame otherwise, and unpacks nothing.
func TestGRPCWebSuitsTheArgoCDProgram(t *testing.T) {
	p := openPort(t, &Server{}, nil, script)
	ask := func(name string, headers ...string) whole {
		return p.fetch("POST /"+rpc.PodLogs.Name, framed(t, &rpc.PodLogsQuery{Name: name}),
			append(headers, "Content-Type: application/grpc-web+proto", "User-Agent: argocd-client/v3.5.1", "Grpc-Accept-Encoding: gzip")...)
	}
	for want, got := range map[string]whole{"7": ask("x"), "16": ask("a", "Token: bad")} {
		if got.status != http.StatusOK || got.header.Get("Grpc-Status") != want {
			t.Errorf("got %+v, want the code %s in a header", got, want)
		}
	}
	if got := ask("-"); !strings.HasPrefix(got.body, "\x80") || got.header.Get("Grpc-Encoding") != "" {
		t.Errorf("an empty stream gave %+v", got)
	}
	if got := ask("ax"); !errors.Is(got.err, io.ErrUnexpectedEOF) || strings.Contains(got.body, "grpc-status") {
		t.Errorf("a late failure gave %+v", got)
	}
}

func TestAQuietStreamOutlivesTheTimeouts(t *testing.T) {
	t.Parallel()
	const short = 4 * time.Second
	speak := make(chan struct{})
	p := openPort(t, &Server{readTimeout: short, stall: short, keepAlive: short / 4}, nil,
		api.Stream(rpc.PodLogs, func(ctx context.Context, _ *api.Caller, _ *rpc.PodLogsQuery, send func(*rpc.LogEntry) error) error {
			err := send(&rpc.LogEntry{})
			select {
			case <-speak:
			case <-ctx.Done():
			}
			return errors.Join(err, ctx.Err(), send(&rpc.LogEntry{Last: true}))
		}))
	conns, ended := p.conns(goodToken), make(chan error)
	for _, conn := range conns {
		begun := make(chan struct{}, 2)
		go func() {
			defer close(begun)
			ended <- rpc.PodLogs.Call(t.Context(), conn, &rpc.PodLogsQuery{Name: "a"}, func(*rpc.LogEntry) error { begun <- struct{}{}; return nil })
		}()
		select {
		case <-begun:
		case err := <-ended:
			t.Fatal(err)
		}
	}
	// Five keep-alives take longer than either timeout.
	response := p.open("GET /api/v1/applications/a/logs", nil, "Accept: text/event-stream")
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for seen := 0; seen < 5; {
		if !lines.Scan() {
			t.Fatalf("the stream ended: %v", lines.Err())
		} else if lines.Text() == ":" {
			seen++
		}
	}
	close(speak)
	for range conns {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
}

func TestAStalledReaderIsDropped(t *testing.T) {
	t.Parallel()
	dropped := make(chan struct{})
	p := openPort(t, &Server{stall: 3 * time.Second}, nil,
		api.Stream(rpc.PodLogs, func(_ context.Context, _ *api.Caller, _ *rpc.PodLogsQuery, send func(*rpc.LogEntry) error) (err error) {
			for entry := (&rpc.LogEntry{Content: strings.Repeat("a", 1<<20)}); err == nil; {
				err = send(entry)
			}
			dropped <- struct{}{}
			return err
		}))
	for _, contentType := range []string{"", "application/grpc", "application/grpc-web"} {
		request, body := "POST /"+rpc.PodLogs.Name, framed(t, &rpc.PodLogsQuery{Name: "a"})
		if contentType == "" {
			request, body = "GET /api/v1/applications/a/logs", nil
		}
		response := p.open(request, body, "Content-Type: "+contentType)
		<-dropped
		if _, err := io.Copy(io.Discard, response.Body); err == nil && response.Trailer.Get("Grpc-Status") != "1" {
			t.Errorf("%s: the stream seems to have ended well", contentType)
		}
		response.Body.Close()
	}
}

func TestAPackedStreamHoldsNothingBack(t *testing.T) {
	p := openPort(t, &Server{}, nil, api.Stream(rpc.WatchSummaries, func(ctx context.Context, _ *api.Caller, _ *rpc.Empty, send func(*rpc.SummaryBatch) error) error {
		err := send(&rpc.SummaryBatch{Complete: true})
		<-ctx.Done()
		return err
	}))
	for _, encoding := range []string{"gzip", ""} {
		response := p.open("GET /api/v1/stream/application-summaries", nil, "Accept-Encoding: "+cmp.Or(encoding, "identity"))
		var body io.Reader = response.Body
		if encoding != "" {
			var err error
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatal(err)
			}
		}
		line, err := bufio.NewReader(body).ReadString('\n')
		if got := response.Header.Get("Content-Encoding"); got != encoding || line != `{"result":{"total":0,"complete":true}}`+"\n" {
			t.Errorf("got %q as %q, want it as %q: %v", line, got, encoding, err)
		}
		_ = response.Body.Close()
	}
}
