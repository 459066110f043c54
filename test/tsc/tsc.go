// Package tsc lets tests run the real TypeScript compiler.
package tsc

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// Check runs tsc --noEmit in dir and returns its complaints, each of which starts with a file's name.
// Without Node.js the test is skipped, or fails if CI is set.
func Check(t testing.TB, dir string) (complaints []string) {
	t.Helper()
	tools, err := programs.TypeScript(t.Context(), t.Output())
	if errors.Is(err, programs.ErrNoNode) && os.Getenv("CI") == "" {
		t.Skipf("tsc cannot run: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	cmd := tools.Command("tsc", "--noEmit", "--pretty", "false")
	cmd.Dir, cmd.Stdout = dir, &out
	err = programs.Run(t.Context(), cmd)
	for line := range strings.Lines(out.String()) {
		if strings.HasPrefix(line, " ") && len(complaints) > 0 {
			complaints[len(complaints)-1] += line
		} else {
			complaints = append(complaints, line)
		}
	}
	if err != nil && len(complaints) == 0 {
		t.Fatal(err)
	}
	return complaints
}
