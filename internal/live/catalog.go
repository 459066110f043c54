package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/moorcd/moor/internal/manifest"
)

// Catalog is what a cluster serves. While that stays the same, so does the pointer.
type Catalog struct {
	// Version is the Kubernetes version, such as v1.34.3.
	Version string
	// APIVersions holds each group/version and group/version/Kind, sorted.
	APIVersions []string

	served    map[schema.GroupVersionKind]manifest.Resource
	preferred map[schema.GroupKind]manifest.Resource
	// stored are the kinds whose objects can be listed and deleted, each in its preferred version.
	stored []manifest.Resource
	// silent are the groups whose server did not say what it serves.
	silent map[string]bool
}

// Lookup finds a kind in one version.
func (c *Catalog) Lookup(gvk schema.GroupVersionKind) (manifest.Resource, bool) {
	r, ok := c.served[gvk]
	return r, ok
}

// Preferred finds a kind in the version that the cluster prefers.
func (c *Catalog) Preferred(kind schema.GroupKind) (manifest.Resource, bool) {
	r, ok := c.preferred[kind]
	return r, ok
}

// Silent reports whether a group is registered but did not answer, so that its kinds are unknown rather than gone.
func (c *Catalog) Silent(group string) bool { return c.silent[group] }

// Catalog returns what the cluster served at notBefore or later. If the cluster
// does not answer, the last answer stands: the watches report an outage.
func (c *Cluster) Catalog(ctx context.Context, notBefore time.Time) (*Catalog, error) {
	return c.catalog.since(ctx, c.notBeforeBuilt(notBefore))
}

// Known returns the last catalog, or nil. It makes no request.
func (c *Cluster) Known() *Catalog { return cmp.Or(c.catalog.latest(), c.options.Known) }

// discoverer is only used by one goroutine at a time.
type discoverer struct {
	client *discovery.DiscoveryClient
	link   *link
	last   *Catalog
}

func (d *discoverer) read() (*Catalog, error) {
	var catalog *Catalog
	up, err := d.link.check(context.Background())
	if err == nil {
		catalog, err = d.discover()
		// Groups that an outage has cut off are not silent ones.
		err = cmp.Or(d.link.err(), context.Cause(up), err)
	}
	if IsUnreachable(err) && d.last == nil {
		return nil, err
	}
	if err != nil && d.last == nil {
		return nil, fmt.Errorf("ask the cluster what it serves: %w", err)
	}
	if err == nil && !reflect.DeepEqual(catalog, d.last) {
		d.last = catalog
	}
	return d.last, nil
}

func (d *discoverer) discover() (*Catalog, error) {
	version, err := d.client.ServerVersion()
	if err != nil {
		return nil, err
	}
	c := &Catalog{
		Version: version.GitVersion, silent: map[string]bool{},
		served: map[schema.GroupVersionKind]manifest.Resource{}, preferred: map[schema.GroupKind]manifest.Resource{},
	}
	groups, lists, err := d.client.ServerGroupsAndResources()
	if partial := (*discovery.ErrGroupDiscoveryFailed)(nil); errors.As(err, &partial) {
		for gv := range partial.Groups {
			c.silent[gv.Group] = true
			c.APIVersions = append(c.APIVersions, d.lastKnown(gv)...)
		}
	} else if err != nil {
		return nil, err
	}
	byVersion := map[string][]metav1.APIResource{}
	for _, list := range lists {
		byVersion[list.GroupVersion] = list.APIResources
	}
	for _, group := range groups {
		// Versions come in the order of preference.
		for _, v := range group.Versions {
			c.add(schema.GroupVersion{Group: group.Name, Version: v.Version}, byVersion[v.GroupVersion])
		}
	}
	slices.Sort(c.APIVersions)
	c.APIVersions = slices.Compact(c.APIVersions)
	slices.SortFunc(c.stored, func(a, b manifest.Resource) int { return strings.Compare(a.String(), b.String()) })
	return c, nil
}

// lastKnown returns the API versions of a group version that does not answer. Without
// them, a chart that asks for one would stop rendering objects, and those would be pruned.
func (d *discoverer) lastKnown(gv schema.GroupVersion) []string {
	known := []string{gv.String()}
	if d.last != nil {
		for _, api := range d.last.APIVersions {
			if strings.HasPrefix(api, gv.String()+"/") {
				known = append(known, api)
			}
		}
	}
	return known
}

func (c *Catalog) add(gv schema.GroupVersion, resources []metav1.APIResource) {
	if len(resources) > 0 {
		c.APIVersions = append(c.APIVersions, gv.String())
	}
	for _, api := range resources {
		if strings.Contains(api.Name, "/") {
			continue
		}
		r := manifest.Resource{
			GroupVersionKind: gv.WithKind(api.Kind), Plural: api.Name, Namespaced: api.Namespaced,
			Scalable:  slices.ContainsFunc(resources, func(sub metav1.APIResource) bool { return sub.Name == api.Name+"/scale" }),
			HasStatus: slices.ContainsFunc(resources, func(sub metav1.APIResource) bool { return sub.Name == api.Name+"/status" }),
		}
		c.served[r.GroupVersionKind] = r
		c.APIVersions = append(c.APIVersions, gv.String()+"/"+api.Kind)
		if _, ok := c.preferred[r.GroupKind()]; !ok {
			c.preferred[r.GroupKind()] = r
			if slices.Contains(api.Verbs, "list") && slices.Contains(api.Verbs, "delete") {
				c.stored = append(c.stored, r)
			}
		}
	}
}
