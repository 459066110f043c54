package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Templates name zones, and an image may have none.

	kjson "sigs.k8s.io/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Subject is an app at one moment, with all that triggers and templates may read about it.
type Subject struct {
	App *argo.Application
	// Project may be nil.
	Project *argo.AppProject
	// URL is where people reach Moor, for a context with no argocdUrl.
	URL string
	Now func() time.Time
	// Commit describes a revision in one of the app's Git repositories.
	Commit func(ctx context.Context, repoURL, revision string) (Commit, error)
}

// variables returns all but repo. They are copies, since a template can change a map.
func (c *Config) variables(s Subject, to Destination, secrets map[string]string) map[string]any {
	shared := map[string]string{"notificationType": to.Service}
	maps.Copy(shared, c.context)
	if shared["argocdUrl"] == "" {
		shared["argocdUrl"] = strings.TrimRight(s.URL, "/")
	}
	project := map[string]any{}
	if s.Project != nil {
		project = plain(s.Project, "AppProject")
	}
	return map[string]any{
		"app": plain(s.App, "Application"), "appProject": project, "context": shared, "secrets": secrets,
		"serviceType": to.Service, "recipient": to.Recipient,
		"time":    timeFunctions(s.Now),
		"strings": map[string]any{"ReplaceAll": replaceAll, "ToUpper": strings.ToUpper, "ToLower": strings.ToLower},
		"sync":    map[string]any{"GetInfoItem": infoItem},
	}
}

// plain returns a resource as maps and lists.
func plain(resource any, kind string) map[string]any {
	fields := map[string]any{}
	// A resource that came from JSON goes back to it.
	data, _ := json.Marshal(resource)
	_ = kjson.UnmarshalCaseSensitivePreserveInts(data, &fields)
	fields["apiVersion"], fields["kind"] = argo.GroupVersion.String(), kind
	dropLogins(fields)
	// These may hold a Secret's values, or a login.
	manifest.RemoveField(fields, "metadata", "annotations", manifest.LastApplied)
	manifest.RemoveField(fields, "operation", "sync", "manifests")
	manifest.RemoveField(fields, "status", "operationState", "operation", "sync", "manifests")
	return fields
}

// dropLogins takes the passwords out of repositories' URLs.
func dropLogins(value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			if address, ok := inner.(string); ok && key == "repoURL" {
				v[key] = manifest.RedactURL(address)
			}
			dropLogins(inner)
		}
	case []any:
		for _, inner := range v {
			dropLogins(inner)
		}
	}
}

func timeFunctions(now func() time.Time) map[string]any {
	return map[string]any{
		"Now": now, "Parse": func(stamp string) (time.Time, error) { return time.Parse(time.RFC3339, stamp) },

		"Nanosecond": time.Nanosecond, "Microsecond": time.Microsecond, "Millisecond": time.Millisecond,
		"Second": time.Second, "Minute": time.Minute, "Hour": time.Hour,

		"Layout": time.Layout, "ANSIC": time.ANSIC, "UnixDate": time.UnixDate, "RubyDate": time.RubyDate, "Kitchen": time.Kitchen,
		"RFC822": time.RFC822, "RFC822Z": time.RFC822Z, "RFC850": time.RFC850, "RFC1123": time.RFC1123, "RFC1123Z": time.RFC1123Z,
		"RFC3339": time.RFC3339, "RFC3339Nano": time.RFC3339Nano,
		"Stamp": time.Stamp, "StampMilli": time.StampMilli, "StampMicro": time.StampMicro, "StampNano": time.StampNano,
	}
}

const maxReplaced = 2 << 20

func replaceAll(text, old, replacement string) (string, error) {
	if len(text)+strings.Count(text, old)*(len(replacement)-len(old)) > maxReplaced {
		return "", fmt.Errorf("strings.ReplaceAll would give more than %d MiB", maxReplaced>>20)
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

// infoItem reads the info of the sync that is asked for, or else of the last one.
func infoItem(fields map[string]any, name string) (string, error) {
	var app argo.Application
	data, err := json.Marshal(fields)
	if err != nil || json.Unmarshal(data, &app) != nil {
		return "", errors.New("the first argument of sync.GetInfoItem must be the app")
	}
	operation := app.Operation
	if state := app.Status.OperationState; operation == nil && state != nil {
		operation = &state.Operation
	}
	if operation != nil {
		if i := slices.IndexFunc(operation.Info, func(info *argo.Info) bool { return info != nil && info.Name == name }); i >= 0 {
			return operation.Info[i].Value, nil
		}
	}
	return "", fmt.Errorf("the sync has no info %q", name)
}
