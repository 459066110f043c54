package credential

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
)

// The kinds of a Target.
const (
	Git     = "git"
	Helm    = "helm"
	OCI     = "oci"
	Cluster = "cluster"
	// URL is a single file.
	URL = "url"
)

// Target is a repository or a cluster, as the apps of one project name it.
type Target struct {
	Kind string `json:"kind"`
	// Address is a URL. A cluster may have a Name instead.
	Address string `json:"address,omitempty"`
	Name    string `json:"name,omitempty"`
	Project string `json:"project,omitempty"`
}

func (t Target) compare(other Target) int {
	return cmp.Or(cmp.Compare(t.Kind, other.Kind), cmp.Compare(t.Address, other.Address), cmp.Compare(t.Name, other.Name), cmp.Compare(t.Project, other.Project))
}

// Access returns how a repository is reached.
func (t Target) Access(repositories settings.Repositories) reach.Access {
	return repositories.Access(t.secretType(), t.Address, t.Project)
}

func (t Target) secretType() string {
	if t.Kind == URL {
		return Helm
	}
	return t.Kind
}

// trusts reports whether some keys of a ConfigMap say who the target's server is.
func (t Target) trusts(configMap string, keys ...string) bool {
	address := manifest.NormalizeRepoURL(t.Address)
	if !strings.Contains(address, "://") {
		address = "oci://" + address
	}
	server, err := url.Parse(address)
	switch {
	case t.Kind == Cluster || err != nil || server.Scheme == "http":
		return false
	case server.Scheme == "ssh":
		return configMap == reach.KnownHostsConfigMap && slices.Contains(keys, reach.KnownHostsKey)
	}
	return configMap == reach.TLSCertsConfigMap && slices.ContainsFunc(keys, func(host string) bool { return strings.EqualFold(host, server.Hostname()) })
}

// Routes say which Secrets lead to which targets.
type Routes struct {
	Repositories settings.Repositories
	Clusters     settings.Clusters
}

// secretsOf names the Secrets that have a say in how a target is reached.
func (r Routes) secretsOf(t Target) []string {
	if t.Kind == Cluster {
		return r.Clusters.SecretsFor(t.Address, t.Name, t.Project)
	}
	return r.Repositories.SecretsFor(t.secretType(), t.Address, t.Project)
}

// declaration returns as much of a repository or cluster Secret as decides which targets it leads to. It holds no login.
func (o Object) declaration() map[string]string {
	declared := map[string]string{}
	put := func(key, value string) {
		if value = strings.TrimSpace(value); value != "" {
			declared[key] = value
		}
	}
	put("project", string(o.data["project"]))
	if o.role() == settings.ClusterSecret {
		cluster := settings.ParseClusters([]settings.Secret{o.parsed()})[0]
		put("server", cluster.Server)
		put("name", cluster.Name)
		return declared
	}
	put("url", manifest.NormalizeRepoURL(string(o.data["url"])))
	put("type", string(o.data["type"]))
	if _, hasLogin := o.parsed().Repository(); hasLogin {
		put("username", "*")
	}
	return declared
}

// ownTarget returns what a repository or cluster Secret declares, or why it declares nothing. A template has neither.
func (o Object) ownTarget() (target *Target, fault string) {
	project := strings.TrimSpace(string(o.data["project"]))
	if o.role() == settings.ClusterSecret {
		cluster := settings.ParseClusters([]settings.Secret{o.parsed()})[0]
		if cluster.Err != nil {
			return nil, cluster.Err.Error()
		}
		return &Target{Kind: Cluster, Address: cluster.Server, Project: project}, ""
	}
	switch repository, _ := o.parsed().Repository(); {
	case repository.URL == "":
		return nil, "url is missing"
	case o.role() == settings.RepositorySecret:
		kind := cmp.Or(strings.ToLower(strings.TrimSpace(string(o.data["type"]))), Git)
		return &Target{Kind: kind, Address: repository.URL, Project: project}, ""
	}
	return nil, ""
}
