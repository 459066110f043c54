package settings

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/reach"
)

// Digested returns the names of the ConfigMaps whose keys have digests.
func Digested() []string {
	return []string{ArgoCDConfigMap, ParamsConfigMap, access.ConfigMap, reach.KnownHostsConfigMap, reach.TLSCertsConfigMap, MoorConfigMap}
}

// Individual reports whether a key names one installation, and so is meant to differ from any other's.
func Individual(configMap, key string) bool {
	return configMap == ArgoCDConfigMap && slices.Contains([]string{"installationID", "url", "additionalUrls"}, key)
}

// Digests holds a digest for each key, by the name of its ConfigMap. One with no keys is left out.
type Digests map[string]map[string]string

// Digest returns the digests of the Digested among some ConfigMaps, which are given as their data by name.
//
// Line ends, space at the end of a value, and the order and comments of known hosts do not count. Digests are comparable
// if they were made with the same secret, which may be nil. Whoever lacks the secret cannot test a guess at a value.
func Digest(configMaps map[string]map[string]string, secret []byte) Digests {
	digests := Digests{}
	for _, name := range Digested() {
		for key, value := range configMaps[name] {
			if digests[name] == nil {
				digests[name] = map[string]string{}
			}
			mac := hmac.New(sha256.New, secret)
			mac.Write([]byte(name + "/" + key + "\x00" + canonical(name, key, value)))
			digests[name][key] = hex.EncodeToString(mac.Sum(nil)[:16])
		}
	}
	return digests
}

func canonical(name, key, value string) string {
	if name != reach.KnownHostsConfigMap || key != reach.KnownHostsKey {
		return strings.TrimRightFunc(strings.ReplaceAll(value, "\r\n", "\n"), unicode.IsSpace)
	}
	var hosts []string
	for line := range strings.Lines(value) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			hosts = append(hosts, strings.Join(words, " "))
		}
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), "\n")
}

// Disagreement is a key that is not the same everywhere.
type Disagreement struct {
	ConfigMap string `json:"configMap"`
	Key       string `json:"key"`
	// Variants has a number for each side. Sides that agree have the same, counted from 1, and one that lacks the key has 0.
	Variants []int `json:"variants"`
}

// Compare returns the keys on which some sides disagree, in order.
func Compare(sides ...Digests) (found []Disagreement) {
	for _, name := range Digested() {
		keys := map[string]string{}
		for _, side := range sides {
			maps.Copy(keys, side[name])
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			seen, variants := []string{""}, make([]int, len(sides))
			for i, side := range sides {
				if !slices.Contains(seen, side[name][key]) {
					seen = append(seen, side[name][key])
				}
				variants[i] = slices.Index(seen, side[name][key])
			}
			if slices.Min(variants) != slices.Max(variants) {
				found = append(found, Disagreement{name, key, variants})
			}
		}
	}
	return found
}
