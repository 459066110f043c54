package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
)

// cookiePart leaves room for a name and attributes in the 4 kB that a browser keeps.
const cookiePart = 3800

// cookieFor returns the attributes of a cookie for a site, which may be a bare path.
func cookieFor(site string) http.Cookie {
	// Lax, since a browser that comes back from a provider must bring it along.
	cookie := http.Cookie{Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if u, err := url.Parse(site); err == nil {
		cookie.Path, cookie.Secure = cmp.Or(u.EscapedPath(), "/"), u.Scheme == "https"
	}
	return cookie
}

// sessionCookie returns the attributes for the address that a request has come to, which the settings need not know.
func (s *Server) sessionCookie(r *http.Request) http.Cookie {
	site := s.API.Accounts.Site(r.Host)
	if u, err := url.Parse(site); err != nil || !strings.EqualFold(u.Host, r.Host) {
		site = s.settings().Serving.BaseHRef
	}
	cookie := cookieFor(site)
	cookie.Secure = cookie.Secure || r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
	return cookie
}

// keepSession sets or clears the cookie when a reply is that of a sign-in or a sign-out.
func (s *Server) keepSession(w http.ResponseWriter, r *http.Request, reply any) {
	if session, ok := reply.(*rpc.Session); ok {
		_ = setToken(w, r, s.sessionCookie(r), session.Token) // A local account's token is short.
	}
}

// setToken writes a token in the form that bearerToken reads. An empty one clears the cookies.
func setToken(w http.ResponseWriter, r *http.Request, cookie http.Cookie, token string) error {
	parts := slices.Collect(slices.Chunk([]byte(token), cookiePart))
	if len(parts) > maxCookieParts {
		return rpc.Errorf(rpc.ResourceExhausted, "the provider's token has %d bytes, and cookies hold %d; have it send fewer groups, or use enableUserInfoGroups",
			len(token), maxCookieParts*cookiePart)
	}
	for i, part := range parts {
		if cookie.Name, cookie.Value = partName(i), string(part); i == 0 && len(parts) > 1 {
			cookie.Value = fmt.Sprintf("%d:%s", len(parts), part)
		}
		http.SetCookie(w, &cookie)
	}
	dropToken(w, r, cookie, len(parts))
	return nil
}

// dropToken clears the parts of a token that a browser has, from one on.
func dropToken(w http.ResponseWriter, r *http.Request, cookie http.Cookie, from int) {
	cookie.Value, cookie.MaxAge = "", -1
	for i := from; i < maxCookieParts; i++ {
		if cookie.Name = partName(i); i == 0 || len(r.CookiesNamed(cookie.Name)) > 0 {
			http.SetCookie(w, &cookie)
		}
	}
}

func partName(i int) string {
	if i == 0 {
		return tokenCookie
	}
	return tokenCookie + "-" + strconv.Itoa(i)
}
