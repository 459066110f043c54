package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// These bound the memory that an archive's listing takes.
const (
	maxArchiveEntries   = 100_000
	maxArchiveNameBytes = 16 << 20
	maxArchiveName      = 4096
)

func artifactTooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %s when unpacked (limits.artifactSize in moor-cm)", resource.NewQuantity(limit, resource.BinarySI))
}

// countingReader counts what passes, and remembers why its source failed.
type countingReader struct {
	from  io.Reader
	count int64
	err   error
	// drained says that a read has found nothing left.
	drained bool
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if c.count += int64(n); err != nil && err != io.EOF {
		c.err = err
	}
	c.drained = n == 0 && err == io.EOF
	return n, err
}

// storeArchive writes a tar stream, gzipped or not, to file as a plain one, followed by a
// checksum by which openArchive finds damage. It returns the digest of the stream.
func storeArchive(file *os.File, body io.Reader, want Archive) (string, error) {
	packedSum, plainSum := sha256.New(), sha256.New()
	packed := &countingReader{from: io.TeeReader(io.LimitReader(body, want.MaxBytes+1), packedSum)}
	var size int64
	plain, err := inflate(packed)
	if err == nil {
		size, err = io.Copy(io.MultiWriter(file, plainSum), io.LimitReader(plain, want.MaxBytes+1))
		// Like tar, this ignores padding after the stream.
		if size > 0 && errors.Is(err, gzip.ErrHeader) {
			err = nil
		}
	}
	if size <= want.MaxBytes && packed.err == nil {
		_, _ = io.Copy(io.Discard, packed) // packed.err has the outcome.
	}
	digest := fmt.Sprintf("sha256:%x", packedSum.Sum(nil))
	var disk *fs.PathError
	switch {
	case packed.err != nil:
		return "", packed.err
	case size > want.MaxBytes || packed.count > want.MaxBytes:
		return "", artifactTooLarge(want.MaxBytes)
	case errors.As(err, &disk):
		return "", fmt.Errorf("write to the cache: %w", err)
	case want.Digest != "" && digest != want.Digest:
		return "", fmt.Errorf("the server sent an archive with the digest %s, but had announced %s", digest, want.Digest)
	case err != nil:
		return "", fmt.Errorf("it is not a gzipped tar archive: %w", err)
	}
	_, _ = io.WriteString(plainSum, digest)
	if _, err := file.Write(plainSum.Sum(nil)); err != nil {
		return "", fmt.Errorf("write to the cache: %w", err)
	}
	return digest, nil
}

// inflate returns a tar stream as it is, and takes any other for gzip.
func inflate(packed io.Reader) (io.Reader, error) {
	const magic, offset = "ustar", 257
	buffered := bufio.NewReader(packed)
	if head, err := buffered.Peek(offset + len(magic)); err == nil && string(head[offset:]) == magic && head[0] != 0x1f {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

// openArchive reads all of a file that storeArchive wrote, and lists what is where in it.
func openArchive(file *os.File, digest string, want Archive) (*archiveTree, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := max(info.Size()-sha256.Size, 0)
	if size > want.MaxBytes {
		return nil, artifactTooLarge(want.MaxBytes)
	}
	sum := sha256.New()
	stream := &countingReader{from: io.TeeReader(bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 64<<10), sum)}
	list := archiveListing{root: &archiveNode{name: ".", mode: archiveFolder}, chart: want.Chart}
	if err := list.read(stream); err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, err
	}
	_, _ = io.WriteString(sum, digest)
	stored := make([]byte, sha256.Size)
	if _, err := file.ReadAt(stored, size); err != nil || !bytes.Equal(stored, sum.Sum(nil)) {
		return nil, errors.New("its copy in the cache is damaged")
	}
	if want.Chart && list.root.children["Chart.yaml"] == nil {
		return nil, errors.New("it is not a chart: its top folder has no Chart.yaml")
	}
	list.root.seal()
	return &archiveTree{file: file, root: list.root, digest: digest}, nil
}

// archiveListing builds the folders of an archive.
type archiveListing struct {
	root               *archiveNode
	chart              bool
	entries, nameBytes int
}

func (l *archiveListing) read(stream *countingReader) error {
	archive := tar.NewReader(stream)
	buffer := make([]byte, 32<<10)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// The library says the same at the end mark and where the stream just stops between two entries.
			// What is missing there would be pruned. Helm takes such a chart, so one may be in use.
			if stream.drained && !l.chart {
				return errors.New("it is cut short: the tar archive has no end mark")
			}
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return fmt.Errorf("it is not a gzipped tar archive: %w", err)
		}
		node, err := l.node(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			sum := sha256.New()
			node.offset = stream.count
			_, err = io.CopyBuffer(sum, archive, buffer)
			copy(node.id[:], sum.Sum(nil))
		}
		if err == nil && node != nil {
			err = l.add(header.Name, node)
		}
		if err != nil {
			return fmt.Errorf("entry %.200q of the archive: %w", header.Name, err)
		}
	}
}

// node returns nil for an entry that is no content.
func (l *archiveListing) node(header *tar.Header) (*archiveNode, error) {
	for key := range header.PAXRecords {
		// Its holes would cost no space here, but any amount of time and memory in a reader.
		if strings.HasPrefix(key, "GNU.sparse.") {
			return nil, errors.New("it is a sparse file")
		}
	}
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		return nil, nil
	case tar.TypeDir:
		return &archiveNode{mode: archiveFolder}, nil
	case tar.TypeReg:
		return &archiveNode{mode: 0o444 | fs.FileMode(header.Mode&0o111), size: header.Size}, nil
	case tar.TypeSymlink:
		target := strings.Clone(header.Linkname)
		sum := sha256.Sum256([]byte(target))
		return &archiveNode{mode: fs.ModeSymlink | 0o777, target: target, size: int64(len(target)), id: [20]byte(sum[:])}, nil
	case tar.TypeLink:
		steps, err := l.steps(header.Linkname)
		at := l.root
		for i := 0; i < len(steps) && at != nil; i++ {
			at = at.children[steps[i]]
		}
		if err != nil || at == nil || !at.mode.IsRegular() {
			return nil, errors.New("it is a hard link to no earlier file of the archive")
		}
		same := *at
		return &same, nil
	}
	return nil, errors.New("it is neither an ordinary file, a folder nor a link")
}

// steps returns the elements of a name below the tree's root.
func (l *archiveListing) steps(name string) ([]string, error) {
	if l.chart {
		// Helm reads charts that were packed on Windows.
		name = strings.ReplaceAll(name, `\`, "/")
	}
	steps := slices.DeleteFunc(strings.Split(name, "/"), func(step string) bool { return step == "" || step == "." })
	switch {
	case slices.Contains(steps, ".."):
		return nil, errors.New("its name leads outside the archive")
	case len(name) > maxArchiveName || len(steps) > 0 && !fs.ValidPath(path.Join(steps...)):
		return nil, errors.New("it is not a valid file name")
	case l.chart && len(steps) > 0:
		return steps[1:], nil
	}
	return steps, nil
}

// add puts a node in its place. As in tar, a later file replaces an earlier one of its name.
func (l *archiveListing) add(name string, node *archiveNode) error {
	steps, err := l.steps(name)
	if err != nil {
		return err
	}
	folder := l.root
	for i, step := range steps {
		next := node
		if i < len(steps)-1 {
			next = &archiveNode{mode: archiveFolder}
		}
		switch old := folder.children[step]; {
		case old != nil && old.IsDir() != next.IsDir():
			return fmt.Errorf("%.200q is both a folder and a file or link", path.Join(steps[:i+1]...))
		case old != nil && old.IsDir():
			folder = old
			continue
		}
		l.entries, l.nameBytes = l.entries+1, l.nameBytes+len(step)+len(next.target)
		if l.entries > maxArchiveEntries || l.nameBytes > maxArchiveNameBytes {
			return fmt.Errorf("an archive may have at most %d entries, with %d MiB of names", maxArchiveEntries, maxArchiveNameBytes>>20)
		}
		if folder.children == nil {
			folder.children = map[string]*archiveNode{}
		}
		next.name = strings.Clone(step)
		folder.children[next.name], folder = next, next
	}
	return nil
}
