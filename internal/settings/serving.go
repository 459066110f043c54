package settings

import (
	"fmt"
	"regexp"
	"strconv"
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
	// Exec turns the terminal on. Shells are tried in their order.
	Exec   bool
	Shells []string
	// LogPods is the most pods whose logs one call reads.
	LogPods int
}

// LogPodsKey is the key of argocd-cm for Serving.LogPods.
const LogPodsKey = "server.maxPodLogsToRender"

func defaultServing() Serving {
	return Serving{Shells: []string{"bash", "sh", "powershell", "cmd"}, LogPods: 10}
}

func (s *Serving) read(argocd, params *reader) {
	read(argocd, "statusbadge.enabled", &s.Badge, boolean)
	read(argocd, "exec.enabled", &s.Exec, boolean)
	read(argocd, "exec.shells", &s.Shells, shells)
	read(argocd, LogPodsKey, &s.LogPods, logPods)
	read(params, "server.insecure", &s.Insecure, boolean)
	read(params, "server.rootpath", &s.RootPath, urlPath)
	s.BaseHRef = s.RootPath
	read(params, "server.basehref", &s.BaseHRef, urlPath)
}

func shells(value string) ([]string, error) {
	names, err := list(value)
	if len(names) == 0 {
		return nil, fmt.Errorf("%q names no shell", value)
	}
	return names, err
}

// logPods takes what is no count for the default, as Argo CD does: it is no reason to stop syncing.
func logPods(value string) (int, error) {
	if count, _ := strconv.Atoi(value); count > 0 {
		return count, nil
	}
	return defaultServing().LogPods, nil
}

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func urlPath(value string) (string, error) {
	path := strings.TrimSuffix("/"+strings.Trim(value, "/"), "/")
	if !plainPath.MatchString(path) {
		return "", fmt.Errorf("%q is not a path such as /argocd", value)
	}
	return path, nil
}
