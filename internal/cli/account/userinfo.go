package account

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newUserInfo(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "get-user-info",
		Aliases: []string{"whoami"},
		Short:   "Show who the server takes you for, and your groups",
		Example: "  moor account get-user-info -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			me, err := whoAmI(cmd.Context(), client)
			if me != nil && rpc.CodeOf(err) == rpc.Unauthenticated {
				// Not to be signed in is an answer.
				_, _ = fmt.Fprintln(client.Err, words.Plain(err.Error()))
			} else if err != nil {
				return err
			}
			return output.Print(client.Out, me, func() error {
				lines := [][]string{{fmt.Sprint("Logged In: ", me.LoggedIn)}}
				if me.LoggedIn {
					lines = append(lines, []string{"Username: " + me.Username}, []string{"Issuer: " + me.Issuer}, []string{"Groups: " + strings.Join(me.Groups, ",")})
				}
				return command.Table(client.Out, lines)
			})
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}
