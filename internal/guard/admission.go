package guard

import (
	"bytes"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
)

// Agent is the kind of a key whose intent has only Spec and Admission. An agent is never held: it is put right at once.
const Agent = "Agent"

// Admission is what lets an agent in. It has no secret.
type Admission struct {
	Key *moor.AgentKey `json:"key,omitempty"`
	// Token is a digest of the digest of the token that can be redeemed.
	Token   string `json:"token,omitempty"`
	Revoked bool   `json:"revoked,omitempty"`
}

// OfAgent returns the intent of an agent.
func OfAgent(agent *moor.Agent) *Intent {
	admission := &Admission{Key: agent.Status.Key, Revoked: agent.Status.State == moor.AgentRevoked}
	if enrolment := agent.Status.Enrolment; enrolment != nil {
		admission.Token = Digest(enrolment.Digest)
	}
	return &Intent{Spec: Digest(admission), Admission: admission}
}

// Readmission says what has been done about an agent that a restore had rewound.
type Readmission struct {
	Agent string `json:"agent"`
	// Done follows the agent's name in a sentence.
	Done string `json:"done"`
}

// Readmit changes a restored agent to what a witness knows of it, and says what it has done. It lifts no revocation, and
// brings back no token. A witness with no counter knows nothing, so that any token may have been spent.
func (w Witness) Readmit(agent *moor.Agent, now time.Time) (done []Readmission) {
	status := &agent.Status
	note := func(text string) { done = append(done, Readmission{agent.Name, text}) }
	revoke := func(text string) {
		status.State, status.Since, status.Key, status.Enrolment = moor.AgentRevoked, &metav1.Time{Time: now}, nil, nil
		note(text)
	}
	known := &Admission{Key: status.Key}
	if intent := w.Intents[KeyOf(Agent, agent)]; intent != nil && intent.Admission != nil {
		known = intent.Admission
	} else if w.Mark.Counter > 0 && !agent.CreationTimestamp.After(w.Mark.At) && (status.Key != nil || status.Enrolment != nil) {
		revoke("had been removed and is back, so it is revoked")
	}
	switch key := known.Key; {
	case status.State == moor.AgentRevoked && key != nil && status.Key == nil:
		note("is revoked, and had been enrolled again since: give it a new token")
	case key == nil && status.Key != nil && status.Key.Since.After(w.Mark.At):
		// It has enrolled since the restore.
	case key == nil && status.Key != nil:
		revoke("had been revoked, and is so again")
	case key != nil && (status.Key == nil || !bytes.Equal(key.Public, status.Key.Public) && !status.Key.Since.After(key.Since.Time)):
		if status.Key = key.DeepCopy(); status.State != moor.AgentConnected {
			status.State, status.Since = moor.AgentDisconnected, &metav1.Time{Time: now}
		}
		note("had a later key, and has it again")
	}
	if status.Enrolment != nil && Digest(status.Enrolment.Digest) != known.Token {
		if known.Revoked && status.Key == nil {
			revoke("had been revoked, and is so again")
		} else {
			status.Enrolment = nil
			note("had a token that may have been spent or replaced, and is void now")
		}
	}
	return done
}

// lostAgents names the agents that a witness has admitted and that are not present.
func (w Witness) lostAgents(present map[Key]*Intent) (lost []Readmission) {
	for _, key := range slices.SortedFunc(maps.Keys(w.Intents), Key.compare) {
		if admission := w.Intents[key].Admission; admission != nil && !admission.Revoked && present[key] == nil {
			lost = append(lost, Readmission{key.Name, "is lost, and cannot connect: create it again"})
		}
	}
	return lost
}

// readmitted adds to what a hold has on agents.
func (h *Hold) readmitted(done []Readmission) {
	for _, r := range done {
		if !slices.Contains(h.Agents, r) {
			h.Agents = append(h.Agents, r)
		}
	}
}
