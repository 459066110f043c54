package lint

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

// secretShapes are the secrets that are known by their looks. The last group of each is the secret, or its start.
var secretShapes = []struct {
	what  string
	shape *regexp.Regexp
}{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+([A-Za-z0-9+/]{40,})`)},
	{"an age key", regexp.MustCompile(`(AGE-SECRET-KEY-1[0-9A-Z]{58})`)},
	{"an AWS access key", regexp.MustCompile(`\b(A[KS]IA[A-Z2-7]{16})\b`)},
	{"a GitHub token", regexp.MustCompile(`\b(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})`)},
	{"a GitLab token", regexp.MustCompile(`\b(gl(?:pat|rt|dt)-[\w-]{20,})`)},
	{"a Slack token", regexp.MustCompile(`\b(xox[abpr]-\d{8,}-[\w-]{16,})`)},
	{"a Slack webhook", regexp.MustCompile(`hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})`)},
	{"a Google API key", regexp.MustCompile(`\b(AIza[\w-]{35})`)},
	{"a Stripe key", regexp.MustCompile(`\b([sr]k_live_\w{20,})`)},
	{"a Vault token", regexp.MustCompile(`\b(hvs\.[\w-]{24,})`)},
	{"a signed token", regexp.MustCompile(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.([\w-]{20,})`)},
	{"a URL with a password", regexp.MustCompile(`[a-zA-Z]://[^\s/:@"']*:([^\s/@"']+)@[\w[]`)},
	{"a URL with a token", regexp.MustCompile(`https?://(\w{32,})@[\w[]`)},
}

var (
	// placeholder matches what people write where a secret will go, and the references and hashes that start with $.
	placeholder = regexp.MustCompile(`(?is)^\$[\w.:-]+$|^\$\w+[$({]|^[%<\[{].*[%>\]}]$|^[<\[{|>][-+]?$|^%\w$|^__\w+__$|^[*.x_ -]+$|^\S{0,20}x{6}\S*$|example(key)?$|` +
		`^(change|replace)[-_ ]?(me|it|this)|^your.*(password|token|key|secret|here)$|placeholder|redacted|` +
		`^(true|false|yes|no|on|off|none|null|nil|todo|tbd|dummy|unset|enabled|disabled|required|optional|auto)$`)
	// location matches a value that says where a secret is.
	location = regexp.MustCompile(`^(\.{0,2}/|~/|[a-z][\w+.-]*://|(file|env|arn|secret):|projects/)`)
	// objectName matches the name of a Secret, of its key or of a variable.
	objectName = regexp.MustCompile(`^([a-z]+([-_.]?[A-Za-z][a-z]+)*|[A-Z]+(_[A-Z]+)+)$`)
	wordInName = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

	passwordName = regexp.MustCompile(`(password|passwd|passphrase|(^| )(pass|pwd)|requirepass)$`)
	keyName      = regexp.MustCompile(`(token|(api|secret|secret access|private|encryption|signing|license|master) ?key|secret key base|` +
		`(client|jwt|app|api|session|cookie|webhook|shared|signing|hmac|oauth|auth|consumer|key) ?secret)$`)
	// aboutSecret matches names that only speak of one.
	aboutSecret = regexp.MustCompile(`(^| )(existing|use|enable|disable|allow|require|create|generate|skip|automount|public|proxy pass|fastcgi pass|uwsgi pass|grpc pass)( |$)|^pwd$`)
	// publicName matches the keys that people put into a Secret beside the secret.
	publicName = regexp.MustCompile(`(^| )(url|uri|host|hostname|hosts|server|endpoint|address|port|user|username|email|name|namespace|namespaces|project|type|` +
		`db|database|region|bucket|id|level|mode|version|proxy|crt|cert|certificate|ca|pub|public key|issuer|domain|shard)$`)

	// setting matches NAME=value or name: value on a line of its own, as a flag, in a map or in a connection string. The value is in the last group that matched.
	setting = regexp.MustCompile(`(?m)(?:^[ \t]*(?:- |export )?|[{,;&?][ \t]*|[ \t]--)["']?([\w.-]+)["']?[ \t]*(?:=|:)[ \t]*` +
		`(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',;&(){}]+)(?:[ \t]*$|[ \t]+(?:#|--)|[;&,}]))`)
	// webhookToken matches an address that is its own password.
	webhookToken = regexp.MustCompile(`^https://\S*[/=][\w-]{20,}\s*$`)
	// chosenName matches what people call a Secret.
	chosenName = regexp.MustCompile(`^[a-z]+$|^[a-z0-9]+([-./][a-z0-9]+)+$`)
	// programs are the endings of files in which a name is given an expression, and no value.
	programs = []string{".js", ".ts", ".py", ".rb", ".go", ".lua", ".java", ".groovy", ".php", ".md", ".html", ".tf"}
)

// wordsOf returns a name such as DB_PASSWORD or dbPassword as "db password".
func wordsOf(name string) string {
	return strings.ToLower(strings.Join(wordInName.FindAllString(name, -1), " "))
}

func isPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	return value == "" || placeholder.MatchString(value) || standIn.MatchString(value)
}

// isNamedSecret reports whether a name says that its value is a secret, and the value may be one.
func isNamedSecret(name, value string) bool {
	said := wordsOf(name)
	isPassword := passwordName.MatchString(said)
	isVariable := name == strings.ToUpper(name)
	// Such a variable holds the name of a Secret as often as a secret.
	isKey := keyName.MatchString(said) || isVariable && strings.HasSuffix(said, "secret") && !chosenName.MatchString(value)
	switch {
	case !isPassword && !isKey, aboutSecret.MatchString(said):
		return false
	case isPlaceholder(value), location.MatchString(value), strings.Contains(strings.TrimSpace(value), "\n"):
		return false
	}
	// Outside the environment, a field such as secretKey most often names a key of a Secret.
	return isPassword || isVariable && len(value) >= 6 || len(value) >= 8 && !objectName.MatchString(value)
}

// secretsIn returns the secrets within a text: those with a shape, and if it may hold settings, those with a name.
func secretsIn(at fieldPath, text string, hasSettings bool) (problems []problem) {
	add := func(what, secret string) {
		if !slices.ContainsFunc(problems, func(p problem) bool { return strings.Contains(secret, p.secret) }) {
			problems = append(problems, problem{rule: clearSecret, at: at, text: "holds " + what + " in clear text", secret: secret})
		}
	}
	// No shape is shorter, and most values are.
	if len(text) >= len("a://:b@c") {
		for _, known := range secretShapes {
			for _, match := range known.shape.FindAllStringSubmatch(text, -1) {
				if !isPlaceholder(match[1]) && !slices.Contains([]string{"password", "passwd", "pass", "pwd"}, strings.ToLower(match[1])) {
					add(known.what, match[1])
				}
			}
		}
	}
	if hasSettings && secretHint.MatchString(text) && !slices.Contains(programs, path.Ext(at.back(0))) {
		for at := setting.FindStringSubmatchIndex(text); at != nil; at = setting.FindStringSubmatchIndex(text) {
			group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
			if name, value := group(1), group(2)+group(3)+group(4); isNamedSecret(name, value) {
				add("a value for "+strings.TrimLeft(name, "-"), value)
			}
			// What ends one setting may begin the next.
			text = text[max(at[5], at[7], at[9]):]
		}
	}
	return problems
}

// checkSecrets searches an object, or with a nil object another document, such as a chart's values.
func checkSecrets(o *manifest.Object, body any) (problems []problem) {
	if o != nil && o.GroupKind() == manifest.CRDKind {
		return nil // Its descriptions have examples.
	}
	walk(nil, body, func(at fieldPath, value any) {
		text := scalar(value)
		if text == "" || len(at) == 0 || at[0].key == "sops" {
			return
		}
		name := at.back(0)
		isSecretData := o != nil && at.below(o.SecretPaths)
		if isSecretData && o.GroupKind() == manifest.SecretKind && at[0].key == "data" {
			if plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text)); err == nil {
				text = string(plain)
			}
		}
		// In other places a key's name says little: custom resources use such names for references.
		hasSettings := o == nil || isSecretData || o.GroupKind() == manifest.ConfigMapKind && at[0].key == "data" ||
			o.Group == moor.GroupVersion.Group && o.Kind == "Stack" && at.has("config") || at.has("values", "valuesObject", "valuesContent", "args", "command")
		if (name == "value" || name == "string") && len(at) > 1 && at[len(at)-2].name != "" {
			name, hasSettings = at[len(at)-2].name, true
		}
		found := secretsIn(at, text, hasSettings)
		if len(found) == 0 && (hasSettings && isNamedSecret(name, text) && !at.has("encryptedData", "secretKeys") || isSecretData && isSecretValue(o, name, text)) {
			found = []problem{{rule: clearSecret, at: at, text: "is a secret in clear text", secret: strings.TrimSpace(text)}}
		}
		problems = append(problems, found...)
	})
	return problems
}

// isSecretValue judges a value of a Secret, in which all is secret that is not plainly something else.
func isSecretValue(o *manifest.Object, name, value string) bool {
	said := wordsOf(name)
	switch {
	case strings.HasPrefix(strings.TrimSpace(value), "{") && strings.Contains(value, `"auth"`):
		return !standIn.MatchString(value) // A registry's login.
	case strings.Contains(said, "hook") && webhookToken.MatchString(value):
		return true
	case isPlaceholder(value), publicName.MatchString(said), name == manifest.LastApplied:
		return false
	case strings.HasPrefix(value, "-----BEGIN CERTIFICATE"), strings.HasPrefix(value, "-----BEGIN PUBLIC"), strings.HasPrefix(value, "ssh-"):
		return false
	}
	// Whole files of settings have been searched line by line.
	isSettings := slices.Contains([]string{".yaml", ".yml", ".json", ".ini", ".toml", ".conf", ".properties", ".sh", ".tmpl"}, path.Ext(name))
	return !isSettings || o.GroupKind() != manifest.SecretKind
}
