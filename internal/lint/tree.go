package lint

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moorcd/moor/internal/manifest"
)

// maxFileBytes is the limit that a render has.
const maxFileBytes = 32 << 20

// tree reads each file of a repository once.
type tree struct {
	fs     fs.FS
	files  map[string]*file
	exists map[string]bool
}

// file is empty if it cannot be read as text.
type file struct {
	name  string
	data  []byte
	lines []string
	// err says why it could not be read.
	err error

	documents []*document
	isParsed  bool
}

// document is a document of a file, or an item of a List.
type document struct {
	manifest.Document
	// node outlines it, and offset turns the node's lines into the file's. It is nil until it is needed.
	node   *yaml.Node
	offset int
}

func (t *tree) isFile(name string) bool {
	is, known := t.exists[name]
	if !known {
		info, err := fs.Stat(t.fs, name)
		is = err == nil && info.Mode().IsRegular()
		t.exists[name] = is
	}
	return is
}

func (t *tree) file(name string) *file {
	if f, known := t.files[name]; known {
		return f
	}
	f := &file{name: name}
	t.files[name] = f
	info, err := fs.Stat(t.fs, name)
	switch {
	case err != nil:
	case info.IsDir():
	case info.Size() > maxFileBytes:
		err = fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	default:
		f.data, err = fs.ReadFile(t.fs, name)
	}
	if failed, is := errors.AsType[*fs.PathError](err); is {
		err = failed.Err
	}
	if f.err = err; err == nil {
		text, _ := manifest.Text(f.data) // Decoding reports it.
		f.lines = strings.Split(string(text), "\n")
	}
	return f
}

// parse returns the documents, or none if the file does not parse.
func (f *file) parse() []*document {
	if !f.isParsed {
		f.isParsed = true
		documents, _ := manifest.Documents(f.name, f.data)
		for _, d := range documents {
			f.documents = append(f.documents, &document{Document: d})
		}
	}
	return f.documents
}

func (f *file) first() any {
	if documents := f.parse(); len(documents) > 0 {
		return documents[0].Value
	}
	return nil
}

// outline gives one of the file's documents its node. That stays empty where the YAML library cannot follow.
func (f *file) outline(d *document) *document {
	if d.node != nil {
		return d
	}
	end := len(f.lines)
	for _, other := range f.documents {
		if other.Origin.Line > d.Origin.Line {
			end = min(end, other.Origin.Line-1)
		}
	}
	d.node, d.offset = &yaml.Node{}, d.Origin.Line-1
	if yaml.Unmarshal([]byte(strings.Join(f.lines[min(d.offset, end):end], "\n")), d.node) == nil && len(d.node.Content) > 0 {
		d.node = d.node.Content[0]
	}
	return d
}

// follow returns the line of a field, or of its nearest parent, and the field's node if it is there.
func (d *document) follow(at fieldPath) (line int, node *yaml.Node) {
	line, node = d.Origin.Line, d.node
	for _, s := range at {
		var start *yaml.Node
		if start, node = child(node, s); node == nil {
			break
		}
		line = start.Line + d.offset
	}
	return line, node
}

// child returns the node at which a step's key or item starts, and that of its value.
func child(parent *yaml.Node, s step) (start, value *yaml.Node) {
	if parent.Alias != nil {
		parent = parent.Alias
	}
	switch {
	case s.isItem && parent.Kind == yaml.SequenceNode:
		for i, item := range parent.Content {
			_, name := child(item, step{key: "name"})
			if (s.name == "" || name != nil && name.Value == s.name) && (i == s.index || s.name != "" && value == nil) {
				start, value = item, item
			}
		}
	case !s.isItem && parent.Kind == yaml.MappingNode:
		for i := 0; i+1 < len(parent.Content); i += 2 {
			if key := parent.Content[i]; key.Value == s.key {
				start, value = key, parent.Content[i+1]
			} else if key.Value == "<<" && value == nil {
				start, value = child(parent.Content[i+1], s)
			}
		}
	}
	if value != nil && value.Alias != nil {
		value = value.Alias
	}
	return start, value
}

// search returns the first line from the given one on that matches, or 0.
func (f *file) search(from int, matches func(line string) bool) int {
	for i := max(from-1, 0); i < len(f.lines); i++ {
		if matches(f.lines[i]) {
			return i + 1
		}
	}
	return 0
}
