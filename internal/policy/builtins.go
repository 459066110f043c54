package policy

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// whyForbidden returns "" for a built-in that policies may call.
func whyForbidden(b *ast.Builtin) string {
	switch {
	case slices.Contains([]string{"net.cidr_expand", "strings.render_template", "graph.reachable_paths"}, b.Name):
		return "its time and memory cannot be limited"
	case b.Nondeterministic, strings.HasPrefix(b.Name, "crypto.x509.parse_and_verify"):
		return "a policy has no network, files, environment, clock or randomness"
	}
	return ""
}

// capabilities also puts the allowed built-ins on a budget. The library has one
// table of them for the process, so this happens once, before any query exists.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.AllowNet = []string{}
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool { return whyForbidden(b) != "" })
	for _, b := range c.Builtins {
		if function := topdown.GetBuiltin(b.Name); function != nil && estimates[b.Name] != nil {
			b.CanSkipBctx = false // the budget travels in the call's context
			topdown.RegisterBuiltinFunc(b.Name, budgeted(function, estimates[b.Name]))
		}
	}
	return c
})

// mostBytes is about the most that one call may make, and allBytes what all calls of one query may.
const (
	mostBytes = 64 << 20
	allBytes  = 1 << 30
	// termBytes is roughly what a value takes beside its text.
	termBytes = 64
)

var errTooLarge = errors.New("it takes too much memory")

// estimate returns the bytes that a call may make of its operands.
type estimate func(operands []*ast.Term) float64

// estimates covers the built-ins whose result can be much larger than what a policy has paid for.
var estimates = map[string]estimate{
	"numbers.range": func(o []*ast.Term) float64 { return math.Abs(number(o[1])-number(o[0])) * termBytes },
	"numbers.range_step": func(o []*ast.Term) float64 {
		return math.Abs(number(o[1])-number(o[0])) / max(number(o[2]), 1) * termBytes
	},
	"bits.lsh":     func(o []*ast.Term) float64 { return number(o[1]) * termBytes },
	"concat":       func(o []*ast.Term) float64 { return weigh(o[1], mostBytes) + length(o[0])*length(o[1]) },
	"array.concat": func(o []*ast.Term) float64 { return (length(o[0]) + length(o[1])) * 16 },
	"replace": func(o []*ast.Term) float64 {
		return length(o[0]) + float64(strings.Count(text(o[0]), text(o[1])))*length(o[2])
	},
	"regex.replace": func(o []*ast.Term) float64 { return (length(o[0]) + 1) * (length(o[2]) + 1) },
	"split": func(o []*ast.Term) float64 {
		return float64(strings.Count(text(o[0]), text(o[1]))) * termBytes
	},
	"strings.replace_n":         func(o []*ast.Term) float64 { return length(o[1]) * max(weigh(o[0], mostBytes)/termBytes, 1) },
	"sprintf":                   whole(1),
	"internal.template_string":  whole(0),
	"array.flatten":             whole(0),
	"json.marshal":              whole(0),
	"json.marshal_with_options": whole(0),
	"yaml.marshal":              whole(0),
	"base64.encode":             whole(0),
	"base64url.encode":          whole(0),
	"base64url.encode_no_pad":   whole(0),
	"hex.encode":                whole(0),
	"urlquery.encode":           whole(0),
}

// whole is for a built-in that spells out one operand.
func whole(operand int) estimate {
	return func(o []*ast.Term) float64 { return weigh(o[operand], mostBytes) }
}

type budgetKey struct{}

func withBudget(ctx context.Context) context.Context {
	return context.WithValue(ctx, budgetKey{}, new(float64))
}

func budgeted(function topdown.BuiltinFunc, cost estimate) topdown.BuiltinFunc {
	return func(call topdown.BuiltinContext, operands []*ast.Term, next func(*ast.Term) error) error {
		spent, ok := call.Context.Value(budgetKey{}).(*float64)
		if !ok {
			return function(call, operands, next)
		}
		bytes := cost(operands)
		// The comparison is so written that an estimate which is no number fails it.
		if *spent += bytes; bytes <= mostBytes && *spent <= allBytes {
			return function(call, operands, next)
		}
		return topdown.Halt{Err: &topdown.Error{Code: topdown.BuiltinErr, Message: errTooLarge.Error(), Location: call.Location}}
	}
}

// weigh returns the bytes of a value with its shared parts spelt out, and stops counting beyond limit.
func weigh(value *ast.Term, limit float64) (bytes float64) {
	ast.WalkTerms(value, func(t *ast.Term) bool {
		bytes += termBytes + float64(len(text(t)))
		return bytes > limit
	})
	return bytes
}

func text(t *ast.Term) string {
	s, _ := t.Value.(ast.String)
	return string(s)
}

func length(t *ast.Term) float64 {
	if collection, ok := t.Value.(interface{ Len() int }); ok {
		return float64(collection.Len())
	}
	return float64(len(text(t)))
}

// number returns 0 for what is none, which the built-in then refuses itself.
func number(t *ast.Term) float64 {
	n, isNumber := t.Value.(ast.Number)
	if f, ok := n.Float64(); ok || !isNumber {
		return f
	}
	return math.Inf(1)
}
