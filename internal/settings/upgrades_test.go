package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAutomaticUpgrades(t *testing.T) {
	if plan := Defaults().Upgrades.Plan; len(plan.Environments) > 0 {
		t.Errorf("they are on by default: %+v", plan)
	}
	digest := "sha256:" + strings.Repeat("0", 64)
	good := data{
		"fleet.upgrade.environments": "dev, prod\n", "fleet.upgrade.image": "example.com/moor@" + digest,
		"fleet.upgrade.schedule": "0 2 * * *", "fleet.upgrade.duration": "2h", "fleet.upgrade.timeZone": "Asia/Tokyo", "fleet.upgrade.pause": "1d",
	}
	plan := mustParse(t, nil, good).Upgrades.Plan
	open, closes := plan.Window.At(time.Date(2026, 3, 1, 18, 0, 0, 0, time.UTC))
	if !slices.Equal(plan.Environments, []string{"dev", "prod"}) || plan.Digest != digest || plan.Pause != 24*time.Hour || !open || closes.UTC().Hour() != 19 {
		t.Errorf("the plan is %+v; open %t until %s", plan, open, closes)
	}
	for _, c := range []struct{ key, value, want string }{
		{"fleet.upgrade.image", "", "also need fleet.upgrade.image"},
		{"fleet.upgrade.image", "example.com/moor:v1", "fleet.upgrade.image: an image must be named by its digest"},
		{"fleet.upgrade.schedule", "nightly", `schedule "nightly"`},
		{"fleet.upgrade.timeZone", "Mars", `timeZone "Mars"`},
		{"fleet.upgrade.environments", "[dev, prod]", `"[dev" is not the name`},
		{"fleet.upgrade.environments", "dev prod dev", "dev is there twice"},
		{"fleet.upgrade.atOnce", "0", "fleet.upgrade.atOnce"},
		{UpgradeKeysKey, "not a key", UpgradeKeysKey},
	} {
		bad := maps.Clone(good)
		bad[c.key] = c.value
		if _, err := Parse(nil, nil, bad); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %q gives %v", c.key, c.value, err)
		}
	}
}
