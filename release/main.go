// Release builds what is handed to users: the OCI image and the archives. See docs/image.md.
// It runs in the top folder of a checkout, and is no part of moor.
//
//	go run ./release image|archives|scan [FLAGS]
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
)

// command is a struct of options.
type command interface {
	bind(flags *flag.FlagSet)
	run(ctx context.Context, out io.Writer) error
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Stdout, os.Args[1:]...)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, args ...string) error {
	commands := map[string]command{"image": &imageCommand{}, "archives": &archivesCommand{}, "scan": &scanCommand{}}
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New("the first argument must be image, archives or scan")
	}
	cmd, flags := commands[args[0]], flag.NewFlagSet(args[0], flag.ExitOnError)
	cmd.bind(flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%s takes only flags, not %q", args[0], flags.Arg(0))
	}
	return cmd.run(ctx, out)
}

func say(out io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
