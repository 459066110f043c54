package credential

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/test/certs"
)

const (
	github = "webhook.github.secret"
	hash   = "$2a$10$" + "0123456789012345678901234567890123456789012345678901a"
)

// edited returns a copy of some data, in which "-" removes a key.
func edited(values, edits data) data {
	values = maps.Clone(values)
	maps.Copy(values, edits)
	maps.DeleteFunc(values, func(_, value string) bool { return value == "-" })
	return values
}

func TestFaultsOfArgoCDSecret(t *testing.T) {
	ca := certs.New(t)
	pair, expired := ca.Server(), ca.Until(noon).Server()
	good := data{
		"server.secretkey": "key", "admin.password": hash, github: "$hook", "hook": "swordfish", "webhook.gogs.secret": "swordfish",
		"oidc.secret": "swordfish", "tls.crt": pair.Cert, "tls.key": pair.Key,
	}
	for name, c := range map[string]struct {
		edits         data
		fault, effect string
	}{
		"another password":         {data{"admin.password": strings.Replace(hash, "a$10$0", "a$10$1", 1)}, "", ""},
		"a plain password":         {data{"admin.password": "swordfish"}, "by eve and has failed since: admin.password is not a bcrypt hash", ""},
		"no password":              {data{"admin.password": "-"}, "admin.password is gone", ""},
		"tokens that are no list":  {data{"admin.tokens": "swordfish"}, "admin.tokens: it is not a JSON list", ""},
		"another signing key":      {data{"server.secretkey": "other"}, "", "no longer accepted"},
		"no signing key":           {data{"server.secretkey": ""}, "server.secretkey is gone", "no longer accepted"},
		"a webhook by itself":      {data{"webhook.gogs.secret": "-"}, "", "webhook.gogs.secret is no longer set"},
		"a webhook with the key":   {data{"webhook.gogs.secret": "-", "server.secretkey": "other"}, "webhook.gogs.secret is gone", "no longer accepted"},
		"a webhook's reference":    {data{"hook": "-"}, "hook is gone, and " + github + " refers to it", ""},
		"a reference with a slip":  {data{github: "$swordfish"}, github + " starts with $", ""},
		"a reference of sign-in":   {data{"oidc.secret": "-"}, "oidc.secret is gone, and oidc.config refers to it", ""},
		"another's key":            {data{"tls.key": expired.Key}, "are not a certificate and its key", ""},
		"an expired certificate":   {data{"tls.crt": expired.Cert, "tls.key": expired.Key}, "had expired already, at 2026-03-02T12:00:00Z", ""},
		"no certificate any later": {data{"tls.crt": "-", "tls.key": "-"}, "", "no longer holds a serving certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, nil)
			s.settings = data{"oidc.config": "{issuer: 'https://id.example.com', clientID: moor, clientSecret: $oidc.secret}"}
			s.write(settings.ArgoCDSecret, "", "ada", good)
			s.equal(s.observe()+s.failures(), "")

			s.write(settings.ArgoCDSecret, "", "eve", edited(good, c.edits))
			change, failure := s.observe(), s.failures()
			if !strings.Contains(failure, c.fault) || (failure == "") != (c.fault == "") || strings.Contains(change+failure, "swordfish") {
				t.Errorf("the failure is %q, want %q", failure, c.fault)
			}
			if !strings.Contains(change, c.effect) || strings.Contains(change, ". ") != (c.effect != "") {
				t.Errorf("the change is %q, want %q", change, c.effect)
			}
			// Whoever writes another key is not blamed.
			s.restart()
			s.write(settings.ArgoCDSecret, "", "bob", edited(edited(good, c.edits), data{"other": "1"}))
			s.observe()
			s.equal(s.failures(), failure)

			s.write(settings.ArgoCDSecret, "", "ada", good)
			s.observe()
			s.equal(s.failures(), "")
		})
	}
}

func TestOfTwoChangesInOneSecondTheLaterIsBlamed(t *testing.T) {
	s, ca := newScene(t, nil), certs.New(t)
	pair := ca.Server()
	s.write(settings.ServerTLSSecret, "", "ada", data{"tls.crt": pair.Cert, "tls.key": pair.Key})
	s.observe()
	s.now = s.now.Add(-time.Minute)
	s.write(settings.ServerTLSSecret, "", "eve", data{"tls.crt": pair.Cert, "tls.key": ca.Server().Key})
	s.observe()
	if got := s.failures(); !strings.Contains(got, "by eve and has failed since") {
		t.Errorf("the failure is %q", got)
	}
}

func TestWhichWebhookSecretsAreKept(t *testing.T) {
	s, webhooks := newScene(t, nil), Webhooks{}
	checks := func(want string, fails bool) {
		t.Helper()
		s.observe()
		webhooks = webhooks.Next(s.secrets[settings.ArgoCDSecret], func(value []byte) []byte {
			if name, key, ok := settings.Reference(string(value)); ok && len(s.own().data(name)[key]) > 0 {
				return s.own().data(name)[key]
			}
			return value
		})
		if got, failures := string(webhooks.Secret(github)), s.failures(); got != want || strings.Contains(failures, github) != fails {
			t.Errorf("the secret is %q, want %q; the failures are %q", got, want, failures)
		}
	}
	write := func(values data) { s.write(settings.ArgoCDSecret, "", "eve", values) }
	write(data{github: "one"})
	checks("one", false)
	write(data{})
	checks("", false)

	write(data{github: "two", "server.secretkey": "a"})
	checks("two", false)
	write(data{"server.secretkey": "b"})
	checks("two", true)
	write(data{"server.secretkey": "b", "other": "1"})
	checks("two", true)
	write(data{"server.secretkey": "b", "other": "1", github: ""})
	checks("", false)
	write(data{"server.secretkey": "b", "other": "1"})
	checks("", false)

	s.write("hooks", "", "ada", data{"github": "three"})
	write(data{github: "$hooks:github"})
	checks("three", false)
	s.remove("hooks")
	checks("three", true)
	write(data{github: "four"})
	checks("four", false)
	s.remove(settings.ArgoCDSecret)
	checks("four", true)
}

func TestTheWarningOfACertificate(t *testing.T) {
	const day = 24 * time.Hour
	ca, ref := certs.New(t), Ref{Secret, "s"}
	until := func(left time.Duration, host string) string { return ca.Until(noon.Add(left)).Server(host).Cert }
	for name, c := range map[string]struct {
		pem    string
		within time.Duration
		want   string
	}{
		"in good time":       {until(29*day, "a"), 28 * day, ""},
		"soon":               {until(day, "a"), 28 * day, `Secret s: the certificate "CN=a" in key expires at 2026-03-03T12:00:00Z`},
		"past":               {until(-day, "a"), 28 * day, `Secret s: the certificate "CN=a" in key expired at 2026-03-01T12:00:00Z`},
		"turned off":         {until(-day, "a"), 0, ""},
		"later in a chain":   {until(90*day, "a") + ca.Key + until(day, "b"), 28 * day, `Secret s: the certificate "CN=b" in key expires at 2026-03-03T12:00:00Z`},
		"beside a successor": {until(90*day, "a") + until(day, "a"), 28 * day, ""},
	} {
		if found, ok := Expiring(ref, "key", []byte(c.pem)); !ok || found.Warning(noon, c.within) != c.want {
			t.Errorf("%s: got %q, want %q", name, found.Warning(noon, c.within), c.want)
		}
	}
	if found, ok := Expiring(ref, "key", []byte(ca.Key)); ok {
		t.Errorf("a key gives %v", found)
	}
}
