package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/manifest"
)

// Description is what a commit says of itself.
type Description struct {
	// Author is "Name <address>".
	Author  string
	Date    time.Time
	Message string
	// Tags are those that point at it, sorted.
	Tags []string
}

// Describe returns the description of the commit that a request names. It checks no signature.
func (s *Stores) Describe(ctx context.Context, request Request) (Description, error) {
	description, err := s.describe(ctx, request)
	if err != nil {
		return Description{}, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
	}
	return description, nil
}

func (s *Stores) describe(ctx context.Context, request Request) (Description, error) {
	request.URL = strings.TrimSpace(request.URL)
	r, err := s.remote(request)
	if err != nil {
		return Description{}, err
	}
	found, err := r.resolve(ctx, revision{name: cmp.Or(strings.TrimSpace(request.Revision), "HEAD"), tagPrefix: request.TagPrefix}, request.NotBefore)
	if err != nil {
		return Description{}, err
	}
	id := plumbing.NewHash(found.commit.sha)
	stored, err := found.commit.objects.read(id)
	if err != nil {
		return Description{}, err
	}
	d := parseDescription(string(stored.data))
	for name, ref := range found.refs.refs {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok && ref.commit == id {
			d.Tags = append(d.Tags, tag)
		}
	}
	slices.Sort(d.Tags)
	return d, nil
}

// parseDescription reads a commit object. Its author is on a line such as "author A <a@example.com> 1700000000 +0100".
func parseDescription(commit string) Description {
	head, message, _ := strings.Cut(strings.ToValidUTF8(commit, "\uFFFD"), "\n\n")
	d := Description{Message: strings.TrimSpace(message)}
	for line := range strings.SplitSeq(head, "\n") {
		if author, ok := strings.CutPrefix(line, "author "); ok {
			end := strings.LastIndex(author, ">") + 1
			stamp, _, _ := strings.Cut(strings.TrimSpace(author[end:]), " ")
			if seconds, err := strconv.ParseInt(stamp, 10, 64); err == nil {
				d.Date = time.Unix(seconds, 0).UTC()
			}
			d.Author = author[:end]
			break
		}
	}
	return d
}
