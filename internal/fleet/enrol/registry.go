// Package enrol keeps in Kubernetes what the link needs kept: on a hub its key and who may connect, and on an agent its identity.
package enrol

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/settings"
)

// Registry is the hub's link.Directory, and shows each agent's presence in its status.
type Registry struct {
	// Server is the hub's end of the link.
	Server *link.Server
	// Address is the URL at which other replicas reach this one. It is set before the election begins.
	Address string

	plane    *control.Plane
	board    *controller.Board
	identity string
	log      *slog.Logger

	// term is nil on a standby.
	term atomic.Pointer[term]

	mu sync.Mutex
	// key was parsed from keyText.
	key     *link.HubKey
	keyText []byte
}

// NewRegistry must be called before the plane runs. identity is this replica's in the election.
func NewRegistry(plane *control.Plane, board *controller.Board, identity string, log *slog.Logger) *Registry {
	r := &Registry{plane: plane, board: board, identity: identity, log: log}
	r.Server = &link.Server{Directory: r, Log: log}
	plane.Agents.OnChange(func(before, after *moor.Agent) {
		if after == nil {
			after = before
		}
		r.Server.Recheck(after.Name)
		r.look(after.Name)
	})
	r.Server.OnPresence(func(agent string, _ link.Presence) { r.look(agent) })
	board.Post(settings.HubAddressNote, func() string {
		if r.Key() == nil {
			return ""
		}
		return r.Address
	})
	board.Post(settings.HubHeardNote, r.heardNote)
	plane.Metrics.FollowAgents(func() []*moor.Agent {
		if !r.Server.Leading() {
			return nil
		}
		return plane.Agents.List()
	})
	return r
}

// Key is of link.Directory.
func (r *Registry) Key() *link.HubKey {
	text := r.plane.Secret(settings.HubSecret)[settings.HubSecretKey]
	r.mu.Lock()
	defer r.mu.Unlock()
	if !bytes.Equal(text, r.keyText) {
		var err error
		r.keyText = text
		if r.key, err = link.ParseHubKey(text); err != nil {
			r.log.Error("the hub has lost its key, so no agent can connect; restore the Secret", "secret", settings.HubSecret, "error", err)
		}
	}
	return r.key
}

// Leader is of link.Directory.
func (r *Registry) Leader() string {
	if address, holder := r.board.Read(settings.HubAddressNote); holder != "" && holder != r.identity {
		return address
	}
	return ""
}

// Names is of link.Directory.
func (r *Registry) Names() (names []string) {
	for _, agent := range r.plane.Agents.List() {
		names = append(names, agent.Name)
	}
	return names
}

func (r *Registry) keyOf(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: r.plane.Namespace, Name: name}
}

// Member is of link.Directory.
func (r *Registry) Member(name string) link.Member {
	var heard time.Time
	if t := r.term.Load(); t != nil {
		heard = t.heardBefore
	}
	return memberOf(r.plane.Agents.Get(r.keyOf(name)), heard)
}

// memberOf takes the time since which the hub's last term had heard all that it showed as connected.
func memberOf(agent *moor.Agent, heard time.Time) link.Member {
	if agent == nil || agent.DeletionTimestamp != nil {
		return link.Member{}
	}
	status := &agent.Status
	m := link.Member{UID: agent.UID, Revoked: status.State == moor.AgentRevoked}
	if status.Key != nil && !m.Revoked {
		m.Key = status.Key.Public
	}
	if status.Enrolment != nil {
		m.Token, m.Expires = status.Enrolment.Digest, status.Enrolment.Expires.Time
	}
	if status.Since != nil {
		m.LastSeen = status.Since.Time
	}
	if status.State == moor.AgentConnected && heard.After(m.LastSeen) {
		m.LastSeen = heard
	}
	return m
}

// Admit is of link.Directory.
func (r *Registry) Admit(ctx context.Context, name string, decide func(link.Member) (link.Admission, error)) error {
	var granted link.Admission
	// A restore of etcd brings back tokens that are spent, and keys that are revoked.
	if err := r.plane.Confirm(ctx, time.Now()); err != nil {
		return err
	} else if hold := r.plane.RestoreHold(); hold != nil && hold.Pending != "" {
		return guard.ErrPending
	}
	agent, err := r.plane.Stores.Agents.ChangeStatus(ctx, r.keyOf(name), func(agent *moor.Agent) (err error) {
		if granted, err = decide(memberOf(agent, time.Time{})); granted.Redeemed && r.plane.Sentry != nil && r.plane.Sentry.Waiting() {
			return errors.New("the hub has started with no witness, and redeems no token until its agents have said whether it was restored")
		} else if granted.Key != nil {
			admit(&agent.Status, granted, metav1.Now())
		}
		return err
	})
	if err != nil || granted.Key == nil {
		return err
	}
	event := control.Event{Reason: "KeyRotated", Message: "The agent has replaced its key by " + link.Fingerprint(granted.Key)}
	if granted.Redeemed {
		event = control.Event{Reason: "Enrolled", Message: "The token has been redeemed by the key " + link.Fingerprint(granted.Key)}
	}
	r.plane.Events.Record(agentKind, agent, event)
	return nil
}

var agentKind = moor.GroupVersion.WithKind("Agent")

func admit(status *moor.AgentStatus, granted link.Admission, now metav1.Time) {
	status.Key = &moor.AgentKey{Public: granted.Key, Since: now}
	if granted.Redeemed {
		status.Enrolment = nil
	}
	if status.State == moor.AgentRevoked {
		status.State = away(status.Since)
	}
}

// away returns the state of an agent that is not connected, given when it last was.
func away(since *metav1.Time) moor.AgentState {
	if since == nil {
		return moor.AgentPending
	}
	return moor.AgentDisconnected
}
