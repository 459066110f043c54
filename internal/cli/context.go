package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
)

func newContextCommand(client *command.Client) *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:     "context [NAME]",
		Aliases: []string{"ctx"},
		Short:   "List the saved logins, or switch to one",
		Example: "  moor context\n  moor context moor.example.com\n  moor context moor.example.com --delete",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			config, err := client.Config()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				if remove {
					return errors.New("name the context to delete")
				}
				return listContexts(client, config)
			}
			outcome := "Switched to context '%s'\n"
			if _, _, err := config.Login(args[0]); err != nil {
				return err
			} else if remove {
				outcome = "Context '%s' deleted\n"
				config.Remove(args[0])
			} else {
				config.Current = args[0]
			}
			if err := config.Save(); err != nil {
				return err
			}
			_, err = fmt.Fprintf(client.Out, outcome, args[0])
			return err
		},
	}
	cmd.Flags().BoolVar(&remove, "delete", false, "forget the login")
	return client.Bind(cmd)
}

func listContexts(client *command.Client, config *command.Config) error {
	rows := [][]string{{"CURRENT", "NAME", "SERVER"}}
	for _, context := range config.Contexts {
		mark := ""
		if context.Name == config.Current {
			mark = "*"
		}
		rows = append(rows, []string{mark, context.Name, context.Server})
	}
	return command.Table(client.Out, rows)
}
