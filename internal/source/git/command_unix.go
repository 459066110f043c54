//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// killChildrenToo makes the end of cmd's context also end the programs that git starts.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
