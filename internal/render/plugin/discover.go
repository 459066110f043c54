package plugin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/moorcd/moor/internal/source"
)

// maxVerdicts bounds the answers of a discovery command that are remembered.
const maxVerdicts = 1 << 14

// accepts applies the plugin's discovery rule. A plugin with none serves only the apps that name it.
func (p *Plugin) accepts(ctx context.Context, q Query) (bool, error) {
	var pattern string
	switch rule := p.announced; {
	case rule.FileName != "":
		// A fileName knows neither ** nor braces.
		pattern = strings.NewReplacer("**", "*", "{", `\{`, "}", `\}`).Replace(rule.FileName)
	case rule.Glob != "":
		pattern = rule.Glob
	case rule.FindCommand:
		return p.ask(ctx, q)
	default:
		return q.Name != "", nil
	}
	found, err := matches(q.Tree, q.Dir, pattern)
	if err != nil {
		return false, fmt.Errorf("plugin %s: discover %s: %w", p.Name, pattern, err)
	}
	return found, nil
}

// matches reports whether anything matches a pattern that starts from dir.
func matches(tree source.Tree, dir, pattern string) (bool, error) {
	pattern = path.Join(quoteGlob(dir), strings.TrimLeft(pattern, "/"))
	if !fs.ValidPath(pattern) {
		return false, nil
	}
	errFound := errors.New("found")
	err := doublestar.GlobWalk(globTree{tree}, pattern, func(string, fs.DirEntry) error { return errFound },
		doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// globTree lists a file as absent, so that a pattern which expects a folder there just misses.
type globTree struct{ source.Tree }

func (t globTree) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := t.Stat(name); err == nil && !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	return t.Tree.ReadDir(name)
}

func quoteGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}

// ask has the sidecar run its discovery command, unless it has for the same files and variables.
func (p *Plugin) ask(ctx context.Context, q Query) (bool, error) {
	content, err := q.Tree.ID(".")
	if err != nil {
		return false, err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", content, q.Dir, q.Env))
	if accepted, known := p.verdicts.get(key); known {
		return accepted, nil
	}
	output, err := p.run(ctx, discoverPath, Job{Tree: q.Tree, Dir: q.Dir, Reads: []string{}, Env: q.Env, Limits: q.Limits})
	if err != nil {
		return false, err
	}
	accepted := strings.TrimSuffix(string(output), "\n") != ""
	p.verdicts.put(key, accepted)
	return accepted, nil
}

type verdicts struct {
	mu    sync.Mutex
	byKey map[[sha256.Size]byte]bool
}

func (v *verdicts) get(key [sha256.Size]byte) (accepted, known bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	accepted, known = v.byKey[key]
	return accepted, known
}

func (v *verdicts) put(key [sha256.Size]byte, accepted bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byKey == nil || len(v.byKey) >= maxVerdicts {
		v.byKey = map[[sha256.Size]byte]bool{}
	}
	v.byKey[key] = accepted
}
