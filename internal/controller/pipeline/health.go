package pipeline

import (
	"time"

	"github.com/moorcd/moor/internal/health/lua"
	"github.com/moorcd/moor/internal/plan"
)

const (
	// clockFor is how long a verdict stands that depends on the time. Scripts tell it in seconds.
	clockFor = time.Second
	// timedOutFor is how long a script that ran out of time is not tried again on the same object.
	timedOutFor = 30 * time.Second
	// maxTimeouts is how often one comparison lets a script run out of time, before it gives the other objects the same verdict.
	maxTimeouts = 3
)

// checked is the verdict of a user's check on one version of an object.
type checked struct {
	lua.Verdict
	script *lua.Script
	at     time.Time
}

func (c *checked) timedOut() bool { return c.Err != nil && c.Err.TimedOut }

// lasts returns for how long the verdict stands, or zero if for as long as the object and the script do.
func (c *checked) lasts() time.Duration {
	switch {
	case c.timedOut():
		return timedOutFor
	case c.ReadClock:
		return clockFor
	}
	return 0
}

// timeouts are the runs of one comparison that ran out of time.
type timeouts map[*lua.Script][]*checked

// setHealth judges an item's live object: by the user's check for its kind, or else by Moor's rules.
func (p *Pass) setHealth(item *plan.Item, slow timeouts) {
	f, script := p.Memo.factsOf(item.Live), p.Settings.HealthCheck(item.GroupKind())
	if script == nil {
		item.Health, item.BuiltInHealth, f.checked = f.health, f.builtIn, nil
		return
	}
	switch c := f.checked; {
	case c != nil && c.script == script && (c.lasts() == 0 || time.Since(c.at) < c.lasts()):
	case len(slow[script]) >= maxTimeouts:
		f.checked = slow[script][0]
	default:
		now := time.Now()
		if f.checked = (&checked{script.Check(item.Live.Body(), now), script, now}); f.checked.timedOut() {
			slow[script] = append(slow[script], f.checked)
		}
	}
	item.Health, item.BuiltInHealth, item.Scripted, item.ScriptFailed = f.checked.Status, true, true, f.checked.Err != nil
	item.HealthExpires = f.checked.lasts() > 0
}
