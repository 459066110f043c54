package template

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"
	"text/template/parse"
)

// A Go template cannot be interrupted, and a stack overflow ends the process. So each parsed template gets
// calls of these probes added to it, which count its work. Authors cannot call them: they are defined after parsing.
const (
	probeLoop    = "_loop"
	probeDepth   = "_depth"
	probeSeen    = "_seen"
	probeMade    = "_made"
	probePrinted = "_printed"
)

const (
	maxActions   = 10_000
	maxArguments = 1000
	// stepsPerNode is the cost of evaluating one node of a template.
	stepsPerNode = 8
)

var errRecursion = fmt.Errorf("templates call each other more than %d deep", maxDepth)

func (l *Language) parseGo(text string) (program, error) {
	if strings.Count(text, "{{") > maxActions {
		return nil, fmt.Errorf("the template has more than %d actions", maxActions)
	}
	// A template keeps its own copy of the functions that it is given.
	named := gotemplate.FuncMap{}
	for name, function := range l.functions {
		if strings.Contains(text, name) {
			named[name] = function
		}
	}
	parsed, err := gotemplate.New("").Funcs(named).Parse(text)
	if err != nil {
		return nil, readable(err)
	}
	for _, defined := range parsed.Templates() {
		p := prober{tree: defined.Tree}
		if p.loop(defined.Root, 0); p.err != nil {
			return nil, p.err
		}
	}
	depth := 0
	parsed.Funcs(gotemplate.FuncMap{
		probeLoop: func(nodes int) (string, error) { return "", l.meter.spend(nodes * stepsPerNode) },
		probeDepth: func(change int) (string, error) {
			if depth += change; depth > maxDepth {
				return "", limitError{errRecursion}
			}
			return "", nil
		},
		probeSeen:    func(v any) (any, error) { _, err := l.meter.weigh(v); return v, err },
		probeMade:    func(v any) (any, error) { return v, l.meter.hold(v) },
		probePrinted: func(author int, v any) any { l.out.next = new(intent(author)); return v },
	})
	return func(row Row, missingKey string) error {
		depth = 0
		return readable(parsed.Option(missingKey).Execute(l.out, row))
	}, nil
}

var (
	errorPrefix = regexp.MustCompile(`^template: :(\d+)(?::\d+)?: (?:executing "[^"]*" )?`)
	errorProbe  = regexp.MustCompile(` \| _(?:seen|made|printed \d)|at <_(?:seen|made|printed \d)>: `)
)

// readable takes the probes, and the template's empty name, out of an error.
func readable(err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit.error
	}
	return errors.New(errorProbe.ReplaceAllString(errorPrefix.ReplaceAllString(err.Error(), "line $1: "), ""))
}

// prober adds the probes to one tree.
type prober struct {
	tree  *parse.Tree
	nodes int
	err   error
}

// loop probes a list that may run many times.
func (p *prober) loop(list *parse.ListNode, depth int) {
	before := p.nodes
	p.list(list, depth)
	list.Nodes = slices.Insert(list.Nodes, 0, p.action(list.Pos, probeLoop, 1+p.nodes-before))
}

func (p *prober) list(list *parse.ListNode, depth int) {
	if list == nil || p.tooDeep(depth) {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		p.nodes++
		switch n := node.(type) {
		case *parse.ActionNode:
			p.printed(n.Pipe, depth)
		case *parse.IfNode:
			p.branch(&n.BranchNode, p.list, depth)
		case *parse.WithNode:
			p.branch(&n.BranchNode, p.list, depth)
		case *parse.RangeNode:
			p.branch(&n.BranchNode, p.loop, depth)
		case *parse.TemplateNode:
			p.pipe(n.Pipe, depth)
			nodes = append(nodes, p.action(n.Pos, probeDepth, 1), n)
			node = p.action(n.Pos, probeDepth, -1)
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

func (p *prober) branch(n *parse.BranchNode, body func(*parse.ListNode, int), depth int) {
	p.pipe(n.Pipe, depth)
	body(n.List, depth+1)
	p.list(n.ElseList, depth+1)
}

// printed probes the pipeline of an action, and marks what it prints as a value.
func (p *prober) printed(pipe *parse.PipeNode, depth int) {
	source := pipe.String()
	_, quoted := pipe.Cmds[0].Args[0].(*parse.StringNode)
	literal := quoted && len(pipe.Cmds) == 1
	p.pipe(pipe, depth)
	if len(pipe.Decl) > 0 || literal {
		return
	}
	var author intent
	if strings.Contains(source, "{{") {
		author |= writesBraces
	}
	if strings.Contains(source, "nindent") || strings.Contains(source, `\n`) || strings.Contains(source, "\n") {
		author |= writesLines
	}
	pipe.Cmds = append(pipe.Cmds, p.command(pipe.Pos, probePrinted, int(author)))
}

func (p *prober) pipe(pipe *parse.PipeNode, depth int) {
	if pipe == nil || p.tooDeep(depth) {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range pipe.Cmds {
		if len(command.Args) > maxArguments {
			p.err = fmt.Errorf("a function is given more than %d arguments", maxArguments)
		}
		p.nodes += 1 + len(command.Args)
		for _, argument := range command.Args {
			if chain, ok := argument.(*parse.ChainNode); ok {
				argument = chain.Node
			}
			if inner, ok := argument.(*parse.PipeNode); ok {
				p.pipe(inner, depth+1)
			}
		}
		probe := probeSeen
		if called := i > 0 || len(command.Args) > 1; called && !passesOn(command.Args[0]) {
			probe = probeMade
		}
		commands = append(commands, command, p.command(command.Pos, probe))
	}
	pipe.Cmds = commands
}

// passesOn reports whether a function's result is made of its arguments, and so takes little new memory.
func passesOn(function parse.Node) bool {
	name, ok := function.(*parse.IdentifierNode)
	return ok && slices.Contains([]string{"and", "or", "index", "get", "dig", "default", "coalesce", "ternary", "first", "last", "set", "unset"}, name.Ident)
}

func (p *prober) tooDeep(depth int) bool {
	if depth > maxDepth {
		p.err = fmt.Errorf("the template is nested more than %d deep", maxDepth)
	}
	return p.err != nil
}

func (p *prober) command(at parse.Pos, probe string, arguments ...int) *parse.CommandNode {
	command := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(probe).SetTree(p.tree).SetPos(at)}}
	for _, n := range arguments {
		command.Args = append(command.Args, &parse.NumberNode{NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)})
	}
	return command
}

func (p *prober) action(at parse.Pos, probe string, argument int) parse.Node {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{p.command(at, probe, argument)}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipe}
}
