package link

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Keeper stores an agent's identity, for all its replicas.
type Keeper interface {
	// Load reads what is stored now, past any cache.
	Load(ctx context.Context) (Kept, error)
	// Save replaces the identity, or fails with ErrOutrun if that is no longer as it was loaded.
	Save(ctx context.Context, loaded, next []byte) error
}

// ErrOutrun says that another replica has written first.
var ErrOutrun = errors.New("the identity has changed meanwhile")

// Kept is what a Keeper has.
type Kept struct {
	// Token is the one that the user has given, or "".
	Token string
	// Identity is empty at first. It has private keys.
	Identity []byte
	// Born is when this cluster first had an Identity.
	Born time.Time
}

// keyring is a stored identity. Pending is the key for a new token: it is stored before the
// hub hears of it, and Current goes on working until the hub has taken it.
type keyring struct {
	Current *identity `json:"current,omitempty"`
	Pending *identity `json:"pending,omitempty"`
}

// identity is never changed once it is made.
type identity struct {
	Hub    string `json:"hub"`
	HubKey []byte `json:"hubKey"`
	Agent  string `json:"agent"`
	// Token is the digest of the one that it has come from.
	Token   string    `json:"token"`
	Seed    []byte    `json:"seed"`
	Since   time.Time `json:"since"`
	Lineage lineage   `json:"lineage,omitempty"`
}

func newSeed() []byte {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // It never fails.
	return seed
}

func (i *identity) key() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(i.Seed) }

func (i *identity) addressee() addressee { return addressee{i.Hub, i.HubKey, i.key()} }

func (i *identity) from(token Token) bool { return i != nil && i.Token == token.Digest() }

func (i *identity) same(other *identity) bool {
	return i != nil && other != nil && bytes.Equal(i.Seed, other.Seed)
}

func (i *identity) successor(now time.Time) *identity {
	next := *i
	next.Seed, next.Since = newSeed(), now
	next.Lineage = i.Lineage.extend(i.key(), publicOf(next.key()))
	return &next
}

// follows reports whether an identity has come from another by rotation.
func (i *identity) follows(other *identity) bool {
	return i != nil && other != nil && i.Lineage.leads(publicOf(other.key()), publicOf(i.key()))
}

func parseKeyring(data []byte) (ring keyring, sound bool) {
	whole := func(i *identity) bool {
		return i == nil || len(i.Seed) == ed25519.SeedSize && len(i.HubKey) == encSize && len(i.Lineage)%generation == 0 && i.Agent != ""
	}
	if len(data) > 0 && (json.Unmarshal(data, &ring) != nil || !whole(ring.Current) || !whole(ring.Pending)) {
		return keyring{}, false
	}
	return ring, true
}

// Enrolled reports whether a Kept.Identity is sound, and has a key that a hub has taken.
func Enrolled(identity []byte) bool {
	ring, _ := parseKeyring(identity)
	return ring.Current != nil
}

// holdings are what an agent has loaded.
type holdings struct {
	keyring
	token Token
	// tokenFault says why there is no token.
	tokenFault *Fault
	born       int64
}

func keeperFault(err error) error {
	return (&Fault{KeeperFailed, "cannot read or store the agent's identity: " + err.Error(), "let the agent get, create and update Secrets in its namespace"}).coded()
}

// stepTime bounds each load and each claim, so that one that hangs leaves time for the next.
const stepTime = 15 * time.Second

// revise loads the keyring, and stores it if edit changes it. When another replica has written in between, it starts again.
func (c *Client) revise(ctx context.Context, edit func(*holdings)) (h holdings, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	for range 5 {
		var kept Kept
		if kept, err = c.Keeper.Load(ctx); err != nil {
			break
		}
		ring, sound := parseKeyring(kept.Identity)
		if !sound {
			return h, (&Fault{BadIdentity, "the Secret moor-agent-identity is damaged", "restore it, or else delete it, " + newToken("NAME")}).coded()
		}
		h = holdings{keyring: ring, born: kept.Born.Unix()}
		if strings.TrimSpace(kept.Token) == "" {
			h.tokenFault = &Fault{NoToken, "the agent has no token", "run moor agent create on the hub, " + putToken}
		} else if h.token, err = ParseToken(kept.Token); err != nil {
			h.tokenFault = &Fault{BadToken, "the Secret moor-agent: " + err.Error(), "copy the token again, or " + newToken("NAME")}
		}
		if edit(&h); h.keyring == ring {
			return h, nil
		}
		next, _ := json.Marshal(h.keyring) // No part of it fails to encode.
		if err = c.Keeper.Save(ctx, kept.Identity, next); err == nil {
			return h, nil
		} else if !errors.Is(err, ErrOutrun) {
			break
		}
	}
	return h, keeperFault(err)
}

// claim asks the hub to take an identity's key, by its lineage or by the token.
func (c *Client) claim(ctx context.Context, id *identity, token Token) error {
	ctx, cancel := context.WithTimeoutCause(ctx, stepTime, errSilent)
	defer cancel()
	h := head{Agent: id.Agent, Op: admitOp, Lineage: id.Lineage}
	if id.from(token) {
		h.Secret = token.Secret
	}
	_, err := c.caller().call(ctx, id.addressee(), h, nil, nil)
	return err
}

// settle returns the identity to use, after it has loaded what is stored and redeemed a new token. Given one that the hub
// has refused, it also has the hub catch up. Each step can be repeated, by any replica, so a crash loses nothing.
func (c *Client) settle(ctx context.Context, refused *identity) (*identity, error) {
	if err := c.settling.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.settling.Release(1)
	known := c.Memory.latest.Load()
	h, err := c.revise(ctx, func(h *holdings) {
		// The agent's etcd may have been restored to before a rotation, or to before it enrolled.
		if known.follows(h.Current) {
			h.Current = known
		} else if h.Current == nil && known.from(h.token) {
			h.keyring = keyring{Current: known}
		}
		if h.tokenFault == nil && !h.Current.from(h.token) && !h.Pending.from(h.token) {
			h.Pending = &identity{Hub: h.token.Hub, HubKey: h.token.HubKey, Agent: h.token.Agent, Token: h.token.Digest(), Seed: newSeed(), Since: time.Now()}
		}
	})
	if err != nil {
		return nil, err
	}
	var unredeemed error
	if h.tokenFault != nil && (h.Current == nil || h.tokenFault.Reason != NoToken) {
		unredeemed = h.tokenFault.coded()
	}
	if pending := h.Pending; pending != nil {
		if h, err = c.redeem(ctx, h); err == nil {
			c.log().Info("enrolled with the hub", "agent", pending.Agent, "hub", pending.Hub)
			unredeemed = nil
		} else if pending.from(h.token) || unredeemed == nil && h.Current == nil {
			unredeemed = err
		}
	}
	c.adopt(h, FaultOf(unredeemed))
	if h.Current == nil {
		return nil, unredeemed
	}
	if refused != nil {
		if err := c.claim(ctx, h.Current, h.token); err != nil {
			// Whoever has given a new token wants to hear of that one.
			return nil, cmp.Or(unredeemed, err)
		}
	}
	return h.Current, nil
}

// redeem makes the pending identity the current one, if the hub takes it. Otherwise it returns the holdings as they were.
func (c *Client) redeem(ctx context.Context, before holdings) (holdings, error) {
	if err := c.claim(ctx, before.Pending, before.token); err != nil {
		return before, err
	}
	after, err := c.revise(ctx, func(h *holdings) {
		if h.Pending.same(before.Pending) {
			h.keyring = keyring{Current: h.Pending}
		} else if h.Current == nil || h.Current.same(before.Current) {
			h.Current = before.Pending
		}
	})
	if err != nil {
		return before, err
	}
	return after, nil
}

// rotate stores a successor of the key. The hub learns of it when it refuses the next request.
func (c *Client) rotate(ctx context.Context, old *identity) error {
	// No poll is open meanwhile.
	ctx, cancel := context.WithTimeout(ctx, c.Timing.settled().Patience/2)
	defer cancel()
	if !c.settling.TryAcquire(1) {
		return nil
	}
	defer c.settling.Release(1)
	h, err := c.revise(ctx, func(h *holdings) {
		if h.Current.same(old) {
			h.Current = old.successor(time.Now())
		}
	})
	if err == nil && h.Current != nil {
		c.adopt(h, c.State().TokenFault)
	}
	return err
}
