package repositories

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/source/helm"
	"github.com/moorcd/moor/internal/source/oci"
)

// probe tries the repository of a Secret as its apps would: with its own login, or else a template's.
func (s *service) probe(secret settings.Secret) remotes.Probe {
	r, kind := s.env.Plane.Current().Repositories.Inherit(secret), kindOf(secret)
	return remotes.Probe{
		Key: fmt.Sprintf("%q %q %q %q %x", kind, r.URL, r.Secret, r.Unsupported, r.Digest()),
		Try: func(ctx context.Context) (_ string, err error) {
			switch {
			case kind == "oci" || kind == "helm" && helm.IsRegistry(r.URL):
				err = oci.Probe(ctx, r.URL, r.Access)
			case kind == "helm":
				_, err = s.env.Sources.Charts.Versions(ctx, helm.Request{RepoURL: r.URL, Access: r.Access, NotBefore: time.Now()})
			default:
				_, _, err = s.env.Sources.Git.Names(ctx, git.Request{URL: r.URL, Access: r.Access, NotBefore: time.Now()})
			}
			if err != nil && len(r.Unsupported) > 0 {
				err = fmt.Errorf("%w; Moor does not act on %s", err, strings.Join(r.Unsupported, ", "))
			}
			return "", err
		},
	}
}

// try says why the repository of an admitted draft cannot be reached, or nil.
func (s *service) try(ctx context.Context, d draft) error {
	if _, err := s.probe(d.parsed()).Run(ctx); err != nil {
		return rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	return nil
}
