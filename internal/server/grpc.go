package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/codec"
)

// procedures serves the methods over gRPC and grpc-web. connect does the framing, and codec the messages.
type procedures struct {
	server  *Server
	methods map[string]*rpc.Method
	// handlers has a connect handler for each limit on a body.
	handlers sync.Map
}

func newProcedures(s *Server) *procedures {
	p := &procedures{server: s, methods: map[string]*rpc.Method{}}
	for _, m := range rpc.Methods() {
		if !m.Own() {
			p.methods["/"+m.Name] = m
		}
	}
	return p
}

// isGRPC takes in grpc-web. Another site's page cannot send either type without asking first.
func isGRPC(r *http.Request) bool {
	kind := strings.TrimSuffix(r.Header.Get("Content-Type"), "+proto")
	return r.Method == http.MethodPost && (kind == "application/grpc" || kind == "application/grpc-web")
}

func grpcError(err error) error {
	if err == nil {
		return nil
	}
	// Not wrapped, or connect might find a code of its own inside.
	return connect.NewError(connect.Code(rpc.CodeOf(err)), errors.New(err.Error()))
}

var grpcErrors = connect.NewErrorWriter()

// refuse reports an error in the protocol of the request.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	if isGRPC(r) {
		_ = grpcErrors.Write(w, r, grpcError(err)) // The client may be gone.
	} else {
		fail(w, err)
	}
}

func (p *procedures) serve(w http.ResponseWriter, r *http.Request, path string) {
	m := p.methods[path]
	if m == nil {
		refuse(w, r, rpc.Errorf(rpc.Unimplemented, "Moor has no method %.200s", path))
		return
	}
	start := time.Now()
	c := &grpcCall{method: m, limit: p.server.bodyLimit(m), w: w}
	defer func() { p.server.observe(m, start, c.err) }()
	if c.conn, c.err = p.server.admit(r, m); c.err == nil && r.ContentLength > c.limit.bytes+framePrefix {
		c.err = c.limit.exceeded()
	}
	if c.err != nil {
		refuse(w, r, c.err)
		return
	}
	r = r.Clone(context.WithValue(r.Context(), grpcCallKey{}, c))
	r.Body = http.MaxBytesReader(nil, r.Body, c.limit.bytes+framePrefix)
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc-web") {
		// The argocd program offers gzip here and cannot read it, and takes any trailer for success.
		r.Header.Del("Grpc-Accept-Encoding")
		c.deaf = strings.HasPrefix(r.UserAgent(), "argocd-client/")
	}
	// This stands if connect refuses the request before it hands over the message.
	c.err = rpc.Errorf(rpc.InvalidArgument, "the request is not valid gRPC")
	p.handler(c.limit.bytes).ServeHTTP(w, r)
}

// framePrefix is the size of a message's flags and length.
const framePrefix = 5

func (p *procedures) handler(limit int64) http.Handler {
	if known, ok := p.handlers.Load(limit); ok {
		return known.(http.Handler)
	}
	// On the wire all kinds of method are alike, so one serves for all. Only an interceptor gets at the bare stream.
	handler := connect.NewServerStreamHandler[frame, frame]("/moor/Call", nil,
		connect.WithInterceptors(callInterceptor{}), connect.WithCodec(frames{}), connect.WithCompressMinBytes(gzipBytes),
		connect.WithCompression("gzip", func() connect.Decompressor { return &boundedGzip{limit: limit} }, func() connect.Compressor { return newPacker(nil) }))
	p.handlers.Store(limit, handler)
	return handler
}

// callInterceptor hands a stream to the grpcCall in its context.
type callInterceptor struct{ connect.Interceptor }

func (callInterceptor) WrapStreamingHandler(connect.StreamingHandlerFunc) connect.StreamingHandlerFunc {
	return func(ctx context.Context, stream connect.StreamingHandlerConn) error {
		c := ctx.Value(grpcCallKey{}).(*grpcCall)
		c.err = c.run(ctx, stream)
		return grpcError(c.err)
	}
}

type grpcCallKey struct{}

// grpcCall is one admitted call.
type grpcCall struct {
	method *rpc.Method
	conn   rpc.Conn
	limit  bodyLimit
	w      http.ResponseWriter
	// deaf says that the client sees no error that comes after a reply.
	deaf bool
	err  error
}

func (c *grpcCall) run(ctx context.Context, stream connect.StreamingHandlerConn) error {
	request, err := c.receive(stream)
	if err != nil {
		return err
	}
	_ = http.NewResponseController(c.w).SetReadDeadline(time.Time{}) // Not every writer has deadlines.
	var sent bool
	c.err = c.conn.Call(ctx, c.method, request, func(reply any) error {
		data, err := codec.EncodeProto(reply)
		if err != nil {
			return rpc.Errorf(rpc.Internal, "the reply: %w", err)
		}
		sent = true
		if err := stream.Send(&frame{data}); err != nil {
			return rpc.Errorf(rpc.Canceled, "the client has stopped reading: %w", err)
		}
		return nil
	})
	if c.err != nil && sent && c.deaf {
		panic(http.ErrAbortHandler) // A broken connection is the one failure that it notices.
	}
	if c.err == nil && !sent {
		// With any header of ours, grpc-web ends with a trailer frame, which the argocd program needs.
		stream.ResponseHeader().Set("Moor-Replies", "0")
	}
	return c.err
}

func (c *grpcCall) receive(stream connect.StreamingHandlerConn) (any, error) {
	var decoder codec.ProtoDecoder
	parts := reflect.Zero(reflect.SliceOf(reflect.PointerTo(c.method.Request)))
	for left := c.limit.bytes; ; {
		var f frame
		err := stream.Receive(&f)
		left -= int64(len(f.data))
		switch {
		case left < 0, connect.CodeOf(err) == connect.CodeResourceExhausted:
			return nil, c.limit.exceeded()
		case errors.Is(err, io.EOF) && c.method.Uploads:
			return parts.Interface(), nil
		case errors.Is(err, io.EOF) && parts.Len() == 1:
			return parts.Index(0).Interface(), nil
		case errors.Is(err, io.EOF), err == nil && parts.Len() == 1 && !c.method.Uploads:
			return nil, rpc.Errorf(rpc.InvalidArgument, "the request: it must be exactly one message")
		case err != nil:
			return nil, rpc.Errorf(rpc.InvalidArgument, "the request: %w", err)
		}
		part := reflect.New(c.method.Request)
		if err := decoder.Decode(f.data, part.Interface()); err != nil {
			return nil, rpc.Errorf(rpc.InvalidArgument, "the request: %w", err)
		}
		parts = reflect.Append(parts, part)
	}
}

// frame is a message in its protobuf form.
type frame struct{ data []byte }

// frames is the codec that connect is given.
type frames struct{}

func (frames) Name() string { return "proto" }

func (frames) Marshal(message any) ([]byte, error) {
	f, ok := message.(*frame)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return f.data, nil
}

func (frames) Unmarshal(data []byte, message any) error {
	message.(*frame).data = bytes.Clone(data)
	return nil
}

// boundedGzip ends one byte past its limit. connect's own limit would unpack all the rest, to report its size.
type boundedGzip struct {
	limit    int64
	unpacker gzip.Reader
	io.Reader
}

func (b *boundedGzip) Reset(packed io.Reader) error {
	b.Reader = io.LimitReader(&b.unpacker, b.limit+1)
	return b.unpacker.Reset(packed)
}

func (b *boundedGzip) Close() error { return nil }
