package diff

import (
	"reflect"

	"github.com/moorcd/moor/internal/manifest"
)

// upgrade returns managed fields under which a server-side apply removes all
// that is going, now and whenever Git drops a field later, and whether they
// differ from the live ones.
//
// A predecessor hands over what Git or the last-applied annotation names. Of
// the rest it keeps labels, annotations and data, which would otherwise go with
// Git's last key. What remains are the API server's defaults. They get no owner,
// as after a first server-side apply: an owned default would keep alive a probe
// or a port that Git has dropped.
func (p *Pair) upgrade(going fields) (entries []any, changed bool) {
	if len(p.entries) == 0 {
		return nil, false
	}
	gits := named(withoutIdentity(p.want), p.owners.all).union(p.owners.ours)
	apply := map[string]any{
		"manager": manifest.FieldManager, "operation": "Apply", "apiVersion": p.have["apiVersion"], "fieldsType": "FieldsV1",
	}
	var applied, taken fields
	for _, e := range p.entries {
		left := e.fields
		switch e.role {
		case applier:
			apply, applied = shallow(e.raw), e.fields
			continue
		case repairer:
			taken, left = taken.union(e.fields), nil
		case predecessor:
			handed, rest := e.fields.split(gits)
			if handed != nil {
				taken = taken.union(handed)
				left, _ = rest.split(fields{"f:metadata": rest["f:metadata"], "f:data": rest["f:data"], "f:binaryData": rest["f:binaryData"]})
			}
		case updater:
			left = e.fields.without(going)
		case declarer, bystander:
		}
		changed = changed || !reflect.DeepEqual(left, e.fields)
		if left != nil {
			raw := shallow(e.raw)
			raw["fieldsV1"] = left
			entries = append(entries, raw)
		}
	}
	changed = changed || !applied.covers(going)
	if all := applied.union(taken).union(withItems(going, p.owners.all)); all != nil {
		apply["fieldsV1"] = all
		entries = append(entries, apply)
	}
	return entries, changed
}

// withItems expands the leaves of set into all that the object holds below them.
func withItems(set, shape fields) fields {
	if set.leaf() && len(shape) > 0 {
		return shape.union(fields{".": {}})
	}
	if len(set) == 0 {
		return set
	}
	expanded := make(fields, len(set))
	for step, child := range set {
		expanded[step] = withItems(child, shape[step])
	}
	return expanded
}
