//go:build !unix

package git

import "os/exec"

// killChildrenToo does nothing without process groups. The programs that git
// starts end when they find their pipes closed.
func killChildrenToo(*exec.Cmd) {}
