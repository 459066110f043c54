package source

import "testing"

func TestPushConcernsRepository(t *testing.T) {
	push := Push{URLs: []string{"https://example.com/Team/shop"}, Ref: "refs/heads/main"}
	for url, want := range map[string]bool{
		"https://example.com/team/shop.git":          true,
		"http://EXAMPLE.com:8080/team/shop/":         true,
		"https://user:pw@example.com:443/team/shop":  true,
		"git@example.com:team/shop.git":              true,
		"ssh://git@example.com:2222/team/shop":       true,
		"ssh://git@ssh.example.com:443/team/shop":    true,
		"https://example.com/team/shop-2":            false,
		"https://example.com/team":                   false,
		"https://example.com/other/team/shop":        false,
		"https://example.com.example.org/team/shop":  false,
		"https://example.org/?example.com/team/shop": false,
		"": false,
	} {
		if got := push.Concerns(url, "main"); got != want {
			t.Errorf("Concerns(%q) = %t", url, got)
		}
	}
}

func TestPushConcernsEachAddressOfAzureDevOps(t *testing.T) {
	push := Push{URLs: []string{"https://dev.azure.com/acme/My%20Team/_git/shop"}, Ref: "refs/heads/main"}
	for url, want := range map[string]bool{
		"https://acme@dev.azure.com/acme/My%20Team/_git/shop":                 true,
		"git@ssh.dev.azure.com:v3/acme/My%20Team/shop":                        true,
		"acme@vs-ssh.visualstudio.com:v3/acme/My%20Team/shop":                 true,
		"https://acme.visualstudio.com/DefaultCollection/My%20Team/_git/shop": true,
		"git@ssh.dev.azure.com:v3/other/My%20Team/shop":                       false,
	} {
		if got := push.Concerns(url, "main"); got != want {
			t.Errorf("Concerns(%q) = %t", url, got)
		}
	}
}

func TestPushConcernsRevision(t *testing.T) {
	const url = "https://example.com/shop"
	for _, test := range []struct {
		ref, revision string
		want          bool
	}{
		{"refs/heads/main", "", true},
		{"refs/heads/main", "HEAD", true},
		{"refs/heads/topic", "HEAD", false},
		{"refs/tags/main", "HEAD", false},
		{"refs/heads/a/b", "a/b", true},
		{"refs/heads/a/b", "b", false},
		{"refs/heads/main", "refs/heads/main", true},
		{"refs/heads/main", "refs/tags/main", false},
		{"refs/pull/1/head", "refs/pull/1/head", true},
		{"refs/tags/v1.0.0", "v1.0.0", true},
		{"refs/tags/web/v1.0.0", "v1.0.0", true},
		{"refs/tags/v1.0.1", "v1.0.0", false},
		{"refs/tags/web/v2.0.0", ">=1.0", true},
		{"refs/heads/main", "1.*", false},
		{"refs/heads/1.x", "1.x", true},
		{"refs/heads/main", "0f373778479fa7ee56ca7c39e2149302e27e0a36", false},
	} {
		push := Push{URLs: []string{url}, Ref: test.ref, DefaultBranch: "main"}
		if got := push.Concerns(url, test.revision); got != test.want {
			t.Errorf("push to %s concerns %q: %t", test.ref, test.revision, got)
		}
	}
	if !(Push{URLs: []string{url}, Ref: "refs/heads/trunk"}).Concerns(url, "HEAD") {
		t.Error("any branch may be HEAD when the default branch is unknown")
	}
}

func TestPushToARegistry(t *testing.T) {
	const url = "oci://ghcr.io/acme/charts/web"
	for _, test := range []struct {
		tag, repoURL, chart, revision string
		want                          bool
	}{
		{"stable", url, "", "stable", true},
		{"stable", url, "", "", false},
		{"latest", url + "/", "", "", true},
		{"1.2.3", url, "", "1.x", true},
		{"1.2.3", url, "", "1.2.4", false},
		{"1.2.3_build", url, "", "1.2.3+build", true},
		{"1.2.3", url, "web", "1.2.3", true},
		{"1.2.3", "ghcr.io/acme/charts", "web", "1.2", true},
		{"1.2.3", "oci://ghcr.io/acme/charts/", "web", "*", true},
		{"1.2.3", "ghcr.io/acme/charts", "shop", "*", false},
		{"1.2.3", "https://ghcr.io/acme/charts", "web", "*", false},
		{"1.2.3", "oci://ghcr.io/acme/charts", "", "*", false},
	} {
		push := Push{URLs: []string{"oci://ghcr.io/Acme/charts/web"}, Ref: "refs/tags/" + test.tag}
		if got := push.Concerns(test.repoURL, test.revision) || push.ConcernsChart(test.repoURL, test.chart); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
