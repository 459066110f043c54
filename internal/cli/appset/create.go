package appset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func (c *commands) read(files []string) (sets []*argo.ApplicationSet, err error) {
	for _, file := range files {
		more, err := command.ReadObjects[argo.ApplicationSet](c.Streams, file, "ApplicationSet")
		if err != nil {
			return nil, err
		}
		sets = append(sets, more...)
	}
	for _, set := range sets {
		set.Namespace = cmp.Or(set.Namespace, c.namespace)
	}
	return sets, nil
}

func (c *commands) create() *cobra.Command {
	var request rpc.SetCreateRequest
	var output command.Output
	var wait bool
	var seconds uint32
	cmd := &cobra.Command{
		Use: "create FILE...", Short: "Create the ApplicationSets of some files, or of standard input for -", Args: cobra.MinimumNArgs(1),
		Example: "  moor appset create shop.yaml --dry-run\n  moor appset create shop.yaml --upsert --wait",
		RunE: func(cmd *cobra.Command, args []string) error {
			sets, err := c.read(args)
			if err != nil {
				return err
			}
			for _, request.Set = range sets {
				made, verb, err := c.store(cmd.Context(), &request, wait, time.Duration(seconds)*time.Second)
				if err != nil {
					return err
				}
				if err := output.Print(c.Out, made, func() error {
					c.say("ApplicationSet '%s' %s", made.Name, verb)
					for i := 0; request.DryRun && i < len(made.Status.Resources); i++ {
						c.say("  generates %s", made.Status.Resources[i].Name)
					}
					return nil
				}); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&request.Upsert, "upsert", false, "change a set of that name that differs")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "store nothing, and list the apps that it generates")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until the set's apps exist as it generates them")
	cmd.Flags().Uint32Var(&seconds, "timeout", 0, "give up each --wait after this many `seconds`; by default, never")
	output.Bind(cmd, "wide")
	return cmd
}

func (c *commands) store(ctx context.Context, request *rpc.SetCreateRequest, wait bool, limit time.Duration) (made *argo.ApplicationSet, verb string, err error) {
	// It only tells the verb, and one who may create a set need not be able to see it.
	before, _ := rpc.GetSet.Call(ctx, c, &rpc.SetQuery{Name: request.Set.Name, Namespace: request.Set.Namespace})
	if made, err = rpc.CreateSet.Call(ctx, c, request); err != nil {
		return nil, "", err
	}
	switch {
	case request.DryRun:
		return made, "is valid (dry-run)", nil
	case before == nil:
		verb = "created"
	case before.ResourceVersion == made.ResourceVersion:
		verb = "unchanged"
	default:
		verb = "updated"
	}
	if limit > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, limit)
		defer stop()
	}
	if wait {
		err = c.awaitApps(ctx, made)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = command.Exit{Code: command.ExitAPI, Err: fmt.Errorf("ApplicationSet %s: timed out (%s) waiting for its apps. See: moor appset get %[1]s", made.Name, limit)}
	}
	return made, verb, err
}

// awaitApps goes by the set's conditions, as argocd does, but not while they are about a former spec.
func (c *commands) awaitApps(ctx context.Context, set *argo.ApplicationSet) error {
	told := ""
	return c.until(ctx, set, func(now *argo.ApplicationSet) (bool, error) {
		if now == nil {
			return false, fmt.Errorf("ApplicationSet %s has been deleted", set.Name)
		}
		if _, outdated := now.Annotations[applicationset.RefreshAnnotation]; outdated {
			return false, nil
		}
		for _, condition := range now.Status.Conditions {
			if condition.Type != argo.ApplicationSetConditionResourcesUpToDate {
				continue
			} else if condition.Status == argo.ApplicationSetConditionStatusTrue {
				return true, nil
			}
			if condition.Message != told {
				told = condition.Message
				_, _ = fmt.Fprintln(c.Err, "waiting:", words.Plain(told))
			}
		}
		return false, nil
	})
}

func (c *commands) generate() *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use: "generate FILE...", Short: "Show the apps that an ApplicationSet generates, and store nothing", Args: cobra.MinimumNArgs(1),
		Example: "  moor appset generate shop.yaml\n  moor appset generate shop.yaml -o yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			sets, err := c.read(args)
			if err != nil {
				return err
			}
			apps := []*argo.Application{}
			for _, set := range sets {
				generated, err := rpc.GenerateSet.Call(cmd.Context(), c, &rpc.SetGenerateRequest{Set: set})
				if err != nil {
					return err
				}
				apps = append(apps, generated.Applications...)
			}
			return output.Print(c.Out, apps, func() error {
				rows := [][]string{{"NAME", "CLUSTER", "NAMESPACE", "PROJECT", "SYNCPOLICY", "REPO", "PATH", "TARGET"}}
				for _, app := range apps {
					to := app.Spec.Destination
					rows = append(rows, append([]string{app.Namespace + "/" + app.Name, cmp.Or(to.Server, to.Name), to.Namespace, app.Spec.ProjectName(), syncPolicy(&app.Spec)}, firstSource(&app.Spec)...))
				}
				return command.Table(c.Out, rows)
			})
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}
