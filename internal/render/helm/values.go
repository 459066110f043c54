package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// userValues returns the values laid over the chart's own. From low to high:
// value files, inline values, parameters, file parameters.
func (r *release) userValues() (map[string]any, error) {
	files, err := r.valueFiles()
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	for _, file := range files {
		data, err := file.files.ReadFile(file.name)
		if errors.Is(err, fs.ErrNotExist) && r.options.IgnoreMissingValueFiles {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("helm.valueFiles: %w", err)
		}
		layer, err := parseValues(file.files.Describe(file.name), data)
		if err != nil {
			return nil, err
		}
		values = loader.MergeMaps(values, layer)
	}
	field, inline := "helm.values", []byte(r.options.Values)
	if object := r.options.ValuesObject; object != nil && object.Raw != nil {
		field, inline = "helm.valuesObject", object.Raw
	}
	layer, err := parseValues(field, inline)
	if err != nil {
		return nil, err
	}
	r.job.Hide(layer)
	values = loader.MergeMaps(values, layer)
	if err := r.setParameters(values); err != nil {
		return nil, err
	}
	return values, r.setFileParameters(values)
}

func parseValues(file string, data []byte) (map[string]any, error) {
	text, err := tool.Text(file, data)
	if err != nil {
		return nil, err
	}
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, valuesError(file, text)
	}
	return values, nil
}

// valuesError says why Helm refused some values. Its own message counts lines
// from the start of a document, and may quote them.
func valuesError(file string, text []byte) error {
	documents, err := manifest.Documents(file, text)
	if err != nil {
		return err
	}
	for _, document := range documents {
		if _, isMap := document.Value.(map[string]any); !isMap {
			return fmt.Errorf("%s: values must be a map", document.Origin)
		}
	}
	return fmt.Errorf("%s: Helm cannot read these values as YAML", file)
}

// location is a file in the source's repository or in that of a ref.
type location struct {
	files tool.Files
	name  string
	// isGlob says that name is a pattern.
	isGlob bool
}

// locate finds the file that an entry of valueFiles or fileParameters means.
func (r *release) locate(field, entry string) (location, error) {
	first, rest, _ := strings.Cut(entry, "/")
	files, dir := r.job.Files(), r.job.Dir
	if ref, isRef := strings.CutPrefix(first, "$"); isRef && slices.Contains(r.job.Refs, ref) {
		files, dir, entry = r.job.RefFiles(ref), ".", rest
	} else if isRef && !strings.HasPrefix(ref, "$") && !strings.HasPrefix(strings.TrimPrefix(ref, "{"), "ARGOCD_") {
		// As an unknown variable it would vanish, and a file of the wrong repository be read.
		return location{}, fmt.Errorf("%s: %s names no source; give one of the app's sources ref: %s", field, first, ref)
	}
	entry = r.job.Expand(entry)
	if address, err := url.Parse(entry); err == nil && address.Scheme != "" || strings.Contains(entry, "://") {
		return location{}, tool.NotSupported(field+": "+tool.ShortURL(entry), "files given by URL")
	}
	return location{files, tool.Join(dir, entry), tool.IsGlob(entry)}, nil
}

// valueFiles expands patterns. Each file is used once, and one that is also named outright keeps that place.
func (r *release) valueFiles() ([]location, error) {
	entries := make([]location, len(r.options.ValueFiles))
	for i, entry := range r.options.ValueFiles {
		var err error
		if entries[i], err = r.locate("helm.valueFiles", entry); err != nil {
			return nil, err
		}
	}
	var files []location
	for _, entry := range entries {
		if !entry.isGlob {
			if !slices.Contains(files, entry) {
				files = append(files, entry)
			}
			continue
		}
		matches, err := entry.files.Glob(entry.name, wire.File)
		if err != nil {
			return nil, fmt.Errorf("helm.valueFiles: %w", err)
		}
		if len(matches) == 0 && !r.options.IgnoreMissingValueFiles {
			return nil, fmt.Errorf("helm.valueFiles: %s matches no file", entry.files.Describe(entry.name))
		}
		for _, name := range matches {
			if match := (location{files: entry.files, name: name}); !slices.Contains(entries, match) && !slices.Contains(files, match) {
				files = append(files, match)
			}
		}
	}
	return files, nil
}

// setParameters applies the last entry of each name, as --set or --set-string does.
func (r *release) setParameters(values map[string]any) error {
	for i, p := range r.options.Parameters {
		if slices.ContainsFunc(r.options.Parameters[i+1:], func(later argo.HelmParameter) bool { return later.Name == p.Name }) {
			continue
		}
		set := strvals.ParseInto
		if p.ForceString {
			set = strvals.ParseIntoString
		}
		assignment := p.Name + "=" + escapeCommas(r.job.Expand(p.Value))
		if set(assignment, values) != nil {
			// Helm's message quotes the value.
			return fmt.Errorf("helm.parameters: cannot set %q: the name or the value is malformed, or a value on its path is of another type", p.Name)
		}
		if alone, err := strvals.ParseString(assignment); err == nil {
			r.job.Hide(alone)
		}
	}
	return nil
}

// escapeCommas keeps a value in one piece, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}

func (r *release) setFileParameters(values map[string]any) error {
	for _, p := range r.options.FileParameters {
		file, err := r.locate("helm.fileParameters", p.Path)
		if err != nil {
			return err
		}
		data, err := file.files.ReadFile(file.name)
		if err != nil {
			return fmt.Errorf("helm.fileParameters: %w", err)
		}
		r.job.Secrets.Add(string(data))
		if strvals.ParseIntoFile(p.Name+"=file", values, func([]rune) (any, error) { return string(data), nil }) != nil {
			return fmt.Errorf("helm.fileParameters: cannot set %q: the name is malformed, or a value on its path is of another type", p.Name)
		}
	}
	return nil
}
