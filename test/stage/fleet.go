package stage

import (
	"context"
	"errors"
	"time"

	"github.com/moorcd/moor/internal/rpc"
)

// startFleet connects two agents whose settings differ, and creates a third that never enrols.
// To save an API server, the two have a control namespace each in one cluster.
func (w *World) startFleet(ctx context.Context) error {
	return inTurn(ctx,
		func(ctx context.Context) error { return w.fleetCluster.InstallMoorBriefly(ctx, w.binary) },
		func(ctx context.Context) error {
			return together(ctx,
				w.startAgent("eu-1", "eu", ControlNamespace, data{"kustomize.buildOptions": "--enable-helm"}),
				w.startAgent("us-1", "us", "us-1", data{"timeout.reconciliation": "5m"}))
		},
		func(ctx context.Context) error {
			_, err := w.createAgent(ctx, "staging-1", "staging", "eu")
			return err
		},
		w.Main.becomes(settled, "edge"), w.awaitDifference)
}

func (w *World) createAgent(ctx context.Context, name, environment, region string) (*rpc.AgentToken, error) {
	return rpc.CreateAgent.Call(ctx, w.Main.admin, &rpc.AgentCreateRequest{
		AgentTokenRequest: rpc.AgentTokenRequest{Name: name, Hub: w.Main.Moor.URL, ExpiresIn: int64(24 * time.Hour / time.Second)},
		Environment:       environment, Labels: data{"region": region},
	})
}

func (w *World) startAgent(name, region, namespace string, settings data) step {
	return func(ctx context.Context) error {
		token, err := w.createAgent(ctx, name, "prod", region)
		if err != nil {
			return err
		}
		settings["installationID"] = name
		_, err = w.install(ctx, setup{title: "the agent " + name, cluster: w.fleetCluster, namespace: namespace, settings: settings, agentToken: token.Token})
		return err
	}
}

func (w *World) awaitDifference(ctx context.Context) error {
	return w.Main.Until(ctx, "the agents' settings differ", func() error {
		compared, err := rpc.CompareAgentSettings.Call(ctx, w.Main.admin, &rpc.AgentSettingsQuery{Environment: "prod"})
		if err == nil && len(compared.Differences) == 0 {
			return errors.New("no difference is reported")
		}
		return err
	})
}
