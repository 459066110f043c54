// Package signature checks the GPG and SSH signatures of Git commits and tags, in process.
package signature

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"
)

const (
	gpgArmour = "-----BEGIN PGP SIGNATURE-----"
	sshArmour = "-----BEGIN SSH SIGNATURE-----"
)

// Signed is a commit or tag, split into what was signed and the signature, which may be empty.
type Signed struct{ Payload, Signature []byte }

// OfCommit splits a commit object. Its signature is the header gpgsig.
func OfCommit(commit []byte) Signed {
	var signed Signed
	var inMessage, inSignature, inOther bool
	for line := range bytes.Lines(commit) {
		if inMessage = inMessage || string(line) == "\n"; inMessage || line[0] != ' ' {
			inSignature = !inMessage && bytes.HasPrefix(line, []byte("gpgsig "))
			// The signature of the commit's SHA-256 form is not signed either.
			inOther = !inMessage && bytes.HasPrefix(line, []byte("gpgsig-sha256 "))
		}
		if inSignature {
			_, rest, _ := bytes.Cut(line, []byte(" "))
			signed.Signature = append(signed.Signature, rest...)
		} else if !inOther {
			signed.Payload = append(signed.Payload, line...)
		}
	}
	return signed
}

// OfTag splits a tag object. Its signature ends the message.
func OfTag(tag []byte) Signed {
	start := max(bytes.LastIndex(tag, []byte("\n"+gpgArmour)), bytes.LastIndex(tag, []byte("\n"+sshArmour)))
	if start < 0 {
		return Signed{Payload: tag}
	}
	return Signed{Payload: tag[:start+1], Signature: tag[start+1:]}
}

// Signers are those whom a project trusts.
type Signers struct {
	// Keys name them: a GPG key by its ID or fingerprint, an SSH key by its
	// fingerprint ("SHA256:..."), or "ssh:" and a principal of SSH.
	Keys []string
	GPG  *Keyring
	SSH  AllowedSigners
}

// Digest changes with anything but the time that changes a verdict.
func (s Signers) Digest() [32]byte {
	text := fmt.Appendf(nil, "%q %x", s.Keys, s.GPG.sum())
	for _, signer := range s.SSH {
		text = fmt.Appendf(text, " %q", signer.line)
	}
	return sha256.Sum256(text)
}

// Verify returns nil for a good signature by a trusted key that is valid now.
// The error goes on from the name of the commit or tag: "is not signed".
func (s Signers) Verify(signed Signed, now time.Time) error {
	switch {
	case len(signed.Signature) == 0:
		return errors.New("is not signed")
	case bytes.Count(signed.Signature, []byte("-----BEGIN ")) > 1:
		return errors.New("has more than one signature")
	case bytes.HasPrefix(signed.Signature, []byte(gpgArmour)):
		return s.verifyGPG(signed, now)
	case bytes.HasPrefix(signed.Signature, []byte(sshArmour)):
		return s.verifySSH(signed, now)
	}
	return errors.New("has a signature that is neither GPG's nor SSH's")
}

var errMalformed = errors.New("has a malformed signature")
