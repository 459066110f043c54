package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/sops"
)

// NeedKeys returns an error that names the file unless the app has keys.
func (j *Job) NeedKeys(file string) error {
	if j.hasKeys() {
		return nil
	}
	return noKeys(file)
}

func (j *Job) hasKeys() bool { return j.Ask(wire.Need{Kind: wire.Decrypt}).Yes }

func noKeys(file string) error {
	return fmt.Errorf("%s: it needs decrypting with SOPS; name a Secret with age keys in the app's annotation moorcd.io/sops", file)
}

// Plain returns data decrypted if SOPS encrypted it, and otherwise as it is.
// No message of the job will show what was encrypted.
func (j *Job) Plain(file string, data []byte) ([]byte, error) {
	if !sops.Encrypted(data) {
		return data, nil
	}
	answer := j.Ask(wire.Need{Kind: wire.Decrypt, Name: file, Data: data})
	switch {
	case answer.Aborted:
		return nil, ErrAborted
	case !answer.Yes:
		return nil, noKeys(file)
	}
	legible := map[string]bool{}
	eachValue(data, func(value string) { legible[value] = true })
	eachValue(answer.Data, func(value string) {
		if !legible[value] {
			j.Conceal(value)
		}
	})
	return answer.Data, nil
}

// PlainObjects is Plain for a file of objects. Custom resources that an operator
// in the cluster decrypts stay as they are: those named after SOPS always, and
// any other if the app has no keys.
func (j *Job) PlainObjects(file string, data []byte) ([]byte, error) {
	if !sops.Encrypted(data) {
		return data, nil
	}
	documents, _ := manifest.Documents(file, data) // What does not parse is for no operator.
	hasKeys := j.hasKeys()
	if len(documents) > 0 && !slices.ContainsFunc(documents, func(d manifest.Document) bool { return !isForOperator(d.Value, hasKeys) }) {
		return data, nil
	}
	return j.Plain(file, data)
}

func isForOperator(body any, hasKeys bool) bool {
	apiVersion, _ := manifest.Field(body, "apiVersion").(string)
	kind, _ := manifest.Field(body, "kind").(string)
	name, _ := manifest.Field(body, "metadata", "name").(string)
	group, _, _ := strings.Cut(apiVersion, "/")
	if strings.Contains(apiVersion+kind+name, "ENC[") || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
		return false
	}
	return !hasKeys || strings.Contains(strings.ToLower(kind), "sops")
}

// MayHideObjects reports whether data is a SOPS file that may hold objects. SOPS
// leaves the keys of a map legible, unless it encrypted the file as one value.
func MayHideObjects(data []byte) bool {
	if !sops.Encrypted(data) {
		return false
	}
	documents, err := manifest.Documents("", data)
	return err != nil || slices.ContainsFunc(documents, func(d manifest.Document) bool {
		body, _ := d.Value.(map[string]any)
		_, isOneValue := body["data"].(string)
		signs := slices.DeleteFunc([]string{"apiVersion", "kind", "metadata"}, func(key string) bool { return body[key] == nil })
		return len(signs) >= 2 || isOneValue && len(body) == 2
	})
}

// eachValue visits the values of a YAML or JSON map. Of any other file it visits each line, and what follows = in it.
func eachValue(data []byte, visit func(string)) {
	documents, err := manifest.Documents("", data)
	isMaps := err == nil
	for _, document := range documents {
		_, isMap := document.Value.(map[string]any)
		isMaps = isMaps && isMap
		EachLeaf(document.Value, visit)
	}
	if isMaps {
		return
	}
	for line := range strings.Lines(string(data)) {
		_, value, _ := strings.Cut(line, "=")
		visit(strings.TrimSpace(line))
		visit(strings.TrimSpace(value))
	}
}
