package git_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/moorcd/moor/internal/source/git"
)

func TestRevisions(t *testing.T) {
	f := setUp(t)
	var c [5]string
	for i := range c {
		c[i] = f.commit(files{"n": string(rune('0' + i))})
	}
	pull := f.commitTo("pull", files{"n": "pull"})
	for _, command := range []string{
		"update-ref refs/pull/1/head " + pull, "branch -D pull",
		"tag v1.0.0 " + c[0], "tag -a -m release v1.2.0 " + c[1], "tag v1.10.0 " + c[2], "tag v2.0.0-rc.1 " + c[3], "tag 1.2 " + c[0],
		"tag web/v1.0.0 " + c[1], "tag web/v1.5.0 " + c[3],
		"branch team/topic " + c[2], "branch 3.x " + c[1], "branch deadbeef " + c[3],
		"branch both " + c[0], "tag both " + c[1], "branch same " + c[2], "tag -a -m same same " + c[2],
		"tag folder main^{tree}",
	} {
		f.git(strings.Fields(command)...)
	}
	tagObject := f.git("rev-parse", "v1.2.0")

	for _, test := range []struct{ revision, prefix, want string }{
		{"", "", c[4]}, {"HEAD", "", c[4]}, {"main", "", c[4]}, {" main\n", "", c[4]}, {"refs/heads/main", "", c[4]},
		{"team/topic", "", c[2]}, {"3.x", "", c[1]}, {"deadbeef", "", c[3]}, {"same", "", c[2]},
		{"refs/heads/both", "", c[0]}, {"refs/tags/both", "", c[1]}, {"refs/pull/1/head", "", pull}, {"pull/1/head", "", pull},
		{"v1.0.0", "", c[0]}, {"v1.2.0", "", c[1]}, {"1.2", "", c[0]}, {tagObject, "", c[1]},
		{"1.*", "", c[2]}, {"*", "", c[2]}, {">=1.0.1 <1.10", "", c[1]}, {">=2.0.0-0", "", c[3]},
		{"1.x", "web/", c[3]}, {"v1.0.0", "web/", c[1]}, {"main", "web/", c[4]},
		{c[1], "", c[1]}, {strings.ToUpper(c[2]), "", c[2]}, {c[0][:7], "", c[0]}, {c[3][:12], "", c[3]}, {pull[:8], "", pull},
	} {
		request := f.now(test.revision)
		request.TagPrefix = test.prefix
		commit := f.wantCommit(request, test.want)
		f.wantFile(commit, "n", f.git("show", test.want+":n"))
	}

	for _, test := range []struct{ revision, prefix, want string }{
		{"both", "", "ambiguous: it is both a branch and a tag; write refs/heads/both or refs/tags/both"},
		{"absent", "", `revision "absent" not found`},
		{"--upload-pack=false", "", "not found"},
		{"main~1", "", "not found"},
		{"1.0.0", "", "not found"},
		{"9.*", "", "no tag is in that range"},
		{"2.*", "web/", `no tag with the prefix "web/"`},
		{"v1.2.0", "web/", `"web/v1.2.0" not found`},
		{c[0][:6], "", "not found"},
		{"abcdef0123", "", "not found"},
		{strings.Repeat("a", 40), "", "not found"},
		{"folder", "", "not a commit"},
	} {
		request := f.now(test.revision)
		request.TagPrefix = test.prefix
		f.wantError(request, f.repo.URL, test.want)
		if _, err := f.stores.Resolve(t.Context(), request); !errors.Is(err, git.ErrRevision) {
			t.Errorf("%v does not wrap ErrRevision", err)
		}
	}
}

func TestHistoryChanges(t *testing.T) {
	f := setUp(t)
	f.wantError(f.now("HEAD"), "the repository is empty")
	topic := f.commitTo("topic", files{"a": "topic"})
	f.wantError(f.now("HEAD"), "the default branch does not exist")
	f.wantCommit(f.now("topic"), topic)

	first := f.commit(files{"a": "1", "b": "1"})
	second := f.commit(files{"a": "2", "b": "2"})
	before := f.wantCommit(f.now("main"), second)
	f.git("update-ref", "refs/heads/main", first)
	f.wantFile(f.wantCommit(f.now("main"), first), "b", "1")
	rewritten := f.commit(files{"a": "3"})
	f.wantFile(f.wantCommit(f.now("main"), rewritten), "a", "3")
	f.wantFile(before, "a", "2")

	f.git("branch", "-D", "topic")
	f.wantError(f.now("topic"), "not found")
	f.git("branch", "topic/next", first)
	f.wantCommit(f.now("topic/next"), first)
}

// oldProtocol makes the server one that gives out only the tips of refs.
func oldProtocol(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Git-Protocol")
		next.ServeHTTP(w, r)
	})
}

func TestServerThatRefusesSHAs(t *testing.T) {
	f := setUp(t)
	f.server.Intercept(oldProtocol)
	old, tagged := f.commit(files{"a": "old"}), f.commit(files{"a": "tagged"})
	f.git("tag", "-a", "-m", "release", "v1", tagged)
	tip := f.commit(files{"a": "tip"})
	f.wantCommit(f.now("main"), tip)
	f.wantCommit(f.now("v1"), tagged)
	f.wantFile(f.wantCommit(f.now(old), old), "a", "old")

	later := f.commit(files{"a": "later"})
	tip = f.commit(files{"a": "newer tip"})
	f.wantCommit(f.now("main"), tip)
	f.wantFile(f.wantCommit(f.now(later), later), "a", "later")
}

func TestPushBetweenListingAndFetch(t *testing.T) {
	f := setUp(t)
	f.commit(files{"a": "1"})
	next := f.commitTo("next", files{"a": "2"})
	var once sync.Once
	f.server.Intercept(func(server http.Handler) http.Handler {
		return oldProtocol(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.UserAgent(), "moor") {
				once.Do(func() { f.git("update-ref", "refs/heads/main", next) })
			}
			server.ServeHTTP(w, r)
		}))
	})
	f.wantCommit(f.now("main"), next)
}
