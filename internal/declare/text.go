package declare

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// name is what a definition is called in TypeScript.
type name struct{ namespace, local string }

func (n name) String() string { return n.namespace + "." + n.local }

var (
	// goPackage matches the name of a definition that comes from a Go type and not from a CRD.
	goPackage = regexp.MustCompile(`^(?:io\.k8s\.api|.*\.pkg\.apis)\.([^.]+)\.(v\d[^.]*)\.([^.]+)$`)
	versioned = regexp.MustCompile(`^v\d`)
	nonWord   = regexp.MustCompile(`\W`)
	word      = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	tag       = regexp.MustCompile(`(^|[\s{*/])@`)
)

func fromGo(definition string) bool {
	return goPackage.MatchString(definition) || strings.HasPrefix(definition, "io.k8s.apimachinery.")
}

// nameOf turns io.k8s.api.apps.v1.Deployment into apps.v1.Deployment,
// and io.cert-manager.v1.Issuer into cert_manager_io.v1.Issuer.
func nameOf(definition string) name {
	parts := append([]string{"", ""}, strings.Split(definition, ".")...)
	last := len(parts) - 1
	group, version := reverse(strings.Trim(strings.Join(parts[:last-1], "."), ".")), identifier(parts[last-1])
	if match := goPackage.FindStringSubmatch(definition); match != nil {
		group = match[1]
	}
	// A version called "meta" would hide that group from the definitions in it.
	if !versioned.MatchString(version) {
		version += "_"
	}
	return name{identifier(group) + "." + version, identifier(parts[last])}
}

var reserved = strings.Fields(`any arguments as await bigint boolean break case catch class const continue debugger default delete do
	else enum eval export extends false finally for function globalThis if implements import in infer instanceof interface intrinsic keyof
	let never new null number object package private protected public readonly return static string super switch symbol this throw
	true try typeof undefined unique unknown var void while with yield`)

func identifier(text string) string {
	text = nonWord.ReplaceAllString(text, "_")
	switch {
	case !word.MatchString(text):
		return "_" + text
	case slices.Contains(reserved, text):
		return text + "_"
	}
	return text
}

// literal writes a string, a number, a boolean or null.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSuffix(text.String(), "\n")
}

func propertyName(text string) string {
	if word.MatchString(text) {
		return text
	}
	return literal(text)
}

// comment writes a doc comment that the text can neither end nor fill with directives, such as @ts-ignore.
func comment(text, indent string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	text = strings.ReplaceAll(tag.ReplaceAllString(strings.TrimSpace(text), `$1\@`), "*/", `*\/`)
	switch {
	case text == "":
		return ""
	case !strings.Contains(text, "\n"):
		return indent + "/** " + text + " */\n"
	}
	var out strings.Builder
	out.WriteString(indent + "/**\n")
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight(indent+" * "+line, " \n") + "\n")
	}
	return out.String() + indent + " */\n"
}
