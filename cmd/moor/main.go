// Command moor keeps Kubernetes clusters equal to what Git says.
package main

import (
	"os"

	"github.com/moorcd/moor/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
