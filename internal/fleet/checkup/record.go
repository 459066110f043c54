package checkup

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/doctor"
)

// RecordName is the ConfigMap, in an agent's control namespace, that has its Record.
const RecordName = "moor-agent-status"

const recordKey = "status.json"

// Record is an agent's account of itself in its own cluster, where it can be read while the hub cannot be reached.
type Record struct {
	// Name and Hub are empty until the agent has read a token.
	Name string `json:"name,omitempty"`
	Hub  string `json:"hub,omitempty"`
	// Replica has written it, at Changed.
	Replica string    `json:"replica"`
	Changed time.Time `json:"changed"`
	// AgentProfile has no Settings.
	moor.AgentProfile
}

// record writes only what has changed.
func (t *term) record(ctx context.Context, p moor.AgentProfile) error {
	state := t.client.State()
	r := Record{Name: state.Name, Hub: plain(state.Hub, maxText), Replica: t.options.Replica, AgentProfile: p}
	if r.Settings = nil; reflect.DeepEqual(&r, t.recorded) {
		return nil
	}
	dated := r
	dated.Changed = time.Now().UTC().Truncate(time.Second)
	text, err := json.MarshalIndent(dated, "", "  ")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	store, data := t.plane.Stores.ConfigMaps, map[string]string{recordKey: string(text)}
	_, err = store.Change(ctx, types.NamespacedName{Name: RecordName}, func(stored *corev1.ConfigMap) error {
		stored.Data = data
		return nil
	})
	if apierrors.IsNotFound(err) {
		_, err = store.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: RecordName}, Data: data})
	}
	if t.recorded = nil; err == nil {
		t.recorded = &r
	}
	return err
}

// Read returns the Record of a control namespace. Its first check, leader, says whether the others are current.
func Read(ctx context.Context, plane *control.Plane) (*Record, error) {
	leader := ofDoctor(doctor.Inside(ctx, plane, "", "leader"), false)
	stored, err := plane.Stores.ConfigMaps.Get(ctx, types.NamespacedName{Name: RecordName})
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %s has no ConfigMap %s, so no agent has led there. If it runs elsewhere, give --control-namespace or --kube-context; "+
			"if it does not start, run: moor doctor -n %[1]s", plane.Namespace, RecordName)
	} else if err != nil {
		return nil, fmt.Errorf("read the ConfigMap %s: %w", RecordName, err)
	}
	var r Record
	if err := json.Unmarshal([]byte(stored.Data[recordKey]), &r); err != nil {
		return nil, fmt.Errorf("ConfigMap %s: %s: %w; a restart of the agent writes it anew", RecordName, recordKey, err)
	}
	var lease coordinationv1.Lease
	body, err := plane.Core.Get().AbsPath("/apis/coordination.k8s.io/v1/namespaces", plane.Namespace, "leases", controller.LeaseName).SetHeader("Accept", "application/json").DoRaw(ctx)
	if leader.gravity() < failing && err == nil && json.Unmarshal(body, &lease) == nil && ptr.Deref(lease.Spec.HolderIdentity, "") != r.Replica {
		leader = Fail("its holder has not written these checks", "If that lasts, see that it runs with --agent, and read its log.")
	}
	if leader.gravity() >= failing {
		leader.cause = "the Lease " + controller.LeaseName + ": " + leader.cause + "; the other checks are out of date"
	}
	r.Checks = append([]moor.AgentCheck{{Name: "leader", Result: leader.result, Cause: leader.cause, Remedy: leader.remedy}}, r.Checks...)
	return &r, nil
}
