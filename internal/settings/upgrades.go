package settings

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/signature/image"
)

// UpgradeKeysKey is the key of moor-cm without which an agent takes no upgrade.
const UpgradeKeysKey = "agent.upgrade.keys"

// Upgrades say how agents get new images.
type Upgrades struct {
	// Keys are an agent's: the public keys, in PEM, of those whose images it takes.
	Keys []byte
	// Plan is a hub's.
	Plan rollout.Plan
}

func (u *Upgrades) read(r *reader) {
	read(r, UpgradeKeysKey, &u.Keys, func(value string) ([]byte, error) {
		_, err := image.ParseKeys([]byte(value))
		return []byte(value), err
	})
	const prefix = "fleet.upgrade."
	var schedule, zone string
	length, faults := time.Hour, len(r.errs)
	read(r, prefix+"environments", &u.Plan.Environments, environments)
	read(r, prefix+"image", &u.Plan.Digest, rollout.ParseDigest)
	read(r, prefix+"schedule", &schedule, text)
	read(r, prefix+"duration", &length, positiveDuration)
	read(r, prefix+"timeZone", &zone, text)
	read(r, prefix+"pause", &u.Plan.Pause, duration)
	read(r, prefix+"atOnce", &u.Plan.AtOnce, between(1, maxCount))
	var err error
	switch {
	case len(u.Plan.Environments) == 0 || len(r.errs) > faults:
	case u.Plan.Digest == "" || schedule == "":
		r.fail(prefix+"environments", errors.New("it turns automatic upgrades on, which also need "+prefix+"image and "+prefix+"schedule"))
	default:
		if u.Plan.Window, err = gate.ParsePeriod(schedule, length.String(), zone); err != nil {
			r.fail(prefix+"*", err)
		}
	}
}

func environments(value string) ([]string, error) {
	names, _ := list(value)
	for i, name := range names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return nil, fmt.Errorf("%q is not the name of an environment; write them in order, as in: dev, staging, prod", name)
		} else if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("%s is there twice", name)
		}
	}
	return names, nil
}
