package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// Each fetch adds a pack, and one that was closed costs only a system call.
	maxOpenPacks   = 16
	baseCacheBytes = 8 << 20
	treeCacheBytes = 24 << 20
	// Each commit brings trees, and those of the commits before are seldom read again.
	cacheIdle      = time.Minute
	maxObjectBytes = 512 << 20
	maxDeltaDepth  = 4096
)

// caches bound the memory and file descriptors of all stores together.
type caches struct {
	files  *lru[*pack, *os.File]
	bases  *lru[baseKey, object]
	trees  *lru[treeKey, []entry]
	closed atomic.Bool
}

func newCaches() *caches {
	return &caches{
		files: newLRU[*pack](maxOpenPacks, func(f *os.File) { _ = f.Close() }),
		bases: newLRU[baseKey, object](baseCacheBytes, nil).forgetting(cacheIdle),
		trees: newLRU[treeKey, []entry](treeCacheBytes, nil).forgetting(cacheIdle),
	}
}

func (c *caches) close() {
	c.closed.Store(true)
	c.files.clear()
	c.bases.clear()
	c.trees.clear()
}

type object struct {
	kind plumbing.ObjectType
	data []byte
}

type position struct {
	pack   *pack
	offset int64
}

// baseKey names a pack by its path, which has the hash of its content. A pointer would keep the index of one that is gone.
type baseKey struct {
	pack   string
	offset int64
}

// pack is one pack file. Any number of goroutines may read it at once, which
// go-git's own Packfile does not allow.
type pack struct {
	// path lacks the extension.
	path   string
	size   int64
	caches *caches

	mu    sync.Mutex
	index *idxfile.MemoryIndex
}

func openPack(path string, caches *caches) (*pack, error) {
	info, err := os.Stat(path + ".pack")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path + ".idx")
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	p := &pack{path: path, size: info.Size(), caches: caches, index: idxfile.NewMemoryIndex()}
	if err := idxfile.NewDecoder(file).Decode(p.index); err != nil {
		return nil, fmt.Errorf("read %s.idx: %w", path, err)
	}
	return p, nil
}

func (p *pack) find(id plumbing.Hash) (offset int64, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	offset, err := p.index.FindOffset(id)
	return offset, err == nil
}

func (p *pack) appendNames(names []string) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entries, err := p.index.Entries()
	for err == nil {
		var e *idxfile.Entry
		if e, err = entries.Next(); err == nil {
			names = append(names, e.Hash.String())
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return names, nil
}

// ReadAt opens the file when it is needed, and again if the cache closes it meanwhile.
func (p *pack) ReadAt(buffer []byte, offset int64) (int, error) {
	for !p.caches.closed.Load() {
		file, open := p.caches.files.get(p)
		if !open {
			var err error
			if file, err = os.Open(p.path + ".pack"); err != nil {
				return 0, err
			}
		}
		n, err := file.ReadAt(buffer, offset)
		if !open {
			p.caches.files.put(p, file, 1)
		}
		if !errors.Is(err, os.ErrClosed) {
			return n, err
		}
	}
	return 0, errClosed
}

func (p *pack) scanAt(offset int64) (*packfile.Scanner, *packfile.ObjectHeader, error) {
	scanner := packfile.NewScanner(io.NewSectionReader(p, 0, p.size))
	header, err := scanner.SeekObjectHeader(offset)
	return scanner, header, err
}

// sizeAt returns the size of an object without loading it.
func (p *pack) sizeAt(offset int64) (int64, error) {
	scanner, header, err := p.scanAt(offset)
	if err != nil {
		return 0, err
	}
	if !header.Type.IsDelta() {
		return header.Length, nil
	}
	delta, err := scanner.ReadObject()
	if err != nil {
		return 0, err
	}
	defer func() { _ = delta.Close() }()
	return resultSize(bufio.NewReaderSize(delta, 2*binary.MaxVarintLen64))
}

// resultSize reads the start of a delta: the size of its base, then that of its result.
func resultSize(delta io.ByteReader) (int64, error) {
	if _, err := binary.ReadUvarint(delta); err != nil {
		return 0, err
	}
	size, err := binary.ReadUvarint(delta)
	return int64(min(size, 1<<62)), err
}

var errObjectTooLarge = fmt.Errorf("larger than %d MiB, the most that is read from Git", maxObjectBytes>>20)

// readAt returns an object whose data the caller owns.
func (p *pack) readAt(offset int64, depth int) (object, error) {
	scanner, header, err := p.scanAt(offset)
	if err != nil {
		return object{}, err
	}
	if header.Length > maxObjectBytes {
		return object{}, errObjectTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length))
	if _, _, err := scanner.NextObject(data); err != nil {
		return object{}, err
	}
	if !header.Type.IsDelta() {
		return object{header.Type, data.Bytes()}, nil
	}
	if size, _ := resultSize(bytes.NewReader(data.Bytes())); size > maxObjectBytes {
		return object{}, errObjectTooLarge
	}
	base, err := p.baseOf(header, depth+1)
	if err != nil {
		return object{}, err
	}
	result, err := packfile.PatchDelta(base.data, data.Bytes())
	return object{base.kind, result}, err
}

// baseOf returns the object that a delta changes. Git completes each pack that
// it stores, so the base is in the same one.
func (p *pack) baseOf(delta *packfile.ObjectHeader, depth int) (object, error) {
	at, found := position{p, delta.OffsetReference}, true
	if delta.Type == plumbing.REFDeltaObject {
		at.offset, found = p.find(delta.Reference)
	}
	if !found || depth > maxDeltaDepth {
		return object{}, errors.New("a delta has no base")
	}
	key := baseKey{p.path, at.offset}
	if base, cached := p.caches.bases.get(key); cached {
		return base, nil
	}
	base, err := p.readAt(at.offset, depth)
	if err == nil && cap(base.data) < baseCacheBytes/2 {
		p.caches.bases.put(key, base, cap(base.data)+entryOverhead)
	}
	return base, err
}
