package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) manifests() *cobra.Command {
	var (
		revisions revisionPick
		output    command.Output
		source    string
	)
	cmd := &cobra.Command{
		Use:   "manifests NAME",
		Short: "Print an app's objects as Git or the cluster has them",
		Long:  "Print an app's objects as Git or the cluster has them, with secret values masked. JSON is one array.",
		Example: `  moor app manifests shop --revision v1.4.0
  moor app manifests shop --source live`,
	}
	revisions.bind(cmd)
	output.Bind(cmd, "yaml")
	cmd.Flags().StringVar(&source, "source", "git", "git or live")
	notLocal := refuseLocal(cmd, "moor render DIR")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		if err := notLocal(); err != nil {
			return err
		}
		texts, err := g.readManifests(ctx, name, source, revisions)
		if err != nil {
			return err
		}
		objects := []json.RawMessage{}
		for _, text := range texts {
			if text != "" && text != "null" {
				objects = append(objects, json.RawMessage(text))
			}
		}
		if output.Form == "json" {
			return output.Print(g.Out, objects, nil)
		}
		var p page
		for _, object := range objects {
			p.WriteString("---\n")
			if err := output.Print(&p, object, nil); err != nil {
				return err
			}
		}
		return p.print(g.Out)
	})
}

func (g *group) readManifests(ctx context.Context, name ref, source string, revisions revisionPick) (texts []string, err error) {
	switch {
	case source == "live" && revisions.given():
		return nil, errors.New("the cluster has no revisions; leave out --source live")
	case source == "live":
		managed, err := rpc.ManagedResources.Call(ctx, g.conn, &rpc.ResourcesQuery{ApplicationName: name.name, AppNamespace: name.namespace})
		if err != nil {
			return nil, err
		}
		for _, item := range managed.Items {
			texts = append(texts, item.LiveState)
		}
		return texts, nil
	case source != "git":
		return nil, fmt.Errorf("--source: %q is neither git nor live", source)
	}
	at, err := g.resolve(ctx, name, revisions)
	if err != nil {
		return nil, err
	}
	rendered, err := rpc.GetManifests.Call(ctx, g.conn, &rpc.ManifestQuery{
		Name: name.name, AppNamespace: name.namespace, Revision: at.revision, Revisions: at.revisions, SourcePositions: at.positions,
	})
	if err != nil {
		return nil, err
	}
	return rendered.Manifests, nil
}
