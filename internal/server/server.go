// Package server is Moor's HTTP port. Handlers only translate: the work is done
// by what a Server is given.
package server

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/openapi"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source"
)

// Refresher is told of pushes.
type Refresher interface {
	// Pushed has the apps that a push concerns look at their sources again. It
	// should not wait for them: GitHub gives a webhook ten seconds.
	Pushed(ctx context.Context, push source.Push) error
}

// SetRefresher is told of pushes and of pull requests.
type SetRefresher interface {
	Refresher
	// Reviewed has the ApplicationSets that list a repository's pull requests do so again. It should not wait for them.
	Reviewed(ctx context.Context, review source.Review) error
}

// Server answers HTTP requests. Its functions are called for each request, so
// that settings can change while it runs.
type Server struct {
	// API does the work of all calls. If nil, there are none.
	API *service.API
	// Link takes the requests of agents. If nil, there is no such page.
	Link http.Handler
	// Refresher must be set.
	Refresher Refresher
	// Sets refreshes ApplicationSets. If nil, pull request events are ignored.
	Sets SetRefresher
	// WebhookSecret returns the value of a key such as webhook.github.secret. If it
	// is nil or returns nothing, the webhooks that the key is for need no secret.
	WebhookSecret func(key string) []byte
	// WebhookBytes returns the size limit of a webhook's body. If nil, the default setting holds.
	WebhookBytes func() int64
	// Ready returns why Moor is not working yet, or nil. If nil, it always is.
	Ready func() error
	// Arrived returns why this replica must not replace another yet, or nil. It counts only for /readyz, and may be nil.
	Arrived func() error
	// Settings returns the current settings, or nil while they are not known. If nil, the defaults hold.
	Settings func() *settings.Settings
	// Apps lists all apps, for badges. If nil, there are none. Namespace is the control namespace.
	Apps      func() []*argo.Application
	Namespace string
	// Observe is told of each call of a method when it has ended, admitted or not. It may be nil.
	Observe func(method string, code rpc.Code, took time.Duration)
	// UI has the files of the web UI. If nil, there is none.
	UI fs.FS
	// Sites returns the addresses under which users reach the server, whose pages may write. It is called only once the server is ready, and may be nil.
	Sites func() []string
	// Headless refuses all but the health checks.
	Headless bool
	// Log is where refused webhooks are reported. If nil, nowhere.
	Log *slog.Logger

	// keepAlive is the longest silence on a REST stream, and stall how long a client may stop reading. Tests shorten all three.
	keepAlive, stall, readTimeout time.Duration
}

// pages has the handler of each of rpc.Pages.
func (s *Server) pages() map[*rpc.Page]http.HandlerFunc {
	files := &uiFiles{fs: s.UI}
	handlers := map[*rpc.Page]http.HandlerFunc{
		rpc.HealthPage:   s.health,
		rpc.ReadyPage:    s.readiness,
		rpc.BadgePage:    s.badge,
		rpc.OpenAPIPage:  describeAPI,
		rpc.SwaggerPage:  describeAPI,
		rpc.WebhookPage:  newWebhook(s).ServeHTTP,
		rpc.TerminalPage: s.terminal,
		rpc.LinkPage:     cmp.Or(s.Link, http.NotFoundHandler()).ServeHTTP,

		rpc.LoginPage:    s.forBrowser(s.login),
		rpc.CallbackPage: s.forBrowser(s.callback),
		rpc.LogoutPage:   s.forBrowser(s.logout),
		rpc.RevokePage:   s.forBrowser(s.logout),
		rpc.DexPage:      s.forBrowser(s.dex),

		rpc.ShellPage:    s.view,
		rpc.AssetPage:    files.asset,
		rpc.LicensesPage: files.licenses,
	}
	for _, page := range rpc.ViewPages {
		handlers[page] = s.view
	}
	return handlers
}

// Handler serves rpc.Methods and rpc.Pages, and nothing else.
func (s *Server) Handler() http.Handler {
	var routes router
	for _, m := range rpc.Methods() {
		for _, route := range m.Routes {
			routes.add(route, s.rest(m, route))
		}
	}
	handlers := s.pages()
	for _, page := range rpc.Pages() {
		if !page.UI || s.UI != nil {
			routes.add(page.Route, s.page(page, handlers[page]))
		}
	}
	routes.sort()
	procedures := newProcedures(s)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = stallWriter{w, cmp.Or(s.stall, 30*time.Second)}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		switch {
		case s.Headless && !s.isProbe(r):
			refuse(w, r, rpc.Errorf(rpc.FailedPrecondition, "this Moor is headless and serves no API; give commands a kubeconfig in place of a server"))
		case s.isForeignWrite(r):
			refuse(w, r, errForeignWrite)
		case isGRPC(r):
			procedures.serve(w, r, s.path(r))
		default:
			routes.serve(w, r, s.path(r), s.noRoute)
		}
	})
}

// path returns a request's path, still escaped, below the root path. It need not have one: gRPC and probes cannot.
func (s *Server) path(r *http.Request) string {
	path, root := sentPath(r), s.settings().Serving.RootPath
	if below, found := strings.CutPrefix(path, root+"/"); found {
		return "/" + below
	} else if path == root {
		return "/"
	}
	return path
}

// sentPath is still escaped. EscapedPath would drop the client's own escapes if it had left some other character bare.
func sentPath(r *http.Request) string { return cmp.Or(r.URL.RawPath, r.URL.EscapedPath()) }

func (s *Server) page(page *rpc.Page, handler http.HandlerFunc) func(http.ResponseWriter, *http.Request, url.Values) {
	return func(w http.ResponseWriter, r *http.Request, values url.Values) {
		if !page.Public {
			if _, err := s.admit(r, &rpc.Method{Name: page.Path}); err != nil {
				fail(w, err)
				return
			}
		}
		for name := range values {
			r.SetPathValue(name, values.Get(name))
		}
		handler(w, r)
	}
}

var defaultSettings = sync.OnceValue(settings.Defaults)

func (s *Server) settings() *settings.Settings {
	if s.Settings == nil {
		return defaultSettings()
	}
	return cmp.Or(s.Settings(), defaultSettings())
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.Ready != nil {
		if err := s.Ready(); err != nil {
			reply(w, http.StatusServiceUnavailable, err.Error())
			return
		}
	}
	reply(w, http.StatusOK, "ok")
}

func (s *Server) readiness(w http.ResponseWriter, r *http.Request) {
	if s.Arrived != nil {
		if err := s.Arrived(); err != nil {
			reply(w, http.StatusServiceUnavailable, err.Error())
			return
		}
	}
	s.health(w, r)
}

func describeAPI(w http.ResponseWriter, r *http.Request) { replyJSON(w, r, openapi.Document) }

func reply(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, message) // The client may be gone.
}
