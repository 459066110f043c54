package settings

import (
	"errors"
	"fmt"
	"slices"
)

// InstallationConfigMap is where the chart tells Moor, and each command with a kubeconfig, what it was installed with.
const InstallationConfigMap = "moor-installation"

// ParseInstalled is Parse with the data of InstallationConfigMap, which may be nil.
// An unknown key there is passed over: in an upgrade, the old pod sees the new chart's.
func ParseInstalled(argocdCM, paramsCM, moorCM, installation map[string]string) (*Settings, error) {
	s, err := Parse(argocdCM, paramsCM, moorCM)
	if err != nil {
		return nil, err
	}
	r := newReader(InstallationConfigMap, installation)
	read(r, "namespaces", &s.OnlyNamespaces, clusterNamespaces)
	read(r, "installationID", &s.Tracking.InstallationID, func(id string) (string, error) {
		if other := s.Tracking.InstallationID; other != "" && other != id {
			return "", fmt.Errorf("is %q, but %q in %s; make them the same, or remove one", id, other, ArgoCDConfigMap)
		}
		return id, nil
	})
	if err := errors.Join(r.errs...); err != nil {
		return nil, err
	}
	return s, nil
}

// Confines reports whether OnlyNamespaces bounds a cluster: the local one, unless its Secret has namespaces or a login of its own.
func (s *Settings) Confines(c Cluster) bool {
	return len(s.OnlyNamespaces) > 0 && c.Local() && len(c.Namespaces) == 0 && c.Config.BearerToken == "" && c.Config.Username == ""
}

// Confine returns a cluster with the namespaces that Moor may use in it.
func (s *Settings) Confine(c Cluster) Cluster {
	if s.Confines(c) {
		c.Namespaces, c.ClusterResources = s.OnlyNamespaces, false
	}
	return c
}

// Places returns where to list the objects of the namespaces that some patterns match, beside home. "" is the whole cluster.
func (s *Settings) Places(patterns Namespaces, home string) []string {
	if len(patterns) > 0 && len(s.OnlyNamespaces) == 0 {
		return []string{""}
	}
	return slices.DeleteFunc(slices.Clone(s.OnlyNamespaces), func(namespace string) bool { return namespace == home || !patterns.Match(namespace) })
}
