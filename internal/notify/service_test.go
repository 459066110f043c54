package notify

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/mailserver"
)

// sameRequest compares two, with bodies in JSON as their values. In want, a body is YAML and MSG stands for awkward.
func sameRequest(got, want string) bool {
	gotHead, gotBody, isJSON := strings.Cut(got, " {")
	wantHead, wantBody, _ := strings.Cut(want, " {")
	quoted, _ := json.Marshal(awkward)
	var a, b any
	return gotHead == wantHead && (!isJSON && wantBody == "" || json.Unmarshal([]byte("{"+gotBody), &a) == nil &&
		yaml.Unmarshal([]byte("{"+strings.ReplaceAll(wantBody, "MSG", string(quoted))), &b) == nil && cmp.Equal(a, b))
}

func (r *receiver) got(t *testing.T, want ...string) {
	t.Helper()
	if got := r.take(); len(got) != len(want) {
		t.Errorf("got %q\nwant %q", got, want)
	} else {
		for i := range got {
			if !sameRequest(got[i], want[i]) {
				t.Errorf("got  %s\nwant %s", got[i], want[i])
			}
		}
	}
}

// templateOf reads YAML in which MSG stands for the commit's message.
func templateOf(fields string) string {
	return "{message: '" + commitMessage + "', " + strings.ReplaceAll(fields, "MSG", commitMessage) + "}"
}

func TestPayloads(t *testing.T) {
	const bearer, card = "Bearer " + token, "{type: message, attachments: [{contentType: application/vnd.microsoft.card.adaptive, content: "
	const facts = `title: T, facts: '[{"name": "n", "value": "MSG"}]', potentialAction: '[{"@type": "OpenUri", "name": "o", "targets": [{"uri": "u"}]}]'`
	for name, test := range map[string]struct{ kind, options, fields, recipient, want string }{
		"slack": {"slack", "{apiURL: URL/api/, token: $token, icon: ':a:', disableUnfurl: true}", `slack: {username: u, attachments: '[{"text": "MSG"}]', blocks: '[{"a": "MSG"}]'}`, "x",
			"POST /api/chat.postMessage " + bearer + " {channel: x, text: MSG, username: u, icon_emoji: ':a:', unfurl_links: false, unfurl_media: false, attachments: [{text: MSG}], blocks: [{a: MSG}]}"},
		"teams": {"teams", "recipientUrls: {x: URL/t}", "teams: {" + facts + "}", "x",
			"POST /t - {'@type': MessageCard, '@context': 'https://schema.org/extensions', title: T, text: MSG, sections: [{facts: [{name: 'n', value: MSG}]}], potentialAction: [{'@type': OpenUri, name: o, targets: [{uri: u}]}]}"},
		"a whole card": {"teams", "recipientUrls: {x: URL/t}", `teams: {template: '{"text": "MSG"}'}`, "x", "POST /t - {text: MSG}"},
		"workflows": {"teams-workflows", "recipientUrls: {x: URL/w}", "teams-workflows: {" + facts + "}", "x", "POST /w - " + card + "{type: AdaptiveCard, version: '1.4', actions: [{type: Action.OpenUrl, title: o, url: u}], " +
			"body: [{type: TextBlock, text: T, wrap: true, size: Large, weight: Bolder}, {type: TextBlock, text: MSG, wrap: true}, {type: FactSet, facts: [{title: 'n', value: MSG}]}]}}]}"},
		"an adaptive card": {"teams-workflows", "recipientUrls: {x: URL/w}", `teams-workflows: {adaptiveCard: '{"a": "MSG"}'}`, "x", "POST /w - " + card + "{a: MSG}}]}"},
		"webhook": {"webhook", "{url: URL/h/, headers: [{name: Authorization, value: Bearer $token}], retryMax: 5}", `webhook: {s: {method: PUT, path: '/{{.recipient}}', body: '{"a": "MSG", "b": {{toJson .app.metadata.labels}}}'}}`,
			"/@example.com?x", "PUT /h/@example.com%3Fx " + bearer + " {a: MSG, b: {tier: front}}"},
		"a form": {"webhook", "{url: URL/, basicAuth: {username: a, password: 1}, headers: [{name: Content-Type, value: application/x-www-form-urlencoded}]}", "webhook: {s: {method: POST, body: 'a=MSG'}}", "",
			"POST / Basic YTox a=say+%22hi%22%0ABcc%3A+x%40example.com+%5Cn+%3Cb%3E%26a%3D1"},
		"a bare webhook": {"webhook", "url: URL/", "webhook: {other: {method: POST}}", "", "GET / - " + awkward},
		"pagerduty": {"pagerdutyv2", "{apiURL: URL/, serviceKeys: {x: $token}}", "pagerdutyv2: {summary: S, severity: critical, source: s, dedupKey: 12}", "x",
			"POST /v2/enqueue - {routing_key: " + token + ", event_action: trigger, client: Moor, dedup_key: '12', payload: {summary: S, severity: critical, source: s}}"},
		"an incident": {"pagerduty", "{apiURL: URL/, token: $token, from: a@example.com, serviceID: unused}", "pagerduty: {title: T, urgency: high, priorityId: P1}", "x",
			"POST /incidents Token token=" + token + " {incident: {type: incident, title: T, urgency: high, service: {id: x, type: service_reference}, " +
				"priority: {id: P1, type: priority_reference}, body: {type: incident_body, details: MSG}}}"},
		"mattermost": {"mattermost", "{apiURL: URL/, token: $token}", `mattermost: {attachments: '[{"a": "MSG"}]'}`, "x", "POST /api/v4/posts " + bearer + " {channel_id: x, message: MSG, props: {attachments: [{a: MSG}]}}"},
		"google chat": {"googlechat", "webhooks: {x: 'URL/g?key=k'}", "googlechat: {threadKey: 'a&b', cardsV2: '- title: MSG'}", "x",
			"POST /g?key=k&messageReplyOption=REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD&threadKey=a%26b - {cardsV2: [{cardId: '0', card: {title: MSG}}]}"},
		"telegram": {"telegram", "{apiURL: URL/, token: $token}", "", "-100|7", "POST /bot" + token + "/sendMessage - {chat_id: -100, message_thread_id: 7, text: MSG, parse_mode: Markdown}"},
		"opsgenie": {"opsgenie", "{apiUrl: URL/, apiKeys: {x: $token}}", "opsgenie: {priority: P1, tags: ['{{.recipient}}'], details: {a: 'MSG'}}", "x", "POST /v2/alerts GenieKey " + token +
			` {message: 'say "hi" Bcc: x@example.com \n <b>&a=1', description: MSG, priority: P1, tags: [x], details: {a: MSG}, responders: [{type: team, id: x}], source: Moor}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := receive(t, keys{"POST /api/chat.postMessage": `{"ok": true}`, "POST /t": "1"})
			c := parse(keys{"service." + test.kind + ".s": strings.ReplaceAll(test.options, "URL/", r.url+"/"), "template.m": templateOf(test.fields)})
			if err := send(t, c, subject(t), "s:"+test.recipient, "m"); err != nil || c.Problems != nil {
				t.Fatal(err, c.Problems)
			}
			r.got(t, test.want)
		})
	}
}

func TestAWebhookNeedsNoTemplate(t *testing.T) {
	r := receive(t, nil)
	c := parse(keys{"service.webhook.build": "url: " + r.url + "/job?token=$token", "trigger.t": "[{when: 'true'}]"})
	if err := send(t, c, subject(t), "build"); err != nil || c.Problems != nil {
		t.Fatal(err, c.Problems)
	}
	r.got(t, "GET /job?token="+token+" -")
}

func TestSlackThreads(t *testing.T) {
	r := receive(t, keys{"POST /chat.postMessage": `{"ok": true, "channel": "C1", "ts": "1.5"}`, "POST /chat.update": `{"ok": true}`})
	c := parse(keys{
		"service.slack": "{token: t, apiURL: " + r.url + "}", "template.m": "{message: m, slack: {groupingKey: '{{.app.status.sync.revision}}'}}",
		"template.loud": "slack: {notifyBroadcast: true, deliveryPolicy: PostAndUpdate}", "template.quiet": "{message: q, slack: {deliveryPolicy: Update}}",
	})
	for _, step := range [][]string{{"slack:a", "m", "quiet"}, {"slack:b", "m"}, {"slack:a", "m"}, {"slack:a", "m", "loud"}, {"slack:a", "m", "quiet"}} {
		if err := send(t, c, subject(t), step[0], step[1:]...); err != nil {
			t.Fatal(err)
		}
	}
	const post, update = "POST /chat.postMessage Bearer t {", "POST /chat.update Bearer t {channel: C1, ts: '1.5', as_user: true, "
	r.got(t, post+"channel: a, text: q}", post+"channel: b, text: m}", post+"channel: a, text: m, thread_ts: '1.5'}",
		update+"text: m}", post+"channel: a, text: m, thread_ts: '1.5', reply_broadcast: true}", update+"text: q}")
}

func TestGitHub(t *testing.T) {
	const repo = "/api/v3/repos/acme/shop/"
	r := receive(t, keys{
		"POST /api/v3/app/installations/12345678901/access_tokens": `{"token": "T", "expires_at": "2999-01-01T00:00:00Z"}`,
		"GET " + repo + "deployments":                              "[]", "POST " + repo + "deployments": `{"id": 5}`,
		"GET " + repo + "commits/abc/pulls": `[{"number": 1}, {"number": 2}]`, "GET " + repo + "issues/1/comments": "[]",
		"GET " + repo + "issues/2/comments": `[{"id": 8, "body": "x"}, {"id": 9, "body": "<!-- argocd-notifications tag -->"}]`,
	})
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	c := parse(keys{
		"service.github": "{appID: 1, installationID: 12345678901, privateKey: $key, enterpriseBaseURL: " + r.url + "}",
		"template.m": `{message: done, github: {status: {state: success, label: l, targetURL: u}, deployment: {state: success, environment: e, requiredContexts: [], autoMerge: false},
checkRun: {name: c, conclusion: success, details_url: u, output: {title: t, summary: s}}, pullRequestComment: {content: c, commentTag: tag}, repositoryDispatch: {event_type: e, client_payload: '{"a": "` + commitMessage + `"}'}}}`,
	}, "key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	if err := send(t, c, subject(t), "github", "m"); err != nil {
		t.Fatal(err, c.Problems)
	}
	r.requests = r.requests[1:]
	const comment = ` Bearer T {body: "c\n<!-- argocd-notifications tag -->"}`
	r.got(t, "POST "+repo+"statuses/abc Bearer T {state: success, context: l, target_url: u, description: done}",
		"GET "+repo+"deployments?environment=e&ref=abc Bearer T",
		"POST "+repo+"deployments Bearer T {ref: abc, environment: e, required_contexts: [], auto_merge: false, transient_environment: false}",
		"POST "+repo+"deployments/5/statuses Bearer T {state: success, environment: e, description: done}",
		"POST "+repo+"check-runs Bearer T {head_sha: abc, external_id: argocd-notifications, name: c, conclusion: success, details_url: u, output: {title: t, summary: s}}",
		"GET "+repo+"commits/abc/pulls Bearer T", "GET "+repo+"issues/1/comments?per_page=100&page=1 Bearer T", "POST "+repo+"issues/1/comments"+comment,
		"GET "+repo+"issues/2/comments?per_page=100&page=1 Bearer T", "PATCH "+repo+"issues/comments/9"+comment,
		"POST "+repo+"dispatches Bearer T {event_type: e, client_payload: {a: MSG}}")

	if err := send(t, c, subject(t, "spec: {source: {repoURL: 'https://example.com/a/..'}}"), "github", "app-deployed"); !final(err) {
		t.Errorf("a path for a repository gives %v", err)
	}
	if err := send(t, c, subject(t), "github", "app-sync-running"); err != nil {
		t.Error(err)
	}
	r.got(t, "POST "+repo+"statuses/abc Bearer T {state: pending, context: moor/shop, description: 'shop is syncing to abc. https://moor.example.com/applications/argocd/shop'}")

	unrendered := subject(t, "status: {operationState: {operation: {sync: {revision: def}}, syncResult: {revision: ''}}}")
	if err := send(t, c, unrendered, "github", "app-sync-failed"); err != nil {
		t.Error(err)
	}
	if got := r.take(); len(got) != 1 || !strings.HasPrefix(got[0], "POST "+repo+"statuses/def ") {
		t.Errorf("a commit that cannot be rendered gets %q", got)
	}
}

func TestMail(t *testing.T) {
	server := mailserver.Start(t)
	options := fmt.Sprintf("host: 127.0.0.1\nport: %d\nusername: %s\nfrom: Moor <moor@example.com>\npassword: ", server.Port, mailserver.User)
	c := parse(keys{
		"service.email": options + "$password\nhtml: true", "service.email.wrong": options + "$token",
		"template.m": templateOf("email: {subject: 'é MSG', body: '<p>MSG</p>'}"),
	}, "password", mailserver.Password)
	if err := send(t, c, subject(t), "email:a@example.com, B <b@example.com>", "m"); err != nil {
		t.Fatal(err)
	}
	for _, to := range []string{"wrong:a@example.com", "email:" + mailserver.Unknown, "email:a@example.com\r\nBcc: c@example.com", "email"} {
		if err := send(t, c, subject(t), to, "m"); !final(err) {
			t.Errorf("%q gives %v", to, err)
		}
	}
	if err := c.Send(t.Context(), Destination{"email", "a@example.com"}, Notice{Subject: "Restored", Text: "a < b"}.Message()); err != nil {
		t.Fatal(err)
	}
	letters := server.Letters()
	if len(letters) != 2 || letters[0].Header.Get("Bcc") != "" || !strings.HasPrefix(letters[0].Header.Get("Content-Type"), "text/html") {
		t.Fatalf("%+v", letters)
	}
	letters[0].Header, letters[1].Header = nil, nil
	if diff := cmp.Diff([]mailserver.Letter{
		{To: []string{"a@example.com", "b@example.com"}, Subject: `é say "hi" Bcc: x@example.com \n <b>&a=1`, Body: "<p>say &#34;hi&#34;\nBcc: x@example.com \\n &lt;b&gt;&amp;a=1</p>"},
		{To: []string{"a@example.com"}, Subject: "Restored", Body: "Restored\na < b"},
	}, letters); diff != "" {
		t.Error(diff)
	}
}

func TestFailures(t *testing.T) {
	elsewhere := receive(t, nil)
	r := receive(t, keys{
		"POST /busy": "503 later", "POST /limited": "429 later", "POST /hook/written-s3cret": "404 no /hook/written-s3cret for " + token, "POST /soft": "it failed",
		"POST /away": "307 " + elsewhere.url, "POST /get": "302 /ok", "POST /moved": "308 /ok",
		"POST /chat.postMessage": `{"error": "channel_not_found"}`, "POST /bot" + token + "/sendMessage": "400 can't parse entities",
	})
	c := parse(keys{
		"service.teams": strings.ReplaceAll("recipientUrls: {busy: U/busy, limited: U/limited, echo: U/hook/written-s3cret, soft: U/soft, away: U/away, get: U/get, moved: U/moved}", "U/", r.url+"/"),
		"service.slack": "{token: $token, apiURL: " + r.url + "}", "service.telegram": "{token: $token, apiURL: " + r.url + "}",
		"service.webhook.echo": "url: " + r.url + "/hook/written-s3cret", "template.leak": `message: '{{fail .secrets.token}}'`,
	})
	for to, want := range map[string]string{
		"teams:busy": "again: HTTP 503: later", "teams:limited": "again: HTTP 429", "teams:soft": "again: answered: it failed", "teams:moved": "",
		"teams:echo": "final: HTTP 404: no /hook/(hidden) for (hidden)", "echo": "final: HTTP 404", "teams:away": "final: is not followed", "teams:get": "final: is not followed",
		"teams:" + elsewhere.url: "final: recipientUrls has no entry", "slack:x": "final: channel_not_found", "telegram:x": "final: HTTP 400", "none": `final: there is no service "none"`,
	} {
		err := send(t, c, subject(t), to, "app-created")
		if kind, cause, _ := strings.Cut(want, ": "); (err == nil) != (want == "") ||
			err != nil && (!strings.Contains(err.Error(), cause) || final(err) != (kind == "final") || strings.Contains(err.Error(), "s3cret")) {
			t.Errorf("%s: %v", to, err)
		}
	}
	if err := send(t, c, subject(t), "echo", "leak"); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a template that fails with a secret gives %v", err)
	}
	if all := strings.Join(r.take(), "\n"); strings.Count(all, "sendMessage") != 2 || strings.Count(all, "Markdown") != 1 {
		t.Errorf("text that is not Markdown was not sent again as it is:\n%s", all)
	}
	elsewhere.got(t)
}

// TestArgoCDsCatalog needs ARGOCD_CHECKOUT to name a copy of Argo CD's source.
func TestArgoCDsCatalog(t *testing.T) {
	checkout := os.Getenv("ARGOCD_CHECKOUT")
	if checkout == "" {
		t.Skip("ARGOCD_CHECKOUT is not set")
	}
	var catalog struct{ Data keys }
	data, err := os.ReadFile(filepath.Join(checkout, "notifications_catalog", "install.yaml"))
	if err != nil || yaml.Unmarshal(data, &catalog) != nil {
		t.Fatal("the catalog cannot be read:", err)
	}
	r, mail := receive(t, keys{"POST /chat.postMessage": `{"ok": true}`}), mailserver.Start(t)
	catalog.Data["service.slack"] = "{token: t, apiURL: " + r.url + "}"
	catalog.Data["service.teams"] = "recipientUrls: {x: " + r.url + "}"
	catalog.Data["service.teams-workflows"] = catalog.Data["service.teams"]
	catalog.Data["service.email"] = fmt.Sprintf("{host: 127.0.0.1, port: %d, username: %s, password: %s}", mail.Port, mailserver.User, mailserver.Password)
	c := parse(catalog.Data)
	if c.Problems != nil {
		t.Fatal(c.Problems)
	}
	states := keys{
		"on-created": "", "on-deployed": "", "on-sync-succeeded": "", "on-deleted": "metadata: {deletionTimestamp: '2026-01-01T12:00:00Z'}",
		"on-health-degraded": "status: {health: {status: Degraded}}", "on-sync-status-unknown": "status: {sync: {status: Unknown}}",
		"on-sync-failed": "status: {operationState: {phase: Failed}}", "on-sync-running": "status: {operationState: {phase: Running}}",
	}
	quoted, _ := json.Marshal(awkward)
	for key := range catalog.Data {
		trigger, isTrigger := strings.CutPrefix(key, "trigger.")
		if !isTrigger {
			continue
		}
		for _, sources := range []string{"", "spec: {source: null, sources: [{repoURL: a}, {repoURL: b}]}"} {
			s := subject(t, states[trigger], sources)
			s.App.Status.Conditions = []argo.ApplicationCondition{{Type: "SyncError", Message: awkward}}
			findings, _ := c.Evaluate(t.Context(), s, []Subscription{{Trigger: trigger}})
			if len(findings) != 1 || !findings[0].Holds || findings[0].Remark != "" {
				t.Fatalf("%s: %+v", trigger, findings)
			}
			for _, to := range []string{"slack:x", "teams:x", "teams-workflows:x", "email:a@example.com"} {
				if err := send(t, c, s, to, findings[0].Templates...); err != nil {
					t.Errorf("%s to %s: %v", trigger, to, err)
				}
			}
			slack := r.take()[0]
			if listsConditions := trigger != "on-created" && trigger != "on-deleted"; listsConditions && !strings.Contains(slack, string(quoted)) {
				t.Errorf("%s: the condition's message is not in %s", trigger, slack)
			}
		}
	}
	if got := len(mail.Letters()); got != 2*len(states) {
		t.Errorf("%d mails arrived", got)
	}
}
