package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/words"
)

const (
	// maxColumns is how many sides a table has. More are listed by the value that they have, at most maxNamed for each.
	maxColumns = 8
	maxNamed   = 5
)

// settingsAgents holds the flags that have moor settings diff compare a hub's agents.
type settingsAgents struct {
	client        *command.Client
	all, everyKey bool
	query         rpc.AgentSettingsQuery
}

func (o *settingsAgents) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.all, "agents", false, "compare all agents of the hub that you may see")
	flags.StringSliceVar(&o.query.Names, "agent", nil, "compare this agent of the hub; may be repeated")
	flags.StringVar(&o.query.Environment, "env", "", "compare the agents of this environment")
	flags.BoolVar(&o.everyKey, "all-keys", false, "among agents, also count the keys that name an installation, such as installationID")
	o.client.Bind(cmd)
}

// ofAgents reports whether agents are to be compared, and refuses the flags that then, or else, would do nothing.
func (o *settingsDiffOptions) ofAgents(cmd *cobra.Command, contexts []string) (agents bool, err error) {
	flags, a := cmd.Flags(), &o.agents
	if agents = a.all || flags.Changed("agent") || flags.Changed("env"); !agents {
		flags.Visit(func(flag *pflag.Flag) {
			if _, ofServer := flag.Annotations[command.WhereAnnotation]; ofServer || flag.Name == "all-keys" {
				err = fmt.Errorf("--%s needs --agents, --agent or --env", flag.Name)
			}
		})
		return false, err
	}
	a.query.Environment = strings.TrimSpace(a.query.Environment)
	for i, name := range a.query.Names {
		a.query.Names[i] = strings.TrimSpace(name)
	}
	switch {
	case len(contexts) > 0:
		return true, fmt.Errorf("agents cannot be compared with the context %q; to name agents, write --agent before each", contexts[0])
	case o.git.named() || o.git.described():
		return true, errors.New("agents cannot be compared with Git, since their values stay in their clusters; run the command with an agent's own kubeconfig")
	case flags.Changed("agent") && (len(a.query.Names) == 0 || slices.Contains(a.query.Names, "")):
		return true, errors.New("--agent is empty")
	case a.all && (flags.Changed("agent") || flags.Changed("env")):
		return true, errors.New("--agents compares all; leave it out beside --agent or --env")
	case len(o.clusters.kubeconfigs) > 1 || len(o.clusters.namespaces) > 1:
		return true, errors.New("agents are those of one hub; give --kubeconfig and --namespace once at most")
	}
	// These two flags stand in the place of the client's own.
	for name, values := range map[string][]string{"kubeconfig": o.clusters.kubeconfigs, "control-namespace": o.clusters.namespaces} {
		for _, value := range values {
			err = errors.Join(err, cmd.PersistentFlags().Set(name, value))
		}
	}
	return true, cmp.Or(err, notBlank(cmd, "env"))
}

func (o *settingsAgents) compare(ctx context.Context) (found settingsDiff, err error) {
	reply, err := rpc.CompareAgentSettings.Call(ctx, o.client, &o.query)
	if err != nil {
		return found, err
	}
	if found.Unreported = reply.Unreported; len(reply.Agents) < 2 {
		return found, fmt.Errorf("there is nothing to compare: of the agents that are picked, %d have reported their settings and %d have not; 'moor agent list' shows all",
			len(reply.Agents), len(reply.Unreported))
	}
	found.group = len(reply.Agents) > maxColumns
	for _, agent := range reply.Agents {
		if found.Sides = append(found.Sides, agent.Name); agent.State != moor.AgentConnected {
			found.Stale = append(found.Stale, agent)
		}
	}
	for _, d := range reply.Differences {
		difference := settings.Disagreement{ConfigMap: d.ConfigMap, Key: d.Key}
		for _, variant := range d.Variants {
			difference.Variants = append(difference.Variants, int(max(variant, 0)))
		}
		if d.Expected && !o.everyKey {
			found.Expected = append(found.Expected, difference)
		} else {
			found.Differences = append(found.Differences, difference)
		}
	}
	return found, nil
}

// grouped has a row for each value of a key, the most common first.
func (d settingsDiff) grouped() [][]string {
	rows := [][]string{{"CONFIGMAP", "KEY", "VALUE", "COUNT", "WHERE"}}
	for _, difference := range d.Differences {
		sides := map[int][]string{}
		for i, variant := range difference.Variants[:min(len(difference.Variants), len(d.Sides))] {
			sides[variant] = append(sides[variant], d.Sides[i])
		}
		variants := slices.SortedFunc(maps.Keys(sides), func(a, b int) int { return cmp.Or(len(sides[b])-len(sides[a]), a-b) })
		for _, variant := range variants[:min(len(variants), maxColumns)] {
			rows = append(rows, []string{difference.ConfigMap, difference.Key, variantName(variant), strconv.Itoa(len(sides[variant])), words.Some(sides[variant], maxNamed)})
		}
		if more := len(variants) - maxColumns; more > 0 {
			rows = append(rows, []string{difference.ConfigMap, difference.Key, "", "", fmt.Sprintf("%d more values", more)})
		}
	}
	return rows
}

// printNotes says what a comparison of agents has left out, or knows only from earlier.
func (d settingsDiff) printNotes(out io.Writer) error {
	var notes, keys, stale []string
	for _, difference := range d.Expected {
		keys = append(keys, difference.Key)
	}
	for _, agent := range d.Stale {
		text := agent.Name + " (" + string(agent.State)
		if agent.Since != nil {
			text += " since " + agent.Since.UTC().Format(time.RFC3339)
		}
		stale = append(stale, text+")")
	}
	add := func(text string, names []string) {
		if len(names) > 0 {
			notes = append(notes, words.Plain(text+words.Some(names, maxNamed))+"\n")
		}
	}
	add("Meant to differ, and counted only with --all-keys: ", keys)
	add("Compared as they last reported: ", stale)
	add("Left out, since they have reported nothing yet: ", d.Unreported)
	_, err := io.WriteString(out, strings.Join(notes, ""))
	return err
}
