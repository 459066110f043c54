package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/glob"

	"github.com/moorcd/moor/api/argo"
)

// Windows are those of a project's sync windows that concern one app.
type Windows struct {
	project string
	list    []window
	// fault, if set, keeps them closed: a window that cannot be read may be the one that forbids.
	fault error
}

type window struct {
	*argo.SyncWindow
	Period
	index int
}

// Windows returns the sync windows for an app of a name that deploys to a namespace of the cluster.
func (l Limits) Windows(app, namespace string) Windows {
	ws := Windows{project: l.Project.Name}
	for i, spec := range l.Project.Spec.SyncWindows {
		if spec == nil {
			continue
		}
		w := window{SyncWindow: spec, index: i}
		concerned, err := w.concerns(app, namespace, l)
		if concerned {
			err = w.parse()
		}
		if err != nil {
			ws.fault = cmp.Or(ws.fault, fmt.Errorf("syncWindows[%d] of project %s is not valid: %w", i, ws.project, err))
		} else if concerned {
			ws.list = append(ws.list, w)
		}
	}
	return ws
}

func (w *window) concerns(app, namespace string, l Limits) (bool, error) {
	set, matched := 0, 0
	for _, selector := range []struct{ patterns, values []string }{
		{w.Applications, []string{app}}, {w.Namespaces, []string{namespace}}, {w.Clusters, []string{l.Server, l.Name}},
	} {
		found := false
		for _, pattern := range selector.patterns {
			compiled, err := glob.Compile(pattern)
			if err != nil {
				return false, fmt.Errorf("the pattern %q cannot be read", pattern)
			}
			found = found || slices.Contains(selector.values, pattern) || slices.ContainsFunc(selector.values, compiled.Match)
		}
		if len(selector.patterns) > 0 {
			set++
		}
		if found {
			matched++
		}
	}
	return matched > 0 && (!w.UseAndOperator || matched == set), nil
}

func (w *window) parse() (err error) {
	if w.Kind != "allow" && w.Kind != "deny" {
		return fmt.Errorf("kind %q is not allow or deny", w.Kind)
	}
	w.Period, err = ParsePeriod(w.Schedule, w.Duration, w.TimeZone)
	return err
}

func (w *window) String() string {
	text := fmt.Sprintf("syncWindows[%d] (%s at %q %s for %s)", w.index, w.Kind, w.Schedule, w.zone, w.Duration)
	if w.Description != "" {
		return fmt.Sprintf("%s %q", text, w.Description)
	}
	return text
}

// blocking returns the active deny windows or, if there are none and no allow window is active, all the allow windows.
func (ws Windows) blocking(t time.Time, manual bool) []window {
	var denying, inactive []window
	allowed := false
	for _, w := range ws.list {
		switch active, _ := w.At(t); {
		case w.Kind == "deny" && active:
			denying = append(denying, w)
		case w.Kind == "allow" && active:
			allowed = true
		case w.Kind == "allow":
			inactive = append(inactive, w)
		}
	}
	blocking := denying
	if len(denying) == 0 && !allowed {
		blocking = inactive
	}
	if manual && !slices.ContainsFunc(blocking, func(w window) bool { return !w.ManualSync }) {
		return nil
	}
	return blocking
}

// Closed says why a sync may not write now, or "". started is when it began, and zero if it has not.
func (ws Windows) Closed(now, started time.Time, manual bool) string {
	if ws.fault != nil {
		return "blocked by sync window: " + ws.fault.Error()
	}
	blocking := ws.blocking(now, manual)
	overruns := !started.IsZero() && !slices.ContainsFunc(blocking, func(w window) bool { return !w.SyncOverrun })
	if len(blocking) == 0 || overruns && len(ws.blocking(started, manual)) == 0 {
		return ""
	}
	names := make([]string, len(blocking))
	for i := range blocking {
		names[i] = blocking[i].String()
	}
	if blocking[0].Kind == "deny" {
		return fmt.Sprintf("blocked by sync window: project %s forbids syncs during %s", ws.project, strings.Join(names, " and "))
	}
	return fmt.Sprintf("blocked by sync window: project %s permits syncs only during %s", ws.project, strings.Join(names, " or "))
}

// Change returns the first time after now at which Closed may answer differently, or zero.
func (ws Windows) Change(now time.Time) (first time.Time) {
	for _, w := range ws.list {
		if _, change := w.At(now); !change.IsZero() && (first.IsZero() || change.Before(first)) {
			first = change
		}
	}
	return first
}

// Fault says what is wrong with a window, or nil.
func (ws Windows) Fault() error { return ws.fault }
