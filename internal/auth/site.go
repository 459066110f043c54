package auth

import (
	"errors"
	"net/url"
	"path"
	"strings"
)

const maxReturnURL = 2000

// Sites returns url and additionalUrls.
func (c *Config) Sites() []string {
	if c.URL == "" {
		return c.AdditionalURLs
	}
	return append([]string{c.URL}, c.AdditionalURLs...)
}

// Site returns the one of Sites that has a host, or else URL. The host is the caller's word, and so only ever chooses.
func (c *Config) Site(host string) string {
	for _, site := range c.Sites() {
		if u, err := url.Parse(site); err == nil && strings.EqualFold(u.Host, host) {
			return site
		}
	}
	return c.URL
}

var errReturnURL = errors.New("return_url must lead to this server: to url or one of additionalUrls in argocd-cm")

// ReturnURL returns where a browser that has signed in at a site goes, if it asked for an address, which may be relative.
func (c *Config) ReturnURL(site, asked string) (string, error) {
	base, err := url.Parse(site + "/")
	if err != nil {
		return "", err
	}
	// Browsers read a backslash as a slash.
	target, err := base.Parse(asked)
	if err != nil || strings.Contains(asked, `\`) || target.User != nil || len(target.String()) > maxReturnURL {
		return "", errReturnURL
	}
	for _, candidate := range c.Sites() {
		u, err := url.Parse(candidate)
		if err == nil && u.Scheme == target.Scheme && strings.EqualFold(u.Host, target.Host) && strings.HasPrefix(path.Clean("/"+target.Path)+"/", u.Path+"/") {
			return target.String(), nil
		}
	}
	return "", errReturnURL
}
