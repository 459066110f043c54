package stage

import (
	"context"
	"fmt"
	"maps"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
)

// restored is a Moor whose etcd has been put back to a snapshot. Its apps deploy to the main cluster, which has not.
type restored struct {
	*Installation
	repoURL, snapshot string
}

func (w *World) startRestored(ctx context.Context) error {
	if err := w.restoredCluster.InstallMoorBriefly(ctx, w.binary); err != nil {
		return err
	}
	i, err := w.install(ctx, setup{
		title: "the restored Moor", cluster: w.restoredCluster, namespace: ControlNamespace,
		settings: data{"installationID": "restored", "timeout.reconciliation": "3m"},
	})
	if err != nil {
		return err
	}
	r := &restored{Installation: i, repoURL: w.examples.URL}
	w.restored = r
	if err := r.apply(ctx, r.clusterSecret("main", w.cluster), r.app("steady", "shop/edge"), r.app("rewound", "shop/mailer")); err != nil {
		return err
	}
	if err := r.becomes(settled, "steady", "rewound")(ctx); err != nil {
		return err
	}
	if r.snapshot, err = r.Cluster.Snapshot(ctx); err != nil {
		return err
	}
	return r.restore(ctx)
}

func (r *restored) app(name, path string) object {
	return r.application(name, r.repoURL, path, "main", "restored-"+name)
}

// restore makes a history after the snapshot, and undoes it. It may be called again, whatever has been accepted.
func (r *restored) restore(ctx context.Context) error {
	return inTurn(ctx, r.acceptAll, r.refresh("rewound"), r.becomes(settled, "rewound"),
		func(ctx context.Context) error {
			return r.apply(ctx, r.app("rewound", "shop/catalog"), r.app("lost", "shop/edge"))
		},
		r.refresh("rewound"), r.becomes(healthy, "steady", "rewound", "lost"), r.outwaitWitness,
		func(ctx context.Context) error {
			return r.restart(ctx, func(ctx context.Context) error {
				return r.Cluster.Restore(ctx, r.snapshot, sandbox.RestoreOptions{Bump: true, RestartAPIServer: true})
			})
		},
		r.holds(data{"rewound": "Rewound", "lost": "Lost"}))
}

// held returns the state of each app that is held.
func (r *restored) held(ctx context.Context) (data, error) {
	report, err := rpc.GetRecovery.Call(ctx, r.admin, &rpc.RecoveryQuery{})
	if err != nil {
		return nil, err
	}
	states := data{}
	for _, item := range report.Items {
		if item.Held {
			states[item.Name] = item.State
		}
	}
	return states, nil
}

func (r *restored) acceptAll(ctx context.Context) error {
	held, err := r.held(ctx)
	for name := range held {
		if _, err := rpc.AcceptRecovery.Call(ctx, r.admin, &rpc.RecoveryAcceptRequest{Apps: []string{name}}); err != nil {
			return err
		}
	}
	return err
}

func (r *restored) holds(want data) step {
	return func(ctx context.Context) error {
		return r.Until(ctx, fmt.Sprintf("the restore holds %v", want), func() error {
			held, err := r.held(ctx)
			if err == nil && !maps.Equal(held, want) {
				return fmt.Errorf("it holds %v", held)
			}
			return err
		})
	}
}

// outwaitWitness returns when the anchor has risen twice, which it does only once all that came before is witnessed.
func (r *restored) outwaitWitness(ctx context.Context) error {
	store, err := guard.NewStore(r.Cluster.Config, r.Namespace)
	if err != nil {
		return err
	}
	start, err := store.Anchor(ctx)
	if err != nil {
		return err
	}
	return r.Until(ctx, "the anchor has risen twice", func() error {
		now, err := store.Anchor(ctx)
		if err == nil && now.Mark().Counter < start.Mark().Counter+2 {
			return fmt.Errorf("it is at %d", now.Mark().Counter)
		}
		return err
	})
}
