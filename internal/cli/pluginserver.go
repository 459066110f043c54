package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/moorcd/moor/internal/render/plugin"
)

type pluginServerOptions struct {
	configDir, config, socketDir, workDir string
	maxSize                               string
	logLevel, logFormat                   string
	copyTo                                string
	probe                                 bool
}

func newPluginServerCommand(streams Streams) *cobra.Command {
	var o pluginServerOptions
	cmd := &cobra.Command{
		Use:   "plugin-server",
		Short: "Run a config management plugin for Moor, as a sidecar",
		Long: `Serve one ConfigManagementPlugin on a Unix socket, until interrupted.

For each render it unpacks the commit into a new folder, runs the plugin's init and
generate commands there, returns what they print and removes the folder. The commands
get this process's environment and the app's variables, and no credential from Moor.

The defaults are those of argocd-cmp-server, so a sidecar only changes its command.`,
		Example: "  moor plugin-server --config plugin.yaml --plugin-dir ./sockets",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.config, "config", "", "ConfigManagementPlugin file (default: plugin.yaml in --config-dir-path)")
	flags.StringVar(&o.configDir, "config-dir-path", "/home/argocd/cmp-server/config", "folder that holds plugin.yaml")
	flags.StringVar(&o.socketDir, "plugin-dir", "", "folder of sockets, shared with Moor (default: $"+plugin.SocketDirVariable+", or "+plugin.DefaultSocketDir+")")
	flags.StringVar(&o.workDir, "work-dir", "", "folder to unpack commits in (default: $ARGOCD_CMP_WORKDIR, or the temporary folder)")
	flags.StringVar(&o.maxSize, "max-size", resource.NewQuantity(plugin.DefaultMaxBytes, resource.BinarySI).String(), "limit for the files of one commit")
	flags.StringVar(&o.logLevel, "loglevel", "info", "debug, info, warn or error")
	flags.StringVar(&o.logFormat, "logformat", "text", "text or json")
	flags.StringVar(&o.copyTo, "copy-to", "", "only copy this program into a `folder`, for a sidecar whose image lacks it")
	flags.BoolVar(&o.probe, "probe", false, "only check that the plugin is being served, for a startup probe")
	cmd.MarkFlagsMutuallyExclusive("copy-to", "probe")
	cmd.MarkFlagsMutuallyExclusive("config", "config-dir-path")
	return cmd
}

func (o pluginServerOptions) run(ctx context.Context, streams Streams) error {
	if o.copyTo != "" {
		return copyProgram(o.copyTo)
	}
	log, err := o.logger(streams)
	if err != nil {
		return err
	}
	maxSize, err := resource.ParseQuantity(o.maxSize)
	if err != nil || maxSize.Value() <= 0 {
		return fmt.Errorf("--max-size: %q is not a size such as 500Mi", o.maxSize)
	}
	file := cmp.Or(o.config, filepath.Join(o.configDir, "plugin.yaml"))
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%w; name the plugin's file with --config", err)
	}
	config, err := plugin.ParseConfig(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	server := plugin.Server{
		Config:    config,
		SocketDir: cmp.Or(o.socketDir, os.Getenv(plugin.SocketDirVariable), plugin.DefaultSocketDir),
		WorkDir:   cmp.Or(o.workDir, os.Getenv("ARGOCD_CMP_WORKDIR")),
		Environ:   os.Environ(),
		MaxBytes:  maxSize.Value(),
		Log:       log,
	}
	if o.probe {
		return server.Probe(ctx)
	}
	return server.Run(ctx)
}

// copyProgram does the work of cp, which Moor's image does not have.
func copyProgram(folder string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(filepath.Join(folder, "moor"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return fmt.Errorf("--copy-to: %w", err)
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// logger also takes the level trace, which an existing sidecar may pass.
func (o pluginServerOptions) logger(streams Streams) (*slog.Logger, error) {
	level := slog.LevelDebug
	if o.logLevel != "trace" && level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--loglevel: %q is none of debug, info, warn, error", o.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); o.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(streams.Err, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(streams.Err, options)), nil
	}
	return nil, fmt.Errorf("--logformat: %q is neither text nor json", o.logFormat)
}
