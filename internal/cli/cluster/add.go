package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type addOptions struct {
	metadata
	cluster rpc.Cluster
	aws     rpc.ClusterAWS
	exec    rpc.ClusterExec
	shard   int64

	kubeconfig, endpoint     string
	account, systemNamespace string
	inCluster, upsert, yes   bool
}

func newAdd(client *command.Client) *cobra.Command {
	var o addOptions
	cmd := &cobra.Command{
		Use:   "add CONTEXT",
		Short: "Add the cluster of a kubeconfig's context",
		Long: `Asks, and then in the cluster of the context:

  1. creates the ServiceAccount argocd-manager, and a token for it;
  2. allows it everything, in the whole cluster or in each --namespace.

Moor then tries the token, and stores it as a Secret in the control namespace.
Your own login is never stored. With --service-account, only the token is
created. With --aws-cluster-name or --exec-command, nothing is.`,
		Example: `  moor cluster add prod-admin --name prod --label region=eu
  moor cluster add prod-admin --namespace shop --project shop
  moor cluster add eks-prod --aws-cluster-name prod`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			_, contexts, _ := loadContext(o.kubeconfig, "")
			return contexts, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), client, strings.Join(args, ""))
		},
	}
	o.bind(cmd)
	f := cmd.Flags()
	f.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig that has CONTEXT; it does not say where Moor is (default: $KUBECONFIG or ~/.kube/config)")
	f.StringVar(&o.cluster.Project, "project", "", "project that gains the cluster as a destination")
	f.BoolVar(&o.cluster.ClusterResources, "cluster-resources", false, "allow cluster-scoped objects although --namespace is set")
	f.StringVar(&o.cluster.Config.ProxyURL, "proxy-url", "", "proxy for the cluster (default: that of the context)")
	f.BoolVar(&o.cluster.Config.DisableCompression, "disable-compression", false, "ask for answers that are not compressed")
	f.StringVar(&o.endpoint, "cluster-endpoint", "kubeconfig", "where Moor's address for the cluster comes from: kubeconfig, kube-public or internal")
	f.BoolVar(&o.inCluster, "in-cluster", false, "Moor runs in this cluster; the same as --cluster-endpoint internal")
	f.StringVar(&o.account, "service-account", "", "use this ServiceAccount, with the rights that it has")
	f.StringVar(&o.systemNamespace, "system-namespace", "kube-system", "namespace of the ServiceAccount")
	f.StringVar(&o.aws.ClusterName, "aws-cluster-name", "", "log in to this EKS cluster with Moor's AWS identity")
	f.StringVar(&o.aws.RoleARN, "aws-role-arn", "", "role to assume for that")
	f.StringVar(&o.aws.Profile, "aws-profile", "", "AWS profile to use for that")
	f.StringVar(&o.exec.Command, "exec-command", "", "program beside Moor that prints a login")
	f.StringArrayVar(&o.exec.Args, "exec-command-args", nil, "an argument for it (repeatable)")
	f.StringToStringVar(&o.exec.Env, "exec-command-env", nil, "variables for it, as NAME=value")
	f.StringVar(&o.exec.APIVersion, "exec-command-api-version", "", "version of the ExecCredential that it prints")
	f.StringVar(&o.exec.InstallHint, "exec-command-install-hint", "", "what to say if it is missing")
	f.Int64Var(&o.shard, "shard", -1, "stored for Argo CD; Moor does not act on it")
	f.BoolVar(&o.upsert, "upsert", false, "replace one that exists and differs")
	f.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.MarkFlagsMutuallyExclusive("in-cluster", "cluster-endpoint")
	cmd.MarkFlagsMutuallyExclusive("service-account", "aws-cluster-name", "exec-command")
	return cmd
}

// loadContext also returns the names of all contexts.
func loadContext(kubeconfig, name string) (*rest.Config, []string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	file, err := rules.Load()
	if err != nil {
		return nil, nil, fmt.Errorf("kubeconfig: %w", err)
	}
	contexts := slices.Sorted(maps.Keys(file.Contexts))
	if file.Contexts[name] == nil {
		return nil, contexts, fmt.Errorf("name a context of the kubeconfig; it has: %s", cmp.Or(strings.Join(contexts, ", "), "none"))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err == nil && len(config.CAData) == 0 && config.CAFile != "" {
		config.CAData, err = os.ReadFile(config.CAFile)
	}
	if err != nil {
		return nil, contexts, fmt.Errorf("context %s: %w", name, err)
	}
	return config, contexts, nil
}

func (o *addOptions) run(ctx context.Context, client *command.Client, contextName string) error {
	config, _, err := loadContext(o.kubeconfig, contextName)
	if err != nil {
		return err
	}
	if err := o.describe(config, contextName); err != nil {
		return err
	}
	there, err := connect(config)
	if err == nil {
		err = o.locate(ctx, there)
	}
	if err != nil {
		return fmt.Errorf("context %s: %w", contextName, err)
	}
	// Nothing is granted in the cluster unless Moor answers.
	if _, err := rpc.ListClusters.Call(ctx, client, &rpc.ClusterQuery{Server: o.cluster.Server}); err != nil {
		return err
	}
	if err := o.logIn(ctx, client.Streams, there); err != nil {
		return fmt.Errorf("context %s: %w", contextName, err)
	}
	added, err := rpc.CreateCluster.Call(ctx, client, &rpc.ClusterCreateRequest{Cluster: &o.cluster, Upsert: o.upsert})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(client.Out, "Cluster '%s' added\n", words.Plain(added.Server))
	return err
}

// describe fills in all that needs no request, and gives config the proxy of the flags.
func (o *addOptions) describe(config *rest.Config, contextName string) error {
	c := &o.cluster
	if err := o.fill(c); err != nil {
		return err
	}
	c.Name, c.Server = cmp.Or(c.Name, contextName), config.Host
	c.Config.TLS = rpc.ClusterTLS{Insecure: config.Insecure, ServerName: config.ServerName, CAData: config.CAData}
	c.Config.DisableCompression = c.Config.DisableCompression || config.DisableCompression
	if o.shard >= 0 {
		c.Shard = &o.shard
	}
	if c.Config.ProxyURL != "" {
		proxy, err := url.Parse(c.Config.ProxyURL)
		if err != nil || proxy.Host == "" {
			return errors.New("--proxy-url is not a URL")
		}
		config.Proxy = http.ProxyURL(proxy)
	} else if config.Proxy != nil {
		// A kubeconfig's proxy is the same for every request.
		if proxy, _ := config.Proxy(nil); proxy != nil {
			c.Config.ProxyURL = proxy.String()
		}
	}
	return nil
}

func (o *addOptions) locate(ctx context.Context, there target) (err error) {
	switch c := &o.cluster; {
	case o.inCluster || o.endpoint == "internal":
		c.Server, c.Config.TLS = argo.KubernetesInternalAPIServerAddr, rpc.ClusterTLS{}
	case o.endpoint == "kube-public":
		c.Server, c.Config.TLS, err = there.published(ctx)
	case o.endpoint != "kubeconfig":
		err = fmt.Errorf("--cluster-endpoint %q is none of kubeconfig, kube-public, internal", o.endpoint)
	}
	return err
}

func (o *addOptions) logIn(ctx context.Context, streams command.Streams, there target) (err error) {
	switch {
	case o.aws.ClusterName != "":
		o.cluster.Config.AWS = &o.aws
		return nil
	case o.exec.Command != "":
		o.cluster.Config.Exec = &o.exec
		return nil
	case o.account == "":
		if err := o.confirm(streams); err != nil {
			return err
		}
		if err := there.grant(ctx, streams.Err, o.systemNamespace, o.cluster.Namespaces); err != nil {
			return err
		}
	}
	o.cluster.Config.BearerToken, err = there.token(ctx, streams.Err, o.systemNamespace, cmp.Or(o.account, manager))
	return err
}

func (o *addOptions) confirm(streams command.Streams) error {
	if o.yes {
		return nil
	}
	scope := "the whole cluster"
	if len(o.cluster.Namespaces) > 0 {
		scope = strings.Join(o.cluster.Namespaces, ", ")
	}
	sure, err := streams.Confirm(fmt.Sprintf("This creates the ServiceAccount %s/%s, with all rights in %s. Go on?", o.systemNamespace, manager, scope))
	if err == nil && !sure {
		return errors.New("nothing was changed")
	}
	return err
}
