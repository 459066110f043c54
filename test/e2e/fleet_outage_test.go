package e2e

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/test/linktest"
)

// site is an agent with one app, which is named after it and deploys a ConfigMap of that name.
type site struct {
	*fleetAgent
	// there acts on the app in the agent's cluster, and central on the hub.
	there, central *story
}

func (s *story) site(name string, setup agentSetup) site {
	a := s.agent(name, setup)
	central, there := s.sibling(name), *a.story
	there.appName = central.appName
	sha := s.commit(in(name, configMap(name, "data: {k: first}")).and(in(name+"-next", configMap(name, "data: {k: next}"))))
	central.create(toAgent(name), "source: {path: "+name+"}")
	central.edit(central.ref(), "metadata: {finalizers: ["+argo.ResourcesFinalizerName+"]}")
	central.synced(sha)
	a.has("ConfigMap/"+name, value, "first")
	return site{a, &there, central}
}

// impersonate stops an agent's Moor, and returns a client that has its key.
func (a *fleetAgent) impersonate() (client *link.Client, stop func()) {
	identity, err := base64.StdEncoding.DecodeString(a.live("Secret/_control_/" + settings.AgentIdentitySecret).Object["data"].(map[string]any)[settings.AgentIdentityKey].(string))
	a.must(err)
	a.must(a.replicas[0].Terminate())
	a.down()
	keeper := linktest.NewKeeper(a.token)
	keeper.Change(func(kept *link.Kept) {
		kept.Identity, kept.Born = identity, a.live("Secret/_control_/"+settings.AgentIdentitySecret).GetCreationTimestamp().Time
	})
	client = &link.Client{Keeper: keeper}
	stop = linktest.Start(a.T, client.Run)
	a.eventually("the key is admitted", func() bool { return client.State().Connected })
	return client, stop
}

func TestFleetConvergesThroughOutagesAndDeletesNothing(t *testing.T) {
	s := beginHub(t)
	east, west := s.site("east", agentSetup{create: "--env dev"}), s.site("west", agentSetup{create: "--env prod", proxied: true})
	east.absent("ConfigMap/west", west.central.ref())
	west.absent("ConfigMap/east", east.central.ref())
	s.absent("ConfigMap/east", "ConfigMap/west")

	// The link is cut, and both sides edit.
	west.line.Cut()
	west.is(moor.AgentDisconnected)
	west.central.becomes(argo.SyncStatusCodeUnknown)
	west.central.says("Disconnected")
	s.edit(west.central.ref(), "spec: {source: {path: west-next}}")
	west.edit(west.there.ref(), "spec: {revisionHistoryLimit: 3}")
	local := *west.there
	local.appName = "local"
	s.commit(in("local", configMap("local")))
	local.create("source: {path: local}")
	west.appears("ConfigMap/local")

	// The hub is killed. Agents go on fetching and healing, also after a restart of their own.
	s.down()
	east.down()
	east.up()
	s.commit(in("east", configMap("east", "data: {k: second}")))
	east.there.refresh()
	east.gets("ConfigMap/east", value, "second")
	west.edit("ConfigMap/west", "data: {k: edited}")
	west.gets("ConfigMap/west", value, "first")
	s.edit(east.central.ref(), "spec: {source: {path: east-next}}")

	s.up()
	west.line.Mend()
	for _, one := range []site{east, west} {
		one.is(moor.AgentConnected)
		one.gets("ConfigMap/"+one.agentName, value, "next")
		s.gets(one.central.ref(), "{.status.sync.status} {.status.sync.comparedTo.source.path}", "Synced "+one.agentName+"-next")
	}
	west.gets(west.there.ref(), "{.spec.revisionHistoryLimit}", "")
	s.gets("Application/west.local", "{.status.sync.status}", "Synced")

	// A token works once.
	replay := &link.Client{Keeper: linktest.NewKeeper(east.token)}
	fault := link.FaultOf(replay.Ping(s.Context()))
	s.check(fault != nil && fault.Reason == link.TokenSpent, "a replayed token gets: %v", fault)

	// Whoever has one agent's key learns nothing of the other's apps, and changes none.
	thief, stop := east.impersonate()
	victim := west.central.app()
	forged := wire.AppReport{Name: victim.Name, UID: victim.UID, Spec: &victim.Spec, Status: argo.ApplicationStatus{Sync: argo.SyncStatus{Revision: "forged"}}}
	var orders *wire.Orders
	s.eventually("the hub gives orders", func() bool {
		var err error
		orders, err = wire.Exchange.Call(s.Context(), thief, &wire.Report{})
		return err == nil && orders.Assignment != nil
	})
	text, err := json.Marshal(orders)
	s.must(err)
	s.check(strings.Contains(string(text), east.central.appName) && !strings.Contains(string(text), victim.Name), "east is told: %s", text)
	orders, err = wire.Exchange.Call(s.Context(), thief, &wire.Report{Apps: []wire.AppReport{forged, {Name: "last", Spec: &victim.Spec}}})
	s.must(err)
	// It is told only to drop its own copy, as after a move.
	text, err = json.Marshal(orders)
	s.check(err == nil && !strings.Contains(string(text), "west-next"), "after claiming west's app, east is told: %s", text)
	s.appears("Application/east.last")
	now := west.central.app()
	s.check(now.Status.Sync.Revision == victim.Status.Sync.Revision && now.Status.Sync.Status == argo.SyncStatusCodeSynced && slices.Equal(now.Finalizers, victim.Finalizers),
		"west's app is now: %+v", now)
	stop()
	east.up()
	s.goes("Application/east.last")
	east.central.synced()

	// A revoked agent hears no more, and its apps run on.
	s.desk().moor(0, "agent revoke west -n _control_")
	west.is(moor.AgentRevoked)
	west.logs("revoked")
	s.edit(west.central.ref(), "spec: {source: {path: west}}")
	s.remove(west.central.ref())
	west.edit("ConfigMap/west", "data: {k: edited}")
	west.gets("ConfigMap/west", value, "next")
	west.there.rests()
	s.check(s.live(west.central.ref()) != nil, "the hub has let go of an app that its agent still runs")

	for _, one := range []site{east, west} {
		one.exist("ConfigMap/"+one.agentName, one.there.ref())
		writes, err := one.cluster.Writes()
		s.must(err)
		for _, w := range writes {
			s.check(w.Verb != "delete" || w.DryRun || w.Resource != "applications" && w.Namespace != s.name, "%s has deleted: %+v", one.agentName, w)
		}
	}
}
