package settings

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/reach"
)

func secret(name, kind string, values data) Secret {
	s := Secret{Name: name, Labels: data{SecretTypeLabel: kind}, Data: map[string][]byte{}}
	for key, value := range values {
		s.Data[key] = []byte(value)
	}
	return s
}

func TestRepositoriesFor(t *testing.T) {
	const host = "https://example.com"
	secrets := []Secret{
		secret("shop", "repository", data{"url": " " + host + "/Team/Shop.git\n", "username": "u\n", "password": " p \r\n"}),
		secret("shop-later", "repository", data{"url": host + "/team/shop", "password": "later"}),
		secret("a-chart", "repository", data{"url": host + "/team/shop", "password": "chart", "type": "helm"}),
		secret("shop-red", "repository", data{"url": host + "/team/shop", "password": "red", "project": "red"}),
		secret("only-red", "repository", data{"url": "https://example.org/red", "password": "red", "project": "red"}),
		secret("bare", "repository", data{"url": host + "/team/bare", "insecure": "true", "enableLfs": "true"}),
		secret("app", "repository", data{"url": host + "/team/app", "githubAppID": "1"}),
		secret("team", "repo-creds", data{"url": host + "/team/", "password": "team"}),
		secret("host", "repo-creds", data{"url": host, "password": "host"}),
		secret("no-url", "repo-creds", data{"password": "everything"}),
		secret("cluster", "cluster", data{"url": "https://example.org/cluster", "password": "cluster"}),
	}
	for range 2 {
		repositories := ParseRepositories(secrets)
		for _, test := range []struct{ url, project, want string }{
			{host + "/team/shop", "blue", "shop u: p  []"},
			{host + ":443/team/shop.git/", "", "shop u: p  []"},
			{host + "/team/shop", "red", "shop-red :red []"},
			{"https://example.org/red", "blue", ""},
			{host + "/team/other", "blue", "team :team []"},
			{host + "/team/bare", "blue", "team :team [enableLfs]"},
			{host + "/team/app", "blue", "app : []"},
			{host + "/team-b/shop", "blue", "host :host []"},
			{host + "/team/../other", "blue", ""},
			{host + "/team/%2E%2e/other", "blue", ""},
			{host + ".example.org/team/shop", "blue", ""},
			{host + "@example.org/team/shop", "blue", ""},
			{host + ":8443/team/shop", "blue", ""},
			{"http://example.com/team/shop", "blue", ""},
			{"https://example.org/cluster", "blue", ""},
			{"", "", ""},
		} {
			got := ""
			if r, found := repositories.For(test.url, test.project); found {
				got = fmt.Sprintf("%s %s:%s %v", r.Secret, r.Username, r.Password, r.Unsupported)
			}
			if got != test.want {
				t.Errorf("For(%q, %q) = %q, want %q", test.url, test.project, got, test.want)
			}
		}
		slices.Reverse(secrets)
	}
}

func TestRepositoriesOfEachType(t *testing.T) {
	repositories := ParseRepositories([]Secret{
		secret("code", "repository", data{"url": "https://example.com/shop", "password": "p"}),
		secret("charts", "repository", data{"url": "https://example.com/shop", "password": "p", "type": "helm", "name": "shop"}),
		secret("untyped", "repository", data{"url": "https://example.com/untyped", "password": "p", "name": "red", "project": "red"}),
		secret("team", "repository", data{"url": "example.com/team", "password": "p", "type": "helm", "enableOCI": "true"}),
		secret("artifact", "repository", data{"url": "oci://example.com/artifact", "password": "p", "type": "oci"}),
		secret("registry", "repo-creds", data{"url": "oci://example.com", "password": "p", "type": "oci"}),
		secret("deep", "repo-creds", data{"url": "example.com/team/deep", "password": "p", "type": "helm"}),
	})
	for _, test := range []struct{ kind, url, want string }{
		{"git", "https://example.com/shop", "code"},
		{"helm", "https://example.com/shop/", "charts"},
		{"helm", "https://example.com/shop/below", ""},
		{"helm", "https://example.com/untyped", "untyped"},
		{"helm", "oci://example.com/team", "team"},
		{"helm", "oci://example.com/team/web", "team"},
		{"helm", "example.com/team/deep/web", "deep"},
		{"helm", "example.com/team-b", "registry"},
		{"oci", "oci://example.com/artifact", "artifact"},
		{"oci", "oci://example.com.example.org/artifact", ""},
	} {
		if got := repositories.Access(test.kind, test.url, "red").Secret; got != test.want {
			t.Errorf("%s %s has Secret %q, want %q", test.kind, test.url, got, test.want)
		}
	}
	for _, test := range []struct{ name, project, want string }{
		{"shop", "blue", "https://example.com/shop"}, {"red", "red", "https://example.com/untyped"}, {"red", "blue", ""}, {"", "", ""},
	} {
		if got, _ := repositories.URLOf(test.name, test.project); got != test.want {
			t.Errorf("URLOf(%q, %q) = %q", test.name, test.project, got)
		}
	}
}

func TestRepositoryInheritsLoginAndKeepsOptions(t *testing.T) {
	repositories := ParseRepositories([]Secret{
		secret("shop", "repository", data{"url": "git@example.com:team/shop.git", "insecure": "true", "proxy": "http://own"}),
		secret("team", "repo-creds", data{"url": "git@example.com:team", "sshPrivateKey": "key\n", "proxy": "http://team", "noProxy": "x"}),
	})
	repositories.Trust = reach.NewTrust(nil, "hosts")
	want := reach.Access{SSHPrivateKey: "key", Insecure: true, Proxy: "http://own", NoProxy: "x", Trust: repositories.Trust}
	if got := repositories.Access("git", "ssh://git@example.com/team/shop", ""); got.Digest() != want.Digest() || got.Secret != "team" {
		t.Errorf("got %v with proxy %s, insecure %t", got, got.Proxy, got.Insecure)
	}
	if repositories.Access("git", "https://example.org/public", "").Trust != repositories.Trust {
		t.Error("a repository without a Secret has no trust")
	}
}

func TestRepositoryNeverShowsItsLogin(t *testing.T) {
	r := Repository{URL: "https://u:hunter1@example.com/shop"}
	r.Password, r.SSHPrivateKey = "hunter2", "hunter3"
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v", r, &r, r)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "repository", r)
	if strings.Contains(out.String(), "hunter") {
		t.Error(&out)
	}
}
