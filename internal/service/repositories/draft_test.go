package repositories

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/settings"
)

const appURL = "https://git.example.com/team/app.git"

func dataOf(pairs ...string) map[string][]byte {
	data := map[string][]byte{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		data[key] = []byte(value)
	}
	return data
}

func TestSecretsHaveArgoCDsForm(t *testing.T) {
	d := repositoryDraft(rpc.Repository{Repo: appURL, Project: "team", Username: "ci", Password: "pw", EnableLFS: true})
	if diff := cmp.Diff(dataOf("url="+appURL, "project=team", "type=git", "username=ci", "password=pw", "enableLfs=true"), d.secret.Data); diff != "" {
		t.Error(diff)
	}
	if d.secret.Name != "repo-1378198532" || d.secret.Annotations["managed-by"] != "argocd.argoproj.io" {
		t.Errorf("got %s with %v", d.secret.Name, d.secret.Annotations)
	}
	if template := templateDraft(rpc.RepoCreds{URL: "https://git.example.com/team"}); template.secret.Name != "creds-974272455" {
		t.Errorf("got %s", template.secret.Name)
	}
}

// Each text that is not meant to be shown holds a secret here, so a field that is added to a reply must be added here too.
func TestRepliesHoldNoLogin(t *testing.T) {
	for _, address := range []string{
		"https://s3cret@git.example.com/a", "https://ci:s3cret@git.example.com/a", "https://ci:s3/s3cret@git.example.com/a", "https://git.example.com/a?sig=s3cret",
		"ci:s3cret@registry.example.com/a", "s3cret@registry.example.com/a", "oci://s3cret@registry.example.com", "ssh://git:s3cret@git.example.com/a",
	} {
		data := map[string][]byte{}
		for _, known := range []keys{repositoryKeys(&rpc.Repository{}), templateKeys(&rpc.RepoCreds{})} {
			for key := range known {
				data[key] = []byte("s3cret")
			}
		}
		for key, value := range dataOf("type=git", "name=app", "project=team", "noProxy=localhost",
			"url="+address, "proxy=s3cret@proxy.example.com:3128", "githubAppEnterpriseBaseUrl=https://s3cret@example.com") {
			data[key] = value
		}
		secret := settings.Secret{Data: data}
		shown, err := json.Marshal([]any{reply(secret, settings.Repositories{}), templateReply(secret), title(settings.RepositorySecret, address, "")})
		if err != nil || strings.Contains(string(shown), "s3cret") {
			t.Errorf("%s gives %s, %v", address, shown, err)
		}
	}
	for _, address := range []string{appURL, "git@git.example.com:team/app.git", "ssh://ci@git.example.com:2222/app", "registry.example.com:5000/team"} {
		if got := redact(address); got != address {
			t.Errorf("%s is shown as %s", address, got)
		}
	}
}

func TestAnUpdateClearsTheLoginAndKeepsWhatItDoesNotKnow(t *testing.T) {
	data := dataOf("url="+appURL, "password=old", "sshPrivateKey=old", "insecure=false", "note=mine")
	d := repositoryDraft(rpc.Repository{Repo: appURL, Proxy: "http://proxy.example.com"})
	if d.matches(data) {
		t.Error("it matches before the update")
	}
	d.keys.write(data)
	if want := dataOf("url="+appURL, "type=git", "proxy=http://proxy.example.com", "note=mine"); !reflect.DeepEqual(want, data) {
		t.Errorf("got %q", data)
	}
	if !d.matches(dataOf("url="+appURL+"\n", "proxy=http://proxy.example.com", "insecure=false", "depth=0", "note=mine")) {
		t.Error("defaults that are written out count as a difference")
	}
}

func TestWhatTakesRightsOverAll(t *testing.T) {
	for name, c := range map[string]struct {
		repository rpc.Repository
		privileged bool
	}{
		"no login":                   {rpc.Repository{}, false},
		"its own login, and a proxy": {rpc.Repository{Password: "pw", Proxy: "http://proxy.example.com", Insecure: true}, false},
		"a proxy":                    {rpc.Repository{Proxy: "http://proxy.example.com"}, true},
		"round the template's proxy": {rpc.Repository{NoProxy: "*"}, true},
		"any certificate":            {rpc.Repository{Insecure: true}, true},
		"any host key":               {rpc.Repository{InsecureIgnoreHostKey: true}, true},
		"no TLS":                     {rpc.Repository{InsecureOCIForceHTTP: true}, true},
		"a login that is blank":      {rpc.Repository{BearerToken: " ", Insecure: true}, true},
		"the server's identity":      {rpc.Repository{Password: "pw", UseAzureWorkloadIdentity: true}, true},
	} {
		c.repository.Repo = appURL
		if why := repositoryDraft(c.repository).privilege(); (why != "") != c.privileged {
			t.Errorf("%s: got %q", name, why)
		}
	}
}

func TestBadDrafts(t *testing.T) {
	for want, r := range map[string]rpc.Repository{
		"URL is missing":    {Repo: " "},
		"control character": {Repo: "https://a\nb"},
		`type "svn"`:        {Repo: appURL, Type: "svn"},
		"remove one":        {Repo: appURL, Password: "a", BearerToken: "b"},
		"together":          {Repo: appURL, TLSClientCertData: "a"},
		"name of a project": {Repo: appURL, Project: "team/other"},
	} {
		if err := repositoryDraft(r).check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
