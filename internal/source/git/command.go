package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// git runs one git command in the scratch repository, with input as lines on
// its standard input, and returns its output.
func (w *scratch) git(ctx context.Context, remote endpoint, input []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.dir, environment(remote), time.Second
	var stderr firstBytes
	cmd.Stdin, cmd.Stderr = bytes.NewReader(lines(input)), &stderr
	killChildrenToo(cmd)
	output, err := cmd.Output()
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", args[0], context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the git program is not installed, or not on PATH")
	case len(stderr) == 0:
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	return nil, explain(args[0], string(stderr), remote)
}

// environment is all that git is told. The login travels in it because, unlike
// arguments, other users cannot read it.
func environment(remote endpoint) []string {
	env := []string{
		"GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "HOME=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=http:https", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
	}
	// The listing honours the proxy and certificate variables, so git must get them too.
	inherited := [][2]string{
		{"PATH", "PATH"}, {"GIT_EXEC_PATH", "GIT_EXEC_PATH"}, {"SYSTEMROOT", "SYSTEMROOT"},
		{"SSL_CERT_FILE", "GIT_SSL_CAINFO"}, {"SSL_CERT_DIR", "GIT_SSL_CAPATH"},
		{"http_proxy", "http_proxy"}, {"HTTP_PROXY", "http_proxy"}, {"https_proxy", "https_proxy"}, {"HTTPS_PROXY", "https_proxy"},
		{"no_proxy", "no_proxy"}, {"NO_PROXY", "no_proxy"},
	}
	for _, names := range inherited {
		if value := os.Getenv(names[0]); value != "" {
			env = append(env, names[1]+"="+value)
		}
	}
	if isDirect(remote.url) {
		env = append(env, "no_proxy=*")
	}
	config := [][2]string{
		{"core.bare", "true"},
		{"protocol.version", "2"},
		{"http.followRedirects", "false"},
		// A git that outlives Moor still gives up on a silent server.
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "300"},
		// Always keep a pack, the only form that the store reads.
		{"fetch.unpackLimit", "1"},
		{"pack.threads", "1"},
		{"pack.windowMemory", "64m"},
	}
	if login := remote.authorization(); login != "" {
		config = append(config, [2]string{"http.extraHeader", "Authorization: " + login})
	}
	for i, entry := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, entry[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, entry[1]))
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(config)))
}

// isDirect reports whether the listing reached url without a proxy, as it always does on loopback.
func isDirect(url string) bool {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	proxy, err := http.ProxyFromEnvironment(request)
	return err == nil && proxy == nil
}

var errWantRefused = errors.New("the server refused to send the commit")

var (
	loginRefused = regexp.MustCompile(`could not read Username|Authentication failed|(?:HTTP|returned error:) (40[13])`)
	// Servers refuse a SHA in many ways, some with nothing but a status.
	wantRefused = regexp.MustCompile(`(?i)not our ref|unadvertised object|no such remote ref|couldn't find remote ref|want \S+ not valid|remote error:|HTTP (400|422|500)`)
	localDamage = regexp.MustCompile(`did not send all necessary objects|unresolved delta|is corrupt|bad object|bad tree object|inflate|does not match index|far too short`)
	noise       = regexp.MustCompile(`(?m)^(fatal|error|warning): |^hint:.*$`)
)

// explain turns what git printed into an error.
func explain(command, stderr string, remote endpoint) error {
	if match := loginRefused.FindStringSubmatch(stderr); match != nil {
		status := http.StatusUnauthorized
		if match[1] == "403" {
			status = http.StatusForbidden
		}
		return &deniedError{status: status, sent: !remote.login.IsZero()}
	}
	words := strings.Fields(noise.ReplaceAllString(remote.scrub(stderr), ""))
	message := fmt.Sprintf("%.500s", strings.Join(words, " "))
	if wantRefused.MatchString(stderr) {
		return fmt.Errorf("%w: %s", errWantRefused, message)
	}
	if localDamage.MatchString(stderr) {
		return fmt.Errorf("%s: %w: %s", command, errDamaged, message)
	}
	return fmt.Errorf("%s: %s", command, message)
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const limit = 64 << 10
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
