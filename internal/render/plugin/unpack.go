package plugin

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// entryBytes is what an entry counts for besides its content, so that empty ones are bounded too.
const entryBytes = 4096

// unpack writes an archive into an empty folder. Nothing that it makes lies or leads outside.
func unpack(folder string, stream io.Reader, maxBytes int64, keepModes bool) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	archive := tar.NewReader(stream)
	// An entry's parent must be one of these, and so no link.
	folders := map[string]bool{".": true}
	for left := maxBytes; ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := header.Name
		if !fs.ValidPath(name) || !folders[path.Dir(name)] {
			return fmt.Errorf("%q is not in a folder of the repository", name)
		}
		if left -= entryBytes; header.Size > left {
			return fmt.Errorf("they are larger than the limit of %d bytes (--max-size of moor plugin-server)", maxBytes)
		}
		switch {
		case name == ".":
		case header.Typeflag == tar.TypeDir:
			folders[name], err = true, root.Mkdir(name, 0o755)
		case header.Typeflag == tar.TypeSymlink && staysInside(name, header.Linkname):
			err = root.Symlink(header.Linkname, name)
		case header.Typeflag == tar.TypeReg:
			left -= header.Size
			err = writeFile(root, name, archive, keepModes && header.Mode&0o100 != 0)
		default:
			err = fmt.Errorf("%q is no file, folder or link within the repository", name)
		}
		if err != nil {
			return err
		}
	}
}

func writeFile(root *os.Root, name string, content io.Reader, executable bool) error {
	mode := fs.FileMode(0o644)
	if executable {
		mode = 0o755
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// removeAll also removes the read-only folders that some package managers leave.
func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // The second removal reports what is still in the way.
		}
		return nil
	})
	return os.RemoveAll(folder)
}
