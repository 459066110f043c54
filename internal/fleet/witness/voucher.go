// Package witness makes a hub and its agents each other's witnesses of a restore of etcd.
//
// The hub keeps each agent's witness, sealed so that it can neither read nor alter it. Each agent keeps a voucher of the hub,
// sealed so that it can make none up. What follows from either is decided in package guard.
package witness

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
)

// head is what a hub says in a voucher.
type head struct {
	Mark guard.Mark `json:"mark"`
	// Apps is a digest of the voucher's Apps, and Meant of what they hold.
	Apps  string `json:"apps"`
	Meant string `json:"meant"`
	// Assignment and Acts are digests of the orders that the mark is later than.
	Assignment string `json:"assignment,omitempty"`
	Acts       string `json:"acts,omitempty"`
}

// issuer makes and checks the vouchers of one hub for one agent.
type issuer struct {
	name string
	key  []byte
}

var errForged = errors.New("this hub has not issued the voucher that the agent keeps. If that is damaged, remove the key " + voucherKey + " from the Secret " + AgentSecret + " in the agent's cluster, and restart the agent")

func (i issuer) seal(head []byte) []byte {
	mac := hmac.New(sha256.New, i.key)
	mac.Write([]byte(i.name + "\x00"))
	mac.Write(head)
	return mac.Sum(nil)
}

// issue returns a voucher for a witness, and for orders that are no later. before is the head of the agent's last, or empty.
func (i issuer) issue(w guard.Witness, orders *wire.Orders, before head) *wire.Voucher {
	apps, h := pack(guard.Witness{Intents: meant(w)}), before.with(w, orders)
	h.Mark, h.Apps = w.Mark, wire.Digest(apps)
	text, _ := json.Marshal(h) // No part of it fails to encode.
	return &wire.Voucher{Issuer: i.name, Epoch: w.Mark.Epoch, Counter: w.Mark.Counter, Head: text, Seal: i.seal(text), Apps: apps}
}

// check returns the head of a voucher, which may be nil. That of another hub, or for another agent, counts as none.
func (i issuer) check(v *wire.Voucher) (h head, err error) {
	if v == nil || v.Issuer != i.name {
		return head{}, nil
	}
	if !hmac.Equal(v.Seal, i.seal(v.Head)) || json.Unmarshal(v.Head, &h) != nil || len(v.Apps) > 0 && wire.Digest(v.Apps) != h.Apps {
		return head{}, errForged
	}
	return h, nil
}

// with returns the head that stands for a witness and orders, but for its mark. Orders that ask for nothing need no new one.
func (h head) with(w guard.Witness, orders *wire.Orders) head {
	h.Meant = wire.Digest([]any{w.Mark.Anchor, w.Mark.Epoch, entries(meant(w))})
	if orders.Digest != "" {
		h.Assignment = orders.Digest
	}
	var acts []any
	for _, command := range orders.Commands {
		// To refresh twice does no harm.
		if command.Refresh == "" {
			acts = append(acts, command.ID)
		}
	}
	for _, tombstone := range orders.Tombstones {
		acts = append(acts, tombstone)
	}
	if len(acts) > 0 {
		h.Acts = wire.Digest(acts)
	}
	return h
}

// meant leaves out how far the apps have got, which the hub has from the agent.
func meant(w guard.Witness) map[guard.Key]*guard.Intent {
	return trimmed(w.Intents, func(intent *guard.Intent) { intent.Revisions, intent.Sync = nil, nil })
}

// short returns a voucher, which may be nil, without its Apps.
func short(v *wire.Voucher) *wire.Voucher {
	if v == nil {
		return nil
	}
	head := *v
	head.Apps = nil
	return &head
}

// succeeds says why an agent that keeps one voucher, which may be nil, must not heed orders that come with another.
func succeeds(next, kept *wire.Voucher) error {
	switch {
	case next == nil && kept == nil:
		return nil
	case next == nil:
		return errors.New("the hub's orders have no voucher, so it may have been rewound")
	case kept != nil && bytes.Equal(next.Seal, kept.Seal):
		return nil
	case kept != nil && next.Issuer == kept.Issuer && (next.Epoch < kept.Epoch || next.Epoch == kept.Epoch && next.Counter < kept.Counter):
		return fmt.Errorf("the hub's anchor is at %d, and was at %d: its etcd has been restored, and it has not put that on record", next.Counter, kept.Counter)
	case len(next.Apps) == 0:
		return errors.New("the hub's orders have only a part of a new voucher")
	}
	return nil
}
