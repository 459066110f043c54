package source

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// Push is a Git host's word that a ref has moved, or a tag in its registry. It is
// only a hint to look again: anyone may have sent it.
type Push struct {
	// URLs are spellings of the repository's address.
	URLs []string
	// Ref is the full name, such as refs/heads/main.
	Ref string
	// DefaultBranch is the branch that HEAD names, or empty if unknown.
	DefaultBranch string
	// Changed are the paths that the host listed. Hosts cut the list short.
	Changed []string
}

// Concerns reports whether the push may have moved a source's revision. When in
// doubt it says yes, which costs one listing.
func (p Push) Concerns(repoURL, targetRevision string) bool {
	revision := strings.TrimSpace(targetRevision)
	if strings.HasPrefix(repoURL, "oci://") {
		revision = cmp.Or(revision, "latest")
		// A tag cannot hold a plus, so Helm writes an underscore.
		if IsVersion(revision) {
			revision = strings.ReplaceAll(revision, "+", "_")
		}
	}
	return p.isTo(repoURL) && p.moves(revision)
}

// ConcernsChart reports whether the push is of a chart in a registry. Any version
// counts: one has several spellings, and an app that has found its own asks nothing.
func (p Push) ConcernsChart(repoURL, chart string) bool {
	return chart != "" && p.isTo("oci://"+strings.TrimRight(strings.TrimPrefix(repoURL, "oci://"), "/")+"/"+chart)
}

func (p Push) isTo(repoURL string) bool {
	repository := repositoryOf(repoURL)
	return repository != "" && slices.ContainsFunc(p.URLs, func(u string) bool { return repositoryOf(u) == repository })
}

func (p Push) moves(revision string) bool {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	tag, isTag := strings.CutPrefix(p.Ref, "refs/tags/")
	switch {
	case revision == "" || revision == "HEAD":
		return isBranch && (p.DefaultBranch == "" || branch == p.DefaultBranch)
	case revision == p.Ref, "refs/"+revision == p.Ref, isBranch && revision == branch, isTag && revision == tag:
		return true
	}
	// A version may stand behind the source's tag prefix.
	return isTag && (Range(revision) != nil || IsVersion(revision) && strings.HasSuffix(tag, revision))
}

// repositoryOf returns host and path, which all the addresses of a repository share.
func repositoryOf(repoURL string) string {
	u, err := url.Parse(manifest.NormalizeRepoURL(repoURL))
	if err != nil || u.Host == "" {
		return ""
	}
	// Hosts offer SSH on port 443 under a name of its own.
	host := u.Hostname()
	if u.Scheme == "ssh" {
		host = strings.TrimPrefix(strings.TrimPrefix(host, "ssh."), "altssh.")
		// Azure DevOps has v3/ORGANIZATION/PROJECT/NAME for ORGANIZATION/PROJECT/_git/NAME.
		if parts := strings.Split(u.Path, "/"); len(parts) == 5 && parts[1] == "v3" {
			switch below := "/" + parts[3] + "/_git/" + parts[4]; host {
			case "dev.azure.com":
				return host + "/" + parts[2] + below
			case "vs-ssh.visualstudio.com":
				return "dev.azure.com/" + parts[2] + below
			}
		}
	}
	if organization, isAzure := strings.CutSuffix(host, ".visualstudio.com"); isAzure {
		return "dev.azure.com/" + organization + strings.TrimPrefix(u.Path, "/defaultcollection")
	}
	return host + u.Path
}
