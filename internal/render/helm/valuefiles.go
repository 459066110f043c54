package helm

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// valueFile is an entry of valueFiles or fileParameters.
type valueFile struct {
	location
	// address is set in place of location for a file given by URL.
	address string
	// isGlob says that the location's name is a pattern.
	isGlob bool
	// secret says that the entry has a scheme of the helm-secrets plugin, and optional that this lets it be absent.
	secret, optional bool
}

func (f valueFile) String() string {
	if f.address != "" {
		return tool.ShortURL(f.address)
	}
	return f.location.String()
}

func (f valueFile) sameFile(other valueFile) bool {
	return f.location == other.location && f.address == other.address && f.isGlob == other.isGlob
}

func (r *release) read(field string, file valueFile) ([]byte, error) {
	if file.address != "" {
		return r.job.Download(field+": "+file.String(), file.address)
	}
	data, err := file.files.ReadFile(file.name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return data, nil
}

// cutSecrets returns the file that an entry for helm-secrets names. A key that
// it names is not used: that is a path on Argo CD's server, or in any namespace.
func cutSecrets(entry string) (file string, found bool) {
	scheme, rest, _ := strings.Cut(entry, "://")
	switch strings.TrimSuffix(scheme, "-kubernetes") {
	case "secrets":
		return rest, true
	case "secrets+age-import", "secrets+gpg-import":
		_, file, found = strings.Cut(rest, "?")
	}
	if !found {
		return entry, false
	}
	return file, true
}

// locate finds the file that an entry of valueFiles or fileParameters means.
func (r *release) locate(field, entry string) (file valueFile, err error) {
	if entry, file.secret = cutSecrets(entry); file.secret {
		entry, file.optional = strings.CutPrefix(entry, "?")
		entry = strings.TrimPrefix(entry, "sops!")
		if err := r.job.NeedKeys(field + ": secrets://" + tool.ShortURL(entry)); err != nil {
			return file, err
		}
	}
	first, rest, _ := strings.Cut(entry, "/")
	files, dir := r.job.Files(), r.job.Dir
	if ref, isRef := strings.CutPrefix(first, "$"); isRef && slices.Contains(r.job.Refs, ref) {
		files, dir, entry = r.job.RefFiles(ref), ".", rest
	} else if isRef && !strings.HasPrefix(ref, "$") && !strings.HasPrefix(strings.TrimPrefix(ref, "{"), "ARGOCD_") {
		// As an unknown variable it would vanish, and a file of the wrong repository be read.
		return file, fmt.Errorf("%s: %s names no source; give one of the app's sources ref: %s", field, first, ref)
	}
	entry = r.job.Expand(entry)
	if address, err := url.Parse(entry); err == nil && address.Scheme != "" || strings.Contains(entry, "://") {
		file.address = entry
		return file, r.checkScheme(field, entry)
	}
	file.location, file.isGlob = location{files, tool.Join(dir, entry)}, tool.IsGlob(entry)
	return file, nil
}

func (r *release) checkScheme(field, address string) error {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	switch {
	case scheme != "http" && scheme != "https":
		// What follows another scheme may be a secret itself.
		return fmt.Errorf("%s: a file cannot have the scheme %s://; use a path, https://, http:// or secrets://", field, scheme)
	case !slices.Contains(r.job.Ask(wire.Need{Kind: wire.ValuesSchemes}).List, scheme):
		return fmt.Errorf("%s: %s: helm.valuesFileSchemes in argocd-cm does not allow the scheme %s", field, tool.ShortURL(address), scheme)
	}
	return nil
}

// valueFiles expands patterns. Each file is used once, and one that is also named outright keeps that place.
func (r *release) valueFiles() ([]valueFile, error) {
	entries := make([]valueFile, len(r.options.ValueFiles))
	for i, entry := range r.options.ValueFiles {
		var err error
		if entries[i], err = r.locate("helm.valueFiles", entry); err != nil {
			return nil, err
		}
	}
	var files []valueFile
	for _, entry := range entries {
		if !entry.isGlob {
			if !slices.ContainsFunc(files, entry.sameFile) {
				files = append(files, entry)
			}
			continue
		}
		matches, err := entry.files.Glob(entry.name, wire.File)
		if err != nil {
			return nil, fmt.Errorf("helm.valueFiles: %w", err)
		}
		if len(matches) == 0 && !r.options.IgnoreMissingValueFiles && !entry.optional {
			return nil, fmt.Errorf("helm.valueFiles: %s matches no file", entry)
		}
		for _, name := range matches {
			match := valueFile{location: location{entry.files, name}}
			if !slices.ContainsFunc(entries, match.sameFile) && !slices.ContainsFunc(files, match.sameFile) {
				files = append(files, match)
			}
		}
	}
	return files, nil
}
