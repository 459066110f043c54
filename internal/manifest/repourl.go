package manifest

import (
	"regexp"
	"strings"
)

// scpForm matches user@host:path, which git reads as an SSH address. In prefixes
// and patterns people also write user@host and user@host/path, which Argo CD takes for the same.
var scpForm = regexp.MustCompile(`^([^/:@]+@(?:\[[^\]]+\]|[^/:@]+))(?::/?|/|$)(.*)$`)

// NormalizeRepoURL returns the form in which repository URLs, and patterns for
// them, are compared: lower case, with no trailing slash or ".git", no default
// port, no HTTP credentials, and git@host:path as ssh://git@host/path. It is
// not an address to fetch from, since paths may be case-sensitive.
func NormalizeRepoURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if !strings.Contains(url, "://") {
		url = scpForm.ReplaceAllString(url, "ssh://$1/$2")
	}
	if scheme, rest, ok := strings.Cut(url, "://"); ok {
		end := authorityEnd(rest)
		authority := rest[:end]
		switch scheme {
		case "http":
			authority = strings.TrimSuffix(authority[strings.LastIndex(authority, "@")+1:], ":80")
		case "https":
			authority = strings.TrimSuffix(authority[strings.LastIndex(authority, "@")+1:], ":443")
		case "ssh":
			authority = strings.TrimSuffix(authority, ":22")
		}
		url = scheme + "://" + authority + rest[end:]
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git"), "/")
}

// authorityEnd returns where the host ends in a URL that has lost its scheme.
func authorityEnd(rest string) int {
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		return end
	}
	return len(rest)
}

// RedactURL returns url without the credentials that may be written in it, for
// messages. A user name goes too, since it may be a token, except that of an SSH
// address. It works on URLs that do not parse.
func RedactURL(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if hasScheme {
		scheme += "://"
	} else {
		scheme, rest = "", url
	}
	end := authorityEnd(rest)
	at := strings.LastIndex(rest[:end], "@")
	if strings.Contains(rest[:end], ":") && (hasScheme || at < 0) {
		// The colon may start a password that holds a slash, and so runs past the host.
		at = strings.LastIndex(rest, "@")
	}
	isSSH := !hasScheme || strings.EqualFold(strings.TrimSpace(scheme), "ssh://")
	if at >= 0 && (!isSSH || strings.Contains(rest[:at], ":")) {
		rest = rest[at+1:]
	}
	if address, _, hasQuery := strings.Cut(rest, "?"); hasQuery && strings.Contains(rest[len(address):], "=") {
		rest = address
	}
	return scheme + rest
}

// RedactAddress is RedactURL for an address that may lack its scheme, where RedactURL would take a token for an SSH user.
func RedactAddress(address string) string {
	if strings.Contains(address, "://") {
		return RedactURL(address)
	}
	return strings.TrimPrefix(RedactURL("http://"+address), "http://")
}
