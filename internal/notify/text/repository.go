package text

import (
	"net/url"
	"regexp"
	"strings"
)

var scpForm = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+):/?(.*)$`)

// address reads a repository's URL in any of Git's forms. What is no URL is a path.
func address(repoURL string) *url.URL {
	repoURL = strings.TrimSpace(repoURL)
	if parts := scpForm.FindStringSubmatch(repoURL); parts != nil && !strings.Contains(repoURL, "://") {
		return &url.URL{Host: parts[1], Path: "/" + parts[2]}
	}
	if parsed, err := url.Parse(repoURL); err == nil {
		return parsed
	}
	return &url.URL{}
}

// Repository returns OWNER/NAME for a repository's URL.
func Repository(repoURL string) string {
	names := strings.FieldsFunc(strings.TrimSuffix(strings.TrimRight(address(repoURL).Path, "/"), ".git"), func(c rune) bool { return c == '/' })
	return strings.Join(names[:min(len(names), 2)], "/")
}

// HTTPS returns a repository's URL with that scheme, and no login.
func HTTPS(repoURL string) string {
	u := address(repoURL)
	u.Scheme, u.User = "https", nil
	return u.String()
}
