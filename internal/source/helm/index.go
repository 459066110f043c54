package helm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"golang.org/x/sync/singleflight"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
)

const maxIndexBytes = 1 << 30

// index is as much of an index.yaml as is needed to find a chart. Nobody changes it once it is parsed.
type index struct{ charts map[string]*chart }

type chart struct {
	versions source.Versions
	releases []release
}

type release struct {
	version, url string
	// created tells uploads of one version apart. It is kept only if there is no digest.
	digest, created string
}

// entry is one version of a chart, as an index spells it.
type entry struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
	Created string   `json:"created" yaml:"created"`
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (x *index) add(name string, e entry) {
	if e.Version == "" {
		return
	}
	r := release{version: e.Version, created: e.Created}
	if len(e.URLs) > 0 {
		r.url = e.URLs[0]
	}
	if digest := strings.TrimPrefix(strings.ToLower(e.Digest), "sha256:"); sha256Hex.MatchString(digest) {
		r.digest, r.created = "sha256:"+digest, ""
	}
	c := x.charts[name]
	if c == nil {
		c = &chart{}
		x.charts[name] = c
	}
	c.versions.Names, c.releases = append(c.versions.Names, r.version), append(c.releases, r)
}

func (x *index) find(name, version string) (release, error) {
	c := x.charts[name]
	if c == nil {
		return release{}, reach.Absent("its index has no chart named %q", name)
	}
	at, err := c.versions.Pick(version)
	if err != nil {
		return release{}, fmt.Errorf("chart %s: %w", name, err)
	}
	return c.releases[at], nil
}

// listing is an index as one set of credentials was last given it.
type listing struct {
	index *index
	validators
}

// readIndex spools the index to disk, so that it is never all in memory, and is not parsed if it is known.
func (c *Charts) readIndex(ctx context.Context, repository address, last listing) (listing, error) {
	response, err := repository.get(ctx, repository.url.JoinPath("index.yaml"), last.header())
	if err != nil {
		return listing{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return last, nil
	}
	spool, err := c.archives.Scratch()
	if err != nil {
		return listing{}, err
	}
	defer spool.Close()
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(spool, sum), io.LimitReader(response.Body, maxIndexBytes+1))
	if err != nil {
		return listing{}, err
	}
	if size > maxIndexBytes {
		return listing{}, fmt.Errorf("index.yaml is larger than %d MiB", maxIndexBytes>>20)
	}
	parsed, err := c.parser.parse(ctx, string(sum.Sum(nil)), io.NewSectionReader(spool, 0, size))
	if err != nil {
		return listing{}, fmt.Errorf("index.yaml: %w", err)
	}
	return listing{parsed, validatorsOf(response)}, nil
}

// parser parses each text once for as long as someone holds the result, whatever
// addresses and credentials it came by.
type parser struct {
	running singleflight.Group
	parses  atomic.Int64

	mu    sync.Mutex
	known map[string]weak.Pointer[index]
}

func (p *parser) parse(ctx context.Context, sum string, text *io.SectionReader) (*index, error) {
	parsed, err, _ := p.running.Do(sum, func() (any, error) {
		p.mu.Lock()
		known := p.known[sum].Value()
		p.mu.Unlock()
		if known != nil {
			return known, nil
		}
		p.parses.Add(1)
		parsed, err := parseIndex(ctx, text)
		if err == nil {
			p.remember(sum, parsed)
		}
		return parsed, err
	})
	return parsed.(*index), err
}

func (p *parser) remember(sum string, parsed *index) {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := map[string]weak.Pointer[index]{sum: weak.Make(parsed)}
	for other, pointer := range p.known {
		if pointer.Value() != nil {
			held[other] = pointer
		}
	}
	p.known = held
}
