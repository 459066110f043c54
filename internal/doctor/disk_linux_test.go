package doctor_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/moorcd/moor/internal/doctor"
)

// With these variables, the tests' moor harms itself before it runs.
const (
	// asNobody gives up root, whom no mode stops.
	asNobody = "DOCTOR_TEST_NOBODY"
	// fullVolume names a folder to cover with a volume that has no room. Only that process sees it.
	fullVolume = "DOCTOR_TEST_FULL"
	// sharedMounts names the mount namespace of the test, in which nothing may be mounted.
	sharedMounts = "DOCTOR_TEST_MOUNTS"
)

const nobody = 65534

func confine() error {
	if os.Getenv(asNobody) != "" && os.Getuid() == 0 {
		return cmp.Or(syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody))
	}
	if dir := os.Getenv(fullVolume); dir != "" {
		if must(os.Readlink("/proc/self/ns/mnt")) == os.Getenv(sharedMounts) {
			return errors.New("the volume would outlast the process")
		}
		if err := syscall.Mount("full", dir, "tmpfs", 0, "size=4k"); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "ballast"), make([]byte, os.Getpagesize()), 0o600)
	}
	return nil
}

// command returns moor doctor as a process of its own.
func (p *patient) command(env ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), filepath.Join(programs, "moor"), "doctor", "-n", p.Namespace, "--kubeconfig", p.Kubeconfig,
		"--data-dir", p.DataDir, "--only", strings.Join(p.Only, ","), "-o", "json")
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

func (p *patient) reportOf(cmd *exec.Cmd) *doctor.Report {
	p.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	// Package process would replace SysProcAttr.
	err := cmd.Run()
	var report doctor.Report
	if json.Unmarshal([]byte(out.String()), &report) != nil {
		p.Fatalf("there is no report: %v\n%s", err, &errs)
	}
	return &report
}

func TestADataFolderOfAnotherUser(t *testing.T) {
	t.Parallel()
	p := admit(t, "disk")
	// Any user may enter it, unlike t.TempDir and TMPDIR. The kubeconfig leads nowhere, so that it needs no login.
	home := must(os.MkdirTemp("/tmp", "doctor-"))
	defer os.RemoveAll(home)
	p.must(os.Chmod(home, 0o755))
	p.DataDir, p.Kubeconfig = filepath.Join(home, "data"), filepath.Join(home, "kubeconfig")
	p.must(os.WriteFile(p.Kubeconfig, []byte(`{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: "http://`+refusing()+`"}}]}`), 0o644))
	finds := func(status doctor.Status, words ...string) doctor.Check {
		t.Helper()
		c := p.in(p.reportOf(p.command(asNobody+"=1")), status, append(words, "disk")...)
		c.Command = strings.ReplaceAll(c.Command, "sudo ", "")
		return c
	}

	p.must(os.Mkdir(p.DataDir, 0o500))
	p.follow(finds(doctor.Failed, "may not write to "+p.DataDir, "fsGroup", "$ sudo install"), nil)
	finds(doctor.OK)

	// This is what a Moor leaves that once ran as root.
	for _, name := range []string{"identity", "lock"} {
		p.must(os.WriteFile(filepath.Join(p.DataDir, name), nil, 0))
	}
	p.follow(finds(doctor.Failed, "may not read "+filepath.Join(p.DataDir, "lock"), "$ sudo chown -R"), nil)
	finds(doctor.OK)
	p.must(os.Mkdir(filepath.Join(p.DataDir, "witness"), 0o500))
	p.follow(finds(doctor.Failed, "may not write to "+filepath.Join(p.DataDir, "witness")), nil)
	finds(doctor.OK)
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	p, volume := admit(t, "disk"), t.TempDir()
	p.DataDir = filepath.Join(volume, "data")
	filled := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(cmd.Env, fullVolume+"="+volume, sharedMounts+"="+must(os.Readlink("/proc/self/ns/mnt")))
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		return cmd
	}
	if output, err := filled(exec.Command(filepath.Join(programs, "moor"), "--help")).CombinedOutput(); err != nil {
		t.Skipf("this machine lets no process have a volume of its own: %v %.80s", err, output)
	}
	p.follow(p.in(p.reportOf(filled(p.command())), doctor.Failed, "it is full", "no space left", "Enlarge the volume", "$ df -h "+volume), nil)
}

// A pod's root may be read-only, and the folder for temporary files may be on the disk that is full.
func TestWithoutAFolderForTemporaryFiles(t *testing.T) {
	t.Parallel()
	p := admit(t, "disk", "repository")
	_, repo := p.git()
	p.secret("shop", "repository", files{"url": repo.URL})
	p.DataDir = t.TempDir()
	report := p.reportOf(p.command("TMPDIR=" + filepath.Join(p.DataDir, "absent")))
	p.in(report, doctor.OK, "disk")
	c := p.in(report, doctor.Failed, "repository (all)", "absent", "Set DIR")
	if output := p.follow(c, nil, "DIR="+p.DataDir); !strings.Contains(output, "ok       repository") {
		t.Errorf("the command has not tried the repository:\n%s", output)
	}
}
