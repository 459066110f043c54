package git

import (
	"slices"
	"testing"

	"github.com/moorcd/moor/internal/reach"
)

func TestSubmoduleURL(t *testing.T) {
	for _, test := range [][3]string{
		{"https://example.com/team/shop.git", "../lib.git", "https://example.com/team/lib.git"},
		{"https://example.com:8443/team/shop/", "../../other/lib", "https://example.com:8443/other/lib"},
		{"https://example.com/shop", "./lib", "https://example.com/shop/lib"},
		{"https://example.com", "./lib", "https://example.com/lib"},
		{"https://example.com/shop", "../../example.org/lib", ""},
		{"ssh://git@example.com:2222/team/shop", "../lib", "ssh://git@example.com:2222/team/lib"},
		{"git@example.com:team/shop.git", "../../other/lib.git", "git@example.com:other/lib.git"},
		{"git@[::1]:/srv/shop", "../lib", "git@[::1]:/srv/lib"},
		{"git@example.com:shop", "https://example.org/lib", "https://example.org/lib"},
	} {
		if got, _ := submoduleURL(test[0], test[1]); got != test[2] {
			t.Errorf("%s from %s is %q, want %q", test[1], test[0], got, test[2])
		}
	}
}

func TestSSHAddresses(t *testing.T) {
	for url, want := range map[string][]string{
		"git@Example.com:team/shop.git":             {"git", "example.com:22", "team/shop.git"},
		"example.com:/srv/shop":                     {"git", "example.com:22", "/srv/shop"},
		"ada@[::1]:shop":                            {"ada", "[::1]:22", "shop"},
		"ssh://ada@example.com:2222/My%20Team/shop": {"ada", "example.com:2222", "/My Team/shop"},
		"ssh://a@example.org@example.com/~ada/shop": {"a@example.org", "example.com:22", "~ada/shop"},
	} {
		e, err := newSSHEndpoint(url, reach.Access{})
		if err != nil {
			t.Errorf("%s: %v", url, err)
		} else if got := []string{e.user, e.address, e.path}; !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", url, got, want)
		}
	}
}

func TestKnownHostsPatterns(t *testing.T) {
	const (
		key = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB26K3q+3OKJwJrmRATflMyzpaPiuCMyP2knlGZia68W"
		// This is [git.example.com]:2222 after ssh-keygen -H.
		hashed = "|1|A5jsA3mfyZsOCeRLDy5t8Gltb2E=|eHaYT+0IW6Cd3sBm0W97xwlkyNg="
	)
	for _, test := range []struct {
		hosts, address string
		want           bool
	}{
		{hashed, "git.example.com:2222", true},
		{hashed, "git.example.com:22", false},
		{"other,Git.Example.com", "git.example.com:22", true},
		{"git.example.com", "git.example.com:2222", false},
		{"[git.example.com]:22", "git.example.com:22", true},
		{"[*.example.com]:2222", "git.example.com:2222", true},
		{"*.example.com,!git.example.com", "git.example.com:22", false},
		{"# git.example.com", "git.example.com:22", false},
		{"::1", "[::1]:22", true},
	} {
		if got := len(knownKeysOf("not a line\n  "+test.hosts+key+"\r\n", test.address).keys) == 1; got != test.want {
			t.Errorf("%s matches %s: %t", test.hosts, test.address, got)
		}
	}
}
