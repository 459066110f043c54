package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/gobwas/glob"
)

// regexpTime stops an expression that backtracks without end.
const regexpTime = time.Second

// Namespaces is a list of globs and of regular expressions between slashes. The zero value matches nothing.
type Namespaces []func(string) bool

// Match reports whether any pattern matches a namespace.
func (n Namespaces) Match(namespace string) bool {
	return slices.ContainsFunc(n, func(match func(string) bool) bool { return match(namespace) })
}

// ParseNamespaces returns the patterns that can be read, and what is wrong with the first that cannot.
func ParseNamespaces(patterns []string) (n Namespaces, first error) {
	for _, pattern := range patterns {
		if match, err := namespacePattern(pattern); err == nil {
			n = append(n, match)
		} else if first == nil {
			first = fmt.Errorf("the pattern %q cannot be read: %w", pattern, err)
		}
	}
	return n, first
}

func namespacePattern(pattern string) (func(string) bool, error) {
	if len(pattern) < 2 || !strings.HasPrefix(pattern, "/") || !strings.HasSuffix(pattern, "/") {
		compiled, err := glob.Compile(pattern)
		if err != nil {
			return nil, err
		}
		return compiled.Match, nil
	}
	// Go's own expressions have no look-ahead, which is how Argo CD's users leave a namespace out.
	compiled, err := regexp2.Compile(pattern[1 : len(pattern)-1])
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = regexpTime
	return func(namespace string) bool {
		found, err := compiled.MatchString(namespace)
		return found && err == nil
	}, nil
}

func namespaceList(value string) (Namespaces, error) {
	patterns, _ := list(value)
	return ParseNamespaces(patterns)
}
