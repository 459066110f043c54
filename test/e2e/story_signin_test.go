package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/rpc"
)

// adminTokens holds a session for each control namespace, since a sign-in is slow on purpose.
var adminTokens sync.Map

// secretValue returns a key of a Secret in the control namespace.
func (s *story) secretValue(name, key string) string {
	s.Helper()
	ref := "Secret/_control_/" + name
	s.appears(ref)
	data, _ := s.live(ref).Object["data"].(map[string]any)
	coded, _ := data[key].(string)
	value, err := base64.StdEncoding.DecodeString(coded)
	s.must(err)
	return string(value)
}

// adminPassword returns the first password of admin.
func (s *story) adminPassword() string {
	s.Helper()
	s.needsThePort()
	return s.secretValue("argocd-initial-admin-secret", "password")
}

// adminToken returns a session of admin. Stories share it, so none may sign it out.
func (s *story) adminToken() string {
	s.Helper()
	if token, ok := adminTokens.Load(s.control); ok {
		return token.(string)
	}
	token := s.signIn("admin", s.adminPassword())
	// The first sign-in makes the key, and tokens are checked against a watch of it.
	callUntil(s, s.as(token), rpc.GetUserInfo, &rpc.Empty{}, func(user *rpc.UserInfo) bool { return user.LoggedIn })
	adminTokens.Store(s.control, token)
	return token
}

// signIn returns a new session of a local account.
func (s *story) signIn(name, password string) string {
	s.Helper()
	return call(s, s.as(""), rpc.CreateSession, &rpc.SessionRequest{Username: s.expand(name), Password: password}).Token
}

// configure sets keys of a ConfigMap in the control namespace, which other stories may be doing too. A nil removes one.
func (s *story) configure(name string, data object) {
	s.Helper()
	empty := thing("v1", "ConfigMap", name, "metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd}}")
	if _, err := s.tryAdd(empty, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		s.must(err)
	}
	s.edit("ConfigMap/_control_/"+name, string(s.encode(object{"data": data})))
}

// userToken adds a local account with lines of policy, and returns an API token of it once both count.
// On the shared Moor the account's name should hold _name_. A second call replaces the lines.
func (s *story) userToken(name, policyCSV string) string {
	s.Helper()
	name, probe := s.expand(name), rand.Text()
	s.configure("argocd-cm", object{"accounts." + name: "apiKey, login"})
	s.configure("argocd-rbac-cm", object{"policy." + name + ".csv": fmt.Sprintf("%s\np, %s, extensions, invoke, %s, allow\n", policyCSV, name, probe)})
	admin := s.as(s.adminToken())
	s.eventually("the account exists", func() bool {
		_, err := try(s, admin, rpc.GetAccount, &rpc.AccountQuery{Name: name})
		return err == nil
	})
	token := call(s, admin, rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: name}).Token
	s.eventually("the account's policy counts", func() bool { return s.can(token, "invoke", "extensions", probe) })
	return token
}

// can reports whether a token is valid and gives a right.
func (s *story) can(token, action, resource, object string) bool {
	answer, err := try(s, s.as(token), rpc.CanI, &rpc.CanIRequest{Resource: resource, Action: action, Subresource: s.expand(object)})
	return err == nil && answer.Value == "yes"
}
