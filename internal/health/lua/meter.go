package lua

import (
	"fmt"
	"reflect"
	"strconv"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// The interpreter cannot limit memory, and the heap's size says nothing about one
// script among all else that Moor does. So a script is rewritten to pay for what
// it is about to make. Nothing is paid back, and the prices are estimates in bytes.
const (
	memoryLimit = 128 << 20

	tablePrice     = 2 << 10
	entryPrice     = 128
	functionPrice  = 256
	coroutinePrice = 128 << 10
)

var errMemory = fmt.Errorf("it asked for more than %d MiB of memory", memoryLimit>>20)

// meter is what a run has left to spend.
type meter struct {
	left float64
	// stop ends the run, so that pcall cannot catch the limit.
	stop func(error)
	// target is the table of the assignment that is under way.
	target *glua.LTable
}

// afford ends the run unless it has this much left.
func (m *meter) afford(l *glua.LState, bytes float64) {
	if bytes > m.left {
		m.stop(errMemory)
		l.RaiseError("%s", errMemory)
	}
}

func (m *meter) pay(l *glua.LState, bytes float64) {
	m.afford(l, bytes)
	if bytes > 0 {
		m.left -= bytes
	}
}

// payForEntry pays for a key of a table, which may be nil. A number past a list's end fills the gap.
func (m *meter) payForEntry(l *glua.LState, table *glua.LTable, key glua.LValue) {
	entries := 1.0
	if index, ok := key.(glua.LNumber); ok && index < glua.LNumber(glua.MaxArrayIndex) {
		if entries = float64(index); table != nil {
			entries -= float64(table.Len())
		}
	}
	m.pay(l, max(entries, 1)*entryPrice)
}

func lengthOf(value glua.LValue) float64 {
	if text, ok := value.(glua.LString); ok {
		return float64(len(text))
	}
	return 16
}

// The functions that a rewritten script calls. Each returns its argument, and has a name that no script can write.
const (
	payBytes   = "(bytes)"
	payText    = "(text)"
	noteTarget = "(target)"
	payKey     = "(key)"
)

// instantiate returns the function that runs compiled code at this meter's expense.
func (m *meter) instantiate(l *glua.LState, code *glua.FunctionProto) glua.LValue {
	l.Push(l.NewFunctionFromProto(code))
	for _, note := range []func(*glua.LState, glua.LValue){
		func(l *glua.LState, bytes glua.LValue) { m.pay(l, float64(glua.LVAsNumber(bytes))) },
		func(l *glua.LState, text glua.LValue) { m.pay(l, lengthOf(text)) },
		func(_ *glua.LState, target glua.LValue) { m.target, _ = target.(*glua.LTable) },
		func(l *glua.LState, key glua.LValue) { m.payForEntry(l, m.target, key); m.target = nil },
	} {
		l.Push(l.NewFunction(func(l *glua.LState) int {
			l.SetTop(1)
			note(l, l.Get(1))
			return 1
		}))
	}
	l.Call(4, 1)
	defer l.Pop(1)
	return l.Get(-1)
}

// metered returns a chunk that takes the meter's functions and returns the rewritten script as a function.
func metered(script []ast.Stmt) []ast.Stmt {
	body := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: script}
	new(rewriter).walk(reflect.ValueOf(body))
	return []ast.Stmt{
		&ast.LocalAssignStmt{Names: []string{payBytes, payText, noteTarget, payKey}, Exprs: []ast.Expr{&ast.Comma3Expr{}}},
		&ast.ReturnStmt{Exprs: []ast.Expr{body}},
	}
}

// rewriter adds payments to a syntax tree.
type rewriter struct {
	// price is that of the tables and functions in the current statement.
	price int
}

// walk visits all nodes, children first. The parser's package has no visitor.
func (r *rewriter) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		r.walk(v.Elem())
	case reflect.Pointer:
		if !v.IsNil() {
			r.walk(v.Elem())
			r.rewrite(v.Interface())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			r.walk(v.Field(i))
		}
	case reflect.Slice:
		if block, ok := v.Interface().([]ast.Stmt); ok {
			v.Set(reflect.ValueOf(meteredBlock(block)))
			return
		}
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	}
}

func meteredBlock(block []ast.Stmt) (rewritten []ast.Stmt) {
	for _, statement := range block {
		var r rewriter
		if r.walk(reflect.ValueOf(statement)); r.price > 0 {
			price := at(statement, &ast.NumberExpr{Value: strconv.Itoa(r.price)})
			rewritten = append(rewritten, at(statement, &ast.FuncCallStmt{Expr: through(payBytes, price)}))
		}
		rewritten = append(rewritten, statement)
	}
	return rewritten
}

func (r *rewriter) rewrite(node any) {
	switch n := node.(type) {
	case *ast.FunctionExpr:
		r.price += functionPrice
	case *ast.TableExpr:
		r.price += tablePrice + entryPrice*len(n.Fields)
	case *ast.Field:
		if n.Key != nil && !is[*ast.StringExpr](n.Key) {
			n.Key = through(payKey, n.Key)
		}
	case *ast.AssignStmt:
		for _, left := range n.Lhs {
			if entry, ok := left.(*ast.AttrGetExpr); ok && !is[*ast.StringExpr](entry.Key) {
				entry.Object, entry.Key = through(noteTarget, entry.Object), through(payKey, entry.Key)
			}
		}
	case *ast.StringConcatOpExpr:
		// A chain of .. is joined at once.
		if n.Lhs = through(payText, n.Lhs); !is[*ast.StringConcatOpExpr](n.Rhs) {
			n.Rhs = through(payText, n.Rhs)
		}
	}
}

func is[T ast.Expr](e ast.Expr) bool {
	_, ok := e.(T)
	return ok
}

// through passes an expression's value through one of the meter's functions.
func through(function string, e ast.Expr) ast.Expr {
	return at(e, &ast.FuncCallExpr{Func: at(e, &ast.IdentExpr{Value: function}), Args: []ast.Expr{e}, AdjustRet: true})
}

// at puts a new node on the line of another.
func at[T ast.PositionHolder](place ast.PositionHolder, node T) T {
	node.SetLine(place.Line())
	node.SetLastLine(place.Line())
	return node
}
