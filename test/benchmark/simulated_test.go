package benchmark

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/test/linktest"
)

// The size of what a simulated agent reports.
const (
	objectsPerApp, syncsPerApp  = 4, 3
	checksPerAgent, settingKeys = 16, 12
	witnessBytes                = 2 << 10
)

// simulated is an agent with its own key and connection. It says that each assigned app is Synced and Healthy.
type simulated struct {
	b      *testing.B
	client *link.Client
	// heard is when the hub last had all that there is to report, in nanoseconds.
	heard atomic.Int64

	report wire.Report
	apps   []wire.App
}

func simulate(b *testing.B, token string) *simulated {
	return &simulated{b: b, client: &link.Client{Keeper: linktest.NewKeeper(token)}}
}

func (s *simulated) start() {
	linktest.Start(s.b, s.client.Run)
	for topic, step := range map[string]func(context.Context) error{
		wire.AppsTopic: s.exchange, wire.ProfileTopic: s.tellProfile, wire.WitnessTopic: s.keepWitness,
		wire.CallsTopic: func(ctx context.Context) error {
			_, err := wire.FetchCalls.Call(ctx, s.client, &wire.CallsQuery{Runner: "simulated"})
			return err
		},
		wire.UpgradeTopic: func(ctx context.Context) error {
			_, err := wire.ExchangeUpgrade.Call(ctx, s.client, &wire.UpgradeReport{})
			return err
		},
	} {
		nudged := s.client.Nudged(topic)
		linktest.Start(s.b, func(ctx context.Context) {
			for again := (<-chan time.Time)(nil); ; {
				select {
				case <-ctx.Done():
					return
				case <-nudged:
				case <-again:
				}
				if again = nil; step(ctx) != nil {
					again = time.After(10 * time.Second)
				} else if topic == wire.AppsTopic {
					again = time.After(wire.ReportEvery)
				}
			}
		})
	}
}

func (s *simulated) heardSince(t time.Time) bool { return s.heard.Load() > t.UnixNano() }

func (s *simulated) exchange(ctx context.Context) error {
	for {
		orders, err := wire.Exchange.Call(ctx, s.client, &s.report)
		if err != nil {
			return err
		}
		s.report.Base, s.report.Apps, s.report.Voucher = orders.Reported, nil, orders.Voucher
		if orders.Assignment != nil {
			s.report.Assigned, s.apps = orders.Digest, orders.Assignment.Apps
		} else if orders.Reported != "" {
			s.heard.Store(time.Now().UnixNano())
			return nil
		}
		for _, app := range s.apps {
			s.report.Apps = append(s.report.Apps, wire.AppReport{Name: app.Name, UID: app.UID, Taken: app.Edition, Status: settled(app)})
		}
	}
}

// simulatedCommit is what a target revision that is a number resolves to. Any other counts as 0.
func simulatedCommit(n int) string { return fmt.Sprintf("a%039d", n) }

func settled(app wire.App) argo.ApplicationStatus {
	n, _ := strconv.Atoi(app.Spec.Source.TargetRevision)
	commit, source, when := simulatedCommit(n), *app.Spec.Source, metav1.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC)
	status := argo.ApplicationStatus{
		Sync:         argo.SyncStatus{Status: argo.SyncStatusCodeSynced, Revision: commit, ComparedTo: argo.ComparedTo{Source: source, Destination: app.Spec.Destination}},
		ReconciledAt: &when, SourceType: argo.ApplicationSourceTypeDirectory, Summary: argo.ApplicationSummary{Images: []string{"registry.example.com/web:1.0.0"}},
		OperationState: &argo.OperationState{
			Phase: argo.OperationSucceeded, Message: "successfully synced (all tasks run)", StartedAt: when, FinishedAt: &when,
			Operation: argo.Operation{Sync: &argo.SyncOperation{Revision: commit, Prune: true}}, SyncResult: &argo.SyncOperationResult{Revision: commit, Source: source},
		},
	}
	status.Health.Status = argo.HealthStatusHealthy
	for i := range objectsPerApp {
		name, namespace := fmt.Sprint(app.Name, "-", i), app.Spec.Destination.Namespace
		status.Resources = append(status.Resources, argo.ResourceStatus{
			Group: "apps", Version: "v1", Kind: "Deployment", Namespace: namespace, Name: name,
			Status: argo.SyncStatusCodeSynced, Health: &argo.HealthStatus{Status: argo.HealthStatusHealthy},
		})
		status.OperationState.SyncResult.Resources = append(status.OperationState.SyncResult.Resources, &argo.ResourceResult{
			Group: "apps", Version: "v1", Kind: "Deployment", Namespace: namespace, Name: name,
			Status: "Synced", HookPhase: argo.OperationSucceeded, SyncPhase: "Sync", Message: "deployment.apps/" + name + " configured",
		})
	}
	for i := range syncsPerApp {
		status.History = append(status.History, argo.RevisionHistory{ID: int64(i), Revision: commit, Source: source, DeployedAt: when, DeployStartedAt: &when})
	}
	return status
}

func (s *simulated) tellProfile(ctx context.Context) error {
	profile := &moor.AgentProfile{Version: version.Moor(), Kubernetes: "v1.34.3", Settings: map[string]map[string]string{"argocd-cm": {}}}
	for i := range checksPerAgent {
		profile.Checks = append(profile.Checks, moor.AgentCheck{Name: fmt.Sprint("check-", i), Result: moor.CheckPass})
	}
	for i := range settingKeys {
		profile.Settings["argocd-cm"][fmt.Sprint("resource.customizations.health.example.com_Kind", i)] = wire.Digest(i)
	}
	_, err := wire.TellProfile.Call(ctx, s.client, profile)
	return err
}

func (s *simulated) keepWitness(ctx context.Context) error {
	kept, err := wire.RecallWitness.Call(ctx, s.client, &wire.WitnessQuery{})
	if err != nil || kept.Version != "" {
		return err
	}
	kept.Sealed = make([]byte, witnessBytes)
	_, _ = rand.Read(kept.Sealed)
	_, err = wire.KeepWitness.Call(ctx, s.client, kept)
	return err
}
