package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/codec"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/gitserver"
)

// victim is in the name of all that the outsider of the walk must neither see nor change.
const victim = "victim"

// world is a Moor with one of each thing that the API knows, and a credential or a secret wherever one fits.
type world struct {
	*story
	// far answers for the cluster, the identity provider and the receiver of notifications, and refuses all.
	far             string
	gpg             gitserver.GPGKey
	authority       string
	revision, pod   string
	secrets         []string
	admin, outsider string
	key, password   string
	known           map[string]fieldValues
}

// fieldValues has, for each package of methods, what the fields of requests are set to, by their names. Of several
// values the first that fits the field's type counts.
type fieldValues map[string]map[string][]any

func newWorld(s *story) *world {
	far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	s.Cleanup(far.Close)
	w := &world{story: s.sibling(victim), far: far.URL, gpg: gitserver.NewGPGKey(s.T), authority: certs.New(s.T).Cert, known: map[string]fieldValues{}}
	w.repo = s.newRepo("-" + victim)
	w.admin = w.adminToken()
	w.edit("Secret/_control_/argocd-secret", "stringData: {webhook.github.secret: "+planMarker+", oidc.secret: "+planMarker+"}")
	w.key, w.password = w.secretValue("argocd-secret", "server.secretkey"), w.adminPassword()
	w.secrets = []string{planMarker, planMarker64, w.key, w.secretValue("argocd-secret", "admin.password"), w.password, w.admin}
	w.configure("argocd-cm", object{
		"url": s.replicas[0].URL, "accounts." + victim: "apiKey, login",
		"oidc.config": fmt.Sprintf("{name: far, issuer: '%s', clientID: moor, clientSecret: $oidc.secret}", far.URL),
	})
	w.add(secret("argocd-notifications-secret", "metadata: {namespace: _control_}", "stringData: {key: "+planMarker+"}"))
	w.configure("argocd-notifications-cm", object{
		"service.webhook.hook": fmt.Sprintf("{url: '%s/$key', headers: [{name: Authorization, value: $key}]}", far.URL),
		"template.note":        "{message: '{{.app.metadata.name}} {{.secrets.key}}'}", "trigger.on-note": "[{when: 'true', send: [note]}]",
	})
	w.revision = w.commit(app(deployment("web"), configMap("a"), secret("login", "stringData: {password: "+planMarker+"}")))
	w.appears("ServiceAccount/default")
	w.build()
	w.becomes("OutOfSync")
	w.sync()
	w.health("Healthy")
	w.gets("Stack/"+victim, "{.status.phase}", "Suspended")
	w.pod = w.list("Pod", metav1.ListOptions{})[0].GetName()

	// The outsider may do anything in a project of its own.
	w.add(project("metadata: {name: other}"))
	w.add(s.application(manual, "project: other", "source: {path: other}"))
	w.addSet(s.applicationSet(rows(), "template: {spec: {project: other}}"))
	var policy strings.Builder
	for _, resource := range []string{"applications", "applicationsets", "logs", "exec", "repositories", "clusters", "stacks"} {
		fmt.Fprintf(&policy, "p, outsider, %s, *, other/*, allow\n", resource)
	}
	w.outsider = w.userToken("outsider", policy.String()+"p, outsider, projects, *, other, allow")
	return w
}

// build makes what is missing of the victim's things.
func (w *world) build() {
	w.Helper()
	typed := func(kind, data string) object {
		return secret(victim+"-"+kind, "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: "+kind+"}}", "stringData: "+data).
			annotate("managed-by", "argocd.argoproj.io")
	}
	login := "username: " + victim + ", password: " + planMarker
	for _, o := range []object{
		w.project(), w.victimApp(victim), w.victimSet(victim),
		thing("moorcd.io/v1alpha1", "Agent", victim+"-agent", "metadata: {namespace: _control_}"),
		thing("moorcd.io/v1alpha1", "Stack", victim, "metadata: {namespace: _control_}", "spec: {suspend: true, project: "+victim+", stack: dev, backend: 'file:///state', "+
			"source: {repoURL: '"+strings.Replace(w.far, "//", "//"+victim+":"+planMarker+"@", 1)+"'}, runner: {namespace: _name_, image: pulumi}}"),
		typed("repository", "{url: _repo_, "+login+"}"),
		typed("repo-creds", "{url: '"+w.far+"/"+victim+"', "+login+"}"),
		typed("cluster", fmt.Sprintf(`{name: %s, project: %[1]s, server: '%s', config: '{"bearerToken": "%s"}'}`, victim, w.far, planMarker)),
		configMap("argocd-gpg-keys-cm", "metadata: {namespace: _control_}", fmt.Sprintf("data: {k: null, %q: %q}", w.gpg.ID, w.gpg.Public)),
		configMap("argocd-tls-certs-cm", "metadata: {namespace: _control_}", fmt.Sprintf("data: {k: null, %s.example.com: %q}", victim, w.authority)),
	} {
		if _, err := w.tryAdd(o, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			w.must(err)
		}
	}
}

func (w *world) project() object {
	return project("metadata: {name: "+victim+"}", "spec: {roles: [{name: ci}]}")
}

func (w *world) victimApp(project string) object { return w.application(manual, "project: "+project) }

func (w *world) victimSet(project string) object {
	return w.applicationSet(rows(), "template: {spec: {project: "+project+"}}").with("metadata: {name: " + victim + "}")
}

// values takes the project that the requests say the things are in.
func (w *world) values(claimed string) fieldValues {
	upload := chartserver.Archive(chartserver.Files{"app/a.json": string(w.encode(configMap("a")))})
	apps := map[string][]any{
		"name": {w.appName}, "applicationName": {w.appName}, "application": {w.victimApp(claimed)}, "spec": {w.victimApp(claimed)["spec"]},
		"revision": {w.revision}, "upsert": {true}, "podName": {w.pod}, "action": {"restart"}, "trigger": {"on-note"}, "recipient": {"hook"},
		"patch": {`{"metadata": {"labels": {"patched": "yes"}}}`}, "patchType": {"merge"}, "digest": {strings.Repeat("0", 64)},
		"namespace": {"_name_"}, "version": {"v1"}, "kind": {"Secret"}, "resourceName": {"login"}, "cascade": {false},
		"appName": {w.appName}, "reason": {"a walk"}, "update": {true}, "applicationSet": {w.victimSet(claimed)},
		"query": {object{"name": w.appName, "project": claimed, "checksum": fmt.Sprintf("%x", sha256.Sum256(upload))}}, "chunk": {object{"chunk": upload}},
	}
	if claimed != victim {
		apps["project"] = []any{claimed, []string{claimed}}
	}
	repo := object{"repo": "_repo_", "username": victim, "password": planMarker}
	creds := object{"url": w.far + "/" + victim, "username": victim, "password": planMarker}
	return fieldValues{
		"application": apps, "moor": apps,
		"applicationset": {"name": {victim}, "applicationset": {w.victimSet(claimed)}, "applicationSet": {w.victimSet(victim)}, "upsert": {true}},
		"project":        {"name": {victim}, "project": {victim, w.project()}, "role": {"ci"}, "id": {victim}, "upsert": {true}},
		"account":        {"name": {victim}, "id": {victim}, "currentPassword": {w.password}, "newPassword": {planMarker}, "resource": {"applications"}, "action": {"get"}, "subresource": {"*"}},
		"session":        {"username": {"admin"}, "password": {w.password}},
		"repository": {
			"repo": {"_repo_", repo}, "username": {victim}, "password": {planMarker}, "upsert": {true}, "revision": {"main"},
			"source": {object{"repoURL": "_repo_", "path": "app"}}, "appName": {w.appName}, "appProject": {victim},
		},
		"repocreds": {"url": {creds["url"]}, "creds": {creds}, "upsert": {true}},
		"cluster": {
			"id": {object{"value": w.far}}, "upsert": {true},
			"cluster": {object{"server": w.far, "name": victim, "project": claimed, "config": object{"bearerToken": planMarker}}},
		},
		"certificate": {
			"hostNamePattern": {victim + ".example.com"}, "upsert": {true},
			"certificates": {object{"items": []object{{"serverName": victim + ".example.com", "certType": "https", "certData": []byte(w.authority)}}}},
		},
		"agent":  {"name": {victim + "-agent"}, "environment": {victim}},
		"stack":  {"name": {victim}, "digest": {strings.Repeat("0", 64)}},
		"gpgkey": {"keyID": {w.gpg.ID}, "publickey": {object{"keyData": w.gpg.Public}}},
	}
}

// request fills a request by the names of its fields, and then with what is peculiar to the method.
func (w *world) request(m *rpc.Method, claimed string) any {
	w.Helper()
	pkg, _, _ := strings.Cut(strings.NewReplacer("moor.AgentService", "agent.", "moor.StackService", "stack.").Replace(m.Name), ".")
	if w.known[claimed] == nil {
		w.known[claimed] = w.values(claimed)
	}
	if strings.HasPrefix(m.Name, "moor.RepositoryService/") {
		pkg = "repository"
	}
	values, request := w.known[claimed][pkg], reflect.New(m.Request)
	for _, f := range codec.Fields(m.Request) {
		for _, value := range values[f.JSON] {
			if fitted := reflect.New(f.Type); json.Unmarshal(w.encode(value), fitted.Interface()) == nil {
				request.Elem().FieldByIndex(f.Index).Set(fitted.Elem())
				break
			}
		}
	}
	w.must(json.Unmarshal(w.encode(parse(peculiar[m].fields)), request.Interface()))
	if m.Uploads {
		return reflect.Append(reflect.Zero(reflect.SliceOf(request.Type())), request).Interface()
	}
	return request.Interface()
}

// badTokens differ from the admin's in one way each.
func (w *world) badTokens() map[string]string {
	key := []byte(w.key)
	sign := func(method jwt.SigningMethod, key any, name string, value any) string {
		claims := jwt.MapClaims{}
		_, _, err := jwt.NewParser().ParseUnverified(w.admin, claims)
		w.must(err)
		claims[name] = value
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		w.must(err)
		return token
	}
	w.check(w.can(sign(jwt.SigningMethodHS256, key, "note", "x"), "get", "applications", "a/b"), "a token that is made in this way is not valid even with no fault")
	return map[string]string{
		"no token":       "",
		"forged":         sign(jwt.SigningMethodHS256, []byte("another key"), "note", "x"),
		"alg none":       sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "note", "x"),
		"expired":        sign(jwt.SigningMethodHS256, key, "exp", time.Now().Add(-time.Minute).Unix()),
		"wrong audience": sign(jwt.SigningMethodHS256, key, "aud", "another-service"),
	}
}

// state returns all that a refused call must leave as it is.
func (w *world) state() []string {
	state := w.writes()
	for _, kind := range []string{"Agent", "Application", "ApplicationSet", "ApplicationState", "AppProject", "ConfigMap", "Secret", "Stack"} {
		list, err := w.resource(kind, "_control_").List(w.Context(), metav1.ListOptions{})
		w.must(err)
		for _, item := range list.Items {
			if item.GetName() != w.name {
				status, _ := item.Object["status"].(map[string]any)
				kept := object{"status": object{"history": status["history"], "operation": status["operationState"], "tokens": status["jwtTokensByRole"], "approval": status["approval"]}}
				state = append(state, string(w.encode(merge(object(item.Object).with("{status: null, metadata: {resourceVersion: null, generation: null, managedFields: null}}"), kept))))
			}
		}
	}
	return state
}

// leaks reports whether a text holds a secret, plain or in base64.
func (w *world) leaks(text string) bool {
	return slices.ContainsFunc(w.secrets, func(secret string) bool {
		return strings.Contains(text, secret) || strings.Contains(text, base64.RawStdEncoding.EncodeToString([]byte(secret[:len(secret)/3*3])))
	})
}
