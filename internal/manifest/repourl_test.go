package manifest

import "testing"

func TestNormalizeRepoURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://Example.com/Team/Shop.git/\n":  "https://example.com/team/shop",
		"https://u:p@example.com:443/shop":      "https://example.com/shop",
		"http://example.com:8080/shop.git":      "http://example.com:8080/shop",
		"git@example.com:team/shop.git":         "ssh://git@example.com/team/shop",
		"ssh://git@example.com:22/team/shop":    "ssh://git@example.com/team/shop",
		"git@example.com":                       "ssh://git@example.com",
		"git@example.com/team":                  "ssh://git@example.com/team",
		"git@example.com:team/*":                "ssh://git@example.com/team/*",
		"https://example.com/a@b/shop":          "https://example.com/a@b/shop",
		"https://example.org#@example.com/shop": "https://example.org#@example.com/shop",
		"https://example.com/**":                "https://example.com/**",
		"*":                                     "*",
		"":                                      "",
	} {
		if got := NormalizeRepoURL(url); got != want || NormalizeRepoURL(got) != got {
			t.Errorf("NormalizeRepoURL(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestRedactURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/Shop.git":       "https://example.com/Shop.git",
		"https://u:pw@example.com:8443/shop": "https://example.com:8443/shop",
		"https://token@example.com/shop":     "https://example.com/shop",
		"https://u:p@w@example.com/shop":     "https://example.com/shop",
		"https://u:p/w#x@example.com/shop":   "https://example.com/shop",
		"https://u:12/w@example.com/shop":    "https://example.com/shop",
		"https://u:p@w/x@example.com/shop":   "https://example.com/shop",
		"https://example.com/shop?token=pw":  "https://example.com/shop",
		"https://example.com/a@b/shop":       "https://example.com/a@b/shop",
		"u:pw@example.com/shop":              "example.com/shop",
		"git@example.com:team/shop":          "git@example.com:team/shop",
		"ssh://git@example.com/shop":         "ssh://git@example.com/shop",
		"ssh://git:pw@example.com/shop":      "ssh://example.com/shop",
	} {
		if got := RedactURL(url); got != want {
			t.Errorf("RedactURL(%q) = %q, want %q", url, got, want)
		}
	}
}
