package generate

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
	"github.com/moorcd/moor/internal/manifest"
)

func (r *run) git(g *argo.GitGenerator, rows *table) error {
	add := r.files
	if len(g.Directories) > 0 {
		add = r.directories
	} else if len(g.Files) == 0 {
		return errors.New("has neither directories nor files")
	}
	tree, err := r.commit(g.RepoURL, g.Revision)
	if err != nil {
		return err
	}
	if err := add(tree, g, rows); err != nil {
		return fmt.Errorf("%s: %w", manifest.RedactURL(g.RepoURL), err)
	}
	return nil
}

func (r *run) directories(tree *commit, g *argo.GitGenerator, rows *table) error {
	names, err := tree.directories(g.Directories, r.options.HiddenDirectories)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := rows.add(r.withPath(row{}, g.PathParamPrefix, name, "")); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (r *run) files(tree *commit, g *argo.GitGenerator, rows *table) error {
	names, err := tree.files(g.Files, r.options.NewGlobbing)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := r.file(tree, name, g.PathParamPrefix, rows); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// file gives a row for each object in a file. An empty file is one object.
func (r *run) file(tree *commit, name, prefix string, rows *table) error {
	content, err := tree.read(name)
	if err != nil {
		return err
	}
	var decoded any
	if err := template.Decode(string(content), &decoded); err != nil {
		return err
	}
	if _, isList := decoded.([]any); !isList {
		decoded = []any{decoded}
	}
	found, ok := objects(decoded)
	if !ok {
		return errors.New("is neither an object nor a list of objects")
	}
	for _, object := range found {
		params, err := r.document(object)
		if err != nil {
			return err
		}
		if err := rows.add(r.withPath(params, prefix, path.Dir(name), path.Base(name))); err != nil {
			return err
		}
	}
	return nil
}

// withPath adds the parameters of a folder, and of a file in it if there is one.
func (r *run) withPath(params row, prefix, folder, file string) row {
	about := map[string]any{"basename": path.Base(folder), "basenameNormalized": template.Normalize(path.Base(folder))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, template.Normalize(file)
	}
	segments := strings.Split(folder, "/")
	if r.set.Spec.GoTemplate {
		about["path"], about["segments"] = folder, segments
		if prefix == "" {
			params["path"] = about
		} else {
			params[prefix] = map[string]any{"path": about}
		}
		return params
	}
	key := "path"
	if prefix != "" {
		key = prefix + ".path"
	}
	params[key] = folder
	for name, value := range about {
		params[key+"."+name] = value
	}
	for i, segment := range segments {
		params[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return params
}
