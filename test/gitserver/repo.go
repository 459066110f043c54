package gitserver

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Repo is a bare repository on a Server. It is safe for concurrent use.
type Repo struct {
	// URL is where to clone it from.
	URL string
	// Dir is where it is on disk.
	Dir string

	name  string
	guard atomic.Pointer[func(*http.Request) bool]

	mu      sync.Mutex
	commits int
}

// Files maps paths to their content. Delete, Symlink and Submodule give special contents.
type Files = map[string]string

// Delete is the content that removes a file or folder.
const Delete = "\x00delete"

const (
	symlinkPrefix   = "\x00symlink "
	submodulePrefix = "\x00submodule "
)

// Symlink returns the content that makes a path a symbolic link.
func Symlink(target string) string { return symlinkPrefix + target }

// Submodule returns the content that makes a path a submodule at a commit.
func Submodule(sha string) string { return submodulePrefix + sha }

// RequireAuth makes the repository refuse requests without this user name and password.
func (r *Repo) RequireAuth(username, password string) {
	r.Require(func(request *http.Request) bool {
		givenName, givenPassword, _ := request.BasicAuth()
		return givenName == username && givenPassword == password
	})
}

// Require makes the repository refuse the HTTP requests that admits does not like.
func (r *Repo) Require(admits func(*http.Request) bool) { r.guard.Store(&admits) }

func (r *Repo) admits(request *http.Request) bool {
	guard := r.guard.Load()
	return guard == nil || (*guard)(request)
}

// At returns the repository's URL under another address of its server.
func (r *Repo) At(base string) string { return base + "/" + r.name + ".git" }

// Commit adds a commit to main that changes the given files and keeps the
// others. It returns the commit's SHA.
func (r *Repo) Commit(files Files) (string, error) { return r.CommitTo("main", files) }

// CommitTo is Commit for any branch. A new branch starts from main, if that exists.
func (r *Repo) CommitTo(branch string, files Files) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.commits++
	message := fmt.Sprintf("Change %d", r.commits)
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit refs/heads/%s\nmark :1\ncommitter Moor <moor@example.com> %d +0000\ndata %d\n%s\n",
		branch, time.Now().Unix(), len(message), message)
	for _, from := range slices.Compact([]string{branch, "main"}) {
		if parent, err := r.Git("rev-parse", "--verify", "--quiet", "refs/heads/"+from); err == nil {
			fmt.Fprintf(&script, "from %s\n", parent)
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		writeChange(&script, name, files[name])
	}
	script.WriteString("\nget-mark :1\n")
	return r.run(script.Bytes(), "fast-import", "--quiet")
}

// writeChange adds one file to a script for git fast-import.
func writeChange(script *bytes.Buffer, name, content string) {
	name = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
	if content == Delete {
		fmt.Fprintf(script, "D %s\n", name)
	} else if sha, ok := strings.CutPrefix(content, submodulePrefix); ok {
		fmt.Fprintf(script, "M 160000 %s %s\n", sha, name)
	} else if target, ok := strings.CutPrefix(content, symlinkPrefix); ok {
		fmt.Fprintf(script, "M 120000 inline %s\ndata %d\n%s\n", name, len(target), target)
	} else {
		fmt.Fprintf(script, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
}

// Git runs git in the repository and returns its output without surrounding white space.
func (r *Repo) Git(args ...string) (string, error) { return r.run(nil, args...) }

func (r *Repo) run(input []byte, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(isolation(), "PATH="+os.Getenv("PATH"), "GIT_DIR="+r.Dir,
		"GIT_AUTHOR_NAME=Moor", "GIT_AUTHOR_EMAIL=moor@example.com", "GIT_COMMITTER_NAME=Moor", "GIT_COMMITTER_EMAIL=moor@example.com")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(bytes.TrimSpace(out)), nil
}
