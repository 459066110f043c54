package witness

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
)

const (
	// CopyPrefix and an agent's name make the ConfigMap in which a hub keeps that agent's witness. It goes with the Agent.
	CopyPrefix = "moor-witness."
	copyKey    = "sealed"
	// requestsAtOnce bounds what all agents together ask of the hub's API server.
	requestsAtOnce = 8
	// copyPause is how long an agent gathers changes after it has sent some. The hub takes a copy at most twice as often.
	copyPause = time.Second
)

func (h *Hub) recall(ctx context.Context, peer link.Peer, query *wire.WitnessQuery) (*wire.KeptWitness, error) {
	if err := h.requests.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.requests.Release(1)
	var stored corev1.ConfigMap
	err := h.plane.Core.Get().Namespace(h.plane.Namespace).Resource("configmaps").Name(CopyPrefix + peer.Name).Do(ctx).Into(&stored)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, rpc.Errorf(rpc.Unavailable, "the hub cannot read ConfigMap %s: %w", CopyPrefix+peer.Name, err)
	}
	kept := &wire.KeptWitness{Version: stored.ResourceVersion, Sealed: stored.BinaryData[copyKey]}
	if len(kept.Sealed) == 0 && kept.Version != "" {
		// No Sealed would say that it is the known one.
		kept.Sealed = []byte{0}
	} else if wire.Digest(kept.Sealed) == query.Known {
		kept.Sealed = nil
	}
	return kept, nil
}

func (h *Hub) keep(ctx context.Context, peer link.Peer, next *wire.KeptWitness) (*wire.KeptWitness, error) {
	if len(next.Sealed) == 0 || len(next.Sealed) > wire.MaxWitness {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the witness has %d bytes, and the hub keeps from 1 to %d", len(next.Sealed), wire.MaxWitness)
	} else if !h.mayKeep(peer.Name) {
		return nil, rpc.Errorf(rpc.ResourceExhausted, "the hub takes an agent's witness at most once in %s", copyPause/2)
	}
	if err := h.requests.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.requests.Release(1)
	stored := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name: CopyPrefix + peer.Name, ResourceVersion: next.Version,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: moor.GroupVersion.String(), Kind: "Agent", Name: peer.Name, UID: peer.UID}},
		},
		BinaryData: map[string][]byte{copyKey: next.Sealed},
	}
	request := h.plane.Core.Post()
	if next.Version != "" {
		request = h.plane.Core.Put().Name(stored.Name)
	}
	err := request.Namespace(h.plane.Namespace).Resource("configmaps").Param("fieldManager", control.FieldManager).Body(stored).Do(ctx).Into(stored)
	if err != nil {
		return nil, &rpc.Error{Code: rpc.Unavailable, Err: fmt.Errorf("the hub cannot write ConfigMap %s: %w", CopyPrefix+peer.Name, err)}
	}
	return &wire.KeptWitness{Version: stored.ResourceVersion}, nil
}

func (h *Hub) mayKeep(agent string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.keptAt[agent]) < copyPause/2 {
		return false
	}
	h.keptAt[agent] = time.Now()
	return true
}
