package helm

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
)

// BuiltIn is a repository inside the program, so that a sync can be tried where no other is known. Its one chart,
// SmokeChart at SmokeVersion, has a ConfigMap that is named after the release, and has that name in SmokeLabel.
const (
	BuiltIn      = "builtin://moor"
	SmokeChart   = "smoke"
	SmokeVersion = "1.0.0"
	SmokeLabel   = "moorcd.io/smoke"
)

var smokeFiles = [][2]string{
	{"Chart.yaml", "apiVersion: v2\nname: " + SmokeChart + "\nversion: " + SmokeVersion + "\n"},
	{"templates/configmap.yaml", `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    ` + SmokeLabel + `: {{ .Release.Name | quote }}
data:
  purpose: a test of Moor
`},
}

// builtIn takes the chart through the cache, like any other.
func (c *Charts) builtIn(ctx context.Context, request Request) (source.Artifact, error) {
	if request.Chart != SmokeChart || request.Version != SmokeVersion {
		return source.Artifact{}, reach.Absent("repository %s has only the chart %s %s", BuiltIn, SmokeChart, SmokeVersion)
	}
	chart, err := c.archives.Get(ctx, source.Archive{Scope: BuiltIn, Chart: true, NotBefore: request.NotBefore, Download: packSmoke})
	if err != nil {
		return source.Artifact{}, fmt.Errorf("repository %s: %w", BuiltIn, err)
	}
	chart.Revision = SmokeVersion
	return chart, nil
}

func packSmoke(context.Context) (io.ReadCloser, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, file := range smokeFiles {
		// Close repeats any failure.
		_ = archive.WriteHeader(&tar.Header{Name: SmokeChart + "/" + file[0], Mode: 0o644, Size: int64(len(file[1]))})
		_, _ = io.WriteString(archive, file[1])
	}
	return io.NopCloser(&packed), archive.Close()
}
