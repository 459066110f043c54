package doctor

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

const (
	// shortestGuess is the length from which a value that is only perhaps a secret is hidden. Shorter ones are in every text.
	shortestGuess = 6
	// tokenLength is that from which a user name may be a token.
	tokenLength = 16
)

var (
	// In urlLogin the user may be a mail address.
	urlLogin = regexp.MustCompile(`(?i)(ssh)?://([^\s/:"]*(?::\S*)?)@`)
	urlQuery = regexp.MustCompile(`(://[^\s?"]*\?)([^\s"]*=[^\s"]*)`)
	// secretLike finds what gives itself away: a private key, a JWT, a token of GitHub, GitLab or Slack, and a value after a telling word.
	secretLike = regexp.MustCompile(`(?i)(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))|\beyJ[\w-]{8,}\.[\w.-]+|` +
		`\b(?:gh[opsur]_|github_pat_|glpat-|xox[abp]-)[\w-]{10,}|` +
		`((?:passw\w*|secret|token|(?:api|access|secret|private)[_-]?key|authorization)\\?["']?(?:=| = |: ?)|\bbearer )` +
		`(?:\[?\\?"[^"\n]*"|'[^'\n]*'|(?:\[?(?:bearer|basic|token) )?\S+)`)
	secretName = regexp.MustCompile(`(?i)pass|secret|token|key$`)
	// tokenLike finds a word with a digit in it, in a script or a command line.
	tokenLike = regexp.MustCompile(`[\w+/.~-]*\d[\w+/.~-]*`)
)

// publicKeys are those of a repository's or a cluster's Secret that say what it is for.
var publicKeys = []string{"url", "server", "name", "type", "project", "namespaces", "noProxy", "githubAppEnterpriseBaseUrl"}

// privateFields are those of any object under which people put secrets.
var privateFields = []string{
	"annotations", "commonAnnotations", "values", "valuesObject", "parameters", "env", "extVars", "tlas", "info", "patch", "manifests",
	"elements", "elementsYaml", "args", "command", "data", "stringData",
}

// hider knows the values that must not be shown.
type hider struct {
	redactor manifest.Redactor
	// known holds what has been learnt, and the names that are shown anyway.
	known map[string]bool
}

// storedSecrets returns a hider for the Secrets of the control namespace.
func (e *Exam) storedSecrets() *hider {
	h := &hider{known: map[string]bool{"true": true, "false": true, e.options.Namespace: true}}
	for _, secret := range e.secrets {
		declares := secret.Labels[settings.SecretTypeLabel] != ""
		if user, password := string(secret.Data["username"]), string(secret.Data["password"]); user != "" && password != "" {
			// HTTP sends the pair, in base64.
			h.add(strings.TrimRight(user, "\r\n") + ":" + strings.TrimRight(password, "\r\n"))
		}
		for key, data := range secret.Data {
			switch value := string(data); {
			case declares && key == "proxy" && !strings.Contains(value, "://"):
				h.learnURLs("http://" + strings.TrimSpace(value))
			case declares && slices.Contains(publicKeys, key), declares && key == "proxy":
				h.learnURLs(value)
			case secret.Name == settings.CredentialsSecret:
				// The names in it are no secret.
				h.add(value)
			case key == "username" && len(value) < tokenLength && len(secret.Data["password"]) > 0:
			default:
				h.add(strings.TrimSpace(value))
				h.guess(key, value)
			}
		}
	}
	return h
}

func (h *hider) add(value string) {
	if !h.known[value] {
		h.known[value] = true
		h.redactor.Add(value)
	}
}

// guess learns a text that may be a secret or hold some, under the name that it has.
func (h *hider) guess(name, text string) {
	if text = strings.TrimSpace(text); len(text) >= shortestGuess || secretName.MatchString(name) {
		h.add(text)
	}
	h.learnURLs(text)
	if strings.ContainsAny(text, " \n=") && !strings.HasPrefix(text, "-----BEGIN") {
		for _, word := range tokenLike.FindAllString(text, -1) {
			if len(word) >= tokenLength/2 && strings.ToLower(word) != strings.ToUpper(word) {
				h.add(word)
			}
		}
	}
	if !strings.ContainsAny(text, ":[") {
		return
	}
	// What is not YAML has been learnt as text.
	documents, _ := manifest.Documents("", []byte(text))
	for _, document := range documents {
		if _, isText := document.Value.(string); !isText {
			h.walk(name, document.Value, true)
		}
	}
}

func (h *hider) learnURLs(text string) {
	for _, match := range urlLogin.FindAllStringSubmatch(text, -1) {
		user, password, _ := strings.Cut(match[2], ":")
		plain, _ := url.PathUnescape(password)
		h.add(password)
		h.add(plain)
		if len(user) >= tokenLength {
			h.add(user)
		}
	}
	for _, match := range urlQuery.FindAllStringSubmatch(text, -1) {
		for pair := range strings.SplitSeq(match[2], "&") {
			if _, value, _ := strings.Cut(pair, "="); len(value) >= shortestGuess {
				h.add(value)
			}
		}
	}
}

// learn takes in the private fields of objects, and the logins in their URLs.
func (h *hider) learn(objects any) {
	// What was decoded from JSON encodes again.
	data, _ := json.Marshal(objects)
	var tree any
	_ = json.Unmarshal(data, &tree)
	h.walk("", tree, false)
}

func (h *hider) walk(name string, value any, private bool) {
	switch v := value.(type) {
	case map[string]any:
		label, labelled := v["name"].(string)
		_, isPair := v["value"]
		for key, child := range v {
			switch {
			case key == "valueFrom" || key == "managedFields" || key == "name" && isPair:
			case key == "value" && labelled:
				h.walk(label, child, private)
			default:
				h.walk(key, child, private || slices.Contains(privateFields, key))
			}
		}
	case []any:
		for _, child := range v {
			h.walk(name, child, private)
		}
	case string:
		switch {
		case name == manifest.LastApplied && json.Valid([]byte(v)):
			h.learn(json.RawMessage(v))
		case private:
			if plain, err := base64.StdEncoding.DecodeString(v); err == nil && len(plain) >= shortestGuess {
				h.add(string(plain))
			}
			h.guess(name, v)
		default:
			h.learnURLs(v)
		}
	case nil, bool:
	default:
		if number, _ := json.Marshal(v); private && secretName.MatchString(name) {
			h.add(string(number))
		}
	}
}

// message hides what is known, and the login and query of any URL.
func (h *hider) message(text string) string { return h.redactor.TextAnd(text, inURLs(text)) }

// foreign is message for what other programs have written. It also hides what only looks like a secret.
// All is found before any is hidden: the word that gives a secret away may be a known value itself.
func (h *hider) foreign(text string) string {
	spans := inURLs(text)
	for _, at := range secretLike.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, [2]int{max(at[0], at[3]), at[1]})
	}
	return h.redactor.TextAnd(text, spans)
}

// inURLs returns where the logins and queries of URLs are. The user of an SSH address is none.
func inURLs(text string) (spans [][2]int) {
	for _, at := range urlLogin.FindAllStringSubmatchIndex(text, -1) {
		if isSSH := at[2] >= 0; !isSSH || strings.Contains(text[at[4]:at[5]], ":") {
			spans = append(spans, [2]int{at[4], at[5]})
		}
	}
	for _, at := range urlQuery.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, [2]int{at[4], at[5]})
	}
	return spans
}
