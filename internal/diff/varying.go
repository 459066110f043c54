package diff

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Variation is a place at which two renderings of one object differ.
type Variation struct {
	Path []string
	// Steady is what does not vary there: the lines that a text has in both. It may hold secrets.
	Steady string
}

// Variations returns the places at which a rendering of an object differs from a second one.
func Variations(first, second map[string]any) []Variation {
	found := variations(first, second, nil)
	slices.SortFunc(found, func(a, b Variation) int { return slices.Compare(a.Path, b.Path) })
	return found
}

// VaryingPaths returns the paths of some variations.
func VaryingPaths(variations []Variation) (paths [][]string) {
	for _, v := range variations {
		paths = append(paths, v.Path)
	}
	return paths
}

func variations(first, second any, path []string) (found []Variation) {
	if a, b, ok := both[map[string]any](first, second); ok {
		for name, child := range a {
			found = append(found, variations(child, lookup(b, name), append(slices.Clip(path), name))...)
		}
		return found
	}
	if a, b, ok := both[[]any](first, second); ok && len(a) == len(b) {
		for i, item := range a {
			found = append(found, variations(item, b[i], append(slices.Clip(path), strconv.Itoa(i)))...)
		}
		return found
	}
	if reflect.DeepEqual(first, second) {
		return nil
	}
	return []Variation{{path, sharedLines(first, second)}}
}

// sharedLines keeps one made-up password from hiding the rest of a configuration file.
func sharedLines(first, second any) string {
	a, b, ok := both[string](first, second)
	if !ok {
		return ""
	}
	plainA, errA := base64.StdEncoding.DecodeString(a)
	plainB, errB := base64.StdEncoding.DecodeString(b)
	if errA == nil && errB == nil {
		a, b = string(plainA), string(plainB)
	}
	inSecond := map[string]bool{}
	for line := range strings.Lines(b) {
		inSecond[line] = true
	}
	var shared strings.Builder
	inPEM := false
	for line := range strings.Lines(a) {
		// Two new certificates have some lines in common, and not always the same ones.
		inPEM = inPEM || strings.Contains(line, "-----BEGIN")
		if !inPEM && inSecond[line] {
			shared.WriteString(line)
		}
		inPEM = inPEM && !strings.Contains(line, "-----END")
	}
	return shared.String()
}

// Steady takes what varies out of a body, and leaves what is steady in those places.
func Steady(body map[string]any, variations []Variation) {
	for _, v := range variations {
		var parent any = body
		for i, step := range v.Path {
			last := i == len(v.Path)-1
			switch p := parent.(type) {
			case map[string]any:
				// The name of the field may be made up too.
				if parent = p[step]; last && v.Steady == "" {
					delete(p, step)
				} else if last {
					p[step] = []any{v.Steady}
				}
			case []any:
				n, err := strconv.Atoi(step)
				if parent = nil; err != nil || n >= len(p) {
					break
				}
				if parent = p[n]; last {
					p[n] = []any{v.Steady}
				}
			}
		}
	}
}
