package witness

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
)

// format is the version of a packed witness.
const format = 1

type packed struct {
	Format int        `json:"format"`
	Mark   guard.Mark `json:"mark,omitzero"`
	// Partial says that the entries did not fit.
	Partial bool    `json:"partial,omitempty"`
	Entries []entry `json:"entries,omitempty"`
}

type entry struct {
	guard.Key
	Intent *guard.Intent `json:"intent"`
}

// entries are in an order, so that equal intents have equal digests.
func entries(intents map[guard.Key]*guard.Intent) []entry {
	list := make([]entry, 0, len(intents))
	for key, intent := range intents {
		list = append(list, entry{key, intent})
	}
	slices.SortFunc(list, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return list
}

// trimmed returns changed copies of intents.
func trimmed(intents map[guard.Key]*guard.Intent, trim func(*guard.Intent)) map[guard.Key]*guard.Intent {
	copies := make(map[guard.Key]*guard.Intent, len(intents))
	for key, intent := range intents {
		copies[key] = new(*intent)
		trim(copies[key])
	}
	return copies
}

// packer is shared, since one takes most of a megabyte and a hub may issue a thousand vouchers at once.
var packer = struct {
	sync.Mutex
	*gzip.Writer
}{Writer: gzip.NewWriter(nil)}

func pack(w guard.Witness) []byte {
	return packed{Format: format, Mark: w.Mark, Entries: entries(w.Intents)}.bytes()
}

func (p packed) bytes() []byte {
	var data bytes.Buffer
	packer.Lock()
	defer packer.Unlock()
	packer.Reset(&data)
	// It has only strings, numbers and times, and goes to memory.
	_ = json.NewEncoder(packer.Writer).Encode(p)
	_ = packer.Close()
	return data.Bytes()
}

// unpack is only given what this side has packed, as a seal proves.
func unpack(data []byte) (guard.Testimony, error) {
	var p packed
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&p)
	}
	if err != nil {
		return guard.Testimony{}, err
	} else if p.Format != format {
		return guard.Testimony{}, fmt.Errorf("it has format %d, and this Moor reads %d", p.Format, format)
	}
	t := guard.Testimony{Witness: guard.Witness{Mark: p.Mark, Intents: map[guard.Key]*guard.Intent{}}, Partial: p.Partial}
	for _, e := range p.Entries {
		t.Intents[e.Key] = e.Intent
	}
	return t, nil
}

// keySize is that of an agent's key for its witness.
const keySize = 32

func newSealer(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal returns what a hub is to keep of a witness. Of one that is too large, that is only the mark.
func seal(sealer cipher.AEAD, w guard.Witness) (sealed []byte, whole bool) {
	if sealed = sealer.Seal(nil, nil, pack(w), nil); len(sealed) <= wire.MaxWitness {
		return sealed, true
	}
	return sealer.Seal(nil, nil, packed{Format: format, Mark: w.Mark, Partial: true}.bytes(), nil), false
}

func unseal(sealer cipher.AEAD, sealed []byte) (guard.Testimony, error) {
	data, err := sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return guard.Testimony{}, fmt.Errorf("it was not sealed with the key in the Secret %s", AgentSecret)
	}
	return unpack(data)
}

// gist identifies all of a witness that is worth a write on the hub. Neither a beat of the anchor nor a commit that changes no output is.
func gist(w guard.Witness) string {
	return wire.Digest([]any{w.Mark.Anchor, w.Mark.Epoch, w.Mark.Term, entries(trimmed(w.Intents, func(intent *guard.Intent) { intent.Revisions = nil }))})
}
