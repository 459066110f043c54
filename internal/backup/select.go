package backup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// pattern picks objects. It is written KIND, KIND/NAME or KIND/NAMESPACE/NAME, with globs for the last two parts.
type pattern struct {
	kind            *kind
	namespace, name string
}

func parsePattern(written string) (pattern, error) {
	parts := strings.Split(strings.TrimSpace(written), "/")
	at := slices.IndexFunc(kinds, func(k *kind) bool {
		return strings.EqualFold(parts[0], k.Kind) || strings.EqualFold(parts[0], k.resource)
	})
	if at < 0 || len(parts) > 3 {
		var names []string
		for _, k := range kinds {
			names = append(names, k.Kind)
		}
		return pattern{}, fmt.Errorf("%q is not KIND, KIND/NAME or KIND/NAMESPACE/NAME; the kinds are %s", written, strings.Join(names, ", "))
	}
	p := pattern{kinds[at], "*", "*"}
	if len(parts) > 1 {
		p.name = parts[len(parts)-1]
	}
	if len(parts) > 2 {
		p.namespace = parts[1]
	}
	if _, err := path.Match(p.namespace+"/"+p.name, ""); err != nil {
		return pattern{}, fmt.Errorf("%q: %w", written, err)
	}
	return p, nil
}

func (p pattern) matches(key manifest.Key) bool {
	matches, _ := path.Match(p.namespace+"/"+p.name, key.Namespace+"/"+key.Name) // parsePattern has tried it.
	return matches && p.kind.has(key)
}

// selection is the part of a backup that is to be restored. The zero value is all.
type selection struct{ only, skip []pattern }

// newSelection refuses a pattern that matches nothing: misspelt in skip, it would restore what was to be spared.
func newSelection(only, skip []string, drafts []*draft) (s selection, err error) {
	parse := func(flag string, list []string) (patterns []pattern, err error) {
		for _, written := range list {
			p, err := parsePattern(written)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			if !slices.ContainsFunc(drafts, func(d *draft) bool { return p.matches(d.Key) }) {
				return nil, fmt.Errorf("%s: nothing in the backup matches %q", flag, written)
			}
			patterns = append(patterns, p)
		}
		return patterns, nil
	}
	if s.only, err = parse("--only", only); err == nil {
		s.skip, err = parse("--skip", skip)
	}
	return s, err
}

// has reports whether an object is picked, given its key and that of any object that it goes with.
func (s selection) has(keys ...manifest.Key) bool {
	hits := func(p pattern) bool { return slices.ContainsFunc(keys, p.matches) }
	return (len(s.only) == 0 || slices.ContainsFunc(s.only, hits)) && !slices.ContainsFunc(s.skip, hits)
}
