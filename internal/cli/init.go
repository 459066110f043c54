package cli

import (
	"cmp"
	_ "embed" // The files of a new project.
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

var (
	//go:embed starter/moor.ts
	starterProgram string
	//go:embed starter/tsconfig.json
	starterConfig string
	//go:embed starter/application.yaml
	starterApplication string
)

func newInitCommand(streams Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a TypeScript project",
		Long: `Start a TypeScript project in DIR, by default the current folder. It writes:

  moor.ts                 a program that returns a Deployment and a Service
  application.yaml        an Application that deploys the folder
  tsconfig.json           strict settings for editors and tsc
  types/moor.d.ts         the SDK's declarations
  types/kubernetes.d.ts   the built-in kinds; 'moor types' replaces them with your cluster's

If one of these files exists, nothing is written. No cluster or download is needed.`,
		Example: "  moor init apps/shop\n  moor render apps/shop",
		Args:    atMostOneFolder,
		RunE:    func(_ *cobra.Command, args []string) error { return runInit(append(args, ".")[0], streams) },
	}
}

func runInit(dir string, streams Streams) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	application, err := applicationFor(dir)
	if err != nil {
		return err
	}
	files := typeFiles(builtInKinds())
	files["moor.ts"], files["tsconfig.json"], files["application.yaml"] = starterProgram, starterConfig, application
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		file := filepath.Join(dir, name)
		if _, err := os.Lstat(file); err == nil {
			return fmt.Errorf("%s exists, so nothing was written", file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	others, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := writeProjectFile(filepath.Join(dir, name), files[name], os.O_EXCL); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(streams.Out, "Wrote", filepath.Join(dir, name))
	}
	if i := slices.IndexFunc(others, func(e fs.DirEntry) bool { return deployable.MatchString(e.Name()) }); i >= 0 {
		_, _ = fmt.Fprintf(streams.Err, "moor: warning: an app that deploys this folder now gets only what moor.ts returns, "+
			"and may prune the objects of files such as %q\n", others[i].Name())
	}
	_, err = fmt.Fprint(streams.Out, `
'moor render' on the folder shows the objects, and 'moor types' adds your cluster's kinds.
To deploy: push the folder, set repoURL in application.yaml and apply that file.
`)
	return err
}

var (
	deployable = regexp.MustCompile(`^[^.].*\.(ya?ml|json|jsonnet)$`)
	notInName  = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)
)

// applicationFor returns an Application that is named after a folder. The name also suits a Service.
func applicationFor(dir string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(readableRoot(dir), dir)
	if err != nil {
		return "", err
	}
	name := notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	name = cmp.Or(strings.Trim(name[:min(len(name), 53)], "-"), "app")
	return strings.NewReplacer("NAME", strconv.Quote(name), "PATH", strconv.Quote(filepath.ToSlash(path))).Replace(starterApplication), nil
}
