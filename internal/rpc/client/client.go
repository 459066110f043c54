// Package client calls a Moor server over REST.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/codec"
	"github.com/moorcd/moor/internal/version"
)

// Options say where a server is and who calls it.
type Options struct {
	// URL has a scheme and a host, and the root path if the server has one.
	URL string
	// Token may be empty, for public methods.
	Token string
	// Headers are added to each request.
	Headers http.Header
	// TLS is nil to trust the system's authorities.
	TLS *tls.Config
	// Transport, if set, carries the requests, and TLS is not used.
	Transport http.RoundTripper
}

// The failures that a command can give advice on. They are wrapped, with the code Unavailable.
var (
	ErrUntrusted = errors.New("the server's certificate is not trusted")
	ErrNeedsTLS  = errors.New("the server speaks TLS, not plain HTTP")
	ErrNoTLS     = errors.New("the server speaks plain HTTP, not TLS")
)

// Conn is an rpc.Conn to a server. It follows no redirect, so the token goes nowhere else.
type Conn struct {
	options Options
	http    *http.Client
}

// New returns a Conn that has made no request yet.
func New(options Options) *Conn {
	if options.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = options.TLS.Clone()
		options.Transport = transport
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Conn{options, &http.Client{Transport: options.Transport, CheckRedirect: stay}}
}

// Call implements rpc.Conn.
func (c *Conn) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	r, err := c.request(ctx, m, request)
	if err != nil {
		return err
	}
	response, err := c.http.Do(r)
	if err != nil {
		return unreachable(r, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return refusal(r, response)
	}
	decoder := json.NewDecoder(response.Body)
	if !m.Streams {
		reply := reflect.New(m.Response).Interface()
		if err := decoder.Decode(reply); err != nil {
			return brokenOff(r, err)
		}
		return receive(reply)
	}
	for {
		chunk := struct {
			Result any
			Error  *rpc.StreamFailure
		}{Result: reflect.New(m.Response).Interface()}
		switch err := decoder.Decode(&chunk); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return brokenOff(r, err)
		case chunk.Error != nil:
			return rpc.Errorf(chunk.Error.Code, "%s", chunk.Error.Message)
		case chunk.Result == nil:
			return brokenOff(r, errors.New("a result is null"))
		}
		if err := receive(chunk.Result); err != nil {
			return err
		}
	}
}

func (c *Conn) request(ctx context.Context, m *rpc.Method, request any) (*http.Request, error) {
	route, target, err := locate(m, request)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if m.Uploads {
		for _, part := range reflect.ValueOf(request).Seq2() {
			err = errors.Join(err, encoder.Encode(part.Interface()))
		}
	} else if route.Body != "" {
		if value := codec.Get(request, route.Body); value != nil {
			err = encoder.Encode(value)
		}
	}
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	r, err := http.NewRequestWithContext(ctx, route.Verb, strings.TrimRight(c.options.URL, "/")+target, &body)
	if err != nil || r.URL.Host == "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the server's address is not a URL such as https://moor.example.com")
	}
	r.Header.Set("User-Agent", "moor/"+version.Moor())
	for name, values := range c.options.Headers {
		r.Header[http.CanonicalHeaderKey(name)] = values
	}
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	if route.Verb != http.MethodGet {
		r.Header.Set("Content-Type", "application/json")
	}
	switch {
	case c.options.Token == "":
	case r.Header.Get("Authorization") == "":
		r.Header.Set("Authorization", "Bearer "+c.options.Token)
	default:
		// That header is meant for a proxy in front of the server.
		r.Header.Set("Token", c.options.Token)
	}
	return r, nil
}

// locate returns the first route for whose path the request has all values, and the path and query.
func locate(m *rpc.Method, request any) (rpc.Route, string, error) {
	err := fmt.Errorf("%s has no REST route", m.Name)
	for _, route := range m.Routes {
		var path string
		var taken []string
		if path, taken, err = fill(route, request); err != nil {
			continue
		}
		if route.Body == "*" {
			return route, path, nil
		}
		if route.Body != "" {
			taken = append(taken, route.Body)
		}
		query, err := codec.EncodeQuery(request, taken...)
		return route, strings.TrimSuffix(path+"?"+query.Encode(), "?"), err
	}
	return rpc.Route{}, "", err
}

func fill(route rpc.Route, request any) (path string, fields []string, err error) {
	for _, segment := range route.Segments() {
		text := segment.Text
		if segment.Field != "" {
			if value := codec.Get(request, segment.Field); value != nil {
				text = url.PathEscape(fmt.Sprint(value))
			}
			if text == "" && !segment.Rest {
				return "", nil, fmt.Errorf("the request gives no %s", segment.Field)
			}
			// A proxy would take these for steps in the path.
			if text == "." || text == ".." {
				return "", nil, fmt.Errorf("%s cannot be %q", segment.Field, text)
			}
			fields = append(fields, segment.Field)
		}
		path += "/" + text
	}
	return path, fields, nil
}
