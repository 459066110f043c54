package backup

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/manifest"
)

// A file is JSON Lines, in gzip, in age: a header, then an object on each line. All of it is encrypted, since
// annotations, settings and an app's Helm values hold secrets too. Every release must read each earlier version.
const (
	formatName    = "moor-backup"
	formatVersion = 1
	gzipStart     = "\x1f\x8b"
)

type format struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type header struct {
	format
	Origin
	// Objects is how many lines follow.
	Objects int `json:"objects"`
}

var errDamaged = errors.New("it is damaged or cut short")

// Write writes the backup for some recipients. There is no way to write it unencrypted.
func (b *Backup) Write(w io.Writer, recipients ...age.Recipient) error {
	encrypted, err := age.Encrypt(w, recipients...)
	if err != nil {
		return fmt.Errorf("encrypt: %w", err)
	}
	zipped := gzip.NewWriter(encrypted)
	if err := json.NewEncoder(zipped).Encode(header{format{formatName, formatVersion}, b.Origin, len(b.Objects)}); err != nil {
		return err
	}
	for _, o := range b.Objects {
		if _, err := fmt.Fprintf(zipped, "%s\n", o.JSON); err != nil {
			return err
		}
	}
	if err := zipped.Close(); err != nil {
		return err
	}
	return encrypted.Close()
}

// CheckTarget says why Save would refuse a name, or nil.
func CheckTarget(name string, replace bool) error {
	switch info, err := os.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s exists and is not a plain file; name a file, or - for the standard output", name)
	case !replace:
		return fmt.Errorf("%s exists; name another file, or replace it with --force", name)
	}
	return nil
}

// Save is Write to a file that only its owner can read. The name holds the whole backup, or else what it held before.
func (b *Backup) Save(name string, replace bool, recipients ...age.Recipient) error {
	if err := CheckTarget(name, replace); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".moor-backup-")
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	if err = errors.Join(b.Write(file, recipients...), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, errors.Join(err, os.Remove(file.Name())))
	}
	if dir, err := os.Open(filepath.Dir(name)); err == nil {
		// Not every file system can sync a folder.
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// Read reads a backup, or the output of argocd admin export, to its end. Either may come with or without gzip and
// age around it. name is for errors, which quote none of the content.
func Read(name string, from io.Reader, keys Keys) (*Backup, error) {
	data, err := unwrap(from, keys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	first, _, _ := bytes.Cut(data, []byte("\n"))
	var b *Backup
	var is format
	if json.Unmarshal(first, &is) != nil || is.Format != formatName {
		b, err = parseExport(name, data)
	} else if b, err = parse(is, data); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		return nil, err
	}
	if err := b.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return b, nil
}

func startsWith(r *bufio.Reader, start string) bool {
	// A failure comes again when the rest is read.
	peeked, _ := r.Peek(len(start))
	return string(peeked) == start
}

func unwrap(from io.Reader, keys Keys) ([]byte, error) {
	r, wrapped := bufio.NewReader(from), false
	if startsWith(r, ageStart) {
		plain, err := keys.decrypt(r)
		if err != nil {
			return nil, err
		}
		r, wrapped = bufio.NewReader(plain), true
	}
	var content io.Reader = r
	if startsWith(r, gzipStart) {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, errDamaged
		}
		content, wrapped = unzipped, true
	}
	data, err := io.ReadAll(content)
	if _, unread := errors.AsType[*fs.PathError](err); err != nil && wrapped && !unread {
		return nil, errDamaged
	}
	return data, err
}

func parse(is format, data []byte) (*Backup, error) {
	if is.Version != formatVersion {
		return nil, fmt.Errorf("it is of format version %d, and this Moor reads those up to %d; use the Moor that made it, or a later one", is.Version, formatVersion)
	}
	lines := bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	var h header
	if json.Unmarshal(lines[0], &h) != nil || h.exported() {
		return nil, fmt.Errorf("%w: its header is not valid", errDamaged)
	}
	if len(lines)-1 != h.Objects {
		return nil, fmt.Errorf("%w: it should have %d objects, and has %d", errDamaged, h.Objects, len(lines)-1)
	}
	b := &Backup{Origin: h.Origin}
	for i, line := range lines[1:] {
		var body map[string]any
		if kjson.Unmarshal(line, &body) != nil || manifest.TextAt(body, "metadata", "namespace") == "" || manifest.TextAt(body, "metadata", "name") == "" {
			return nil, fmt.Errorf("%w: line %d is not an object", errDamaged, i+2)
		}
		o, err := manifest.New(body, manifest.Origin{})
		if err != nil {
			return nil, err
		}
		b.Objects = append(b.Objects, o)
	}
	return b, nil
}

// check refuses what no backup holds. To pass over an object would lose it in silence.
func (b *Backup) check() error {
	seen := map[manifest.Key]bool{}
	for _, o := range b.Objects {
		switch {
		case rank(o.Key) < 0 || o.GVK() != kindOf(o.Key).GroupVersionKind:
			return fmt.Errorf("%s of %s is not of a kind that this Moor restores", o.Describe(), o.GVK().GroupVersion())
		case o.Name == "" || o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0:
			return fmt.Errorf("%s has no name, or a namespace that is not valid", o.Describe())
		case seen[o.Key]:
			return fmt.Errorf("%s is in it twice", o.Describe())
		}
		seen[o.Key] = true
	}
	return nil
}
