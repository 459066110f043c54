// Package app holds the commands under moor app. They have Argo CD's flags, tables and exit codes, and work only through the API.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// Command returns moor app.
func Command(client *command.Client) *cobra.Command {
	g := &group{Streams: client.Streams, conn: client, client: client}
	cmd := command.Group("app", "Work with Applications",
		g.create(), g.list(), g.get(), g.set(), g.unset(), g.addSource(), g.removeSource(), g.patch(), g.delete(),
		g.diff(), g.plan(), g.sync(), g.wait(), g.terminate(), g.history(), g.rollback(),
		client.BindNamespace(g.canary()), client.BindNamespace(g.promote()), client.BindNamespace(g.skip()), client.BindNamespace(g.abort()),
		g.manifests(), g.tree(), g.resources(), g.logs(), g.events(), g.why(),
		client.BindEitherNamespace(g.actions()), client.BindNamespace(g.approve()), client.BindNamespace(g.pause()), client.BindNamespace(g.resume()),
	)
	cmd.Long = `Work with Applications, through a server or with only a kubeconfig.

An app is NAME or NAMESPACE/NAME. With only a kubeconfig, a sync, a refresh and a deletion are still
carried out by the controller, moor run, and wait for it.`
	cmd.PersistentFlags().StringVarP(&g.appNamespace, "app-namespace", "N", "", "namespace of the Application (default: the control namespace)")
	keepErrorsPlain(cmd)
	return client.Bind(cmd)
}

// group is what the commands share.
type group struct {
	command.Streams
	conn         rpc.Conn
	client       *command.Client
	appNamespace string
}

// ref names an app. With no namespace it is in the control namespace.
type ref struct{ namespace, name string }

func (r ref) String() string { return strings.TrimPrefix(r.namespace+"/"+r.name, "/") }

func (r ref) query() *rpc.ApplicationQuery {
	return &rpc.ApplicationQuery{Name: r.name, AppNamespace: r.namespace}
}

func (r ref) request() *rpc.ApplicationRef {
	return &rpc.ApplicationRef{Name: r.name, AppNamespace: r.namespace}
}

func parseRef(argument, namespace string) (ref, error) {
	r := ref{namespace, strings.TrimSpace(argument)}
	before, after, qualified := strings.Cut(r.name, "/")
	if qualified {
		r = ref{before, after}
	}
	if r.name == "" || r.name == "." || r.name == ".." || strings.ContainsAny(r.name, "/ \t\n") || qualified && r.namespace == "" {
		return r, fmt.Errorf("%q is neither NAME nor NAMESPACE/NAME of an app", argument)
	}
	return r, nil
}

// onApp makes a command one whose first argument is an app. Unless it says otherwise, that is its only one.
func (g *group) onApp(cmd *cobra.Command, run func(ctx context.Context, app ref, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = arguments(1, 1)
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return g.completeApps(cmd, args, typed)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		app, err := parseRef(args[0], g.appNamespace)
		if err != nil {
			return err
		}
		return run(cmd.Context(), app, args[1:])
	}
	return cmd
}

func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s; see '%s --help'", cmd.UseLine(), cmd.CommandPath())
		}
		return nil
	}
}

// exitRefused is the code for what the gate does not let through, as in moor plan.
const exitRefused = 3

// ownCodes gives an error the exit code of the commands that are Moor's own: 3 for a refusal, and else 1.
func ownCodes(err error) error {
	var exit command.Exit
	switch {
	case !errors.As(err, &exit):
		return err
	case rpc.CodeOf(err) == rpc.FailedPrecondition:
		return command.Exit{Code: exitRefused, Err: err}
	}
	return command.Exit{Code: 1, Err: err}
}

// keepErrorsPlain keeps the errors of all commands, which may quote a cluster or a repository, from steering the terminal.
func keepErrorsPlain(cmd *cobra.Command) {
	for _, below := range cmd.Commands() {
		keepErrorsPlain(below)
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err, exit := run(cmd, args), command.Exit{Code: 1}
		if err == nil || errors.As(err, &exit) && exit.Err == nil {
			return err
		}
		return command.Exit{Code: exit.Code, Err: errors.New(strings.Join(plainLines(err.Error()), "\n  "))}
	}
}

func plainLines(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := range lines {
		lines[i] = words.Plain(lines[i])
	}
	return lines
}

// say writes lines, each of which may hold others' text.
func say(w io.Writer, lines ...string) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(words.Plain(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// note tells a person something that is no part of the output.
func (g *group) note(format string, args ...any) { _ = say(g.Err, fmt.Sprintf(format, args...)) }

// refuseLocal declares Argo CD's flags for local files, so that a script which has them learns what to use instead.
func refuseLocal(cmd *cobra.Command, instead string) (check func() error) {
	flags := cmd.Flags()
	flags.String("local", "", "")
	flags.String("local-repo-root", "", "")
	flags.StringArray("local-include", nil, "")
	flags.Bool("server-side-generate", false, "")
	for _, name := range []string{"local", "local-repo-root", "local-include", "server-side-generate"} {
		flags.Lookup(name).Hidden = true
	}
	return func() error {
		if flags.Changed("local") {
			return fmt.Errorf("--local is not supported; in a clone of the repository, '%s' reads the working tree", instead)
		}
		return nil
	}
}
