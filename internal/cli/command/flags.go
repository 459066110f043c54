package command

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// where holds the flags that say where the API is.
type where struct {
	server, token, rootPath                 string
	caFile, certFile, keyFile               string
	insecure, plaintext, grpcWeb            bool
	headers                                 []string
	config, context                         string
	core, portForward                       bool
	kubeconfig, kubeContext, namespace, old string
	// pod is the name in the label of the pods that --port-forward may pick, and podNamespace where they are.
	pod, podNamespace string
	// either is the control namespace only if there is no server.
	either string
}

// WhereAnnotation marks the flags that Bind adds.
const WhereAnnotation = "where"

func (w *where) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.StringVar(&w.server, "server", "", "address of the server (default: $MOOR_SERVER, $ARGOCD_SERVER or that of the last login)")
	f.StringVar(&w.token, "auth-token", "", "token for the server (default: $MOOR_AUTH_TOKEN, $ARGOCD_AUTH_TOKEN or that of the login)")
	f.BoolVar(&w.insecure, "insecure", false, "do not check the server's certificate")
	f.BoolVar(&w.plaintext, "plaintext", false, "use HTTP, not HTTPS")
	f.StringVar(&w.caFile, "server-crt", "", "file with the certificate that the server's is signed by")
	f.StringVar(&w.certFile, "client-crt", "", "file with a client certificate")
	f.StringVar(&w.keyFile, "client-crt-key", "", "file with the key of --client-crt")
	f.StringVar(&w.rootPath, "grpc-web-root-path", "", "path under which the server answers")
	f.StringSliceVarP(&w.headers, "header", "H", nil, "header for each request, as 'Name: value'")
	f.StringVar(&w.config, "config", "", "file of logins (default: ~/.config/moor/config)")
	f.StringVar(&w.context, "argocd-context", "", "login to use (default: the current one)")
	f.BoolVar(&w.core, "core", false, "use no server, only the kubeconfig; the default when there is no server or login")
	f.StringVar(&w.kubeconfig, "kubeconfig", "", "use no server, only this kubeconfig (default: $KUBECONFIG or ~/.kube/config)")
	f.StringVar(&w.kubeContext, "kube-context", "", "context of the kubeconfig, when there is no server")
	f.StringVar(&w.namespace, "control-namespace", "", "control namespace, when there is no server (default: $MOOR_NAMESPACE or argocd)")
	f.BoolVar(&w.portForward, "port-forward", false, "reach the server's pod through the kubeconfig's API server")
	f.StringVar(&w.podNamespace, "port-forward-namespace", "", "namespace of that pod; implies --port-forward (default: the control namespace)")
	f.StringVar(&w.pod, "server-name", "", "that pod's label app.kubernetes.io/name (default: moor)")

	// Scripts written for argocd pass these. Moor's own requests are plain HTTP, and need none of them.
	f.BoolVar(&w.grpcWeb, "grpc-web", false, "")
	f.Bool("prompts-enabled", false, "")
	for _, name := range []string{"http-retry-max", "loglevel", "logformat", "controller-name", "redis-name", "redis-haproxy-name", "redis-compress", "repo-server-name"} {
		f.StringVar(&w.old, name, "", "")
	}
	f.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden, flag.Annotations = flag.Usage == "", map[string][]string{WhereAnnotation: nil}
	})
	return f
}

func (c *Client) flagSet() *pflag.FlagSet {
	if c.flags == nil {
		c.flags = c.where.flags()
	}
	return c.flags
}

// Bind adds the flags that say where the API is to a command and all below it.
func (c *Client) Bind(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().AddFlagSet(c.flagSet())
	return cmd
}

// BindNamespace lets -n and --namespace stand for --control-namespace in a command and all below it.
func (c *Client) BindNamespace(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVarP(&c.where.namespace, "namespace", "n", "", "the same as --control-namespace")
	return cmd
}

// BindEitherNamespace is BindNamespace for a command that gives the flag a meaning of its own when there is a server.
func (c *Client) BindEitherNamespace(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVarP(&c.where.either, "namespace", "n", "", "with no server, the same as --control-namespace")
	return cmd
}

// Reorder moves the flags that say where the API is from before the command's name to after it. argocd takes them anywhere.
func Reorder(args []string) []string {
	flags := new(where).flags()
	flags.SetInterspersed(false)
	if flags.Parse(args) != nil || flags.NArg() == 0 || flags.NArg() == len(args) || flags.ArgsLenAtDash() >= 0 {
		return args
	}
	name := len(args) - flags.NArg()
	return slices.Concat(args[name:name+1], args[:name], args[name+1:])
}

// readEnvironment gives the flags that were not set their values from variables.
func (c *Client) readEnvironment() error {
	flags := c.flagSet()
	for _, variable := range []string{"MOOR_OPTS", "ARGOCD_OPTS"} {
		words, err := splitWords(os.Getenv(variable))
		if err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
		given, options := map[string]bool{}, new(where).flags()
		flags.VisitAll(func(flag *pflag.Flag) { given[flag.Name] = flag.Changed })
		err = options.ParseAll(words, func(flag *pflag.Flag, value string) error {
			if given[flag.Name] {
				return nil
			}
			return flags.Set(flag.Name, value)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		} else if options.NArg() > 0 {
			return fmt.Errorf("%s holds a word that is no flag; write a switch as --name or --name=false", variable)
		}
	}
	return nil
}

// splitWords splits at spaces outside quotes.
func splitWords(text string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	for _, r := range text + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !strings.ContainsRune(" \t\r\n", r):
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}
