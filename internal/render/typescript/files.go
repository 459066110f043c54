package typescript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/moorcd/moor/internal/manifest"
)

// readText returns a file, decrypted if SOPS encrypted it.
func (p *program) readText(name string) ([]byte, error) {
	text, err := p.job.Files().ReadText(name)
	if err != nil {
		return nil, err
	}
	return p.job.Plain(name, text)
}

// readJSON returns a file that is known to be JSON.
func (p *program) readJSON(name string) ([]byte, error) {
	text, err := p.readText(name)
	if err != nil {
		return nil, err
	}
	// The decoder's own message quotes a character, which may be a secret's.
	if syntax, is := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); is {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: invalid JSON; it is one value, with no comments, trailing commas or NaN", name, line)
	}
	return text, nil
}

// readYAML returns a file's one document as JSON.
func (p *program) readYAML(name string) ([]byte, error) {
	text, err := p.readText(name)
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents(name, text)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return []byte("null"), nil
	case len(documents) > 1:
		return nil, fmt.Errorf("%s: the file has a second document; read a file of objects with readObjects", documents[1].Origin)
	}
	return json.Marshal(documents[0].Value)
}

// placed is an object on its way to the program.
type placed struct {
	Body   json.RawMessage `json:"body"`
	Origin manifest.Origin `json:"origin"`
}

func withOrigins(objects []*manifest.Object) []placed {
	all := make([]placed, len(objects))
	for i, o := range objects {
		all[i] = placed{o.JSON, o.Origin}
	}
	return all
}

func (p *program) readObjects(name string) ([]placed, error) {
	data, err := p.job.Files().ReadFile(name)
	if err == nil {
		data, err = p.job.PlainObjects(name, data)
	}
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Decode(name, data)
	return withOrigins(objects), err
}

func (p *program) readDir(name string) ([]string, error) {
	entries, err := p.job.Files().ReadDir(name)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names, err
}
