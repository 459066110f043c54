package repositories

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// draft is a repository or a credential template that a caller wants stored.
type draft struct {
	// secret is what would be created.
	secret *corev1.Secret
	// keys are all that the draft sets or clears in a Secret that exists.
	keys               keys
	url, project, kind string
}

func repositoryDraft(r rpc.Repository) draft {
	r.Repo, r.Type = strings.TrimSpace(r.Repo), cmp.Or(r.Type, "git")
	d := draft{remotes.NewSecret(settings.RepositorySecret, "repo", r.Repo+r.Project), repositoryKeys(&r), r.Repo, r.Project, r.Type}
	d.keys.write(d.secret.Data)
	return d
}

func templateDraft(t rpc.RepoCreds) draft {
	t.URL, t.Type = strings.TrimSpace(t.URL), cmp.Or(t.Type, "git")
	d := draft{remotes.NewSecret(settings.RepoCredsSecret, "creds", t.URL), templateKeys(&t), t.URL, "", t.Type}
	d.keys.write(d.secret.Data)
	return d
}

func (d draft) secretType() string { return d.secret.Labels[settings.SecretTypeLabel] }

// parsed has no name, so that errors speak of the given credentials and of no Secret.
func (d draft) parsed() settings.Secret { return settings.Secret{Data: d.secret.Data} }

func (d draft) check() error {
	has := func(key string) bool { return len(d.secret.Data[key]) > 0 }
	switch {
	case d.url == "":
		return errors.New("the URL is missing")
	case strings.ContainsFunc(d.url, unicode.IsControl):
		return errors.New("the URL has a control character in it")
	case !slices.Contains([]string{"git", "helm", "oci"}, d.kind):
		return fmt.Errorf("the type %q is not git, helm or oci", d.kind)
	case has("password") && has("bearerToken"):
		return errors.New("it has both a password and a bearer token; remove one")
	case has("tlsClientCertData") != has("tlsClientCertKey"):
		return errors.New("a client certificate and its key must be given together")
	}
	return remotes.CheckProject(d.project)
}

// privilege says what in a draft could put at risk a login that is not the caller's, or "".
//
// A repository with no login takes a template's, even one that is added later, and sends it by its own route.
func (d draft) privilege() string {
	own, hasLogin := d.parsed().Repository()
	switch {
	case len(d.secret.Data["useAzureWorkloadIdentity"]) > 0:
		return "useAzureWorkloadIdentity uses the server's own identity"
	case hasLogin || d.secretType() == settings.RepoCredsSecret:
		return ""
	case own.Proxy != "" || own.NoProxy != "" || own.Insecure || own.InsecureIgnoreHostKey || own.PlainHTTP:
		return "with no login of its own it would take a credential template's, and a proxy or an insecure connection could expose that"
	}
	return ""
}

// matches reports whether a Secret says all that the draft says, and none of what it would clear.
func (d draft) matches(data map[string][]byte) bool {
	for key, field := range d.keys {
		old := strings.TrimSpace(string(data[key]))
		if _, isText := field.(*string); !isText && (old == "false" || old == "0") {
			old = ""
		} else if key == "type" {
			old = cmp.Or(old, "git")
		}
		if old != strings.TrimSpace(string(d.secret.Data[key])) {
			return false
		}
	}
	return true
}
