package main

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/moorcd/moor/internal/version"
)

const (
	// fipsModule is the frozen version of the Go Cryptographic Module that the FIPS variant links.
	fipsModule    = "v1.0.0"
	stampVariable = "github.com/moorcd/moor/internal/version.stamp"
)

// program is a built moor.
type program struct {
	content []byte
	info    *debug.BuildInfo
	// version is what it says of itself.
	version string
}

// target says what to build. With no version, the toolchain takes one from Git.
type target struct {
	os, arch, version string
	fips              bool
}

func checkVersion(text string) error {
	number, prefixed := strings.CutPrefix(text, "v")
	if _, err := semver.StrictNewVersion(number); text != "" && (err != nil || !prefixed) {
		return fmt.Errorf("the version %q is not of the form v1.2.3 or v1.2.3-rc.1", text)
	}
	return nil
}

// build compiles a static moor that holds nothing of the machine. The symbol table stays, since govulncheck reads it.
func (t target) build(ctx context.Context, out io.Writer) (*program, error) {
	dir, err := os.MkdirTemp("", "moor-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file, fips := filepath.Join(dir, "moor"), "off"
	if t.fips {
		fips = fipsModule
	}
	say(out, "Building moor for %s/%s, which takes minutes the first time ...", t.os, t.arch)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-tags=kustomize_disable_go_plugin_support", "-gcflags=all=-dwarf=false",
		"-ldflags=-w -X "+stampVariable+"="+t.version, "-o", file, "./cmd/moor")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140="+fips, "GOWORK=off")
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("build moor for %s/%s: %w", t.os, t.arch, err)
	}
	p, err := readProgram(file)
	if err == nil {
		p.version = cmp.Or(t.version, version.OfBuild(p.info))
	}
	return p, err
}

// builtProgram reads a moor that runs on this machine, and asks it for its version.
func builtProgram(ctx context.Context, file string) (*program, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	p, err := readProgram(file)
	if err != nil {
		return nil, err
	}
	said, err := exec.CommandContext(ctx, file, "version", "--client").Output()
	if err != nil {
		return nil, fmt.Errorf("ask %s for its version: %w", file, err)
	}
	if _, err := fmt.Sscanf(string(said), "moor: %s", &p.version); err != nil {
		return nil, fmt.Errorf("%s is not moor: its version is %.80q", file, said)
	}
	return p, checkVersion(p.version)
}

func readProgram(file string) (*program, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &program{content: content, info: info}, nil
}

func (p *program) setting(key string) string {
	for _, setting := range p.info.Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// fips returns the version of the cryptographic module if the program is a FIPS variant, or else "".
func (p *program) fips() string { return p.setting("GOFIPS140") }

// tag names the program's version and variant in a registry, which allows no plus sign.
func (p *program) tag() string {
	tag := strings.ReplaceAll(p.version, "+", "_")
	if p.fips() != "" {
		tag += "-fips"
	}
	return tag
}

// fileName is how the files that hold or describe the program start.
func (p *program) fileName() string {
	return fmt.Sprintf("moor_%s_%s_%s", p.tag(), p.setting("GOOS"), p.setting("GOARCH"))
}

// modules returns the modules that are linked in.
func (p *program) modules() []*debug.Module {
	var modules []*debug.Module
	for _, module := range p.info.Deps {
		modules = append(modules, cmp.Or(module.Replace, module))
	}
	return modules
}
