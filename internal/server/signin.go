package server

import (
	"cmp"
	"html/template"
	"net/http"
	"strings"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/accounts"
)

// ticketCookie is followed by the state, so that several tabs can sign in at once.
const ticketCookie = "moor.signin."

// forBrowser returns the handler of a page of sign-in, which shows an error as a page.
func (s *Server) forBrowser(serve func(*accounts.Service, http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.API == nil || s.Ready != nil && s.Ready() != nil {
			s.showError(w, rpc.Errorf(rpc.Unavailable, "the server is not ready; see its /healthz"))
		} else if err := serve(s.API.Accounts, w, r); err != nil {
			s.showError(w, err)
		}
	}
}

var errorPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Moor: sign-in</title>
<h1>That did not work</h1>
<p>{{.Reason}}</p>
<p><a href="{{.Base}}/auth/login">Sign in again</a></p>
</html>
`))

func (s *Server) showError(w http.ResponseWriter, err error) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(rpc.CodeOf(err).Status())
	_ = errorPage.Execute(w, map[string]string{"Reason": err.Error(), "Base": s.settings().Serving.BaseHRef}) // The client may be gone.
}

func (s *Server) login(users *accounts.Service, w http.ResponseWriter, r *http.Request) error {
	departure, err := users.Depart(r.Context(), r.Host, r.URL.Query().Get("return_url"))
	if err != nil {
		return err
	}
	ticket := ticketFor(departure.Site, departure.State)
	ticket.Value, ticket.MaxAge = departure.Ticket, int(auth.TicketLife.Seconds())
	http.SetCookie(w, ticket)
	http.Redirect(w, r, departure.Location, http.StatusSeeOther)
	return nil
}

func ticketFor(site, state string) *http.Cookie {
	cookie := cookieFor(site)
	cookie.Name, cookie.Path = ticketCookie+state, strings.TrimSuffix(cookie.Path, "/")+auth.CallbackPath
	return &cookie
}

func (s *Server) callback(users *accounts.Service, w http.ResponseWriter, r *http.Request) error {
	answer, sealed := r.URL.Query(), ""
	if ticket, err := r.Cookie(ticketCookie + answer.Get("state")); err == nil {
		spent := ticketFor(users.Site(r.Host), answer.Get("state"))
		sealed, spent.MaxAge = ticket.Value, -1
		http.SetCookie(w, spent)
	}
	arrival, err := users.Arrive(r.Context(), sealed, answer, r.RemoteAddr)
	if err != nil {
		return err
	}
	if err := setToken(w, r, cookieFor(arrival.Site), arrival.Token); err != nil {
		return err
	}
	http.Redirect(w, r, arrival.Location, http.StatusSeeOther)
	return nil
}

func (s *Server) logout(users *accounts.Service, w http.ResponseWriter, r *http.Request) error {
	// A link on another site would bring the cookie along.
	if from := r.Header.Get("Sec-Fetch-Site"); from == "cross-site" || from == "same-site" {
		return rpc.Errorf(rpc.PermissionDenied, "a page of another site cannot sign you out")
	}
	next, err := users.Leave(r.Context(), r.Host, bearerToken(r), r.RemoteAddr)
	dropToken(w, r, s.sessionCookie(r), 0)
	switch {
	case err != nil:
		return err
	case r.Method == http.MethodPost && r.Header.Get("Sec-Fetch-Mode") != "navigate":
		// argocd logout would follow a redirect.
		reply(w, http.StatusOK, "signed out")
	default:
		http.Redirect(w, r, cmp.Or(next, s.settings().Serving.BaseHRef+"/"), http.StatusSeeOther)
	}
	return nil
}
