package plugin

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// shownBytes is how much of the end of a command's standard error goes into an error.
	shownBytes = 2 << 10
	// keptBytes is more, so that a secret which the cut would halve is still recognised.
	keptBytes = 64 << 10
	// longValue is the length from which a variable's value is hidden whatever its name.
	longValue = 8
)

var (
	secretName = regexp.MustCompile(`(?i)pass|secret|token|key|credential`)
	// publicName matches the variables that describe the app and the cluster.
	publicName = regexp.MustCompile(`^(PATH|PWD|KUBE_(VERSION|API_VERSIONS)|ARGOCD_APP_(NAME|NAMESPACE|PROJECT_NAME|REVISION.*|SOURCE_.*))$`)
	// secretShape matches what is a secret wherever it came from. Its groups are kept, before and after it.
	secretShape = regexp.MustCompile(`(://)[^/\s]+(@)|((?i:authorization: *(?:basic|bearer) +))\S+|AGE-SECRET-KEY-\w+|` +
		`(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))`)
	terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]`)
)

// presentable returns the end of a command's standard error, fit for an app's status.
func (w *workplace) presentable(stderr []byte) string {
	var secrets manifest.Redactor
	for _, variable := range w.env {
		if name, value, _ := strings.Cut(variable, "="); mayBeSecret(name, value) {
			secrets.Add(value)
		}
	}
	// The folder's name is random, and the same failure should read the same.
	text := strings.ReplaceAll(string(stderr), w.root, "<repository>")
	text = secrets.Text(terminalCode.ReplaceAllString(text, ""))
	text = secretShape.ReplaceAllString(text, "${1}${3}"+manifest.Masked+"${2}")
	return strings.TrimSpace(strings.ToValidUTF8(text[max(0, len(text)-shownBytes):], ""))
}

func mayBeSecret(name, value string) bool {
	if publicName.MatchString(name) {
		return false
	}
	if _, err := os.Lstat(value); err == nil && filepath.IsAbs(value) {
		return false
	}
	return len(value) >= longValue || secretName.MatchString(name)
}

// tailBuffer keeps the last keptBytes.
type tailBuffer struct{ data []byte }

func (b *tailBuffer) Write(data []byte) (int, error) {
	b.data = append(b.data, data...)
	b.data = b.data[max(0, len(b.data)-keptBytes):]
	return len(data), nil
}
