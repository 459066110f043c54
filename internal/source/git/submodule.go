package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	modulesFile       = ".gitmodules"
	maxModulesBytes   = 1 << 20
	maxSubmoduleDepth = 8
	// A read that waits holds up a render process, which all apps share. So it waits
	// for a submodule only this long, and hardly at all for one that was late before.
	patience, shortPatience = 15 * time.Second, 100 * time.Millisecond
)

// ErrSubmodule is wrapped by the error of a read into a submodule that cannot be
// had. A submodule is listed as a folder, so that a walk fails on it instead of finding nothing.
var ErrSubmodule = errors.New("submodule")

// mount returns the root folder of the submodule at a path of t, which it fetches if need be.
func (t *tree) mount(name string, commit plumbing.Hash) (node, error) {
	if root, known := t.mounted.Load(name); known {
		return root.(node), nil
	}
	root, err := t.fetchSubmodule(name, commit)
	if errors.Is(err, fs.ErrNotExist) {
		// It must not pass for a deleted file.
		err = errors.New(err.Error())
	}
	if err != nil {
		return node{}, fmt.Errorf("%w %s: %w", ErrSubmodule, name, err)
	}
	t.mounted.Store(name, root)
	return root, nil
}

func (t *tree) fetchSubmodule(name string, commit plumbing.Hash) (node, error) {
	if t.request.Submodule == nil {
		return node{}, errors.New("submodules are not fetched here")
	} else if t.depth == maxSubmoduleDepth {
		return node{}, fmt.Errorf("submodules are nested more than %d deep", maxSubmoduleDepth)
	}
	declared, err := t.declaration(name)
	if err != nil {
		return node{}, err
	}
	if declared.Option("update") == "none" {
		// Git leaves its folder empty.
		return node{t, entry{kind: folderEntry}}, nil
	}
	request := t.request
	if request.URL, err = submoduleURL(t.request.URL, declared.Option("url")); err != nil {
		return node{}, err
	}
	if request.Access, err = request.Submodule(request.URL); err != nil {
		return node{}, err
	}
	if request.Access.Secret == "" && !request.Access.HasLogin() && serverOf(request.URL) == serverOf(t.request.URL) {
		// As in Argo CD, where one Secret commonly serves a repository and its submodules.
		request.Access = t.request.Access
	}
	r, err := t.stores.remote(request)
	var found *commitTree
	if err == nil {
		found, err = r.pinned(commit.String(), request.NotBefore)
	}
	if err != nil {
		return node{}, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
	}
	return (&tree{commitTree: found, stores: t.stores, request: request, depth: t.depth + 1}).top(), nil
}

// pinned returns a commit that another one names. Once these credentials have had it, the server is not asked again.
func (r *remote) pinned(sha string, notBefore time.Time) (*commitTree, error) {
	if known := r.fetched(sha); known != nil {
		return known, nil
	}
	wait := min(patience, r.shared.timeout/2)
	if r.late.Load() != nil {
		wait = shortPatience
	}
	ctx, cancel := context.WithTimeout(r.shared.ctx, wait)
	defer cancel()
	// The work goes on without the reader, so that the next one finds it done.
	f := newFlight[resolved]()
	r.shared.background(func() {
		defer close(f.done)
		if f.value, f.err = r.resolve(r.shared.ctx, revision{name: sha}, notBefore); f.err == nil {
			r.late.Store(nil)
		} else if r.late.Load() != nil {
			r.late.Store(&f.err)
		}
	})
	if f.wait(ctx) == nil {
		return f.value.commit, f.err
	}
	if known := r.late.Load(); known != nil {
		return nil, *known
	}
	slow := errors.New("the server is slow or does not answer; the fetch goes on")
	r.late.Store(&slow)
	return nil, slow
}

// declaration returns the section of .gitmodules for a path.
func (t *tree) declaration(name string) (*config.Subsection, error) {
	file, err := t.top().child(modulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the repository has no " + modulesFile + " to give its URL")
	} else if err != nil {
		return nil, err
	}
	if info, err := file.Info(); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxModulesBytes {
		return nil, errors.New(modulesFile + " is not an ordinary file of at most 1 MiB")
	}
	data, err := file.content()
	if err != nil {
		return nil, err
	}
	modules := config.New()
	// The parser's error could quote a URL with its password.
	if config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(modules) != nil {
		return nil, errors.New(modulesFile + " is malformed")
	}
	for _, section := range modules.Section("submodule").Subsections {
		if path.Clean(section.Option("path")) == name && section.Option("url") != "" {
			return section, nil
		}
	}
	return nil, errors.New(modulesFile + " has no URL for it")
}

// serverPart matches all of a URL but its path.
var serverPart = regexp.MustCompile(`^(?:[^/]*://[^/]*/?|(?:[^/:\[]|\[[^/\]]*\])*:/?)`)

// serverOf returns the scheme, host and port of a URL, and the user of an SSH one, alike for all spellings.
func serverOf(address string) string {
	return serverPart.FindString(manifest.NormalizeRepoURL(address))
}

// submoduleURL resolves a URL that starts with ./ or ../ as Git does: the parent's URL counts as a folder.
func submoduleURL(parent, address string) (string, error) {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address, nil
	}
	server := serverPart.FindString(parent)
	below := path.Join(parent[len(server):], address)
	if !fs.ValidPath(below) || below == "." {
		return "", fmt.Errorf("its URL %q leads out of the server", address)
	}
	if strings.Count(server, "/") == 2 {
		server += "/"
	}
	return server + below, nil
}
