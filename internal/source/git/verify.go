package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/moorcd/moor/internal/signature"
)

// Policy says whose signatures a revision must have.
type Policy struct {
	Signers signature.Signers
	// History demands them of every ancestor too, back to the commits that seal it.
	History bool
}

// ErrUntrusted is wrapped by the error for a revision that lacks the signatures that its Policy demands.
var ErrUntrusted = errors.New("signature check failed")

const (
	// maxVouchingTags bounds the tags that are tried for a commit that is named by its SHA.
	maxVouchingTags = 8
	// verdictTime is how long the verdict on a history stands, since keys expire.
	verdictTime = time.Hour
)

// verify checks the signature of the annotated tag that a revision names, or else that of its commit.
func (r *remote) verify(ctx context.Context, policy *Policy, name revision, found resolved, notBefore time.Time) error {
	_, err := r.checkSignature(policy, found.commit.objects, found.head)
	if errors.Is(err, ErrUntrusted) && isSHA(name.name) {
		// A sync asks by SHA for what a comparison found by a tag.
		tags := found.refs.tagsOf(found.commit.objects.owner)
		if slices.ContainsFunc(tags[:min(len(tags), maxVouchingTags)], func(tag string) bool {
			tagged, err := r.resolve(ctx, revision{name: tag}, notBefore)
			if err == nil && tagged.commit.sha == found.commit.sha {
				_, err = r.checkSignature(policy, tagged.commit.objects, tagged.head)
				return err == nil
			}
			return false
		}) {
			err = nil
		}
	}
	if err != nil || !policy.History {
		return err
	}
	return r.verifyHistory(ctx, policy, found)
}

// checkSignature returns a commit or tag, also if the error is that it is not trusted.
func (r *remote) checkSignature(policy *Policy, objects view, id plumbing.Hash) ([]byte, error) {
	found, err := objects.read(id)
	if err != nil {
		return nil, err
	}
	split := signature.OfCommit
	if found.kind == plumbing.TagObject {
		split = signature.OfTag
	}
	if err := policy.Signers.Verify(split(found.data), r.shared.now()); err != nil {
		return found.data, fmt.Errorf("%w: %s %.12s %w", ErrUntrusted, found.kind, id.String(), err)
	}
	return found.data, nil
}

type verdictKey struct {
	signers [32]byte
	commit  plumbing.Hash
	period  int64
}

// verdict is what came of checking a commit with its ancestors.
type verdict struct {
	err error
	// seals are those at which the check stopped.
	seals []plumbing.Hash
}

var errShallow = errors.New("the server does not have the whole history, so its signatures cannot be checked")

// verifyHistory fetches the history only if the store lacks a commit that must be checked.
func (r *remote) verifyHistory(ctx context.Context, policy *Policy, found resolved) error {
	now := r.shared.now()
	r.store.useHistory(now)
	key := verdictKey{policy.Signers.Digest(), found.commit.objects.owner, now.UnixNano() / int64(verdictTime)}
	if known, ok := r.store.verdicts.get(key); ok {
		return known.err
	}
	f := r.historyCheck(key, found.listed, func() error {
		made := r.judgeHistory(policy, key)
		if errors.Is(made.err, errShallow) {
			if err := r.store.fetchHistory(found.refs.from, found.commit.sha); err != nil {
				return fmt.Errorf("get the history to check its signatures: %w", err)
			}
			made = r.judgeHistory(policy, key)
		}
		if made.err == nil || errors.Is(made.err, ErrUntrusted) {
			r.store.verdicts.put(key, made, 1)
		}
		return made.err
	})
	if err := f.wait(ctx); err != nil {
		return err
	}
	return f.err
}

// historyCheck shares a check among callers, and repeats its failure until there is a newer listing.
func (r *remote) historyCheck(key any, listed time.Time, check func() error) *flight[struct{}] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f, known := r.checks.get(key); known && (!f.finished() || !f.started.Before(listed)) {
		return f
	}
	f := newFlight[struct{}]()
	f.started = time.Now()
	r.checks.put(key, f, 1)
	r.shared.background(func() {
		defer close(f.done)
		f.err = check()
	})
	return f
}

// sealTrailer, in the last paragraph of a trusted commit's message, vouches for all its ancestors.
var sealTrailer = regexp.MustCompile(`(?m)^Argocd-gpg-seal:`)

func isSeal(commit []byte) bool {
	_, message, _ := bytes.Cut(bytes.TrimSpace(commit), []byte("\n\n"))
	last := bytes.LastIndex(message, []byte("\n\n"))
	return last >= 0 && sealTrailer.Match(message[last:])
}

// judgeHistory wants each commit either trusted or an ancestor of a trusted seal.
func (r *remote) judgeHistory(policy *Policy, key verdictKey) verdict {
	objects := view{r.store.objects, key.commit}
	var seals, suspects []plumbing.Hash
	faults := map[plumbing.Hash]error{}
	err := objects.ancestors([]plumbing.Hash{key.commit}, func(id plumbing.Hash) (bool, error) {
		if known, ok := r.store.verdicts.get(verdictKey{key.signers, id, key.period}); ok && known.err == nil {
			seals = append(seals, known.seals...)
			return false, nil
		}
		commit, err := r.checkSignature(policy, objects, id)
		switch {
		case errors.Is(err, ErrUntrusted):
			suspects, faults[id] = append(suspects, id), err
			return false, nil
		case err == nil && isSeal(commit):
			seals = append(seals, id)
			return false, nil
		}
		return true, err
	})
	if err == nil {
		// A branch may have forked before a seal, and been merged after it.
		err = objects.ancestors(seals, func(id plumbing.Hash) (bool, error) {
			delete(faults, id)
			return len(faults) > 0, nil
		})
	}
	if err != nil {
		return verdict{err: err}
	}
	for _, id := range suspects {
		if fault := faults[id]; fault != nil {
			return verdict{err: fmt.Errorf("%w; in strict mode each commit needs a trusted signature, or a later seal", fault)}
		}
	}
	slices.SortFunc(seals, func(a, b plumbing.Hash) int { return bytes.Compare(a[:], b[:]) })
	return verdict{seals: slices.Compact(seals)}
}

// ancestors visits each commit once, nearest first, and goes on to its parents if visit says so.
func (o view) ancestors(from []plumbing.Hash, visit func(plumbing.Hash) (bool, error)) error {
	seen := map[plumbing.Hash]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		if seen[id] = true; !o.has(id) {
			return errShallow
		}
		if further, err := visit(id); err != nil {
			return err
		} else if !further {
			continue
		}
		commit, err := o.read(id)
		if err != nil {
			return err
		}
		queue = append(queue, parentsOf(commit.data)...)
	}
	return nil
}
