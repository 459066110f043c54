package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/service"
)

type appOptions struct{ kubeconfig, namespace string }

func newAppCommand(streams Streams) *cobra.Command {
	var o appOptions
	cmd := &cobra.Command{Use: "app", Short: "Work with Applications", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.PersistentFlags().StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG or ~/.kube/config)")
	cmd.PersistentFlags().StringVarP(&o.namespace, "namespace", "n", "argocd", "control namespace; give an app of another as NAMESPACE/NAME")
	cmd.AddCommand(newPauseCommand(streams, &o), newResumeCommand(streams, &o), newApproveCommand(streams, &o), newAppActionsCommand(streams, &o))
	return cmd
}

// open reads the app that an argument names.
func (o *appOptions) open(ctx context.Context, argument string) (*control.Plane, *argo.Application, error) {
	namespace, name, qualified := strings.Cut(argument, "/")
	if !qualified {
		namespace, name = o.namespace, argument
	}
	config, err := command.RESTConfig(o.kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	plane, err := control.New(config, o.namespace, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, nil, err
	}
	var app argo.Application
	if err := plane.Argo.Get().Namespace(namespace).Resource("applications").Name(name).Do(ctx).Into(&app); err != nil {
		return nil, nil, fmt.Errorf("app %s in namespace %s: %w", name, namespace, err)
	}
	return plane, &app, nil
}

func newPauseCommand(streams Streams, o *appOptions) *cobra.Command {
	var reason, until string
	cmd := &cobra.Command{
		Use:   "pause NAME --reason TEXT",
		Short: "Keep Moor from changing an app's objects",
		Long: `Keep Moor from syncing, healing, pruning or deleting an app's objects, until it is resumed.

The app's status is still reported. A sync that is running stops before its next wave.
Neither a parent app nor an ApplicationSet undoes a pause.`,
		Example: "  moor app pause shop --reason 'scaled up by hand for the sale' --until 4h",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pause, err := newPause(reason, until, time.Now())
			if err != nil {
				return err
			}
			plane, app, err := o.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			pause.By = service.WhoAmI(cmd.Context(), plane)
			if _, err := plane.SetPause(cmd.Context(), app, pause); err != nil {
				return err
			}
			end := "you run: moor app resume " + app.Namespace + "/" + app.Name
			if pause.Until != nil {
				end = pause.Until.UTC().Format(time.RFC3339)
			}
			_, err = fmt.Fprintf(streams.Out, "App %s is paused until %s\n", app.Name, end)
			return err
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, for those who find the app paused")
	cmd.Flags().StringVar(&until, "until", "", "when the pause ends by itself: a length such as 90m, or a time such as 2027-03-01T18:00:00Z")
	return cmd
}

func newPause(reason, until string, now time.Time) (*moor.Pause, error) {
	pause := &moor.Pause{Reason: strings.TrimSpace(reason)}
	if pause.Reason == "" {
		return nil, errors.New("say why with --reason")
	}
	if until = strings.TrimSpace(until); until == "" {
		return pause, nil
	}
	end, err := time.Parse(time.RFC3339, until)
	if length, notLength := time.ParseDuration(until); notLength == nil {
		end = now.Add(length)
	} else if err != nil {
		return nil, fmt.Errorf("--until: %q is neither a length such as 90m or 48h, nor a time such as %s", until, now.UTC().Add(time.Hour).Format(time.RFC3339))
	}
	if !end.After(now) {
		return nil, fmt.Errorf("--until: %s is not in the future", until)
	}
	pause.Until = &metav1.Time{Time: end}
	return pause, nil
}

func newResumeCommand(streams Streams, o *appOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "resume NAME",
		Short: "End an app's pause",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plane, app, err := o.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			before, err := plane.SetPause(cmd.Context(), app, nil)
			if err != nil {
				return err
			}
			outcome := "is resumed"
			if before == nil {
				outcome = "was not paused"
			}
			_, err = fmt.Fprintf(streams.Out, "App %s %s\n", app.Name, outcome)
			return err
		},
	}
}
