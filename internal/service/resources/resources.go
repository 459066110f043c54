// Package resources serves what an app deploys: its manifests, differences, plans, objects, events and logs.
package resources

import (
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

type service struct{ *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env}
	handlers := []api.Handler{
		api.Unary(rpc.GetManifests, s.manifests),
		api.Upload(rpc.GetManifestsWithFiles, s.manifestsOfFiles),
		api.Unary(rpc.ManagedResources, s.managed),
		api.Unary(rpc.ServerSideDiff, s.compareGiven),
		api.Unary(rpc.GetRevisionMetadata, s.commit),
		api.Unary(rpc.GetChartDetails, s.chart),
		api.Unary(rpc.GetPlan, s.plan),
		api.Unary(rpc.PlanSync, s.planAsked),
		api.Unary(rpc.GetPendingPlan, s.planPending),
		api.Unary(rpc.GetDiff, s.diff),
		api.Unary(rpc.GetWhy, s.why),
		api.Unary(rpc.ResourceTree, s.tree),
		api.Stream(rpc.WatchResourceTree, s.watchTree),
		api.Unary(rpc.ListResourceEvents, s.events),
		api.Stream(rpc.PodLogs, s.logs),
		api.Unary(rpc.GetResource, s.get),
		api.Unary(rpc.PatchResource, s.patch),
		api.Unary(rpc.DeleteResource, s.delete),
		api.Unary(rpc.ListResourceActions, s.actions),
		api.Unary(rpc.RunResourceAction, s.act),
		api.Unary(rpc.RunResourceActionV2, s.act),
	}
	for i, h := range handlers {
		handlers[i] = h.Else(s.throughAgent)
	}
	return append(handlers, api.Stream(rpc.OpenTerminal, s.terminal))
}
