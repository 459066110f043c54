package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/mailserver"
)

const (
	notifications = "argocd-notifications-cm"
	subscribe     = "notifications.argoproj.io/subscribe."
	notified      = "notified.notifications.argoproj.io"
)

// inbox stands for Slack and for a webhook. It keeps the text of each message that it takes.
type inbox struct {
	s   *story
	url string
	// down makes it refuse, with the request's login in its answer, and stuck makes it never answer.
	down, stuck atomic.Bool
	calls       atomic.Int32

	mu    sync.Mutex
	texts []string
}

func (s *story) inbox() *inbox {
	i := &inbox{s: s}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		body, _ := io.ReadAll(r.Body)
		switch i.calls.Add(1); {
		case i.stuck.Load():
			select {
			case <-r.Context().Done():
			case <-s.Context().Done():
			}
		case i.down.Load():
			http.Error(w, "down for "+r.Header.Get("Authorization"), http.StatusServiceUnavailable)
		case json.Unmarshal(body, &message) != nil:
			s.Errorf("a message is not JSON: %s", body)
		default:
			i.mu.Lock()
			defer i.mu.Unlock()
			i.texts = append(i.texts, message.Text)
			_, _ = io.WriteString(w, `{"ok": true}`)
		}
	}))
	s.Cleanup(server.Close)
	i.url = server.URL
	return i
}

// gets waits for as many messages as are wanted, and checks that they are all so far, in order, by how they start.
func (i *inbox) gets(want ...string) {
	i.s.Helper()
	var got []string
	i.s.poll(func() bool {
		i.mu.Lock()
		defer i.mu.Unlock()
		got = slices.Clone(i.texts)
		return len(got) >= len(want)
	})
	if !slices.EqualFunc(got, want, func(got, want string) bool { return strings.HasPrefix(got, i.s.expand(want)) }) {
		i.s.Fatalf("the messages are %q, want %q", got, want)
	}
}

// recorded waits until the app's record of sent messages has a number of keys.
func (s *story) recorded(count int) (record map[string]int64) {
	s.Helper()
	s.until(fmt.Sprintf("%d notifications are recorded", count), func(app *argo.Application) bool {
		record = nil
		_ = json.Unmarshal([]byte(app.Annotations[notified]), &record)
		return len(record) == count
	})
	return record
}

func (s *story) configMapEvent(text string) {
	s.Helper()
	s.eventually("an Event of the ConfigMap holds "+text, func() bool {
		events := s.list("Event", metav1.ListOptions{FieldSelector: "involvedObject.name=" + notifications})
		return strings.Contains(fmt.Sprint(events), s.expand(text))
	})
}

func TestNotifyOnceThroughKillsAndOutages(t *testing.T) {
	s := beginAlone(t, "{}")
	slack, hook, dead, mail := s.inbox(), s.inbox(), s.inbox(), mailserver.Start(t)
	dead.stuck.Store(true)
	s.add(secret("argocd-notifications-secret", "metadata: {namespace: _control_}", "stringData: {slack: slack-s3cret, mail: "+mailserver.Password+"}"))
	s.configure(notifications, object{
		"service.slack": "{token: $slack, apiURL: " + slack.url + "}", "service.webhook.ci": "url: " + hook.url, "service.webhook.dead": "url: " + dead.url,
		"service.email":  fmt.Sprintf("{host: 127.0.0.1, port: %d, username: %s, password: $mail}", mail.Port, mailserver.User),
		"service.awssqs": "queue: a",
		"subscriptions":  "[{recipients: [dead, 'slack:ops'], triggers: [on-sync-running, on-sync-succeeded]}]",
		"trigger.commit": "[{when: app.status.sync.status == 'Synced', oncePer: app.status.sync.revision, send: [commit]}]",
		"template.commit": `webhook:
  ci:
    method: POST
    body: '{"text": "{{(call .repo.GetCommitMetadata .app.status.sync.revision).Message}}"}'`,
	})
	s.configMapEvent(`service.awssqs: the type "awssqs" is not supported`)
	s.add(project().annotate(subscribe+"on-deployed.email", "ops@example.com"))

	const message = "Say \"hi\"\n\nC:\\new"
	s.commit(app(configMap("a")))
	first, err := s.repo.Git("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit-tree", "-m", message, "main^{tree}")
	s.must(err)
	s.git("update-ref", "refs/heads/main", first)
	s.add(s.application(ownProject).annotate(subscribe+"commit.ci", "").annotate(subscribe+"typo.ci", ""))
	s.synced(first)
	told := []string{"_name_ is syncing to " + first, "_name_ has synced to " + first}
	slack.gets(told...)
	hook.gets(message)
	s.announces("Warning NotificationInvalid", `there is no trigger "typo"`)
	s.recorded(4)
	s.eventually("the service that never answers is called", func() bool { return dead.calls.Load() > 0 })

	// What was not delivered before the kill is sent after it, if it is still so.
	s.restart(func() { dead.stuck.Store(false) })
	dead.gets(told[1])
	s.recorded(5)

	slack.down.Store(true)
	second := s.ship(app(configMap("b")))
	hook.gets(message, "Change 2")
	s.announces("Warning NotificationFailed", "on-sync-running to slack:ops", "HTTP 503: down for Bearer (hidden)")
	slack.down.Store(false)
	slack.gets(append(told, "_name_ is syncing to "+second, "_name_ has synced to "+second)...)
	s.recorded(11)
	letters := mail.Letters()
	s.check(len(letters) == 2 && letters[1].Subject == s.name+" is healthy after its sync to "+second+".", "the mails are %+v", letters)
	s.check(!strings.Contains(s.log()+s.events(), "s3cret"), "a secret is in the log or an Event")
	before := s.controlWrites()
	s.rests()
	s.check(s.controlWrites() <= before+2, "two refreshes cost %d writes", s.controlWrites()-before)

	d := s.desk()
	d.moor(0, "notify test _name_ --control-namespace _control_", "problem: service.awssqs", "commit to ci: holds, and was sent before", `{"text": "Change 2"}`, "on-sync-running to slack:ops: does not hold")
	d.moor(0, "notify test _name_ --control-namespace _control_ --trigger on-deleted --recipient ci --send", "  sent")
	hook.gets(message, "Change 2", "_name_ is being deleted.")
	d.moor(1, "notify test _name_ --control-namespace _control_ --trigger on-deleted --recipient awssqs --send", "error: service.awssqs")
	reader := s.as(s.userToken("reader", "g, reader, role:readonly"))
	services := call(s, reader, rpc.ListNotificationServices, &rpc.Empty{})
	s.check(fmt.Sprint(services.Items) == "[{ci} {dead} {email} {slack}]", "the services are %v", services.Items)
	callFails(s, reader, rpc.TryNotification, &rpc.NotificationTrialRequest{Name: s.name}, rpc.PermissionDenied, "update")
}

func TestNotifyTakesOverFromArgoCD(t *testing.T) {
	s := beginAlone(t, "{}")
	hook := s.inbox()
	const rival = "Deployment/_control_/argocd-notifications-controller"
	s.add(deployment("argocd-notifications-controller", "metadata: {namespace: _control_}", "spec: {replicas: 1}"))
	s.gets(rival, "{.status.readyReplicas}", "1")
	s.configure(notifications, object{"service.webhook.ci": "url: " + hook.url, "defaultTriggers": "[on-created, on-deployed, on-approval-needed, on-deleted]"})

	// The key is the one that Argo CD gives its own on-created.
	const created = "_name_:on-created:[0].X_5TO4MPCKAyY0ipFgr6_IraRNs:ci:"
	sha := s.commit(app(configMap("a"), configMap("b").options("Prune=confirm")))
	s.add(s.application().annotate(subscribe+"ci", "").annotate(notified, `{"`+created+`":1}`))
	s.configMapEvent("kubectl -n _control_ scale --replicas=0 deployment/argocd-notifications-controller")
	s.synced(sha)
	hook.gets()
	s.edit(rival, "spec: {replicas: 0}")
	told := []string{"_name_ is healthy after its sync to " + sha}
	hook.gets(told...)
	s.check(s.recorded(2)[s.expand(created)] == 1, "the record of Argo CD was not kept")

	sha = s.push(without("b"))
	told = append(told, "_name_ waits for approval.\nwaiting for approval")
	hook.gets(told...)
	s.approve()
	told = append(told, "_name_ is healthy after its sync to "+sha)
	hook.gets(told...)
	s.remove(s.ref())
	hook.gets(append(told, "_name_ is being deleted.")...)
}

func TestNotifyIsNoDriftForAParentOrASet(t *testing.T) {
	s := beginAlone(t, "{}")
	hook := s.inbox()
	child, generated := s.sibling("child"), s.sibling("dev")
	s.commit(environments("dev").and(in("child", configMap("a"))))
	s.deploy(app(child.application("source: {path: child}").with("metadata: {labels: {env: child}}")))
	s.addSet(s.applicationSet(rows("dev")))
	child.synced()
	generated.synced()
	s.check(child.app().Annotations[notified] == "", "something was recorded with no configuration")

	s.configure(notifications, object{"service.webhook.ci": "url: " + hook.url, "subscriptions": "[{recipients: [ci], triggers: [on-deployed], selector: env}]"})
	child.recorded(1)
	generated.recorded(1)
	s.refreshSet()
	s.rests()
	s.check(len(s.app().Status.History) == 1, "the parent has synced again")
	s.check(child.app().Annotations[notified] != "" && generated.app().Annotations[notified] != "", "a record was removed")
	hook.gets("_name_-", "_name_-")
}
