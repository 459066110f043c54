package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/source/helm"
	"github.com/moorcd/moor/internal/source/oci"
)

// userRemote fetches for moor render: into the user's cache folder, and with
// the logins that helm repo add has stored.
type userRemote struct {
	git    git.Stores
	charts helm.Charts
	oci    oci.Registries
}

// newUserRemote uses temporary files if the user has no cache folder that can be written.
func newUserRemote() *userRemote {
	r := &userRemote{}
	r.charts.OCI = &r.oci
	if cache, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(cache, "moor", "sources"); os.MkdirAll(dir, 0o700) == nil {
			r.git.Dir, r.charts.Dir, r.oci.Dir = filepath.Join(dir, "git"), filepath.Join(dir, "charts"), filepath.Join(dir, "oci")
		}
	}
	return r
}

func (r *userRemote) close() {
	_ = r.git.Close() // It is only a cache.
	r.charts.Close()
	r.oci.Close()
}

// Chart implements render.Remote.
func (r *userRemote) Chart(ctx context.Context, repoURL, name, version string) (render.Content, error) {
	repository, err := findHelmRepository(repoURL)
	if err != nil {
		return render.Content{}, err
	}
	access, err := repository.access()
	if err != nil {
		return render.Content{}, fmt.Errorf("Helm's repository %s: %w", repository.Name, err)
	}
	found, err := r.charts.Resolve(ctx, helm.Request{
		RepoURL: repository.URL, Chart: name, Version: version, Access: access, PassCredentials: repository.PassCredentials,
	})
	return render.Content{Tree: found.Tree, Revision: found.Revision, RepoURL: repository.URL}, err
}

// Git implements render.Remote.
func (r *userRemote) Git(ctx context.Context, repoURL, revision string) (render.Content, error) {
	anonymous := func(string) (reach.Access, error) { return reach.Access{}, nil }
	found, err := r.git.Resolve(ctx, git.Request{URL: repoURL, Revision: revision, Submodule: anonymous})
	return render.Content{Tree: found.Tree, Revision: found.SHA, RepoURL: repoURL}, err
}

// File implements render.Remote.
func (r *userRemote) File(ctx context.Context, url string) ([]byte, error) {
	return r.charts.File(ctx, url, reach.Access{}, time.Time{}, 0)
}

// helmRepository is an entry of Helm's repositories.yaml.
type helmRepository struct {
	Name, URL, Username, Password string

	CAFile          string `yaml:"caFile"`
	CertFile        string `yaml:"certFile"`
	KeyFile         string `yaml:"keyFile"`
	Insecure        bool   `yaml:"insecure_skip_tls_verify"`
	PassCredentials bool   `yaml:"pass_credentials_all"`
}

// findHelmRepository returns the entry for a URL, "@name" or "alias:name". A URL needs none.
func findHelmRepository(repoURL string) (helmRepository, error) {
	path := os.Getenv("HELM_REPOSITORY_CONFIG")
	if path == "" {
		path = helmpath.ConfigPath("repositories.yaml")
	}
	var file struct{ Repositories []helmRepository }
	switch text, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return helmRepository{}, err
	case yaml.Unmarshal(text, &file) != nil:
		// The library's error may quote a password.
		return helmRepository{}, fmt.Errorf("%s is not a list of Helm repositories", path)
	}
	for _, r := range file.Repositories {
		if repoURL == "@"+r.Name || repoURL == "alias:"+r.Name || manifest.NormalizeRepoURL(repoURL) == manifest.NormalizeRepoURL(r.URL) {
			return r, nil
		}
	}
	if strings.HasPrefix(repoURL, "@") || strings.HasPrefix(repoURL, "alias:") {
		return helmRepository{}, fmt.Errorf("%s has no repository %s; add it with helm repo add", path, repoURL)
	}
	return helmRepository{URL: repoURL}, nil
}

func (r helmRepository) access() (reach.Access, error) {
	var failed error
	read := func(name string) string {
		if name == "" {
			return ""
		}
		text, err := os.ReadFile(name)
		failed = errors.Join(failed, err)
		return string(text)
	}
	access := reach.Access{
		Credentials: reach.Credentials{Username: r.Username, Password: r.Password},
		ClientCert:  read(r.CertFile), ClientKey: read(r.KeyFile), Insecure: r.Insecure,
	}
	if address, err := url.Parse(r.URL); err == nil && r.CAFile != "" {
		access.Trust = reach.NewTrust(map[string]string{address.Hostname(): read(r.CAFile)}, "")
	}
	return access, failed
}
