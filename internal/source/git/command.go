package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// git runs one git command in the scratch repository, with input as lines on its
// standard input, and returns its output. Unless from is nil, that is the remote "origin".
func (w *scratch) git(ctx context.Context, from endpoint, input []string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	via := &relay{}
	if from != nil {
		var err error
		if via, err = from.relay(ctx); err != nil {
			return nil, err
		}
		via.silence.Store(int64(w.silence))
	}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.dir, environment(via.config), 10*time.Second
	var stderr firstBytes
	cmd.Stdin, cmd.Stderr = bytes.NewReader(lines(input)), &stderr
	killChildrenToo(cmd)
	output, err := cmd.Output()
	collectOrphans(cmd)
	said := string(stderr)
	if from != nil {
		said = from.scrub(strings.ReplaceAll(said, via.pass, ""))
	}
	switch failure := via.failure.Load(); {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", args[0], context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the git program is not installed, or not on PATH")
	case failure != nil && errors.Is(*failure, errSilent):
		return nil, *failure
	case wantRefused.MatchString(said):
		return nil, fmt.Errorf("%w: %s", errWantRefused, inOneLine(said))
	case localDamage.MatchString(remoteLines.ReplaceAllString(said, "")):
		return nil, fmt.Errorf("%s: %w: %s", args[0], errDamaged, inOneLine(said))
	case failure != nil:
		return nil, *failure
	case said == "":
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	return nil, fmt.Errorf("%s: %s", args[0], inOneLine(said))
}

// environment is all that git is told.
func environment(remote [][2]string) []string {
	env := []string{
		"GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "HOME=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=http:git", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
	}
	for _, name := range []string{"PATH", "GIT_EXEC_PATH", "SYSTEMROOT"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	config := append([][2]string{
		{"core.bare", "true"},
		{"protocol.version", "2"},
		{"http.followRedirects", "false"},
		// Always keep a pack, the only form that the store reads.
		{"fetch.unpackLimit", "1"},
		// What a power cut tears is found by its checksum and fetched again.
		{"core.fsync", "none"},
		// Left alone, git maps whole packs and holds large files in memory.
		{"core.packedGitWindowSize", "4m"},
		{"core.packedGitLimit", "16m"},
		{"core.deltaBaseCacheLimit", "16m"},
		{"core.bigFileThreshold", "4m"},
		{"pack.threads", "1"},
		{"pack.windowMemory", "32m"},
	}, remote...)
	for i, entry := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, entry[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, entry[1]))
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(config)))
}

var errWantRefused = errors.New("the server refused to send the commit")

var (
	// Servers refuse a SHA in many ways.
	wantRefused = regexp.MustCompile(`(?i)not our ref|unadvertised object|no such remote ref|couldn't find remote ref|want \S+ not valid|remote error:`)
	localDamage = regexp.MustCompile(`did not send all necessary objects|unresolved delta|is corrupt|bad object|bad tree object|inflate|` +
		`does not match index|far too short|SHA1 COLLISION|cannot read existing object|unknown object type|nable to read|hash mismatch|bad offset`)
	remoteLines = regexp.MustCompile(`(?m)^remote: .*$`)
	noise       = regexp.MustCompile(`(?m)^(fatal|error|warning): |^hint:.*$`)
)

// inOneLine shortens what a program printed.
func inOneLine(text string) string {
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(noise.ReplaceAllString(text, "")), " "))
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const limit = 64 << 10
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
