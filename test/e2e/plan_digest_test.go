package e2e

import "testing"

func TestPlanDigestOutlastsRandomValues(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	s.deploy(chart("", showing("plain")), ownProject)
	s.enact(reviewAll)
	sha := s.push(chart("", showing("{{ randAlpha 24 }}")))
	digest := s.heldPlan()

	// The next process renders another value.
	s.restart()
	s.moorApp("approve", "--digest", digest)
	s.synced(sha)
	s.check(len(s.get("ConfigMap/a", "{.data.k}")) == 24, "the approved change was not made")
}
