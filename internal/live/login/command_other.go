//go:build !unix

package login

import "os/exec"

// detach does nothing: without process groups, only the command itself can be stopped.
func detach(*exec.Cmd) {}
