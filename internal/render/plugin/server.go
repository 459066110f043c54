package plugin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// DefaultMaxBytes is the default of Server.MaxBytes, and that of a repository's store.
const DefaultMaxBytes = 10 << 30

// Server runs one plugin's commands for Moor.
type Server struct {
	Config Config
	// SocketDir is the folder that it shares with Moor.
	SocketDir string
	// WorkDir is where it makes a folder of its own. The default is the system's temporary folder.
	WorkDir string
	// Environ is the sidecar's own environment, which the commands get below each app's variables.
	Environ []string
	// MaxBytes bounds the files of one run. The default is DefaultMaxBytes.
	MaxBytes int64
	// Log defaults to none.
	Log *slog.Logger
}

// Run serves until ctx ends, then stops the commands and removes their files.
//
// The socket stays, so that Moor can tell a plugin that is down from one that
// does not exist. The next start replaces it.
func (s Server) Run(ctx context.Context) error {
	s.Log = cmp.Or(s.Log, slog.New(slog.DiscardHandler))
	socket, err := filepath.Abs(filepath.Join(s.SocketDir, s.Config.Name()+socketSuffix))
	if err != nil {
		return err
	}
	listener, err := listen(ctx, socket)
	if err != nil {
		return fmt.Errorf("socket %s: %w", socket, err)
	}
	defer listener.Close()
	// The name is the same at each start, so that what a killed server left is found.
	s.WorkDir = filepath.Join(cmp.Or(s.WorkDir, os.TempDir()), fmt.Sprintf("moor-plugin-%.8x", sha256.Sum256([]byte(socket))))
	if err := errors.Join(removeAll(s.WorkDir), os.MkdirAll(filepath.Dir(s.WorkDir), 0o700), os.Mkdir(s.WorkDir, 0o700)); err != nil {
		return fmt.Errorf("work folder: %w", err)
	}
	defer s.remove(s.WorkDir)

	s.Log.Info("serving", "plugin", s.Config.Name(), "socket", socket)
	if refusal := s.Config.refusal(); refusal != "" {
		s.Log.Error("every app of this plugin will fail", "reason", refusal)
	}
	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: answerTime, BaseContext: func(net.Listener) context.Context { return ctx }}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// Probe returns nil if some process serves the plugin.
func (s Server) Probe(ctx context.Context) error {
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", filepath.Join(s.SocketDir, s.Config.Name()+socketSuffix))
	if err != nil {
		return fmt.Errorf("the plugin %s is not being served: %w", s.Config.Name(), err)
	}
	return conn.Close()
}

// listen replaces a stale socket by renaming, so that there is never a moment with none.
func listen(ctx context.Context, socket string) (net.Listener, error) {
	if other, err := (&net.Dialer{}).DialContext(ctx, "unix", socket); err == nil {
		return nil, errors.Join(errors.New("another sidecar serves a plugin of this name and version"), other.Close())
	}
	if err := os.MkdirAll(filepath.Dir(socket), 0o770); err != nil {
		return nil, err
	}
	// It is as long as the final name, so that a path too long for Moor to dial fails here.
	fresh := socket[:len(socket)-len(socketSuffix)] + ".next"
	if err := os.Remove(fresh); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: fresh})
	if err != nil {
		return nil, fmt.Errorf("%w (a socket's path holds about 100 bytes, and its folder must be writable)", err)
	}
	listener.SetUnlinkOnClose(false)
	if err := errors.Join(os.Chmod(fresh, 0o660), os.Rename(fresh, socket)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (s Server) handler() http.Handler {
	discover := s.Config.Spec.Discover
	announced := announcement{
		Instance: rand.Text(), Refusal: s.Config.refusal(),
		FileName: discover.FileName, Glob: discover.Find.Glob, FindCommand: len(discover.Find.Command) > 0,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+announcePath, func(w http.ResponseWriter, _ *http.Request) { replyJSON(w, http.StatusOK, announced) })
	mux.HandleFunc("POST "+discoverPath, s.serve(s.discover))
	mux.HandleFunc("POST "+generatePath, s.serve(s.generate))
	return mux
}

func (s Server) discover(ctx context.Context, w *workplace) ([]byte, error) {
	find := s.Config.Spec.Discover.Find
	output, err := w.output(ctx, "discover", Command{Command: find.Command, Args: find.Args})
	if failed, is := errors.AsType[*commandError](err); is && failed.meansNo() {
		return nil, nil
	}
	return output, err
}

func (s Server) generate(ctx context.Context, w *workplace) ([]byte, error) {
	if refusal := s.Config.refusal(); refusal != "" {
		return nil, errors.New(refusal)
	}
	if len(s.Config.Spec.Init.Command) > 0 {
		if err := w.run(ctx, "init", s.Config.Spec.Init, io.Discard); err != nil {
			return nil, err
		}
	}
	return w.output(ctx, "generate", s.Config.Spec.Generate)
}

type action func(context.Context, *workplace) ([]byte, error)

// serve logs neither output nor errors' text, which may hold secrets. Moor shows the error with the app.
func (s Server) serve(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		output, err := s.perform(r.Context(), r.Body, act)
		s.Log.Info("request served", "path", r.URL.Path, "succeeded", err == nil, "took", time.Since(start))
		// A client that is still sending would see a broken pipe and not the reply.
		_, _ = io.Copy(io.Discard, r.Body)
		switch {
		case r.Context().Err() != nil:
			reply(w, http.StatusServiceUnavailable, nil)
		case err != nil:
			replyJSON(w, http.StatusUnprocessableEntity, failure{
				Message: err.Error(), TimeLimit: errors.Is(err, context.DeadlineExceeded), OutputLimit: errors.Is(err, errTooMuchOutput),
			})
		default:
			reply(w, http.StatusOK, output)
		}
	}
}

// perform unpacks a request's files into a folder that lasts as long as the action.
func (s Server) perform(ctx context.Context, body io.Reader, act action) ([]byte, error) {
	var r request
	decoder := json.NewDecoder(io.LimitReader(body, 16<<20))
	if decoder.Decode(&r) != nil || !fs.ValidPath(r.Dir) || slices.ContainsFunc(r.Env, func(v string) bool { return !isPluginVariable(v) }) {
		return nil, errors.New("the request is malformed, or has a folder or a variable that a plugin may not be given")
	}
	ctx, cancel := context.WithTimeout(ctx, r.Time)
	defer cancel()
	// A cleaner of temporary files may have taken the folder.
	if err := os.MkdirAll(s.WorkDir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(s.WorkDir, "")
	if err != nil {
		return nil, err
	}
	defer s.remove(root)
	if err := unpack(root, io.MultiReader(decoder.Buffered(), body), cmp.Or(s.MaxBytes, DefaultMaxBytes), s.Config.Spec.PreserveFileMode); err != nil {
		return nil, fmt.Errorf("unpack the files: %w", err)
	}
	// Only a request that has been read to its end is cancelled when the client leaves.
	if _, err := io.Copy(io.Discard, body); err != nil {
		return nil, err
	}
	dir := filepath.Join(root, r.Dir)
	w := &workplace{root: root, dir: dir, env: slices.Concat(s.Environ, r.Env, []string{"PWD=" + dir}), outputBytes: r.OutputBytes}
	defer w.killStragglers()
	return act(ctx, w)
}

func (s Server) remove(folder string) {
	if err := removeAll(folder); err != nil {
		s.Log.Error("cannot remove a work folder", "error", err)
	}
}

func replyJSON(w http.ResponseWriter, status int, message any) {
	body, _ := json.Marshal(message) // The messages hold only text and truth values.
	reply(w, status, body)
}

// reply states the length, so that output cut short cannot pass for fewer objects.
func reply(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
