package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// policy is files that were compiled together.
type policy struct {
	name string
	// err is why the policy denies everything.
	err      error
	compiler *ast.Compiler
	// onPlan are evaluated once, onObject for each object that is written.
	onPlan, onObject []*rule
	// unread are warnings about what looks like a rule and is never evaluated.
	unread []string
}

// rule is one definition of deny, warn or require_approval. Each is evaluated
// alone, so that rules on the plan and on objects can share a name and a package.
type rule struct {
	level Level
	// name and place are for messages.
	name, place string
	definition  *ast.Rule
	// query binds answer.
	query ast.Body
	// exception, if set, holds for the objects that are let off.
	exception ast.Body
	// steps and context say whether the rule reads input.steps, and the plan's other fields.
	steps, context bool
}

const answer = ast.Var("__answer__")

var (
	ruleName = regexp.MustCompile(`^(deny|violation|warn|require_approval)(?:_(\w+))?$`)
	levels   = map[string]Level{"deny": Deny, "violation": Deny, "warn": Warn, "require_approval": Approve}
)

func (p *policy) prepare(modules []Module) (err error) {
	if p.compiler, err = compile(modules, false); err != nil {
		return err
	}
	if err := p.findRules(); err != nil {
		return err
	}
	if len(p.onPlan)+len(p.onObject) > 0 {
		return nil
	}
	if len(modules) == 0 {
		return errors.New("there are only tests, and no rule named deny, warn or require_approval")
	}
	return fmt.Errorf("%s: there is no rule named deny, warn or require_approval", modules[0].File)
}

func (p *policy) findRules() error {
	used := map[*ast.Rule]bool{}
	for _, definition := range definitions(p.compiler) {
		parts := ruleName.FindStringSubmatch(nameOf(definition))
		if parts == nil || len(definition.Head.Args) > 0 {
			continue
		}
		r := &rule{level: levels[parts[1]], name: parts[0], place: at(definition.Location), definition: definition}
		reads := newReads(p.compiler, used)
		var evaluated []*ast.Rule
		r.query, evaluated = p.query(definition)
		if len(evaluated) > 1 && slices.ContainsFunc(slices.Concat(p.onPlan, p.onObject), func(other *rule) bool { return other.query.Equal(r.query) }) {
			continue
		}
		reads.follow(evaluated)
		onObject, err := reads.onObject()
		if err != nil {
			return err
		}
		if onObject {
			// As in conftest, a rule named exception lists the rules that an object is let off.
			path := definition.Module.Package.Path.Append(ast.StringTerm("exception"))
			if exceptions := p.compiler.GetRulesExact(path); len(exceptions) > 0 {
				reads.follow(exceptions)
				r.exception = ast.NewBody(ast.Equality.Expr(ast.NewTerm(path.Append(ast.VarTerm("i")).Append(ast.VarTerm("j"))), ast.StringTerm(parts[2])))
			}
			p.onObject = append(p.onObject, r)
		} else {
			p.onPlan = append(p.onPlan, r)
		}
		r.steps, r.context = reads.first(isSteps) != nil || reads.whole(), reads.first(isContext) != nil
		if folded := reads.named("stringData"); folded != nil && reads.named("data") == nil {
			p.unread = append(p.unread, at(folded.where)+": input.stringData is never set: Moor moves its keys to input.data")
		}
	}
	p.noteUnread(used)
	return nil
}

// query returns what binds a definition's answer, and the definitions that this evaluates.
func (p *policy) query(definition *ast.Rule) (ast.Body, []*ast.Rule) {
	head := definition.Head
	path := definition.Module.Package.Path.Append(ast.StringTerm(nameOf(definition)))
	all := p.compiler.GetRulesWithPrefix(path)
	// With else, or a default that says something, a definition has no meaning alone.
	if slices.ContainsFunc(all, func(r *ast.Rule) bool {
		return r.Else != nil || r.Default && !r.Head.Value.Equal(ast.BooleanTerm(false))
	}) {
		return binding(nil, ast.NewTerm(path)), all
	}
	value := head.Value
	switch ref := head.Ref(); {
	case head.RuleKind() == ast.MultiValue:
		value = head.Key
	case len(ref) > 1 && value.Equal(ast.BooleanTerm(true)):
		// "deny[msg] if" makes an object with the messages as its keys.
		value = ref[len(ref)-1]
	}
	return binding(definition.Body, value), []*ast.Rule{definition}
}

// binding returns a compiled body that goes on to bind answer.
func binding(body ast.Body, value *ast.Term) ast.Body {
	body = slices.Clone(body)
	body.Append(ast.Equality.Expr(ast.NewTerm(answer), value))
	return body
}

// noteUnread finds the files that no rule uses, and the sets and booleans beside the rules that look like misspelt ones.
func (p *policy) noteUnread(used map[*ast.Rule]bool) {
	const hint = "; Moor reads the rules named deny, warn and require_approval"
	for file, module := range p.compiler.Modules {
		if !slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool { return used[r] || isTestName(nameOf(r)) }) {
			p.unread = append(p.unread, file+": nothing in this file is used"+hint)
		}
		if !slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool { return ruleName.MatchString(nameOf(r)) }) {
			continue
		}
		for _, r := range module.Rules {
			verdict := r.Head.RuleKind() == ast.MultiValue || len(r.Head.Args) == 0 && r.Head.Value.Equal(ast.BooleanTerm(true))
			if !used[r] && !isTestName(nameOf(r)) && (verdict || ruleName.MatchString(nameOf(r))) {
				p.unread = append(p.unread, fmt.Sprintf("%s: %s is never used%s", at(r.Location), nameOf(r), hint))
			}
		}
	}
}
