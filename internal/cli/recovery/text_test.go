package recovery

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/rpc"
)

const damage = `{
  "held": true, "othersHeld": 1, "warnings": ["No witness"],
  "restore": {"cause": "AnchorRewound", "detail": "the anchor is behind", "at": "2027-03-01T09:00:00Z", "lostFrom": "2027-03-01T03:00:00Z", "lostUntil": "2027-03-01T08:50:00Z"},
  "items": [
    {"kind": "Application", "namespace": "argocd", "name": "blog", "state": "Matched", "voided": ["operation"]},
    {"kind": "Application", "namespace": "argocd", "name": "old", "state": "CameBack", "acceptedBy": "ada\u001b[2J", "releasedAt": "2027-03-01T09:05:00Z"},
    {"kind": "Application", "namespace": "argocd", "name": "shop", "state": "Rewound", "why": "its spec differs", "held": true, "next": "Edit it.",
     "before": {"sources": ["shop.git at v2"], "synced": ["b2"]}, "after": {"sources": ["shop.git at v1"]},
     "effect": {"summary": "It syncs.", "unknown": "Git is away"}},
    {"kind": "ApplicationSet", "namespace": "argocd", "name": "teams", "state": "Rewound", "held": true,
     "effect": {"summary": "The set deletes red.", "deletions": [{"kind": "Secret", "namespace": "red", "name": "key", "with": "argocd/red"}]}}
  ]
}`

func TestText(t *testing.T) {
	var r rpc.Recovery
	if err := json.Unmarshal([]byte(damage), &r); err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	if err := printReport(&report, &r); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(`Moor found a restore of etcd at 2027-03-01T09:00:00Z: the anchor is behind.
What was written from about 2027-03-01T03:00:00Z to 2027-03-01T08:50:00Z is gone.

Rewound:
  app argocd/shop: held
    why:       its spec differs
    before:    shop.git at v2, last synced to b2
    restored:  shop.git at v1
    on accept: It syncs.
    not known: Git is away
    instead:   Edit it.
  set argocd/teams: held
    on accept: The set deletes red.
    DELETES:   Secret red/key (with app argocd/red)

Came back:
  app argocd/old: accepted by ada [2J at 2027-03-01T09:05:00Z

Unchanged:
  app argocd/blog: resumed by itself
    voided:    operation

2 held. To release them as they are now, run 'moor recover accept' with their names, or with --all.
1 held and not listed here.
Warning: No witness.
`, report.String()); diff != "" {
		t.Errorf("the report (-want +got):\n%s", diff)
	}

	var question page
	question.consequences(r.Items[2:])
	if diff := cmp.Diff(`To accept, as they are now:
  app argocd/shop (Rewound): It syncs.
  set argocd/teams (Rewound): The set deletes red.

This DELETES:
  perhaps more, for app argocd/shop: Git is away
  Secret red/key (with app argocd/red), for set argocd/teams

`, question.String()); diff != "" {
		t.Errorf("the consequences (-want +got):\n%s", diff)
	}
}
