package credential

import (
	"crypto/tls"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"
	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/settings"
)

const adminPassword = auth.Admin + ".password"

// Own are the Secrets that Moor itself runs on. No app depends on them, so they are tried by reading them as their users do.
type Own struct {
	// Settings is the data of argocd-cm.
	Settings map[string]string
	// Secret returns a Secret of the control namespace, or nil.
	Secret func(name string) *corev1.Secret
	// Serving says that the port takes its certificate from a Secret.
	Serving bool
}

func (o Own) data(name string) map[string][]byte {
	if secret := o.Secret(name); secret != nil {
		return secret.Data
	}
	return nil
}

// reference is a value of the form $key or $secret:key.
type reference struct {
	// from is the key of argocd-cm or argocd-secret that holds it.
	from, secret, key string
}

func (o Own) references() (found []reference) {
	note := func(from, value string) {
		if secret, key, ok := settings.Reference(value); ok && auth.IsReference(value) {
			found = append(found, reference{from, secret, key})
		}
	}
	for _, from := range []string{"oidc.config", "dex.config"} {
		if o.Settings[from] != "" {
			auth.Parse(auth.Sources{
				ConfigMap: map[string]string{from: o.Settings[from], "url": o.Settings["url"]},
				Follow:    func(value string) string { note(from, value); return value },
			}, nil)
		}
	}
	for from, value := range o.data(settings.ArgoCDSecret) {
		if isWebhookKey(from) {
			note(from, string(value))
		}
	}
	return found
}

func (o Own) secrets() []string {
	names := []string{settings.ArgoCDSecret, settings.ServerTLSSecret}
	for _, r := range o.references() {
		names = append(names, r.secret)
	}
	return names
}

// noteKeys stamps the keys that have changed, and says what has ended with that. anew says that the earlier Secret is gone.
func (r *record) noteKeys(keys []string, data map[string][]byte, anew bool, stamp func(key string) Stamp) (effects []string) {
	if r.Keys == nil {
		r.Keys = map[string]Stamp{}
	}
	isMain := r.Name == settings.ArgoCDSecret
	rekeyed := isMain && r.Prints[auth.SigningKeyName] != "" && slices.Contains(keys, auth.SigningKeyName)
	if rekeyed {
		effects = append(effects, "Tokens that were signed with another "+auth.SigningKeyName+" than the present one are no longer accepted")
	}
	for _, key := range keys {
		_, present := data[key]
		switch r.Keys[key] = stamp(key); {
		case len(data[key]) > 0:
		case isMain && isWebhookKey(key) && (present || !anew && !rekeyed):
			// Webhooks.Next has let it go too.
			delete(r.Keys, key)
			effects = append(effects, key+" is no longer set, so that host's webhooks are not checked against it")
		case key == corev1.TLSCertKey && (isMain || r.Name == settings.ServerTLSSecret):
			effects = append(effects, "It no longer holds a serving certificate")
		}
	}
	return effects
}

// releaseWebhooks forgets the lost webhook secrets that have been set to nothing, which says that they are not missed.
func (r *record) releaseWebhooks(data map[string][]byte) {
	for key, value := range data {
		if isWebhookKey(key) && len(value) == 0 {
			delete(r.Keys, key)
		}
	}
}

// fault is what is wrong with a key of one of Moor's own Secrets, since a change of that key. It quotes no value.
type fault struct {
	Stamp
	problem string
}

// inquiry collects faults.
type inquiry struct {
	Own
	records map[Ref]*record
	found   map[Ref][]fault
}

// stamp returns the last change of some keys. It is zero if the Secret never had any of them.
func (q inquiry) stamp(secret string, keys ...string) (last Stamp) {
	if r := q.records[Ref{Secret, secret}]; r != nil {
		for _, key := range keys {
			// Times have whole seconds. Within one, the Secret's last change is the later.
			if s := r.Keys[key]; s.At.After(last.At) || s.At.Equal(last.At) && s.At.Equal(r.At) && s.By == r.By {
				last = s
			}
		}
	}
	return last
}

func (q inquiry) lost(secret, key string) bool {
	return len(q.data(secret)[key]) == 0 && !q.stamp(secret, key).At.IsZero()
}

func (q inquiry) add(problem, secret string, keys ...string) {
	if stamp := q.stamp(secret, keys...); !stamp.At.IsZero() {
		q.found[Ref{Secret, secret}] = append(q.found[Ref{Secret, secret}], fault{stamp, problem})
	}
}

func (o Own) faults(records map[Ref]*record) map[Ref][]fault {
	q := inquiry{o, records, map[Ref][]fault{}}
	q.signIn()
	q.webhooks()
	for _, r := range o.references() {
		switch {
		case q.lost(r.secret, r.key):
			q.add(r.key+" is gone, and "+r.from+" refers to it", r.secret, r.key)
		case isWebhookKey(r.from) && len(o.data(r.secret)[r.key]) == 0:
			q.add(r.from+" starts with $ and leads to no key, so it counts as it is written", settings.ArgoCDSecret, r.from)
		}
	}
	q.certificate(settings.ServerTLSSecret)
	if first := o.data(settings.ServerTLSSecret); o.Serving && len(first[corev1.TLSCertKey])+len(first[corev1.TLSPrivateKeyKey]) == 0 {
		q.certificate(settings.ArgoCDSecret)
	}
	return q.found
}

func (q inquiry) signIn() {
	const secret = settings.ArgoCDSecret
	config := auth.Parse(auth.Sources{ConfigMap: q.Settings, Secret: q.data(secret)}, nil)
	if q.lost(secret, auth.SigningKeyName) {
		q.add(auth.SigningKeyName+" is gone, so no token is accepted; the next sign-in makes a new key", secret, auth.SigningKeyName)
	}
	if q.lost(secret, adminPassword) && config.Accounts[auth.Admin].Enabled {
		q.add(adminPassword+" is gone; the next sign-in puts a new one in Secret argocd-initial-admin-secret", secret, adminPassword)
	}
	for name, account := range config.Accounts {
		if _, err := bcrypt.Cost([]byte(account.PasswordHash)); err != nil && account.PasswordHash != "" && account.Enabled {
			q.add(account.PasswordKey()+" is not a bcrypt hash, so "+name+" cannot sign in", secret, account.PasswordKey())
		}
	}
	for _, problem := range config.Problems {
		if problem.In == (Ref{Secret, secret}).String() {
			q.add(problem.Key+": "+problem.Err.Error(), secret, problem.Key)
		}
	}
}

func (q inquiry) webhooks() {
	const secret = settings.ArgoCDSecret
	r := q.records[Ref{Secret, secret}]
	if r == nil {
		return
	}
	for key := range r.Keys {
		if _, present := q.data(secret)[key]; isWebhookKey(key) && !present {
			q.add(key+" is gone; only replicas that ran before still check that host's webhooks against it", secret, key)
		}
	}
}

func (q inquiry) certificate(secret string) {
	keys, data := []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey}, q.data(secret)
	if len(data[keys[0]])+len(data[keys[1]]) == 0 {
		return
	}
	names := strings.Join(keys, " and ")
	if pair, err := tls.X509KeyPair(data[keys[0]], data[keys[1]]); err != nil {
		q.add(names+" are not a certificate and its key in PEM", secret, keys...)
	} else if end := pair.Leaf.NotAfter; end.Before(q.stamp(secret, keys...).At) {
		q.add(keys[0]+" had expired already, at "+end.UTC().Format(time.RFC3339), secret, keys...)
	}
}
