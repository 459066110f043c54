package server

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
)

// badge draws the health and sync status of an app, or of the apps of some projects. Unless badges are on, it knows nothing.
func (s *Server) badge(w http.ResponseWriter, r *http.Request) {
	words := []string{"Unknown", "Unknown"}
	if s.Apps != nil && s.settings().Serving.Badge && (s.Ready == nil || s.Ready() == nil) {
		words = badgeWords(s.Apps(), s.Namespace, r.URL.Query())
	}
	w.Header().Set("Content-Type", "image/svg+xml")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_, _ = w.Write([]byte(drawBadge(words))) // The client may be gone.
}

func badgeWords(apps []*argo.Application, controlNamespace string, query url.Values) []string {
	on := func(name string) bool { return strings.EqualFold(query.Get(name), "true") }
	var found []*argo.Application
	for _, app := range apps {
		if app.Namespace == cmp.Or(query.Get("namespace"), controlNamespace) &&
			(app.Name == query.Get("name") || !query.Has("name") && slices.Contains(query["project"], cmp.Or(app.Spec.Project, "default"))) {
			found = append(found, app)
		}
	}
	if len(found) == 0 {
		return []string{"Not Found"}
	}
	if !query.Has("name") {
		words := []string{"Healthy", "Synced"}
		for _, app := range found {
			if string(app.Status.Health.Status) != "Healthy" {
				words[0] = "Degraded"
			}
			if string(app.Status.Sync.Status) != "Synced" {
				words[1] = "OutOfSync"
			}
		}
		return words
	}
	status := found[0].Status
	words := []string{cmp.Or(string(status.Health.Status), "Unknown"), cmp.Or(string(status.Sync.Status), "Unknown")}
	if state := status.OperationState; on("revision") && state != nil && state.SyncResult != nil {
		revision := append(slices.Clip(state.SyncResult.Revisions), state.SyncResult.Revision)[0]
		if _, err := strconv.ParseUint(revision[:min(len(revision), 8)], 16, 64); err == nil && len(revision) >= 40 && !on("keepFullRevision") {
			revision = revision[:7]
		}
		words = append(words, revision)
	}
	if on("showAppName") {
		words = slices.Insert(words, 0, found[0].Name)
	}
	return words
}

var badgeColours = map[string]string{
	"Healthy": "#1a7f37", "Synced": "#1a7f37", "Progressing": "#0969da", "Suspended": "#8250df",
	"Missing": "#9a6700", "OutOfSync": "#9a6700", "Degraded": "#cf222e",
}

func drawBadge(words []string) string {
	const letter, margin = 7, 12
	var boxes strings.Builder
	left := 0
	for _, word := range words {
		width := len(word)*letter + margin
		fmt.Fprintf(&boxes, `<rect x="%d" width="%d" height="20" fill="%s"/><text x="%d" y="14">%s</text>`,
			left, width, cmp.Or(badgeColours[word], "#57606a"), left+width/2, html.EscapeString(word))
		left += width + 1
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img" aria-label="%s" `+
		`font-family="Verdana,sans-serif" font-size="11" text-anchor="middle" fill="#fff">%s</svg>`, left-1, html.EscapeString(strings.Join(words, ", ")), &boxes)
}
