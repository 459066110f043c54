package render

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/moorcd/moor/internal/render/wire"
)

// maxLinks is how many links one path may lead through, as on Linux.
const maxLinks = 40

// reader answers the needs of one render and keeps its read set. Its errors
// are failures to read, which say nothing about the source.
type reader struct {
	in    view
	set   *readSet
	known map[question]string
	calls calls
	// whole has the refs of the trees for which one fact stands. They are charts,
	// which are read in full and change only in full, and may have many files.
	whole map[string]bool
}

func newReader(ctx context.Context, in *Input) *reader {
	return &reader{
		in: view{Input: in}, known: map[question]string{}, calls: newCalls(ctx, in), whole: map[string]bool{},
		set: &readSet{needs: map[question]wire.Need{}, anchors: map[string]*anchor{}},
	}
}

// learn adds the fact that q asks about to the read set, and returns its value.
func (r *reader) learn(q question) (string, error) {
	if value, ok := r.known[q]; ok {
		return value, nil
	}
	value, err := r.in.value(q)
	if err == nil {
		r.note(q, value)
	}
	return value, err
}

func (r *reader) note(q question, value string) {
	if _, ok := r.known[q]; ok {
		return
	}
	r.known[q] = value
	if !q.isPath() || !r.whole[q.ref] {
		r.set.facts = append(r.set.facts, fact{q, value})
	}
}

// enter notes the ID of a folder, before anything in it is read.
func (r *reader) enter(ref, folder string) error {
	if !r.keeps() || r.set.anchors[ref] != nil {
		return nil
	}
	id, err := r.in.id(ref, folder)
	if err != nil {
		return fmt.Errorf("read %s: %w", wire.Describe(ref, folder), err)
	}
	if ref == "" && r.in.Source.Chart != "" {
		r.note(question{wire.ReadFile, ref, folder}, id)
		r.whole[ref] = true
		return nil
	}
	r.set.anchors[ref] = &anchor{folder: folder}
	r.set.anchors[ref].id.Store(&id)
	return nil
}

// keeps reports whether the read set will be used. If not, no ID is asked for,
// since a folder on disk has to be read in full to give one.
func (r *reader) keeps() bool { return r.in.Slot != "" }

func (r *reader) answer(ctx context.Context, need wire.Need) (wire.Answer, error) {
	q := question{need.Kind, need.Ref, need.Name}
	switch {
	case isOutside(q.kind):
		return r.answerOutside(need)
	case q.isPath():
		answer, err := r.answerPath(q)
		if err != nil && !isLimit(err) {
			err = fmt.Errorf("read %s: %w", describe(q), err)
		}
		return answer, err
	case q.kind == wire.Print:
		for i := 0; r.in.Print != nil && i < len(need.List); i++ {
			r.in.Print(need.List[i])
		}
		return wire.Answer{}, nil
	case q.kind == wire.Decrypt:
		q.name = ""
	}
	value, err := r.learn(q)
	if err != nil {
		return wire.Answer{}, err
	}
	switch q.kind {
	case wire.HasAPI:
		return wire.Answer{Yes: value == "true", Absent: value == isAbsent}, nil
	case wire.APIVersions:
		return wire.Answer{List: r.in.Cluster.APIVersions}, nil
	case wire.Values:
		return wire.Answer{Layers: r.in.Values}, nil
	case wire.ValuesSchemes:
		return wire.Answer{List: r.in.ValuesFileSchemes}, nil
	case wire.Decrypt:
		return r.in.decrypt(ctx, need)
	}
	return wire.Answer{Text: value}, nil
}

func (r *reader) answerOutside(need wire.Need) (wire.Answer, error) {
	q := question{kind: need.Kind, name: fmt.Sprintf("%q", need.Args)}
	done, err := r.calls.get(q, need)
	if err == nil {
		err = r.in.accept(need, done.got, done.err)
	}
	if err != nil {
		return wire.Answer{}, err
	}
	// The fact of the FindPlugin before it stands for a Generate.
	if _, noted := r.known[q]; !noted && q.kind != wire.Generate {
		r.note(q, done.got.value)
		r.set.needs[q] = need
	}
	switch {
	case done.got.tree == nil:
	case q.kind == wire.Chart:
		r.whole[need.Ref] = true
	default:
		err = r.enter(need.Ref, ".")
	}
	return done.got.answer, err
}

func describe(q question) string { return wire.Describe(q.ref, q.name) }

func (r *reader) answerPath(q question) (wire.Answer, error) {
	found, err := r.resolve(q.ref, q.name)
	if err != nil || found.Problem != "" || q.kind == wire.Stat {
		return found, err
	}
	q.name = found.Entry.Name
	switch {
	case q.kind == wire.ReadFile && found.Entry.Type == wire.File:
		return r.readFile(q)
	case q.kind == wire.ReadFile:
		return wire.Answer{Problem: "it is not a file"}, nil
	case found.Entry.Type == wire.Folder:
		return r.readDir(q)
	}
	return wire.Answer{Problem: "it is not a folder"}, nil
}

func (r *reader) readFile(q question) (wire.Answer, error) {
	tree, err := r.in.tree(q.ref)
	if err != nil {
		return wire.Answer{}, err
	}
	if r.keeps() && !r.whole[q.ref] {
		if _, err := r.learn(q); err != nil {
			return wire.Answer{}, err
		}
	}
	info, err := tree.Stat(q.name)
	if err != nil {
		return wire.Answer{}, err
	}
	if info.Size() > r.in.Limits.FileBytes {
		return wire.Answer{}, r.in.Limits.FileError(describe(q))
	}
	data, err := tree.ReadFile(q.name)
	return wire.Answer{Data: data}, err
}

func (r *reader) readDir(q question) (wire.Answer, error) {
	tree, err := r.in.tree(q.ref)
	if err != nil {
		return wire.Answer{}, err
	}
	entries, err := list(tree, q.name)
	if err != nil {
		return wire.Answer{}, err
	}
	r.note(q, listingValue(entries))
	return wire.Answer{Entries: entries}, nil
}

// resolve walks a name one element at a time and follows links itself, so that
// each link and each absent name on the way becomes a fact.
func (r *reader) resolve(ref, name string) (wire.Answer, error) {
	at := wire.Entry{Name: ".", Type: wire.Folder}
	outside := wire.Answer{Problem: "it is outside the repository"}
	absent := wire.Answer{Problem: "it does not exist", Absent: true}
	steps := strings.Split(name, "/")
	for links := 0; len(steps) > 0; {
		step := steps[0]
		steps = steps[1:]
		next := path.Join(at.Name, step)
		switch {
		case at.Type != wire.Folder:
			return absent, nil
		case next == "..":
			return outside, nil
		case step == "" || step == "." || step == "..":
			at.Name = next
			continue
		case !fs.ValidPath(next) || strings.ContainsRune(step, 0):
			return wire.Answer{Problem: "it is not a valid file name"}, nil
		}
		value, err := r.learn(question{wire.Stat, ref, next})
		if err != nil || value == isAbsent {
			return absent, err
		}
		target, isLink := strings.CutPrefix(value, isLinkTo)
		if !isLink {
			at = wire.Entry{Name: next, Type: typeOfValue(value)}
			continue
		}
		outside.Problem = fmt.Sprintf("the symbolic link %s leads outside the repository", next)
		if path.IsAbs(target) {
			return outside, nil
		}
		if links++; links > maxLinks {
			return wire.Answer{Problem: "its symbolic links lead round in a circle"}, nil
		}
		steps = append(strings.Split(target, "/"), steps...)
	}
	return wire.Answer{Entry: at}, nil
}

func typeOfValue(value string) wire.Type {
	switch value {
	case isFile:
		return wire.File
	case isFolder:
		return wire.Folder
	}
	return wire.Other
}
