//go:build !unix

package plugin

import (
	"os"
	"os/exec"
)

// Without process groups, only the command itself can be stopped.

func startGroup(cmd *exec.Cmd) error    { return cmd.Start() }
func terminateGroup(leader *os.Process) { _ = leader.Kill() }
func killGroup(leader *os.Process)      { _ = leader.Kill() }
