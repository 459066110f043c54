package diff

import (
	"slices"

	"github.com/moorcd/moor/internal/manifest"
)

// Overwritten identifies the live values that a write of desired changes or removes, those at varying places aside.
// It goes by the two objects alone, and not by a dry run or by what earlier comparisons have learnt, so that every
// process finds the same. The sums are of values that are not masked, and must never be shown.
func Overwritten(desired *manifest.Object, live *manifest.Live, options Options, varying []Variation) ([]manifest.Digest, error) {
	options.Changed, options.Accepted, options.Generated = false, nil, nil
	options.Overlook = slices.Concat(options.Overlook, VaryingPaths(varying))
	pair, err := NewPair(desired, live, options)
	if err != nil {
		return nil, err
	}
	// Paths are spelt another way around secrets, and two processes need not know the same ones.
	pair.secrets = nil
	result, _, err := pair.Suspect()
	var sums []manifest.Digest
	for _, change := range result.Changes {
		if change.Before != nil {
			sums = append(sums, change.seen)
		}
	}
	return sums, err
}
