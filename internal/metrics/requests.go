package metrics

import (
	"net/http"
	"strconv"
	"strings"
)

// Requests returns a wrapper that counts the requests to a cluster.
func (m *Metrics) Requests(server string) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return counted{next, m, label(server)} }
}

type counted struct {
	next   http.RoundTripper
	m      *Metrics
	server string
}

// WrappedRoundTripper lets idle connections be found and closed.
func (c counted) WrappedRoundTripper() http.RoundTripper { return c.next }

func (c counted) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	code := 0
	if err == nil {
		code = response.StatusCode
	}
	if verb, resource := classify(request.Method, request.URL.Path, request.URL.RawQuery); resource != "" {
		dryRun := strings.Contains(request.URL.RawQuery, "dryRun=")
		c.m.requests.WithLabelValues(c.m.namespace, c.server, strconv.Itoa(code), verb, label(resource), strconv.FormatBool(dryRun)).Inc()
	}
	return response, err
}

var verbs = map[string]string{http.MethodGet: "Get", http.MethodPost: "Create", http.MethodPut: "Update", http.MethodPatch: "Patch", http.MethodDelete: "Delete"}

// classify returns what a request does to which resource. Discovery and probes have no resource.
func classify(method, path, query string) (verb, resource string) {
	parts := strings.Split(path, "/")
	// The server's address may have a path of its own.
	for len(parts) > 0 && parts[0] != "api" && parts[0] != "apis" {
		parts = parts[1:]
	}
	skip := 2
	if len(parts) > 0 && parts[0] == "apis" {
		skip = 3
	}
	if len(parts) <= skip {
		return "", ""
	}
	if parts = parts[skip:]; len(parts) > 2 && parts[0] == "namespaces" {
		parts = parts[2:]
	}
	switch {
	case method != http.MethodGet || len(parts) > 1:
		return verbs[method], parts[0]
	case strings.Contains(query, "watch=true"):
		return "Watch", parts[0]
	}
	return "List", parts[0]
}
