package helm

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxWholeBytes bounds what is given to the YAML library at once, since that takes up to 50 times as much memory.
	maxWholeBytes = 8 << 20
	batchBytes    = 64 << 10
)

var (
	errNoIndex = errors.New("it is not the index of a Helm repository")
	errLayout  = errors.New("it is not laid out as Helm writes it")
)

// parseIndex reads JSON, and YAML in block style, piece by piece. Other YAML has to be read as a whole.
func parseIndex(ctx context.Context, text *io.SectionReader) (*index, error) {
	x := &index{charts: map[string]*chart{}}
	from := func() *bufio.Reader {
		r := bufio.NewReaderSize(contextReader{ctx, io.NewSectionReader(text, 0, text.Size())}, batchBytes)
		if mark, _ := r.Peek(3); string(mark) == "\ufeff" {
			_, _ = r.Discard(3)
		}
		return r
	}
	var err error
	if start, _ := from().Peek(512); bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		err = x.readJSON(json.NewDecoder(from()))
	} else {
		err = (&blockReader{index: x}).read(from())
	}
	switch {
	case err == nil:
		return x, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case text.Size() > maxWholeBytes:
		return nil, fmt.Errorf("%w, and is too large (over %d MiB) to be read in another way", errLayout, maxWholeBytes>>20)
	}
	return readWhole(from())
}

var yamlLine = regexp.MustCompile(`line \d+`)

func readWhole(text io.Reader) (*index, error) {
	var whole struct {
		Entries map[string][]entry `yaml:"entries"`
	}
	if err := yaml.NewDecoder(text).Decode(&whole); err != nil || whole.Entries == nil {
		// The library would quote the text, which may be any page that the server shows to this login.
		if line := yamlLine.FindString(fmt.Sprint(err)); line != "" {
			return nil, fmt.Errorf("%s: %w", line, errNoIndex)
		}
		return nil, errNoIndex
	}
	x := &index{charts: map[string]*chart{}}
	x.addAll(whole.Entries)
	return x, nil
}

func (x *index) addAll(charts map[string][]entry) {
	for name, entries := range charts {
		for _, e := range entries {
			x.add(name, e)
		}
	}
}

func (x *index) readJSON(d *json.Decoder) error {
	err := errNoIndex
	outer := eachJSON(d, '{', func(key string) error {
		if key != "entries" {
			return d.Decode(new(json.RawMessage))
		}
		err = eachJSON(d, '{', func(name string) error {
			return eachJSON(d, '[', func(string) error {
				var e entry
				err := d.Decode(&e)
				x.add(name, e)
				return err
			})
		})
		return err
	})
	return errors.Join(outer, err)
}

// eachJSON has visit consume each value of an object or array, which may be null.
func eachJSON(d *json.Decoder, opening json.Delim, visit func(key string) error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return errNoIndex
	}
	for d.More() {
		if opening == '{' {
			if token, err = d.Token(); err != nil {
				return err
			}
		}
		key, _ := token.(string)
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// blockReader drops, by their indentation, the lines of the fields that entry lacks,
// and gives the rest to the YAML library a few versions at a time. It fails at
// anything that it does not understand, such as an alias of something that it dropped.
type blockReader struct {
	index                 *index
	inEntries, sawEntries bool
	// These are the indentations of charts' names, of their versions' dashes and of those versions' keys, or -1.
	names, dashes, keys int
	// whole keeps all lines of the current version, and wanted those of its current field.
	whole, wanted bool
	name, batch   []byte
}

func (b *blockReader) read(text io.Reader) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxWholeBytes)
	for lines.Scan() {
		line := bytes.TrimRight(lines.Bytes(), " \t")
		content := bytes.TrimLeft(line, " ")
		if len(content) == 0 || content[0] == '#' {
			continue
		}
		if err := b.take(line, content, len(line)-len(content)); err != nil {
			return err
		}
		if len(b.batch) > maxWholeBytes {
			return errLayout
		}
	}
	if !b.sawEntries {
		return errNoIndex
	}
	return errors.Join(lines.Err(), b.flush())
}

var (
	topKey     = regexp.MustCompile(`^(---$|\.\.\.$|"?\w+"?:( |$))`)
	entriesKey = regexp.MustCompile(`^"?entries"?:( +#.*)?$`)
)

func (b *blockReader) take(line, content []byte, indent int) (err error) {
	isDash := content[0] == '-' && (len(content) == 1 || content[1] == ' ')
	switch {
	case indent == 0 && !topKey.Match(line):
		return errLayout
	case indent == 0:
		b.inEntries, b.names = entriesKey.Match(line), -1
		b.sawEntries = b.sawEntries || b.inEntries
	case !b.inEntries:
	case !isDash && (b.names < 0 || indent == b.names):
		err = b.flush()
		b.name = append(append(b.name[:0], line...), '\n')
		b.names, b.dashes, b.whole = indent, -1, true
		b.batch = append(b.batch, b.name...)
	case indent < b.names || b.names < 0:
		return errLayout
	case isDash && (b.dashes < 0 || indent == b.dashes):
		if b.dashes >= 0 && len(b.batch) > batchBytes {
			err = b.flush()
			b.batch = append(b.batch, b.name...)
		}
		b.startVersion(line, indent)
	case b.whole:
		b.keep(line)
	case indent < b.keys:
		return errLayout
	default:
		if indent == b.keys && !isDash {
			b.wanted = isWanted(content)
		}
		if b.wanted {
			b.keep(line)
		}
	}
	return err
}

func (b *blockReader) startVersion(line []byte, indent int) {
	first := bytes.TrimLeft(line[indent+1:], " ")
	b.dashes, b.keys = indent, len(line)-len(first)
	b.whole = len(first) == 0 || strings.IndexByte("{&*!#", first[0]) >= 0
	if b.wanted = b.whole || isWanted(first); b.wanted {
		b.keep(line)
	} else {
		b.keep(line[:indent+1])
	}
}

func isWanted(field []byte) bool {
	key, _, _ := bytes.Cut(field, []byte(":"))
	switch string(bytes.Trim(key, `"' `)) {
	case "version", "urls", "digest", "created", "<<":
		return true
	}
	return false
}

func (b *blockReader) keep(line []byte) { b.batch = append(append(b.batch, line...), '\n') }

func (b *blockReader) flush() error {
	var charts map[string][]entry
	err := yaml.Unmarshal(b.batch, &charts)
	b.index.addAll(charts)
	b.batch = b.batch[:0]
	return err
}

// contextReader ends a parse with its request.
type contextReader struct {
	ctx  context.Context
	from io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}
