package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type upgradeOptions struct {
	*command.Client
	image, environment string
	async              bool
}

func newUpgrade(client *command.Client) *cobra.Command {
	o := upgradeOptions{Client: client}
	cmd := &cobra.Command{
		Use:   "upgrade (NAME... | --env ENV) --image DIGEST",
		Short: "Have agents upgrade themselves to a signed image",
		Long: `Have agents upgrade themselves, one after another, and stop at the first that does not. Each agent:

1. Looks for the digest in the repository that it is installed from.
2. Checks that one of its own keys has signed the image, and that the hub supports its version.
3. Starts a new pod, and keeps the old one until the new one has reached the hub.
4. Goes back to the old image if that does not happen in time.`,
		Example: `  moor agent upgrade prod-eu --image "$DIGEST"
  moor agent upgrade --env staging --image "$DIGEST"`,
		RunE: func(cmd *cobra.Command, names []string) error { return o.run(cmd.Context(), names) },
	}
	cmd.Flags().StringVar(&o.image, "image", "", "the image's digest: sha256:HEX, alone or after a name and an @")
	cmd.Flags().StringVar(&o.environment, "env", "", "upgrade all agents of this environment")
	cmd.Flags().BoolVar(&o.async, "async", false, "ask them all at once, and wait for none")
	return cmd
}

func (o upgradeOptions) run(ctx context.Context, names []string) error {
	if (len(names) > 0) == (o.environment != "") {
		return errors.New("name the agents, or give --env, but not both")
	}
	digest, err := rollout.ParseDigest(o.image)
	if err != nil {
		return fmt.Errorf("--image: %w", err)
	}
	if o.environment != "" {
		if names, err = o.members(ctx); err != nil {
			return err
		}
	}
	for i, name := range names {
		if err := o.upgrade(ctx, name, digest); err != nil && i < len(names)-1 {
			return fmt.Errorf("%w; not asked: %s", err, strings.Join(names[i+1:], ", "))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (o upgradeOptions) members(ctx context.Context) (names []string, err error) {
	list, err := rpc.ListAgentUpgrades.Call(ctx, o, &rpc.Empty{})
	if err != nil {
		return nil, err
	}
	for _, agent := range list.Items {
		if agent.Environment == o.environment && agent.State != moor.AgentPending && agent.State != moor.AgentRevoked {
			names = append(names, agent.Name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("--env: no enrolled agent has the environment %q", o.environment)
	}
	return names, nil
}

func (o upgradeOptions) upgrade(ctx context.Context, name, digest string) error {
	agent, err := rpc.UpgradeAgent.Call(ctx, o, &rpc.AgentUpgradeRequest{Name: name, Image: digest})
	if err != nil {
		return err
	}
	for id, said := agent.Upgrade.ID, ""; ; {
		u := agent.Upgrade
		if u == nil || u.ID != id {
			return fmt.Errorf("agent %s: someone has asked for another upgrade meanwhile", name)
		} else if u.Phase != moor.UpgradeAsked && u.Phase != moor.UpgradeRolling && u.Phase != moor.UpgradeDone {
			return fmt.Errorf("agent %s is not upgraded. %s", name, progressOf(u))
		}
		if progress := progressOf(u); progress != said {
			if _, err := fmt.Fprintf(o.Out, "%s: %s\n", name, progress); err != nil {
				return err
			}
			said = progress
		}
		if u.Phase == moor.UpgradeDone || o.async {
			return nil
		}
		if agent, err = o.lookAgain(ctx, name); err != nil {
			return fmt.Errorf("%w; the upgrade of %s goes on, and 'moor agent upgrades' shows it", err, name)
		}
	}
}

func (o upgradeOptions) lookAgain(ctx context.Context, name string) (*rpc.AgentImage, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Second):
	}
	list, err := rpc.ListAgentUpgrades.Call(ctx, o, &rpc.Empty{})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(list.Items, func(agent rpc.AgentImage) bool { return agent.Name == name })
	if i < 0 {
		return nil, errors.New("the hub no longer lists the agent")
	} else if agent := list.Items[i]; agent.State != moor.AgentConnected {
		return nil, fmt.Errorf("the agent is %s", agent.State)
	}
	return &list.Items[i], nil
}

func progressOf(u *moor.AgentUpgrade) string {
	if u.Message == "" {
		return string(u.Phase)
	}
	return words.Plain(string(u.Phase) + ": " + u.Message)
}

func newUpgrades(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "upgrades",
		Short:   "Show each agent's image and last upgrade, and how the automatic upgrade goes",
		Example: "  moor agent upgrades",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListAgentUpgrades.Call(cmd.Context(), client, &rpc.Empty{})
			if err != nil {
				return err
			}
			return output.Print(client.Out, list, func() error { return showUpgrades(client.Out, list) })
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}

func showUpgrades(w io.Writer, list *rpc.AgentUpgrades) error {
	short := func(digest string) string { return cmp.Or(digest[:min(len(digest), len("sha256:")+12)], "-") }
	rows := [][]string{{"NAME", "ENVIRONMENT", "STATE", "VERSION", "IMAGE", "LAST UPGRADE"}}
	for _, agent := range list.Items {
		last := "-"
		if u := agent.Upgrade; u != nil {
			last = "to " + short(u.Digest) + ", " + progressOf(u)
		}
		rows = append(rows, []string{agent.Name, agent.Environment, string(agent.State), agent.Version, short(agent.Digest), last})
	}
	if _, err := fmt.Fprintf(w, "Hub: %s\nAutomatic upgrade: %s\n\n", list.Hub, cmp.Or(list.Automatic, "-")); err != nil {
		return err
	}
	return command.Table(w, rows)
}
