package tool

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/moorcd/moor/internal/render/wire"
)

// IsGlob reports whether a user's path is a pattern.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// Glob returns the names of the given type that match a pattern, in which **
// stands for any number of folders. Within a folder they are in lexical order,
// and come before those of the folders that ** finds below it.
//
// It lists only the folders that the pattern can reach, so that no other
// folder joins what the render depends on.
func (f Files) Glob(pattern string, want wire.Type) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a valid pattern", f.Describe(pattern))
	}
	g := globber{files: f, want: want}
	err := g.match(".", strings.Split(pattern, "/"))
	return g.matches, err
}

type globber struct {
	files   Files
	want    wire.Type
	matches []string
}

func (g *globber) match(name string, steps []string) error {
	if len(steps) == 0 {
		found, err := g.files.Has(name, g.want)
		if found && !slices.Contains(g.matches, name) {
			g.matches = append(g.matches, name)
		}
		return err
	}
	step, rest := steps[0], steps[1:]
	if !strings.ContainsAny(step, `*?[{\`) {
		return g.match(path.Join(name, step), rest)
	}
	if isFolder, err := g.files.Has(name, wire.Folder); !isFolder {
		return err
	}
	entries, err := g.files.ReadDir(name)
	if err != nil {
		return err
	}
	if step == "**" {
		return g.matchBelow(name, entries, rest)
	}
	for _, entry := range entries {
		if !doublestar.MatchUnvalidated(step, entry.Name) {
			continue
		}
		if err := g.match(path.Join(name, entry.Name), rest); err != nil {
			return err
		}
	}
	return nil
}

// matchBelow does not follow links, which could lead round in a circle.
func (g *globber) matchBelow(name string, entries []wire.Entry, rest []string) error {
	if len(rest) == 0 {
		rest = []string{"*"}
	}
	if err := g.match(name, rest); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Type != wire.Folder {
			continue
		}
		if err := g.match(path.Join(name, entry.Name), append([]string{"**"}, rest...)); err != nil {
			return err
		}
	}
	return nil
}
