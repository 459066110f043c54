package migrate

import (
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// reviewSet puts a set's preview into a report's words. With dryRun the controller makes none of the changes.
func reviewSet(stored *argo.ApplicationSet, changes applicationset.Changes, err error, dryRun bool) ApplicationSet {
	set := ApplicationSet{Namespace: stored.Namespace, Name: stored.Name}
	if err != nil {
		set.Errors = append(set.Errors, err.Error())
	}
	for _, remark := range changes.Skip {
		set.Errors = append(set.Errors, remark.String())
	}
	change := func(action string, app *argo.Application) Change {
		kind := manifest.ApplicationKind
		return Change{Action: action, AtOnce: !dryRun, Object: manifest.Key{Group: kind.Group, Kind: kind.Kind, Namespace: app.Namespace, Name: app.Name}}
	}
	for _, app := range changes.Create {
		set.Changes = append(set.Changes, change("create", app))
	}
	for _, update := range changes.Update {
		c := change("update", update.Live)
		// Values are left out: a generator's parameters can be anything.
		for _, field := range update.Fields() {
			c.Fields = append(c.Fields, diff.Change{Path: field})
		}
		set.Changes = append(set.Changes, c)
	}
	for _, app := range changes.Delete {
		c := change("delete", app)
		c.Cascades = slices.ContainsFunc(app.Finalizers, func(f string) bool { return strings.HasPrefix(f, argo.ResourcesFinalizerName) })
		if i := slices.IndexFunc(changes.Keep, func(r applicationset.Remark) bool { return r.App == app.Name }); i >= 0 {
			c.Held = changes.Keep[i].String()
		} else if changes.Mass {
			c.Held = "so large a deletion needs approval"
		}
		c.AtOnce = c.AtOnce && c.Held == ""
		set.Changes = append(set.Changes, c)
	}
	set.Ready = len(set.Errors)+len(set.Changes) == 0
	return set
}
