package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

// Files reads one repository through the parent. Names are relative to its
// root, and links are followed. An error is fs.ErrNotExist only if nothing is
// at the name.
type Files struct {
	job *Job
	ref string
}

// Files returns the repository being rendered.
func (j *Job) Files() Files { return Files{job: j} }

// RefFiles returns the repository of the source with the given ref.
func (j *Job) RefFiles(ref string) Files { return Files{job: j, ref: ref} }

// Describe returns a name as messages show it.
func (f Files) Describe(name string) string { return wire.Describe(f.ref, name) }

// Stat returns what is at name, under its name without links.
func (f Files) Stat(name string) (wire.Entry, error) {
	answer, err := f.ask(wire.Stat, name)
	return answer.Entry, err
}

// Has reports whether there is something of the given type at name.
func (f Files) Has(name string, want wire.Type) (bool, error) {
	entry, err := f.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return entry.Type == want, err
}

// ReadDir lists a folder in order of name. It does not follow the links in it.
func (f Files) ReadDir(name string) ([]wire.Entry, error) {
	answer, err := f.ask(wire.ReadDir, name)
	return answer.Entries, err
}

// ReadFile returns a file's bytes.
func (f Files) ReadFile(name string) ([]byte, error) {
	answer, err := f.ask(wire.ReadFile, name)
	return answer.Data, err
}

// ReadText returns a file as UTF-8 with LF line ends, however it was saved.
func (f Files) ReadText(name string) ([]byte, error) {
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Text(f.Describe(name), data)
}

// Text is manifest.Text with an error that names the file.
func Text(file string, data []byte) ([]byte, error) {
	text, err := manifest.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return text, nil
}

// Join returns the name that a user's path has when read from dir. A path that
// starts with a slash starts from the repository's root.
func Join(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		dir = "."
	}
	return path.Join(dir, name)
}

// ErrAborted is the error of a read that the parent could not serve. The parent reports the cause.
var ErrAborted = errors.New("the render was aborted")

func (f Files) ask(kind wire.Kind, name string) (wire.Answer, error) {
	answer := f.job.Ask(wire.Need{Kind: kind, Ref: f.ref, Name: name})
	switch {
	case answer.Aborted:
		return answer, ErrAborted
	case answer.Absent:
		return answer, fmt.Errorf("%s: %w", f.Describe(name), fs.ErrNotExist)
	case answer.Problem != "":
		return answer, fmt.Errorf("%s: %s", f.Describe(name), answer.Problem)
	}
	return answer, nil
}
