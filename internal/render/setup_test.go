package render

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/child"
	"github.com/moorcd/moor/internal/source"
)

func TestMain(m *testing.M) {
	switch {
	case slices.Contains(os.Args, ChildCommand):
		if err := child.Serve(renderOrPlay); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case slices.Contains(os.Args, parentCommand):
		playParent()
	default:
		m.Run()
	}
}

// secret stands in the inputs for a value that no error may show.
const secret = "hunter2-s3cr3t"

// files maps paths to their content. Content that starts with "-> " makes a link.
type files map[string]string

func (f files) writeTo(t testing.TB, root string) {
	t.Helper()
	for name, content := range f {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.RemoveAll(file))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(t, os.Symlink(target, file))
		} else {
			must(t, os.WriteFile(file, []byte(content), 0o600))
		}
	}
}

func (f files) with(more files) files {
	all := files{}
	for _, part := range []files{f, more} {
		for name, content := range part {
			all[name] = content
		}
	}
	return all
}

func (f files) tree(t testing.TB) source.Tree {
	t.Helper()
	root := t.TempDir()
	f.writeTo(t, root)
	tree, err := source.Dir(root)
	must(t, err)
	t.Cleanup(func() { must(t, tree.Close()) })
	return tree
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRenderer(t testing.TB) *Renderer {
	r := &Renderer{}
	t.Cleanup(r.Close)
	return r
}

// input returns the Input of an app in the folder app. Spec is more of its source, as YAML.
func input(t testing.TB, tree source.Tree, spec string) Input {
	t.Helper()
	in := Input{
		App:     App{Name: "shop", InstanceName: "team_shop", Namespace: "prod", Project: "retail"},
		Content: Content{Tree: tree, Revision: "0123456789abcdef", RepoURL: "https://me:" + secret + "@git.example/shop"},
		Cluster: Capabilities{KubeVersion: "v1.31.2-gke.1", APIVersions: []string{"example.com/v1", "example.com/v1/Widget"}},
		Slot:    "shop/0",
	}
	in.Source.Path, in.Source.TargetRevision = "app", "main"
	must(t, yaml.UnmarshalStrict([]byte(spec), &in.Source))
	return in
}

// config returns a ConfigMap whose data.v is value, which is YAML.
func config(name, value string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  v: " + value + "\n"
}

// wide returns text as Windows PowerShell saves it.
func wide(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf(text))) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// summary gives "name" or "name=value" for each object, with the value at a path that defaults to data.v.
func summary(result *Result, at ...string) string {
	if len(at) == 0 {
		at = []string{"data", "v"}
	}
	var lines []string
	for _, o := range result.Objects {
		line := o.Name
		if value := manifest.Field(o.Body(), at...); value != nil {
			line += fmt.Sprint("=", value)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

// example is one source and what it renders to.
type example struct {
	files files
	spec  string
	// ref is the repository of the source with ref "v".
	ref     files
	options string
	// remote is what the app can reach. If it is nil the app has no Remote.
	remote world
	// change is the rest of the Input.
	change func(*Input)

	// want is the summary of the value at the dotted path show.
	want, show  string
	origins     string
	tool        string
	unsupported []string
	// err has the parts of the error that is wanted instead, separated by "…".
	err string
}

func runExamples(t *testing.T, examples map[string]example) {
	r := newRenderer(t)
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			in := input(t, e.files.tree(t), e.spec)
			in.Slot, in.KustomizeBuildOptions = name, e.options
			if e.ref != nil {
				in.Refs = map[string]Content{"v": {Tree: e.ref.tree(t)}}
			}
			if e.remote != nil {
				in.Remote, in.ValuesFileSchemes = e.remote.serve(t), []string{"https"}
			}
			if e.change != nil {
				e.change(&in)
			}
			result, err := r.Render(t.Context(), in)
			if e.err != "" {
				wantError(t, err, e.err)
				return
			}
			must(t, err)
			e.check(t, result)
		})
	}
}

func (e example) check(t *testing.T, result *Result) {
	if got := summary(result, strings.FieldsFunc(e.show, func(r rune) bool { return r == '.' })...); got != e.want {
		t.Errorf("got  %q\nwant %q", got, e.want)
	}
	var origins []string
	for _, o := range result.Objects {
		origins = append(origins, o.Origin.String())
	}
	if got := strings.Join(origins, " "); e.origins != "" && got != e.origins {
		t.Errorf("origins are %q, want %q", got, e.origins)
	}
	if e.tool != "" && string(result.Tool) != e.tool {
		t.Errorf("the tool is %q, want %q", result.Tool, e.tool)
	}
	if diff := cmp.Diff(e.unsupported, result.Unsupported); diff != "" {
		t.Errorf("unsupported fields (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	t.Log(err)
	rest := err.Error()
	for part := range strings.SplitSeq(want, "…") {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("the error is %q, want %q", err, want)
			break
		}
	}
	if strings.Contains(err.Error(), secret[:7]) {
		t.Errorf("the error shows a secret: %v", err)
	}
	if strings.Contains(err.Error(), ".moor") {
		t.Errorf("the error shows a made-up name: %v", err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(time.Minute); !holds(); <-ticker.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
