package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
)

// WorkTree is a user's own clone. Nothing is written to it: what git must make goes to a temporary folder.
// Its methods are for one goroutine at a time, and the trees that it gives for any.
type WorkTree struct {
	// Root is the folder at its top.
	Root string

	index, store string
	remotes      []string
	// refs holds the full name of each ref, with the one that it points to if it is symbolic.
	refs    map[string]string
	scratch string
	objects *objects
}

// Local is a commit of a work tree, or the state of its files.
type Local struct {
	// SHA is the commit's. For the files it is that of HEAD, or zeros before the first commit.
	SHA     string
	content *commitTree
}

// Equal reports whether two have the same files.
func (l *Local) Equal(other *Local) bool { return other != nil && l.content.root == other.content.root }

// OpenWorkTree returns the work tree that holds a folder, or nil if there is none. The caller closes it.
func OpenWorkTree(ctx context.Context, dir string) (*WorkTree, error) {
	w := &WorkTree{Root: dir, refs: map[string]string{}}
	places, err := w.git(ctx, "", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "index", "--git-path", "objects")
	if err != nil && (strings.Contains(err.Error(), "not a git repository") || strings.Contains(err.Error(), "must be run in a work tree")) ||
		errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found := strings.Split(places, "\n")
	if len(found) != 3 {
		return nil, errors.New("git 2.31 or later is needed to read a work tree")
	}
	w.Root, w.index, w.store = found[0], found[1], found[2]
	// The first has the addresses as they are written, and the second as insteadOf makes them. Without a remote the first fails.
	written, _ := w.git(ctx, "", "config", "--get-regexp", `^remote\..*\.url$`)
	used, err := w.git(ctx, "", "remote", "--verbose")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(written + "\n" + used) {
		if words := strings.Fields(line); len(words) > 1 {
			w.remotes = append(w.remotes, words[1])
		}
	}
	refs, err := w.git(ctx, "", "for-each-ref", "--format=%(refname) %(symref)")
	for line := range strings.Lines(refs) {
		name, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		w.refs[name] = target
	}
	return w, err
}

// Close frees what its trees are read from.
func (w *WorkTree) Close() error {
	if w.objects != nil {
		w.objects.caches.close()
	}
	return os.RemoveAll(w.scratch)
}

// git runs with the user's own configuration, which says what is ignored and how files are filtered.
func (w *WorkTree) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.splitIndex=false", "-c", "core.compression=0", "-c", "core.fsync=none"}, args...)...)
	var stderr firstBytes
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.Env = w.Root, strings.NewReader(input), &stderr, append(os.Environ(), "LC_ALL=C")
	if w.scratch != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(w.scratch, "index"), "GIT_OBJECT_DIRECTORY="+w.scratch)
	}
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], w.Root, err, inOneLine(string(stderr)))
	}
	return string(bytes.TrimSuffix(output, []byte("\n"))), nil
}

// Clones reports whether one of its remotes is a repository, over whichever protocol.
func (w *WorkTree) Clones(repoURL string) bool {
	return slices.ContainsFunc(w.remotes, func(remote string) bool { return SameRepository(remote, repoURL) })
}

// SameRepository reports whether two addresses name one repository. People clone over SSH what a cluster fetches over HTTPS.
func SameRepository(first, second string) bool {
	first, second = manifest.NormalizeRepoURL(first), manifest.NormalizeRepoURL(second)
	if first == second {
		return true
	}
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	if errA != nil || errB != nil || a.Host == "" || a.Scheme == "oci" || b.Scheme == "oci" {
		return false
	}
	return a.Path == b.Path && (a.Host == b.Host || (a.Scheme == "ssh") != (b.Scheme == "ssh") && a.Hostname() == b.Hostname())
}

// Branch returns the branch that a name such as main, origin/main or refs/heads/main stands for, or "" if the clone knows none.
func (w *WorkTree) Branch(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/")
	if _, known := w.refs["refs/heads/"+name]; known {
		return name
	}
	for ref, target := range w.refs {
		tracking, isRemote := strings.CutPrefix(ref, "refs/remotes/")
		if _, branch, _ := strings.Cut(tracking, "/"); isRemote && target == "" && (tracking == name || branch == name) {
			return branch
		}
	}
	return ""
}

// DefaultBranch returns the one that HEAD names at the remote "origin", or "" if the clone does not know.
func (w *WorkTree) DefaultBranch() string { return w.Branch(w.refs["refs/remotes/origin/HEAD"]) }

// CurrentBranch returns the one that is checked out, or "".
func (w *WorkTree) CurrentBranch(ctx context.Context) string {
	name, _ := w.git(ctx, "", "symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// Pinned reports whether a source's revision is a commit, a tag or a range of versions, rather than a branch. w may be nil.
func (w *WorkTree) Pinned(revision string) bool {
	if w != nil && w.Branch(revision) != "" {
		return false
	}
	if w != nil {
		if _, isTag := w.refs["refs/tags/"+revision]; isTag {
			return true
		}
	}
	return len(revision) >= shortSHADigits && isHex(revision) || source.IsVersion(revision) || source.Range(revision) != nil ||
		strings.HasPrefix(revision, "refs/") && !strings.HasPrefix(revision, "refs/heads/")
}

// Commit returns what a revision names, in any of Git's spellings, or nil if the clone does not have that.
func (w *WorkTree) Commit(ctx context.Context, revision string) (*Local, error) {
	sha, _ := w.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if !isSHA(sha) {
		return nil, ctx.Err()
	}
	root, err := w.git(ctx, "", "rev-parse", "--verify", sha+"^{tree}")
	if err != nil {
		return nil, err
	}
	return w.local(ctx, sha, root)
}

// Names returns the paths, from Root, that Git tracks or does not ignore. A tracked file may have been removed.
func (w *WorkTree) Names(ctx context.Context) ([]string, error) {
	tracked, err := w.git(ctx, "", "ls-files", "-z", "--recurse-submodules")
	if err != nil {
		return nil, err
	}
	others, err := w.git(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
	return strings.FieldsFunc(tracked+"\x00"+others, func(r rune) bool { return r == 0 }), err
}

// Files returns the files as "git add --all" and a commit would have them now. Later edits do not show.
func (w *WorkTree) Files(ctx context.Context) (*Local, error) {
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	if _, err := w.git(ctx, "", "add", "--all"); err != nil {
		return nil, err
	}
	root, err := w.git(ctx, "", "write-tree")
	if err != nil {
		return nil, err
	}
	sha, _ := w.git(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD")
	return w.local(ctx, plumbing.NewHash(sha).String(), root)
}

// local makes a tree readable, by packing those of its objects that are in no pack yet.
func (w *WorkTree) local(ctx context.Context, sha, root string) (*Local, error) {
	if !isSHA(root) {
		return nil, fmt.Errorf("the repository in %s does not name its objects by SHA-1", w.Root)
	}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	id := plumbing.NewHash(root)
	_, err := w.git(ctx, root+"\n", "pack-objects", "--quiet", "--revs", "--incremental", "--non-empty", "--window=0", filepath.Join(w.objects.dir, "pack"))
	if err == nil {
		err = w.objects.scan()
	}
	return &Local{SHA: sha, content: &commitTree{objects: view{w.objects, id}, root: id, sha: sha}}, err
}

// prepare makes the temporary store. It borrows the clone's objects, and has links to its packs and a copy of its index.
func (w *WorkTree) prepare(ctx context.Context) (err error) {
	if w.scratch != "" {
		return nil
	}
	if w.scratch, err = os.MkdirTemp("", "moor-worktree-"); err != nil {
		return err
	}
	w.objects = &objects{dir: filepath.Join(w.scratch, "pack"), caches: newCaches()}
	if err := errors.Join(
		os.Mkdir(w.objects.dir, 0o700), os.Mkdir(filepath.Join(w.scratch, "info"), 0o700),
		os.WriteFile(filepath.Join(w.scratch, "info", "alternates"), []byte(w.store+"\n"), 0o600), w.copyIndex(),
	); err != nil {
		return err
	}
	counts, err := w.git(ctx, "", "count-objects", "--verbose")
	for line := range strings.SplitSeq(counts, "\n") {
		if store, is := strings.CutPrefix(line, "alternate: "); is {
			if plain, err := strconv.Unquote(store); err == nil {
				store = plain
			}
			err = errors.Join(err, w.linkPacks(filepath.Join(store, "pack")))
		}
	}
	return err
}

func (w *WorkTree) linkPacks(dir string) error {
	// A store that has never been packed may lack the folder.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); slices.Contains([]string{".pack", ".idx", ".promisor"}, filepath.Ext(name)) && !strings.HasPrefix(name, ".") {
			if err := os.Symlink(filepath.Join(dir, name), filepath.Join(w.objects.dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// copyIndex keeps the file's time, by which git knows the entries that it must not trust.
func (w *WorkTree) copyIndex() error {
	info, err := os.Stat(w.index)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(w.index)
	name := filepath.Join(w.scratch, "index")
	return errors.Join(err, os.WriteFile(name, data, 0o600), os.Chtimes(name, info.ModTime(), info.ModTime()))
}

// Open returns a local commit as if a request had fetched it. Its submodules are fetched as the request says.
func (s *Stores) Open(local *Local, request Request) Commit {
	return Commit{SHA: local.SHA, Tree: &tree{commitTree: local.content, stores: s, request: request}}
}
