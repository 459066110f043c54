package agent

import (
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
)

// operationID is the entry of info by which the hub and its clients tell operations apart.
const operationID = "moorcd.io/id"

// summary returns where a source is and which tool renders it, with no inline value, parameter or login.
func summary(s argo.ApplicationSource) argo.ApplicationSource {
	out := argo.ApplicationSource{
		RepoURL: manifest.RedactURL(s.RepoURL), Path: s.Path, TargetRevision: s.TargetRevision, Chart: s.Chart, Ref: s.Ref, Name: s.Name, TagPrefix: s.TagPrefix,
	}
	if s.Helm != nil {
		out.Helm = &argo.ApplicationSourceHelm{ReleaseName: s.Helm.ReleaseName}
		for _, file := range s.Helm.ValueFiles {
			if strings.Contains(file, "://") {
				file = manifest.RedactURL(file)
			}
			out.Helm.ValueFiles = append(out.Helm.ValueFiles, file)
		}
	}
	if s.Plugin != nil {
		out.Plugin = &argo.ApplicationSourcePlugin{Name: s.Plugin.Name}
	}
	return out
}

// compactSpec returns what the hub may know of a spec that is not its own.
func compactSpec(spec *argo.ApplicationSpec) *argo.ApplicationSpec {
	whole := spec.DeepCopy()
	out := &argo.ApplicationSpec{Source: whole.Source, Sources: whole.Sources, Destination: whole.Destination, Project: whole.Project, SyncPolicy: whole.SyncPolicy}
	for _, source := range manifest.AppendSources(nil, out.Source, out.Sources) {
		*source = summary(*source)
	}
	if out.SyncPolicy != nil {
		out.SyncPolicy.ManagedNamespaceMetadata = nil
	}
	out.Destination.Server = manifest.RedactURL(out.Destination.Server)
	return out
}

// compactStatus returns an app's status with no manifest, and with no more of its sources than the hub has sent. given may be nil.
func compactStatus(app *argo.Application, given *wire.App) argo.ApplicationStatus {
	status := *app.Status.DeepCopy()
	compared := &status.Sync.ComparedTo
	present, messages := manifest.AppendSources(nil, &compared.Source, compared.Sources), []*string{&status.Health.Message}
	if state := status.OperationState; state != nil {
		if id := application.InfoOf(&state.Operation, moor.CommandID); id != "" && application.InfoOf(&state.Operation, operationID) == "" {
			// Argo CD gives an operation no id, and two may start within a second.
			state.Operation.Info = append(state.Operation.Info, &argo.Info{Name: operationID, Value: id})
		}
		state.Operation.Info, messages = withoutStamp(state.Operation.Info), append(messages, &state.Message)
		if sync := state.Operation.Sync; sync != nil {
			sync.Manifests, present = nil, manifest.AppendSources(present, sync.Source, sync.Sources)
		}
		if result := state.SyncResult; result != nil {
			result.ManagedNamespaceMetadata, present = nil, manifest.AppendSources(present, &result.Source, result.Sources)
		}
	}
	for i := range status.Conditions {
		messages = append(messages, &status.Conditions[i].Message)
	}
	quoted := quotations(manifest.AppendSources(present, app.Spec.Source, app.Spec.Sources))
	for _, message := range messages {
		for _, q := range quoted {
			*message = strings.ReplaceAll(*message, q[0], q[1])
		}
	}
	var sent []string
	for i := 0; given != nil && i < len(given.Spec.AllSources()); i++ {
		sent = append(sent, fingerprint(argo.ApplicationSpec{Source: &given.Spec.AllSources()[i]}))
	}
	for _, source := range present {
		if len(sent) == 0 || !slices.Contains(sent, fingerprint(argo.ApplicationSpec{Source: source})) {
			*source = summary(*source)
		}
	}
	for i := range status.History {
		for _, source := range manifest.AppendSources(nil, &status.History[i].Source, status.History[i].Sources) {
			*source = summary(*source)
		}
	}
	status.SourceHydrator, compared.Destination.Server = argo.SourceHydratorStatus{}, manifest.RedactURL(compared.Destination.Server)
	if given != nil && !given.Frozen {
		compared.Destination.Server, compared.Destination.Name = given.Spec.Destination.Server, given.Spec.Destination.Name
	} else if given == nil {
		compared.IgnoreDifferences = nil
	}
	return status
}

// quotations returns what a message may quote of some sources, each with its mask. Argo CD's have Helm's whole command line.
func quotations(sources []*argo.ApplicationSource) (pairs [][2]string) {
	for _, s := range sources {
		for _, address := range addressesOf(s) {
			if plain := manifest.RedactURL(address); plain != address {
				pairs = append(pairs, [2]string{address, plain})
			}
			if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
				// Go's HTTP client masks only the password, and the name may be a token.
				pairs = append(pairs, [2]string{strings.Replace(address, parsed.User.String()+"@", parsed.User.Username()+":***@", 1), manifest.RedactURL(address)})
			}
		}
		for i := 0; s.Helm != nil && i < len(s.Helm.Parameters); i++ {
			if p := s.Helm.Parameters[i]; p.Value != "" {
				escaped := strings.ReplaceAll(p.Value, ",", `\,`)
				pairs = append(pairs, [2]string{p.Name + "=" + p.Value, p.Name + "=***"}, [2]string{p.Name + "=" + escaped, p.Name + "=***"})
			}
		}
	}
	// One may begin with another.
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	return pairs
}

// addressesOf returns the URLs in a source.
func addressesOf(s *argo.ApplicationSource) []string {
	var files []string
	if s.Helm != nil {
		files = slices.Clone(s.Helm.ValueFiles)
		for _, p := range s.Helm.FileParameters {
			files = append(files, p.Path)
		}
	}
	return append(slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(file, "://") }), s.RepoURL)
}
