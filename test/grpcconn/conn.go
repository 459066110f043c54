// Package grpcconn calls Moor's API over gRPC and grpc-web, for tests. Moor's own commands use REST.
package grpcconn

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"reflect"

	"connectrpc.com/connect"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/codec"
)

// Conn is an rpc.Conn.
type Conn struct {
	URL, Token string
	// Web picks grpc-web over HTTP/1.1.
	Web bool
	// Gzip packs requests.
	Gzip bool
	// TLS is for an https URL.
	TLS *tls.Config
}

// Transport speaks only HTTP/2 or only HTTP/1.1, with or without TLS.
func Transport(http2 bool, config *tls.Config) *http.Transport {
	transport := &http.Transport{Protocols: &http.Protocols{}, TLSClientConfig: config.Clone()}
	transport.Protocols.SetHTTP1(!http2)
	transport.Protocols.SetHTTP2(http2)
	transport.Protocols.SetUnencryptedHTTP2(http2)
	return transport
}

// message holds a pointer to one of the API's structs, or the bytes of one.
type message struct {
	value any
	data  []byte
}

type protobuf struct{}

func (protobuf) Name() string { return "proto" }

func (protobuf) Marshal(m any) ([]byte, error) { return codec.EncodeProto(m.(*message).value) }

func (protobuf) Unmarshal(data []byte, m any) error {
	m.(*message).data = append([]byte(nil), data...)
	return nil
}

// Call implements rpc.Conn.
func (c Conn) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	transport := Transport(!c.Web, c.TLS)
	defer transport.CloseIdleConnections()
	options := []connect.ClientOption{connect.WithCodec(protobuf{}), connect.WithGRPC()}
	if c.Web {
		options[1] = connect.WithGRPCWeb()
	}
	if c.Gzip {
		options = append(options, connect.WithSendGzip())
	}
	client := connect.NewClient[message, message](&http.Client{Transport: transport}, c.URL+"/"+m.Name, options...)
	take := func(got *message) error {
		reply := reflect.New(m.Response).Interface()
		if err := new(codec.ProtoDecoder).Decode(got.data, reply); err != nil {
			return err
		}
		return receive(reply)
	}
	if m.Uploads {
		stream := client.CallClientStream(ctx)
		stream.RequestHeader().Set("token", c.Token)
		for _, part := range reflect.ValueOf(request).Seq2() {
			_ = stream.Send(&message{value: part.Interface()}) // The reply says why.
		}
		response, err := stream.CloseAndReceive()
		if err != nil {
			return coded(err)
		}
		return take(response.Msg)
	}
	call := connect.NewRequest(&message{value: request})
	call.Header().Set("token", c.Token)
	stream, err := client.CallServerStream(ctx, call)
	if err != nil {
		return coded(err)
	}
	for stream.Receive() {
		if err := take(stream.Msg()); err != nil {
			return err
		}
	}
	return coded(errors.Join(stream.Err(), stream.Close()))
}

func coded(err error) error {
	if failure := (*connect.Error)(nil); errors.As(err, &failure) {
		return rpc.Errorf(rpc.Code(failure.Code()), "%s", failure.Message())
	}
	return err
}
