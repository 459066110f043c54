package extent

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

// follow takes in what a file can point at.
func (e *Extent) follow(name string) {
	switch base := path.Base(name); {
	case path.Ext(base) == ".jsonnet", base == wire.Program:
		// A program reads what it likes.
		e.Unbounded = true
	case base == "kustomization.yaml", base == "kustomization.yml", base == "Kustomization":
		e.eachText(name, e.kustomizationText)
	case base == "Chart.yaml", base == "requirements.yaml", base == "Chart.lock", base == "requirements.lock":
		e.eachText(name, func(dir, field, text string) {
			if folder, isLocal := strings.CutPrefix(text, "file://"); isLocal {
				e.add(dir, folder)
			} else if field == "repository" {
				e.Foreign = true
			}
		})
	case strings.HasPrefix(base, ".argocd-source"):
		e.eachText(name, func(_, field, text string) {
			if strings.Contains(text, "$") || !slices.Contains(harmlessOverrides, field) {
				e.Unbounded = true
			}
		})
	}
}

// harmlessOverrides are the fields of an override file that name no file. They are those that image updaters write.
var harmlessOverrides = []string{"images", "name", "value", "namespace", "namePrefix", "nameSuffix", "releaseName"}

// eachText calls visit with each text in a file, and the name of the field that has it. An empty map counts as an empty text.
func (e *Extent) eachText(name string, visit func(dir, field, text string)) {
	data, err := e.repository.Tree.ReadFile(name)
	var documents []manifest.Document
	if err == nil {
		documents, err = manifest.Documents(name, data)
	}
	e.Unbounded = e.Unbounded || err != nil
	var walk func(field string, value any)
	walk = func(field string, value any) {
		switch v := value.(type) {
		case map[string]any:
			if len(v) == 0 {
				visit(path.Dir(name), field, "")
			}
			for key, child := range v {
				walk(key, child)
			}
		case []any:
			for _, child := range v {
				walk(field, child)
			}
		case string:
			visit(path.Dir(name), field, v)
		}
	}
	for _, document := range documents {
		walk("", document.Value)
	}
}

// address matches what Kustomize takes for a URL or a repository.
var address = regexp.MustCompile(`(?i)://|^[\w.-]+@[\w.-]+[:/]|^github\.com[:/]|^git::`)

// kustomizationText takes every text for a path, so that it need not know which fields hold one.
func (e *Extent) kustomizationText(dir, field, text string) {
	switch field = strings.ToLower(field); {
	case slices.Contains([]string{"generators", "transformers", "validators"}, field),
		slices.Contains([]string{"name", "chartname", "version", "chartversion"}, field) && strings.Contains(text, ".."):
		// The first lead to files with paths of their own, and the others count from the charts' folder.
		e.Unbounded = true
	case address.MatchString(text):
		e.Foreign = true
		e.Unbounded = e.Unbounded || strings.Contains(strings.ToLower(text), e.repository.Name)
	case strings.Contains(text, "\n"):
	default:
		// A generator's file may be written key=path.
		_, file, _ := strings.Cut(text, "=")
		for _, written := range []string{text, file} {
			if strings.Contains(written, "..") || strings.HasPrefix(written, "/") && written != "/" || written == "/" && field == "resources" {
				e.add(dir, written)
			}
		}
	}
}

func (e *Extent) addKustomize(src argo.ApplicationSource) {
	if src.Kustomize == nil {
		return
	}
	for _, component := range src.Kustomize.Components {
		e.kustomizationText(src.Path, "resources", component)
	}
	for _, patch := range src.Kustomize.Patches {
		e.kustomizationText(src.Path, "path", patch.Path)
	}
}

// addHelm takes in the value files and file parameters of a source, which need not be the repository's own.
func (e *Extent) addHelm(src argo.ApplicationSource, own bool, sources argo.ApplicationSources) {
	if src.Helm == nil {
		return
	}
	entries := slices.Clone(src.Helm.ValueFiles)
	for _, parameter := range src.Helm.FileParameters {
		entries = append(entries, parameter.Path)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry, "https://") || strings.HasPrefix(entry, "http://") {
			e.Foreign = true
			continue
		}
		dir, here := src.Path, own
		first, rest, _ := strings.Cut(strings.TrimPrefix(entry, "secrets://"), "/")
		if i := slices.IndexFunc(sources, func(s argo.ApplicationSource) bool { return s.Ref != "" && "$"+s.Ref == first }); i >= 0 {
			dir, here, entry = ".", e.repository.Is(sources[i]), rest
		}
		entry = strings.TrimPrefix(entry, "secrets://")
		if strings.ContainsAny(entry, `$:!\`) || strings.HasPrefix(entry, "?") {
			e.Unbounded = e.Unbounded || slices.ContainsFunc(sources, e.repository.Is)
		} else if pattern := strings.IndexAny(entry, "*?[{"); here && pattern >= 0 {
			e.Unbounded = e.Unbounded || strings.Contains(entry[pattern:], "..")
			e.add(dir, entry[:strings.LastIndex(entry[:pattern], "/")+1])
		} else if here {
			e.add(dir, entry)
		}
	}
}
