package lint

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a finding matters. The names are those of SARIF.
type Severity string

// The severities, from the least.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Severities lists them from the least.
var Severities = []Severity{Note, Warning, Error}

// AtLeast reports whether s matters as much as other.
func (s Severity) AtLeast(other Severity) bool {
	return slices.Index(Severities, s) >= slices.Index(Severities, other)
}

// Rule is one kind of finding.
type Rule struct {
	ID       string
	Severity Severity
	// Summary says what is wrong, and Fix what to do where a finding has no better advice.
	Summary, Fix string
}

var (
	brokenSource = Rule{"broken-source", Error, "A file does not parse, or a folder does not render",
		"Mend it, or leave it out with --exclude if it is not deployed."}
	clearSecret = Rule{"clear-secret", Error, "A secret is written in clear text",
		"Replace the secret if it was committed. Keep the new one in a Secret that SOPS encrypts or an operator fetches."}
	badSchema = Rule{"schema", Error, "An object does not fit the schema of its kind",
		"Correct the field, or remove it."}
	removedAPI = Rule{"removed-api", Error, "Kubernetes no longer serves an API version",
		"Move to a version that is served."}
	deprecatedAPI = Rule{"deprecated-api", Warning, "An API version is deprecated",
		"Move to a newer version."}
	unprotected = Rule{"unprotected", Warning, "An object that holds state is not protected from deletion",
		`Add the annotation moorcd.io/protect: "true", or "false" if its data may be lost.`}
	unpinnedImage = Rule{"unpinned-image", Warning, "An image has no tag, or the tag latest",
		"Name a version or a digest."}
	unpinnedRevision = Rule{"unpinned-revision", Warning, "An Application follows a branch or a range of tags",
		"Name a commit or a version tag."}
	unpinnedChart = Rule{"unpinned-chart", Warning, "A chart has no exact version and no lock",
		"Name one version."}
	unpinnedBase = Rule{"unpinned-base", Warning, "A remote Kustomize resource has no fixed revision",
		"Name a commit or a version tag, with ?ref= for a repository."}
	unpinnedOutput = Rule{"unpinned-output", Warning, "A program reads another app's outputs at no fixed revision",
		"Pass { revision } with a commit or a version tag."}
	notChecked = Rule{"not-checked", Note, "A source was not checked in full",
		"Lint uses no network and no plugin. To check all of it, lint its rendered output."}
)

// Rules lists every rule.
var Rules = []Rule{
	brokenSource, clearSecret, badSchema, removedAPI, deprecatedAPI, unprotected,
	unpinnedImage, unpinnedRevision, unpinnedChart, unpinnedBase, unpinnedOutput, notChecked,
}

// CheckRuleIDs returns an error for the first name that is no rule's.
func CheckRuleIDs(names []string) error {
	ids := make([]string, len(Rules))
	for i, rule := range Rules {
		ids[i] = rule.ID
	}
	for _, name := range names {
		if !slices.Contains(ids, name) {
			return fmt.Errorf("there is no rule %q; the rules are %s", name, strings.Join(ids, ", "))
		}
	}
	return nil
}

// problem is what a rule has against a value, before its place in a file is known.
type problem struct {
	rule Rule
	at   fieldPath
	// text follows the field's name in the message. It never quotes a secret.
	text string
	// fix replaces the rule's own advice.
	fix string
	// secret is the text that a clear-secret is about, by which it is traced to a file.
	secret string
}
