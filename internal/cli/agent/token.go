package agent

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// tokenOptions holds the flags that create and token share.
type tokenOptions struct {
	hub, image string
	expires    time.Duration
	attach     bool
	output     command.Output
}

func (o *tokenOptions) bind(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&o.hub, "hub", "", "URL at which the agent reaches this hub (default: url in argocd-cm, or else the server's address)")
	f.DurationVar(&o.expires, "expires", time.Hour, "how long the token can be redeemed, up to 720h")
	f.BoolVar(&o.attach, "attach", false, "print the command for an agent beside a running Argo CD")
	f.StringVar(&o.image, "image", "", "Moor's image, for the printed command")
	o.output.Bind(cmd, "command", "token")
}

// plainImage has nothing that a shell would act on.
var plainImage = regexp.MustCompile(`^(\w[\w.:/@-]*)?$`)

func (o *tokenOptions) request(client *command.Client, name string) (rpc.AgentTokenRequest, error) {
	request := rpc.AgentTokenRequest{Name: name, Hub: o.hub, ExpiresIn: int64(o.expires / time.Second)}
	if o.expires < time.Second {
		return request, errors.New("--expires must be a second or more")
	}
	if !plainImage.MatchString(o.image) {
		return request, fmt.Errorf("--image %q is not the name of an image", o.image)
	}
	// A target that cannot be had is reported by the call.
	if target, err := client.Target(); err == nil && !target.Server.Core && target.Server.Pod == nil {
		request.Reached = target.Server.URL()
	}
	return request, nil
}

// print puts only the command or the token on the standard output, so that a script can take it.
func (o *tokenOptions) print(streams command.Streams, token *rpc.AgentToken, advice string) error {
	for _, warning := range token.Warnings {
		_, _ = fmt.Fprintln(streams.Err, "Warning:", words.Plain(warning))
	}
	return o.output.Print(streams.Out, token, func() error {
		line := words.Plain(token.Token)
		if o.output.Form == "command" {
			if line = "moor install --agent-token " + line; o.attach {
				line += " --attach"
			}
			if line += " --image " + cmp.Or(o.image, "IMAGE"); o.image == "" {
				advice += ", with Moor's image in place of IMAGE"
			}
			_, _ = fmt.Fprintf(streams.Err, "The token lets one cluster enrol as %s with the hub at %s, until %s.\n%s:\n\n",
				words.Plain(token.Name), words.Plain(token.Hub), token.Expires.Format(time.RFC3339), advice)
		}
		_, err := fmt.Fprintln(streams.Out, line)
		return err
	})
}

func newToken(client *command.Client) *cobra.Command {
	var o tokenOptions
	cmd := &cobra.Command{
		Use:   "token NAME",
		Short: "Make a new token for an agent",
		Long: `Makes a new token, and voids any that is not redeemed yet. A key that the agent
has works until the new token is redeemed; to end it now, revoke the agent first.
An installed agent enrols again as soon as its Secret moor-agent has the token.`,
		Example: "  moor agent token eu-1 --image registry.example.com/moor:1.0\n  moor agent token eu-1 -o token",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := o.request(client, args[0])
			if err != nil {
				return err
			}
			token, err := rpc.CreateAgentToken.Call(cmd.Context(), client, &request)
			if err != nil {
				return err
			}
			return o.print(client.Streams, token, "If the agent is installed, put it under the key token of its Secret moor-agent.\nIf not, run this against its cluster")
		},
	}
	o.bind(cmd)
	return cmd
}
