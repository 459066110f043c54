package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// ancestryDepth is how many generations of history a question of ancestry may fetch.
	ancestryDepth = 1000
	// maxWalk bounds the commits that one such question reads.
	maxWalk = 20 * ancestryDepth
	// dateSlack is how far the clocks of committers may disagree. A walk ends at a commit that is
	// older than the one it looks for by more, so a branch that only moves on costs a read or a few.
	dateSlack = 10 * time.Minute
	// deepenedFor is how long one fetch of history, or its failure, serves all who need the same.
	deepenedFor = 10 * time.Minute
)

// Lineage answers questions about the descendants of one commit. What it cannot find out it takes for "no".
type Lineage struct {
	remote *remote
	of     resolved
}

// Lineage returns that of the commit that a request names. After Resolve with the same request, it costs no request. It checks no signature.
func (s *Stores) Lineage(ctx context.Context, request Request) (*Lineage, error) {
	request.URL = strings.TrimSpace(request.URL)
	r, err := s.remote(request)
	var found resolved
	if err == nil {
		found, err = r.resolve(ctx, revision{name: cmp.Or(strings.TrimSpace(request.Revision), "HEAD"), tagPrefix: request.TagPrefix}, request.NotBefore)
	}
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
	}
	return &Lineage{r, found}, nil
}

// LeadsTo reports whether the commits in the store show that one descends from the lineage's. It makes no request.
func (l *Lineage) LeadsTo(sha string) bool {
	return isSHA(sha) && slices.ContainsFunc(l.remote.store.objects.descendants(l.of.commit, []plumbing.Hash{plumbing.NewHash(sha)}),
		func(c dated) bool { return c.id == plumbing.NewHash(sha) })
}

// Deepen fetches the recent history of a commit, unless the store shows already how it is related to the lineage's.
func (l *Lineage) Deepen(ctx context.Context, sha string) error {
	if !isSHA(sha) || l.LeadsTo(sha) {
		return nil
	}
	if other, err := l.remote.store.objects.commit(plumbing.NewHash(sha)); err == nil &&
		len(l.remote.store.objects.descendants(other, []plumbing.Hash{plumbing.NewHash(l.of.commit.sha)})) > 0 {
		return nil
	}
	return l.deepen(ctx, []string{sha})
}

// Later returns at most limit descendants that were committed by a time and that the default
// branch or a tag holds, newest first. Other branches are left out: nobody may have reviewed them.
func (l *Lineage) Later(ctx context.Context, by time.Time, limit int) ([]string, error) {
	var wanted []string
	var tips []plumbing.Hash
	for name, ref := range l.of.refs.refs {
		if name == "HEAD" || strings.HasPrefix(name, "refs/tags/") {
			wanted, tips = append(wanted, ref.id.String()), append(tips, ref.commit)
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	if err := l.deepen(ctx, slices.Compact(slices.Sorted(slices.Values(wanted)))); err != nil {
		return nil, err
	}
	var shas []string
	for _, c := range l.remote.store.objects.descendants(l.of.commit, tips) {
		if len(shas) < limit && !c.committed.After(by.Add(dateSlack)) {
			shas = append(shas, c.id.String())
			l.remote.vouchFor(c.id)
		}
	}
	return shas, nil
}

// vouchFor spares a commit that has come with the history of these credentials' own refs a fetch of its own.
func (r *remote) vouchFor(id plumbing.Hash) {
	f := newFlight[*commitTree]()
	close(f.done)
	if f.value, f.err = r.store.objects.commit(id); f.err == nil {
		r.rememberCommit(f)
	}
}

type deepening [sha256.Size]byte

func (l *Lineage) deepen(ctx context.Context, tips []string) error {
	r := l.remote
	r.store.useHistory(r.shared.now())
	return l.ask(ctx, deepening(sha256.Sum256(lines(tips))), time.Now().Add(-deepenedFor), func() error {
		return r.store.fetchGenerations(l.of.refs.from, tips, ancestryDepth)
	})
}

// fetchGenerations fetches tips with their nearest ancestors.
func (s *store) fetchGenerations(from endpoint, tips []string, depth int) error {
	return s.change(func(ctx context.Context) error {
		recent := s.readNames(recentFile)
		work, err := s.newScratch(recent, recent)
		if err != nil {
			return err
		}
		defer work.remove()
		if err := work.fetch(ctx, from, tips, "--depth="+strconv.Itoa(depth)); err != nil {
			return err
		}
		return s.adopt(work)
	})
}

type recollection string

// Forgotten reports whether the server says that it has no such commit. After a force-push it keeps the old
// ones until it collects them, weeks later; a restored server or a stale mirror has never had them. One that
// only refuses to hand out what no ref holds says nothing.
func (l *Lineage) Forgotten(ctx context.Context, sha string) (bool, error) {
	if !isSHA(sha) {
		return false, nil
	}
	err := l.ask(ctx, recollection(sha), l.of.listed, func() error {
		_, err := l.remote.store.fetchCommit(l.of.refs.from, sha)
		return err
	})
	if errors.Is(err, errWantRefused) {
		return strings.Contains(err.Error(), "not our ref"), nil
	}
	return false, err
}

// ask shares a fetch among all who have the same question.
func (l *Lineage) ask(ctx context.Context, question any, notBefore time.Time, fetch func() error) error {
	f := l.remote.historyCheck(question, notBefore, func() error {
		started := time.Now()
		err := fetch()
		if !errors.Is(err, errWantRefused) {
			l.remote.observe(true, started, err)
		}
		return err
	})
	if err := f.wait(ctx); err != nil {
		return err
	}
	return f.err
}

type dated struct {
	id        plumbing.Hash
	committed time.Time
}

// descendants returns the commits that lie between tips and an ancestor, without that, as far as they are present. The newest are first.
func (o *objects) descendants(ancestor *commitTree, tips []plumbing.Hash) []dated {
	root, floor := plumbing.NewHash(ancestor.sha), ancestor.committed.Add(-dateSlack)
	children, seen := map[plumbing.Hash][]dated{}, map[plumbing.Hash]bool{root: true}
	for queue := slices.Clone(tips); len(queue) > 0 && len(seen) < maxWalk; queue = queue[1:] {
		id := queue[0]
		if seen[id] || !o.has(id) {
			continue
		}
		seen[id] = true
		commit, err := view{o, id}.read(id)
		if err != nil || commit.kind != plumbing.CommitObject || dateOf(commit.data).Before(floor) {
			continue
		}
		for _, parent := range parentsOf(commit.data) {
			children[parent], queue = append(children[parent], dated{id, dateOf(commit.data)}), append(queue, parent)
		}
	}
	clear(seen)
	found := []dated{{id: root}}
	for i := 0; i < len(found); i++ {
		for _, child := range children[found[i].id] {
			if !seen[child.id] {
				seen[child.id], found = true, append(found, child)
			}
		}
	}
	found = found[1:]
	// Of two in one second, the one further from the ancestor is the newer.
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b dated) int { return b.committed.Compare(a.committed) })
	return found
}

func parentsOf(commit []byte) (parents []plumbing.Hash) {
	headers, _, _ := bytes.Cut(commit, []byte("\n\n"))
	for line := range strings.SplitSeq(string(headers), "\n") {
		if parent, is := strings.CutPrefix(line, "parent "); is {
			parents = append(parents, plumbing.NewHash(parent))
		}
	}
	return parents
}
