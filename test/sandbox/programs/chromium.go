package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moorcd/moor/release/debian"
)

// ErrNoChromium says that this machine has no browser for the tests, and no way to get one.
var ErrNoChromium = errors.New("no chromium, chromium-browser or google-chrome is installed. Install one, or name its file in CHROMIUM")

// The headless shell comes first: it draws no window around each page, which is a third of the tests' time.
var installedChromiums = []string{
	"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// chromiumLauncher runs the unpacked browser on the libraries and fonts beside it.
const chromiumLauncher = `#!/bin/sh
root=$(dirname "$0")/root
LD_LIBRARY_PATH=$root/usr/lib/chromium
for dir in "$root"/lib/*-linux-gnu* "$root"/usr/lib/*-linux-gnu* "$root"/usr/lib/*-linux-gnu*/pulseaudio; do
	LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$dir
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/../fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`

const chromiumFonts = `<fontconfig>
<dir prefix="relative">root/usr/share/fonts</dir>
<cachedir prefix="xdg">fontconfig</cachedir>
<alias><family>monospace</family><prefer><family>Liberation Mono</family></prefer></alias>
<alias><family>serif</family><prefer><family>Liberation Serif</family></prefer></alias>
<match><edit name="family" mode="append_last"><string>Liberation Sans</string></edit></match>
</fontconfig>
`

// Chromium returns the file of a browser: the one that CHROMIUM names, an installed one, or else Debian's. That
// is unpacked into the cache with its libraries, and not installed, so it needs no root. conda-forge has none.
func Chromium(ctx context.Context, progress io.Writer) (string, error) {
	if named := os.Getenv("CHROMIUM"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("CHROMIUM: %w", err)
		}
		return path, nil
	}
	for _, name := range installedChromiums {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	// Ubuntu has apt-get too, but its package only installs a snap.
	if system, _ := os.ReadFile("/etc/os-release"); !strings.Contains("\n"+string(system), "\nID=debian\n") {
		return "", ErrNoChromium
	}
	s, err := openStore(progress)
	if err != nil {
		return "", err
	}
	dir, err := s.folder(ctx, "chromium-debian", "Getting Chromium with apt-get", func(dir string) error { return unpackChromium(ctx, progress, dir) })
	return filepath.Join(dir, "chromium"), err
}

func unpackChromium(ctx context.Context, progress io.Writer, dir string) error {
	packages, launcher := filepath.Join(dir, "packages"), filepath.Join(dir, "chromium")
	if err := debian.Fetch(ctx, progress, packages, runtime.GOARCH, "chromium", "fonts-liberation"); err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(packages, "*.deb"))
	for _, file := range files {
		// The C library must be the one that belongs to the machine's loader.
		if strings.HasPrefix(filepath.Base(file), "libc6_") {
			continue
		}
		if err := Run(ctx, exec.Command("dpkg-deb", "--extract", file, filepath.Join(dir, "root"))); err != nil {
			return err
		}
	}
	err := errors.Join(os.RemoveAll(packages), os.WriteFile(launcher, []byte(chromiumLauncher), 0o755), os.WriteFile(filepath.Join(dir, "fonts.conf"), []byte(chromiumFonts), 0o644))
	if err != nil {
		return err
	}
	return Run(ctx, exec.Command(launcher, "--version"))
}
