package e2e

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/registry"
)

// probed is call for a reply with connection states. Moor waits only a few seconds for those, so it asks again while one is missing.
func probed[Request, Response any](s *story, conn rpc.Conn, m rpc.Unary[Request, Response], request *Request) *Response {
	s.Helper()
	return callUntil(s, conn, m, request, func(reply *Response) bool { return !strings.Contains(string(s.encode(reply)), "has not answered yet") })
}

func TestAPIRepositoriesKeepLoginsApart(t *testing.T) {
	const password = "the-shared-password"
	s := beginAlone(t, "{}")
	s.add(project())
	s.commit(chart("image: {tag: v1}\nports: [80]", showing("x")))
	s.git("tag", "v1", "main")
	s.repo.RequireAuth("ci", password)
	admin, address := s.as(s.adminToken()), s.repo.URL
	tenant := s.as(s.userToken("tenant", s.expand("p, tenant, repositories, *, _name_/*, allow\np, tenant, applications, create, _name_/*, allow")))
	create := func(r rpc.Repository) *rpc.RepoCreateRequest {
		r.Repo = address
		return &rpc.RepoCreateRequest{Repo: &r, Validate: true}
	}

	// Another project's login is neither seen nor used.
	callFails(s, admin, rpc.CreateRepository, create(rpc.Repository{Username: "ci", Password: "wrong"}), rpc.InvalidArgument, "the given credentials")
	call(s, admin, rpc.CreateRepository, create(rpc.Repository{Project: "other", Username: "ci", Password: password}))
	s.check(len(call(s, tenant, rpc.ListRepositories, &rpc.RepoQuery{}).Items) == 0, "the tenant sees another project's repository")
	for _, name := range []string{"", "other", s.name} {
		callFails(s, tenant, rpc.ListRefs, &rpc.RepoQuery{Repo: address, AppProject: name}, rpc.PermissionDenied, "")
		callFails(s, tenant, rpc.DeleteRepository, &rpc.RepoQuery{Repo: address, AppProject: name}, rpc.PermissionDenied, "")
	}
	callFails(s, tenant, rpc.CreateRepository, create(rpc.Repository{Project: s.name}), rpc.InvalidArgument, "401")
	callFails(s, tenant, rpc.CreateRepository, create(rpc.Repository{}), rpc.PermissionDenied, "")
	callFails(s, tenant, rpc.CreateRepoCreds, &rpc.RepoCredsCreateRequest{Creds: &rpc.RepoCreds{URL: s.name + "/charts"}}, rpc.PermissionDenied, "")

	// A template's login is inherited, but takes no route of the tenant's.
	proxy := chartserver.Listen(t, nil, http.NotFoundHandler())
	call(s, admin, rpc.CreateRepoCreds, &rpc.RepoCredsCreateRequest{Creds: &rpc.RepoCreds{URL: address[:strings.LastIndex(address, "/")], Username: "ci", Password: password}})
	diverted := create(rpc.Repository{Project: s.name, Proxy: proxy.URL})
	callFails(s, tenant, rpc.ValidateRepository, &rpc.RepoAccessQuery{Repo: address, Project: s.name, Proxy: proxy.URL}, rpc.PermissionDenied, "template")
	callFails(s, tenant, rpc.CreateRepository, diverted, rpc.PermissionDenied, "template")
	call(s, tenant, rpc.CreateRepository, create(rpc.Repository{Project: s.name}))
	callFails(s, tenant, rpc.UpdateRepository, &rpc.RepoUpdateRequest{Repo: diverted.Repo}, rpc.PermissionDenied, "template")
	own := probed(s, tenant, rpc.GetRepository, &rpc.RepoQuery{Repo: address})
	s.check(own.InheritedCreds && own.ConnectionState.Status == rpc.ConnectionSuccessful && proxy.Requests("") == 0, "got %+v", own)

	refs := call(s, tenant, rpc.ListRefs, &rpc.RepoQuery{Repo: address})
	s.check(slices.Equal(refs.Branches, []string{"main"}) && slices.Equal(refs.Tags, []string{"v1"}), "got %+v", refs)
	apps := string(s.encode(call(s, tenant, rpc.ListRepoApps, &rpc.RepoAppsQuery{Repo: address, AppName: "web", AppProject: s.name})))
	s.check(apps == `{"items":[{"type":"Helm","path":"app"}]}`, "got %s", apps)
	source := &argo.ApplicationSource{RepoURL: address, Path: "app"}
	details := string(s.encode(call(s, tenant, rpc.GetRepoAppDetails, &rpc.RepoAppDetailsQuery{Source: source, AppName: "web", AppProject: s.name})))
	s.check(strings.Contains(details, `[{"name":"image.tag","value":"v1"},{"name":"ports[0]","value":"80"}]`), "got %s", details)
	callFails(s, tenant, rpc.GetRepoAppDetails, &rpc.RepoAppDetailsQuery{Source: source, AppName: "web"}, rpc.PermissionDenied, "")

	for _, path := range []string{"repositories", "repositories/" + url.QueryEscape(address) + "?appProject=other", "repocreds"} {
		status, body := s.rest(s.adminToken(), http.MethodGet, "/api/v1/"+path, "")
		s.check(status == http.StatusOK && !strings.Contains(body, password), "%s: %d %s", path, status, body)
	}
	events := string(s.encode(s.list("Event", metav1.ListOptions{FieldSelector: "involvedObject.kind=Secret"})))
	s.check(strings.Contains(events, "tenant added repository "+address) && !strings.Contains(events+s.log(), password), "the events are %s", events)
}

func TestAPIRepositoriesAreTriedAndRenamed(t *testing.T) {
	const password = "the-stored-password"
	s := beginAlone(t, "{}")
	s.commit(app(configMap("a")))
	s.repo.RequireAuth("ci", password)
	admin, address := s.as(s.adminToken()), s.repo.URL
	keeper := s.as(s.userToken("keeper", "p, keeper, repositories, get, *, allow\np, keeper, repositories, update, *, allow"))
	login := &rpc.Repository{Repo: address, Username: "ci", Password: password}

	call(s, admin, rpc.TryRepository, &rpc.RepoTryRequest{Repo: login})
	s.check(len(call(s, admin, rpc.ListRepositories, &rpc.RepoQuery{}).Items) == 0, "a test has stored the repository")
	callFails(s, keeper, rpc.TryRepository, &rpc.RepoTryRequest{Repo: login}, rpc.PermissionDenied, "create")

	call(s, admin, rpc.CreateRepository, &rpc.RepoCreateRequest{Repo: login})
	call(s, keeper, rpc.TryRepository, &rpc.RepoTryRequest{Repo: login})
	callFails(s, keeper, rpc.TryRepository, &rpc.RepoTryRequest{Repo: &rpc.Repository{Repo: address}}, rpc.InvalidArgument, "401")

	call(s, keeper, rpc.RenameRepository, &rpc.RepoRenameRequest{Repo: address, Name: "shop"})
	got := probed(s, keeper, rpc.GetRepository, &rpc.RepoQuery{Repo: address, ForceRefresh: true})
	s.check(got.Name == "shop" && got.HasLogin && got.ConnectionState.Status == rpc.ConnectionSuccessful, "got %+v", got)
}

func TestAPIRepositoriesOfCharts(t *testing.T) {
	s, ca := beginAlone(t, "{}"), certs.New(t)
	admin, index, images := s.as(s.adminToken()), chartserver.Start(t, ca.ServerConfig()), registry.Start(t, ca.ServerConfig())
	index.Publish("web", "1.0.0", nil)
	images.PushChart("team", "web", "2.0.0", nil)
	images.RequireToken("ada", chartPassword)
	// A login ends with this request, which real registries answer for a token with no scope.
	images.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v2/" || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
				next.ServeHTTP(w, r)
			}
		})
	})

	helm := &rpc.RepoCreateRequest{Repo: &rpc.Repository{Repo: index.URL, Type: "helm", Name: "index"}}
	callFails(s, admin, rpc.CreateRepository, helm, rpc.InvalidArgument, "certificate")
	host, _, _ := strings.Cut(index.Host, ":")
	trusted := []rpc.Certificate{{ServerName: host, CertType: rpc.CertificateTLS, CertData: []byte(ca.Cert)}}
	call(s, admin, rpc.CreateCertificates, &rpc.CertificateCreateRequest{Certificates: &rpc.CertificateList{Items: trusted}})
	call(s, admin, rpc.CreateRepository, helm)
	charts := string(s.encode(call(s, admin, rpc.ListHelmCharts, &rpc.RepoQuery{Repo: index.URL})))
	s.check(charts == `{"items":[{"name":"web","versions":["1.0.0"]}]}`, "got %s", charts)

	query := &rpc.RepoAccessQuery{Repo: images.Host + "/team", Type: "helm", EnableOCI: true}
	call(s, admin, rpc.ValidateRepository, query)
	query.Username, query.Password = "ada", "wrong"
	callFails(s, admin, rpc.ValidateRepository, query, rpc.InvalidArgument, "log in")
	call(s, admin, rpc.CreateRepository, &rpc.RepoCreateRequest{Repo: &rpc.Repository{Repo: query.Repo, Type: "helm", Username: "ada", Password: chartPassword}})
	tags := call(s, admin, rpc.ListOCITags, &rpc.RepoQuery{Repo: "oci://" + query.Repo + "/web"}).Tags
	s.check(slices.Equal(tags, []string{"2.0.0"}), "got %v", tags)

	// A server that never answers does not keep the list from telling of the other.
	release := make(chan struct{})
	defer close(release)
	index.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release })
	})
	list := callUntil(s, admin, rpc.ListRepositories, &rpc.RepoQuery{ForceRefresh: true}, func(list *rpc.RepositoryList) bool {
		return len(list.Items) != 2 || list.Items[0].ConnectionState.Status != rpc.ConnectionUnknown
	}).Items
	s.check(len(list) == 2 && list[0].ConnectionState.Status == rpc.ConnectionSuccessful && list[1].ConnectionState.Status == rpc.ConnectionUnknown, "got %s", s.encode(list))
}

func TestAPIClusters(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	s.runKubectl("create serviceaccount deployer --namespace _name_")
	s.allow("deployer", "_name_", "configmaps")
	login, server := s.runKubectl("create token deployer --namespace _name_"), s.cluster.Config.Host
	admin, tenant := s.as(s.adminToken()), s.as(s.userToken("tenant", s.expand("p, tenant, clusters, *, _name_/*, allow")))
	create := func(edit func(*rpc.Cluster)) *rpc.ClusterCreateRequest {
		c := &rpc.Cluster{Server: server, Name: s.name, Project: s.name, Namespaces: []string{s.name}}
		c.Config = rpc.ClusterConfig{BearerToken: login, TLS: rpc.ClusterTLS{CAData: s.cluster.Config.CAData}}
		edit(c)
		return &rpc.ClusterCreateRequest{Cluster: c}
	}
	callFails(s, tenant, rpc.CreateCluster, create(func(c *rpc.Cluster) { c.Config.Exec = &rpc.ClusterExec{Command: "false"} }), rpc.PermissionDenied, "all clusters")
	callFails(s, tenant, rpc.CreateCluster, create(func(c *rpc.Cluster) { c.Server = argo.KubernetesInternalAPIServerAddr }), rpc.PermissionDenied, "all clusters")
	callFails(s, tenant, rpc.CreateCluster, create(func(c *rpc.Cluster) { c.Name = "in-cluster" }), rpc.AlreadyExists, "choose another")
	callFails(s, tenant, rpc.CreateCluster, create(func(c *rpc.Cluster) { c.Config.BearerToken = "" }), rpc.InvalidArgument, "refuses the login")
	call(s, tenant, rpc.CreateCluster, create(func(*rpc.Cluster) {}))
	call(s, tenant, rpc.CreateCluster, create(func(*rpc.Cluster) {}))
	s.deploy(app(configMap("a")), ownProject, toRemote)

	byName := &rpc.ClusterQuery{ID: &rpc.ClusterID{Type: "name", Value: s.name}}
	shown := probed(s, tenant, rpc.InvalidateClusterCache, byName)
	s.check(shown.Info.ApplicationsCount == 1 && shown.ServerVersion != "" && shown.RefreshRequestedAt != nil, "got %s", s.encode(shown))
	shown.Labels = map[string]string{"region": "eu"}
	shown = probed(s, tenant, rpc.UpdateCluster, &rpc.ClusterUpdateRequest{Cluster: shown, ID: &rpc.ClusterID{Value: server}})
	s.check(shown.ConnectionState.Status == rpc.ConnectionSuccessful && shown.Labels["region"] == "eu", "a reply that was sent back gives %s", s.encode(shown))
	callFails(s, tenant, rpc.UpdateCluster, &rpc.ClusterUpdateRequest{Cluster: &rpc.Cluster{}, ID: byName.ID, UpdatedFields: []string{"project"}}, rpc.PermissionDenied, "")
	s.check(len(call(s, tenant, rpc.ListClusters, &rpc.ClusterQuery{}).Items) == 1, "the tenant sees the local cluster")
	all := string(s.encode(probed(s, admin, rpc.ListClusters, &rpc.ClusterQuery{})))
	s.check(strings.Count(all, `"status":"Successful"`) == 4 && !strings.Contains(all, login) &&
		!strings.Contains(all, base64.StdEncoding.EncodeToString(s.cluster.Config.CAData)), "got %s", all)

	call(s, tenant, rpc.DeleteCluster, byName)
	s.reports(argo.ApplicationConditionInvalidSpecError, "no cluster has the name")
	s.exist("ConfigMap/a")
}
