package e2e

import (
	"context"
	"crypto/tls"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/grpcconn"
)

// overGRPC tells a story over gRPC and over grpc-web. It is given the HOST:PORT of a standby that serves TLS.
func overGRPC(t *testing.T, tell func(s *story, address string, web bool)) {
	t.Parallel()
	for name, web := range map[string]bool{"gRPC": false, "grpc-web": true} {
		t.Run(name, func(t *testing.T) {
			s := beginAlone(t, "{accounts.ci: apiKey}")
			s.adminPassword()
			secure, err := s.cluster.StartMoor(s.Context(), shared.binary, s.control, "--plaintext=false")
			s.must(err)
			s.replicas = append(s.replicas, secure)
			s.commit(app(configMap("a", "data: {k: first}"), secret("s", "stringData: {k: "+planMarker+"}")).and(in("next", configMap("a", "data: {k: second}"))))
			tell(s, strings.TrimPrefix(secure.URL, "http://"), web)
		})
	}
}

func TestAPITellsWhatAClusterServes(t *testing.T) {
	s := begin(t)
	cluster := call(s, s.as(s.adminToken()), rpc.GetCluster, &rpc.ClusterQuery{ID: &rpc.ClusterID{Type: "name", Value: "in-cluster"}})
	s.replyHolds(cluster, `"apps/v1"`, `"argoproj.io/v1alpha1/AppProject"`)
}

func TestAPIServesTheArgoCDProgram(t *testing.T) {
	program := os.Getenv("ARGOCD")
	if program == "" {
		t.Skip("set ARGOCD to the argocd program, v3.5.1, to run it against Moor")
	}
	overGRPC(t, func(s *story, address string, web bool) {
		home := s.TempDir()
		argocd := func(code int, line string, words ...string) string {
			s.Helper()
			args := strings.Fields(s.expand(line))
			if web {
				args = append(args, "--grpc-web")
			}
			ctx, cancel := context.WithTimeout(s.Context(), *patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, args...)
			cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			data, err := cmd.CombinedOutput()
			// It falls back on grpc-web by itself, and says so.
			out := string(data)
			if cmd.ProcessState.ExitCode() != code || !s.holdsAll(out, words) || strings.Contains(out, "Failed to invoke grpc") || strings.Contains(out, planMarker64) {
				s.Fatalf("argocd %s: %v; want exit code %d and %q in:\n%s", line, err, code, words, out)
			}
			return strings.TrimSpace(out)
		}
		argocd(20, "login "+address+" --insecure --username admin --password wrong", "Unauthenticated")
		argocd(0, "login "+address+" --insecure --username admin --password="+s.adminPassword(), "logged in successfully")
		argocd(0, "version", "argocd-server: v3.5.1+moor.", "Helm Version: v4")
		argocd(0, "version --plaintext --server "+strings.TrimPrefix(s.replicas[0].URL, "http://"), "argocd-server: v3.5.1+moor.")
		argocd(0, "repo add _repo_ --name shop --username u --password "+planMarker, "added")
		argocd(0, "repo list", "_repo_", "shop", "Successful")
		argocd(0, "cluster list", "https://kubernetes.default.svc", "in-cluster")
		argocd(0, "proj list", "default")

		argocd(0, "app create _name_ --repo _repo_ --path app --dest-server https://kubernetes.default.svc --dest-namespace _name_", "created")
		argocd(0, "app get _name_ --refresh", "OutOfSync", "ConfigMap")
		argocd(0, "app list", "_control_/_name_", "_repo_")
		argocd(1, "app diff _name_", "k: first")
		argocd(0, "app sync _name_", "Succeeded")
		argocd(0, "app wait _name_", "Healthy")
		s.has("ConfigMap/a", "{.data.k}", "first")
		argocd(0, "app diff _name_")
		argocd(0, "app manifests _name_", "kind: ConfigMap", "k: first", "kind: Secret")
		argocd(0, "app get _name_ -o tree", "ConfigMap/a")
		// Over grpc-web the program sends only the first part of an upload.
		if !web {
			local := s.desk()
			local.write(app(configMap("a", "data: {k: local}")))
			argocd(1, "app diff _name_ --server-side-generate --local "+local.dir, ">   k: local")
		}

		// It renders a local chart by what Moor says that the cluster serves.
		charted := s.desk()
		charted.write(chart("", showing(`{{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/AppProject" | ternary "served" "lacking" }}`)))
		argocd(1, "app diff _name_ --local "+charted.dir+"/app --local-repo-root "+charted.dir, "served")

		argocd(0, "app set _name_ --path next")
		argocd(1, "app diff _name_ --refresh", "<   k: first", ">   k: second")
		argocd(1, "app sync _name_", "require pruning")
		s.has("ConfigMap/a", "{.data.k}", "second")
		argocd(0, "app history _name_", "\n0 ", "\n1 ")
		argocd(0, "app rollback _name_ 0", "Succeeded")
		s.has("ConfigMap/a", "{.data.k}", "first")

		token := argocd(0, "account generate-token --account ci")
		s.eventually("the token counts", func() bool {
			_, err := try(s, grpcconn.Conn{URL: "https://" + address, Token: token, TLS: &tls.Config{InsecureSkipVerify: true}}, rpc.ListProjects, &rpc.ProjectQuery{})
			return err == nil
		})
		argocd(0, "account get-user-info --auth-token "+token, "Username: ci")
		argocd(20, "app delete _name_ -y --auth-token "+token, "PermissionDenied")
		argocd(1, "app logs _name_ --auth-token "+token, "PermissionDenied")
		argocd(0, "app delete _name_ -y", "deleted")
		s.goes("Application/_name_", "ConfigMap/a")
	})
}

// TestAPIServesGRPC makes the calls of TestAPIServesTheArgoCDProgram without the program.
func TestAPIServesGRPC(t *testing.T) {
	overGRPC(t, func(s *story, address string, web bool) {
		conn := grpcconn.Conn{URL: "https://" + address, Web: web, TLS: &tls.Config{InsecureSkipVerify: true}}
		s.check(strings.HasPrefix(call(s, conn, rpc.GetVersion, &rpc.Empty{}).Version, "v3.5.1+moor."), "the version is not Argo CD's")
		call(s, conn, rpc.GetSettings, &rpc.Empty{})
		conn.Token = call(s, conn, rpc.CreateSession, &rpc.SessionRequest{Username: "admin", Password: s.adminPassword()}).Token
		shows := func(reply any, words ...string) {
			s.Helper()
			s.check(s.holdsAll(string(s.encode(reply)), words), "want %q in %s", words, s.encode(reply))
		}
		call(s, conn, rpc.ValidateRepository, &rpc.RepoAccessQuery{Repo: s.repo.URL})
		call(s, conn, rpc.CreateRepository, &rpc.RepoCreateRequest{Repo: &rpc.Repository{Repo: s.repo.URL, Name: "shop"}})
		shows(call(s, conn, rpc.ListRepositories, &rpc.RepoQuery{}), "_repo_", "shop")
		shows(call(s, conn, rpc.ListClusters, &rpc.ClusterQuery{}), "in-cluster")
		shows(call(s, conn, rpc.ListProjects, &rpc.ProjectQuery{}), `"name":"default"`)

		draft := &argo.Application{Spec: argo.ApplicationSpec{Project: "default", Source: &argo.ApplicationSource{RepoURL: s.repo.URL, Path: "app"}}}
		draft.Name, draft.Spec.Destination = s.name, argo.ApplicationDestination{Name: "in-cluster", Namespace: s.name}
		call(s, conn, rpc.CreateApplication, &rpc.ApplicationCreateRequest{Application: draft})
		shows(call(s, conn, rpc.GetApplication, &rpc.ApplicationQuery{Name: s.name, Refresh: "normal"}), "OutOfSync")
		shows(call(s, conn, rpc.ListApplications, &rpc.ApplicationQuery{}), `"name":"_name_"`)
		shows(call(s, conn, rpc.ManagedResources, &rpc.ResourcesQuery{ApplicationName: s.name}), "first", `"liveState":"null"`)
		shows(call(s, conn, rpc.GetManifests, &rpc.ManifestQuery{Name: s.name}), "ConfigMap", "first")
		// waits follows an operation as the program does, and checks its effect.
		waits := func(started *argo.Application, entries int, value string) {
			s.Helper()
			ctx, cancel := context.WithTimeout(s.Context(), *patience)
			defer cancel()
			err := rpc.WatchApplications.Call(ctx, conn, &rpc.ApplicationQuery{Name: s.name, ResourceVersion: started.ResourceVersion}, func(event *rpc.ApplicationWatchEvent) error {
				app := event.Application
				if state := app.Status.OperationState; app.Operation == nil && len(app.Status.History) == entries && state.FinishedAt != nil && !app.Status.ReconciledAt.Before(state.FinishedAt) {
					return errHeardEnough
				}
				return nil
			})
			s.check(errors.Is(err, errHeardEnough), "the watch ended: %v", err)
			s.has("ConfigMap/a", "{.data.k}", value)
		}
		waits(call(s, conn, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name}), 1, "first")
		draft.Spec.Source.Path = "next"
		call(s, conn, rpc.UpdateApplicationSpec, &rpc.ApplicationUpdateSpecRequest{Name: s.name, Spec: &draft.Spec})
		waits(call(s, conn, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name}), 2, "second")
		waits(call(s, conn, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.name, ID: 0}), 3, "first")

		ci := conn
		ci.Token = call(s, conn, rpc.CreateAccountToken, &rpc.AccountTokenRequest{Name: "ci"}).Token
		shows(call(s, ci, rpc.GetUserInfo, &rpc.Empty{}), `"username":"ci"`)
		callFails(s, ci, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name}, rpc.PermissionDenied, "permission denied")
		call(s, conn, rpc.DeleteApplication, &rpc.ApplicationDeleteRequest{Name: s.name})
		s.goes("Application/_name_", "ConfigMap/a")
	})
}
