// Package oci gets artifacts and Helm charts from OCI registries.
package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
)

const requestTime = time.Minute

// Registries resolves tags and keeps what it fetched. It is safe for concurrent
// use. Set the fields before the first call, and Close it after the last.
type Registries struct {
	// Dir holds the artifacts. It is a cache: it may be lost at any time, and processes
	// may share it. If empty, artifacts are temporary files that go with the process.
	Dir string
	// Timeout bounds one request. If zero, a minute for tags or a manifest and 5 for a layer.
	Timeout time.Duration

	start        sync.Once
	archives     source.Archives
	repositories source.Answers[string, *repository]
	tags         source.Answers[tagsKey, *source.Versions]
	manifests    source.Answers[manifestKey, content]
}

type tagsKey struct {
	scope string
	chart bool
}

type manifestKey struct{ scope, reference string }

// Request names an artifact or a chart.
type Request struct {
	// URL is oci://host/repository. The scheme may be left out.
	URL    string
	Access reach.Access
	// Revision is a tag, a digest or a range of versions. If empty, the tag latest.
	Revision string
	// Chart asks for a Helm chart, by Helm's rules: Revision is a version, a range
	// or a digest, and if empty the highest version. The result's Revision is its version.
	Chart bool
	// NotBefore is how fresh the answer must be. If zero, any earlier answer will do.
	NotBefore time.Time
	// Fresh applies NotBefore to a digest and to a chart's exact version too.
	Fresh bool
	// MaxBytes bounds the unpacked layer. If zero, 512 MiB.
	MaxBytes int64
}

// IsURL reports whether an address has the scheme oci.
func IsURL(address string) bool {
	address = strings.TrimSpace(address)
	return len(address) >= len(scheme) && strings.EqualFold(address[:len(scheme)], scheme)
}

// Resolve returns the artifact that a request names, fetching it if need be.
//
// It answers from what the registry last said of a tag if that request started at or
// after NotBefore, and otherwise waits for one that does. For a digest or a chart's exact
// version, an answer is good for source.PinTime. Requests are shared by all callers and
// outlive one whose ctx ends. A failure is repeated until a later NotBefore tries again.
//
// A caller gets only what the registry has given to its own credentials.
func (r *Registries) Resolve(ctx context.Context, request Request) (source.Artifact, error) {
	r.start.Do(func() { r.archives.Dir, r.archives.Timeout = r.Dir, r.Timeout })
	request.Revision = strings.TrimSpace(request.Revision)
	artifact, err := r.resolve(ctx, request)
	if err != nil {
		return source.Artifact{}, fmt.Errorf("repository %s: %w", manifest.RedactAddress(request.URL), err)
	}
	return artifact, nil
}

// Close ends all requests and waits for them.
func (r *Registries) Close() {
	r.repositories.Close()
	r.tags.Close()
	r.manifests.Close()
	r.archives.Close()
}

func (r *Registries) resolve(ctx context.Context, request Request) (source.Artifact, error) {
	address := strings.TrimRight(strings.TrimSpace(request.URL), "/")
	if IsURL(address) {
		address = address[len(scheme):]
	}
	l := lookup{Registries: r, Request: request, scope: request.Access.Scope(address)}
	var err error
	l.repository, err = r.repositories.Get(ctx, l.scope, source.Question[*repository]{
		Timeout: requestTime,
		Ask:     func(context.Context, *repository) (*repository, error) { return newRepository(address, request.Access) },
	})
	if err != nil {
		return source.Artifact{}, err
	}
	name, found, err := l.find(ctx)
	if err != nil {
		return source.Artifact{}, err
	}
	if request.Chart && !found.isChart {
		return source.Artifact{}, fmt.Errorf("%s is not a Helm chart: it has no layer of type %s", name, chartLayer)
	}
	artifact, err := r.archives.Get(ctx, source.Archive{
		Scope: l.scope, Digest: found.layer, Chart: found.isChart, MaxBytes: request.MaxBytes, NotBefore: request.NotBefore,
		Download: func(ctx context.Context) (io.ReadCloser, error) { return l.repository.blob(ctx, found.layer) },
	})
	if err != nil {
		return source.Artifact{}, fmt.Errorf("download the layer of %s: %w", name, err)
	}
	if artifact.Revision = found.digest; request.Chart {
		artifact.Revision = name
	}
	return artifact, nil
}

// lookup is one call of Resolve.
type lookup struct {
	*Registries
	Request
	scope      string
	repository *repository
}

var (
	tagPattern    = regexp.MustCompile(`^[\w][\w.+-]{0,127}$`)
	digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// find returns the version, tag or digest that the revision stands for, and its content.
func (l lookup) find(ctx context.Context) (name string, found content, err error) {
	// isName says that the revision may be a tag or digest, and isRange that it may choose among tags.
	var isName, isRange bool
	switch name = l.Revision; {
	case strings.HasPrefix(name, "sha256:") && digestPattern.MatchString(name):
		isName = true
	case l.Chart:
		isName, isRange = source.IsVersion(name), true
	default:
		name = cmp.Or(name, "latest")
		isName = tagPattern.MatchString(name)
		isRange = !isName || strings.ContainsAny(name, "xX") && source.Range(name) != nil
	}
	if isName {
		if found, err = l.content(ctx, name, l.isPin(name)); !isRange || !errors.Is(err, reach.ErrAbsent) {
			return name, found, err
		}
	}
	tags, err := l.tags.Get(ctx, tagsKey{l.scope, l.Chart}, source.Question[*source.Versions]{
		NotBefore: l.NotBefore, Timeout: cmp.Or(l.Timeout, requestTime),
		Ask: func(ctx context.Context, _ *source.Versions) (*source.Versions, error) {
			versions, err := l.repository.versions(ctx)
			if err == nil && l.Chart {
				versions.Names = slices.DeleteFunc(versions.Names, lacksMinor)
			}
			return versions, err
		},
	})
	if err != nil {
		return "", content{}, fmt.Errorf("list the tags: %w", err)
	}
	at, err := tags.Pick(name)
	if err != nil {
		if l.Chart && len(tags.Names) == 0 {
			err = fmt.Errorf("%w; for a chart only tags such as 1.2.3, v1.2.3 or 1.2 count", err)
		}
		return "", content{}, err
	}
	found, err = l.content(ctx, tags.Names[at], false)
	return tags.Names[at], found, err
}

// isPin reports whether a name is one that is not meant to move.
func (l lookup) isPin(name string) bool {
	if strings.HasPrefix(name, "sha256:") || !l.Chart {
		return strings.HasPrefix(name, "sha256:")
	}
	_, err := semver.StrictNewVersion(strings.TrimPrefix(name, "v"))
	return err == nil
}

// lacksMinor is true for a date or a commit's id, which would pass for a very high version. Helm also passes over
// 1.4 and 2024.01.15, but Argo CD takes them, and an app that is on one must not go back to an older chart.
func lacksMinor(tag string) bool {
	return !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(tag, "v"), "0123456789"), ".")
}

func (l lookup) content(ctx context.Context, name string, isPin bool) (content, error) {
	// A tag cannot hold a plus, so Helm writes an underscore.
	reference := strings.ReplaceAll(name, "+", "_")
	found, err := l.manifests.Get(ctx, manifestKey{l.scope, reference}, source.Question[content]{
		NotBefore: l.NotBefore, Timeout: cmp.Or(l.Timeout, requestTime),
		Stands: func(_ content, started time.Time) bool {
			return isPin && !l.Fresh && time.Since(started) < source.PinTime
		},
		Ask: func(ctx context.Context, last content) (content, error) {
			return l.repository.content(ctx, reference, last)
		},
	})
	if err != nil {
		return content{}, fmt.Errorf("get the manifest of %s: %w", name, err)
	}
	return found, nil
}
