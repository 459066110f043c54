// Package diff compares an object in Git with the live one. It holds no client.
//
// It first merges the two locally, by field ownership. If that changes nothing,
// the object is in sync and costs no request. Otherwise the caller asks the API
// server for a dry run, since only that knows defaults, quantities and webhooks,
// and Pair.Changes reads the answer.
package diff

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/moorcd/moor/internal/manifest"
)

// Options say how one object is compared and written.
type Options struct {
	// Ignore holds the rules that concern the object.
	Ignore Rules
	// RespectIgnored keeps the live values of ignored fields in a write.
	RespectIgnored bool
	// Overlook lists paths that make no difference, but that a write sets.
	Overlook [][]string
	// Generated lists paths whose rendered values are made up, and give way to the live ones.
	Generated [][]string
	// Known lists fields in which a live value that is only spelt another way makes no difference.
	Known []KnownField
	// Predecessors are more client-side managers whose fields Moor takes over.
	Predecessors []string
	// Record gives the object a last-applied annotation, if it has none.
	Record bool
	// Scalable keeps the live replica count when Git drops its own.
	Scalable bool
	// Changed says that Git may have changed since the object was last written.
	// Then a list's order counts, as does what a controller added inside it, and whether an empty one is there.
	Changed bool
	// Previous is the manifest that the object last agreed with, if that is known and another.
	// What it set and Git has dropped goes, even if a person has edited it since.
	Previous *manifest.Object
	// Accepted is what Pair.Residue returned when this manifest was last in sync.
	Accepted []manifest.Digest
}

// Pair is a desired object beside the live one.
type Pair struct {
	options Options
	secrets []string
	entries []entry
	owners  owners
	// want is what a write sends, and have the live object without the server's own fields.
	want, have      map[string]any
	desired         *manifest.Object
	resourceVersion string
	// pinned says that want holds live values, and is wrong for any later version of the object.
	pinned bool
	// edited are the generated fields that a person has set.
	edited []string
	// otherVersion says that Moor's fields are recorded for another API version, with other paths.
	otherVersion bool
}

// NewPair prepares the comparison of a normalised desired object with a live one of the same version.
func NewPair(desired *manifest.Object, live *manifest.Live, options Options) (*Pair, error) {
	p := &Pair{
		options: options, secrets: desired.SecretPaths, have: live.Body(),
		desired: desired, resourceVersion: live.ResourceVersion,
	}
	p.entries = readEntries(p.have, options.Predecessors)
	p.owners = readOwners(p.have, p.entries)
	if previous := options.Previous; previous != nil && previous.Version == desired.Version && p.owners.ours != nil {
		p.owners.ours = p.owners.ours.union(named(withoutIdentity(previous.Body()), p.owners.all))
	}
	p.otherVersion = slices.ContainsFunc(p.entries, func(e entry) bool {
		return e.role == applier && e.raw["apiVersion"] != p.have["apiVersion"]
	})
	dropServerFields(p.have)

	rendered := desired.Body()
	p.keepGenerated(rendered)
	for _, field := range options.Known {
		field.respell(rendered, p.have)
	}
	want, err := options.Ignore.hide(rendered, p.entries)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", desired.Describe(), err)
	}
	have, err := options.Ignore.hide(p.have, p.entries)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", desired.Describe(), err)
	}
	y := yielder{respect: options.RespectIgnored, changed: options.Changed, builtIn: builtIn(want)}
	p.want = y.yieldMap(want, have, p.owners, false)
	p.pinned = p.pinned || y.copied
	for _, mark := range []string{manifest.TrackingID, manifest.InstallationID} {
		if value, ok := desired.Marks[mark]; ok {
			manifest.SetField(p.want, value, "metadata", "annotations", mark)
		}
	}
	count := manifest.Field(p.have, "spec", "replicas")
	if options.Scalable && count != nil && manifest.Field(p.want, "spec", "replicas") == nil && p.owners.ours["f:spec"]["f:replicas"] != nil {
		manifest.SetField(p.want, count, "spec", "replicas")
		p.pinned = true
	}
	// A record that is there is kept true, so that client-side apply can take over again.
	if options.Record || live.Recorded {
		keepRecord(p.want, desired)
	}
	return p, nil
}

func dropServerFields(body map[string]any) {
	delete(body, "status")
	for _, name := range serverMetadata {
		manifest.RemoveField(body, "metadata", name)
	}
}

// Content returns a digest of all that a comparison reads in a live object, so
// that a verdict outlasts changes to the object's status. It consumes body.
func Content(body map[string]any) manifest.Digest {
	var owned []any
	entries, _ := manifest.Field(body, "metadata", "managedFields").([]any)
	for _, e := range entries {
		if manifest.Field(e, "subresource") != "status" {
			owned = append(owned, manifest.Field(e, "manager"), manifest.Field(e, "fieldsV1"))
		}
	}
	uid := manifest.Field(body, "metadata", "uid")
	dropServerFields(body)
	return sha256.Sum256([]byte(encode([]any{uid, body, owned})))
}

func (p *Pair) merge(want map[string]any, wide bool) (merged map[string]any, going fields, displaced bool) {
	m := merger{builtIn: builtIn(want), wide: wide, applied: p.owners.ours != nil, trusted: !p.options.Changed && p.owners.ours != nil}
	merged, going = m.mergeMap("", want, p.have, p.owners)
	return merged, going, m.displaced
}

// Result is what a comparison found.
type Result struct {
	// Changes is empty if the object is in sync.
	Changes []Change
	// Ignored says that the object differs in fields that are ignored.
	Ignored bool
	// Edited names the generated fields that a person has set. They are kept like any other live value.
	Edited []string
}

// Suspect compares locally. No changes means that the object is in sync; any
// others need a dry run, as does every object for which ask is set.
func (p *Pair) Suspect() (result Result, ask bool, err error) {
	merged, _, _ := p.merge(p.want, false)
	result, err = p.compare(merged, false)
	return result, len(result.Changes) > 0 || p.otherVersion, err
}

// Guess compares locally for when the API server gave no prediction.
func (p *Pair) Guess() (Result, error) {
	merged, _, _ := p.merge(p.want, false)
	return p.compare(merged, true)
}

// Changes compares with the API server's prediction, which it consumes.
func (p *Pair) Changes(predicted map[string]any) (Result, error) {
	dropServerFields(predicted)
	return p.compare(predicted, false)
}

// Residue identifies the live values that differ from Git's in an object that is
// known to be in sync. While they stay as they are, they are the server's spelling
// of what Git says, even if a webhook that ran only at creation chose it.
func (p *Pair) Residue() []manifest.Digest {
	merged, _, _ := p.merge(p.want, false)
	c := p.changer(false)
	c.exact = true
	// Ignored fields were not confirmed by anyone.
	before, errBefore := p.options.Ignore.hide(p.have, p.entries)
	after, errAfter := p.options.Ignore.hide(merged, p.entries)
	if errBefore != nil || errAfter != nil {
		return nil
	}
	var residue []manifest.Digest
	for _, change := range p.walk(c, before, after) {
		residue = append(residue, change.seen)
	}
	return residue
}

func (p *Pair) changer(tolerant bool) changer {
	return changer{secrets: p.secrets, everything: p.otherVersion, exact: p.options.Changed, tolerant: tolerant}
}

func (p *Pair) walk(c changer, before, after map[string]any) []Change {
	c.walk(before, after, place{owners: p.owners, want: p.want, wanted: true})
	return c.changes
}

func (p *Pair) compare(predicted map[string]any, tolerant bool) (Result, error) {
	changes := func(before, after map[string]any) []Change {
		return slices.DeleteFunc(p.walk(p.changer(tolerant), before, after), func(c Change) bool {
			return slices.Contains(p.options.Accepted, c.seen)
		})
	}
	all := changes(p.have, predicted)
	rules := p.options.Ignore
	if len(p.options.Overlook) > 0 {
		rules = append(slices.Clone(rules), Paths(p.options.Overlook))
	}
	if len(all) == 0 || len(rules) == 0 {
		return Result{Changes: all, Edited: p.edited}, nil
	}
	before, err := rules.hide(p.have, p.entries)
	if err != nil {
		return Result{}, err
	}
	after, err := rules.hide(predicted, p.entries)
	if err != nil {
		return Result{}, err
	}
	counted := changes(before, after)
	return Result{Changes: counted, Ignored: len(counted) < len(all), Edited: p.edited}, nil
}
