package render

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/source"
)

// outsideError is a failure of a remote source, the cluster, a key, a plugin or another app.
// Whatever it wraps, it says nothing lasting about the source.
type outsideError struct{ error }

func (e outsideError) Unwrap() error { return e.error }

// isOutside reports whether a kind of input comes from another program, and so may be slow or fail.
func isOutside(kind wire.Kind) bool {
	switch kind {
	case wire.Chart, wire.Repository, wire.Download, wire.Probe, wire.Lookup, wire.FindPlugin, wire.Generate, wire.Outputs:
		return true
	}
	return false
}

// fetched is one input from outside.
type fetched struct {
	answer wire.Answer
	// value is that of the input's fact.
	value string
	// tree is set if the input is one.
	tree source.Tree
	// notAFile is why a Probe got nothing.
	notAFile error
}

// fetch gets an input from outside. It changes nothing, so it may outlast the attempt that asked.
func (in *Input) fetch(ctx context.Context, need wire.Need) (fetched, error) {
	switch need.Kind {
	case wire.Lookup:
		return in.lookup(ctx, need.Args)
	case wire.FindPlugin:
		return in.findPlugin(ctx, need)
	case wire.Generate:
		return in.generate(ctx, need)
	case wire.Outputs:
		return in.outputs(ctx, need.Args[0], need.Args[1])
	}
	if in.Remote == nil {
		return fetched{value: "refused", answer: wire.Answer{Problem: "remote sources are not available here"}}, nil
	}
	address := need.Args[0]
	switch need.Kind {
	case wire.Chart:
		get := in.Remote.Chart
		if remote, ok := in.Remote.(DependencyRemote); ok && need.Args[3] != "" {
			get = remote.Dependency
		}
		content, err := get(ctx, address, need.Args[1], need.Args[2])
		if err != nil {
			return fetched{}, err
		}
		id, err := content.Tree.ID(".")
		return fetched{value: id, tree: content.Tree}, err
	case wire.Repository:
		content, err := in.Remote.Git(ctx, address, need.Args[1])
		return fetched{value: isFolder, tree: content.Tree}, err
	}
	data, err := in.Remote.File(ctx, address)
	switch {
	case need.Kind == wire.Probe && (err != nil || !mayBeManifests(data)):
		// What a Git host shows at a repository's address may differ each time, and must not count.
		return fetched{value: isAbsent, answer: wire.Answer{Absent: true}, notAFile: err}, ctx.Err()
	case err != nil:
		return fetched{}, err
	case int64(len(data)) > in.Limits.FileBytes:
		return fetched{}, in.Limits.FileError(tool.ShortURL(address))
	}
	return fetched{value: digest(data), answer: wire.Answer{Data: data}}, nil
}

func mayBeManifests(data []byte) bool {
	text, err := manifest.Text(data)
	return err == nil && bytes.Contains(text, []byte("kind")) && !bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
}

func (in *Input) lookup(ctx context.Context, args wire.Args) (fetched, error) {
	if in.Lookup == nil {
		return fetched{value: isAbsent}, nil
	}
	data, err := in.Lookup(ctx, args[0], args[1], args[2], args[3])
	if data == nil {
		return fetched{value: isAbsent}, err
	}
	return fetched{value: digest(data), answer: wire.Answer{Data: data}}, err
}

func (in *Input) outputs(ctx context.Context, app, revision string) (fetched, error) {
	if in.Outputs == nil {
		return fetched{}, fmt.Errorf("the outputs of app %s are not available here", app)
	}
	found, err := in.Outputs(ctx, app, revision)
	return fetched{value: digest(found.Values, fmt.Appendf(nil, "%q", found.Secrets)), answer: wire.Answer{Data: found.Values, List: found.Secrets}}, err
}

// accept makes what came of a fetch a part of the view, or returns the error to report for it.
func (v *view) accept(need wire.Need, got fetched, err error) error {
	notAFile := v.notAFile
	v.notAFile = got.notAFile
	if err == nil {
		if got.tree != nil {
			v.open(need.Ref, got.tree)
		}
		return nil
	}
	if need.Kind == wire.Generate && isLimit(err) {
		return err
	}
	if notAFile != nil && need.Kind == wire.Repository {
		err = fmt.Errorf("%w; nor is it a file: %w", err, notAFile)
	}
	if need.Place != "" {
		err = fmt.Errorf("%s: %w", need.Place, err)
	}
	return outsideError{err}
}

// decrypt answers a Decrypt.
func (in *Input) decrypt(ctx context.Context, need wire.Need) (wire.Answer, error) {
	if in.Decrypt == nil || need.Data == nil {
		return wire.Answer{Yes: in.Decrypt != nil}, nil
	}
	plain, err := in.Decrypt(ctx, need.Name, need.Data)
	if err != nil {
		if !strings.Contains(err.Error(), need.Name) {
			err = fmt.Errorf("%s: %w", need.Name, err)
		}
		return wire.Answer{}, outsideError{err}
	}
	return wire.Answer{Yes: true, Data: plain}, nil
}

func digest(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintln(sum, len(part))
		sum.Write(part)
	}
	return string(sum.Sum(nil))
}

func isOutsideError(err error) bool {
	_, is := errors.AsType[outsideError](err)
	return is
}
