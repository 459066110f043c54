package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// Text returns data as UTF-8 with LF line ends and no byte order mark. It reads
// UTF-8, UTF-16 with or without a mark, and UTF-32 with one. Anything else is
// an error that names the line, since a guessed code page would change values.
// The result may share memory with data.
func Text(data []byte) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimLeft(text, byteOrderMark)
	text = replace(text, "\r\n", "\n")
	text = replace(text, "\r", "\n")
	// Files joined with cat keep their marks.
	text = replace(text, "\n"+byteOrderMark, "\n")
	if at := firstNonText(text); at >= 0 {
		return nil, &lineError{1 + countLines(text[:at]), "not UTF-8 or UTF-16 text; save the file as UTF-8"}
	}
	return text, nil
}

func toUTF8(data []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		return fromUTF32(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return fromUTF32(data, binary.BigEndian)
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return fromUTF16(data, binary.BigEndian)
	// YAML and JSON start with an ASCII character, which gives away the byte order.
	case len(data) >= 2 && data[0] != 0 && data[1] == 0:
		return fromUTF16(data, binary.LittleEndian)
	case len(data) >= 2 && data[0] == 0 && data[1] != 0:
		return fromUTF16(data, binary.BigEndian)
	}
	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); r == utf8.RuneError {
				break
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return nil, &lineError{1 + countLines(text), "broken UTF-16; save the file as UTF-8"}
	}
	return text, nil
}

func fromUTF32(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/4)
	for ; len(data) >= 4 && utf8.ValidRune(rune(order.Uint32(data))); data = data[4:] {
		text = utf8.AppendRune(text, rune(order.Uint32(data)))
	}
	if len(data) > 0 {
		return nil, &lineError{1 + countLines(text), "broken UTF-32; save the file as UTF-8"}
	}
	return text, nil
}

// firstNonText returns the offset of the first NUL or invalid byte, or -1.
func firstNonText(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

// replace is bytes.ReplaceAll without the copy when there is nothing to do.
func replace(text []byte, from, to string) []byte {
	if !bytes.Contains(text, []byte(from)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(from), []byte(to))
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// lineError is a problem at a line of a file whose name is not yet known.
type lineError struct {
	line    int
	problem string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.problem) }

// inFile puts the file's name before an error from one of the parsers.
func inFile(file string, err error) error {
	if at := (*lineError)(nil); errors.As(err, &at) {
		return errorAt(Origin{File: file, Line: at.line}, at.problem)
	}
	return errorAt(Origin{File: file}, err.Error())
}

func errorAt(origin Origin, problem string) error {
	switch {
	case origin.File != "":
		return fmt.Errorf("%s: %s", origin, problem)
	case origin.Line != 0:
		return &lineError{origin.Line, problem}
	}
	return errors.New(problem)
}
