package settings

import (
	"fmt"
	"regexp"
	"strings"
)

// Serving says how the port is served.
type Serving struct {
	// Insecure answers plain HTTP too, for a proxy that ends TLS.
	Insecure bool
	// RootPath comes before every route. It is empty, or starts with a slash and does not end with one.
	RootPath string
	// BaseHRef is, in the same form, the path under which browsers see Moor. It differs from RootPath behind a proxy that rewrites paths.
	BaseHRef string
	// Badge lets anyone see the status of an app as an image.
	Badge bool
}

func (s *Serving) read(argocd, params *reader) {
	read(argocd, "statusbadge.enabled", &s.Badge, boolean)
	read(params, "server.insecure", &s.Insecure, boolean)
	read(params, "server.rootpath", &s.RootPath, urlPath)
	s.BaseHRef = s.RootPath
	read(params, "server.basehref", &s.BaseHRef, urlPath)
}

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func urlPath(value string) (string, error) {
	path := strings.TrimSuffix("/"+strings.Trim(value, "/"), "/")
	if !plainPath.MatchString(path) {
		return "", fmt.Errorf("%q is not a path such as /argocd", value)
	}
	return path, nil
}
