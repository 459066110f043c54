package architecture

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// Together these rules leave one way to write to a destination: apply.Writer.Run, with a gate.Permit.

const (
	controller = "internal/controller/application"
	control    = "internal/controller/control"
	sets       = "internal/controller/applicationset"
)

func TestOnlyTheControllersOwnFilesHoldAClient(t *testing.T) {
	const rest = "k8s.io/client-go/rest"
	clients := []string{
		"k8s.io/client-go", "k8s.io/cli-runtime", "k8s.io/kubectl", "k8s.io/apiextensions-apiserver/pkg/client", "sigs.k8s.io/controller-runtime",
		"sigs.k8s.io/cli-utils/pkg/apply", "helm.sh/helm/v4/pkg/action", "helm.sh/helm/v4/pkg/kube",
	}
	harmless := []string{
		"k8s.io/client-go/util", "k8s.io/client-go/tools/cache", "k8s.io/client-go/tools/clientcmd", "k8s.io/client-go/kubernetes/scheme",
		"k8s.io/client-go/pkg/apis",
	}
	granted := map[string][]string{
		"internal/live/conn.go":         {rest},
		"internal/live/cluster.go":      {"k8s.io/client-go/discovery"},
		"internal/live/catalog.go":      {"k8s.io/client-go/discovery"},
		"internal/controller/leases.go": {"k8s.io/client-go/kubernetes/typed/coordination"},
		controller + "/store.go":        {rest},
		control + "/plane.go":           {rest},
		control + "/events.go":          {rest},
		control + "/setup.go":           {rest},
		control + "/store.go":           {rest},
		control + "/watched.go":         {rest},
		// It reads the workloads of a rival controller.
		"internal/controller/workloads.go": {rest},
		// They build the transport that live's connections use.
		"internal/live/login/login.go":   {rest},
		"internal/live/login/session.go": {rest},
		// It keeps the anchor and the hold.
		"internal/guard/store.go": {"k8s.io/client-go/kubernetes/typed/coordination", "k8s.io/client-go/kubernetes/typed/core"},
		// It reads and restores Moor's own kinds, Secrets and ConfigMaps, under the login of its user.
		"internal/backup/store.go": {rest},
		// An agent changes the image of its own Deployment.
		"internal/fleet/upgrade/deployment.go": {rest},
		// It reads for the checks.
		"internal/doctor/facts.go": {rest},
		// It installs Moor itself, under the login of its user.
		"internal/install/cluster.go": {"k8s.io/client-go/discovery", "k8s.io/client-go/dynamic"},
		// It finds Moor's pod for --port-forward, under the login of its user.
		"internal/cli/command/forward.go": {rest, "k8s.io/client-go/kubernetes/typed/core"},
		// It asks who the user is.
		"internal/service/local.go": {"k8s.io/client-go/kubernetes/typed/authentication"},
		// moor cluster add sets up an account in the cluster that it adds, under the login of its user.
		"internal/cli/cluster/target.go": {"k8s.io/client-go/dynamic"},
	}
	connects := func(name string) bool {
		return !slices.Contains([]string{"Config", "CopyConfig", "InClusterConfig", "NoWarnings"}, name)
	}
	holds(t, func(f *file, object func(string, ...any)) {
		for pkg := range f.imports {
			switch {
			case !f.shipped() || !under(pkg, clients...) || under(pkg, harmless...) || under(pkg, granted[f.name]...):
			case pkg != rest || slices.ContainsFunc(f.uses(rest), connects):
				object("makes a client with %s; a write must be a step of a plan", pkg)
			}
		}
	},
		`internal/controller/pipeline/a.go: import "k8s.io/client-go/dynamic"`,
		`internal/cli/a.go: import "sigs.k8s.io/controller-runtime/pkg/client"`,
		`internal/render/helm/a.go: import "helm.sh/helm/v4/pkg/action"`,
		`internal/controller/leases.go: import "k8s.io/client-go/kubernetes"`,
		`internal/server/a.go: import "k8s.io/client-go/rest"; var _ = rest.HTTPClientFor`)
}

// call returns the method that a node calls, and what it is called on.
func call(n ast.Node) (method string, receiver ast.Expr, args []ast.Expr) {
	if c, ok := n.(*ast.CallExpr); ok {
		if selector, ok := c.Fun.(*ast.SelectorExpr); ok {
			return selector.Sel.Name, selector.X, c.Args
		}
	}
	return "", nil, nil
}

func TestTheControllerWritesOnlyItsOwnResources(t *testing.T) {
	// own says which file may write which resources, as its code names them.
	own := map[string][]string{
		controller + "/store.go": {`"applications"`},
		sets + "/store.go":       {`"applications"`, `"applicationsets"`, `"applicationstates"`},
		control + "/projects.go": {`"appprojects"`},
		control + "/release.go":  {`"appprojects"`},
		control + "/policies.go": {`"policies"`},
		control + "/states.go":   {"states"},
		control + "/events.go":   {`"events"`},
		// It writes one annotation.
		"internal/controller/notification/store.go": {`"applications"`},
		// Its stores are fixed to the control plane's own kinds.
		control + "/store.go": {"s.resource"},
	}
	holds(t, func(f *file, object func(string, ...any)) {
		if !f.shipped() || !under(f.dir, "internal/controller") {
			return
		}
		// A request names its resource in the chain of calls that begins with its verb.
		vouched := map[ast.Node]bool{}
		f.walk(func(_ string, n ast.Node) {
			method, receiver, args := call(n)
			if method == "Resource" && len(args) == 1 && slices.Contains(own[f.name], types.ExprString(args[0])) {
				for ; receiver != nil; _, receiver, _ = call(receiver) {
					vouched[receiver] = true
				}
			}
			writes := len(args) == 0 && slices.Contains([]string{"Post", "Put", "Delete"}, method) || len(args) == 1 && (method == "Patch" || method == "Verb")
			if writes && !vouched[n] {
				object("writes with %s; only the listed files may, and only Moor's own resources", method)
			}
		})
	},
		controller+`/deletion.go: func f() { r.c.store.argo.Delete().Resource("applications").Do(ctx) }`,
		controller+`/store.go: func f() { s.core.Post().Namespace(n).Resource("secrets").Do(ctx) }`,
		controller+`/store.go: func f() { s.core.Verb("PUT").AbsPath(path).Do(ctx) }`)
}

func TestOnlyApplyHoldsAConnectionThatWrites(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		if !f.shipped() || f.dir == "internal/apply" {
			return
		}
		for _, name := range f.uses("internal/live") {
			if name == "Dial" || name == "Conn" || name == "." {
				object("uses live.%s", name)
			}
		}
		f.walk(func(function string, n ast.Node) {
			if c, ok := n.(*ast.CallExpr); ok && f.dir == "internal/live" && types.ExprString(c.Fun) == "Dial" && function != "dialReadOnly" {
				object("calls Dial in %s; the view must use dialReadOnly", function)
			}
		})
	},
		`internal/controller/pipeline/a.go: import "~/internal/live"; var _ = live.Dial`,
		`internal/cli/a.go: import l "~/internal/live"; func f(c *l.Conn) { c.Send(ctx, r) }`,
		`internal/live/a.go: func Connect() { Dial(config) }`)
}

func TestApplySendsOnlyWhatTheGatePermits(t *testing.T) {
	holds(t, func(f *file, object func(string, ...any)) {
		if !f.shipped() || f.dir != "internal/apply" && f.dir != "internal/gate" {
			return
		}
		inApply := f.dir == "internal/apply"
		f.walk(func(function string, n ast.Node) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if inApply && n.Name.IsExported() && function != "New" && !slices.ContainsFunc(n.Type.Params.List, func(p *ast.Field) bool { return types.ExprString(p.Type) == "gate.Permit" }) {
					object("exports %s, which takes no gate.Permit", function)
				}
			case *ast.SelectorExpr:
				if inApply && n.Sel.Name == "Send" && function != "run" {
					object("sends in %s, not in the function that runs a step", function)
				}
			case *ast.TypeSpec:
				if s, ok := n.Type.(*ast.StructType); ok && (n.Name.Name == "Permit" || n.Name.Name == "Writer") &&
					slices.ContainsFunc(s.Fields.List, func(p *ast.Field) bool {
						return len(p.Names) == 0 || slices.ContainsFunc(p.Names, (*ast.Ident).IsExported)
					}) {
					object("lets other packages at the fields of %s", n.Name.Name)
				}
			case *ast.CompositeLit:
				if n.Type != nil && strings.HasSuffix(types.ExprString(n.Type), "Permit") && len(n.Elts) > 0 && function != "Permit" {
					object("makes a Permit in %s, not from a Decision", function)
				}
			}
		})
	},
		`internal/apply/a.go: func (w *Writer) Force(step *plan.Step) {}`,
		`internal/apply/a.go: func New() { conn.Send(ctx, r) }`,
		`internal/apply/a.go: type Writer struct{ *live.Conn }`,
		`internal/gate/a.go: type Permit struct{ List []*plan.Step }`,
		`internal/gate/a.go: func Anything(s []*plan.Step) Permit { return Permit{s} }`)
}
