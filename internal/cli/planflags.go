package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/service"
)

const defaultControlNamespace = "argocd"

// planFlags are what plan and apply have in common.
type planFlags struct {
	kubeconfig, namespace, pluginDir string
	files, policies                  []string
	revision, color                  string
	prune, remote, requests          bool
}

func (f *planFlags) add(cmd *cobra.Command) {
	f.addSources(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.policies, "policy", nil, "Rego file or folder that binds beside the cluster's Policies; may be repeated")
	flags.BoolVar(&f.prune, "prune", false, "delete what Git has dropped, or with --prune=false leave it (default: as the app's automatic sync would)")
	flags.BoolVar(&f.requests, "requests", false, "show the method, path and body of each API call")
	flags.StringVar(&f.color, "color", "auto", "auto, always or never; auto colours a terminal unless NO_COLOR is set")
}

// addSources adds the flags that say which apps are meant, and where they are read.
func (f *planFlags) addSources(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "control namespace (default: argocd, or the Application's own if argocd does not serve that)")
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "file or folder with Applications or ApplicationSets, or - for standard input; may be repeated")
	flags.StringVar(&f.revision, "revision", "", "read this revision in place of the working tree; it is fetched unless the clone has it")
	flags.BoolVar(&f.remote, "remote", false, "use no clone: fetch every source, as the controller does")
	flags.StringVar(&f.pluginDir, "plugin-dir", cmp.Or(os.Getenv("ARGOCD_PLUGINSOCKFILEPATH"), plugin.DefaultSocketDir), "folder of the plugins' sockets")
}

func (f *planFlags) textOptions(streams Streams) (report.TextOptions, error) {
	color, known := map[string]bool{
		"always": true, "never": false, "auto": command.IsTerminal(streams.Out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}[strings.ToLower(strings.TrimSpace(f.color))]
	if !known {
		return report.TextOptions{}, fmt.Errorf("--color: %q is none of auto, always, never", f.color)
	}
	return report.TextOptions{Color: color, Requests: f.requests}, nil
}

// notBlank refuses a flag whose value is an unset variable of a script: to go on without it would plan something else.
func notBlank(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// request reads the files that the flags name.
func (f *planFlags) request(cmd *cobra.Command, streams Streams) (service.PlanRequest, error) {
	request := service.PlanRequest{Input: &service.Input{}, Revision: strings.TrimSpace(f.revision), Dirs: []string{"."}}
	if err := notBlank(cmd, "revision", "namespace"); err != nil {
		return request, err
	}
	if cmd.Flags().Changed("prune") {
		request.Prune = &f.prune
	}
	modules, err := readRego(f.policies)
	if err != nil {
		return request, fmt.Errorf("--policy: %w", err)
	}
	if len(modules) > 0 {
		request.Policies = policy.Compile(modules)
	}
	for _, name := range f.files {
		objects, dir, err := readManifests(name, streams)
		if err == nil {
			err = request.Input.Add(objects...)
		}
		if err != nil {
			return request, err
		}
		if !slices.Contains(request.Dirs, dir) {
			request.Dirs = append(request.Dirs, dir)
		}
	}
	if f.remote {
		request.Dirs = nil
	}
	return request, nil
}

// readManifests returns the objects of a file, of standard input, or of the files in a folder, and the folder that they are in.
func readManifests(name string, streams Streams) (objects []*manifest.Object, dir string, err error) {
	if name == "-" {
		data, err := io.ReadAll(streams.In)
		if err == nil {
			objects, err = manifest.Decode(service.StandardInput, data)
		}
		return objects, ".", err
	}
	files, decode, dir := []string{name}, manifest.Decode, filepath.Dir(name)
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		entries, err := os.ReadDir(name)
		if err != nil {
			return nil, "", err
		}
		files, decode, dir = nil, manifest.DecodeIfManifest, name
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(name, entry.Name()))
			}
		}
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, "", err
		}
		found, err := decode(file, data)
		if err != nil {
			return nil, "", err
		}
		objects = append(objects, found...)
	}
	return objects, dir, nil
}

func (f *planFlags) nothingToPlan(advice string) error {
	if len(f.files) > 0 {
		return fmt.Errorf("there is no Application or ApplicationSet in %s", strings.Join(f.files, ", "))
	}
	return errors.New(advice)
}

// open starts a session. home is the namespace that the apps name, if any.
func (f *planFlags) open(ctx context.Context, request *service.PlanRequest, home string, streams Streams) (*service.Session, error) {
	options := service.Options{
		Namespace: cmp.Or(f.namespace, defaultControlNamespace), PluginDir: f.pluginDir, Given: request.Input.Given, Sets: request.NeedsSets(),
	}
	for _, namespace := range []string{options.Namespace, cmp.Or(home, options.Namespace)} {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace", namespace)
		}
	}
	// What fails is in the plan.
	command.SilenceKlog()
	var err error
	if options.Config, err = command.RESTConfig(f.kubeconfig); err != nil {
		return nil, err
	}
	session, err := service.Open(ctx, options)
	if err != nil || f.namespace != "" || home == "" || session.Plane.Apps.Covers(home) {
		return session, err
	}
	if err := session.Close(); err != nil {
		return nil, err
	}
	options.Namespace = home
	_, _ = fmt.Fprintf(streams.Err, "Note: the control namespace is taken to be %s, the Application's own; name another with --namespace\n", home)
	return service.Open(ctx, options)
}

// withPlan makes a plan, and uses it while its session lasts.
func (f *planFlags) withPlan(ctx context.Context, request service.PlanRequest, home string, streams Streams, use func(context.Context, *service.Plan) error) error {
	session, err := f.open(ctx, &request, home, streams)
	if err != nil {
		return err
	}
	defer session.Close()
	request.User = sync.OnceValue(func() string { return service.WhoAmI(ctx, session.Plane) })
	p, err := session.Plan(ctx, request)
	if err != nil {
		return err
	}
	for _, note := range p.Notes {
		_, _ = fmt.Fprintln(streams.Err, "Note:", plainLine(note))
	}
	return use(ctx, p)
}
