package render

import (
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
	in    Input
	set   *readSet
	known map[question]string
}

func newReader(in Input) *reader {
	return &reader{in: in, set: &readSet{}, known: map[question]string{}}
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
	if _, ok := r.known[q]; !ok {
		r.known[q] = value
		r.set.facts = append(r.set.facts, fact{q, value})
	}
}

// keeps reports whether the read set will be used. If not, no ID is asked for,
// since a folder on disk has to be read in full to give one.
func (r *reader) keeps() bool { return r.in.Slot != "" }

func (r *reader) answer(need wire.Need) (wire.Answer, error) {
	q := question{need.Kind, need.Ref, need.Name}
	if q.isPath() {
		answer, err := r.answerPath(q)
		if err != nil && !isLimit(err) {
			err = fmt.Errorf("read %s: %w", describe(q), err)
		}
		return answer, err
	}
	value, err := r.learn(q)
	switch q.kind {
	case wire.HasAPI:
		return wire.Answer{Yes: value == "true"}, err
	case wire.APIVersions:
		return wire.Answer{List: r.in.Cluster.APIVersions}, err
	}
	return wire.Answer{Text: value}, err
}

func describe(q question) string {
	if q.ref == "" {
		return q.name
	}
	return "$" + q.ref + "/" + q.name
}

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
	if r.keeps() {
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
