package git_test

import (
	"errors"
	"testing"

	"github.com/moorcd/moor/internal/signature"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/test/gitserver"
)

// signing is a fixture with a key that the project trusts, and one that is only in the keyring.
type signing struct {
	*fixture
	ada, eve gitserver.GPGKey
	policy   git.Policy
}

func setUpSigning(t *testing.T) *signing {
	s := &signing{fixture: setUp(t), ada: gitserver.NewGPGKey(t), eve: gitserver.NewGPGKey(t)}
	s.policy.Signers = signature.Signers{Keys: []string{s.ada.ID}, GPG: signature.NewKeyring(map[string]string{"a": s.ada.Public, "e": s.eve.Public})}
	return s
}

func (s *signing) sign(branch string, by gitserver.Signer, paragraphs ...string) string {
	s.t.Helper()
	sha, err := s.repo.Sign(branch, by, paragraphs...)
	s.must(err)
	return sha
}

func (s *signing) signed(by gitserver.Signer, paragraphs ...string) string {
	s.t.Helper()
	s.commit(files{"a": "1"})
	return s.sign("main", by, paragraphs...)
}

func (s *signing) checked(revision string) git.Request {
	request := s.now(revision)
	request.Verify = &s.policy
	return request
}

func TestSignatureOfTheHead(t *testing.T) {
	s := setUpSigning(t)
	unsigned := s.commit(files{"a": "1"})
	s.wantCommit(s.now("main"), unsigned)
	if _, err := s.stores.Resolve(t.Context(), s.checked("main")); !errors.Is(err, git.ErrUntrusted) {
		t.Errorf("a commit that another project had fetched gives %v", err)
	}
	s.signed(s.eve)
	s.wantError(s.checked("main"), s.eve.ID, "does not allow")
	good := s.signed(s.ada)
	for _, revision := range []string{"main", good, good[:8]} {
		s.wantCommit(s.checked(revision), good)
	}
	s.wantError(s.checked(unsigned), "commit "+unsigned[:12]+" is not signed")

	request := s.checked("main")
	s.wantCommit(request, good)
	s.policy.Signers.GPG = nil
	s.wantError(request, "not in ConfigMap")
}

func TestSignatureOfATag(t *testing.T) {
	s := setUpSigning(t)
	unsigned, signed := s.commit(files{"a": "1"}), s.signed(s.ada)
	s.must(s.repo.SignTag("by-eve", unsigned, s.eve))
	s.git("tag", "-a", "-m", "release", "annotated", signed)
	s.git("tag", "light", signed)
	s.wantError(s.checked("annotated"), "tag ", "is not signed")
	s.wantCommit(s.checked("light"), signed)
	s.wantError(s.checked("by-eve"), "does not allow")
	s.wantError(s.checked(unsigned), "is not signed")

	s.must(s.repo.SignTag("v1.0.0", unsigned, s.ada))
	for _, revision := range []string{unsigned, "v1.0.0", "1.x"} {
		s.wantCommit(s.checked(revision), unsigned)
	}
	s.git("branch", "old", unsigned)
	s.wantError(s.checked("old"), "is not signed")
	s.policy.History = true
	s.wantError(s.checked("v1.0.0"), "commit "+unsigned[:12]+" is not signed")
}

func TestSignaturesOfTheHistory(t *testing.T) {
	const seal = "Argocd-gpg-seal: reviewed"
	s := setUpSigning(t)
	s.policy.History = true
	s.signed(s.ada)
	s.signed(s.ada)
	s.wantCommit(s.checked("main"), s.git("rev-parse", "main"))

	unsigned := s.commit(files{"a": "2"})
	s.commitTo("early", files{"b": "1"})
	early := s.sign("early", s.ada)
	s.signed(s.eve, seal)
	s.signed(s.ada, seal, "The trailer is only quoted.")
	s.wantError(s.checked("main"), s.eve.ID, "strict mode")
	s.wantError(s.checked("early"), unsigned[:12]+" is not signed")

	s.signed(s.ada, seal)
	sealed := s.signed(s.ada)
	s.wantCommit(s.checked("main"), sealed)
	merge := func(other string) string {
		s.git("update-ref", "refs/heads/main", s.git("commit-tree", "-m", "Merge", "-p", "main", "-p", other, "main^{tree}"))
		return s.sign("main", s.ada)
	}
	merged := merge(early)
	s.wantCommit(s.checked("main"), merged)

	stray := s.commitTo("late", files{"b": "2"})
	merge(stray)
	s.wantError(s.checked("main"), stray[:12]+" is not signed")

	request := s.checked(merged)
	s.wantCommit(request, merged)
	s.policy.Signers.Keys = []string{s.eve.ID}
	s.wantError(request, "does not allow")
}
