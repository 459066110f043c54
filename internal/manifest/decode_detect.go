package manifest

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// DecodeIfManifest is Decode for a file that may be something else. A values
// file, a CI workflow or another tool's configuration gives no objects and no
// error. But once any part of a file looks like a manifest, all of it must be
// valid: skipping a broken manifest would have its objects pruned. Where the
// signs are mixed it errs towards the error, which an exclude pattern mends.
func DecodeIfManifest(file string, data []byte) ([]*Object, error) {
	text, err := Text(data)
	if err != nil {
		// Without its NULs, the ASCII part of any encoding can be searched.
		legible := bytes.ToValidUTF8(replace(replace(data, "\x00", ""), "\r", "\n"), nil)
		if textLooksLikeManifest(file, bytes.TrimLeft(legible, byteOrderMark)) {
			return nil, inFile(file, err)
		}
		return nil, nil
	}
	if bytes.HasPrefix(text, []byte("version https://git-lfs.github.com/spec/")) {
		return nil, errorAt(Origin{File: file, Line: 1}, "the content is in Git LFS, which Moor does not fetch; commit it to Git itself, or exclude the file")
	}
	var (
		objects    []*Object
		isManifest bool
		invalid    error
	)
	for d, err := range parse(text) {
		if err != nil {
			if isManifest || textLooksLikeManifest(file, text) {
				return nil, inFile(file, err)
			}
			return nil, nil
		}
		isManifest = isManifest || looksLikeManifest(d.value)
		if invalid == nil {
			objects, invalid = appendObjects(objects, d.value, d.place(file))
		}
	}
	if !isManifest {
		return nil, nil
	}
	if invalid != nil {
		return nil, invalid
	}
	return objects, nil
}

var (
	apiVersionShape = regexp.MustCompile(`^(v1|[a-z0-9.-]+/v\d+[a-z0-9]*)$`)
	kindShape       = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

	// toolGroups are API groups of configuration files, which no cluster serves.
	toolGroups = []string{
		"audit.k8s.io", "ctlptl.dev", "eksctl.io", "k3d.io", "kind.sigs.k8s.io", "kind.x-k8s.io", "kpt.dev",
		"kubeadm.k8s.io", "kuttl.dev", "skaffold",
	}

	// objectKeys are the top-level keys of common kinds.
	objectKeys = []string{
		"apiVersion", "kind", "metadata", "spec", "status", "items", "data", "stringData", "binaryData", "immutable", "type",
		"rules", "aggregationRule", "roleRef", "subjects", "subsets", "webhooks", "secrets", "imagePullSecrets",
		"automountServiceAccountToken", "provisioner", "parameters", "allowVolumeExpansion",
	}
)

// looksLikeManifest reports whether a document was meant as an object, valid or not.
func looksLikeManifest(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return mapLooksLikeManifest(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool {
			return Field(item, "apiVersion") != nil && Field(item, "kind") != nil && Field(item, "metadata") != nil
		})
	case string:
		const firstKey = "apiVersion"
		// A file cut off in its first word, or one that a slip has turned into one long text.
		return len(v) >= 3 && v == firstKey[:min(len(v), len(firstKey))] || anyAPIVersion.MatchString(v) || strings.HasPrefix(v, "kind:")
	}
	return false
}

func mapLooksLikeManifest(body map[string]any) bool {
	apiVersionKey, hasAPIVersion := keyLike(body, "apiVersion")
	kindKey, hasKind := keyLike(body, "kind")
	metadataKey, hasMetadata := keyLike(body, "metadata")
	apiVersion, _ := body[apiVersionKey].(string)
	kind, _ := body[kindKey].(string)
	metadata, _ := body[metadataKey].(map[string]any)
	_, named := keyLike(metadata, "name")
	named = hasMetadata && (named || metadata["generateName"] != nil)
	versioned := hasAPIVersion && apiVersionShape.MatchString(apiVersion)
	typed := hasKind && kindShape.MatchString(kind)
	switch {
	case isToolGroup(apiVersion), isKubeconfig(body), kind == "Kustomization" && !hasAPIVersion && body["resources"] != nil:
		return false
	case hasAPIVersion && hasKind && hasMetadata:
		return true
	case versioned && (hasKind || hasMetadata), named && (hasAPIVersion || typed):
		return true
	case (versioned || typed) && looksLikeManifest(body["items"]):
		return true
	}
	// One sign alone also occurs in values files and Chart.yaml, so it counts only
	// among keys that objects have. That is how a truncated manifest looks.
	if hasKeyBeyond(body, append([]string{apiVersionKey, kindKey, metadataKey}, objectKeys...)...) {
		return false
	}
	return versioned || hasAPIVersion && len(body) == 1 || typed || named || looksLikeManifest(body["items"])
}

func isKubeconfig(body map[string]any) bool {
	_, hasClusters := body["clusters"]
	return hasClusters && body["apiVersion"] == "v1" && body["kind"] == "Config"
}

func isToolGroup(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return strings.HasSuffix(group, ".config.k8s.io") || slices.Contains(toolGroups, group)
}

var (
	commentLine   = regexp.MustCompile(`(?m)^[ \t]*#.*$`)
	anyAPIVersion = regexp.MustCompile(`\bapiVersion["']?[ \t]*:`)
	anyKind       = regexp.MustCompile(`\bkind["']?[ \t]*:`)
	anyMetadata   = regexp.MustCompile(`\bmetadata["']?[ \t]*:`)
	// endsAfterKind matches a file that starts with kind and is cut off before its second value.
	endsAfterKind = regexp.MustCompile(`\A[\s{]*"?kind"?:\s*"?([A-Z]\w*"?[,\s]*"?\w*"?)?\s*\z`)

	yamlSigns = signs(`(?m)^["']?`)
	jsonSigns = signs(`"`)
)

// textSigns find the identifying keys of an object in text that does not parse.
type textSigns struct{ apiVersion, kind, metadata *regexp.Regexp }

func signs(before string) textSigns {
	return textSigns{
		apiVersion: regexp.MustCompile(before + `(?i:apiVersion)["']?[ \t]*(?::[ \t]*["']?([\w./-]*)|\z)`),
		kind:       regexp.MustCompile(before + `(?i:kind)["']?[ \t]*:[ \t]*["']?[A-Z]`),
		metadata:   regexp.MustCompile(before + `(?i:metadata)["']?[ \t]*:`),
	}
}

// textLooksLikeManifest is looksLikeManifest for a file that cannot be parsed.
func textLooksLikeManifest(file string, text []byte) bool {
	text = commentLine.ReplaceAll(text, nil)
	top := yamlSigns
	if jsonStart.Match(text) {
		top = jsonSigns
	}
	onlyTools := false
	for _, match := range top.apiVersion.FindAllSubmatchIndex(text, -1) {
		var apiVersion string
		if match[2] >= 0 {
			apiVersion = string(text[match[2]:match[3]])
		}
		cutOff := len(bytes.TrimSpace(text[match[1]:])) == 0
		onlyTools = isToolGroup(apiVersion)
		if !onlyTools && path.Base(file) != "Chart.yaml" && (cutOff || apiVersionShape.MatchString(apiVersion)) {
			return true
		}
	}
	if onlyTools {
		return false
	}
	hasAPIVersion, hasKind, hasMetadata := top.apiVersion.Match(text), top.kind.Match(text), top.metadata.Match(text)
	if hasKind && (hasAPIVersion || hasMetadata) || hasAPIVersion && hasMetadata || endsAfterKind.Match(text) {
		return true
	}
	// Indentation cannot be trusted in a broken file, so all three keys count at any depth.
	return anyAPIVersion.Match(text) && anyKind.Match(text) && anyMetadata.Match(text)
}

// keyLike returns the key of body that is name, or else the first that is one slip away from it.
func keyLike(body map[string]any, name string) (key string, found bool) {
	if _, exact := body[name]; exact {
		return name, true
	}
	lower := strings.ToLower(name)
	for candidate := range body {
		if (!found || candidate < key) && oneSlipApart(strings.ToLower(candidate), lower) {
			key, found = candidate, true
		}
	}
	return key, found
}

// oneSlipApart reports whether a and b differ by at most one wrong, missing or swapped letter.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
