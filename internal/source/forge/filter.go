package forge

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
)

// pattern matches everything if it is not set.
type pattern struct{ *regexp.Regexp }

func (p pattern) matches(text string) bool { return p.Regexp == nil || p.MatchString(text) }

// compiler collects what is wrong with filters.
type compiler struct {
	index  int
	faults []error
}

func (c *compiler) pattern(field string, text *string) pattern {
	if text == nil {
		return pattern{}
	}
	compiled, err := regexp.Compile(*text)
	if err != nil {
		c.faults = append(c.faults, fmt.Errorf("filters[%d].%s: %w", c.index, field, err))
	}
	return pattern{compiled}
}

// paths gives "" for the repository's root.
func (c *compiler) paths(field string, paths []string) []string {
	return each(paths, func(name string) string {
		if slices.Contains(strings.Split(name, "/"), "..") {
			c.faults = append(c.faults, fmt.Errorf("filters[%d].%s: %q must not hold \"..\"", c.index, field, name))
		}
		return path.Clean("/" + name)[1:]
	})
}

type pullFilter struct{ branch, target, title pattern }

type pullFilters []pullFilter

func compilePullFilters(filters []argo.PullRequestGeneratorFilter) (compiled pullFilters, err error) {
	var c compiler
	for i, f := range filters {
		c.index = i
		compiled = append(compiled, pullFilter{
			c.pattern("branchMatch", f.BranchMatch), c.pattern("targetBranchMatch", f.TargetBranchMatch), c.pattern("titleMatch", f.TitleMatch),
		})
	}
	return compiled, errors.Join(c.faults...)
}

func (filters pullFilters) keep(p PullRequest) bool {
	return len(filters) == 0 || slices.ContainsFunc(filters, func(f pullFilter) bool {
		return f.branch.matches(p.Branch) && f.target.matches(p.TargetBranch) && f.title.matches(p.Title)
	})
}

type repositoryFilter struct {
	name, label, branch pattern
	present, absent     []string
}

// repositoryFilters are of two sorts, as in Argo CD: those with a condition on a branch or a
// path, and the rest. A branch must pass one of each sort, if there is one of that sort.
type repositoryFilters struct{ ofRepository, ofBranch []repositoryFilter }

func compileRepositoryFilters(filters []argo.SCMProviderGeneratorFilter) (compiled repositoryFilters, err error) {
	var c compiler
	for i, f := range filters {
		c.index = i
		filter := repositoryFilter{
			c.pattern("repositoryMatch", f.RepositoryMatch), c.pattern("labelMatch", f.LabelMatch), c.pattern("branchMatch", f.BranchMatch),
			c.paths("pathsExist", f.PathsExist), c.paths("pathsDoNotExist", f.PathsDoNotExist),
		}
		switch {
		case f.BranchMatch != nil || f.PathsExist != nil || f.PathsDoNotExist != nil:
			compiled.ofBranch = append(compiled.ofBranch, filter)
		case f.RepositoryMatch != nil || f.LabelMatch != nil:
			compiled.ofRepository = append(compiled.ofRepository, filter)
		}
	}
	return compiled, errors.Join(c.faults...)
}

func (f repositoryFilter) admits(r Repository) bool {
	return f.name.matches(r.Name) && (f.label.Regexp == nil || slices.ContainsFunc(r.Labels, f.label.matches))
}

// mayKeep reports whether a repository's name and labels leave any branch a chance.
func (filters repositoryFilters) mayKeep(r Repository) bool {
	passes := func(sort []repositoryFilter) bool {
		return len(sort) == 0 || slices.ContainsFunc(sort, func(f repositoryFilter) bool { return f.admits(r) })
	}
	return passes(filters.ofRepository) && passes(filters.ofBranch)
}

// keep judges a branch of a repository that has passed mayKeep.
func (filters repositoryFilters) keep(r Repository, has func(path string) (bool, error)) (bool, error) {
	for _, f := range filters.ofBranch {
		if !f.admits(r) || !f.branch.matches(r.Branch) {
			continue
		}
		if keep, err := f.findsPaths(has); keep || err != nil {
			return keep, err
		}
	}
	return len(filters.ofBranch) == 0, nil
}

func (f repositoryFilter) findsPaths(has func(path string) (bool, error)) (bool, error) {
	for i, name := range slices.Concat(f.present, f.absent) {
		found := true
		if name != "" {
			var err error
			if found, err = has(name); err != nil {
				return false, fmt.Errorf("look for %s: %w", name, err)
			}
		}
		if wanted := i < len(f.present); found != wanted {
			return false, nil
		}
	}
	return true, nil
}
