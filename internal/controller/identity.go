package controller

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Claim locks a data folder for this process and returns the identity kept in
// it. The lock proves that the last process with that identity is dead, so a
// restarted leader takes its Lease back without waiting for it to run out.
func Claim(dataDir string) (identity string, release func() error, err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", nil, fmt.Errorf("data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dataDir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return "", nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return "", nil, fmt.Errorf("another Moor uses the data folder %s; give each its own with --data-dir", dataDir)
	}
	file := filepath.Join(dataDir, "identity")
	id, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(id) == 0 {
		id = []byte(strings.ToLower(rand.Text()))
		err = os.WriteFile(file, id, 0o600)
	}
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("identity: %w", err), lock.Unlock())
	}
	// A copy of the folder on another machine is someone else.
	host, _ := os.Hostname()
	return host + "_" + string(id), lock.Unlock, nil
}
