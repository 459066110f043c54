//go:build !unix

package git

import "os/exec"

// killChildrenToo does nothing without process groups. The programs that git
// starts end when they find their pipes closed.
func killChildrenToo(*exec.Cmd) {}

// collectOrphans has nothing to do where no process inherits another's children.
func collectOrphans(*exec.Cmd) {}
