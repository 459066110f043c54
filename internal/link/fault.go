package link

import (
	"errors"
	"fmt"

	"github.com/moorcd/moor/internal/rpc"
)

// Reason is the kind of a Fault. A newer hub may give others.
type Reason string

// What is wrong in the agent's own cluster.
const (
	NoToken      Reason = "NoToken"
	BadToken     Reason = "BadToken"
	BadIdentity  Reason = "BadIdentity"
	KeeperFailed Reason = "KeeperFailed"
)

// What is wrong on the way. Nothing proves that these come from the hub.
const (
	NoSuchHost   Reason = "NoSuchHost"
	Unreachable  Reason = "Unreachable"
	ProxyDown    Reason = "ProxyDown"
	ProxyLogin   Reason = "ProxyLogin"
	ProxyRefused Reason = "ProxyRefused"
	TLSFailed    Reason = "TLSFailed"
	NoAnswer     Reason = "NoAnswer"
	NotAHub      Reason = "NotAHub"
	Gateway      Reason = "Gateway"
	TooLarge     Reason = "TooLarge"
	WrongHub     Reason = "WrongHub"
	NoLeader     Reason = "NoLeader"
	Garbled      Reason = "Garbled"
)

// What the hub refuses.
const (
	UnknownAgent Reason = "UnknownAgent"
	UnknownKey   Reason = "UnknownKey"
	TokenSpent   Reason = "TokenSpent"
	TokenExpired Reason = "TokenExpired"
	Revoked      Reason = "Revoked"
	AgentTooOld  Reason = "AgentTooOld"
	HubTooOld    Reason = "HubTooOld"
	Duplicate    Reason = "Duplicate"
	NotPolling   Reason = "NotPolling"
	Stale        Reason = "Stale"
	Replayed     Reason = "Replayed"
	HubFailed    Reason = "HubFailed"
)

// Fault says why the link does not work, and what would mend it. It holds no secret.
type Fault struct {
	Reason Reason `json:"reason"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
}

func (f *Fault) Error() string {
	if f.Remedy == "" {
		return f.Cause
	}
	return f.Cause + "; " + f.Remedy
}

// FaultOf returns the Fault in an error, or nil.
func FaultOf(err error) *Fault {
	fault, _ := errors.AsType[*Fault](err)
	return fault
}

// shutOut reports whether the hub does not take the key that signed.
func (f *Fault) shutOut() bool {
	return f != nil && (f.Reason == UnknownAgent || f.Reason == UnknownKey || f.Reason == TokenSpent || f.Reason == TokenExpired || f.Reason == Revoked)
}

// coded returns the fault as a caller gets it.
func (f *Fault) coded() error {
	code := rpc.Unavailable
	switch {
	case f.shutOut():
		code = rpc.Unauthenticated
	case f.Reason == AgentTooOld || f.Reason == HubTooOld || f.Reason == Duplicate:
		code = rpc.FailedPrecondition
	case f.Reason == TooLarge:
		code = rpc.ResourceExhausted
	}
	return &rpc.Error{Code: code, Err: f}
}

// putToken ends each remedy that takes a new token.
const putToken = "and put the token under the key token of the agent's Secret moor-agent"

func newToken(agent string) string {
	return fmt.Sprintf("run moor agent token %s on the hub, %s", agent, putToken)
}

// brief says that a fault needs nothing done.
const brief = "the agent tries again by itself"
