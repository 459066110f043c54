// Demo runs Moor on a sandbox cluster with the apps in examples/, and suggests
// things to try. With -check it tries them itself and exits.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/moorcd/moor/test/sandbox/programs"
)

func main() {
	check := flag.Bool("check", false, "try the suggestions, check the outcome and exit")
	flag.Parse()
	if err := run(*check, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(check bool, out io.Writer) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	d := &demo{out: out}
	defer d.stop()
	err := d.start(ctx)
	if err == nil {
		d.printGuide()
		if check {
			err = d.tryAll(ctx)
		} else {
			err = d.serve(ctx)
		}
	}
	switch {
	case ctx.Err() != nil && check:
		return errors.New("interrupted")
	case ctx.Err() != nil:
		d.printf("\nStopping.\n")
		return nil
	case err != nil && d.moor != nil:
		return fmt.Errorf("%w\nThe end of Moor's log:\n%s", err, programs.Tail(d.moor.Log()))
	}
	return err
}

func (d *demo) serve(ctx context.Context) error {
	d.printf("Ctrl-C stops the demo and removes all of this.\n")
	select {
	case <-ctx.Done():
		return nil
	case <-d.moor.Done():
		return errors.New("moor run ended")
	}
}
