// Package rollout decides which image an agent may be upgraded to, and whose turn it is.
package rollout

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// skew is how many minor releases an agent may be behind its hub.
const skew = 2

var digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// ParseDigest reads sha256:HEX, alone or after an image's name and an @.
func ParseDigest(image string) (string, error) {
	image = strings.TrimSpace(image)
	if digest := image[strings.LastIndexByte(image, '@')+1:]; digestPattern.MatchString(digest) {
		return digest, nil
	}
	// The text is left out: it may be a URL with a password.
	return "", errors.New("an image must be named by its digest, as sha256: and 64 hexadecimal digits in lower case, since a tag can be moved")
}

// Supported says why an agent that runs one version may not move to another under its hub, or nil.
func Supported(image, running, hub string) error {
	var versions [3]*semver.Version
	for i, text := range []string{image, running, hub} {
		var err error
		if versions[i], err = semver.StrictNewVersion(strings.TrimPrefix(text, "v")); err != nil {
			return fmt.Errorf("the version of the %s, %.64q, is not one such as v1.2.3", []string{"image", "agent", "hub"}[i], text)
		}
	}
	switch to, from, limit := versions[0], versions[1], versions[2]; {
	case to.GreaterThan(limit):
		return fmt.Errorf("the image is %s, which is newer than the hub's %s; upgrade the hub first", image, hub)
	case to.Major() != limit.Major() || to.Minor()+skew < limit.Minor():
		return fmt.Errorf("the image is %s, and the hub's %s supports only its own minor release and the %d before it", image, hub, skew)
	case to.LessThan(from):
		// Or whoever has the hub could bring back any flaw that was ever signed.
		return fmt.Errorf("the image is %s, which is older than the agent's %s; a hub cannot downgrade an agent", image, running)
	}
	return nil
}

// SameVariant says why an agent may not move into or out of the FIPS 140 variant, or nil. That is for its own cluster to decide.
func SameVariant(imageFIPS, runningFIPS bool) error {
	switch {
	case imageFIPS && !runningFIPS:
		return errors.New("the image is the FIPS 140 variant, and the agent is not")
	case runningFIPS && !imageFIPS:
		return errors.New("the agent is the FIPS 140 variant, and the image is not")
	}
	return nil
}
