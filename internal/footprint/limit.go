package footprint

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Limit returns the memory limit of the process's control group, or zero if it has none. root is the file system's.
func Limit(root fs.FS) (limit int64) {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		mount, file := "sys/fs/cgroup", "memory.max"
		if fields[1] == "memory" {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		}
		// A parent's limit binds too, and in a container the group's own files may be at the top.
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			// Version 1 has a huge number for no limit.
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && bytes < 1<<60 && (limit == 0 || bytes < limit) {
				limit = bytes
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
