package git

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1" // The format of hashed host names fixes it.
	"encoding/base64"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/moorcd/moor/internal/reach"
)

// knownKeys is what a known_hosts file says of one server. The knownhosts
// package reads only from disk, and fails every host for one malformed line.
type knownKeys struct {
	// name is host, or [host]:port.
	name                       string
	keys, authorities, revoked []ssh.PublicKey
}

func knownKeysOf(knownHosts, address string) *knownKeys {
	k := &knownKeys{name: knownhosts.Normalize(address)}
	for line := range strings.Lines(knownHosts) {
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts([]byte(line))
		if err != nil || !matchesHost(patterns, k.name) {
			continue
		}
		switch marker {
		case "":
			k.keys = append(k.keys, key)
		case "cert-authority":
			k.authorities = append(k.authorities, key)
		case "revoked":
			k.revoked = append(k.revoked, key)
		}
	}
	return k
}

func matchesHost(patterns []string, name string) (matched bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matchesPattern(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

func matchesPattern(pattern, name string) bool {
	if hashed, is := strings.CutPrefix(pattern, "|1|"); is {
		salt, sum, _ := strings.Cut(hashed, "|")
		key, _ := base64.StdEncoding.DecodeString(salt)
		mac := hmac.New(sha1.New, key)
		mac.Write([]byte(name))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
	}
	if host, standard := strings.CutSuffix(pattern, "]:22"); standard {
		pattern = strings.TrimPrefix(host, "[")
	}
	matched, _ := path.Match(strings.NewReplacer("[", `\[`, "]", `\]`).Replace(strings.ToLower(pattern)), name)
	return matched
}

// algorithms puts those of the known keys first. A server has several keys, and shows the first that is asked for.
func (k *knownKeys) algorithms() []string {
	var known, others, certified []string
	for _, algorithm := range slices.Concat([]string{ssh.KeyAlgoED25519}, ssh.SupportedAlgorithms().HostKeys, []string{ssh.KeyAlgoRSA}) {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			keyType = ssh.KeyAlgoRSA
		}
		switch {
		case strings.Contains(algorithm, "-cert-"):
			certified = append(certified, algorithm)
		case slices.ContainsFunc(k.keys, func(key ssh.PublicKey) bool { return key.Type() == keyType }):
			known = append(known, algorithm)
		default:
			others = append(others, algorithm)
		}
	}
	if len(k.authorities) == 0 {
		certified = nil
	}
	return slices.Concat(known, certified, others)
}

// hostKeyError says why a server is not believed to be who it says.
type hostKeyError string

func (e hostKeyError) Error() string { return string(e) }

func refuseHost(format string, args ...any) error { return hostKeyError(fmt.Sprintf(format, args...)) }

func (k *knownKeys) check(address string, remote net.Addr, key ssh.PublicKey) error {
	certificate, certified := key.(*ssh.Certificate)
	if certified {
		key = certificate.Key
	}
	switch {
	case hasKey(k.revoked, key) || certified && hasKey(k.revoked, certificate.SignatureKey):
		return refuseHost("the SSH host key of %s (%s) is revoked in ConfigMap %s", k.name, ssh.FingerprintSHA256(key), reach.KnownHostsConfigMap)
	case hasKey(k.keys, key):
		return nil
	case certified && hasKey(k.authorities, certificate.SignatureKey):
		checker := ssh.CertChecker{IsHostAuthority: func(ssh.PublicKey, string) bool { return true }}
		if err := checker.CheckHostKey(address, remote, certificate); err != nil {
			return refuseHost("the SSH host certificate of %s is not valid: %v", k.name, err)
		}
		return nil
	case len(k.keys) > 0:
		return refuseHost("the SSH host key of %s has changed: it is now %s, which ConfigMap %s does not list for it. "+
			"Someone may be intercepting the connection; replace the entry only with a key that the host's owner has confirmed",
			k.name, ssh.FingerprintSHA256(key), reach.KnownHostsConfigMap)
	}
	return refuseHost("the SSH host %s is unknown. If its owner confirms the key %s, add this line to %s in ConfigMap %s: %s %s",
		k.name, ssh.FingerprintSHA256(key), reach.KnownHostsKey, reach.KnownHostsConfigMap, k.name, bytes.TrimSpace(ssh.MarshalAuthorizedKey(key)))
}

func hasKey(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	return slices.ContainsFunc(keys, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), key.Marshal()) })
}
