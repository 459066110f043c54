package application

import (
	"crypto/sha256"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

type items = []*plan.Item

func parsed[T any](text string) *T {
	var value T
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &value); err != nil {
		panic(err)
	}
	return &value
}

// synced returns a Secret that is as Git says, with annotations in pairs.
func synced(name string, annotations ...string) *plan.Item {
	key, marks := manifest.Key{Kind: "Secret", Namespace: "shop", Name: name}, manifest.Marks{}
	for i := 0; i < len(annotations); i += 2 {
		marks[annotations[i]] = annotations[i+1]
	}
	return &plan.Item{Key: key, Desired: &manifest.Object{Key: key, Marks: marks}, Live: &manifest.Live{Key: key, Marks: marks, Owner: "a"}}
}

func with(item *plan.Item, change func(*plan.Item)) *plan.Item {
	change(item)
	return item
}

func missing(name string, annotations ...string) *plan.Item {
	return with(synced(name, annotations...), func(i *plan.Item) { i.Live = nil })
}

func extra(name string, annotations ...string) *plan.Item {
	return with(synced(name, annotations...), func(i *plan.Item) { i.Desired = nil })
}

func drifted(name string) *plan.Item {
	return with(synced(name), func(i *plan.Item) { i.Verdict.Changes = []diff.Change{{Path: "data"}} })
}

func appWith(policy string) *argo.Application {
	return parsed[argo.Application](`spec: {source: {repoURL: r, path: p}, destination: {namespace: shop}, syncPolicy: {` + policy + `}}`)
}

func desiredAt(app *argo.Application, commit, output string) *pipeline.Desired {
	return &pipeline.Desired{Sources: app.Spec.AllSources(), Revisions: []string{commit}, Output: &pipeline.Output{Digest: sha256.Sum256([]byte(output))}}
}

// syncOf returns the state of an automatic sync to commit "c1", whose output was "o1".
func syncOf(app *argo.Application, phase argo.OperationPhase) *argo.OperationState {
	desired := desiredAt(app, "c1", "o1")
	state := &argo.OperationState{
		Operation: *automaticOperation(app, desired), Phase: phase, Message: "why", StartedAt: *stampOf(noon), FinishedAt: stampOf(noon),
		SyncResult: &argo.SyncOperationResult{Revision: "c1", Source: desired.Sources[0]},
	}
	record{id: "1", output: short(desired.Digest), spec: specDigest(app, desired.Sources), inputs: inputsDigest(app, desired)}.store(state)
	return state
}
