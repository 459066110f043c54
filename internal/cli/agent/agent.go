// Package agent holds the commands on a hub's agents.
package agent

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// Command returns moor agent.
func Command(client *command.Client) *cobra.Command {
	return client.BindNamespace(client.Bind(command.Group("agent", "Manage the agents that run this hub's apps in other clusters",
		newCreate(client),
		newGet(client),
		newList(client),
		newRemove(client),
		newRevoke(client),
		newSet(client),
		newStatus(client),
		newToken(client),
		newUpgrade(client),
		newUpgrades(client),
	)))
}

func names(client *command.Client) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (found []string, _ cobra.ShellCompDirective) {
		if list, err := rpc.ListAgents.Call(cmd.Context(), client, &rpc.AgentListQuery{}); err == nil {
			for _, agent := range list.Items {
				found = append(found, words.Plain(agent.Name))
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

// properties holds the flags that create and set share.
type properties struct {
	environment, localProject string
	labels                    []string
	shareCredentials          bool
}

func (p *properties) bind(cmd *cobra.Command, label string) {
	f := cmd.Flags()
	f.StringVar(&p.environment, "env", "", "environment, such as dev or prod; generators see it as the label moorcd.io/environment")
	f.StringArrayVar(&p.labels, "label", nil, label)
	f.BoolVar(&p.shareCredentials, "share-credentials", false, "send the agent the logins of those repositories that its apps name")
	f.StringVar(&p.localProject, "local-project", "", "project in which the apps made in the agent's cluster are shown (default: default)")
}

// parseLabels also returns the keys that are given as key-.
func parseLabels(given []string) (set map[string]string, removed []string, err error) {
	set = map[string]string{}
	for _, pair := range given {
		key, value, paired := strings.Cut(pair, "=")
		switch earlier, twice := set[key]; {
		case !paired && len(key) > 1 && strings.HasSuffix(key, "-"):
			removed = append(removed, key[:len(key)-1])
		case !paired || key == "":
			return nil, nil, fmt.Errorf("--label %q is not of the form key=value", pair)
		case twice && earlier != value:
			return nil, nil, fmt.Errorf("--label %q is given with two values", key)
		default:
			set[key] = value
		}
	}
	return set, removed, nil
}
