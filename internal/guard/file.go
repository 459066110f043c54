package guard

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// minJournal is how many bytes may be appended to the smallest file before it is written anew.
const minJournal = 64 << 10

// File keeps a witness in a data folder. The first line has all of it and is put in place by a rename. Each further
// line has what has changed, and counts only if it is whole. So a change costs little, and a crash loses at most the last.
type File struct {
	path string
	// room is how much may still be appended. With none, the next write is of the whole.
	room int
	// synced is when the disk was last made to have the file.
	synced time.Time
}

type line struct {
	Format  int     `json:"format,omitempty"`
	Mark    Mark    `json:"mark"`
	Entries []entry `json:"entries,omitempty"`
}

type entry struct {
	Key
	// Intent is nil for what has gone.
	Intent *Intent `json:"intent,omitempty"`
}

// NewFile returns the keeper for one control namespace at one API server. A data folder may serve several in turn.
func NewFile(dataDir, server, namespace string) *File {
	name := fmt.Sprintf("%s-%.8x.jsonl", filepath.Base(namespace), sha256.Sum256([]byte(server)))
	return &File{path: filepath.Join(dataDir, "witness", name)}
}

// Recall implements Keeper. If the server's address has changed, it finds the witness by its anchor.
func (f *File) Recall(anchor string) (Witness, error) {
	w, err := readWitness(f.path)
	if !errors.Is(err, fs.ErrNotExist) {
		return w, err
	}
	dir := filepath.Dir(f.path)
	others, _ := os.ReadDir(dir) // A folder that cannot be read has no witness, and Keep says why.
	for _, other := range others {
		if found, err := readWitness(filepath.Join(dir, other.Name())); err == nil && found.Mark.Anchor == anchor && found.Mark.Counter > w.Mark.Counter {
			w = found
		}
	}
	return w, nil
}

func readWitness(path string) (Witness, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Witness{}, err
	}
	w := Witness{Intents: map[Key]*Intent{}}
	for text := range bytes.Lines(data) {
		var l line
		err := json.Unmarshal(text, &l)
		if first := w.Mark.Anchor == ""; first && l.Format > format {
			return Witness{}, fmt.Errorf("the witness %s has format %d, and this Moor reads %d", path, l.Format, format)
		} else if err != nil || l.Mark.Anchor == "" || first && l.Format != format {
			break
		}
		changes := make(map[Key]*Intent, len(l.Entries))
		for _, e := range l.Entries {
			changes[e.Key] = e.Intent
		}
		w.Mark = l.Mark
		w.take(changes)
	}
	if w.Mark.Anchor == "" {
		return Witness{}, fmt.Errorf("the witness %s is damaged", path)
	}
	return w, nil
}

// Keep implements Keeper.
func (f *File) Keep(w Witness, changed []Key) error {
	if text := encodeLine(0, w, changed); len(text) <= f.room && f.append(text) == nil {
		f.room -= len(text)
		return nil
	}
	f.room = 0
	text := encodeLine(format, w, slices.Collect(maps.Keys(w.Intents)))
	if err := f.replace(text); err != nil {
		return fmt.Errorf("write the witness: %w", err)
	}
	f.room, f.synced = max(len(text), minJournal), time.Now()
	return nil
}

func encodeLine(version int, w Witness, keys []Key) []byte {
	l := line{Format: version, Mark: w.Mark}
	for _, key := range keys {
		l.Entries = append(l.Entries, entry{key, w.Intents[key]})
	}
	// It has only strings, numbers and times that were decoded from JSON or read off the clock.
	text, _ := json.Marshal(l)
	return append(text, '\n')
}

// append waits for the disk only now and then. A process that is killed loses nothing, and a witness that is behind raises no alarm.
func (f *File) append(text []byte) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(text); err == nil && time.Since(f.synced) >= beat {
		f.synced, err = time.Now(), file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f *File) replace(text []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), f.path)
}
