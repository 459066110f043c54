package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/linktest"
	"github.com/moorcd/moor/test/sandbox"
)

const targetRevision = "{.spec.source.targetRevision}"

// stopped does something while the story's Moor is down. It stops it gently, so that nobody waits for its Lease.
func (s *story) stopped(meanwhile func(*sandbox.Moor)) {
	s.Helper()
	replica := s.replicas[0]
	s.must(replica.Terminate())
	s.restart(func() { meanwhile(replica) })
}

func (s *story) snapshot(meanwhile ...func()) (snapshot string) {
	s.Helper()
	s.stopped(func(*sandbox.Moor) {
		for _, act := range meanwhile {
			act()
		}
		var err error
		snapshot, err = s.cluster.Snapshot(s.Context())
		s.must(err)
	})
	return snapshot
}

// rewind restores a snapshot. With wipe, the data folder is lost too.
func (s *story) rewind(snapshot string, wipe bool) {
	s.Helper()
	s.stopped(func(replica *sandbox.Moor) {
		s.must(s.cluster.Restore(s.Context(), snapshot, sandbox.RestoreOptions{Bump: true, RestartAPIServer: true}))
		if wipe {
			s.must(os.RemoveAll(replica.DataDir))
		}
	})
}

// holdHas waits until the hold says something of an app, such as "Rewound held", or only "released".
func (s *story) holdHas(app *story, want string) {
	s.Helper()
	got := "no finding"
	if !s.poll(func() bool {
		if f := s.lastHold().Finding(guard.Key{Kind: guard.App, Namespace: s.control, Name: app.appName}); f != nil && f.Released == nil {
			got = string(f.State) + " held"
		} else if f != nil {
			got = string(f.State) + " released"
		}
		return strings.HasSuffix(got, want)
	}) {
		s.Fatalf("%s is still %s, want %s; the hold is %+v", app.appName, got, want, s.lastHold())
	}
}

// at gives an app its own folder, at a commit.
func (s *story) at(commit string) string {
	return "source: {path: envs/" + strings.TrimPrefix(s.appName, s.name+"-") + ", targetRevision: '" + commit + "'}"
}

// twoCommits makes an older and a newer commit, with a ConfigMap and a hook for each name.
func (s *story) twoCommits(names ...string) (older, newer string) {
	before, after := files{}, files{}
	for _, name := range names {
		before = before.and(in("envs/"+name, configMap(name), migration(name)))
		after = after.and(in("envs/"+name, configMap(name, "data: {k: newer}")))
	}
	return s.commit(before), s.commit(after)
}

// writesTo counts the writes of a story's Moors to the objects whose names have a prefix.
func (s *story) writesTo(namespace, prefix string) (count int) {
	all, err := s.cluster.Writes()
	s.must(err)
	for _, w := range all {
		if w.User == sandbox.MoorUser && w.Namespace == namespace && strings.HasPrefix(w.Name, prefix) && w.Resource != "events" {
			count++
		}
	}
	return count
}

// outwaitDeposit returns when the hub has all that an agent has done, which is when two beats of its anchor have changed nothing there.
func (a *fleetAgent) outwaitDeposit() {
	a.Helper()
	// A change and its deposit each raise the anchor, and neither rise is a beat.
	a.outwaitWitness()
	a.eventually("the hub's copy of the witness rests", func() bool {
		before := a.hub.writesTo(a.control, "moor-witness.") + a.writesTo(a.control, "moor-agent-witness")
		a.outwaitWitness()
		return before > 0 && before == a.hub.writesTo(a.control, "moor-witness.")+a.writesTo(a.control, "moor-agent-witness")
	})
}

func TestFleetWitnessOfAnAgent(t *testing.T) {
	s := beginHub(t)
	a := s.agent("one", agentSetup{})
	older, newer := s.twoCommits("assigned", "local", "replayed")
	assigned, local, replayed := s.sibling("assigned"), a.sibling("local"), a.sibling("replayed")
	s.add(assigned.application(assigned.at(older), toAgent("one")))
	a.add(local.application(local.at(older)))
	a.add(replayed.application(replayed.at(older), manual))
	assigned.synced(older)
	local.synced(older)

	snapshot := a.snapshot(func() { replayed.startSync() })
	replayed.succeeds()
	for _, app := range []*story{assigned, local} {
		app.change(app.at(newer))
		app.synced(newer)
	}
	a.outwaitDeposit()
	kept := s.get("ConfigMap/_control_/moor-witness.one", "{.binaryData}")
	s.check(len(kept) > 100, "the hub keeps %q", kept)

	a.rewind(snapshot, true)
	a.holdHas(local, "Rewound held")
	a.holdHas(replayed, "Matched released")
	// The hub has put it right, and its object follows with no second run of its hook.
	a.holdHas(assigned, "released")
	a.gets("ConfigMap/assigned", value, "newer")
	a.wroteTimes(2, "create ConfigMap/assigned-hook-")
	a.wroteTimes(1, "create ConfigMap/replayed-hook-")
	report := a.desk().moor(0, "recover --brief -n _control_", "That witness is from the hub.", "voided:    operation")
	a.check(!strings.Contains(report, "cannot be proved"), "the report warns although the witness came in time: %s", report)

	// With no hub, it goes on unproved, and says so.
	a.line.Cut()
	a.rewind(snapshot, true)
	a.eventually("the sync of the snapshot has run again", func() bool { return replayed.app().Status.OperationState != nil })
	a.check(a.lastHold() == nil, "there is a hold with no witness")
	a.desk().moor(0, "recover --brief -n _control_", "No restore is on record", "with no witness")
	a.line.Mend()
	a.holdHas(local, "Rewound held")
	a.desk().moor(0, "recover --brief -n _control_", "came after Moor had gone on without one")
	a.eventually("the report says what is left unproved", func() bool {
		return strings.Contains(a.desk().moor(0, "recover --brief -n _control_"), "undid only later changes cannot be proved")
	})
}

// witnessed is a hub with two agents, and an app for each thing that its restore can do.
type witnessed struct {
	*story
	one, two *fleetAgent
	// On agent one: steady never changes, moved gets a new revision, back is deleted and lost is created. late is moved on agent two, and own is the hub's.
	steady, moved, back, lost, late, own *story
	older, newer                         string
}

func TestFleetWitnessOfTheHub(t *testing.T) {
	s := beginApart(t)
	s.needsThePort()
	w := &witnessed{story: s, one: s.agent("one", agentSetup{}), two: s.agent("two", agentSetup{})}
	w.steady, w.moved, w.back, w.lost, w.late, w.own = s.sibling("steady"), s.sibling("moved"), s.sibling("back"), s.sibling("lost"), s.sibling("late"), s.sibling("own")
	w.older, w.newer = s.twoCommits("steady", "moved", "back", "lost", "late", "own")
	for app, spec := range map[*story]string{w.steady: toAgent("one"), w.moved: toAgent("one"), w.back: toAgent("one"), w.late: toAgent("two"), w.own: "{}"} {
		s.add(app.application(app.at(w.older), spec, syncOptions(uncollected)).with(backgroundCascade))
	}
	for _, app := range []*story{w.steady, w.moved, w.back, w.late, w.own} {
		app.synced(w.older)
	}
	w.isNotRewoundWithoutItsWitness()
	w.readmitsNobodyWithItsWitness()
	w.comesBackFromABackup()
}

func (w *witnessed) isNotRewoundWithoutItsWitness() {
	snapshot := w.snapshot(func() { w.steady.startSync() })
	w.steady.succeeds()
	w.add(w.lost.application(w.lost.at(w.newer), toAgent("one")))
	w.moved.change(w.moved.at(w.newer))
	w.late.change(w.late.at(w.newer))
	w.remove(w.back.ref())
	w.goes(w.back.ref())
	for _, app := range []*story{w.lost, w.moved, w.late} {
		app.synced(w.newer)
	}
	wrote := len(w.one.writes()) + len(w.two.writes())

	w.two.line.Cut()
	w.rewind(snapshot, true)
	for app, want := range map[*story]string{
		w.steady: "Matched released", w.moved: "Rewound held", w.back: "CameBack held", w.lost: "Lost held", w.late: "Unsettled held", w.own: "Unsettled held",
	} {
		w.holdHas(app, want)
	}
	d := w.desk()
	d.moor(0, "recover -n _control_", "That witness is from agent one", "at "+w.newer, "voided:    operation", "No witness knows which agents have been revoked")
	// Whoever accepts it now cannot know that it was rewound.
	d.moor(0, "recover accept _name_-late _name_-own --yes -n _control_", "Accepted 2")
	w.two.line.Mend()
	w.holdHas(w.late, "Rewound held")

	// Each agent has had orders since, which would have carried the rewind.
	for name, a := range map[string]*fleetAgent{"one": w.one, "two": w.two} {
		probe := w.sibling("probe-" + name)
		w.add(probe.application(w.steady.at(w.older), toAgent(name), manual))
		a.appears(probe.ref())
		w.remove(probe.ref())
		w.goes(probe.ref())
	}
	w.one.has(w.moved.ref(), targetRevision, w.newer)
	w.two.has(w.late.ref(), targetRevision, w.newer)
	w.one.exist(w.lost.ref(), "ConfigMap/lost")
	w.one.absent(w.back.ref())
	since := slices.Concat(w.one.writes(), w.two.writes())
	w.check(len(since) == wrote, "the agents have written %d times since the restore; all: %q", len(since)-wrote, since)

	d.moor(0, "recover accept --all --yes -n _control_", "Nothing is held")
	w.one.gets("ConfigMap/moved", value, "v")
	w.two.gets("ConfigMap/late", value, "v")
	w.one.appears("ConfigMap/back")
}

// caller is an agent that has no cluster, and only makes calls.
func (w *witnessed) caller(token string) *link.Client {
	return &link.Client{Keeper: linktest.NewKeeper(token)}
}

func (w *witnessed) token(name string) string {
	return strings.TrimSpace(w.desk().moor(0, "agent create "+name+" -n _control_ -o token --hub "+w.replicas[0].URL))
}

func (w *witnessed) admits(client *link.Client) {
	w.Helper()
	w.eventually("the hub admits "+client.State().Name, func() bool { return client.Ping(w.Context()) == nil })
}

func (w *witnessed) refuses(client *link.Client, reason link.Reason) {
	w.Helper()
	w.eventually("the hub refuses with "+string(reason), func() bool {
		err := client.Ping(w.Context())
		w.check(err != nil, "the hub admits %s", client.State().Name)
		return err == nil || link.FaultOf(err) != nil && link.FaultOf(err).Reason == reason
	})
}

func (w *witnessed) readmitsNobodyWithItsWitness() {
	revoked, token := w.caller(w.token("revoked")), w.token("enrolled")
	w.admits(revoked)
	w.believesNoMadeUpVoucher(revoked)
	snapshot, enrolled := w.snapshot(), w.caller(token)
	w.admits(enrolled)
	w.desk().moor(0, "agent revoke revoked --yes -n _control_")
	w.outwaitWitness()

	w.rewind(snapshot, false)
	w.refuses(revoked, link.Revoked)
	w.refuses(w.caller(token), link.TokenSpent)
	w.admits(enrolled)
	w.holdHas(w.moved, "Matched released")
	report := w.desk().moor(0, "recover -n _control_", "Agent revoked had been revoked, and is so again", "Agent enrolled had a token")
	w.check(!strings.Contains(report, "No witness knows"), "the report doubts the agents: %s", report)
}

func (w *witnessed) believesNoMadeUpVoucher(client *link.Client) {
	before := w.lastHold().ID
	stop := linktest.Start(w, client.Run)
	defer stop()
	var orders *wire.Orders
	w.eventually("the hub gives orders", func() bool {
		var err error
		orders, err = wire.Exchange.Call(w.Context(), client, &wire.Report{})
		return err == nil
	})
	forged := *orders.Voucher
	forged.Head = bytes.Replace(forged.Head, []byte(`"counter":`), []byte(`"counter":9`), 1)
	w.check(json.Valid(forged.Head) && !bytes.Equal(forged.Head, orders.Voucher.Head), "the head is %s", forged.Head)
	_, err := wire.Exchange.Call(w.Context(), client, &wire.Report{Voucher: &forged})
	w.check(rpc.CodeOf(err) == rpc.PermissionDenied && w.lastHold().ID == before, "a made-up voucher gives %v, and the hold %+v", err, w.lastHold())
}

func (w *witnessed) comesBackFromABackup() {
	// The lost app is shown as one of the agent's own.
	w.appears("Application/one._name_-lost")
	w.eventually("all has resumed", func() bool { return !w.lastHold().Active() })
	d := w.archivist()
	d.moor(0, takeBackup, "Agent 4")
	w.moved.change(w.moved.at(w.newer))
	w.moved.synced(w.newer)
	w.abandon()
	if *profile != "" {
		// The chart refuses a second Moor with the same installationID.
		w.helm("uninstall moor")
	}
	wrote := len(w.one.writes())

	next := w.movedTo(w.cluster, "_name_-next")
	d = d.at(next)
	preview := d.moor(0, restoreBackup+" --namespace _control_ --yes", "Secret _control_/moor-hub-identity", "Agent _control_/one", "may connect again")
	w.check(!strings.Contains(preview, "one."+w.lost.appName) && !strings.Contains(preview, "moor-witness"), "the backup has what the hub only shows or keeps:\n%s", preview)
	d.moor(0, restoreBackup+" --namespace _control_ --dry-run")
	d.moor(0, acceptBackup, "Nothing is held")
	next.has("Agent/revoked", "{.status.state}", string(moor.AgentRevoked))
	w.one.line.Point(next.addReplica().URL)
	next.gets("Agent/one", "{.status.state}", string(moor.AgentConnected))
	next.holdHas(w.moved, "Rewound held")
	next.holdHas(w.steady, "Restored released")
	next.gets(w.steady.ref(), "{.status.sync.status}", "Synced")
	w.one.has(w.moved.ref(), targetRevision, w.newer)
	w.check(len(w.one.writes()) == wrote, "the agent has written since the restore: %q", w.one.writes()[wrote:])
	d.moor(0, acceptBackup, "Accepted 1")
	w.one.gets("ConfigMap/moved", value, "v")
}
