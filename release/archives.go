package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moorcd/moor/release/tree"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// archivesCommand packs moor for each platform.
type archivesCommand struct {
	folder
	platforms string
}

func (c *archivesCommand) bind(flags *flag.FlagSet) {
	c.folder.bind(flags)
	flags.StringVar(&c.platforms, "platforms", "", "`list` of OS/ARCH (default: all)")
}

func (c *archivesCommand) run(ctx context.Context, out io.Writer) error {
	chosen, err := choose("platform", c.platforms, platforms, platforms)
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	files, version := map[string][]byte{}, ""
	for _, platform := range chosen {
		system, arch, _ := strings.Cut(platform, "/")
		p, err := target{os: system, arch: arch, version: c.version}.build(ctx, out)
		if err != nil {
			return err
		}
		name, archive, err := p.archive(ctx)
		if err != nil {
			return err
		}
		files[name], version = archive, p.version
		if files[p.fileName()+".cdx.json"], err = sbom(p, "application", fmt.Sprintf("%x", sha256.Sum256(p.content))); err != nil {
			return err
		}
	}
	return c.write(out, version, files)
}

// choose reads a list that is separated by commas or spaces. The order in which it is written makes no difference.
func choose(what, list string, known, otherwise []string) ([]string, error) {
	chosen := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(chosen) == 0 {
		chosen = slices.Clone(otherwise)
	}
	for _, one := range chosen {
		if !slices.Contains(known, one) {
			return nil, fmt.Errorf("the %s %q is not one of %s", what, one, strings.Join(known, ", "))
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

func (p *program) archive(ctx context.Context) (name string, content []byte, err error) {
	name = p.fileName()
	files, err := p.licenses(ctx, name)
	if err != nil {
		return "", nil, err
	}
	if p.setting("GOOS") == "windows" {
		files[name+"/moor.exe"] = tree.Program(p.content)
		content, err = files.Zip()
		return name + ".zip", content, err
	}
	files[name+"/moor"] = tree.Program(p.content)
	content, err = files.TarGzip()
	return name + ".tar.gz", content, err
}
