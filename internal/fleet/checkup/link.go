package checkup

import (
	"fmt"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/moorcd/moor/internal/link"
)

const (
	// rotationGrace is how long a key may be overdue. Only a connected agent replaces it.
	rotationGrace = 24 * time.Hour
	// widestSkew is how many releases an agent and its hub may be apart.
	widestSkew = 2
)

func judgeLink(s link.ClientState, now time.Time) Finding {
	switch {
	case s.Fault != nil:
		return Fail(s.Fault.Cause, s.Fault.Remedy)
	case !s.Connected:
		return Fail("the hub has not answered yet", "If that lasts, this check will say why.")
	case s.TokenFault != nil:
		return Warn("the new token cannot be redeemed, and the key from before is in use: "+s.TokenFault.Cause, s.TokenFault.Remedy)
	case now.Sub(s.KeyDue) > rotationGrace && now.Sub(s.Since) > time.Minute:
		return Warn("the agent's key was due to be replaced on "+s.KeyDue.UTC().Format(time.DateOnly), "Let the agent update its Secret moor-agent-identity. Its log has the error.")
	}
	return Pass()
}

// judgeVersion does not apply until the hub has said which it has.
func judgeVersion(s link.ClientState, own string) Finding {
	const upgradeHub = "Upgrade the hub, which goes before its agents."
	upgradeAgent := "On the hub, run: moor agent upgrade " + s.Name
	if f := s.Fault; f != nil && (f.Reason == link.AgentTooOld || f.Reason == link.HubTooOld) {
		return Fail(f.Cause, f.Remedy)
	} else if s.HubVersion == "" {
		return Finding{}
	}
	ours, err := semver.NewVersion(own)
	hubs, hubErr := semver.NewVersion(s.HubVersion)
	versions := fmt.Sprintf("the agent has version %s and the hub %s", own, s.HubVersion)
	if err != nil || hubErr != nil {
		return Warn(versions+", which cannot be compared", "Run releases of Moor on both.")
	}
	switch release, hubRelease := semver.New(ours.Major(), ours.Minor(), 0, "", ""), semver.New(hubs.Major(), hubs.Minor(), 0, "", ""); {
	case release.GreaterThan(hubRelease), s.Protocol < link.Protocol:
		return Warn(versions+", which may not know all that the agent says", upgradeHub)
	case hubs.Major() > ours.Major(), hubs.Minor() >= ours.Minor()+widestSkew:
		return Warn(versions+", whose next release may not take the agent", upgradeAgent)
	}
	return Pass()
}
