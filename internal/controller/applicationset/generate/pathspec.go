package generate

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// pathspec is a pattern as Git reads it. It names a file or a folder with all that is in it, or it has
// wildcards, which match slashes too.
type pathspec struct {
	literal, start string
	wild           *regexp.Regexp
}

// wildcard matches an escaped character, a class, a run of stars, a question mark or any other character.
var wildcard = regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|\*+|.`)

func parsePathspec(pattern string) (pathspec, error) {
	literal := path.Clean(pattern)
	switch {
	case strings.HasPrefix(pattern, ":"):
		return pathspec{}, errors.New("a pattern cannot start with a colon; use exclude, or turn on the new globbing")
	case !fs.ValidPath(literal):
		return pathspec{}, errOutside
	case literal == ".":
		return pathspec{wild: regexp.MustCompile("")}, nil
	case strings.HasSuffix(pattern, "/"), strings.HasSuffix(pattern, "/."), strings.HasSuffix(pattern, "/.."):
		literal += "/"
	}
	wild, err := regexp.Compile(`(?s)^` + wildcard.ReplaceAllStringFunc(literal, wildcardToRegexp) + `$`)
	if err != nil {
		return pathspec{}, path.ErrBadPattern
	}
	return pathspec{literal, literalStart(literal), wild}, nil
}

func wildcardToRegexp(token string) string {
	switch {
	case token[0] == '*':
		return ".*"
	case token == "?":
		return "."
	case strings.HasPrefix(token, "[!"):
		return "[^" + token[2:]
	case token[0] == '[':
		// One that is not closed fails to compile.
		return token
	}
	return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
}

func (p pathspec) matches(name string) bool {
	return name == p.literal || strings.HasPrefix(name, strings.TrimSuffix(p.literal, "/")+"/") || p.wild.MatchString(name)
}
