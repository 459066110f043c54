package architecture

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down, as the table in docs/architecture.md does.
// One may import those of its own line and of later ones.
var layers = [][]string{
	{"cmd/moor"},
	{"internal/cli"},
	{"internal/server"},
	{"internal/fleet"},
	{"internal/doctor"},
	{"internal/install"},
	{"internal/backup"},
	{"internal/service"},
	{"internal/controller"},
	{"internal/apply"},
	{"internal/pulumi"},
	{"internal/canary"},
	{"internal/guard"},
	{"internal/notify"},
	{"internal/source", "internal/render", "internal/live", "internal/sops"},
	{"internal/metrics"},
	{"internal/settings", "internal/reach", "internal/credential", "internal/signature"},
	{"internal/rpc", "internal/auth", "internal/access", "internal/link"},
	{"internal/permission", "internal/tunnel", "internal/footprint", "internal/fence", "internal/worker", "internal/version"},
	pure,
	{"internal/manifest", "internal/words"},
	{"web"},
	{"api"},
	{"deploy"},
}

var pure = []string{"internal/plan", "internal/gate", "internal/policy", "internal/diff", "internal/health", "internal/declare", "internal/lint", "internal/rollout"}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return under(pkg, layer...) })
}

func standard(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return !strings.Contains(first, ".") && !under(pkg, "api", "cmd", "deploy", "internal", "release", "test", "web")
}

func TestImportsPointDown(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		if !f.shipped() {
			return
		}
		own := layerOf(f.dir)
		if own < 0 {
			object("is in no layer; give its package a place in the list")
		}
		for pkg := range f.imports {
			if layer := layerOf(pkg); layer >= 0 && layer < own || under(pkg, "test", "release") {
				object("imports %s, which is above it", pkg)
			}
		}
	},
		`internal/manifest/a.go: import "~/internal/diff"`,
		`internal/source/git/a.go: import "~/internal/controller/pipeline"`,
		`internal/settings/a.go: import "~/internal/source/git"`,
		`internal/cli/a.go: import "~/test/sandbox"`,
		`internal/cli/a.go: import "~/release/tree"`,
		`internal/novel/a.go: `)
}

func TestAPIImportsOnlyAPIMachinery(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		for pkg := range f.imports {
			if f.shipped() && under(f.dir, "api") && !standard(pkg) && !under(pkg, "api", "k8s.io/apimachinery") {
				object("imports %s", pkg)
			}
		}
	}, `api/argo/a.go: import "k8s.io/api/core/v1"`, `api/moor/a.go: import "~/internal/manifest"`)
}

var (
	httpConstant = regexp.MustCompile(`^(Method|Status)[A-Z]`)
	clock        = regexp.MustCompile(`^(\.|Now|NowMicro|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer|With(Timeout|Deadline).*)$`)
)

func TestPurePackagesTakeAndReturnValues(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		if !f.shipped() || !under(f.dir, pure...) && !under(f.dir, "internal/manifest", "internal/words", "internal/install/crd", "internal/install/rights") {
			return
		}
		for pkg := range f.imports {
			switch {
			case pkg == "net/url":
			case pkg == "net/http" && !slices.ContainsFunc(f.uses(pkg), func(name string) bool { return !httpConstant.MatchString(name) }):
			case under(pkg, "net", "os", "syscall", "io/ioutil", "log", "math/rand", "crypto/rand", "golang.org/x/net", "golang.org/x/sys",
				"k8s.io/client-go", "sigs.k8s.io/controller-runtime", "k8s.io/utils/clock", "k8s.io/apimachinery/pkg/util/wait"):
				object("imports %s", pkg)
			}
		}
		for _, pkg := range []string{"time", "context", "k8s.io/apimachinery/pkg/apis/meta/v1"} {
			for _, name := range f.uses(pkg) {
				// A user's jq expression, Lua script or Rego rule must be stopped somehow.
				limit := slices.Contains([]string{"internal/diff/ignore.go", "internal/health/lua/run.go", "internal/policy/run.go"}, f.name) && strings.HasPrefix(name, "WithTimeout")
				if clock.MatchString(name) && !limit {
					object("reads the clock through %s.%s", pkg, name)
				}
			}
		}
	},
		`internal/plan/a.go: import "os/exec"`,
		`internal/gate/a.go: import "k8s.io/client-go/rest"`,
		`internal/diff/a.go: import "net/http"; var _, _ = http.MethodGet, http.Get`,
		`internal/health/a.go: import clock "time"; var _ = clock.Now()`,
		`internal/health/a.go: import . "time"`,
		`internal/gate/a.go: import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"; var _ = metav1.Now()`,
		`internal/diff/a.go: import "context"; var _ = context.WithTimeout`,
		`internal/health/lua/run.go: import "time"; var _ = time.Now`,
		`internal/diff/ignore.go: import "time"; var _ = time.Since`)
}

var (
	unwanted = regexp.MustCompile(`(?m)(^|\s)(k8s\.io/kubernetes|github\.com/argoproj/(argo-cd|gitops-engine))(/|\s|$)`)
	replace  = regexp.MustCompile(`(?m)^\s*replace\b`)
)

func TestTheModuleStandsAlone(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		for pkg := range f.imports {
			if unwanted.MatchString(pkg) {
				object("imports %s", pkg)
			}
		}
		if f.name == "go.mod" && unwanted.MatchString(f.text) {
			object("requires %s", strings.TrimSpace(unwanted.FindString(f.text)))
		}
		if f.name == "go.mod" && replace.MatchString(f.text) {
			object("has a replace directive, which go install refuses")
		}
	},
		`internal/diff/a.go: import "k8s.io/kubernetes/pkg/apis/core"`,
		`test/e2e/a_test.go: import "github.com/argoproj/argo-cd/v3/common"`,
		`go.mod: require github.com/argoproj/gitops-engine v0.7.0`,
		`go.mod: replace a => ../a`)
}

func TestPackagesAreNamedForTheirJob(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		for _, name := range append(strings.Split(f.dir, "/"), f.syntax.Name.Name) {
			if slices.Contains([]string{"util", "utils", "common", "helper", "helpers"}, name) {
				object("is in a package called %s", name)
			}
		}
	}, `internal/util/git/a.go: `, `internal/render/common/a.go: `, `test/helpers/a_test.go: `)
}
