package sops

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"gopkg.in/ini.v1"
)

const metadataKey = "sops"

var (
	iniMAC    = regexp.MustCompile(`(?m)^mac *= *ENC\[`)
	errorLine = regexp.MustCompile(`^yaml: (line \d+):`)
)

func startsLine(data []byte, prefix string) bool {
	return bytes.HasPrefix(data, []byte(prefix)) || bytes.Contains(data, []byte("\n"+prefix))
}

func isDotenv(data []byte) bool { return startsLine(data, "sops_mac="+valuePrefix) }
func isINI(data []byte) bool    { return startsLine(data, "[sops]\n") && iniMAC.Match(data) }

// read parses data. Parsers' own messages are left out, since they quote the input.
func read(name string, data []byte) (*file, error) {
	switch {
	case isDotenv(data):
		return readDotenv(data)
	case isINI(data):
		return readINI(data)
	case json.Valid(data):
		return readJSON(name, data)
	}
	return readYAML(data)
}

// add appends a document, and takes the metadata from the first that has any.
func (f *file) add(document *yaml.Node) error {
	if document.Kind != yaml.MappingNode {
		return errors.New("a document in it is not a map")
	}
	for i := 0; i < len(document.Content); i += 2 {
		if document.Content[i].Value != metadataKey {
			continue
		}
		metadata := map[string]string{}
		flatten(metadata, "", document.Content[i+1])
		if f.metadata["mac"] == "" {
			f.metadata = metadata
		}
		document.Content = slices.Delete(document.Content, i, i+2)
		break
	}
	f.documents = append(f.documents, document)
	return nil
}

func flatten(into map[string]string, key string, n *yaml.Node) {
	switch n.Kind {
	case yaml.MappingNode:
		if key != "" {
			key += "__map_"
		}
		for i := 0; i < len(n.Content); i += 2 {
			flatten(into, key+n.Content[i].Value, n.Content[i+1])
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			flatten(into, fmt.Sprintf("%s__list_%d", key, i), item)
		}
	case yaml.ScalarNode:
		if n.ShortTag() != "!!null" {
			into[key] = n.Value
		}
	}
}

func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}

func readYAML(data []byte) (*file, error) {
	f := &file{}
	f.write = f.writeYAML
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return f, nil
		case err != nil:
			if line := errorLine.FindStringSubmatch(err.Error()); line != nil {
				return nil, fmt.Errorf("%s is not valid YAML", line[1])
			}
			return nil, errors.New("it is not valid YAML")
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
			continue
		}
		if err := f.add(document.Content[0]); err != nil {
			return nil, err
		}
	}
}

func (f *file) writeYAML() ([]byte, error) {
	var documents [][]byte
	for _, document := range f.documents {
		if len(document.Content) == 0 {
			continue
		}
		prepareYAML(document)
		out, err := yaml.Marshal(document)
		if err != nil {
			return nil, err
		}
		documents = append(documents, out)
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

func prepareYAML(n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	if !utf8.ValidString(n.Value) {
		n.Tag, n.Value = "!!binary", base64.StdEncoding.EncodeToString([]byte(n.Value))
	}
	for _, child := range n.Content {
		prepareYAML(child)
	}
}

// readJSON also reads binary files, which SOPS stores as JSON with the one key "data".
func readJSON(name string, data []byte) (*file, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	root, err := jsonNode(decoder)
	if err != nil {
		return nil, errors.New("it is not valid JSON")
	}
	f := &file{}
	f.write = func() ([]byte, error) {
		structured := slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(name))
		if c := root.Content; !structured && len(c) == 2 && c[0].Value == "data" && c[1].Tag == "!!str" {
			return []byte(c[1].Value), nil
		}
		var out bytes.Buffer
		err := json.Indent(&out, append(appendJSON(nil, root), '\n'), "", "\t")
		return out.Bytes(), err
	}
	return f, f.add(root)
}

// jsonNode reads one value and keeps the order of its keys, on which the MAC depends.
func jsonNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return textNode(token), nil
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case json.Delim:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := jsonNode(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err := decoder.Token()
		return n, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}

func appendJSON(out []byte, n *yaml.Node) []byte {
	if n.Tag == "!!str" || n.Tag == "!!timestamp" {
		quoted, _ := json.Marshal(n.Value) // A string always marshals.
		return append(out, quoted...)
	}
	if n.Kind == yaml.ScalarNode {
		return append(out, n.Value...)
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		out = appendJSON(out, child)
	}
	return append(out, brackets[1])
}

func readDotenv(data []byte) (*file, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	f := &file{documents: []*yaml.Node{root}, metadata: map[string]string{}}
	for i, line := range strings.Split(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		key, value, found := strings.Cut(line, "=")
		if !found {
			return nil, fmt.Errorf("line %d is not NAME=VALUE", i+1)
		}
		value = strings.ReplaceAll(value, `\n`, "\n")
		if field, is := strings.CutPrefix(key, metadataKey+"_"); is {
			f.metadata[field] = value
		} else {
			root.Content = append(root.Content, textNode(key), textNode(value))
		}
	}
	f.write = func() ([]byte, error) {
		var out []byte
		for pair := range slices.Chunk(root.Content, 2) {
			out = fmt.Appendf(out, "%s=%s\n", pair[0].Value, strings.ReplaceAll(pair[1].Value, "\n", `\n`))
		}
		return out, nil
	}
	return f, nil
}

// readINI uses the parser that SOPS uses, since INI has no standard for quoting.
func readINI(data []byte) (*file, error) {
	parsed, err := ini.LoadSources(ini.LoadOptions{AllowNonUniqueSections: true}, data)
	if err != nil {
		return nil, errors.New("it is not valid INI")
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	f := &file{documents: []*yaml.Node{root}, metadata: map[string]string{}}
	values := map[*ini.Key]*yaml.Node{}
	for _, section := range parsed.Sections() {
		section.Comment = ""
		keys := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range section.Keys() {
			if section.Name() == metadataKey {
				f.metadata[key.Name()] = strings.ReplaceAll(key.Value(), `\n`, "\n")
				continue
			}
			key.Comment, values[key] = "", textNode(key.Value())
			keys.Content = append(keys.Content, textNode(key.Name()), values[key])
		}
		root.Content = append(root.Content, textNode(section.Name()), keys)
	}
	f.write = func() ([]byte, error) {
		for key, value := range values {
			key.SetValue(value.Value)
		}
		parsed.DeleteSection(metadataKey)
		var out bytes.Buffer
		_, err := parsed.WriteTo(&out)
		return out.Bytes(), err
	}
	return f, nil
}
