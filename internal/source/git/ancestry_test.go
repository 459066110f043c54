package git_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/source/git"
)

func (f *fixture) lineage(sha string) *git.Lineage {
	f.t.Helper()
	lineage, err := f.stores.Lineage(f.t.Context(), git.Request{URL: f.repo.URL, Revision: sha})
	f.must(err)
	return lineage
}

// follow commits, and fetches the commit as a poll does.
func (f *fixture) follow(content string) string {
	f.t.Helper()
	sha := f.commit(files{"a": content})
	f.wantCommit(f.now("main"), sha)
	return sha
}

func TestAncestryOfFetchedCommitsCostsNoRequest(t *testing.T) {
	f := setUp(t)
	first, second, third := f.follow("1"), f.follow("2"), f.follow("3")
	if requests := f.requestsDuring(func() {
		if !f.lineage(first).LeadsTo(third) || f.lineage(third).LeadsTo(second) || f.lineage(first).LeadsTo(first) || f.lineage(first).LeadsTo("v1") {
			t.Error("a wrong answer")
		}
		f.must(f.lineage(third).Deepen(t.Context(), first))
	}); requests != 0 {
		t.Errorf("%d requests", requests)
	}
}

func TestAGapInHistoryIsUnknownUntilItIsFetched(t *testing.T) {
	f := setUp(t)
	first := f.follow("1")
	side := f.commitTo("side", files{"b": "1"})
	f.commit(files{"a": "never polled"})
	last := f.follow("3")
	f.wantCommit(f.now("side"), side)
	if f.lineage(first).LeadsTo(last) {
		t.Error("it knows what it has not fetched")
	}
	f.must(f.lineage(first).Deepen(t.Context(), last))
	if !f.lineage(first).LeadsTo(last) {
		t.Error("it does not know what it has fetched")
	}
	if requests := f.requestsDuring(func() { f.must(f.lineage(side).Deepen(t.Context(), last)) }); requests != 0 || f.lineage(side).LeadsTo(last) {
		t.Errorf("another branch leads to main, or that took %d requests", requests)
	}
}

func TestAForcePushIsToldFromALoss(t *testing.T) {
	f := setUp(t)
	first, second := f.follow("1"), f.follow("2")
	forgotten := func() bool {
		f.wantCommit(f.now("main"), first)
		answer, err := f.lineage(first).Forgotten(t.Context(), second)
		f.must(err)
		if again := f.requestsDuring(func() { _, _ = f.lineage(first).Forgotten(t.Context(), second) }); again != 0 {
			t.Errorf("the same question took %d more requests", again)
		}
		return answer
	}
	f.git("update-ref", "refs/heads/main", first)
	if forgotten() {
		t.Error("a force-push passes for a loss")
	}

	// In the old protocol, a server gives out only what a ref names.
	f.server.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del("Git-Protocol")
			next.ServeHTTP(w, r)
		})
	})
	if forgotten() {
		t.Error("a force-push to a server that does not tell passes for a loss")
	}
	f.server.Intercept(nil)

	f.git("gc", "--quiet", "--prune=now")
	if !forgotten() || !f.lineage(first).LeadsTo(second) {
		t.Error("the loss is not seen")
	}
}

func TestLaterCommitsAreThoseOfTheDefaultBranchAndTags(t *testing.T) {
	f := setUp(t)
	f.commit(files{"a": "0"})
	pinned, second := f.commit(files{"a": "1"}), f.commit(files{"a": "2"})
	f.commitTo("unreviewed", files{"b": "1"})
	released := f.commitTo("release", files{"c": "1"})
	f.git("tag", "--message=release", "v1", "release")
	third := f.commit(files{"a": "3"})
	f.wantCommit(f.now(pinned), pinned)

	later := func(by time.Time, limit int) []string {
		shas, err := f.lineage(pinned).Later(t.Context(), by, limit)
		f.must(err)
		return shas
	}
	got := later(time.Now(), 10)
	if want := []string{second, released, third}; len(got) != 3 || got[2] != second || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %s, want %s", strings.Join(got, " "), strings.Join(want, " "))
	}
	if requests := f.requestsDuring(func() {
		if few, none := later(time.Now(), 1), later(time.Now().Add(-time.Hour), 10); len(few) != 1 || len(none) != 0 {
			t.Errorf("within the bounds: %q and %q", few, none)
		}
		f.wantFile(f.wantCommit(git.Request{URL: f.repo.URL, Revision: second}, second), "a", "2")
	}); requests != 0 {
		t.Errorf("%d more requests", requests)
	}
}
