package account

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/service"
	"github.com/moorcd/moor/internal/service/accounts"
)

func newDexConfig(streams command.Streams) *cobra.Command {
	var kubeconfig, namespace string
	var serving accounts.DexServing
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Print the configuration file of Dex, made from dex.config",
		Long: `Print the file that 'dex serve' takes. It holds secrets.

It reads dex.config and url from argocd-cm, fills in the references to Secrets, and adds Moor's
two clients. Dex is to serve HTTP or HTTPS as server.dex.server in argocd-cmd-params-cm expects.
It uses the kubeconfig, never a server, and adds server.secretkey to argocd-secret if that is missing.`,
		Example: "  moor dex config > dex.yaml && dex serve dex.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config, err := command.RESTConfig(kubeconfig)
			if err != nil {
				return err
			}
			session, err := service.Open(cmd.Context(), service.Options{Config: config, Namespace: namespace})
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, session.Close()) }()
			file, err := accounts.DexFile(cmd.Context(), session.Plane, serving)
			if err == nil {
				_, err = streams.Out.Write(file)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&namespace, "namespace", "n", "argocd", "control namespace")
	flags.StringVar(&serving.Listen, "listen", "0.0.0.0:5556", "address that Dex serves on")
	flags.BoolVar(&serving.Plaintext, "plaintext", false, "have Dex serve HTTP, whatever server.dex.server says")
	flags.StringVar(&serving.CertFile, "tls-cert", "/tls/tls.crt", "where Dex finds its certificate")
	flags.StringVar(&serving.KeyFile, "tls-key", "/tls/tls.key", "where Dex finds the key of its certificate")
	return cmd
}
