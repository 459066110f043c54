package gate

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/manifest"
)

func TestOnlyAnUnexplainedMoveBackIsObjectedTo(t *testing.T) {
	trace := &Trace{Object: manifest.Key{Kind: "ConfigMap", Name: "a"}}
	for name, c := range map[string]struct {
		Move
		want string
	}{
		"forward, or unknown":               {Move{Overtaken: true, Forgotten: true}, ""},
		"a force-push":                      {Move{Back: true}, ""},
		"an edit of the spec":               {Move{Back: true, Edited: true, Overtaken: true, Forgotten: true, Trace: trace}, ""},
		"a restored server":                 {Move{Back: true, Forgotten: true}, "stale mirror"},
		"a server that fails":               {Move{Back: true, Unasked: true}, "could not be asked"},
		"an old operation":                  {Move{Back: true, Overtaken: true}, "does not ask for"},
		"a status older than a destination": {Move{Back: true, Trace: trace}, "ConfigMap"},
	} {
		c.From, c.To = strings.Repeat("b", 40), strings.Repeat("a", 40)
		got := c.Objection()
		named := strings.Contains(got, c.From[:12]) && strings.Contains(got, c.To[:12])
		if named != (c.want != "") || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARetreatIsPermittedOnlyWithConsent(t *testing.T) {
	p := pruning(extras(1)...)
	d := Check(p, Rules{Limits: limitsOf(t, anything), Retreat: "it goes back"})
	if _, err := d.Permit(p.Steps); err == nil || !strings.Contains(err.Error(), "it goes back") {
		t.Errorf("without consent: %v", err)
	}
	if _, err := d.Consented().Permit(p.Steps); err != nil {
		t.Errorf("with consent: %v", err)
	}
}
