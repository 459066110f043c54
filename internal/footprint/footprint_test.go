package footprint

import (
	"testing"
	"testing/fstest"
)

func TestLimit(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no control groups": {nil, 0},
		"no limit":          {map[string]string{"": "0::/\n", "memory.max": "max\n"}, 0},
		"a container":       {map[string]string{"": "0::/\n", "memory.max": "1024\n"}, 1024},
		"a parent's":        {map[string]string{"": "0::/a/b\n", "a/b/memory.max": "900", "a/memory.max": "800"}, 800},
		"version 1":         {map[string]string{"": "5:cpu:/x\n4:memory:/pods/p\n", "memory/memory.limit_in_bytes": "700\n"}, 700},
		"version 1, none":   {map[string]string{"": "4:memory:/\n", "memory/memory.limit_in_bytes": "9223372036854771712\n"}, 0},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			if file == "" {
				root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte(text)}
			} else {
				root["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text)}
			}
		}
		if got := Limit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestMemoryIsReturnedOnceAfterABurst(t *testing.T) {
	const mib = 1 << 20
	trimmed, busy := heap{100 * mib, 20 * mib, 30 * mib}, heap{500 * mib, 20 * mib, 60 * mib}
	quiet := heap{busy.allocated + mib, busy.live, busy.held}
	if busy.worthTrimming(trimmed, trimmed) || !quiet.worthTrimming(busy, trimmed) || quiet.worthTrimming(quiet, quiet) {
		t.Error("it is not trimmed just when the burst is over")
	}
	if small, large := busy.percent(), (heap{live: 400 * mib}).percent(); small != mostPercent || large != leastPercent {
		t.Errorf("a small heap may grow by %d%%, and a large one by %d%%", small, large)
	}
}
