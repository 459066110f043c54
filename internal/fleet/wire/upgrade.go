package wire

import (
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/link"
)

// ExchangeUpgrade is called on each nudge, and while an upgrade rolls.
var ExchangeUpgrade = link.Op[UpgradeReport, UpgradeOrder]{Name: "upgrade/exchange"}

// UpgradeTopic is nudged when an agent is asked to upgrade.
const UpgradeTopic = "upgrade"

// UpgradeReport is what an agent says of its image. The hub answers with an UpgradeOrder.
type UpgradeReport struct {
	// Digest is that of the image which has last rolled out, or "" if that is not known.
	Digest string `json:"digest,omitempty"`
	// ID, Phase and Message are about the last order that the agent knows of.
	ID      string            `json:"id,omitempty"`
	Phase   moor.UpgradePhase `json:"phase,omitempty"`
	Message string            `json:"message,omitempty"`
}

// UpgradeOrder is empty unless an upgrade is to begin now.
type UpgradeOrder struct {
	ID     string `json:"id,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Hub is the hub's version.
	Hub string `json:"hub,omitempty"`
}
