package server

import (
	"bytes"
	"html"
	"io/fs"
	"net/http"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
)

// uiPolicy lets the web UI load only its own files, and keeps text from ever being parsed as markup or script.
const uiPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"base-uri 'self'; form-action 'self'; frame-ancestors 'none'; object-src 'none'; require-trusted-types-for 'script'"

// builtBase stands in index.html. All addresses in the UI are relative to it.
const builtBase = `<base href="/"`

// view answers an address of the web UI.
func (s *Server) view(w http.ResponseWriter, r *http.Request) {
	serving, sent := s.settings().Serving, sentPath(r)
	// Behind a proxy that rewrites paths, the root path means nothing to a browser.
	if sent != s.path(r) || serving.RootPath == "" || serving.RootPath != serving.BaseHRef {
		s.document(w, r, http.StatusOK)
		return
	}
	target := serving.RootPath + sent
	if r.URL.RawQuery != "" {
		target += "?" + r.URL.RawQuery
	}
	w.Header().Set("Location", target)
	reply(w, http.StatusFound, "the web UI is under "+serving.RootPath)
}

// noRoute lets the web UI tell a browser that there is no such page, and gives other clients an error.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	if s.UI != nil && reads(r) && strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(s.path(r)+"/", "/api/") {
		s.document(w, r, http.StatusNotFound)
		return
	}
	fail(w, rpc.Errorf(rpc.NotFound, "no such route; /api/openapi.json lists the routes, and a slash in a value is written %%2F"))
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func (s *Server) document(w http.ResponseWriter, r *http.Request, status int) {
	if s.Settings != nil && s.Settings() == nil {
		// The base is not known yet.
		reply(w, http.StatusServiceUnavailable, "the server is not ready; see its /healthz")
		return
	}
	page, err := fs.ReadFile(s.UI, "index.html")
	if err != nil || !bytes.Contains(page, []byte(builtBase)) {
		reply(w, http.StatusInternalServerError, "this program was built without a usable web/dist/index.html")
		return
	}
	base := `<base href="` + html.EscapeString(s.settings().Serving.BaseHRef) + `/"`
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", uiPolicy)
	if s.path(r) == rpc.ShellPage.Path {
		// The terminal's library writes its own styles. That page has a tab to itself, and leads to no other.
		w.Header().Set("Content-Security-Policy", strings.Replace(uiPolicy, "style-src 'self'", "style-src 'self' 'unsafe-inline'", 1))
	}
	// Under no-referrer, a browser would not name the origin of the page's own forms.
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.Replace(page, []byte(builtBase), []byte(base), 1)) // The client may be gone.
}
