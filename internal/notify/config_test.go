package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/api/argo"
)

const hook = "url: http://127.0.0.1:1"

func TestABadKeyStopsOnlyWhatUsesIt(t *testing.T) {
	if problems := parse(nil).Problems; problems != nil {
		t.Fatalf("the built-in keys have problems: %v", problems)
	}
	c := parse(keys{
		"service.webhook.good": hook, "service.awssqs": "queue: $gone", "service.webhook.nowhere": "url: $token", "service.slack": "token: [a]",
		"service.teams": "recipientUrls: {a: $token, b: $gone}", "service.webhook.a.b": hook, "service.email": "host: a\n port: 1", "service.webhook.teams": hook,
		"trigger.on-created": "[{when: 'a ==', send: [x]}]", "trigger.lost": "[{when: 'true', send: [gone]}]", "trigger.flat": "when: 'true'",
		"template.half": "{message: fine, slack: {blocks: '{{ env \"HOME\" }}'}}", "template.list": "[a]",
		"subscriptions":   "[{recipients: [good, gone, awssqs], triggers: [on-deployed, on-moor-restored, typo]}, {selector: 'a b'}]",
		"defaultTriggers": "a: b", "config.yaml": "",
	})
	want := []string{
		"config.yaml: the key is not one", "defaultTriggers: it must be a list", `service.awssqs: the type "awssqs" is not supported`,
		"service.email: it is not valid: yaml: line 2", "service.slack: the option Token has the wrong type", "service.teams: argocd-notifications-secret has no key gone",
		"service.webhook.a.b: the key must be", "service.webhook.nowhere: the option url must be", "service.webhook.teams: service.teams has the name teams already",
		"subscriptions: [1].selector:", `subscriptions: there is no trigger "typo"`, `subscriptions: there is no service "gone"`,
		`template.half: slack.blocks: line 1: function "env" not defined`, "template.list: it must be a map",
		"trigger.flat: it must be a list", `trigger.lost: there is no template "gone"`, "trigger.on-created: [0].when: unexpected token",
	}
	for i, problem := range c.Problems {
		if i >= len(want) || !strings.HasPrefix(strings.ToLower(problem.String()), strings.ToLower(want[i])) || strings.Contains(problem.Reason, token) {
			t.Errorf("problem %d is %s", i, problem)
		}
	}
	if len(c.Problems) != len(want) || !cmp.Equal(c.Services(), []string{"good", "teams"}) || slices.Contains(c.Triggers(), "on-created") {
		t.Errorf("%d problems, services %v, triggers %v", len(c.Problems), c.Services(), c.Triggers())
	}
	if m, err := c.Compose(t.Context(), subject(t), Finding{Subscription: Subscription{To: Destination{Service: "good"}}, Templates: []string{"half"}}); err != nil || m.Text.String() != "fine" {
		t.Errorf("a fault in another service's section gives %q, %v", m.Text, err)
	}
	if got := c.Audience(Notice{Trigger: "on-moor-restored"}); len(got) != 3 || c.Audience(Notice{Trigger: "on-moor-other"}) != nil {
		t.Errorf("the audience is %v", got)
	}
}

func TestSubscriptions(t *testing.T) {
	c := parse(keys{
		"service.webhook.a": hook, "service.webhook.b": hook, "service.awssqs": "",
		"defaultTriggers": "[on-deleted]", "defaultTriggers.b": "[on-created]",
		"subscriptions": "[{recipients: ['a:back'], selector: tier=back}, {recipients: ['a:ops'], triggers: [on-deployed, on-moor-restored], selector: ops}]",
	})
	const n = "notifications.argoproj.io/"
	for name, test := range map[string]struct {
		labels, app, project keys
		want                 string
	}{
		"none":         {},
		"by selector":  {labels: keys{"tier": "back", "ops": ""}, want: "on-deleted a:back, on-deployed a:ops"},
		"recipients":   {app: keys{n + "subscribe.on-created.a": "x; y;;x"}, want: "on-created a:x, on-created a:y"},
		"no recipient": {app: keys{n + "subscribe.on-created.a": ""}, want: "on-created a"},
		"no trigger":   {app: keys{n + "subscribe.a": "x", n + "subscribe.b": "x"}, want: "on-created b:x, on-deleted a:x"},
		"a list": {app: keys{n + "subscriptions": "[{trigger: [on-created, on-deployed], destinations: [{service: a, recipients: [x]}]}, {destinations: [{service: a, recipients: [z]}]}]"},
			want: "on-created a:x, on-deleted a:z, on-deployed a:x"},
		"a project":    {app: keys{n + "subscribe.a": "x"}, project: keys{n + "subscribe.a": "x;p"}, want: "on-deleted a:p, on-deleted a:x"},
		"the old form": {project: keys{legacySuffix: "a:x, b", "on-deployed." + legacySuffix: "a:z"}, want: "on-created b, on-deleted a:x, on-deployed a:z"},
		"faults": {app: keys{n + "subscribe.typo.a": "x", n + "subscribe.c": "x", n + "subscriptions": "a: b", n + "subscribe.a": "x;" + strings.Repeat("y", 600)}, project: keys{n + "subscribe.awssqs": ""},
			want: `on-deleted a:x; project p: annotation subscribe.awssqs: service.awssqs: the type; annotation subscribe.a: an app can have 200; ` +
				`annotation subscribe.c: there is no service "c"; annotation subscribe.typo.a: there is no trigger "typo"; annotation subscriptions: it must be a list`},
	} {
		app, project := &argo.Application{}, &argo.AppProject{}
		app.Labels, app.Annotations, project.Name, project.Annotations = test.labels, test.app, "p", test.project
		list, problems := c.Subscriptions(app, project)
		var names []string
		for _, s := range list {
			names = append(names, s.Trigger+" "+s.To.String())
		}
		want := strings.Split(test.want, "; ")
		if strings.Join(names, ", ") != want[0] || !slices.EqualFunc(problems, want[1:], func(got, want string) bool { return strings.HasPrefix(strings.ReplaceAll(got, n, ""), want) }) {
			t.Errorf("%s: %q, %q", name, names, problems)
		}
	}
}

func TestConditions(t *testing.T) {
	for _, test := range []struct{ when, oncePer, want string }{
		// The hashes are those of: printf %s WHEN | openssl sha1 -binary | basenc --base64url
		{"true", "", "holds t:[0].X_5TO4MPCKAyY0ipFgr6_IraRNs:a:x"},
		{"true", "app.status.sync.revision", "holds abc:t:[0].X_5TO4MPCKAyY0ipFgr6_IraRNs:a:x"},
		{"true", "app.status.none?.revision", "holds <nil>:t:[0]."},
		{"false", "app.status.sync.revision", "no t:[0].fLbvuYullyqbUJDcLlF_4U0SywQ:a:x"},
		{"time.Now().Sub(time.Parse(app.status.operationState.startedAt)).Hours() >= 2", "", "holds"},
		{"time.Parse(app.status.operationState.startedAt).Add(1 * time.Minute).Before(time.Now())", "", "holds"},
		{"repo.GetCommitMetadata(app.status.sync.revision).Author == 'Ada' && sync.GetInfoItem(app, 'ticket') == strings.ToUpper('t-1')", "", "holds"},
		{"any(app.status.operationState.operation.info, .name == 'ticket') && len(uniq(map(1..4, # % 2))) == 2", "", "holds"},
		{"app.none.deeper == 1", "", "no t:"},
		{"len(uniq(1..900000)) > 0", "", "no t:"},
		{"len(repeat('x', 999999) + repeat('x', 999999)) > 0", "", "no t:"},
		{"repo.GetCommitMetadata('lost').Author == ''", "", "problem trigger.t: [0].when: the server is away"},
	} {
		c := parse(keys{"trigger.t": fmt.Sprintf("[{when: %q, oncePer: %q, send: [app-created]}]", test.when, test.oncePer)})
		findings, problems := c.Evaluate(t.Context(), subject(t), []Subscription{{"t", Destination{"a", "x"}}})
		got := "problem " + strings.Join(problems, "")
		if len(findings) == 1 {
			got = map[bool]string{true: "holds ", false: "no "}[findings[0].Holds] + findings[0].Key + " " + findings[0].Remark
		}
		if !strings.HasPrefix(got, test.want) || c.Timed != strings.Contains(test.when, "Now") {
			t.Errorf("%s: %s", test.when, got)
		}
	}
}

func TestRunawaysAreStopped(t *testing.T) {
	c := parse(keys{
		"service.webhook.a": hook, "trigger.t": "[{when: 'let l = 1..9999; all(l, all(l, all(l, # > 0)))', send: [loop]}]",
		"template.loop":  "message: '{{range 999999}}{{range 999999}}{{end}}{{end}}'",
		"template.large": `message: '{{repeat 999999999 "x"}}'`,
		"template.grown": `message: '{{$x := repeat 99999 "x"}}{{call .strings.ReplaceAll $x "x" $x}}'`,
	})
	soon := func() context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}
	if findings, problems := c.Evaluate(soon(), subject(t), []Subscription{{Trigger: "t"}}); findings != nil || len(problems) != 1 {
		t.Errorf("an endless condition gives %v, %v", findings, problems)
	}
	for _, name := range []string{"loop", "large", "grown"} {
		if _, err := c.Compose(soon(), subject(t), Finding{Subscription: Subscription{To: Destination{Service: "a"}}, Templates: []string{name}}); !final(err) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestTemplates(t *testing.T) {
	several := "{spec: {sources: [{chart: c, repoURL: charts}, {repoURL: x/one}, {repoURL: x/two}]}, status: {sync: {revisions: ['1', abc, def]}}}"
	unrendered := "{spec: {source: {targetRevision: main}}, status: {sync: {revision: ''}, operationState: {operation: {sync: {revision: def}}, syncResult: {revision: ''}}}}"
	for _, test := range []struct{ message, change, want string }{
		{"{{.serviceType}} {{.recipient}} {{.context.region}} {{.context.argocdUrl}} {{.app.kind}}", "", "a x east https://moor.example.com Application"},
		{`{{.secrets.token | trim}} {{.app.spec.source.repoURL}}`, "", "(hidden) https://example.com/acme/shop.git"},
		{`{{(call .time.Parse .app.status.operationState.startedAt).Format .time.Kitchen}} {{(call .time.Now).Year}}`, "", "10:00AM 2026"},
		{`{{call .repo.QueryEscape (call .repo.FullNameByRepoURL .app.spec.source.repoURL)}} {{call .sync.GetInfoItem .app "ticket"}}`, "", "acme%2Fshop T-1"},
		{`{{(call .repo.GetAppDetails).Type}} {{(call .repo.GetAppDetails).Helm.GetParameterValueByName "tag"}}`, "", "Helm v2"},
		{`{{(call .repo.GetCommitMetadata "def").Tags}} {{(call .repo.GetCommitMetadata "other").Tags}}`, several, "[two] [one]"},
		{`{{.app.status.sync.revision | trunc 4}} {{.app.status.operationState.syncResult.revision}}`, unrendered, "main def"},
		{`{{.app.status.sync.revisions}}`, "{spec: {sources: [{targetRevision: v1}, {}]}, status: {sync: {revision: ''}}}", "[v1 HEAD]"},
		{`{{call .repo.GetCommitMetadata "lost"}}`, "", "again: the server is away"},
		{`{{(call .repo.GetAppDetails).Helm.GetParameterValueByName "none"}}`, "", "final: do not read the chart's values"},
		{`{{toJson .app | contains "hunter2"}}`, "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}\n" +
			"operation: {sync: {manifests: [hunter2]}}\nstatus: {operationState: {operation: {sync: {manifests: [hunter2]}}}}", "false"},
		{`{{expandenv "$HOME"}}`, "", `final: function "expandenv" not defined`},
		{`{{getHostByName "localhost"}}`, "", `final: function "getHostByName" not defined`},
	} {
		c := parse(keys{"service.webhook.a": hook, "context": "{region: east, argocdUrl: }", "template.m": fmt.Sprintf("message: %q", test.message)})
		fields, err := c.Preview(t.Context(), subject(t, test.change), Finding{Subscription: Subscription{To: Destination{"a", "x"}}, Templates: []string{"m"}})
		if kind, cause, _ := strings.Cut(test.want, ": "); err == nil && fields["message"] != test.want ||
			err != nil && (cause == "" || !strings.Contains(err.Error(), cause) || final(err) != (kind == "final")) {
			t.Errorf("%s\ngot %q, %v", test.message, fields, err)
		}
	}
}

func TestBuiltInTriggers(t *testing.T) {
	const link, deleting = "\nhttps://moor.example.com/applications/argocd/shop", "metadata: {deletionTimestamp: '2026-01-01T12:00:00Z'}\n"
	c := parse(keys{"service.webhook.a": hook})
	var all []Subscription
	for _, name := range c.Triggers() {
		all = append(all, Subscription{name, Destination{Service: "a"}})
	}
	for change, want := range map[string][]string{
		"": {"shop is healthy after its sync to abc." + link, "shop has synced to abc." + link},
		"status: {operationState: null, sync: {status: ''}, health: {status: ''}}":                                                                         nil,
		"status: {operationState: {operation: {sync: {dryRun: true}}}}":                                                                                    nil,
		"status: {operationState: {phase: Running, syncResult: {revisions: [a, b]}}}":                                                                      {"shop is syncing to a, b." + link},
		"status: {operationState: {phase: Error, message: bad, syncResult: null}}":                                                                         {"shop failed to sync.\nbad" + link},
		"status: {operationState: {phase: Running, message: 'waiting for approval: x'}}":                                                                   {"shop waits for approval.\nwaiting for approval: x" + link, "shop is syncing to abc." + link},
		"status: {operationState: null, sync: {status: Unknown}, conditions: [{type: AnError, message: x}]}":                                               {"shop cannot be compared with its source.\nAnError: x" + link},
		"status: {operationState: null, health: {status: Degraded}, resources: [{kind: A}, {kind: Pod, name: p, health: {status: Degraded, message: x}}]}": {"shop is degraded.\nPod p: x" + link},
		deleting + "status: {operationState: null, sync: {status: Unknown}, conditions: [{type: DeletionError, message: 'waiting for approval: y'}]}":      {"shop waits for approval.\nwaiting for approval: y" + link, "shop is being deleted."},
	} {
		s := subject(t, change)
		findings, problems := c.Evaluate(t.Context(), s, all)
		var got []string
		for _, f := range findings {
			if f.Remark != "" {
				t.Errorf("%s: %s: %s", change, f.Trigger, f.Remark)
			}
			if f.Holds && f.Trigger != "on-created" {
				m, err := c.Compose(t.Context(), s, f)
				if got = append(got, m.Text.String()); err != nil {
					t.Error(err)
				}
			}
		}
		if !cmp.Equal(got, want) || problems != nil {
			t.Errorf("%s: %q, %v", change, got, problems)
		}
	}
}
