// Package proj holds the commands on projects.
package proj

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// attempts is how often a change is tried while others change the project too.
const attempts = 8

type commands struct{ *command.Client }

// Command returns moor proj.
func Command(client *command.Client) *cobra.Command {
	c := commands{client}
	cmd := command.Group("proj", "Manage projects",
		c.create(), c.set(), c.list(), c.get(), c.delete(),
		c.addSource(), c.removeSource(), c.addDestination(), c.removeDestination(), c.addSourceNamespace(), c.removeSourceNamespace(),
		c.kinds("allow", "cluster"), c.kinds("deny", "cluster"), c.kinds("allow", "namespace"), c.kinds("deny", "namespace"),
		command.Group("role", "Manage a project's roles",
			c.listRoles(), c.getRole(), c.createRole(), c.deleteRole(), c.addPolicy(), c.removePolicy(), c.addGroup(), c.removeGroup(),
			c.createToken(), c.listTokens(), c.deleteToken()),
		command.Group("windows", "Manage a project's sync windows", c.listWindows(), c.addWindow(), c.deleteWindow()),
	)
	cmd.Aliases = []string{"project"}
	return client.Bind(cmd)
}

// leaf returns a command. Its arguments are the words of use after the first: one in brackets is optional, one with dots may repeat.
func (c commands) leaf(use, short, example string, run func(ctx context.Context, args []string) error) *cobra.Command {
	words := strings.Fields(use)[1:]
	return &cobra.Command{
		Use: use, Short: short, Example: "  moor proj " + strings.ReplaceAll(example, "\n", "\n  moor proj "),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < len(words)-strings.Count(use, "[") || len(args) > len(words) && !strings.HasSuffix(use, "...") {
				return fmt.Errorf("got %d arguments; use: %s", len(args), cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(words) > 0 {
				names = c.complete(cmd.Context(), words[min(len(args), len(words)-1)], args, len(args) < len(words))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

func (c commands) complete(ctx context.Context, word string, args []string, missing bool) (names []string) {
	switch {
	case word == "PROJECT..." || missing && word == "PROJECT":
		if list, err := rpc.ListProjects.Call(ctx, c, &rpc.ProjectQuery{}); err == nil {
			for i := range list.Items {
				names = append(names, list.Items[i].Name)
			}
		}
	case missing && word == "ROLE":
		if project, err := c.read(ctx, args[0]); err == nil {
			for _, role := range project.Spec.Roles {
				names = append(names, role.Name)
			}
		}
	}
	return names
}

func (c commands) read(ctx context.Context, name string) (*argo.AppProject, error) {
	return rpc.GetProject.Call(ctx, c, &rpc.ProjectQuery{Name: name})
}

// unchanged is what an edit returns when the project already is as it should be.
type unchanged string

func (u unchanged) Error() string { return string(u) }

// change stores what edit makes of a project, and then prints the line that edit has returned.
func (c commands) change(ctx context.Context, name string, edit func(*argo.AppProjectSpec) (string, error)) error {
	for attempt := 1; ; attempt++ {
		project, err := c.read(ctx, name)
		if err != nil {
			return err
		}
		done, err := edit(&project.Spec)
		if same, ok := errors.AsType[unchanged](err); ok {
			return c.say(string(same))
		} else if err != nil {
			return fmt.Errorf("project %s: %w", name, err)
		}
		if _, err = rpc.UpdateProject.Call(ctx, c, &rpc.ProjectUpdateRequest{Project: project}); err == nil {
			return c.say(done)
		} else if rpc.CodeOf(err) != rpc.Aborted || attempt == attempts {
			return err
		}
	}
}

func (c commands) say(lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(c.Out, words.Plain(line)); err != nil {
			return err
		}
	}
	return nil
}
