package repositories

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// probe tries the repository of a Secret as its apps would: with its own login, or else a template's.
func (s *service) probe(secret settings.Secret) remotes.Probe {
	r, kind := s.env.Plane.Current().Repositories.Inherit(secret), kindOf(secret)
	return remotes.Probe{
		Key: fmt.Sprintf("%q %q %q %q %x", kind, r.URL, r.Secret, r.Unsupported, r.Digest()),
		Try: func(ctx context.Context) (string, error) {
			err := s.env.Sources.Probe(ctx, kind, r.URL, r.Access, time.Now())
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
