// Package plugin runs config management plugins. Plugins is Moor's side, and
// Server the sidecar's; they speak HTTP over a Unix socket.
//
// A plugin gets the files of one commit and the variables of Env, and nothing else from Moor.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/source"
)

const (
	// DefaultSocketDir is where Argo CD's sidecars keep their sockets.
	DefaultSocketDir = "/home/argocd/cmp-server/plugins"
	// SocketDirVariable is the environment variable with which Argo CD names another folder.
	SocketDirVariable = "ARGOCD_PLUGINSOCKFILEPATH"

	socketSuffix = ".sock"
	// parallelRuns bounds the copies of a repository that one sidecar holds at once.
	parallelRuns = 4
)

// ErrUnavailable is wrapped by the error for a sidecar that is missing or does
// not answer. It says nothing about the source, so it must not be cached.
var ErrUnavailable = errors.New("not available")

// Limits bound one run by FileBytes, OutputBytes and Time. Zero means the default of a render.
type Limits = wire.Limits

// Plugins are the sidecars whose sockets are in one folder. It is safe for
// concurrent use. A nil Plugins, or a folder that does not exist, has none.
type Plugins struct {
	SocketDir string

	mu    sync.Mutex
	known map[string]*Plugin
}

// Plugin is one sidecar, from its start to its end.
type Plugin struct {
	// Name is what an app calls it: NAME, or NAME-VERSION if it has a version.
	Name string
	// ID changes when the sidecar restarts, after which its programs may be others.
	ID string

	socket     string
	socketInfo fs.FileInfo
	announced  announcement
	runs       chan struct{}
	verdicts   verdicts
}

// Query asks for the plugin of a source.
type Query struct {
	// Name is the source's plugin.name. If it is empty, the plugins' discovery rules decide.
	Name string
	Tree source.Tree
	// Dir is the source's folder in Tree.
	Dir string
	// Env and Limits are for a discovery command. Env comes from the function Env.
	Env    []string
	Limits Limits
}

// Job is one source to generate manifests from.
type Job struct {
	Tree source.Tree
	// Dir is the source's folder in Tree. The commands run there, with all of Tree around them.
	Dir string
	// Reads are the files and folders of Tree that the plugin reads beside Dir. If it is nil, they are not known.
	Reads []string
	// Env comes from the function Env.
	Env    []string
	Limits Limits
}

// Find returns the named plugin, or else the first by name whose discovery rule
// accepts the folder. It returns nil only if no name was given and every plugin
// is known to decline: a sidecar that cannot be asked is an error, because
// another tool would render the folder differently and have objects pruned.
//
// A sidecar announces its rule once. Repeated calls then cost a folder listing
// and a look at the tree, and a discovery command runs once for a commit.
func (p *Plugins) Find(ctx context.Context, q Query) (*Plugin, error) {
	sockets, err := p.sockets()
	if err != nil {
		return nil, fmt.Errorf("plugins are %w: %w", ErrUnavailable, err)
	}
	names := slices.Sorted(maps.Keys(sockets))
	if q.Name != "" {
		if sockets[q.Name] == nil {
			return nil, missing(q.Name, names)
		}
		names = []string{q.Name}
	}
	for _, name := range names {
		plugin, err := p.meet(ctx, name, sockets[name])
		if err != nil {
			return nil, err
		}
		accepted, err := plugin.accepts(ctx, q)
		switch {
		case err != nil:
			return nil, err
		case accepted && plugin.announced.Refusal != "":
			return nil, fmt.Errorf("plugin %s: %s", name, plugin.announced.Refusal)
		case accepted:
			return plugin, nil
		case q.Name != "":
			return nil, fmt.Errorf("plugin %s: its discover rule does not accept the folder %q", name, q.Dir)
		}
	}
	return nil, nil
}

func missing(name string, present []string) error {
	if len(present) == 0 {
		return fmt.Errorf("plugin %q is %w: no sidecar runs moor plugin-server", name, ErrUnavailable)
	}
	return fmt.Errorf("plugin %q is %w: the sidecars offer %s", name, ErrUnavailable, strings.Join(present, ", "))
}

// sockets returns the sockets in the folder, by their plugins' names.
func (p *Plugins) sockets() (map[string]fs.FileInfo, error) {
	if p == nil || p.SocketDir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(p.SocketDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	sockets := map[string]fs.FileInfo{}
	for _, entry := range entries {
		if name, is := strings.CutSuffix(entry.Name(), socketSuffix); is && entry.Type() == fs.ModeSocket {
			if sockets[name], err = entry.Info(); err != nil {
				return nil, err
			}
		}
	}
	return sockets, nil
}

// meet returns the plugin behind a socket. A sidecar makes a new socket at each
// start, so what it announced holds for as long as the socket is the same. While
// it is down, the apps that its rule declines therefore go on.
func (p *Plugins) meet(ctx context.Context, name string, socket fs.FileInfo) (*Plugin, error) {
	p.mu.Lock()
	known := p.known[name]
	p.mu.Unlock()
	if known != nil && os.SameFile(known.socketInfo, socket) && known.socketInfo.ModTime().Equal(socket.ModTime()) {
		return known, nil
	}
	plugin := &Plugin{Name: name, socket: filepath.Join(p.SocketDir, name+socketSuffix), socketInfo: socket, runs: make(chan struct{}, parallelRuns)}
	if err := plugin.hearAnnouncement(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.known[name]; known != nil && known.ID == plugin.ID && os.SameFile(known.socketInfo, socket) {
		return known, nil
	}
	if p.known == nil {
		p.known = map[string]*Plugin{}
	}
	p.known[name] = plugin
	return plugin, nil
}

// Generate runs the plugin's init and generate commands, and returns what the
// second printed. Past a limit the error wraps a *wire.LimitError, and if the
// tree could not be read, the tree's error.
func (p *Plugin) Generate(ctx context.Context, job Job) ([]byte, error) {
	return p.run(ctx, generatePath, job)
}
