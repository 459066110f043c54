package signature

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	sshMagic     = "SSHSIG"
	sshNamespace = "git"
)

// AllowedSigners give names to SSH keys.
type AllowedSigners []allowedSigner

type allowedSigner struct {
	line       string
	principals []string
	key        ssh.PublicKey
	forGit     bool
	// Either may be zero.
	after, before time.Time
}

// ParseAllowedSigners reads the format of Git's gpg.ssh.allowedSignersFile.
func ParseAllowedSigners(text string) (AllowedSigners, error) {
	var signers AllowedSigners
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		signer, err := parseSigner(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		signers = append(signers, signer)
	}
	return signers, nil
}

func parseSigner(line string) (allowedSigner, error) {
	principals := strings.Fields(line)[0]
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(principals):]))
	if err != nil {
		return allowedSigner{}, errors.New("write the principals, any options, and then a public key")
	}
	signer := allowedSigner{line: line, principals: strings.Split(strings.Trim(principals, `"`), ","), key: key, forGit: true}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		switch value = strings.Trim(value, `"`); strings.ToLower(name) {
		case "namespaces":
			patterns := strings.Split(value, ",")
			signer.forGit = anyMatches(patterns, "", sshNamespace) && !anyMatches(patterns, "!", sshNamespace)
		case "valid-after":
			signer.after, err = parseTime(value)
		case "valid-before":
			signer.before, err = parseTime(value)
		default:
			err = fmt.Errorf("the option %q is not supported", name)
		}
		if err != nil {
			return allowedSigner{}, err
		}
	}
	return signer, nil
}

// anyMatches tries the patterns that start with a mark.
func anyMatches(patterns []string, mark, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern, marked := strings.CutPrefix(pattern, mark)
		matched, _ := path.Match(pattern, name)
		return marked && matched
	})
}

func parseTime(value string) (time.Time, error) {
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if parsed, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 20270131", value)
}

// verifySSH follows OpenSSH's PROTOCOL.sshsig.
func (s Signers) verifySSH(signed Signed, now time.Time) error {
	var (
		envelope struct {
			Version                   uint32
			Key                       []byte
			Namespace, Reserved, Hash string
			Signature                 []byte
		}
		signature ssh.Signature
	)
	block, _ := pem.Decode(signed.Signature)
	if block == nil || !bytes.HasPrefix(block.Bytes, []byte(sshMagic)) || ssh.Unmarshal(block.Bytes[len(sshMagic):], &envelope) != nil ||
		envelope.Version != 1 || ssh.Unmarshal(envelope.Signature, &signature) != nil {
		return errMalformed
	}
	key, err := ssh.ParsePublicKey(envelope.Key)
	if err != nil {
		return errMalformed
	}
	by := "is signed with the SSH key " + ssh.FingerprintSHA256(key)
	if err := s.allowsSSH(key, now); err != nil {
		return fmt.Errorf("%s, %w", by, err)
	}
	hash := sha512.New()
	if envelope.Hash == "sha256" {
		hash = sha256.New()
	}
	hash.Write(signed.Payload)
	// The namespace is not taken from the envelope, so a signature that was made for another purpose fails.
	message := ssh.Marshal(struct{ Namespace, Reserved, Hash, Sum string }{sshNamespace, envelope.Reserved, envelope.Hash, string(hash.Sum(nil))})
	if signature.Format == ssh.KeyAlgoRSA || key.Verify(append([]byte(sshMagic), message...), &signature) != nil {
		return fmt.Errorf("%s, but the signature is not valid", by)
	}
	return nil
}

// allowsSSH judges a key's validity by the present, since whoever holds a key also picks a commit's date.
func (s Signers) allowsSSH(key ssh.PublicKey, now time.Time) error {
	if slices.Contains(s.Keys, ssh.FingerprintSHA256(key)) {
		return nil
	}
	refusal := errors.New("which the project does not allow")
	for _, signer := range s.SSH {
		named := slices.ContainsFunc(s.Keys, func(name string) bool {
			pattern, isPrincipal := strings.CutPrefix(name, "ssh:")
			return isPrincipal && slices.ContainsFunc(signer.principals, func(p string) bool { return anyMatches([]string{pattern}, "", p) })
		})
		switch {
		case !named || !signer.forGit || !bytes.Equal(signer.key.Marshal(), key.Marshal()):
		case now.Before(signer.after) || !signer.before.IsZero() && now.After(signer.before):
			refusal = errors.New("which is not valid at this time")
		default:
			return nil
		}
	}
	return refusal
}
