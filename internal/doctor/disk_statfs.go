//go:build linux || darwin

package doctor

import "syscall"

func freeBytes(dir string) (uint64, error) {
	var volume syscall.Statfs_t
	err := syscall.Statfs(dir, &volume)
	return volume.Bavail * uint64(volume.Bsize), err
}
