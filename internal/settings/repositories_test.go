package settings

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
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
		secret("bare", "repository", data{"url": host + "/team/bare", "insecure": "true", "enableLfs": "false"}),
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
			{host + "/team/bare", "blue", "team :team [insecure]"},
			{host + "/team/app", "blue", "app : [githubAppID]"},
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

func TestRepositoryNeverShowsItsLogin(t *testing.T) {
	r := Repository{Secret: "shop", URL: "https://u:hunter1@example.com/shop", Password: "hunter2"}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v", r, &r, r)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "repository", r)
	if strings.Contains(out.String(), "hunter") {
		t.Error(&out)
	}
}
