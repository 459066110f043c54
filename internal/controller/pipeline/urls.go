package pipeline

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

const linkAnnotationPrefix = "link.argocd.argoproj.io/"

// externalURLs returns the addresses that an Ingress serves, and those that an object links to.
func externalURLs(body map[string]any) []string {
	var urls []string
	annotations, _ := manifest.Field(body, "metadata", "annotations").(map[string]any)
	for name, value := range annotations {
		if text, _ := value.(string); strings.HasPrefix(name, linkAnnotationPrefix) {
			// A page will show these as links, so a script must not pass for one.
			if u, err := url.Parse(text); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
				urls = append(urls, text)
			}
		}
	}
	if body["kind"] != "Ingress" {
		return urls
	}
	list := func(value any, path ...string) []any {
		items, _ := manifest.Field(value, path...).([]any)
		return items
	}
	text := func(value any, name string) string {
		s, _ := manifest.Field(value, name).(string)
		return s
	}
	for _, rule := range list(body, "spec", "rules") {
		host := text(rule, "host")
		for _, address := range list(body, "status", "loadBalancer", "ingress") {
			host = cmp.Or(host, text(address, "hostname"), text(address, "ip"))
		}
		_, domain, _ := strings.Cut(host, ".")
		scheme := "http://"
		if slices.ContainsFunc(list(body, "spec", "tls"), func(tls any) bool {
			return slices.ContainsFunc(list(tls, "hosts"), func(h any) bool { return h == host || h == "*."+domain })
		}) {
			scheme = "https://"
		}
		for _, path := range list(rule, "http", "paths") {
			if host != "" {
				urls = append(urls, scheme+host+strings.TrimSuffix(text(path, "path"), "*"))
			}
		}
	}
	return urls
}
