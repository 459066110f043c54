// Package policy judges plans by users' Rego rules. It fails closed: a policy
// that does not compile, errs or takes too long denies.
package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moorcd/moor/internal/plan"
)

// Module is one file of Rego.
type Module struct {
	// Policy groups the files that are compiled together, and names them in messages.
	Policy string
	File   string
	Source string
}

// Level is what a finding asks for.
type Level string

// The levels, in the spelling of their rules.
const (
	Deny    Level = "deny"
	Approve Level = "require_approval"
	Warn    Level = "warn"
)

// Finding is one message of one policy.
type Finding struct {
	Level           Level
	Policy, Message string
	// Step is nil if the finding is about the whole plan.
	Step *plan.Step
	// Failed says that the policy denies because it could not be evaluated.
	Failed bool
}

// Set is compiled policies, which cannot see each other's rules. It is safe for concurrent use. A nil Set has none.
type Set struct{ policies []*policy }

// Compile prepares policies, leaving out their tests. One that does not compile is kept, and denies every plan.
func Compile(modules []Module) *Set {
	files := map[string][]Module{}
	for _, m := range modules {
		files[m.Policy] = append(files[m.Policy], m)
	}
	set := &Set{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p := &policy{name: name}
		p.err = safely(func() error { return p.prepare(slices.DeleteFunc(files[name], Module.isTest)) })
		set.policies = append(set.policies, p)
	}
	return set
}

// Join returns the policies of all sets, without compiling any again.
func Join(sets ...*Set) *Set {
	joined := &Set{}
	for _, s := range sets {
		if s != nil {
			joined.policies = append(joined.policies, s.policies...)
		}
	}
	return joined
}

// Empty reports whether there is no policy, so that a caller need not prepare an Input.
func (s *Set) Empty() bool { return s == nil || len(s.policies) == 0 }

// Err says which policies do not compile, with file and line.
func (s *Set) Err() error {
	if s == nil {
		return nil
	}
	var errs []error
	for _, p := range s.policies {
		if p.err != nil {
			errs = append(errs, fmt.Errorf("policy %s: %w", p.name, p.err))
		}
	}
	return errors.Join(errs...)
}

// Evaluate returns what the policies say of a plan: denials first, then by step, policy and message.
// It does so even for a plan that writes nothing. If ctx ends, the policies that are left deny.
func (s *Set) Evaluate(ctx context.Context, in Input) []Finding {
	if s.Empty() {
		return nil
	}
	docs := newDocuments(in)
	var findings []Finding
	for _, p := range s.policies {
		findings = append(findings, p.evaluate(ctx, docs)...)
	}
	for i := range findings {
		findings[i].Message = shorten(docs.redact(findings[i].Message))
	}
	place := map[*plan.Step]int{}
	for i, w := range docs.writes {
		place[w.step] = i + 1
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(place[a.Step], place[b.Step]),
			cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

// longestMessage keeps a rule that quotes its whole input out of an app's status.
const longestMessage = 2000

func shorten(message string) string {
	if len(message) <= longestMessage {
		return message
	}
	return fmt.Sprintf("%.*s...", longestMessage, message)
}

// safely turns a panic of the library into an error, so that a policy cannot end the process.
func safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Rego library failed: %v", cause)
		}
	}()
	return work()
}
