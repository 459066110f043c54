package accounts

import (
	"cmp"
	"context"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/controller/control"
)

// DexServing says how Dex is to serve.
type DexServing struct {
	Listen, CertFile, KeyFile string
	// Plaintext chooses HTTP even if Moor's settings expect HTTPS, as they do when --dex-server overrides them.
	Plaintext bool
}

// DexFile returns the configuration file of Dex, which holds secrets. It is no method of the API for that reason.
func DexFile(ctx context.Context, plane *control.Plane, serving DexServing) ([]byte, error) {
	config := auth.Parse(sources(plane), nil)
	if config.Dex != nil {
		var err error
		if config.Key, err = SigningKey(ctx, plane); err != nil {
			return nil, err
		}
	}
	server, err := config.DexServer.URL()
	if err = cmp.Or(config.ProblemWith("server.dex.server"), err); err != nil {
		return nil, err
	}
	if serving.Plaintext || server.Scheme == "http" {
		return config.DexFile(map[string]string{"http": serving.Listen})
	}
	return config.DexFile(map[string]string{"https": serving.Listen, "tlsCert": serving.CertFile, "tlsKey": serving.KeyFile})
}
