package server

import (
	"net/http"
	"strconv"
	"strings"
)

const (
	tokenCookie = "argocd.token"
	// A browser keeps about 4 kB in a cookie, so a longer token is split: the first part starts with "COUNT:", and the
	// others are named argocd.token-1 and so on.
	maxCookieParts = 20
)

// bearerToken returns the token of a request: gRPC's metadata "token", a Bearer header or the cookie, in that order.
func bearerToken(r *http.Request) string {
	if token := r.Header.Get("Token"); token != "" {
		return token
	}
	var bearer string
	for _, value := range r.Header.Values("Authorization") {
		if scheme, token, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Bearer") {
			bearer = strings.TrimSpace(token)
		}
		// One that is no JWT may be meant for a proxy.
		if strings.Count(bearer, ".") == 2 {
			return bearer
		}
	}
	first, err := r.Cookie(tokenCookie)
	if err != nil {
		return bearer
	}
	count, token, split := strings.Cut(first.Value, ":")
	if !split {
		return first.Value
	}
	parts, _ := strconv.Atoi(count) // With parts missing, the token is not valid.
	for i := 1; i < min(parts, maxCookieParts); i++ {
		if part, err := r.Cookie(tokenCookie + "-" + strconv.Itoa(i)); err == nil {
			token += part.Value
		}
	}
	return token
}
