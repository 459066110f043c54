package notify

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"
)

// The library bounds an expression's size and memory, but cannot be interrupted. So calls of these are added to it:
// one to the body of each loop, and one to the list of a function whose work grows with its square.
const (
	probeLoop  = "_loop"
	probeShort = "_short"
	maxShort   = 5000
)

type prober struct{}

// Visit implements ast.Visitor.
func (prober) Visit(node *ast.Node) {
	through := func(probe string, value ast.Node) ast.Node {
		return &ast.CallNode{Callee: &ast.IdentifierNode{Value: probe}, Arguments: []ast.Node{value}}
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		n.Node = through(probeLoop, n.Node)
	case *ast.BuiltinNode:
		if n.Name == "uniq" && len(n.Arguments) == 1 {
			n.Arguments[0] = through(probeShort, n.Arguments[0])
		}
	}
}

func compile(source string) (*vm.Program, error) {
	program, err := expr.Compile(source, expr.Patch(prober{}))
	return program, firstLine(err)
}

// run ends with an error when ctx does. It adds to variables.
func run(ctx context.Context, program *vm.Program, variables map[string]any) (any, error) {
	variables[probeLoop] = func(value any) (any, error) { return value, context.Cause(ctx) }
	variables[probeShort] = func(value any) (any, error) {
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.Len() > maxShort {
			return nil, fmt.Errorf("uniq takes at most %d items", maxShort)
		}
		return value, nil
	}
	value, err := expr.Run(program, variables)
	return value, firstLine(err)
}

// firstLine drops the excerpt of the source from the library's errors.
func firstLine(err error) error {
	if err == nil {
		return nil
	}
	first, _, _ := strings.Cut(err.Error(), "\n |")
	return errors.New(first)
}
