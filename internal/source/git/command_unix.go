//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// killChildrenToo makes the end of cmd's context also end the programs that git starts.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// collectOrphans waits for the programs that git has left behind. Process 1 of a container inherits them,
// and each would hold a process id for ever.
func collectOrphans(ended *exec.Cmd) {
	if os.Getpid() != 1 || ended.Process == nil {
		return
	}
	go func() {
		for err := error(nil); err == nil || errors.Is(err, syscall.EINTR); {
			_, err = syscall.Wait4(-ended.Process.Pid, nil, 0, nil)
		}
	}()
}
