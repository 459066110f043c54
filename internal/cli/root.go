// Package cli is the command line: a file for each single command, and a package for each group of commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/account"
	"github.com/moorcd/moor/internal/cli/agent"
	"github.com/moorcd/moor/internal/cli/app"
	"github.com/moorcd/moor/internal/cli/appset"
	"github.com/moorcd/moor/internal/cli/cert"
	"github.com/moorcd/moor/internal/cli/cluster"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/cli/gpg"
	"github.com/moorcd/moor/internal/cli/notify"
	"github.com/moorcd/moor/internal/cli/proj"
	"github.com/moorcd/moor/internal/cli/rbac"
	"github.com/moorcd/moor/internal/cli/recovery"
	"github.com/moorcd/moor/internal/cli/repo"
	"github.com/moorcd/moor/internal/cli/stack"
	"github.com/moorcd/moor/internal/service"
)

// Streams are where a command reads and writes.
type Streams = command.Streams

// Main runs the command that args name and returns the exit code.
func Main(args []string, streams Streams) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	client := &command.Client{Streams: streams}
	defer func() { _ = client.Close() }()
	root := newRoot(client)
	refuseServers(root, runtime.GOOS)
	root.SetArgs(command.Reorder(args))
	var exit command.Exit
	switch err := root.ExecuteContext(ctx); {
	case errors.As(err, &exit):
		if exit.Err != nil {
			_, _ = fmt.Fprintln(streams.Err, "moor:", err)
		}
		return exit.Code
	case errors.Is(err, errDifferences):
		return 2
	case err != nil:
		_, _ = fmt.Fprintln(streams.Err, "moor:", err)
		if errors.As(err, &service.Refusal{}) {
			return 3
		}
		return 1
	}
	return 0
}

// errDifferences ends a command that has worked, and has printed the differences that it found.
var errDifferences = errors.New("there are differences")

func newRoot(client *command.Client) *cobra.Command {
	streams := client.Streams
	root := &cobra.Command{
		Use:           "moor",
		Short:         "Keep Kubernetes clusters equal to what Git says",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		newRunCommand(streams),
		newActionCommand(streams),
		agent.Command(client),
		app.Command(client),
		newApplyCommand(streams),
		newBackupCommand(streams),
		newRestoreCommand(streams),
		newContextCommand(client),
		newDoctorCommand(streams),
		newHealthCommand(streams),
		newInitCommand(streams),
		newInstallCommand(streams),
		newLintCommand(streams),
		newMigrateCommand(streams),
		notify.Command(client),
		newPlanCommand(streams),
		newPolicyCommand(streams),
		appset.Command(client),
		proj.Command(client),
		rbac.Command(streams),
		recovery.Command(client),
		newRenderCommand(streams),
		newSettingsCommand(client),
		stack.Command(client),
		newTypesCommand(streams),
		newUninstallCommand(streams),
		newUpgradeCommand(streams),
		newVersionCommand(client),
		cert.Command(client),
		cluster.Command(client),
		gpg.Command(client),
		repo.Command(client),
		repo.CredsCommand(client),
		newPluginServerCommand(streams),
		newRenderChildCommand(),
		newStackRunnerCommand(streams),
		newReferenceCommand(),
	)
	root.AddCommand(account.Commands(client)...)
	return root
}
