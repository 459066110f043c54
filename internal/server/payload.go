package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/source"
)

// maxRefs bounds the work that one webhook causes. Polling finds the rest.
const maxRefs = 100

// pushes is what a push event says, whoever sent it.
type pushes struct {
	urls, refs    []string
	defaultBranch string
	commits       []commit
}

type commit struct{ Added, Modified, Removed []string }

// split returns a Push for each ref.
func (p pushes) split() ([]source.Push, error) {
	isEmpty := func(text string) bool { return text == "" }
	urls, refs := slices.DeleteFunc(p.urls, isEmpty), slices.Compact(slices.DeleteFunc(p.refs, isEmpty))
	if len(urls) == 0 || len(refs) == 0 {
		return nil, errors.New("the payload is not a push event: it needs a ref and the repository's URL")
	}
	var changed []string
	for _, c := range p.commits {
		changed = append(changed, slices.Concat(c.Added, c.Modified, c.Removed)...)
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	all := make([]source.Push, min(len(refs), maxRefs))
	for i := range all {
		all[i] = source.Push{URLs: urls, Ref: refs[i], DefaultBranch: strings.TrimPrefix(p.defaultBranch, "refs/heads/"), Changed: changed}
	}
	return all, nil
}

// decode tells JSON from a form by the body, since curl labels both as a form.
func decode(body []byte, kind string, event any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		form, err := url.ParseQuery(string(body))
		if err != nil || !form.Has("payload") {
			return errors.New("the body is neither a JSON object nor a form with a payload field")
		}
		body = []byte(form.Get("payload"))
	}
	if err := json.Unmarshal(body, event); err != nil {
		return fmt.Errorf("the payload is not a %s event: %w", kind, err)
	}
	return nil
}

// parseGitHub also reads the events of Gitea, Forgejo and Gogs.
func parseGitHub(body []byte) (pushes, error) {
	var event struct {
		Ref        string
		Commits    []commit
		Repository struct {
			HTMLURL       string `json:"html_url"`
			CloneURL      string `json:"clone_url"`
			SSHURL        string `json:"ssh_url"`
			DefaultBranch string `json:"default_branch"`
		}
	}
	err := decode(body, "push", &event)
	r := event.Repository
	return pushes{[]string{r.HTMLURL, r.CloneURL, r.SSHURL}, []string{event.Ref}, r.DefaultBranch, event.Commits}, err
}

// errNoTag is for a package of another kind than a container, or a manifest that was pushed by its digest.
var errNoTag = errors.New("it names no tag in a container registry")

// parseGitHubPackage reads a push to GitHub's container registry as that of a tag.
func parseGitHubPackage(body []byte) (pushes, error) {
	var event struct {
		Package struct {
			Name    string
			Owner   struct{ Login string }
			Version struct {
				URL       string                              `json:"package_url"`
				Container struct{ Tag struct{ Name string } } `json:"container_metadata"`
			} `json:"package_version"`
		}
	}
	if err := decode(body, "package", &event); err != nil {
		return pushes{}, err
	}
	p, tag := event.Package, event.Package.Version.Container.Tag.Name
	if tag == "" {
		return pushes{}, errNoTag
	}
	// Only package_url has the registry of an enterprise server.
	address := cmp.Or(strings.TrimSuffix(p.Version.URL, ":"+tag), "ghcr.io/"+p.Owner.Login+"/"+p.Name)
	return pushes{urls: []string{"oci://" + address}, refs: []string{"refs/tags/" + tag}}, nil
}

func parseGitLab(body []byte) (pushes, error) {
	var event struct {
		Ref     string
		Commits []commit
		Project struct {
			WebURL        string `json:"web_url"`
			HTTPURL       string `json:"git_http_url"`
			SSHURL        string `json:"git_ssh_url"`
			DefaultBranch string `json:"default_branch"`
		}
	}
	err := decode(body, "push", &event)
	p := event.Project
	return pushes{[]string{p.WebURL, p.HTTPURL, p.SSHURL}, []string{event.Ref}, p.DefaultBranch, event.Commits}, err
}

type link struct{ Href string }

func parseBitbucketCloud(body []byte) (pushes, error) {
	type ref struct{ Type, Name string }
	var event struct {
		Push       struct{ Changes []struct{ New, Old ref } }
		Repository struct{ Links struct{ HTML link } }
	}
	err := decode(body, "push", &event)
	p := pushes{urls: []string{event.Repository.Links.HTML.Href}}
	for _, change := range event.Push.Changes {
		// A deleted ref has only an old state.
		switch moved := cmp.Or(change.New, change.Old); {
		case moved.Name == "":
		case strings.HasSuffix(moved.Type, "tag"):
			p.refs = append(p.refs, "refs/tags/"+moved.Name)
		default:
			p.refs = append(p.refs, "refs/heads/"+moved.Name)
		}
	}
	return p, err
}

func parseBitbucketServer(body []byte) (pushes, error) {
	var event struct {
		Changes []struct {
			Ref   struct{ ID string }
			RefID string
		}
		Repository struct{ Links struct{ Clone []link } }
	}
	err := decode(body, "push", &event)
	var p pushes
	for _, clone := range event.Repository.Links.Clone {
		p.urls = append(p.urls, clone.Href)
	}
	for _, change := range event.Changes {
		p.refs = append(p.refs, cmp.Or(change.Ref.ID, change.RefID))
	}
	return p, err
}

func parseAzureDevOps(body []byte) (pushes, error) {
	var event struct {
		Resource struct {
			RefUpdates []struct{ Name string }
			Repository struct{ RemoteURL, SSHURL, DefaultBranch string }
		}
	}
	err := decode(body, "push", &event)
	r := event.Resource.Repository
	p := pushes{urls: []string{r.RemoteURL, r.SSHURL}, defaultBranch: r.DefaultBranch}
	for _, update := range event.Resource.RefUpdates {
		p.refs = append(p.refs, update.Name)
	}
	return p, err
}
