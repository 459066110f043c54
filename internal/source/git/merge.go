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
	return s.replace(ctx, work, small, names)
}

// replace puts one pack, which git pack-objects makes of input, in the place of old ones.
func (s *store) replace(ctx context.Context, work *scratch, old []*pack, input []string, options ...string) error {
	args := slices.Concat([]string{"pack-objects", "--quiet", "--delta-base-offset"}, options, []string{filepath.Join("objects", "pack", "pack")})
	if _, err := work.git(ctx, nil, input, args...); err != nil {
		return err
	}
	made, err := work.movePacks(s.objects.dir)
	if err != nil || len(made) == 0 {
		return err
	}
	for _, p := range old {
		if !slices.Contains(made, p.path) {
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
