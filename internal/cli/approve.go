package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/service"
)

var digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

func newApproveCommand(streams Streams, o *appOptions) *cobra.Command {
	var digest string
	cmd := &cobra.Command{
		Use:   "approve NAME --digest DIGEST",
		Short: "Approve a plan that a policy holds",
		Long: `Approve one plan of an app, once. A plan that differs in any way needs another approval.

Without --digest it shows the plan that waits, and approves nothing. The digest that moor plan
prints may be approved before the controller has made that plan.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if digest = strings.ToLower(strings.TrimSpace(digest)); digest != "" && !digestPattern.MatchString(digest) {
				return fmt.Errorf("--digest: %q is not the 64 hexadecimal digits of a plan's digest", digest)
			}
			plane, app, err := o.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			approval := &moor.Approval{Digest: digest, By: service.WhoAmI(cmd.Context(), plane), At: metav1.Now()}
			if approval.By == "" && digest != "" {
				return errors.New("an approval records who gave it, and the cluster does not say who you are")
			}
			var waiting *moor.PlanHold
			err = plane.ChangeState(cmd.Context(), app, func(spec *moor.ApplicationStateSpec) {
				if waiting = spec.PlanHold; digest != "" {
					spec.Approval = approval
				}
			})
			if err != nil {
				return err
			}
			outcome, err := describeApproval(app.Name, digest, waiting)
			if _, failure := fmt.Fprint(streams.Out, outcome); err == nil {
				return failure
			}
			return err
		},
	}
	cmd.Flags().StringVar(&digest, "digest", "", "digest of the plan, from moor plan or from the app's operation")
	return cmd
}

func describeApproval(app, digest string, waiting *moor.PlanHold) (string, error) {
	switch {
	case digest == "" && waiting == nil:
		return "", fmt.Errorf("no plan of app %s waits for approval", app)
	case digest == "":
		var text strings.Builder
		for _, line := range append(append(waiting.Reasons, ""), waiting.Steps...) {
			text.WriteString(plainLine(line) + "\n")
		}
		return text.String(), fmt.Errorf("nothing is approved; to approve this plan, add: --digest %s", plainLine(waiting.Digest))
	case waiting == nil:
		return fmt.Sprintf("Approved. No plan of app %s waits now; the next one with this digest will run\n", app), nil
	case waiting.Digest != digest:
		return "", fmt.Errorf("the approval is recorded, but the plan that waits is another, %s, and goes on waiting", plainLine(waiting.Digest))
	}
	return fmt.Sprintf("The plan of app %s is approved\n", app), nil
}
