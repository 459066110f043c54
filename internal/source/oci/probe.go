package oci

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
)

func withoutScheme(address string) string {
	if address = strings.TrimRight(strings.TrimSpace(address), "/"); IsURL(address) {
		return address[len(scheme):]
	}
	return address
}

// Versions asks a repository for those of its tags that are versions.
func Versions(ctx context.Context, address string, access reach.Access) ([]string, error) {
	r, err := newRepository(withoutScheme(address), access)
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", manifest.RedactAddress(address), err)
	}
	defer r.client.Close()
	versions, err := r.versions(ctx)
	if err != nil {
		return nil, fmt.Errorf("repository %s: list the tags: %w", manifest.RedactAddress(address), err)
	}
	return versions.Names, nil
}

// Server returns the scheme and host at which the registry of an address is reached.
func Server(address string, access reach.Access) (*url.URL, error) {
	host, _, _ := strings.Cut(withoutScheme(address), "/")
	r, err := newRepository(host+"/any", reach.Access{PlainHTTP: access.PlainHTTP})
	if err != nil {
		return nil, err
	}
	return &url.URL{Scheme: r.url.Scheme, Host: r.url.Host}, nil
}

// Probe says why the registry of an address does not answer, or refuses the login, if there is one. The address
// may stand for all that is below it, so no repository is asked for.
func Probe(ctx context.Context, address string, access reach.Access) error {
	host, _, _ := strings.Cut(withoutScheme(address), "/")
	r, err := newRepository(host+"/any", access)
	if err == nil {
		defer r.client.Close()
		err = r.probe(ctx)
	}
	if err != nil {
		return fmt.Errorf("repository %s: %w", manifest.RedactAddress(address), err)
	}
	return nil
}

func (r *repository) probe(ctx context.Context) error {
	a := r.access
	login := authn.AuthConfig{RegistryToken: a.BearerToken}
	if a.Username != "" {
		login = authn.AuthConfig{Username: a.Username, Password: a.Password}
	} else if a.Password != "" {
		login = authn.AuthConfig{IdentityToken: a.Password}
	}
	if login == (authn.AuthConfig{}) {
		if _, err := transport.Ping(ctx, r.registry, wire{r}); err != nil {
			return r.explainLogin(ctx, err)
		}
		return nil
	}
	through, err := transport.NewWithContext(ctx, r.registry, authn.FromConfig(login), wire{r}, nil)
	if err != nil {
		return r.explainLogin(ctx, err)
	}
	r.idle <- through
	root := *r.url
	root.Path = "/v2/"
	response, err := r.do(ctx, http.MethodGet, &root, nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
