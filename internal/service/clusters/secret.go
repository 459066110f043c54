package clusters

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// fields are those that an update may name.
var fields = []string{"name", "namespaces", "config", "shard", "clusterResources", "labels", "annotations", "project"}

// marks say which app manages the Secret. They outlast a new set of labels or annotations.
var marks = []string{"app.kubernetes.io/instance", "argocd.argoproj.io/instance", "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/installation-id"}

// newSecret returns the Secret for a server, with nothing else set.
func newSecret(server string) (*corev1.Secret, error) {
	address, err := url.Parse(server)
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" || address.User != nil || strings.ContainsAny(server, "?#") {
		// It may hold a password.
		return nil, errors.New("the server is not an address such as https://example.com:6443, with no login and no query")
	}
	host := strings.NewReplacer(":", "-", "_", "-").Replace(strings.ToLower(address.Hostname()))
	secret := remotes.NewSecret(settings.ClusterSecret, "cluster-"+strings.TrimSuffix(host, "."), server)
	secret.Data["server"] = []byte(strings.TrimRight(server, "/"))
	return secret, nil
}

// parse reads a cluster Secret. For any other it returns the zero value.
func parse(secret settings.Secret) settings.Cluster {
	if found := settings.ParseClusters([]settings.Secret{secret}); len(found) > 0 {
		return found[0]
	}
	return settings.Cluster{}
}

// write sets some fields of a Secret, and leaves all else in it as it is.
func write(secret *corev1.Secret, from *rpc.Cluster, names ...string) error {
	for _, name := range names {
		var value string
		switch name {
		case "labels":
			secret.Labels = replaced(secret.Labels, from.Labels, hiddenLabel)
			continue
		case "annotations":
			secret.Annotations = replaced(secret.Annotations, from.Annotations, hiddenAnnotation)
			continue
		case "name":
			value = cmp.Or(from.Name, string(secret.Data["server"]))
		case "project":
			value = from.Project
		case "namespaces":
			value = strings.Join(from.Namespaces, ",")
		case "clusterResources":
			if from.ClusterResources {
				value = "true"
			}
		case "shard":
			if from.Shard != nil {
				value = strconv.FormatInt(*from.Shard, 10)
			}
		case "config":
			config, err := json.Marshal(from.Config)
			if err != nil {
				return errors.New("execProviderConfig.config is not JSON")
			}
			value = string(config)
		default:
			return fmt.Errorf("the field %q cannot be updated; these can: %s", name, strings.Join(fields, ", "))
		}
		if delete(secret.Data, name); value != "" {
			secret.Data[name] = []byte(value)
		}
	}
	return nil
}

// replaced returns the given labels or annotations. Those that no reply shows can be neither set nor removed.
func replaced(old, given map[string]string, hidden func(key, value string) bool) map[string]string {
	next := map[string]string{}
	maps.Copy(next, given)
	maps.DeleteFunc(next, hidden)
	for key, value := range old {
		if _, set := next[key]; hidden(key, value) || !set && slices.Contains(marks, key) {
			next[key] = value
		}
	}
	return next
}

// overlay is write for all fields, except that it only adds to labels and annotations.
func overlay(secret *corev1.Secret, from rpc.Cluster) error {
	union := func(old, given map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, old)
		maps.Copy(all, given)
		return all
	}
	from.Labels, from.Annotations = union(secret.Labels, from.Labels), union(secret.Annotations, from.Annotations)
	return write(secret, &from, fields...)
}
