package app

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// page is text for people, in blocks with an empty line between them.
type page struct{ strings.Builder }

func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
}

func (p *page) field(label, value string) {
	p.WriteString(strings.TrimRight(fmt.Sprintf("%-20s%s", label+":", words.Plain(value)), " ") + "\n")
}

// table adds a block, unless there is only the heading.
func (p *page) table(rows [][]string) {
	if len(rows) > 1 {
		p.gap()
		_ = command.Table(p, rows) // A Builder never fails.
	}
}

func (p *page) print(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

func clusterOf(app *argo.Application) string {
	return cmp.Or(app.Spec.Destination.Server, app.Spec.Destination.Name)
}

func firstSource(app *argo.Application) argo.ApplicationSource {
	if sources := app.Spec.AllSources(); len(sources) > 0 {
		return sources[0]
	}
	return argo.ApplicationSource{}
}

// policyOf returns the word for how an app syncs.
func policyOf(app *argo.Application, automatic, pruning string) string {
	policy := app.Spec.SyncPolicy
	switch {
	case policy == nil || policy.Automated == nil || policy.Automated.Enabled != nil && !*policy.Automated.Enabled:
		return "Manual"
	case policy.Automated.Prune != nil && *policy.Automated.Prune:
		return pruning
	}
	return automatic
}

func timeText(t *metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.String()
}

func listHeading() []string {
	return strings.Fields("NAME CLUSTER NAMESPACE PROJECT STATUS HEALTH SYNCPOLICY CONDITIONS REPO PATH TARGET")
}

func listRow(app *argo.Application) []string {
	counts, source := map[string]int{}, firstSource(app)
	for _, condition := range app.Status.Conditions {
		counts[condition.Type]++
	}
	kinds := slices.Sorted(maps.Keys(counts))
	for i, kind := range kinds {
		if counts[kind] > 1 {
			kinds[i] = fmt.Sprintf("%s(%d)", kind, counts[kind])
		}
	}
	return []string{
		refOf(app).String(), clusterOf(app), app.Spec.Destination.Namespace, app.Spec.ProjectName(), string(app.Status.Sync.Status), string(app.Status.Health.Status),
		policyOf(app, "Auto", "Auto-Prune"), cmp.Or(strings.Join(kinds, ","), "<none>"), source.RepoURL, source.Path, source.TargetRevision,
	}
}

// revisionText names what was followed, and the start of the commit that it came to.
func revisionText(target, resolved string) string {
	const short = 7
	switch digest := strings.TrimPrefix(resolved, "sha256:"); {
	case resolved == "" || resolved == target:
		return target
	case len(digest) >= 40:
		resolved = digest[:short]
	}
	return strings.TrimSpace(target + " (" + resolved + ")")
}

// summary adds the head of an app. url and windows may be unknown.
func (p *page) summary(app *argo.Application, url string, windows *rpc.ApplicationSyncWindows) {
	p.gap()
	p.field("Name", refOf(app).String())
	p.field("Project", app.Spec.ProjectName())
	p.field("Server", clusterOf(app))
	p.field("Namespace", app.Spec.Destination.Namespace)
	if url != "" {
		p.field("URL", url)
	}
	if app.Spec.HasMultipleSources() {
		p.field("Sources", "")
	} else {
		p.field("Source", "")
	}
	for _, source := range app.Spec.AllSources() {
		p.field("- Repo", source.RepoURL)
		p.field("  Target", source.TargetRevision)
		for _, part := range [][2]string{
			{"Path", source.Path}, {"Chart", source.Chart}, {"Ref", source.Ref},
			{"Helm Values", strings.Join(made(&source.Helm).ValueFiles, ",")}, {"Name Prefix", made(&source.Kustomize).NamePrefix},
		} {
			if part[1] != "" {
				p.field("  "+part[0], part[1])
			}
		}
	}
	if windows != nil {
		p.windows(windows)
	}
	p.field("Sync Policy", policyOf(app, "Automated", "Automated (Prune)"))
	sync := app.Status.Sync
	status := string(sync.Status)
	if word := map[argo.SyncStatusCode]string{argo.SyncStatusCodeSynced: " to ", argo.SyncStatusCodeOutOfSync: " from "}[sync.Status]; word != "" {
		// What was compared may not be what the spec says by now.
		compared := slices.Concat(sync.ComparedTo.Sources, argo.ApplicationSources{sync.ComparedTo.Source})[0]
		status += word + revisionText(cmp.Or(compared.TargetRevision, "HEAD"), cmp.Or(sync.Revision, cmp.Or(sync.Revisions...)))
	}
	p.field("Sync Status", status)
	p.field("Health Status", string(app.Status.Health.Status))

	rows := [][]string{{"CONDITION", "MESSAGE", "LAST TRANSITION"}}
	for _, condition := range app.Status.Conditions {
		rows = append(rows, []string{condition.Type, condition.Message, timeText(condition.LastTransitionTime)})
	}
	p.table(rows)
}

func (p *page) windows(w *rpc.ApplicationSyncWindows) {
	has := func(windows []rpc.ApplicationSyncWindow, kind string) bool {
		return slices.ContainsFunc(windows, func(window rpc.ApplicationSyncWindow) bool { return window.Kind == kind })
	}
	switch {
	case !w.CanSync:
		p.field("SyncWindow", "Sync Denied")
	case has(w.ActiveWindows, "deny") || has(w.AssignedWindows, "allow") && !has(w.ActiveWindows, "allow"):
		p.field("SyncWindow", "Manual Allowed")
	default:
		p.field("SyncWindow", "Sync Allowed")
	}
	var assigned []string
	for _, window := range w.AssignedWindows {
		assigned = append(assigned, window.Kind+":"+window.Schedule+":"+window.Duration)
	}
	if assigned != nil {
		p.field("Assigned Windows", strings.Join(assigned, ","))
	}
}

func (p *page) operation(state *argo.OperationState, now time.Time) {
	if state == nil {
		return
	}
	p.gap()
	if result := state.SyncResult; result != nil {
		p.field("Operation", "Sync")
		p.field("Sync Revision", cmp.Or(strings.Join(result.Revisions, ", "), result.Revision))
	}
	p.field("Phase", string(state.Phase))
	p.field("Start", timeText(&state.StartedAt))
	if state.Phase.Completed() && state.FinishedAt != nil {
		now = state.FinishedAt.Time
		p.field("Finished", timeText(state.FinishedAt))
	}
	p.field("Duration", max(now.Sub(state.StartedAt.Time), 0).Truncate(time.Second).String())
	if state.Message != "" {
		p.field("Message", state.Message)
	}
}

// object is a row of an app's objects.
type object struct {
	manifest.Key
	status, health, hook, message string
}

func objectHeading() []string {
	return strings.Fields("GROUP KIND NAMESPACE NAME STATUS HEALTH HOOK MESSAGE")
}

func (o object) row() []string {
	return []string{o.Group, o.Kind, o.Namespace, o.Name, o.status, o.health, o.hook, o.message}
}

// objectsOf returns those of the last operation in its order, hooks and pruned ones included, and then the app's others.
func objectsOf(app *argo.Application, pick objectPick) (objects []object) {
	present, listed := map[manifest.Key]argo.ResourceStatus{}, map[manifest.Key]bool{}
	for _, r := range app.Status.Resources {
		present[manifest.KeyOfResource(&r)] = r
	}
	if state := app.Status.OperationState; state != nil && state.SyncResult != nil {
		for _, result := range state.SyncResult.Resources {
			if result == nil {
				continue
			}
			o := object{
				manifest.Key{Group: result.Group, Kind: result.Kind, Namespace: result.Namespace, Name: result.Name},
				string(result.HookPhase), string(result.Status), string(result.HookType), result.Message,
			}
			if r, is := present[o.Key]; is && o.hook == "" {
				o.status, o.health = string(r.Status), string(healthOf(r))
			}
			objects, listed[o.Key] = append(objects, o), true
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(present), manifest.Key.Compare) {
		if !listed[key] {
			objects = append(objects, object{Key: key, status: string(present[key].Status), health: string(healthOf(present[key]))})
		}
	}
	return slices.DeleteFunc(objects, func(o object) bool { return !pick.has(o.Key) })
}

func objectRows(objects []object) [][]string {
	rows := [][]string{objectHeading()}
	for _, o := range objects {
		rows = append(rows, o.row())
	}
	return rows
}

// history adds a table for each repository.
func (p *page) history(history argo.RevisionHistories) {
	var order []string
	tables := map[string][][]string{}
	for _, entry := range history {
		sources, revisions := entry.Sources, entry.Revisions
		if len(sources) == 0 {
			sources, revisions = argo.ApplicationSources{entry.Source}, []string{entry.Revision}
		}
		for i, source := range sources {
			url, revision := source.RepoURL, ""
			if i < len(revisions) {
				revision = revisions[i]
			}
			if tables[url] == nil {
				order, tables[url] = append(order, url), [][]string{{"SOURCE", url}, {"ID", "DATE", "REVISION"}}
			}
			tables[url] = append(tables[url], []string{strconv.FormatInt(entry.ID, 10), timeText(&entry.DeployedAt), revisionText(source.TargetRevision, revision)})
		}
	}
	for _, url := range order {
		p.table(tables[url])
	}
}
