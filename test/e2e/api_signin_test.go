package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/sandbox"
)

// asOn is as for any replica.
func (s *story) asOn(replica *sandbox.Moor, token string) rpc.Conn {
	return client.New(client.Options{URL: replica.URL, Token: token, Transport: http.DefaultTransport})
}

func (s *story) tokenEnds(conn rpc.Conn, text string) {
	s.Helper()
	s.eventually("the token is refused, as: "+text, func() bool {
		_, err := try(s, conn, rpc.ListAccounts, &rpc.Empty{})
		return rpc.CodeOf(err) == rpc.Unauthenticated && strings.Contains(err.Error(), text)
	})
}

func (s *story) findsIn(text string, words ...string) {
	s.Helper()
	s.check(s.holdsAll(text, words), "not all of %q are in:\n%.3000s", words, text)
}

func TestAPIFirstSignInAndSignOut(t *testing.T) {
	s := beginAlone(t, "{}")
	standby := s.addReplica()
	password := s.adminPassword()
	s.absent("Secret/_control_/argocd-secret")

	// Users can still create it. One that cannot be written stops sign-in, and not syncing.
	s.add(secret("argocd-secret", "metadata: {namespace: _control_}", "immutable: true"))
	callFails(s, s.as(""), rpc.CreateSession, &rpc.SessionRequest{Username: "admin", Password: password}, rpc.Unavailable, "argocd-secret")
	s.deploy(app(configMap("a")))
	s.remove("Secret/_control_/argocd-secret")

	// Replicas that are asked at once agree on one key.
	var group sync.WaitGroup
	var tokens [4]string
	for i := range tokens {
		group.Go(func() {
			session, err := try(s, s.asOn(s.replicas[i%2], ""), rpc.CreateSession, &rpc.SessionRequest{Username: "admin", Password: password})
			if s.check(err == nil, "sign-in: %v", err); err == nil {
				tokens[i] = session.Token
			}
		})
	}
	group.Wait()
	// The one that has not made the key hears of it by a watch.
	for _, replica := range s.replicas {
		callUntil(s, s.asOn(replica, tokens[0]), rpc.GetUserInfo, &rpc.Empty{}, func(user *rpc.UserInfo) bool { return user.LoggedIn })
	}
	for _, token := range tokens {
		s.check(s.can(token, "update", "accounts", "ci"), "a token of the first sign-ins is refused")
	}
	s.check(s.adminPassword() == password, "the first password has changed")
	_, stranger := s.rest("", http.MethodGet, "/api/v1/settings", "")
	s.check(stranger == "{}", "a stranger is told %s", stranger)
	told := call(s, s.as(tokens[0]), rpc.GetSettings, &rpc.Empty{})
	s.check(told.InstallationID == s.name && told.ResourceOverrides["*/*"].IgnoreDifferences.JSONPointers[0] == "/status", "admin is told %+v", told)

	call(s, s.asOn(standby, tokens[0]), rpc.DeleteSession, &rpc.Empty{})
	s.tokenEnds(s.as(tokens[0]), "signed out")
	s.replicas, s.ended = s.replicas[:1], append(s.ended, standby)
	standby.Kill()
	s.restart()
	s.tokenEnds(s.as(tokens[0]), "signed out")
	s.check(s.can(tokens[1], "update", "accounts", "ci"), "another session has ended too")

	// A password that is removed gives way to a new one, and never to the first again. The key stays.
	key := s.secretValue("argocd-secret", "server.secretkey")
	s.edit("Secret/_control_/argocd-secret", "data: {admin.password: null}")
	s.eventually("the first password is spent", func() bool {
		_, err := try(s, s.as(""), rpc.CreateSession, &rpc.SessionRequest{Username: "admin", Password: password})
		return rpc.CodeOf(err) == rpc.Unauthenticated
	})
	s.signIn("admin", s.adminPassword())
	s.check(s.secretValue("argocd-secret", "server.secretkey") == key, "the key has changed")
}

func TestAPILocalAccounts(t *testing.T) {
	s := beginAlone(t, "{}")
	admin, ci := s.as(s.adminToken()), s.as(s.userToken("ci", ""))
	s.check(len(call(s, ci, rpc.ListAccounts, &rpc.Empty{}).Items) == 1, "ci sees other accounts")
	callFails(s, ci, rpc.GetAccount, &rpc.AccountQuery{Name: "nobody"}, rpc.PermissionDenied, "accounts, get")
	callFails(s, ci, rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: "admin"}, rpc.PermissionDenied, "accounts, update")
	callFails(s, ci, rpc.DeleteAccountToken, &rpc.AccountTokenQuery{Name: "admin", ID: "a"}, rpc.PermissionDenied, "accounts, update")
	callFails(s, ci, rpc.UpdatePassword, &rpc.PasswordRequest{Name: "admin", NewPassword: "taken-over"}, rpc.PermissionDenied, "accounts, update")
	callFails(s, ci, rpc.UpdatePassword, &rpc.PasswordRequest{NewPassword: "taken-over"}, rpc.InvalidArgument, "current password")
	callFails(s, admin, rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: "admin"}, rpc.FailedPrecondition, "apiKey")
	callFails(s, admin, rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: "ci", ExpiresIn: -1}, rpc.InvalidArgument, "expiresIn")

	set := &rpc.PasswordRequest{Name: "ci", CurrentPassword: s.adminPassword(), NewPassword: "open-sesame"}
	call(s, admin, rpc.UpdatePassword, set)
	s.tokenEnds(ci, "password of account ci has changed")
	ended := call(s, admin, rpc.GetAccount, &rpc.AccountQuery{Name: "ci"})
	s.check(len(ended.Tokens) > 0 && ended.Tokens[0].IssuedAt < ended.PasswordChangedAt, "the reply does not show that the token has ended: %+v", ended)

	// A sign-in over REST also sets the cookie.
	b, site := s.browser("", nil), s.replicas[0].URL
	response, err := b.client.Post(site+"/api/v1/session", "application/json", strings.NewReader(`{"username": "ci", "password": "open-sesame"}`))
	s.must(err)
	s.must(response.Body.Close())
	b.sees(site+"/api/v1/session/userinfo", http.StatusOK, `"username":"ci"`)

	refusals := map[string]bool{}
	for _, guess := range []string{"ci 1", "ci 2", "ci 3", "ci 4", "ci 5", "ci open-sesame", "hunter2 1"} {
		name, password, _ := strings.Cut(guess, " ")
		status, body := s.rest("", http.MethodPost, "/api/v1/session", string(s.encode(object{"username": name, "password": password})))
		s.check(status == http.StatusUnauthorized, "%s: status %d", guess, status)
		refusals[body] = true
	}
	s.check(len(refusals) == 1, "the refusals differ: %v", refusals)

	// A slip in one key keeps no other from counting.
	s.configure("argocd-cm", object{"users.session.duration": "soon", "accounts.ci.enabled": "false", "users.anonymous.enabled": "true"})
	s.configure("argocd-rbac-cm", object{"policy.default": "role:readonly"})
	s.eventually("anyone may read", func() bool { return s.can("", "get", "applications", "a/b") })
	b.sees(site+"/api/v1/account", http.StatusUnauthorized, "disabled")
	callFails(s, s.as(""), rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: "ci"}, rpc.PermissionDenied, "accounts, update")
	s.deploy(app(configMap("a")))

	events, err := s.resource("Event", s.control).List(s.Context(), metav1.ListOptions{FieldSelector: "reason=AccountUpdated"})
	s.must(err)
	s.findsIn(string(s.encode(events)), "admin created the token", "admin changed the password of account ci")
	s.findsIn(s.log(), `msg="signed in" user=ci`, "reason=locked", "users.session.duration")
	for _, secret := range []string{"open-sesame", "hunter2", s.adminPassword()} {
		s.check(!strings.Contains(s.log(), secret), "the log holds a password")
	}
}
