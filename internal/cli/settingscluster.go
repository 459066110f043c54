package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

const settingsReadTime = 30 * time.Second

// settingsClusters holds the flags that say whose settings are read.
type settingsClusters struct{ kubeconfigs, namespaces []string }

func (o *settingsClusters) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.kubeconfigs, "kubeconfig", nil, "kubeconfig, once for all clusters or once for each (default: $KUBECONFIG or ~/.kube/config)")
	flags.StringArrayVarP(&o.namespaces, "namespace", "n", nil, "control namespace, once for all clusters or once for each (default: $MOOR_NAMESPACE or argocd)")
}

// settingsCluster is one installation of Moor.
type settingsCluster struct {
	kubeconfig, context, namespace string
	// label tells it from the others.
	label string

	plane      *control.Plane
	configMaps map[string]map[string]string
}

// choose pairs the contexts, kubeconfigs and namespaces by their places. One that is given once is for all.
func (o settingsClusters) choose(contexts []string) ([]*settingsCluster, error) {
	count := max(len(contexts), len(o.kubeconfigs), len(o.namespaces), 1)
	clusters := make([]*settingsCluster, count)
	for i := range clusters {
		clusters[i] = &settingsCluster{namespace: cmp.Or(os.Getenv("MOOR_NAMESPACE"), "argocd")}
	}
	for _, list := range []struct {
		what   string
		values []string
		field  func(*settingsCluster) *string
	}{
		{"--kubeconfig", o.kubeconfigs, func(c *settingsCluster) *string { return &c.kubeconfig }},
		{"a context", contexts, func(c *settingsCluster) *string { return &c.context }},
		{"--namespace", o.namespaces, func(c *settingsCluster) *string { return &c.namespace }},
	} {
		switch n := len(list.values); {
		case n == 0:
			continue
		case slices.Contains(list.values, ""):
			return nil, fmt.Errorf("%s is empty", list.what)
		case n != 1 && n != count:
			return nil, fmt.Errorf("%s is given %d times for %d clusters; give it once, or once for each", list.what, n, count)
		}
		for i, c := range clusters {
			value := list.values[min(i, len(list.values)-1)]
			if *list.field(c) = value; len(slices.Compact(slices.Clone(list.values))) > 1 {
				c.label = strings.TrimPrefix(c.label+" "+value, " ")
			}
		}
	}
	for i, c := range clusters {
		c.label = cmp.Or(c.label, c.context, "cluster")
		if slices.ContainsFunc(clusters[:i], func(other *settingsCluster) bool { return other.label == c.label }) {
			return nil, errors.New("one cluster and namespace is named twice")
		}
	}
	return clusters, nil
}

// readSettings reads all clusters side by side.
func readSettings(ctx context.Context, clusters []*settingsCluster) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range clusters {
		group.Go(func() error {
			if err := c.read(ctx); err != nil {
				return fmt.Errorf("%s: %w", c.label, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (c *settingsCluster) read(ctx context.Context) error {
	config, err := command.ContextConfig(c.kubeconfig, c.context)
	if err != nil {
		return err
	}
	config.Timeout = settingsReadTime
	if c.plane, err = control.New(config, c.namespace, slog.New(slog.DiscardHandler)); err != nil {
		return err
	}
	c.configMaps = map[string]map[string]string{}
	for _, name := range settings.Digested() {
		switch configMap, err := c.plane.Stores.ConfigMaps.Get(ctx, types.NamespacedName{Name: name}); {
		case err == nil:
			c.configMaps[name] = configMap.Data
		case !apierrors.IsNotFound(err):
			return fmt.Errorf("read ConfigMap %s: %w", name, err)
		}
	}
	if len(c.configMaps) == 0 && apierrors.IsNotFound(c.plane.Core.Get().Resource("namespaces").Name(c.namespace).Do(ctx).Error()) {
		return fmt.Errorf("there is no namespace %s; name the control namespace with --namespace", c.namespace)
	}
	return nil
}

// repositories returns how the cluster's apps reach repositories. With an error that has no login, but says whom the cluster trusts.
func (c *settingsCluster) repositories(ctx context.Context) (settings.Repositories, error) {
	var list corev1.SecretList
	err := c.plane.Core.Get().Namespace(c.namespace).Resource("secrets").
		Param("labelSelector", fmt.Sprintf("%s in (%s, %s)", settings.SecretTypeLabel, settings.RepositorySecret, settings.RepoCredsSecret)).Do(ctx).Into(&list)
	var secrets []settings.Secret
	for i := range list.Items {
		secrets = append(secrets, remotes.Parse(&list.Items[i]))
	}
	repositories := settings.ParseRepositories(secrets)
	repositories.Trust = reach.NewTrust(c.configMaps[reach.TLSCertsConfigMap], c.configMaps[reach.KnownHostsConfigMap][reach.KnownHostsKey])
	return repositories, err
}
