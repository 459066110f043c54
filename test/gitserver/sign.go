package gitserver

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/crypto/ssh"
)

// Signer makes the signatures of commits and tags.
type Signer interface {
	// Signature returns a detached signature in armour.
	Signature(payload string) (string, error)
}

// GPGKey is a key that signs.
type GPGKey struct {
	// ID has 16 digits, and Public is in armour.
	ID, Public string

	entity *openpgp.Entity
}

// NewGPGKey makes a key that does not expire.
func NewGPGKey(t testing.TB) GPGKey {
	t.Helper()
	entity, err := openpgp.NewEntity("Test", "", "test@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	var public strings.Builder
	w, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	must(t, err)
	must(t, entity.Serialize(w))
	must(t, w.Close())
	return GPGKey{ID: entity.PrimaryKey.KeyIdString(), Public: public.String(), entity: entity}
}

// Signature implements Signer.
func (k GPGKey) Signature(payload string) (string, error) {
	var signature strings.Builder
	err := openpgp.ArmoredDetachSign(&signature, k.entity, strings.NewReader(payload), nil)
	return signature.String(), err
}

// Signature implements Signer.
func (k SSHKey) Signature(payload string) (string, error) {
	sum := sha512.Sum512([]byte(payload))
	signed := ssh.Marshal(struct{ Namespace, Reserved, Hash, Sum string }{"git", "", "sha512", string(sum[:])})
	signature, err := k.Sign(rand.Reader, append([]byte("SSHSIG"), signed...))
	if err != nil {
		return "", err
	}
	envelope := ssh.Marshal(struct {
		Version                   uint32
		Key                       []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{1, k.PublicKey().Marshal(), "git", "", "sha512", ssh.Marshal(signature)})
	return string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: append([]byte("SSHSIG"), envelope...)})), nil
}

// Sign replaces the last commit of a branch by a signed one, with more paragraphs in its message, and returns its SHA.
func (r *Repo) Sign(branch string, by Signer, paragraphs ...string) (string, error) {
	commit, err := r.Git("cat-file", "commit", "refs/heads/"+branch)
	if err != nil {
		return "", err
	}
	commit = strings.Join(append([]string{commit}, paragraphs...), "\n\n") + "\n"
	signature, err := by.Signature(commit)
	if err != nil {
		return "", err
	}
	header := "\ngpgsig " + strings.ReplaceAll(strings.TrimSpace(signature), "\n", "\n ")
	return r.store("commit", strings.Replace(commit, "\n\n", header+"\n\n", 1), "refs/heads/"+branch)
}

// SignTag makes a signed tag for a commit.
func (r *Repo) SignTag(name, sha string, by Signer) error {
	tag := fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger Moor <moor@example.com> 1700000000 +0000\n\nRelease\n", sha, name)
	signature, err := by.Signature(tag)
	if err == nil {
		_, err = r.store("tag", tag+strings.TrimSpace(signature)+"\n", "refs/tags/"+name)
	}
	return err
}

func (r *Repo) store(kind, content, ref string) (string, error) {
	sha, err := r.run([]byte(content), "hash-object", "-w", "-t", kind, "--stdin")
	if err == nil {
		_, err = r.Git("update-ref", ref, sha)
	}
	return sha, err
}
