package settings

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// SecretTypeLabel says what a Secret in the control namespace is for.
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// The values of SecretTypeLabel that ParseRepositories reads.
const (
	RepositorySecret = "repository"
	RepoCredsSecret  = "repo-creds"
)

// Secret is as much of a Kubernetes Secret as settings need.
type Secret struct {
	Name   string
	Labels map[string]string
	Data   map[string][]byte
}

// Repository is how to reach a repository. Printing or logging it shows no login.
type Repository struct {
	// Secret names the Secret that has the login, or else the one that matched.
	Secret string
	// URL is the Secret's. For a repo-creds Secret it is only a prefix.
	URL                string
	Username, Password string
	// Unsupported lists the keys that are set but that Moor does not act on yet.
	Unsupported []string
}

// String names the Secret and its URL.
func (r Repository) String() string {
	return "Secret " + r.Secret + " for " + manifest.RedactURL(r.URL)
}

// Format prints String for every verb.
func (r Repository) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, r.String()) }

// LogValue gives String to slog.
func (r Repository) LogValue() slog.Value { return slog.StringValue(r.String()) }

// Repositories finds the Secret for a repository. The zero value has none.
type Repositories struct {
	// Both are keyed by normalised URL.
	exact, prefixes map[scope]*declared
}

type scope struct{ url, project string }

type declared struct {
	Repository
	// hasLogin is also true for a kind of login that Moor cannot use yet.
	hasLogin bool
}

var (
	unsupportedLogins = []string{
		"azureServicePrincipalClientID", "azureServicePrincipalClientId", "azureServicePrincipalClientSecret",
		"azureServicePrincipalTenantID", "azureServicePrincipalTenantId", "bearerToken", "gcpServiceAccountKey", "githubAppID",
		"githubAppInstallationID", "githubAppPrivateKey", "sshPrivateKey", "tlsClientCertData", "tlsClientCertKey", "useAzureWorkloadIdentity",
	}
	unsupportedOptions = []string{
		"enableLfs", "enableOCI", "githubAppEnterpriseBaseUrl", "insecure", "insecureIgnoreHostKey", "insecureOCIForceHttp", "noProxy", "proxy",
	}
)

// ParseRepositories reads the repository and repo-creds Secrets among secrets.
// Of several for one URL and project, one for Git wins, then the first by name.
func ParseRepositories(secrets []Secret) Repositories {
	r := Repositories{exact: map[scope]*declared{}, prefixes: map[scope]*declared{}}
	ordered := slices.SortedFunc(slices.Values(secrets), func(a, b Secret) int {
		return cmp.Or(cmp.Compare(a.otherType(), b.otherType()), cmp.Compare(a.Name, b.Name))
	})
	for _, secret := range ordered {
		var index map[scope]*declared
		switch secret.Labels[SecretTypeLabel] {
		case RepositorySecret:
			index = r.exact
		case RepoCredsSecret:
			index = r.prefixes
		default:
			continue
		}
		key := scope{manifest.NormalizeRepoURL(secret.text("url")), secret.text("project")}
		if key.url != "" && index[key] == nil {
			index[key] = secret.declared()
		}
	}
	return r
}

func (s Secret) text(key string) string { return strings.TrimSpace(string(s.Data[key])) }

// line keeps spaces, which a password may have, and drops the line end that echo adds.
func (s Secret) line(key string) string { return strings.TrimRight(string(s.Data[key]), "\r\n") }

// otherType returns the Secret's type unless that is git.
func (s Secret) otherType() string {
	if kind := s.text("type"); !strings.EqualFold(kind, "git") {
		return kind
	}
	return ""
}

func (s Secret) keysSet(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		value := s.text(key)
		return value == "" || value == "0" || strings.EqualFold(value, "false")
	})
}

func (s Secret) declared() *declared {
	d := &declared{Repository: Repository{Secret: s.Name, URL: s.text("url"), Username: s.line("username"), Password: s.line("password")}}
	logins := s.keysSet(unsupportedLogins)
	d.hasLogin = d.Username != "" || d.Password != "" || len(logins) > 0
	d.Unsupported = union(logins, s.keysSet(unsupportedOptions))
	if s.otherType() != "" {
		d.Unsupported = union(d.Unsupported, []string{"type"})
	}
	return d
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// For returns how an app of a project reaches a repository, or false if no Secret says.
//
// The project's own Secret comes first, then one with no project; another
// project's is never used. If that gives no login, the repo-creds Secret with the
// longest URL that is a prefix of whole path elements does.
func (r Repositories) For(url, project string) (Repository, bool) {
	url = manifest.NormalizeRepoURL(url)
	own := lookup(r.exact, url, project)
	if own != nil && own.hasLogin {
		return own.Repository, true
	}
	switch template := r.template(url, project); {
	case template == nil && own == nil:
		return Repository{}, false
	case template == nil:
		return own.Repository, true
	case own == nil:
		return template.Repository, true
	default:
		merged := template.Repository
		merged.URL, merged.Unsupported = own.URL, union(own.Unsupported, template.Unsupported)
		return merged, true
	}
}

func lookup(index map[scope]*declared, url, project string) *declared {
	return cmp.Or(index[scope{url, project}], index[scope{url, ""}])
}

func (r Repositories) template(address, project string) *declared {
	// With "..", a URL could start with a prefix and still lead out of it.
	plain, err := url.PathUnescape(address)
	if err != nil || strings.Contains(strings.ReplaceAll(plain, `\`, "/"), "/..") {
		return nil
	}
	for {
		if found := lookup(r.prefixes, address, project); found != nil {
			return found
		}
		end := strings.LastIndex(address, "/")
		if end < 1 || address[end-1] == '/' {
			return nil
		}
		address = address[:end]
	}
}
