package main

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	goDatabase = "https://vuln.go.dev"
	// staleAfter is far longer than Go's database goes without a change.
	staleAfter = 30 * 24 * time.Hour
	// foundSome is the exit code with which govulncheck reports findings.
	foundSome = 3
)

// scanCommand looks for known vulnerabilities in a built moor.
type scanCommand struct{ scanner, program, database string }

func (c *scanCommand) bind(flags *flag.FlagSet) {
	flags.StringVar(&c.scanner, "govulncheck", "govulncheck", "`file` of govulncheck")
	flags.StringVar(&c.program, "program", filepath.Join("bin", "moor"), "`file` to scan")
	flags.StringVar(&c.database, "db", "", "URL or `folder` of the vulnerability database (default: "+goDatabase+")")
}

func (c *scanCommand) run(ctx context.Context, out io.Writer) error {
	database, err := databaseURL(cmp.Or(c.database, goDatabase))
	if err != nil {
		return err
	}
	// govulncheck takes an empty folder for a database, and then finds all clean.
	reports, modified, err := survey(ctx, database)
	if err != nil {
		return fmt.Errorf("NOT SCANNED: there is no vulnerability database at %s: %w\nVULNDB names the URL or folder of a copy", database, err)
	}
	say(out, "Scanning %s against %s (reports: %d), last changed on %s", c.program, database, reports, modified.Format(time.DateOnly))
	if time.Since(modified) > staleAfter {
		say(out, "WARNING: the database is out of date, and knows nothing that was found since.")
	}
	cmd := exec.CommandContext(ctx, c.scanner, "-mode=binary", "-db="+database.String(), c.program)
	cmd.Stdout, cmd.Stderr = out, out
	err = cmd.Run()
	say(out, "This covers Go and its modules only. For the Debian packages of the image, give the image or its SBOM to an image scanner.")
	if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.ExitCode() == foundSome {
		return fmt.Errorf("%s has known vulnerabilities", c.program)
	} else if err != nil {
		return fmt.Errorf("NOT SCANNED: govulncheck: %w", err)
	}
	return nil
}

func databaseURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		dir, err := filepath.Abs(text)
		return &url.URL{Scheme: "file", Path: dir}, err
	}
	address, err := url.Parse(text)
	if err != nil || address.User != nil {
		return nil, errors.New("NOT SCANNED: the database must be a folder, or a URL with no login")
	}
	return address, nil
}

// survey returns how many reports a database has, and when it last changed.
func survey(ctx context.Context, database *url.URL) (reports int, modified time.Time, err error) {
	var about struct{ Modified time.Time }
	var modules []struct{ Vulns []struct{ ID string } }
	if err := readIndex(ctx, database, "db", &about); err != nil {
		return 0, modified, err
	}
	if err := readIndex(ctx, database, "modules", &modules); err != nil {
		return 0, modified, err
	}
	ids := map[string]bool{}
	for _, module := range modules {
		for _, report := range module.Vulns {
			ids[report.ID] = true
		}
	}
	if len(ids) == 0 {
		return 0, modified, errors.New("its index lists no report")
	}
	return len(ids), about.Modified, nil
}

// readIndex reads what govulncheck does: plain files from a folder, and compressed ones from a server.
func readIndex(ctx context.Context, database *url.URL, name string, into any) error {
	if database.Scheme == "file" {
		text, err := os.ReadFile(filepath.Join(database.Path, "index", name+".json"))
		if err != nil {
			return err
		}
		return json.Unmarshal(text, into)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, database.JoinPath("index", name+".json.gz").String(), http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	text, err := gzip.NewReader(response.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", request.URL, err)
	}
	return json.NewDecoder(text).Decode(into)
}
