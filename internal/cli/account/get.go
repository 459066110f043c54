package account

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newGet(client *command.Client) *cobra.Command {
	var output command.Output
	var which accountFlag
	cmd := &cobra.Command{
		Use:     "get",
		Short:   "Show a local account and its API tokens",
		Example: "  moor account get --account ci",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			name, err := which.resolve(cmd.Context(), client)
			if err != nil {
				return err
			}
			account, err := rpc.GetAccount.Call(cmd.Context(), client, &rpc.AccountQuery{Name: name})
			if err != nil {
				return err
			}
			return output.Print(client.Out, account, func() error {
				if output.Form == "name" {
					return command.Table(client.Out, [][]string{{account.Name}})
				}
				return printAccount(client.Out, account, time.Now())
			})
		},
	}
	output.Bind(cmd, "wide", "name")
	which.bind(cmd, client)
	return cmd
}

func printAccount(w io.Writer, a *rpc.Account, now time.Time) error {
	tokens := [][]string{{"ID", "ISSUED AT", "EXPIRING AT"}}
	for _, token := range a.Tokens {
		end := "never"
		if expires := time.Unix(token.ExpiresAt, 0); token.ExpiresAt != 0 {
			if end = expires.Format(time.RFC3339); expires.Before(now) {
				end += " (expired)"
			}
		}
		tokens = append(tokens, []string{token.ID, time.Unix(token.IssuedAt, 0).Format(time.RFC3339), end})
	}
	if len(a.Tokens) == 0 {
		tokens = [][]string{{"NONE"}}
	}
	head := command.Table(w, [][]string{{"Name:", a.Name}, {"Enabled:", strconv.FormatBool(a.Enabled)}, {"Capabilities:", strings.Join(a.Capabilities, ", ")}})
	_, err := fmt.Fprint(w, "\nTokens:\n")
	return errors.Join(head, err, command.Table(w, tokens))
}
