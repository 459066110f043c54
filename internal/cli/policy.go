package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/policy"
)

func newPolicyCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Work with Rego policies",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "test PATH...",
		Short: "Run the tests of Rego policies",
		Long: `Compile the files, and the .rego files in and below the folders, as one policy, and run its rules named test_*.

The checks, built-ins and limits are those of a sync. No cluster is needed.
The command fails if the policy does not compile, if a test fails, or if there is no test.`,
		Example: "  moor policy test policies/\n  moor policy test pods.rego pods_test.rego",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("give a folder or files of Rego; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runPolicyTest(cmd.Context(), args, streams) },
	})
	return cmd
}

func runPolicyTest(ctx context.Context, paths []string, streams Streams) error {
	modules, err := readRego(paths)
	if err != nil {
		return err
	}
	results, err := policy.Test(ctx, modules)
	if err != nil {
		return err
	}
	var report strings.Builder
	var passed, failed, skipped int
	for _, result := range results {
		switch {
		case result.Skipped:
			skipped++
			fmt.Fprintf(&report, "SKIP %s (%s)\n", result.Name, result.Place)
		case len(result.Failures) == 0:
			passed++
		default:
			failed++
			fmt.Fprintf(&report, "FAIL %s (%s)\n", result.Name, result.Place)
			for _, line := range append(result.Printed, result.Failures...) {
				fmt.Fprintf(&report, "  %s\n", plainLine(line))
			}
		}
	}
	if passed+failed == 0 {
		return errors.New("found no test to run: a test is a rule whose name starts with test_")
	}
	fmt.Fprintf(&report, "%d passed, %d failed, %d skipped\n", passed, failed, skipped)
	if _, err = io.WriteString(streams.Out, report.String()); err == nil && failed > 0 {
		return fmt.Errorf("%d of %d tests failed", failed, passed+failed)
	}
	return err
}

// readRego reads files and folders, and a file that several of them lead to only once.
func readRego(paths []string) (modules []policy.Module, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		dir, root := path, "."
		if info, err := os.Stat(path); err != nil {
			return nil, err
		} else if !info.IsDir() {
			dir, root = filepath.Dir(path), filepath.Base(path)
		}
		found, err := policy.ReadFiles(os.DirFS(dir), root, filepath.ToSlash(path))
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if !seen[m.File] {
				seen[m.File] = true
				modules = append(modules, m)
			}
		}
	}
	return modules, nil
}
