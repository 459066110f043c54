package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func (f Facts) running() bool {
	state := f.App.Status.OperationState
	return state != nil && !state.Phase.Completed()
}

func (f Facts) busy() bool { return f.App.Operation != nil || f.running() }

func (f Facts) failed() bool {
	state := f.App.Status.OperationState
	return state != nil && state.Phase.Completed() && !state.Phase.Successful()
}

// syncedThisRevision reports whether what differs cannot be put down to a commit that has yet to be synced.
func (f Facts) syncedThisRevision() bool {
	state, sync := f.App.Status.OperationState, f.App.Status.Sync
	if state == nil || !state.Phase.Successful() {
		return false
	}
	drifted := slices.ContainsFunc(f.Differences, func(d rpc.ObjectDiff) bool {
		return slices.ContainsFunc(d.Fields, func(field rpc.FieldDiff) bool { return field.Drift })
	})
	return drifted || slices.Equal(manifest.PinnedRevisions(state), sync.Revisions) || slices.Equal(manifest.PinnedRevisions(state), []string{sync.Revision})
}

// title names an operation, as in "sync to 1a2b3c4 by alice".
func title(state *argo.OperationState) string {
	text, by := "sync", state.Operation.InitiatedBy
	if sync := state.Operation.Sync; sync != nil && sync.DryRun {
		text = "dry run"
	} else if by.Automated && sync != nil && len(sync.Resources) > 0 {
		text = "self-heal"
	} else if by.Automated {
		text = "automatic sync"
	}
	var short []string
	for _, revision := range manifest.PinnedRevisions(state) {
		if hash := strings.TrimPrefix(revision, "sha256:"); len(hash) >= 40 {
			revision = hash[:7]
		}
		short = append(short, revision)
	}
	if len(short) > 0 {
		text += " to " + strings.Join(short, ", ")
	}
	if !by.Automated && by.Username != "" {
		text += " by " + by.Username
	}
	return text
}

func (f Facts) operation() []rpc.Reason {
	state := f.App.Status.OperationState
	switch {
	case f.App.Operation != nil && !f.running():
		return []rpc.Reason{{Topic: rpc.TopicOperation, Text: "A sync has been asked for, and has not begun yet."}}
	case !f.running() && !f.failed():
		return nil
	}
	reason := rpc.Reason{Topic: rpc.TopicOperation}
	reason.Objects, reason.Details = failures(state)
	began := f.ago(state.StartedAt.Time)
	switch held, waits := strings.CutPrefix(state.Message, "waiting for approval: "); {
	case f.failed():
		cause := state.Message
		if len(reason.Details) > 0 {
			cause = ""
		}
		reason.Text = because(fmt.Sprintf("The last %s failed %s", title(state), f.ago(cmp.Or(state.FinishedAt, &state.StartedAt).Time)), cause)
		if f.Policy != nil && f.outOfSync() {
			reason.Next = "Commit a fix, or try again: moor app sync " + f.Name
		}
	case state.Phase == argo.OperationTerminating:
		reason.Text = fmt.Sprintf("The %s is being terminated", title(state))
	case waits:
		// The controller's message goes on with the very command.
		cause, next := held, ""
		if i := strings.LastIndex(held, ". To "); i >= 0 {
			cause, next = held[:i], held[i+2:]
		}
		reason.Topic, reason.Next = rpc.TopicHold, oneLine(next, 2*maxText)
		reason.Text = fmt.Sprintf("The %s began %s and waits for approval: %s", title(state), began, cause)
	case state.FinishedAt != nil:
		reason.Text = because(fmt.Sprintf("The %s has failed, and will be tried again", title(state)), state.Message)
	default:
		reason.Text = because(fmt.Sprintf("The %s began %s and is still running", title(state), began), state.Message)
	}
	reason.Text = sentence(reason.Text)
	return []rpc.Reason{reason}
}

func failures(state *argo.OperationState) (keys []manifest.Key, lines []string) {
	if state.SyncResult == nil {
		return nil, nil
	}
	for _, r := range state.SyncResult.Resources {
		if r != nil && (r.HookPhase == argo.OperationFailed || r.HookPhase == argo.OperationError) {
			key := manifest.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
			name := key.String()
			if r.HookType != "" {
				name = string(r.HookType) + " hook " + name
			}
			keys, lines = append(keys, key), append(lines, oneLine(because(name, r.Message), maxText))
		}
	}
	return keys[:min(len(keys), shown+1)], some(lines, "object")
}
