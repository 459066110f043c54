package kustomize

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// localise has the parent get each remote entry in the fields that may name a
// folder, and puts a local name in its place, so that Kustomize never sees an
// address that it could clone. It reports whether there was any.
func (b *build) localise(dir folder, file string, k *types.Kustomization) (changed bool, err error) {
	for _, field := range []struct {
		name    string
		entries []string
	}{
		{"resources", k.Resources}, {"components", k.Components},
		{"generators", k.Generators}, {"transformers", k.Transformers}, {"validators", k.Validators},
	} {
		for i, entry := range field.entries {
			if !remote.MatchString(entry) {
				continue
			}
			place, form := fmt.Sprintf("%s: %s: %s", file, field.name, tool.ShortURL(entry)), formOf(entry)
			if field.name == "components" {
				form = aRepository
			}
			if field.entries[i], err = b.localName(dir, place, entry, form); err != nil {
				return false, err
			}
			changed = true
		}
	}
	return changed, nil
}

func (b *build) localName(dir folder, place, entry string, form form) (string, error) {
	if !strings.Contains(entry, ":") {
		// Such as icons@2x/a.yaml, or a copy of a file from GitHub.
		if isFile, _ := dir.files.Has(path.Join(dir.name, entry), wire.File); isFile {
			return "./" + entry, nil
		}
	}
	if form != aRepository {
		b.job.HideURL(entry)
		need := wire.Need{Kind: wire.Download, Args: wire.Args{entry}, Place: place}
		if form == either {
			need.Kind = wire.Probe
		}
		answer, err := b.job.Fetch(need)
		if err != nil {
			return "", err
		} else if !answer.Absent {
			return b.addFile(dir, virtualFile{label: tool.ShortURL(entry), data: answer.Data}), nil
		}
	}
	address, err := parseGit(entry)
	if err != nil {
		return "", fmt.Errorf("%s: %w", place, err)
	}
	files, err := b.job.Repository(place, address.repository, address.revision)
	if err != nil {
		return "", err
	}
	if _, err := files.Stat(address.dir); err != nil {
		return "", fmt.Errorf("%s: %w", place, err)
	}
	m := b.mount(files)
	m.address = address
	return path.Join(b.addLink(dir, m), address.dir), nil
}

// downloads serves Kustomize's HTTP client from the parent. A URL may stand for
// a file in any field, even of a plugin's configuration that a build has made.
type downloads struct{ build *build }

func (d downloads) RoundTrip(request *http.Request) (*http.Response, error) {
	b, address := d.build, request.URL.String()
	label := tool.ShortURL(address)
	place := label
	for _, r := range b.reads {
		if bytes.Contains(r.text, []byte(address)) {
			place = r.file + ": " + label
		}
	}
	data, err := b.job.Download(place, address)
	if err == nil {
		data, err = b.prepare(label, data, currentUse())
	}
	if err != nil {
		return nil, b.fail(err)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(data))}, nil
}
