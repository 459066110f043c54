package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/moorcd/moor/test/sandbox/process"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// startLimit is generous because a machine that is compiling starves new programs.
const startLimit = 3 * time.Minute

// daemon is a long-running program whose output goes to a file.
type daemon struct {
	*process.Process
	name, log string
}

func startDaemon(name, log string, cmd *exec.Cmd) (*daemon, error) {
	output, err := os.OpenFile(log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	p, err := process.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return &daemon{Process: p, name: name, log: log}, nil
}

func (d *daemon) output() string {
	text, err := os.ReadFile(d.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// run starts one of the cluster's own programs.
func (c *Cluster) run(name string, args ...string) error {
	cmd := exec.Command(c.paths[name], args...)
	cmd.Dir = c.Dir
	// The user's ETCD_*, KWOK_* and proxy variables and ~/.kwok must not reach it.
	cmd.Env = []string{"HOME=" + c.Dir, "GOGC=200"}
	if c.frugal {
		cmd.Env = append(cmd.Env, "GOGC=400", "GOMAXPROCS=1")
	}
	d, err := startDaemon(name, c.file(name+".log"), cmd)
	if err != nil {
		return err
	}
	c.daemons = append(c.daemons, d)
	return nil
}

// await calls ready until it returns nil. It gives up at once if one of the daemons ends.
func await(ctx context.Context, what string, daemons []*daemon, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		for _, d := range daemons {
			select {
			case <-d.Done():
				return errors.Join(fmt.Errorf("%s ended; its last output:\n%s", d.name, programs.Tail(d.output())), d.Err())
			default:
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w: %w", what, ctx.Err(), err)
		case <-tick.C:
		}
	}
}
