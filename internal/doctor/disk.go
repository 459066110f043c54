package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

func (e *Exam) diskTask() task {
	return newTask("disk", cmp.Or(e.options.DataDir, "(none)"), func(_ context.Context, c Check) []Check { return []Check{e.disk(c)} })
}

func (e *Exam) disk(c Check) Check {
	if e.options.DataDir == "" {
		return c.with(Skipped, "no data folder is known on this machine", remedy{advice: "Run moor doctor where Moor runs, with Moor's --data-dir."})
	}
	dir, err := filepath.Abs(e.options.DataDir)
	if err != nil {
		return e.unread(c, err, Failed)
	}
	// Moor makes the folder, so what counts is the nearest one that exists.
	nearest := dir
	info, err := os.Stat(nearest)
	for ; err != nil && nearest != filepath.Dir(nearest); info, err = os.Stat(nearest) {
		nearest = filepath.Dir(nearest)
	}
	if err != nil {
		return e.unread(c, err, Failed)
	} else if !info.IsDir() {
		return c.with(Failed, nearest+" is not a folder", remedy{"Give Moor another --data-dir, or move the file away:", shell("mv", "-n", nearest, nearest+".moved")})
	}
	switch err := tryWriting(nearest); {
	case errors.Is(err, fs.ErrPermission):
		owner := fmt.Sprint(os.Getuid())
		return c.with(Failed, "the user "+owner+" may not write to "+nearest, remedy{
			"In a pod, set securityContext.fsGroup. Elsewhere, if Moor runs as this user:", shell("sudo", "install", "-d", "-o", owner, "-m", "700", dir),
		})
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return c.with(Failed, "it is full: "+err.Error(), makeRoom(dir, nearest))
	case err != nil:
		return c.with(Failed, "it cannot be written to: "+err.Error(), remedy{
			"Mount a volume there that can, or give Moor another --data-dir. This shows the one that it is on:", shell("df", "-h", nearest),
		})
	}
	if refusal := refusedWithin(dir); refusal != "" {
		owner := fmt.Sprint(os.Getuid())
		return c.with(Failed, "the user "+owner+" may not "+refusal, remedy{
			"Moor may have run as another user. In a pod, set securityContext.fsGroup. Elsewhere, if Moor runs as this user:",
			shell("sudo", "chown", "-R", owner, dir) + " && " + shell("chmod", "-R", "u+rwX", dir),
		})
	}
	free, err := freeBytes(nearest)
	if err != nil {
		return c.with(Skipped, "it can be written to, but its room is not known: "+err.Error(), remedy{})
	}
	found := fmt.Sprintf("%d MiB are free", free>>20)
	if least := e.settings.Limits.ArtifactBytes; free < uint64(least) {
		return c.with(Failed, fmt.Sprintf("only %s, and one chart may take %d MiB (limits.artifactSize)", found, least>>20), makeRoom(dir, nearest))
	}
	return c.passes(found)
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".moor-doctor-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(make([]byte, 4096))
	return cmp.Or(err, file.Sync(), file.Close())
}

// marks are the files that Moor puts in a folder when it claims it.
var marks = []string{"lock", "identity"}

func claimed(dir string) bool {
	for _, mark := range marks {
		if _, err := os.Stat(filepath.Join(dir, mark)); err != nil {
			return false
		}
	}
	return true
}

// refusedWithin says what this user may not do in a folder that Moor has claimed, or "".
func refusedWithin(dir string) string {
	if !claimed(dir) {
		return ""
	}
	for _, mark := range marks {
		if _, err := os.ReadFile(filepath.Join(dir, mark)); errors.Is(err, fs.ErrPermission) {
			return "read " + filepath.Join(dir, mark)
		}
	}
	for _, folder := range []string{"witness", "git", "charts", "oci"} {
		if err := tryWriting(filepath.Join(dir, folder)); errors.Is(err, fs.ErrPermission) {
			return "write to " + filepath.Join(dir, folder)
		}
	}
	return ""
}

// makeRoom advises a deletion only in a folder that Moor has claimed, and spares the witness.
func makeRoom(dir, nearest string) remedy {
	if !claimed(dir) {
		return remedy{"Enlarge the volume, or give Moor another --data-dir. This shows the one that it is on:", shell("df", "-h", nearest)}
	}
	return remedy{
		"Enlarge the volume. Meanwhile drop the caches, which Moor fetches again:",
		shell("rm", "-rf", filepath.Join(dir, "git"), filepath.Join(dir, "charts"), filepath.Join(dir, "oci")),
	}
}
