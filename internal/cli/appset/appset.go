// Package appset holds the commands on ApplicationSets.
package appset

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

type commands struct {
	*command.Client
	namespace string
}

// Command returns moor appset.
func Command(client *command.Client) *cobra.Command {
	c := &commands{Client: client}
	cmd := command.Group("appset", "Manage ApplicationSets", c.create(), c.generate(), c.list(), c.get(), c.delete())
	cmd.PersistentFlags().StringVarP(&c.namespace, "appset-namespace", "N", "", "namespace of a set whose name or file gives none")
	return client.Bind(cmd)
}

// query takes NAME or NAMESPACE/NAME.
func (c *commands) query(name string) *rpc.SetQuery {
	if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
		return &rpc.SetQuery{Namespace: namespace, Name: rest}
	}
	return &rpc.SetQuery{Namespace: c.namespace, Name: name}
}

func (c *commands) complete(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if list, err := rpc.ListSets.Call(cmd.Context(), c, &rpc.SetListQuery{Namespace: c.namespace}); err == nil {
		for i := range list.Items {
			names = append(names, list.Items[i].Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (c *commands) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Out, words.Plain(fmt.Sprintf(format, args...)))
}

// until follows a set from the version that is given, until done says so or fails. done gets nil once the set has gone.
func (c *commands) until(ctx context.Context, set *argo.ApplicationSet, done func(*argo.ApplicationSet) (bool, error)) error {
	reached := errors.New("reached")
	query := &rpc.SetWatchQuery{Name: set.Name, Namespace: set.Namespace, ResourceVersion: set.ResourceVersion}
	err := rpc.WatchSets.Call(ctx, c, query, func(event *rpc.SetWatchEvent) error {
		now := &event.Set
		if event.Type == rpc.Deleted || now.UID != set.UID {
			now = nil
		}
		if over, err := done(now); err != nil || !over {
			return err
		}
		return reached
	})
	switch {
	case errors.Is(err, reached):
		return nil
	case err == nil:
		return command.Exit{Code: command.ExitAPI, Err: fmt.Errorf("ApplicationSet %s: the wait was cut short", set.Name)}
	}
	return err
}
