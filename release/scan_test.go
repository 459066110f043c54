package main

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// database returns a folder with one report, of a function in the standard library.
func database(t *testing.T, pkg, symbol string) string {
	const id, modified = "GO-2000-0001", "2000-01-02T00:00:00Z"
	return write(t, t.TempDir(), map[string]string{
		"index/db.json":      fmt.Sprintf(`{"modified": %q}`, modified),
		"index/modules.json": fmt.Sprintf(`[{"path": "stdlib", "vulns": [{"id": %q, "modified": %q}]}]`, id, modified),
		"ID/" + id + ".json": fmt.Sprintf(`{"id": %q, "modified": %q, "summary": "Made up for a test", "database_specific": {"url": "about:blank"}, "affected": [{
			"package": {"name": "stdlib", "ecosystem": "Go"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}],
			"ecosystem_specific": {"imports": [{"path": %q, "symbols": [%q]}]}}]}`, id, modified, pkg, symbol),
	})
}

// serve returns the URL of a server that has a database's files in the form in which servers do.
func serve(t *testing.T, dir string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, err := os.ReadFile(filepath.Join(dir, strings.TrimSuffix(r.URL.Path, ".gz")))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		packed := gzip.NewWriter(w)
		_, _ = packed.Write(text)
		_ = packed.Close()
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestScan(t *testing.T) {
	scanner := must(programs.Get(t.Context(), t.Output(), programs.Govulncheck()))["govulncheck"]
	t.Chdir(checkout(t))
	in(t, ".", "go", "build", "-o", "moor", "./cmd/moor")
	used, unused, damaged := database(t, "runtime/debug", "ReadBuildInfo"), database(t, "net/smtp", "SendMail"), database(t, "", "")
	check(t, os.RemoveAll(filepath.Join(damaged, "ID")))
	gone, err := sandbox.FreeAddress()
	check(t, err)
	const none = "NOT SCANNED: there is no vulnerability database"
	for name, tc := range map[string]struct{ database, says, fails string }{
		"a function in use":     {used, "GO-2000-0001", "has known vulnerabilities"},
		"the same, on a server": {serve(t, used), "GO-2000-0001", "has known vulnerabilities"},
		"one not linked":        {unused, "last changed on 2000-01-02\nWARNING: the database is out of date", ""},
		"no folder":             {"missing", "", none},
		"an empty folder":       {t.TempDir(), "", none},
		"an empty index":        {write(t, t.TempDir(), map[string]string{"index/db.json": "{}", "index/modules.json": "[]"}), "", none},
		"no server":             {"http://" + gone, "", none},
		"another server":        {serve(t, t.TempDir()), "", none},
		"a lost report":         {damaged, "", "NOT SCANNED: govulncheck"},
	} {
		var said strings.Builder
		err := run(t.Context(), &said, "scan", "-govulncheck", scanner, "-program", "moor", "-db", tc.database)
		clean := strings.Contains(said.String(), "No vulnerabilities found")
		if (err == nil) != (tc.fails == "") || clean != (err == nil) || !strings.Contains(fmt.Sprint(err), tc.fails) || !strings.Contains(said.String(), tc.says) {
			t.Errorf("%s: got %v after\n%s", name, err, &said)
		}
	}
}
