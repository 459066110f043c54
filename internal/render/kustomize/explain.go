package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

var (
	// detours match the steps by which Kustomize got to an error, and its first guess that a folder is a file.
	detours = regexp.MustCompile(`accumulating (resources|components): |merging from generator &\{[^}]*\}: |must build at directory: not a valid directory: |` +
		`accumulation err='accumulating resources from '[^']*': '[^']*' must resolve to a file': |` +
		`recursed (accumulation of|merging from) path '[^']*': |accumulation err='|': must build at directory: .*`)
	// dumps match where Kustomize prints the input that it was working on.
	dumps = regexp.MustCompile(`(?s) with config: ` + "`.*`" + `|\[patch: ".*"\]|literal sources \[.*|:? *node contents:.*|` +
		`:? *\\n.*| in object .*|:? *&?(map\[|\[\]interface).*|:? *&?[a-z]+\.[A-Z]\w+\{.*`)
	// goID matches an object's identity printed as a Go value.
	goID       = regexp.MustCompile(`id resid\.ResId\{.*?Kind:"([^"]*)".*?Name:"([^"]*)".*?\}`)
	quoted     = regexp.MustCompile("`[^`]*`")
	failedPath = regexp.MustCompile(`recursed (?:accumulation of|merging from) path '([^']*)'`)
	// addresses match the URLs that may hold a login or a token.
	addresses  = regexp.MustCompile(`(?i)https?://[^\s'",\]}]*[@?][^\s'",\]}]*`)
	pluginKind = regexp.MustCompile(`external plugins disabled; unable to load external plugin '([^']*)'`)
)

// explain rewrites Kustomize's error so that it starts with a file and quotes no values.
func (b *build) explain(err error) error {
	text := unquoteComponents(err.Error())
	if b.root == "" {
		return fmt.Errorf("%s has no kustomization.yaml", b.job.Dir)
	}
	// Kustomize parses a file as soon as it has read it, so only the last can be at fault.
	if last := b.reads[len(b.reads)-1]; last.use == parsed || last.use == resource {
		if _, err := manifest.Documents(last.file, last.text); err != nil {
			return err
		}
		if last.use == resource && strings.Contains(text, "file is not directory") {
			if _, err := manifest.Decode(last.file, last.text); err != nil {
				return err
			}
		}
	}
	file := b.root
	for _, at := range failedPath.FindAllStringSubmatch(text, -1) {
		file = cmp.Or(b.kustomizations[at[1]], file)
	}
	if plugin := pluginKind.FindStringSubmatch(text); plugin != nil {
		return fmt.Errorf("%s: %s is a Kustomize plugin or function, and Moor runs none, whatever kustomize.buildOptions says; "+
			"build this source with a config management plugin", file, plugin[1])
	}
	if strings.Contains(text, "must specify --enable-helm") {
		return fmt.Errorf("%s: a %s works only inline or in a local file with no other generator; use helmCharts", file, inflatorKind)
	}
	return fmt.Errorf("%s: %s", file, b.clean(text))
}

// unquoteComponents undoes the quoting that an error gets from each component that it passes through.
func unquoteComponents(text string) string {
	for _, step := range []string{"accumulateDirectory: ", "loader.New "} {
		before, after, _ := strings.Cut(text, step)
		if inner, err := strconv.Unquote(after); err == nil {
			return before + unquoteComponents(inner)
		}
	}
	return text
}

func (b *build) clean(text string) string {
	b.learnSecrets()
	text = goID.ReplaceAllString(detours.ReplaceAllString(text, ""), "$1 $2")
	text = dumps.ReplaceAllStringFunc(text, func(dump string) string {
		if strings.HasPrefix(dump, "literal") {
			return "a generator's literals must each be NAME=value"
		} else if strings.HasPrefix(dump, "[patch") {
			return "the inline patch"
		}
		return ""
	})
	text = b.job.Secrets.Text(b.describe(quoted.ReplaceAllString(text, manifest.Masked)))
	text = strings.ReplaceAll(text, "errors:\n", "errors:")
	text, _, _ = strings.Cut(text, "\n")
	return strings.Join(strings.Fields(text), " ")
}

// learnSecrets hides what the files that were read hold for Secrets, and what patches set.
func (b *build) learnSecrets() {
	for _, r := range b.reads {
		for _, address := range addresses.FindAll(r.text, -1) {
			b.job.HideURL(string(address))
		}
		if r.use != environment && r.use != secretEnvironment {
			b.learnFrom(string(r.text))
			continue
		}
		for line := range strings.Lines(string(r.text)) {
			b.learnAssignment(strings.TrimSpace(line))
		}
	}
	for _, text := range b.rendered {
		b.learnFrom(string(text))
	}
	for _, patch := range b.edits.Patches {
		b.learnFrom(patch.Patch)
	}
}

func (b *build) learnAssignment(text string) {
	_, value, _ := strings.Cut(text, "=")
	b.job.Secrets.Add(text)
	b.job.Secrets.Add(value)
}

func (b *build) learnFrom(text string) {
	documents, _ := manifest.Documents("", []byte(text))
	for _, document := range documents {
		b.learn("", document.Value)
	}
}

func (b *build) learn(field string, value any) {
	if field == "data" || field == "stringData" || field == "value" {
		b.job.Hide(value)
		return
	}
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			b.learn(name, child)
		}
	case []any:
		for _, child := range v {
			b.learn(field, child)
		}
	case string:
		switch field {
		case "literals":
			b.learnAssignment(v)
		case "patch", "patchesStrategicMerge", "generators", "transformers":
			// These may be YAML in place of a file name.
			if strings.Contains(v, ":") {
				b.learnFrom(v)
				b.job.Secrets.Add(v)
			}
		}
	}
}
