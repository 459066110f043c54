package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func TestConsent(t *testing.T) {
	a, b, c := extra("ConfigMap", "a", ""), extra("ConfigMap", "b", ""), extra("ConfigMap", "c", "")
	reborn := extra("ConfigMap", "b", "")
	reborn.Live.UID = "another"
	request := func(scope string, begun bool, items ...*plan.Item) Request {
		return Request{Plan: pruning(items...), Pending: func(*plan.Step) bool { return true }, Key: []byte("key"), For: scope, Begun: begun}
	}
	hold, approved := Consent(nil, nil, request("1", false, a, b), time.Time{})
	if approved || strings.Join(hold.Steps, ", ") != "prune ConfigMap shop/a, prune ConfigMap shop/b" {
		t.Fatalf("with no approval: %t, %q", approved, hold.Steps)
	}
	approval := &moor.Approval{Digest: hold.Digest}
	for name, test := range map[string]struct {
		request        Request
		approved, kept bool
	}{
		"the same plan":                  {request("1", false, a, b), true, true},
		"the same, in another operation": {request("2", false, a, b), true, false},
		"what is left of it":             {request("1", true, b), true, true},
		"a smaller plan":                 {request("1", false, b), false, false},
		"a part, in another operation":   {request("2", true, b), false, false},
		"a step that has joined":         {request("1", true, b, c), false, false},
		"a later object of the name":     {request("1", true, reborn), false, false},
	} {
		if next, approved := Consent(hold, approval, test.request, time.Time{}); approved != test.approved || (next == hold) != test.kept {
			t.Errorf("%s: approved %t, record kept %t", name, approved, next == hold)
		}
	}
	if _, approved := Consent(hold, nil, request("1", true, b), time.Time{}); approved {
		t.Error("an approval that was withdrawn still counts")
	}
}

func TestNoPermitBeforeConsentOrWhileClosed(t *testing.T) {
	p := pruning(extras(1)...)
	decision := Check(p, Rules{Limits: limitsOf(t, anything), Approvals: []Objection{{Reason: "review"}}})
	if _, err := decision.Permit(p.Steps); err == nil {
		t.Error("a plan that needs approval got a permit")
	}
	if _, err := decision.Consented().Permit(p.Steps); err != nil {
		t.Error(err)
	}
	if _, err := Check(p, Rules{Limits: limitsOf(t, anything), Closed: "paused"}).Permit(p.Steps); err == nil {
		t.Error("a closed gate gave a permit")
	}
}

func TestOnlyFalseLiftsProtection(t *testing.T) {
	for value, protected := range map[string]bool{"true": true, "True": true, "": true, "no": true, "flase": true, "false": false, "False\n": false} {
		item := extra("ConfigMap", "a", "")
		item.Live.Marks[manifest.Protect] = value
		if denied := Check(pruning(item), Rules{Limits: limitsOf(t, anything)}).Denied; (len(denied) > 0) != protected {
			t.Errorf("%q: denials %v", value, denied)
		}
	}
}
