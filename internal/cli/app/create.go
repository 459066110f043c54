package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	kjson "sigs.k8s.io/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

type createOptions struct {
	spec                        *edits
	file, name, sourceName      string
	labels, annotations         []string
	upsert, validate, finalizer bool
}

func (g *group) create() *cobra.Command {
	var o createOptions
	cmd := &cobra.Command{
		Use:   "create [NAME] [-f FILE]",
		Short: "Create an app from flags, or the apps of a file",
		Long: `Create an app from flags, or the apps of a file. Flags also apply to the apps of a file.

To create an app that exists and is the same changes nothing. One that differs needs --upsert.`,
		Example: `  moor app create shop --repo https://git.example.com/shop.git --path deploy \
    --dest-server https://kubernetes.default.svc --dest-namespace shop --sync-policy automated
  moor app create -f shop.yaml --upsert`,
		Args:              arguments(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			apps, err := g.toCreate(cmd.Context(), &o, cmp.Or(args...))
			for i := 0; err == nil && i < len(apps); i++ {
				err = g.createOne(cmd.Context(), &o, apps[i])
			}
			return err
		},
	}
	flags := cmd.Flags()
	o.spec = specFlags(flags, g.reader(cmd))
	flags.StringVarP(&o.file, "file", "f", "", "file or URL with Applications, or - for standard input")
	flags.StringVar(&o.name, "name", "", "name of the app, in place of that in the file")
	flags.StringVar(&o.sourceName, "source-name", "", "name of the app's source")
	flags.StringArrayVarP(&o.labels, "label", "l", nil, "label of the app, as `name=value`; may be repeated")
	flags.StringArrayVar(&o.annotations, "annotations", nil, "annotation of the app, as `name=value`; may be repeated")
	flags.BoolVar(&o.upsert, "upsert", false, "change the app if it exists and differs")
	flags.BoolVar(&o.finalizer, "set-finalizer", false, "have the app's objects deleted when the Application is, also by kubectl")
	bindValidate(cmd, &o.validate)
	return cmd
}

func bindValidate(cmd *cobra.Command, validate *bool) {
	cmd.Flags().BoolVar(validate, "validate", true, "check that the source renders")
}

// toCreate reads and checks all apps before the first is created.
func (g *group) toCreate(ctx context.Context, o *createOptions, argument string) ([]*argo.Application, error) {
	if argument != "" && o.name != "" && argument != o.name {
		return nil, fmt.Errorf("the app is named both %q and, by --name, %q", argument, o.name)
	}
	apps, named := []*argo.Application{{}}, ref{namespace: g.appNamespace}
	var err error
	if name := cmp.Or(argument, o.name); name != "" {
		named, err = parseRef(name, g.appNamespace)
	} else if o.file == "" {
		err = errors.New("name the app, or give a file with -f")
	}
	if err == nil && o.file != "" {
		apps, err = g.readApps(ctx, o.file)
	}
	if err != nil {
		return nil, err
	}
	if named.name != "" && len(apps) > 1 {
		return nil, fmt.Errorf("%s holds %d apps, which cannot all be named %s", o.file, len(apps), named.name)
	}
	for _, app := range apps {
		if o.name == "" && named.name != "" && app.Name != "" && app.Name != named.name {
			return nil, fmt.Errorf("the app in %s is %s, not %s; to rename it, use --name", o.file, app.Name, named.name)
		}
		app.Name, app.Namespace = cmp.Or(named.name, app.Name), cmp.Or(named.namespace, app.Namespace)
		if err := o.complete(app); err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
	}
	return apps, nil
}

func (o *createOptions) complete(app *argo.Application) (err error) {
	if len(app.Spec.Sources) > 1 && slices.ContainsFunc(o.spec.given(), func(e edit) bool { return e.ofSource }) {
		return errors.New("it has several sources, so no flag can be about its source; create it, and then use: moor app set --source-position")
	}
	if err := o.spec.applyTo(app, sourcePick{}); err != nil {
		return err
	}
	if app.Spec.Source != nil {
		app.Spec.Source.Name = cmp.Or(o.sourceName, app.Spec.Source.Name)
	}
	if app.Labels, err = withPairs(app.Labels, o.labels); err != nil {
		return fmt.Errorf("--label: %w", err)
	}
	if app.Annotations, err = withPairs(app.Annotations, o.annotations); err != nil {
		return fmt.Errorf("--annotations: %w", err)
	}
	if o.finalizer {
		put(&app.Finalizers, argo.ResourcesFinalizerName, itself)
	}
	return nil
}

func (g *group) readApps(ctx context.Context, file string) (apps []*argo.Application, err error) {
	data, err := g.readFile(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("--file: %w", err)
	}
	if file == "-" {
		file = "standard input"
	}
	objects, err := manifest.Decode(file, data)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GroupKind() != manifest.ApplicationKind {
			return nil, fmt.Errorf("%s: %s is no Application", object.Origin, object.Key)
		}
		app := &argo.Application{}
		unknown, err := kjson.UnmarshalStrict(object.JSON, app, kjson.DisallowUnknownFields)
		if err != nil {
			return nil, fmt.Errorf("%s: app %s: %w", object.Origin, object.Name, err)
		}
		for _, field := range unknown {
			g.note("Warning: %s: app %s: %v is left out", object.Origin, object.Name, field)
		}
		apps = append(apps, app)
	}
	if len(apps) == 0 {
		return nil, fmt.Errorf("%s holds no Application", file)
	}
	return apps, nil
}

func (g *group) createOne(ctx context.Context, o *createOptions, app *argo.Application) error {
	before, err := rpc.GetApplication.Call(ctx, g.conn, refOf(app).query())
	if code := rpc.CodeOf(err); err != nil && code != rpc.NotFound && code != rpc.PermissionDenied {
		return err
	}
	after, err := rpc.CreateApplication.Call(ctx, g.conn, &rpc.ApplicationCreateRequest{Application: app, Upsert: o.upsert, Validate: &o.validate})
	if err != nil {
		return err
	}
	outcome := "created"
	if before != nil {
		asWritten := func(app *argo.Application) []any { return []any{app.Spec, app.Labels, app.Annotations, app.Finalizers} }
		if outcome = "unchanged"; o.upsert && !equality.Semantic.DeepEqual(asWritten(before), asWritten(after)) {
			outcome = "updated"
		}
	}
	return say(g.Out, fmt.Sprintf("application '%s' %s", after.Name, outcome))
}

const (
	// maxFile is the limit on the body of a call.
	maxFile      = 16 << 20
	downloadTime = time.Minute
)

func (g *group) reader(cmd *cobra.Command) reader {
	// A change may be made again, and standard input can be read only once.
	known := map[string][]byte{}
	return func(name string) (data []byte, err error) {
		if known[name] == nil {
			known[name], err = g.readFile(cmd.Context(), name)
		}
		return known[name], err
	}
}

// readFile reads a file, an http(s) URL, or for "-" standard input.
func (g *group) readFile(ctx context.Context, name string) ([]byte, error) {
	from := g.In
	if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, name, nil)
		if err != nil {
			return nil, errors.New("it is not a valid URL")
		}
		response, err := (&http.Client{Timeout: downloadTime}).Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if from = response.Body; response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
		}
	} else if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	data, err := io.ReadAll(io.LimitReader(from, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	return data, err
}
