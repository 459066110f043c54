package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) set() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Change an app's spec",
		Long:  "Change the fields of an app's spec that the flags name, and leave the others. It starts no sync.",
		Example: `  moor app set shop --revision v1.4.0
  moor app set shop --kustomize-image web=registry.example.com/web:1.4.0
  moor app set shop --source-name chart -p replicas=3`,
	}
	return g.editing(cmd, specFlags(cmd.Flags(), g.reader(cmd)))
}

func (g *group) unset() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unset NAME",
		Short: "Remove overrides from an app's source",
		Example: `  moor app unset shop --kustomize-image web
  moor app unset shop --source-position 2 -p replicas`,
	}
	return g.editing(cmd, unsetFlags(cmd.Flags()))
}

func (g *group) editing(cmd *cobra.Command, e *edits) *cobra.Command {
	var pick sourcePick
	var validate bool
	pick.bind(cmd)
	bindValidate(cmd, &validate)
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		if len(e.given()) == 0 {
			return fmt.Errorf("no flag says what to change; see '%s --help'", cmd.CommandPath())
		}
		return g.changeSpec(ctx, name, validate, func(app *argo.Application) error { return e.applyTo(app, pick) })
	})
}

func (g *group) addSource() *cobra.Command {
	var validate bool
	cmd := &cobra.Command{
		Use:     "add-source NAME --repo URL",
		Short:   "Add a source to an app",
		Example: "  moor app add-source shop --repo https://git.example.com/config.git --ref config",
	}
	e := sourceFlags(cmd.Flags(), g.reader(cmd))
	e.text("source-name", "name of the new source", func(d draft) *string { return &d.source.Name })
	bindValidate(cmd, &validate)
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		var source argo.ApplicationSource
		if err := e.apply(draft{spec: &argo.ApplicationSpec{}, source: &source}); err != nil {
			return err
		} else if source.RepoURL == "" {
			return errors.New("say where the source is with --repo")
		}
		return g.changeSources(ctx, name, validate, func(spec *argo.ApplicationSpec) error {
			spec.Sources, spec.Source = append(spec.AllSources(), source), nil
			return nil
		})
	})
}

func (g *group) removeSource() *cobra.Command {
	var pick sourcePick
	var validate bool
	cmd := &cobra.Command{
		Use:     "remove-source NAME",
		Short:   "Remove one of an app's sources",
		Long:    "Remove one of an app's sources. The next sync that prunes deletes its objects.",
		Example: "  moor app remove-source shop --source-position 2",
	}
	pick.bind(cmd)
	bindValidate(cmd, &validate)
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		var meant *argo.ApplicationSource
		return g.changeSources(ctx, name, validate, func(spec *argo.ApplicationSpec) error {
			if len(spec.Sources) < 2 {
				return errors.New("the app's only source cannot be removed")
			}
			index, err := pick.in(spec)
			if err != nil {
				return err
			} else if meant != nil && !equality.Semantic.DeepEqual(*meant, spec.Sources[index]) {
				return errors.New("someone else has just changed the app's sources; look at them again")
			}
			meant = spec.Sources[index].DeepCopy()
			spec.Sources = slices.Delete(spec.Sources, index, index+1)
			return nil
		})
	})
}

func (g *group) changeSources(ctx context.Context, name ref, validate bool, change func(*argo.ApplicationSpec) error) error {
	if err := g.changeSpec(ctx, name, validate, func(app *argo.Application) error { return change(&app.Spec) }); err != nil {
		return err
	}
	return say(g.Out, fmt.Sprintf("Application '%s' updated successfully", name.name))
}

// maxConflicts is how often a change is made again because someone else was quicker.
const maxConflicts = 10

// changeSpec does not undo what another pipeline changes at the same time.
func (g *group) changeSpec(ctx context.Context, name ref, validate bool, change func(*argo.Application) error) error {
	app, err := g.read(ctx, name, refreshFlags{})
	for try := 0; err == nil; try++ {
		next := app.DeepCopy()
		if err := change(next); err != nil {
			return err
		}
		if equality.Semantic.DeepEqual(next.Spec, app.Spec) {
			g.note("App %s is that way already", name)
			return nil
		}
		failure := g.replaceSpec(ctx, app, &next.Spec, validate)
		if failure == nil || try == maxConflicts {
			return failure
		}
		tried := app
		if app, err = g.read(ctx, name, refreshFlags{}); err != nil || equality.Semantic.DeepEqual(app.Spec, tried.Spec) || transient(failure) && rpc.CodeOf(failure) != rpc.Aborted {
			return failure
		}
	}
	return err
}

// replaceSpec fails if the spec is no longer the app's. Only a patch can say so, and a patch is always validated.
func (g *group) replaceSpec(ctx context.Context, app *argo.Application, spec *argo.ApplicationSpec, validate bool) error {
	if !validate {
		_, err := rpc.UpdateApplicationSpec.Call(ctx, g.conn, &rpc.ApplicationUpdateSpecRequest{Name: app.Name, AppNamespace: app.Namespace, Spec: spec, Validate: &validate})
		return err
	}
	patch, err := json.Marshal([]map[string]any{{"op": "test", "path": "/spec", "value": app.Spec}, {"op": "replace", "path": "/spec", "value": spec}})
	if err == nil {
		_, err = rpc.PatchApplication.Call(ctx, g.conn, &rpc.ApplicationPatchRequest{Name: app.Name, AppNamespace: app.Namespace, Patch: string(patch), PatchType: "json"})
	}
	return err
}

func (g *group) patch() *cobra.Command {
	var request rpc.ApplicationPatchRequest
	var output command.Output
	cmd := &cobra.Command{
		Use:   "patch NAME --patch JSON",
		Short: "Patch an app's spec, labels, annotations or finalizers, and print the result",
		Example: `  moor app patch shop --patch '[{"op": "replace", "path": "/spec/source/path", "value": "prod"}]'
  moor app patch shop --type merge --patch '{"metadata": {"labels": {"team": "shop"}}}'`,
	}
	cmd.Flags().StringVar(&request.Patch, "patch", "", "the patch")
	cmd.Flags().StringVar(&request.PatchType, "type", "json", "json or merge")
	output.Bind(cmd, "yaml", "name")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		if request.Patch == "" {
			return errors.New("give the patch with --patch")
		}
		request.Name, request.AppNamespace = name.name, name.namespace
		app, err := rpc.PatchApplication.Call(ctx, g.conn, &request)
		if err != nil {
			return err
		}
		return g.show(ctx, &view{Output: output}, app)
	})
}
