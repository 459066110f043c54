package gitserver

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHKey is a key pair for a user, a host or signatures.
type SSHKey struct {
	ssh.Signer
	// Private is in OpenSSH's format, and Public as authorized_keys has it.
	Private, Public string
}

// NewSSHKey makes an Ed25519 key.
func NewSSHKey(t testing.TB) SSHKey {
	t.Helper()
	_, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	return SSHKeyOf(t, private)
}

// SSHKeyOf wraps a private key of any kind.
func SSHKeyOf(t testing.TB, private crypto.PrivateKey) SSHKey {
	t.Helper()
	signer, err := ssh.NewSignerFromKey(private)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	return SSHKey{signer, string(pem.EncodeToMemory(block)), string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(signer.PublicKey())))}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SSH says how to serve over SSH.
type SSH struct {
	// User is the one key with which "git" may log in.
	User     SSHKey
	HostKeys []ssh.Signer
	// OldProtocol ignores GIT_PROTOCOL, as OpenSSH does by default.
	OldProtocol bool
}

// ServeSSH lets git-upload-pack be run for the server's repositories until the
// test ends. It returns an address such as ssh://git@127.0.0.1:41234.
func (s *Server) ServeSSH(t testing.TB, options SSH) string {
	t.Helper()
	config := &ssh.ServerConfig{PublicKeyCallback: func(user ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if user.User() != "git" || !bytes.Equal(key.Marshal(), options.User.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	for _, key := range options.HostKeys {
		config.AddHostKey(key)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var work sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		work.Wait()
	})
	work.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			work.Go(func() { s.serveConnection(t.Context(), conn, config, options) })
		}
	})
	return "ssh://git@" + listener.Addr().String()
}

// HostName returns how known_hosts names the server at an address that ServeSSH gave.
func HostName(base string) string {
	return knownhosts.Normalize(strings.TrimPrefix(base, "ssh://git@"))
}

func (s *Server) serveConnection(ctx context.Context, conn net.Conn, config *ssh.ServerConfig, options SSH) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if channel, requests, err := offered.Accept(); err == nil {
			go s.serveSession(ctx, channel, requests, options)
		}
	}
}

func (s *Server) serveSession(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request, options SSH) {
	defer func() { _ = channel.Close() }()
	env := isolation()
	for request := range requests {
		var variable struct{ Name, Value string }
		var run struct{ Command string }
		switch {
		case request.Type == "env" && ssh.Unmarshal(request.Payload, &variable) == nil && variable.Name == "GIT_PROTOCOL" && !options.OldProtocol:
			env = append(env, "GIT_PROTOCOL="+variable.Value)
			_ = request.Reply(true, nil)
		case request.Type == "exec" && ssh.Unmarshal(request.Payload, &run) == nil:
			_ = request.Reply(true, nil)
			var exit struct{ Status uint32 }
			if err := s.uploadPack(ctx, channel, run.Command, env); err != nil {
				_, _ = fmt.Fprintln(channel.Stderr(), "ERROR:", err)
				exit.Status = 1
			}
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
			return
		default:
			_ = request.Reply(false, nil)
		}
	}
}

func (s *Server) uploadPack(ctx context.Context, channel ssh.Channel, command string, env []string) error {
	s.requests.Add(1)
	path, isFetch := strings.CutPrefix(command, "git-upload-pack '")
	repo := s.find(strings.ReplaceAll(strings.TrimSuffix(path, "'"), `'\''`, "'"))
	if !isFetch || repo == nil {
		return errors.New("no such repository")
	}
	cmd := exec.CommandContext(ctx, "git", "upload-pack", repo.Dir)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, channel, channel.Stderr()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	return cmd.Run()
}
