package kustomize

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// remote matches all that Kustomize would fetch or clone in place of a path: a URL, user@host:path, or a path on GitHub.
	remote = regexp.MustCompile(`(?is)^(git::)?((https?|ssh|file|oci)://|github\.com[/:]|[a-z][a-z0-9-]*@.*(/|\.git))`)
	// gitHost splits an address after its host, which ends at a colon only if there is no scheme.
	gitHost = regexp.MustCompile(`(?is)^(?:(https?://|ssh://)([^/]+/)|([^/:]+[/:]))(.*)$`)
	// gitSuffix finds the end of a repository's name.
	gitSuffix = regexp.MustCompile(`\.git(/|$)`)
)

// gitAddress is a folder of a repository at a revision.
type gitAddress struct{ repository, dir, revision string }

// parseGit reads a remote base in any of Kustomize's forms.
func parseGit(entry string) (gitAddress, error) {
	if strings.HasPrefix(strings.ToLower(entry), "git::") {
		entry = entry[len("git::"):]
	}
	entry, query, _ := strings.Cut(entry, "?")
	values, err := url.ParseQuery(query)
	if err != nil {
		return gitAddress{}, errors.New("its query is malformed")
	}
	parts := gitHost.FindStringSubmatch(entry)
	if parts == nil || parts[1] == "" && strings.HasPrefix(parts[4], "//") {
		return gitAddress{}, errors.New("a remote base must be in a Git repository that is reached by HTTPS, HTTP or SSH")
	}
	repository, dir, found := splitRepository(parts[4])
	if !found || repository == "" {
		return gitAddress{}, errors.New("it names no repository; put // between the repository and the folder")
	}
	if dir = path.Clean(strings.TrimLeft(dir, "/")); dir == ".." || strings.HasPrefix(dir, "../") {
		return gitAddress{}, errors.New("its folder is outside the repository")
	}
	host := standardHost(strings.ToLower(parts[1]), parts[2]+parts[3])
	return gitAddress{host + repository, dir, cmp.Or(values.Get("ref"), values.Get("version"))}, nil
}

// standardHost returns the start of an address that Git understands. Host ends with its separator.
func standardHost(scheme, host string) string {
	switch bare := host[:len(host)-1]; {
	case scheme != "":
		return scheme + host
	case strings.Contains(bare, "@"):
		return bare + ":"
	default:
		return "https://" + strings.ToLower(bare) + "/"
	}
}

// splitRepository splits what follows the host. With no marker, a repository is an owner and a name.
func splitRepository(name string) (repository, dir string, found bool) {
	if project, rest, isAzure := strings.Cut(name, "_git/"); isAzure {
		repository, dir, _ = strings.Cut(rest, "/")
		return project + "_git/" + repository, dir, true
	}
	if repository, dir, found = strings.Cut(name, "//"); found {
		return repository, dir, true
	}
	if at := gitSuffix.FindStringIndex(name); at != nil {
		end := at[0] + len(".git")
		return name[:end], name[end:], true
	}
	steps := strings.SplitN(name+"/", "/", 3)
	if len(steps) < 3 || steps[1] == "" {
		return "", "", false
	}
	return steps[0] + "/" + steps[1], steps[2], true
}

// form is what a remote entry of a kustomization names.
type form int

const (
	aRepository form = iota
	aFile
	// either is a file if the server has objects at the address, and otherwise a repository.
	either
)

// formOf goes by an entry's looks where they leave no doubt. Kustomize would ask
// the server each time, which costs a request, and one that a project may not allow.
func formOf(entry string) form {
	address, err := url.Parse(entry)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return aRepository
	}
	name, query := address.Path, address.Query()
	steps := strings.Split(name, "/")
	_, notGit := parseGit(entry)
	switch {
	case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))):
		return aFile
	case strings.Contains(name, "//"), slices.Contains(steps, "_git"), gitSuffix.MatchString(name):
		return aRepository
	case notGit != nil:
		return aFile
	case slices.ContainsFunc([]string{"raw", "api", "download"}, func(step string) bool { return slices.Contains(steps, step) }):
		return either
	case query.Has("ref"), query.Has("version"), strings.EqualFold(address.Host, "github.com"):
		return aRepository
	}
	return either
}
