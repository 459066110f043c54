package live

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"
)

// Version asks a cluster for its version, and makes sure that it knows the login. The address may be anybody's
// choice, so no error quotes the body of an answer.
func Version(ctx context.Context, config *rest.Config) (string, error) {
	conn, err := dialReadOnly(config)
	if err != nil {
		return "", err
	}
	defer utilnet.CloseIdleConnectionsFor(conn.client.Transport)
	var info struct{ GitVersion string }
	if err := conn.peek(ctx, "/version", &info); err != nil {
		return "", err
	}
	parsed, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return "", errNotKubernetes
	}
	// Most clusters tell their version to anybody.
	return parsed.String(), conn.peek(ctx, "/api", &struct{}{})
}

// APIVersions asks a cluster what it serves. Like Version, it quotes no answer.
func APIVersions(ctx context.Context, config *rest.Config) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cluster, err := Connect(ctx, config, Options{})
	if err != nil {
		return nil, err
	}
	defer utilnet.CloseIdleConnectionsFor(cluster.conn.client.Transport)
	catalog, err := cluster.Catalog(ctx, time.Time{})
	if err != nil {
		return nil, errors.New("it does not say which kinds it serves")
	}
	return catalog.APIVersions, nil
}

// Knock makes one request to a cluster, and returns the certificates that it showed. Any status will do.
func Knock(ctx context.Context, config *rest.Config) ([]*x509.Certificate, error) {
	conn, err := dialReadOnly(config)
	if err != nil {
		return nil, err
	}
	defer utilnet.CloseIdleConnectionsFor(conn.client.Transport)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, conn.base+"/version", http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := roundTrip(conn.client.Transport, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.TLS == nil {
		return nil, nil
	}
	return response.TLS.PeerCertificates, nil
}

var errNotKubernetes = errors.New("its answer is not that of a Kubernetes API server")

func (c *Conn) peek(ctx context.Context, path string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, http.NoBody)
	if err != nil {
		return err
	}
	response, err := roundTrip(c.client.Transport, request)
	if err != nil && ctx.Err() != nil {
		return errors.New("it does not answer")
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fmt.Errorf("it refuses the login (%d %s)", code, http.StatusText(code))
	case code != http.StatusOK:
		return fmt.Errorf("%s answers %d %s", path, code, http.StatusText(code))
	case json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(answer) != nil:
		return errNotKubernetes
	}
	return nil
}
