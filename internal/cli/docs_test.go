package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/moorcd/moor/internal/cli/command"
)

var (
	// documented finds a command in a span of code, at the start of a line, or after a pipe.
	documented = regexp.MustCompile("(?m)(?:`|^(?:\\$ )?|\\| )moor ([a-z][^`|#;>(\\n]*)")
	plainWord  = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

func TestEachCommandAndFlagThatTheDocsNameExists(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	found := 0
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md", "../../examples/README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range documented.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\\\n", " "), -1) {
			if found++; filepath.Base(page) == "commands.md" {
				continue
			}
			if err := exists(strings.Fields(match[1])); err != nil {
				t.Errorf("%s: moor %s: %v", page, match[1], err)
			}
		}
	}
	if found == 0 || exists([]string{"app", "sink"}) == nil || exists([]string{"app", "sync", "shop", "--prone"}) == nil {
		t.Error("this check cannot fail")
	}
}

// exists overlooks values, since the docs write them as names in capitals.
func exists(words []string) error {
	root := newRoot(&command.Client{Streams: Streams{Out: io.Discard, Err: io.Discard}})
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	if len(rest) > 0 && cmd.HasSubCommands() && plainWord.MatchString(rest[0]) && !strings.Contains(cmd.Use, " ") {
		return errors.New("there is no such command")
	}
	cmd.InitDefaultHelpFlag()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	flags.AddFlagSet(cmd.InheritedFlags())
	for _, word := range rest {
		name, _, _ := strings.Cut(word, "=")
		if long, is := strings.CutPrefix(name, "--"); is && long != "" && flags.Lookup(long) == nil || len(name) == 2 && name[0] == '-' && name != "--" && flags.ShorthandLookup(name[1:]) == nil {
			return errors.New("there is no flag " + name)
		}
	}
	return nil
}
