package wire

import "github.com/moorcd/moor/internal/link"

// WitnessTopic is never nudged. An agent listens to it to learn of each new connection.
const WitnessTopic = "witness"

// MaxWitness is the most that a hub keeps for one agent.
const MaxWitness = 128 << 10

// The ops by which a hub keeps the witness of an agent.
var (
	RecallWitness = link.Op[WitnessQuery, KeptWitness]{Name: "witness/recall"}
	// KeepWitness replaces the copy that has the request's Version, and answers with the new Version alone.
	KeepWitness = link.Op[KeptWitness, KeptWitness]{Name: "witness/keep"}
)

// WitnessQuery asks for the agent's own witness.
type WitnessQuery struct {
	// Known is the Digest of a copy that need not be sent.
	Known string `json:"known,omitempty"`
}

// KeptWitness is the hub's copy of an agent's witness.
type KeptWitness struct {
	// Version is "" if the hub has none.
	Version string `json:"version,omitempty"`
	// Sealed is encrypted with a key that only the agent has.
	Sealed []byte `json:"sealed,omitempty"`
}

// Voucher is what an agent keeps as a witness of its hub: a value of the hub's anchor, and what the hub meant by then for that
// agent's apps. The agent stores the one that comes with Orders before it heeds them, and shows it in each Report.
type Voucher struct {
	// Issuer names the hub's key and the agent.
	Issuer string `json:"issuer"`
	// Epoch and then Counter never fall, unless the hub has been rewound and does not know.
	Epoch   uint64 `json:"epoch,omitempty"`
	Counter uint64 `json:"counter"`
	// Head and Apps are for the hub alone. Seal proves that it has made them. Apps is left out when the other side does not need it.
	Head []byte `json:"head"`
	Seal []byte `json:"seal"`
	Apps []byte `json:"apps,omitempty"`
}
