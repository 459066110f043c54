package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/gitserver"
)

// neverPolled leaves nothing but a change of a Secret to make Moor try it.
const neverPolled = "{timeout.reconciliation: 0s}"

// overwrite has a manager apply keys of a Secret, as an operator would, and returns the words that blame that.
func (s *story) overwrite(name, manager string, keys object) string {
	s.Helper()
	applied := secret(name, "metadata: {namespace: _control_}", string(s.encode(object{"stringData": keys})))
	_, err := s.cluster.RunKubectl(s.Context(), s.encode(applied), "apply", "--server-side", "--force-conflicts", "--field-manager", manager, "--filename=-")
	s.must(err)
	return s.blameOf("Secret", name, manager)
}

func (s *story) blameOf(kind, name, manager string) string {
	s.Helper()
	at := s.get(kind+"/_control_/"+name, fmt.Sprintf("{.metadata.managedFields[?(@.manager==%q)].time}", manager))
	return s.expand(fmt.Sprintf("%s %s was changed at %s by %s and has failed since", kind, name, at, manager))
}

// blames waits for an error that holds some words, with no refresh, and checks that the app claims to know nothing.
func (s *story) blames(words ...string) {
	s.Helper()
	app := s.until(fmt.Sprintf("an error holds %q", words), func(app *argo.Application) bool {
		return slices.ContainsFunc(app.Status.Conditions, func(c argo.ApplicationCondition) bool {
			return strings.HasSuffix(c.Type, "Error") && s.holdsAll(c.Message, words)
		})
	})
	s.check(app.Status.Sync.Status == argo.SyncStatusCodeUnknown, "%s is %s", s.appName, app.Status.Sync.Status)
}

// blamesNoSecret waits until the app fails for a cause, and names no change.
func (s *story) blamesNoSecret(cause string) {
	s.Helper()
	s.until("it fails, and blames no Secret", func(app *argo.Application) bool {
		return s.holdsAll(messages(app), []string{cause}) && !strings.Contains(messages(app), "was changed at")
	})
}

// toldOf waits until an object of the control namespace has an Event of a reason that holds all the words.
func (s *story) toldOf(name, reason string, words ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s has an Event %s with %q", name, reason, words), func() bool {
		events := s.list("Event", metav1.ListOptions{FieldSelector: s.expand("involvedObject.name=" + name + ",reason=" + reason)})
		return slices.ContainsFunc(events, func(event unstructured.Unstructured) bool { return s.holdsAll(event.Object["message"].(string), words) })
	})
}

func TestRecoveryFromAnOverwrittenRepositorySecret(t *testing.T) {
	s := beginAlone(t, neverPolled)
	s.repo.RequireAuth("ada", gitPassword)
	ref := s.chartSecret("git", "url: _repo_, username: ada, password: "+gitPassword)
	s.deploy(app(configMap("a"), configMap("b")))

	sha := s.commit(without("b"))
	blame := s.overwrite("_name_-git", "vault", object{"password": "wrong-swordfish"})
	s.blames(blame, "authentication failed")
	s.toldOf("_name_-git", "CredentialFailing", blame, "authentication failed")
	// Neither a label nor a restart changes the story.
	s.edit(ref, "metadata: {labels: {team: shop}}")
	s.restart()
	s.check(strings.Contains(messages(s.refresh()), blame), "after a restart the app says: %s", messages(s.app()))

	// A sync of another repository does not need the Secret.
	open := s.newRepo("-open")
	s.commitTo(open, "main", app(configMap("a")))
	s.startSync("sync: {prune: true, source: {repoURL: '" + open.URL + "', path: app, targetRevision: main}}")
	s.says("since it would prune", blame)
	s.edit(s.ref(), "operation: null")
	s.fails()
	s.wroteTimes(0, "delete")

	s.overwrite("_name_-git", "mender", object{"password": gitPassword})
	s.synced(sha)
	s.absent("ConfigMap/b")
	s.reportsNothing()
	s.toldOf("_name_-git", "CredentialWorks", "by mender")

	// It has worked, so what fails now is the server.
	s.repo.Require(func(*http.Request) bool { return false })
	s.restart()
	s.blamesNoSecret("authentication failed")
	s.repo.RequireAuth("ada", gitPassword)
	s.reaches(sha)

	s.restart(func() { s.remove(ref) })
	s.blames("Secret _name_-git was changed at", "by an unknown manager and has failed since (it was deleted")
	s.exist("ConfigMap/a")
	s.tellsNoOne("swordfish")
	s.check(!strings.Contains(s.secretValue("moor-credentials", "ledger.json"), "swordfish"), "the record holds a password")
}

func TestRecoveryFromAnOverwrittenTemplate(t *testing.T) {
	s := begin(t)
	other, typo := s.sibling("other"), s.sibling("typo")
	s.repo, other.repo = s.newRepo("/shop"), s.newRepo("/bank")
	team := strings.TrimSuffix(s.repo.URL, "/shop.git")
	s.repo.Require(func(r *http.Request) bool { return r.Header.Get("Authorization") != "" })
	other.repo.RequireAuth("ada", gitPassword)
	s.add(secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repo-creds}}",
		"stringData: {url: '"+team+"', username: ada, password: "+gitPassword+"}"))
	s.reaches(s.propose(app(configMap("a"))))
	sha := other.deploy(app(configMap("b")))
	typo.create("source: {repoURL: '" + team + "/typo.git'}")
	typo.blamesNoSecret("typo.git")

	// The new password is good for one repository only.
	blame := s.overwrite("_name_", "vault", object{"password": "narrow"})
	other.blames(blame)
	s.check(s.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced, "the app that works is not Synced")
	typo.refresh()
	typo.blamesNoSecret("typo.git")

	other.repo.RequireAuth("ada", "narrow")
	other.synced(sha)
	other.reportsNothing()
}

func TestRecoveryFromAPasswordThatWasPutBack(t *testing.T) {
	s, server := begin(t), chartserver.Start(t, nil)
	server.Publish("web", "1.0.0", nil)
	server.RequireAuth("ada", "first")
	s.chartSecret("helm", "type: helm, url: '"+server.URL+"', username: ada, password: first")
	s.create(fromChart(server.URL, "1.0.0"))
	s.reaches("1.0.0")
	server.RequireAuth("ada", "second")
	s.overwrite("_name_-helm", "vault", object{"password": "second"})
	s.toldOf("_name_-helm", "CredentialChanged", "by vault: password")
	s.toldOf("_name_-helm", "CredentialWorks", "by vault")
	s.rests()

	// The chart is still cached under the first one.
	s.blames(s.overwrite("_name_-helm", "restore", object{"password": "first"}), "401")
}

func TestRecoveryTriesASecretThatNoAppUses(t *testing.T) {
	s := begin(t)
	// A Secret that is there before Moor first looks at an app has not changed, and this Moor may have only just started.
	s.create("project: none")
	s.refresh()
	s.runKubectl("delete application _name_ -n _control_")
	s.repo.RequireAuth("ada", gitPassword)
	s.chartSecret("git", "url: _repo_, username: ada, password: "+gitPassword)
	s.register(s, token(s.cluster.MoorToken))
	s.toldOf("_name_-git", "CredentialChanged")
	s.toldOf("_name_-cluster", "CredentialChanged")

	s.register(s, token("revoked"))
	s.toldOf("_name_-git", "CredentialFailing", s.overwrite("_name_-git", "vault", object{"password": "wrong"}), "authentication failed")
	s.toldOf("_name_-cluster", "CredentialFailing", s.blameOf("Secret", "_name_-cluster", "kubectl-edit"), "401")
	s.register(s, token(s.cluster.MoorToken))
	s.toldOf("_name_-cluster", "CredentialWorks")
	s.remove(clusterSecret)
	s.remove("Secret/_control_/_name_-git")
}

func TestRecoveryFromAnOverwrittenClusterSecret(t *testing.T) {
	// The shared cluster, by its own address, is a remote one.
	s := beginAlone(t, neverPolled)
	s.add(thing("v1", "ServiceAccount", "nobody"))
	s.register(s, token(s.cluster.MoorToken))
	s.deploy(app(configMap("a"), configMap("b")), toRemote)
	config := func(login string) string {
		return string(s.encode(object{"bearerToken": login, "tlsClientConfig": object{"caData": s.cluster.Config.CAData}}))
	}

	s.blames(s.overwrite("_name_-cluster", "vault", object{"config": config("revoked-swordfish")}), "401")
	sha := s.push(without("b"))
	s.blames(s.overwrite("_name_-cluster", "vault", object{"config": config(s.runKubectl("create token nobody --namespace _name_"))}), "forbidden")
	s.blames(s.overwrite("_name_-cluster", "vault", object{"config": "{swordfish"}), "is not JSON")
	s.blames(s.overwrite("_name_-cluster", "vault", object{"config": config(s.cluster.MoorToken), "name": "other"}), "no cluster has the name")
	s.wroteTimes(0, "delete")

	s.overwrite("_name_-cluster", "vault", object{"config": config(s.cluster.MoorToken), "name": s.name})
	s.synced(sha)
	s.absent("ConfigMap/b")
	s.reportsNothing()

	s.remove(clusterSecret)
	s.blames("Secret _name_-cluster was changed at", "has failed since (it was deleted", "no cluster has the name")
	s.exist("ConfigMap/a")
	s.tellsNoOne("swordfish")
}

// beginMeasured starts a story whose Moor has TLS beside plain HTTP, and metrics. measures waits for a line of those.
func beginMeasured(t *testing.T) (s *story, measures func(line string)) {
	s = beginAlone(t, neverPolled)
	s.must(s.replicas[0].Terminate())
	s.replicas, s.ended = nil, s.replicas
	s.setConfig("argocd-cmd-params-cm", "server.insecure", "true")
	moor := s.addReplica("--plaintext=false", "--metrics-listen", "127.0.0.1:0")
	address := regexp.MustCompile(`"serving metrics" address=(\S+)`).FindStringSubmatch(moor.Log())[1]
	return s, func(line string) {
		s.Helper()
		s.eventually("the metrics hold "+line, func() bool {
			response, err := http.Get("http://" + address + "/metrics")
			s.must(err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			s.must(err)
			return strings.Contains(string(body), s.expand(line)+"\n")
		})
	}
}

func TestRecoveryOfMoorsOwnSecrets(t *testing.T) {
	s, measures := beginMeasured(t)
	s.needsThePort()
	ca := certs.New(t)
	pair, other := ca.Server(), ca.Server()
	s.setControl("Secret", "argocd-server-tls", object{"stringData": object{"tls.crt": pair.Cert, "tls.key": pair.Key}})
	// With no password, the leader would complete the Secret in its own time, and might put the key back.
	s.setControl("Secret", "argocd-secret", object{"stringData": object{
		"server.secretkey": "key-swordfish", "webhook.github.secret": "hook-swordfish", "admin.password": "$2a$10$" + strings.Repeat("a", 53),
	}})
	measures(`moor_credential_failing{kind="Secret",name="argocd-server-tls"} 0`)
	measures(`moor_credential_failing{kind="Secret",name="argocd-secret"} 0`)

	// Nobody has connected with TLS yet.
	blame := s.overwrite("argocd-server-tls", "issuer", object{"tls.key": other.Key})
	s.toldOf("argocd-server-tls", "CredentialFailing", blame, "not a certificate and its key")
	measures(`moor_credential_failing{kind="Secret",name="argocd-server-tls"} 1`)
	s.check(strings.Contains(s.log(), blame), "the log does not tell of it")
	conn, err := (&tls.Dialer{Config: &tls.Config{RootCAs: ca.Pool()}}).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.replicas[0].URL, "http://"))
	s.must(err)
	s.must(conn.Close())
	s.overwrite("argocd-server-tls", "issuer", object{"tls.crt": other.Cert, "tls.key": other.Key})
	measures(`moor_credential_failing{kind="Secret",name="argocd-server-tls"} 0`)

	s.edit("Secret/_control_/argocd-secret", "{data: null, stringData: {admin.password: plain-swordfish}}")
	s.toldOf("argocd-secret", "CredentialFailing", "Secret argocd-secret was changed at", "by kubectl-edit and has failed since",
		"admin.password is not a bcrypt hash", "server.secretkey is gone", "webhook.github.secret is gone")
	sha := s.commit(saying("first"))
	s.check(s.notify(sha, sha, "")/100 == 4, "an unsigned webhook was accepted")
	s.check(s.notify(sha, sha, "hook-swordfish")/100 == 2, "a signed webhook was refused")
	s.check(!strings.Contains(s.log(), "swordfish"), "the log holds a secret")
}

func TestRecoveryWarnsBeforeACertificateExpires(t *testing.T) {
	s, measures := beginMeasured(t)
	ca, end := certs.New(t), time.Now().Add(72*time.Hour)
	plain := s.sibling("plain")
	plain.deploy(in("plain", configMap("b")), "source: {path: plain}")
	s.repo.URL = s.repo.At(gitserver.ServeTLS(t, shared.git, ca.MutualConfig()))
	client, serving, at := ca.Until(end).Client(), ca.Until(end).Server(), end.UTC().Format(time.RFC3339)
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert+ca.Until(end).Server("authority").Cert)
	s.setGitSecret(object{"url": s.repo.URL, "tlsClientCertData": client.Cert, "tlsClientCertKey": client.Key})
	s.setControl("Secret", "argocd-server-tls", object{"stringData": object{"tls.crt": serving.Cert, "tls.key": serving.Key}})
	s.register(s, string(s.encode(object{"bearerToken": s.cluster.MoorToken, "tlsClientConfig": object{"certData": []byte(client.Cert), "keyData": []byte(client.Key)}})))
	sha := s.propose(saying("first"), toRemote)
	s.reaches(sha)
	for _, c := range [][3]string{
		{"ConfigMap", "argocd-tls-certs-cm", "127.0.0.1"}, {"Secret", "_name_", "tlsClientCertData"},
		{"Secret", "_name_-cluster", "config.tlsClientConfig.certData"}, {"Secret", "argocd-server-tls", "tls.crt"},
	} {
		if c[1] != "argocd-server-tls" {
			s.reports("CertificateWarning", c[0]+" "+c[1]+":", c[2]+" expires at "+at)
		}
		s.toldOf(c[1], "CertificateExpiring", c[2]+" expires at "+at)
		measures(fmt.Sprintf(`moor_certificate_expiry_timestamp_seconds{key=%q,kind=%q,name=%q} %g`, c[2], c[0], c[1], float64(end.Unix())))
	}
	s.check(len(plain.refresh().Status.Conditions) == 0, "an app that needs none of them says: %s", messages(plain.app()))
	s.setConfig("moor-cm", "certificates.warnBefore", "2d")
	s.reportsNothing()
	s.setConfig("moor-cm", "certificates.warnBefore", "4d")
	s.reports("CertificateWarning", "tlsClientCertData")

	// A certificate that does not vouch for the server is a change like any other.
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", certs.New(t).Cert)
	s.blames(s.blameOf("ConfigMap", "argocd-tls-certs-cm", "kubectl-edit"), "not signed by an authority")
	client = ca.Client()
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert)
	s.setGitSecret(object{"tlsClientCertData": client.Cert, "tlsClientCertKey": client.Key})
	s.register(s, token(s.cluster.MoorToken))
	s.synced(sha)
	s.reportsNothing()
}
