package app

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

var digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (g *group) approve() *cobra.Command {
	var request rpc.ApplicationApproveRequest
	cmd := &cobra.Command{
		Use:   "approve NAME [--digest DIGEST] [--deletions DIGEST]",
		Short: "Approve a plan or deletions that wait",
		Long: `Approve one plan of an app, once, or the deletions that wait. A plan or a list that differs in any way needs another approval.

With neither flag it shows what waits, and approves nothing. The digest that moor plan prints may be
approved before the controller has made that plan.`,
		Example: `  moor app approve shop
  moor app approve shop --digest 9f2c...`,
	}
	cmd.Flags().StringVar(&request.Digest, "digest", "", "digest of the plan, from moor plan or from the app's operation")
	cmd.Flags().StringVar(&request.Deletions, "deletions", "", "digest of the list of deletions, as this command shows it")
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) (err error) {
		request.Name, request.AppNamespace, request.Deletions = app.name, app.namespace, strings.TrimSpace(request.Deletions)
		if request.Digest = strings.ToLower(strings.TrimSpace(request.Digest)); request.Digest != "" && !digestPattern.MatchString(request.Digest) {
			return fmt.Errorf("--digest: %q is not the 64 hexadecimal digits of a plan's digest", request.Digest)
		}
		var state *rpc.ApplicationState
		if request.Digest+request.Deletions == "" {
			state, err = rpc.GetApplicationState.Call(ctx, g.conn, app.request())
		} else {
			state, err = rpc.ApproveApplication.Call(ctx, g.conn, &request)
		}
		if err != nil {
			return ownCodes(err)
		}
		lines, err := describeApproval(request, state)
		return cmp.Or(say(g.Out, lines...), err)
	})
}

func describeApproval(request rpc.ApplicationApproveRequest, state *rpc.ApplicationState) (lines []string, err error) {
	if request.Digest+request.Deletions == "" {
		return describeWaiting(request.Name, state)
	}
	if request.Deletions != "" {
		lines = append(lines, fmt.Sprintf("The deletions of app %s are approved", request.Name))
	}
	switch {
	case request.Digest == "":
	case state.Plan == nil:
		lines = append(lines, fmt.Sprintf("Approved. No plan of app %s waits now; the next one with this digest will run", request.Name))
	case state.Plan.Digest != request.Digest:
		err = fmt.Errorf("the approval is recorded, but the plan that waits is another, %s, and goes on waiting", state.Plan.Digest)
	default:
		lines = append(lines, fmt.Sprintf("The plan of app %s is approved", request.Name))
	}
	return lines, err
}

func describeWaiting(app string, state *rpc.ApplicationState) (lines []string, err error) {
	var what, flags []string
	if plan := state.Plan; plan != nil {
		lines = slices.Concat(plan.Reasons, []string{""}, plan.Steps)
		what, flags = []string{"this plan"}, []string{"--digest " + plan.Digest}
	}
	if held := state.Deletions; held != nil {
		for _, item := range held.Items {
			lines = append(lines, "delete "+manifest.Key{Kind: item.Kind, Namespace: item.Namespace, Name: item.Name}.String())
		}
		what, flags = append(what, "these deletions"), append(flags, "--deletions "+held.Digest)
	}
	if what == nil {
		return nil, fmt.Errorf("no plan of app %s waits for approval, and no deletion", app)
	}
	return lines, fmt.Errorf("nothing is approved; to approve %s, add: %s", strings.Join(what, " and "), strings.Join(flags, " "))
}
