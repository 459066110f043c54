package checkup

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/words"
)

const (
	maxChecks  = 32
	maxText    = 600
	maxVersion = 64
	// maxKeyBytes bounds the keys of one ConfigMap with their digests. About 300 fit.
	maxKeyBytes = 24 << 10
	// restOfKeys stands for all that did not fit. No ConfigMap can have it as a key.
	restOfKeys = "(the rest)"
)

var isDigest = regexp.MustCompile(`^[0-9a-f]{32}$`)

// bounded returns a profile that is fit to be stored and printed. An agent applies it, and so does its hub, which trusts no agent.
func bounded(p *moor.AgentProfile) moor.AgentProfile {
	b := moor.AgentProfile{Version: plain(p.Version, maxVersion), Kubernetes: plain(p.Kubernetes, maxVersion), Attached: p.Attached}
	for _, c := range p.Checks {
		if len(b.Checks) == maxChecks || len(validation.IsDNS1123Label(c.Name)) > 0 || slices.ContainsFunc(b.Checks, func(o moor.AgentCheck) bool { return o.Name == c.Name }) {
			continue
		}
		switch c.Cause, c.Remedy = plain(c.Cause, maxText), plain(c.Remedy, maxText); c.Result {
		case moor.CheckPass:
			c.Cause, c.Remedy = "", ""
		case moor.CheckWarn, moor.CheckFail:
		default:
			// A newer agent may know more results.
			c.Result = moor.CheckWarn
		}
		b.Checks = append(b.Checks, c)
	}
	for _, name := range settings.Digested() {
		if keys := boundedKeys(p.Settings[name]); len(keys) > 0 {
			if b.Settings == nil {
				b.Settings = map[string]map[string]string{}
			}
			b.Settings[name] = keys
		}
	}
	return b
}

func boundedKeys(digests map[string]string) map[string]string {
	kept, rest, size := map[string]string{}, map[string]string{}, 0
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		switch digest := digests[key]; {
		case !isDigest.MatchString(digest):
		case key == restOfKeys:
			kept[key] = digest
		case len(validation.IsConfigMapKey(key)) > 0:
		case len(rest) > 0 || size+len(key)+len(digest) > maxKeyBytes:
			rest[key] = digest
		default:
			kept[key], size = digest, size+len(key)+len(digest)
		}
	}
	if len(rest) > 0 {
		kept[restOfKeys] = wire.Digest(rest)
	}
	return kept
}

// plain returns one line with no login of a URL, which cannot steer a terminal.
func plain(text string, limit int) string {
	// Logins go before the cut, which could take away what marks them.
	text = new(manifest.Redactor).Prose(words.Shorten(text, 64*limit))
	return words.Shorten(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Cf, r) {
			return ' '
		}
		return r
	}, text)), limit)
}
