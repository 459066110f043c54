package wire

import (
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/link"
)

// ProfileTopic is nudged when the hub no longer has what an agent has said of itself.
const ProfileTopic = "profile"

// TellProfile is sent whole, after each change and on each new connection. The digests of its settings
// have no key: the hub puts them under one of its own, which no agent and no reader of a status has.
var TellProfile = link.Op[moor.AgentProfile, ProfileReceipt]{Name: "profile/tell"}

// ProfileReceipt says that the hub has stored a profile.
type ProfileReceipt struct {
	// Now is by the hub's clock.
	Now time.Time `json:"now"`
}
