package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/health/lua"
)

type actionOptions struct {
	streams  Streams
	settings string
	params   []string
}

func newActionCommand(streams Streams) *cobra.Command {
	o := &actionOptions{streams: streams}
	cmd := &cobra.Command{
		Use:   "action",
		Short: "Try resource actions on an object in a file",
		Long: `List the actions that an object offers, or print what one of them would write. No cluster is needed, and none is changed.

FILE holds one object, as YAML or JSON; - is standard input.`,
		Example: "  moor action list web.yaml --settings argocd-cm.yaml\n  kubectl get deployment web -o yaml | moor action run scale - --param replicas=3",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&o.settings, "settings", "", "a `file` that holds the ConfigMap argocd-cm")
	needs := func(count int, what string) cobra.PositionalArgs {
		return func(cmd *cobra.Command, args []string) error {
			if len(args) != count {
				return fmt.Errorf("give %s, or - for standard input; see '%s --help'", what, cmd.CommandPath())
			}
			return nil
		}
	}
	run := &cobra.Command{
		Use: "run NAME FILE", Short: "Print the objects that an action would create and the patch that it would make",
		Args: needs(2, "an action's name and one file"),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(args[0], args[1]) },
	}
	run.Flags().StringArrayVar(&o.params, "param", nil, "a parameter of the action, as `name=value`; may be repeated")
	cmd.AddCommand(run, &cobra.Command{
		Use: "list FILE", Short: "Print a line for each action that an object offers",
		Args: needs(1, "one file"),
		RunE: func(_ *cobra.Command, args []string) error { return o.list(args[0]) },
	})
	return cmd
}

// read returns the object in a file and the actions for its kind.
func (o *actionOptions) read(file string) (map[string]any, lua.Actions, error) {
	objects, settings, err := readWithSettings(file, o.settings, o.streams)
	if err != nil {
		return nil, lua.Actions{}, err
	}
	if len(objects) != 1 {
		return nil, lua.Actions{}, fmt.Errorf("the file must hold one object, and holds %d", len(objects))
	}
	return objects[0].Object, settings.Actions(objects[0].GroupVersionKind().GroupKind()), nil
}

func (o *actionOptions) list(file string) error {
	body, actions, err := o.read(file)
	if err != nil {
		return err
	}
	offered, err := actions.List(body, time.Now())
	if err != nil {
		return errors.New(plainLine(err.Error()))
	}
	var report strings.Builder
	for _, action := range offered {
		line := action.Name
		for _, param := range action.Params {
			line += " --param " + param.Name + "=..."
		}
		if action.Disabled {
			line += " (disabled)"
		}
		report.WriteString(plainLine(line) + "\n")
	}
	_, err = io.WriteString(o.streams.Out, report.String())
	return err
}

func (o *actionOptions) run(name, file string) error {
	params, err := actionParams(o.params)
	if err != nil {
		return err
	}
	body, actions, err := o.read(file)
	if err != nil {
		return err
	}
	changes, err := actions.Run(name, body, params, time.Now())
	if err != nil {
		return errors.New(plainLine(err.Error()))
	}
	documents := make([]string, len(changes))
	for i, change := range changes {
		text, err := yaml.JSONToYAML(change.Body)
		if err != nil {
			return err
		}
		documents[i] = plainLine(fmt.Sprintf("# %s %s", change.Verb, change.Key)) + "\n" + string(text)
	}
	if len(changes) == 0 {
		documents = []string{"# no change\n"}
	}
	_, err = io.WriteString(o.streams.Out, strings.Join(documents, "---\n"))
	return err
}

func actionParams(flags []string) (map[string]string, error) {
	params := map[string]string{}
	for _, param := range flags {
		key, value, ok := strings.Cut(param, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--param %q is not name=value", param)
		}
		params[key] = value
	}
	return params, nil
}
