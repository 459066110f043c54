package tool

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/moorcd/moor/internal/render/wire"
)

// In the methods of this file, place says where the source names the input, and begins any error.

// Chart returns the files of a chart in a Helm repository or a registry. With no version it is the latest.
func (j *Job) Chart(place, repository, name, version string) (Files, error) {
	return j.chart(place, repository, name, version, "")
}

// Dependency is Chart for one that a Chart.yaml names.
func (j *Job) Dependency(place, repository, name, version string) (Files, error) {
	return j.chart(place, repository, name, version, "dependency")
}

func (j *Job) chart(place, repository, name, version, role string) (Files, error) {
	label := strings.TrimSuffix(ShortURL(repository), "/") + "/" + name
	return j.open(wire.Chart, place, label, version, wire.Args{repository, name, cmp.Or(version, "*"), role})
}

// Repository returns the files of a Git repository at a revision.
func (j *Job) Repository(place, address, revision string) (Files, error) {
	return j.open(wire.Repository, place, ShortURL(address), revision, wire.Args{address, revision})
}

func (j *Job) open(kind wire.Kind, place, label, revision string, args wire.Args) (Files, error) {
	if revision != "" {
		label += "@" + revision
	}
	need := wire.Need{Kind: kind, Ref: wire.RemoteRef(label, kind, args), Args: args, Place: place}
	_, err := j.Fetch(need)
	return Files{job: j, ref: need.Ref}, err
}

// Download returns the file at a URL.
func (j *Job) Download(place, address string) ([]byte, error) {
	j.HideURL(address)
	answer, err := j.Fetch(wire.Need{Kind: wire.Download, Args: wire.Args{address}, Place: place})
	return answer.Data, err
}

// Fetch asks for an input from outside, and turns a Problem into an error.
func (j *Job) Fetch(need wire.Need) (wire.Answer, error) {
	answer := j.Ask(need)
	switch {
	case answer.Aborted:
		return answer, ErrAborted
	case answer.Problem != "":
		return answer, fmt.Errorf("%s: %s", need.Place, answer.Problem)
	}
	return answer, nil
}

// HideURL adds the login and the query of an address to Secrets, either of which may hold a token.
func (j *Job) HideURL(address string) {
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		for _, part := range []string{parsed.RawQuery, parsed.User.String(), parsed.User.Username(), password} {
			j.Secrets.Add(part)
		}
		for name, values := range parsed.Query() {
			if name != "ref" && name != "version" {
				j.Secrets.Add(values[0])
			}
		}
	}
}
