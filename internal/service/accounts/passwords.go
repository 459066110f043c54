package accounts

import (
	"context"
	"time"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
)

// Anyone can ask for a password to be checked, and bcrypt is slow on purpose. These keep it from starving the controllers.
const (
	maxHashing = 2
	maxWaiting = 50
)

// passwords runs bcrypt, a few at a time.
type passwords struct {
	gatekeeper       auth.Gatekeeper
	waiting, hashing chan struct{}
}

func newPasswords() *passwords {
	return &passwords{waiting: make(chan struct{}, maxWaiting), hashing: make(chan struct{}, maxHashing)}
}

func (p *passwords) inTurn(ctx context.Context, work func() error) error {
	select {
	case p.waiting <- struct{}{}:
		defer func() { <-p.waiting }()
	default:
		return rpc.Errorf(rpc.ResourceExhausted, "too many sign-ins at once; try again in a moment")
	}
	select {
	case p.hashing <- struct{}{}:
		defer func() { <-p.hashing }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *passwords) check(ctx context.Context, config *auth.Config, name, password string) (verdict auth.Verdict, err error) {
	err = p.inTurn(ctx, func() error {
		verdict = p.gatekeeper.Check(config, name, password, time.Now())
		return nil
	})
	return verdict, err
}

func (p *passwords) hash(ctx context.Context, password string) (hash string, err error) {
	err = p.inTurn(ctx, func() (err error) {
		if hash, err = auth.Hash(password); err != nil {
			return rpc.Errorf(rpc.InvalidArgument, "%w", err)
		}
		return nil
	})
	return hash, err
}
