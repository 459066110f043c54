package application

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// record is what Moor must know of an operation beyond Argo CD's fields. It is
// kept in status.operationState.operation.info, so that no kind needs a new field.
type record struct {
	// id tells operations apart; two may start within one second.
	id string
	// output and spec are digests of the rendered objects and of the spec that they came from.
	output, spec string
	// inputs is a digest of the spec, the revisions and what the render read in the cluster.
	inputs string
	// destination is a digest of where the operation writes.
	destination string
	// release is "install" or "upgrade" where Helm's hooks are told apart.
	release string
	// rotation is the request for new generated values that this operation serves, and rotated the last one served before it.
	rotation, rotated string
	// baseline is the output that had been applied in full before this operation, and baselineInputs what it came from.
	baseline, baselineInputs string
	// plan is the digest of a plan that needs approval, and approved says who gave that and when.
	plan, approved string
	// retreat is why an automatic move to an older commit needs that approval.
	retreat string
	// deniedUnder identifies the policies that were in force when the gate denied the operation, and warnings is what they warned of.
	deniedUnder, warnings string
	// pin names the pin of a rollback that was in force when the operation began.
	pin string
	// expected is the digest of the only plan that may be carried out, until the first write.
	expected string
	// voided says that a restore has ended the operation, and restated that it is the witness's account of one.
	// behind says that a restore has undone what it wrote.
	voided, restated, behind string
	// pruneWaves are the waves of the extra objects at the start, if there were several.
	pruneWaves string
	// rollback is the entry of the history that the operation goes back to, and rolledBack why, if Moor has decided that.
	rollback, rolledBack string
	probation
}

const recordPrefix = "moorcd.io/"

func (r *record) fields() map[string]*string {
	return map[string]*string{
		"id": &r.id, "output": &r.output, "spec": &r.spec, "destination": &r.destination, "baseline": &r.baseline,
		"baseline-inputs": &r.baselineInputs,
		"inputs":          &r.inputs, "prune-waves": &r.pruneWaves, "release": &r.release, "rotation": &r.rotation, "rotated": &r.rotated,
		"plan": &r.plan, "approved": &r.approved, "denied-under": &r.deniedUnder, "warnings": &r.warnings,
		"pin": &r.pin, "expected-plan": &r.expected, "retreat": &r.retreat,
		"voided": &r.voided, "restated": &r.restated, "behind": &r.behind,
		"rollback": &r.rollback, "auto-rollback": &r.rolledBack, "healthy": &r.healthy, "trial": &r.trial, "tried": &r.tried, "mixed": &r.mixed,
	}
}

func recordOf(state *argo.OperationState) record {
	var r record
	if state == nil {
		return r
	}
	fields := r.fields()
	for _, info := range state.Operation.Info {
		if info == nil {
			continue
		}
		if name, ok := strings.CutPrefix(info.Name, recordPrefix); ok && fields[name] != nil {
			*fields[name] = info.Value
		}
	}
	if _, began, dated := strings.Cut(r.id, "-"); dated && began != startOf(state) {
		// Argo CD merges the state of an operation into the last one's, and so can leave Moor's record in it.
		r = record{}
	}
	if r.id == "" {
		r.id = strconv.FormatInt(state.StartedAt.Unix(), 10)
	}
	return r
}

// startOf is the part of an id that says when the operation began.
func startOf(state *argo.OperationState) string { return strconv.FormatInt(state.StartedAt.Unix(), 36) }

// store replaces the record in an operation's state.
func (r record) store(state *argo.OperationState) {
	state.Operation.Info = asWritten(state.Operation).Info
	fields := r.fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := *fields[name]; value != "" {
			state.Operation.Info = append(state.Operation.Info, &argo.Info{Name: recordPrefix + name, Value: value})
		}
	}
}

// asWritten returns an operation without Moor's record.
func asWritten(operation argo.Operation) argo.Operation {
	operation.Info = slices.DeleteFunc(slices.Clone(operation.Info), func(info *argo.Info) bool {
		return info == nil || strings.HasPrefix(info.Name, recordPrefix)
	})
	return operation
}

func (r record) waves() []int {
	var waves []int
	for text := range strings.FieldsSeq(r.pruneWaves) {
		if wave, err := strconv.Atoi(text); err == nil {
			waves = append(waves, wave)
		}
	}
	return waves
}

func short(digest manifest.Digest) string { return hex.EncodeToString(digest[:12]) }

// specDigest identifies all in a spec that decides what is written, with the given sources.
func specDigest(app *argo.Application, sources argo.ApplicationSources) string {
	spec := &app.Spec
	parts := []any{sources, spec.Destination}
	for _, name := range additionAnnotations {
		if value := app.Annotations[name]; value != "" {
			parts = append(parts, name, value)
		}
	}
	if spec.SyncPolicy != nil && spec.SyncPolicy.ManagedNamespaceMetadata != nil {
		parts = append(parts, spec.SyncPolicy.ManagedNamespaceMetadata)
	}
	return digestOf(parts)
}

// inputsDigest identifies all that a rendering came from.
func inputsDigest(app *argo.Application, desired *pipeline.Desired) string {
	return digestOf([]any{specDigest(app, desired.Sources), desired.Revisions, desired.Reads})
}

func digestOf(value any) string {
	// What was decoded from JSON encodes again.
	data, _ := json.Marshal(value)
	return short(sha256.Sum256(data))
}

// carried returns the part of the record that passes to the next operation: what has been applied in full.
func carried(state *argo.OperationState) record {
	r := recordOf(state)
	if state != nil && state.Phase.Successful() && isFull(state.Operation.Sync) {
		return record{baseline: r.output, baselineInputs: r.inputs, rotated: cmp.Or(r.rotation, r.rotated), probation: r.probation}
	}
	return record{baseline: r.baseline, baselineInputs: r.baselineInputs, rotated: r.rotated, probation: r.probation}
}

// appliedOutput returns the digest of the output that was last applied in full, or "".
func appliedOutput(state *argo.OperationState) string { return carried(state).baseline }

func isFull(sync *argo.SyncOperation) bool {
	return sync != nil && !sync.DryRun && len(sync.Resources) == 0
}

// pinnedSources returns the sources that go with manifest.PinnedRevisions.
func pinnedSources(state *argo.OperationState) argo.ApplicationSources {
	if len(state.SyncResult.Sources) > 0 {
		return state.SyncResult.Sources
	}
	return argo.ApplicationSources{state.SyncResult.Source}
}
