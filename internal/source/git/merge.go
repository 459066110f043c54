package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// maxPacks is how many packs a store may have before the small ones are merged.
// Each fetch adds one, and a lookup may have to try them all.
const maxPacks = 24

// mergePacks joins the small packs into one. It drops no object, so that every
// Tree that was handed out stays readable.
func (s *store) mergePacks(ctx context.Context) error {
	if err := s.objects.scan(); err != nil || len(s.objects.all()) <= maxPacks {
		return err
	}
	small := smallPacks(s.objects.all())
	var names []string
	for _, p := range small {
		var err error
		if names, err = p.appendNames(names); err != nil {
			return err
		}
	}
	work, err := s.newScratch(nil, nil)
	if err != nil {
		return err
	}
	defer work.remove()
	if _, err := work.git(ctx, endpoint{}, names, "pack-objects", "--quiet", "--delta-base-offset", filepath.Join("objects", "pack", "pack")); err != nil {
		return err
	}
	merged, err := work.movePacks(s.objects.dir)
	if err != nil || len(merged) == 0 {
		return err
	}
	for _, p := range small {
		if !slices.Contains(merged, p.path) {
			err = errors.Join(err, os.Remove(p.path+".idx"), os.Remove(p.path+".pack"))
		}
	}
	return errors.Join(err, s.objects.scan())
}

// smallPacks leaves out each pack that outweighs all smaller ones together, so
// that an object is rewritten only a few times in its life.
func smallPacks(packs []*pack) []*pack {
	packs = slices.SortedFunc(slices.Values(packs), func(a, b *pack) int { return cmp.Compare(b.size, a.size) })
	var rest int64
	for _, p := range packs {
		rest += p.size
	}
	for len(packs) > 2 && packs[0].size > rest-packs[0].size {
		rest -= packs[0].size
		packs = packs[1:]
	}
	return packs
}
