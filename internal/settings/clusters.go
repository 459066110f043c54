package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

// ClusterSecret is the value of SecretTypeLabel that ParseClusters reads.
const ClusterSecret = "cluster"

// Cluster is a destination of apps. Printing or logging it shows no login.
type Cluster struct {
	// Secret is empty for an agent, and for the local cluster when no Secret declares it.
	Secret string
	// Agent says that an agent runs the apps, and that Moor has no way into the cluster.
	Agent bool
	// Name may be empty. Server has no trailing slash.
	Name, Server string
	// Project gains the cluster as a destination. Other projects may still list it among theirs.
	Project string
	// Namespaces, if there are any, are all that Moor may use. They are sorted.
	Namespaces []string
	// ClusterResources allows cluster-scoped objects although Namespaces is set.
	ClusterResources bool
	// Labels and Annotations are the Secret's, less the copies that tools keep of its data.
	Labels, Annotations map[string]string
	Config              ClusterConfig
	// Err says why the Secret cannot be used. What could be read of it is still set.
	Err error
}

// Local reports whether this is the cluster that Moor runs against.
func (c Cluster) Local() bool { return c.Server == argo.KubernetesInternalAPIServerAddr }

// Connection is equal for two clusters that one client and one cache can serve.
// Names, labels, annotations and the project do not count.
func (c Cluster) Connection() [32]byte {
	sum := sha256.New()
	// Only a config that ParseClusters did not read can fail to encode.
	_ = json.NewEncoder(sum).Encode([]any{c.Server, c.Namespaces, c.ClusterResources && len(c.Namespaces) > 0, c.Config, c.Err != nil})
	return [32]byte(sum.Sum(nil))
}

// String gives the name and the server.
func (c Cluster) String() string {
	if c.Name == "" {
		return c.Server
	}
	return c.Name + " (" + c.Server + ")"
}

// Format prints String for every verb.
func (c Cluster) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, c.String()) }

// LogValue gives String to slog.
func (c Cluster) LogValue() slog.Value { return slog.StringValue(c.String()) }

// Clusters are the agents in the order of their names, and then those that Secrets declare, in the order of the Secrets' names.
type Clusters []Cluster

// ParseClusters reads the cluster Secrets among secrets. A bad one gives a Cluster with Err set.
func ParseClusters(secrets []Secret) Clusters {
	var clusters Clusters
	for _, secret := range secrets {
		if secret.Labels[SecretTypeLabel] == ClusterSecret {
			clusters = append(clusters, secret.cluster())
		}
	}
	slices.SortFunc(clusters, func(a, b Cluster) int { return cmp.Compare(a.Secret, b.Secret) })
	return clusters
}

// copiesSecret reports whether an annotation is one in which a tool such as kubectl, kapp or Fleet keeps the whole Secret.
func copiesSecret(key, value string) bool {
	var object struct{ Kind string }
	return strings.Contains(key, "last-applied") || key == "objectset.rio.cattle.io/applied" ||
		json.Unmarshal([]byte(value), &object) == nil && object.Kind == "Secret"
}

func (s Secret) cluster() Cluster {
	c := Cluster{
		Secret: s.Name, Name: s.text("name"), Project: s.text("project"), ClusterResources: s.text("clusterResources") == "true",
		Labels: s.Labels, Annotations: maps.Clone(s.Annotations),
	}
	maps.DeleteFunc(c.Annotations, copiesSecret)
	check := func(key string, err error) {
		if err != nil && c.Err == nil {
			c.Err = fmt.Errorf("cluster Secret %s: %s: %w", s.Name, key, err)
		}
	}
	var err error
	c.Server, err = serverAddress(s.text("server"))
	check("server", err)
	c.Namespaces, err = clusterNamespaces(s.text("namespaces"))
	check("namespaces", err)
	c.Config, err = clusterConfig(s.text("config"))
	check("config", err)
	return c
}

// serverAddress returns nothing of a bad value, which may have a password in it.
func serverAddress(value string) (string, error) {
	full := value
	if !strings.Contains(value, "://") {
		full = "https://" + value
	}
	switch address, err := url.Parse(full); {
	case value == "":
		return "", errors.New("is missing")
	case strings.HasPrefix(strings.ToLower(value), moor.AgentScheme):
		return "", errors.New("is that of an agent, which has no Secret; see: moor agent create")
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return "", errors.New("is not an address such as https://example.com:6443")
	case address.User != nil:
		return "", errors.New("has a login in it; move that to config")
	}
	return strings.TrimRight(value, "/"), nil
}

func clusterNamespaces(value string) (names []string, err error) {
	for name := range strings.SplitSeq(value, ",") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		names = append(names, name)
		if err == nil && len(validation.IsDNS1123Label(name)) > 0 {
			err = fmt.Errorf("entry %d is not the name of a namespace; list whole names, with commas between them", len(names))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func localCluster() Cluster {
	return Cluster{Name: argo.KubernetesInClusterName, Server: argo.KubernetesInternalAPIServerAddr}
}

// WithLocal adds the local cluster at the end, unless a Secret declares it.
func (c Clusters) WithLocal() Clusters {
	if slices.ContainsFunc(c, Cluster.Local) {
		return c
	}
	return append(slices.Clip(c), localCluster())
}

// Find returns the cluster of a destination, which has either a server or a name.
// If its Secret is bad, Find returns the cluster and its Err. The local cluster
// needs no Secret, and answers to in-cluster as long as no other has that name.
//
// Whether the project may use the cluster is for the project to say. Here it only
// chooses among Secrets for one server: its own, then one with no project, then any.
func (c Clusters) Find(server, name, project string) (Cluster, error) {
	switch {
	case server != "" && name != "":
		return Cluster{}, errors.New("the destination has both a server and a name; remove one")
	case server == "" && name == "":
		return Cluster{}, errors.New("the destination has neither a server nor a name; set one")
	case name != "":
		return c.named(name, project)
	}
	if name := AgentAt(server); name != "" {
		if agent, found := c.Agent(name); found {
			return agent, nil
		}
		return Cluster{}, ErrNoAgent(manifest.RedactURL(name))
	}
	server = strings.TrimRight(server, "/")
	if found := c.where(func(c Cluster) bool { return c.Server == server && server != "" }); len(found) > 0 {
		return found.best(project)
	}
	if local := localCluster(); server == local.Server {
		return local, nil
	}
	return Cluster{}, c.unknown("server", manifest.RedactURL(server))
}

// SecretsFor names the Secret that Find returns or, if a name is ambiguous, all that give it.
func (c Clusters) SecretsFor(server, name, project string) (names []string) {
	if found, _ := c.Find(server, name, project); found.Secret != "" {
		return []string{found.Secret}
	}
	for _, cluster := range c.where(func(c Cluster) bool { return c.Name == name && name != "" && server == "" }) {
		names = append(names, cluster.Secret)
	}
	return names
}

func (c Clusters) named(name, project string) (Cluster, error) {
	found := c.where(func(c Cluster) bool { return c.Name == name })
	switch agent, isAgent := c.Agent(name); {
	case isAgent && len(found) > 0:
		return Cluster{}, ErrClash(found[0])
	case isAgent:
		return agent, nil
	case len(found) == 0 && name == argo.KubernetesInClusterName:
		return c.Find(argo.KubernetesInternalAPIServerAddr, "", project)
	case len(found) == 0:
		return Cluster{}, c.unknown("name", name)
	case slices.ContainsFunc(found, func(c Cluster) bool { return c.Server != found[0].Server }):
		// A bad Secret counts too, or a typo in it would send its apps to the other cluster.
		var secrets []string
		for _, cluster := range found {
			secrets = append(secrets, cluster.Secret)
		}
		return Cluster{}, fmt.Errorf("the cluster name %q is ambiguous: Secrets %s give it to different servers; rename one, or use destination.server",
			name, strings.Join(secrets, ", "))
	}
	return found.best(project)
}

// where passes over the agents.
func (c Clusters) where(matches func(Cluster) bool) (found Clusters) {
	for _, cluster := range c[len(c.Agents()):] {
		if matches(cluster) {
			found = append(found, cluster)
		}
	}
	return found
}

// best never passes over a project's bad Secret for a shared one, whose login may be able to do more.
func (c Clusters) best(project string) (Cluster, error) {
	rank := func(c Cluster) (rank int) {
		if c.Project == "" {
			rank = 2
		} else if c.Project != project {
			rank = 4
		}
		if c.Err != nil {
			rank++
		}
		return rank
	}
	best := slices.MinFunc(c, func(a, b Cluster) int { return cmp.Compare(rank(a), rank(b)) })
	return best, best.Err
}

func (c Clusters) unknown(key, value string) error {
	err := fmt.Errorf("no cluster has the %s %q; correct the destination, or add a Secret with that %s and the label %s=%s",
		key, value, key, SecretTypeLabel, ClusterSecret)
	if i := slices.IndexFunc(c, func(c Cluster) bool { return c.Server == "" }); key == "server" && i >= 0 && c[i].Err != nil {
		return fmt.Errorf("%w (%w)", err, c[i].Err)
	}
	return err
}
