//go:build unix

package login

import (
	"os/exec"
	"syscall"
)

// detach leaves cmd no terminal to ask at, and makes the end of its context end its children too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
