package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/internal/reach"
)

// sshEndpoint runs git-upload-pack on an SSH server.
type sshEndpoint struct {
	user, address, path string
	access              reach.Access
	// signer is nil if there is no key.
	signer ssh.Signer
}

func newSSHEndpoint(address string, access reach.Access) (*sshEndpoint, error) {
	var path string
	if !strings.Contains(address, "://") {
		parts := scpForm.FindStringSubmatch(address)
		address, path = "ssh://"+parts[1], parts[2]
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, fmt.Errorf("%w; write ssh://user@host:port/path, or user@host:path", errBadURL)
	}
	if path = cmp.Or(path, u.Path); strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	// The server would take a leading dash for an option.
	if path == "" || path[0] == '-' || strings.ContainsFunc(path, unicode.IsControl) {
		return nil, errBadURL
	}
	e := &sshEndpoint{
		user: cmp.Or(u.User.Username(), "git"), address: net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), "22")),
		path: path, access: access,
	}
	if access.SSHPrivateKey == "" {
		return e, nil
	}
	e.signer, err = ssh.ParsePrivateKey([]byte(access.SSHPrivateKey))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, fmt.Errorf("%s: sshPrivateKey has a passphrase; give a key without one", access.Origin())
	} else if err != nil {
		return nil, fmt.Errorf("%s: sshPrivateKey is not a private key in OpenSSH's format or in PEM", access.Origin())
	}
	return e, nil
}

// scrub has nothing to remove, since a server never learns the key.
func (e *sshEndpoint) scrub(text string) string { return text }

func (e *sshEndpoint) list(ctx context.Context) (*listing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pack, err := e.start(ctx, "version=0")
	if err != nil {
		return nil, err
	}
	refs, err := parseRefs(io.LimitReader(pack.out, maxListingBytes), "")
	// This says that nothing is wanted, so that the server logs no failure.
	_, _ = io.WriteString(pack.in, "0000")
	_ = pack.in.Close()
	if errors.Is(err, errCutShort) {
		if said := pack.complaint(); said != "" && ctx.Err() == nil {
			return nil, fmt.Errorf("not found, or not visible with %s: %s", e.access, said)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("list refs: %w", causeOf(ctx, err))
	}
	return &listing{from: e, refs: refs}, nil
}

// connect logs in. The connection lasts until ctx ends.
func (e *sshEndpoint) connect(ctx context.Context) (*ssh.Client, error) {
	conn, err := e.access.Dial(ctx, e.address)
	if err != nil {
		return nil, e.access.Explain("ssh://"+e.address, causeOf(ctx, err))
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	known := knownKeysOf(e.access.Trust.KnownHosts(), e.address)
	config := &ssh.ClientConfig{User: e.user, HostKeyCallback: known.check, HostKeyAlgorithms: known.algorithms()}
	// Some hosts offer only the last of these, or only a group exchange.
	config.KeyExchanges = slices.Concat(ssh.SupportedAlgorithms().KeyExchanges, []string{ssh.InsecureKeyExchangeDH14SHA1})
	if e.access.Insecure || e.access.InsecureIgnoreHostKey {
		config.HostKeyCallback = ssh.InsecureIgnoreHostKey() // The repository's Secret asks for it.
	}
	if e.signer != nil {
		config.Auth = []ssh.AuthMethod{ssh.PublicKeys(e.signer)}
	}
	secured, channels, requests, err := ssh.NewClientConn(conn, e.address, config)
	if err != nil {
		return nil, e.explain(causeOf(ctx, err))
	}
	return ssh.NewClient(secured, channels, requests), nil
}

func (e *sshEndpoint) explain(err error) error {
	if refusal, is := errors.AsType[hostKeyError](err); is {
		return refusal
	}
	switch {
	case !strings.Contains(err.Error(), "unable to authenticate"):
		return e.access.Explain("ssh://"+e.address, err)
	case e.signer != nil:
		return fmt.Errorf("authentication failed: the server refused the SSH key of %s (%s) for the user %s",
			e.access.Origin(), ssh.FingerprintSHA256(e.signer.PublicKey()), e.user)
	case e.access.Secret != "":
		return fmt.Errorf("authentication required, but Secret %s has no sshPrivateKey", e.access.Secret)
	}
	return errors.New("authentication required, but no repository Secret has an sshPrivateKey for this URL")
}

// uploadPack is git-upload-pack at work on the server.
type uploadPack struct {
	in      io.WriteCloser
	out     io.Reader
	session *ssh.Session
	stderr  firstBytes
}

// start runs git-upload-pack until ctx ends. The server may answer in an older protocol than is asked for.
func (e *sshEndpoint) start(ctx context.Context, protocol string) (*uploadPack, error) {
	client, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	pack := &uploadPack{}
	if pack.session, err = client.NewSession(); err == nil {
		pack.session.Stderr = &pack.stderr
		pack.in, _ = pack.session.StdinPipe() // These fail only on a session that has started.
		pack.out, _ = pack.session.StdoutPipe()
		// Like OpenSSH, this asks for no reply, which some servers never give.
		_, _ = pack.session.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{"GIT_PROTOCOL", protocol}))
		err = pack.session.Start("git-upload-pack '" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(e.path) + "'")
	}
	if err != nil {
		return nil, fmt.Errorf("start git-upload-pack on %s: %w", e.address, causeOf(ctx, err))
	}
	return pack, nil
}

// complaint waits for the program to end, and returns what it said if it failed.
func (p *uploadPack) complaint() string {
	if p.session.Wait() == nil {
		return ""
	}
	return inOneLine(string(p.stderr))
}
