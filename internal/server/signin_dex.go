package server

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/accounts"
)

// dexBodyBytes leaves room for a SAML response with many groups.
const dexBodyBytes = 2 << 20

func (s *Server) dex(users *accounts.Service, w http.ResponseWriter, r *http.Request) error {
	route, rest := users.Dex(), r.PathValue("rest")
	if route == nil {
		return rpc.Errorf(rpc.NotFound, "argocd-cm has no valid dex.config")
	}
	if slices.Contains(strings.Split(rest, "/"), "..") {
		return rpc.Errorf(rpc.NotFound, "no such page of Dex")
	}
	var failure error
	proxy := &httputil.ReverseProxy{
		Transport: route, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
		Rewrite: func(p *httputil.ProxyRequest) {
			target := *route.Issuer
			target.Path, target.RawPath, target.RawQuery = target.Path+"/"+rest, "", p.Out.URL.RawQuery
			p.Out.URL = &target
			// Dex has no use for a session of Moor's.
			p.Out.Header.Del("Token")
			p.Out.Header.Del("Cookie")
			for _, cookie := range p.In.Cookies() {
				if !strings.HasPrefix(cookie.Name, tokenCookie) {
					p.Out.AddCookie(cookie)
				}
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusInternalServerError {
				// Its page may quote a connector's settings.
				return errors.New("it answered 500; see its log")
			}
			// Dex's pages have their own styles and scripts.
			w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	// Dex speaks plain requests and replies, so no tunnel is opened to it.
	r.Header.Del("Upgrade")
	r.Body = http.MaxBytesReader(w, r.Body, dexBodyBytes)
	if proxy.ServeHTTP(w, r); failure == nil {
		return nil
	}
	if _, large := errors.AsType[*http.MaxBytesError](failure); large {
		return rpc.Errorf(rpc.InvalidArgument, "a request to Dex may have at most %d bytes", dexBodyBytes)
	}
	if s.Log != nil && r.Context().Err() == nil {
		s.Log.Warn("a request to Dex failed", "error", failure)
	}
	return rpc.Errorf(rpc.Unavailable, "Dex cannot be reached, or has failed; Moor's log says more")
}
