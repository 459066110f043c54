package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/glob"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/signature"
	"github.com/moorcd/moor/internal/source/git"
)

// Choice is what is read in place of a revision of a repository. The zero value changes nothing.
type Choice struct {
	// Revision is fetched, unless there is a Local. It is that one's SHA then.
	Revision string
	Local    *git.Local
	// Uncommitted says that Local has other files than its commit.
	Uncommitted bool
}

// commit returns a Git repository at a revision, as the subject's project may see it: with the
// signatures that it demands, and the submodules that it allows. The caller has checked
// repoURL itself against the project's sourceRepos.
func (r *Sources) commit(ctx context.Context, s *Subject, repoURL, revision, tagPrefix string, notBefore time.Time) (render.Content, error) {
	// The tree outlives this call, and should not keep the app in memory.
	project, limits, repositories := s.Project, s.Limits(), s.Repositories
	rules := sha256.Sum256(fmt.Appendf(nil, "%q %q %x", project.Name, project.Spec.SourceRepos, repositories.Digest()))
	request := git.Request{
		URL: repoURL, Access: repositories.Access("git", repoURL, project.Name),
		Revision: revision, TagPrefix: tagPrefix, NotBefore: notBefore,
		Submodule: func(url string) (reach.Access, error) {
			if err := limits.Source(url); err != nil {
				return reach.Access{}, err
			}
			return repositories.Access("git", url, project.Name), nil
		},
		SubmoduleRules: string(rules[:]),
	}
	demand, err := signatureDemand(&project.Spec, repoURL)
	if err != nil {
		return render.Content{}, InvalidSpec("project %s: spec.sourceIntegrity: %w", project.Name, err)
	}
	if demand != nil {
		request.Verify = &git.Policy{
			Signers: signature.Signers{Keys: demand.Keys, GPG: repositories.GPGKeys, SSH: s.Settings.AllowedSigners},
			History: demand.Mode == argo.SourceIntegrityGitPolicyGPGModeStrict,
		}
	}
	if r.Choose != nil {
		choice := r.Choose(repoURL, revision)
		switch {
		case choice.Revision == "":
		case choice.Local == nil, demand != nil && !choice.Uncommitted:
			// Signatures are checked on what the server has.
			request.Revision, request.TagPrefix = choice.Revision, ""
		case demand != nil:
			return render.Content{}, InvalidSpec("project %s demands signatures, and the working tree has changes that are in no commit", project.Name)
		default:
			return render.Content{Tree: r.Git.Open(choice.Local, request).Tree, Revision: choice.Revision, RepoURL: repoURL}, nil
		}
	}
	var found git.Commit
	err = r.try(ctx, s, credential.Target{Kind: credential.Git, Address: repoURL, Project: project.Name}, notBefore, func(notBefore time.Time, _ bool) (err error) {
		request.NotBefore = notBefore
		found, err = r.Git.Resolve(ctx, request)
		return err
	})
	if err != nil {
		return render.Content{}, err
	}
	return render.Content{Tree: found.Tree, Revision: found.SHA, RepoURL: repoURL}, nil
}

// AllowsManifests says why given manifests may not stand in for the app's sources, or nil: nobody has signed them.
func (s *Subject) AllowsManifests() error {
	for _, src := range s.App.Spec.AllSources() {
		if demand, err := signatureDemand(&s.Project.Spec, src.RepoURL); demand != nil || err != nil {
			return InvalidSpec("operation.sync.manifests cannot be used, since project %s demands signatures", s.Project.Name)
		}
	}
	return nil
}

// signatureDemand returns the signatures that a project wants in a repository, or nil
// for none. A rule that is not understood is an error, never a reason to skip the check.
func signatureDemand(project *argo.AppProjectSpec, repoURL string) (*argo.SourceIntegrityGitPolicyGPG, error) {
	integrity := project.SourceIntegrity
	switch {
	case integrity != nil && integrity.Git != nil:
		return policyFor(integrity.Git.Policies, repoURL)
	case len(project.SignatureKeys) > 0:
		demand := &argo.SourceIntegrityGitPolicyGPG{Mode: argo.SourceIntegrityGitPolicyGPGModeHead}
		for _, key := range project.SignatureKeys {
			demand.Keys = append(demand.Keys, key.KeyID)
		}
		return demand, nil
	case integrity != nil:
		return nil, errors.New("it has no git policies, and Moor enforces no others")
	}
	return nil, nil
}

func policyFor(policies []*argo.SourceIntegrityGitPolicy, repoURL string) (*argo.SourceIntegrityGitPolicyGPG, error) {
	var matching []*argo.SourceIntegrityGitPolicy
	for i, policy := range policies {
		if policy == nil {
			continue
		}
		if covered, err := covers(policy.Repos, repoURL); err != nil {
			return nil, fmt.Errorf("git.policies[%d]: %w", i, err)
		} else if covered {
			matching = append(matching, policy)
		}
	}
	switch {
	case len(matching) == 0:
		return nil, nil
	case len(matching) > 1:
		return nil, fmt.Errorf("%d policies match %s, and only one may", len(matching), manifest.RedactURL(repoURL))
	case matching[0].GPG == nil:
		return nil, fmt.Errorf("the policy for %s has no gpg, and Moor enforces no other method", manifest.RedactURL(repoURL))
	}
	switch demand := matching[0].GPG; demand.Mode {
	case argo.SourceIntegrityGitPolicyGPGModeNone:
		return nil, nil
	case argo.SourceIntegrityGitPolicyGPGModeHead, argo.SourceIntegrityGitPolicyGPGModeStrict:
		return demand, nil
	default:
		return nil, fmt.Errorf("the mode %q is not none, head or strict", demand.Mode)
	}
}

// covers reports whether some pattern matches a URL, and none that starts with "!". The first
// kind also matches other spellings of the URL, so that an app cannot spell its way out of a policy.
func covers(patterns []argo.SourceIntegrityGitPolicyRepo, repoURL string) (covered bool, err error) {
	plain := manifest.NormalizeRepoURL(repoURL)
	for _, repo := range patterns {
		text, excludes := strings.CutPrefix(repo.URL, "!")
		written, err := glob.Compile(text)
		if err != nil {
			return false, fmt.Errorf("%q is not a valid pattern: %w", manifest.RedactURL(text), err)
		}
		if excludes && written.Match(repoURL) {
			return false, nil
		} else if excludes {
			continue
		}
		covered = covered || slices.ContainsFunc([]string{repoURL, plain, plain + ".git"}, written.Match)
		if normalised, err := glob.Compile(manifest.NormalizeRepoURL(text)); err == nil && normalised.Match(plain) {
			covered = true
		}
	}
	return covered, nil
}
