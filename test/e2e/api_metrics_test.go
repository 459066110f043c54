package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
	"github.com/moorcd/moor/test/sandbox/programs"
)

const monitoringDir = "../../deploy/monitoring"

func prometheusPrograms(t *testing.T) programs.Paths {
	t.Helper()
	paths, err := programs.Get(t.Context(), os.Stderr, programs.Prometheus())
	if errors.Is(err, programs.ErrNoApt) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAPIAlertRulesFireOnlyWhenSomethingIsWrong(t *testing.T) {
	t.Parallel()
	promtool := prometheusPrograms(t)["promtool"]
	for _, args := range []string{"check rules alerts.yaml", "test rules alerts_test.yaml"} {
		cmd := exec.Command(promtool, strings.Fields(args)...)
		cmd.Dir = monitoringDir
		if err := programs.Run(t.Context(), cmd); err != nil {
			t.Error(err)
		}
	}
}

// prometheus is a server that scrapes some replicas, and has Moor's alert rules.
type prometheus struct {
	*story
	url string
}

func (s *story) startPrometheus(program string, replicas ...*sandbox.Moor) prometheus {
	s.Helper()
	var targets []string
	for _, moor := range replicas {
		for line := range strings.Lines(moor.Log()) {
			var entry struct{ Msg, Address string }
			if s.must(json.Unmarshal([]byte(line), &entry)); entry.Msg == "serving metrics" {
				targets = append(targets, entry.Address)
			}
		}
	}
	return s.scrape(program, targets...)
}

// scrape starts a Prometheus for some targets, each given as host:port.
func (s *story) scrape(program string, targets ...string) prometheus {
	s.Helper()
	dir := s.TempDir()
	rules, err := filepath.Abs(monitoringDir + "/alerts.yaml")
	s.must(err)
	config := fmt.Sprintf(`{global: {scrape_interval: 500ms, evaluation_interval: 500ms}, rule_files: [%q],
		scrape_configs: [{job_name: moor, honor_labels: true, static_configs: [{targets: ["%s"]}]}]}`, rules, strings.Join(targets, `", "`))
	s.must(os.WriteFile(dir+"/config", []byte(config), 0o600))
	log, err := os.Create(dir + "/log")
	s.must(err)
	defer log.Close()
	cmd := exec.Command(program, "--config.file", dir+"/config", "--storage.tsdb.path", dir+"/data", "--web.listen-address", "127.0.0.1:0")
	cmd.Stderr, cmd.Env = log, []string{}
	server, err := process.Start(cmd)
	s.must(err)
	s.Cleanup(server.Kill)
	var address [][]byte
	s.eventually("Prometheus to listen", func() bool {
		text, _ := os.ReadFile(log.Name())
		address = regexp.MustCompile(`msg="Listening on".* address=(\S+)`).FindSubmatch(text)
		return address != nil
	})
	return prometheus{s, "http://" + string(address[1])}
}

// finds waits until a query has a result.
func (p prometheus) finds(queries ...string) {
	p.Helper()
	for _, query := range queries {
		p.eventually("a result for "+query, func() bool {
			response, err := http.PostForm(p.url+"/api/v1/query", url.Values{"query": {p.expand(query)}})
			p.must(err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			p.must(err)
			p.check(response.StatusCode != http.StatusBadRequest, "%s: %s", query, body)
			var reply struct{ Data struct{ Result []any } }
			return json.Unmarshal(body, &reply) == nil && len(reply.Data.Result) > 0
		})
	}
}

func TestAPIMetricsAreScrapedByPrometheus(t *testing.T) {
	paths := prometheusPrograms(t)
	s := beginAlone(t, "{}")
	flags := strings.Fields("--metrics-listen 127.0.0.1:0 --metrics-application-labels team --log-format json")
	// It leaves an anchor, of which the next replica has no witness.
	s.leaderLeads()
	s.must(s.replicas[0].Terminate())
	s.replicas, s.ended = nil, s.replicas
	leader := s.addReplica(flags...)
	s.deploy(app(configMap("a")))
	p := s.startPrometheus(paths["prometheus"], leader, s.addReplica(flags...))
	s.edit(s.ref(), "metadata: {labels: {team: pay}}")
	p.finds(`count(up == 1) == 2`, `sum(moor_leader) == 1`, `count(argocd_app_info) == 1`,
		`argocd_app_info{namespace="_control_", name="_name_", project="default", autosync_enabled="true", sync_status="Synced", health_status="Healthy",
			dest_server="https://kubernetes.default.svc", dest_namespace="_name_", operation=""}`,
		`argocd_app_labels{label_team="pay"}`, `argocd_app_sync_total{phase="Succeeded", dry_run="false"} == 1`, `absent(moor_commit_to_applied_seconds_count)`,
		`argocd_cluster_info{k8s_version=~"v1.+"}`, `argocd_cluster_api_resources == 1`, `argocd_git_request_total{request_type="fetch"} == 1`,
		`argocd_app_k8s_request_total{verb="Patch", resource_kind="configmaps", dry_run="false", response_code="201"} == 1`)

	s.ship(app(configMap("b")))
	p.finds(`moor_commit_to_applied_seconds_count == 1`, `moor_renders_total{cache="miss"} == 2`)
	s.ship(app(configMap("c")))
	for range 2 {
		s.remove("ConfigMap/a")
		s.appears("ConfigMap/a")
		s.synced()
		p.finds(`moor_self_heals_total`)
	}
	p.finds(`moor_self_heals_total == 2`, `argocd_cluster_events_total{kind="ConfigMap"}`)
	_, err := rpc.ListApplications.Call(s.Context(), s.as(""), &rpc.ApplicationQuery{})
	s.check(err != nil, "a call with no token was answered")
	p.finds(`grpc_server_handled_total{grpc_service="application.ApplicationService", grpc_method="List", grpc_code="Unauthenticated"} == 1`)

	s.change("syncPolicy: {automated: {selfHeal: false}}")
	s.settle()
	s.remove("ConfigMap/a")
	p.finds(`moor_app_out_of_sync_objects == 1`, `ALERTS{alertname="MoorAppNotSynced", name="_name_"}`, `ALERTS{alertname="MoorHasNoWitness"}`, `count(ALERTS) == 2`)

	// With that, each panel has something to show.
	_, _ = rpc.ListApplications.Call(s.Context(), s.as(""), &rpc.ApplicationQuery{})
	data, err := os.ReadFile(monitoringDir + "/dashboard.json")
	s.must(err)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	s.must(json.Unmarshal(data, &dashboard))
	s.check(len(dashboard.Panels) > 0, "the dashboard has no panels")
	for _, metric := range []string{"moor_restore_hold", "moor_restore_witness_missing", "moor_credential_failing", "moor_certificate_expiry_timestamp_seconds"} {
		s.check(strings.Contains(string(data), metric+"{"), "no panel shows %s", metric)
	}
	variables := strings.NewReplacer("$job", "moor", "$project", ".*", "$__rate_interval", "5m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			p.finds(variables.Replace(target.Expr))
		}
	}
}

func TestAPIMetricsAreSplitOverArgoCDsPorts(t *testing.T) {
	s := beginAlone(t, "{}")
	s.leaderLeads()
	s.must(s.replicas[0].Terminate())
	s.replicas, s.ended = nil, s.replicas
	leader := s.addReplica(strings.Fields("--metrics-listen 127.0.0.1:0 --metrics-listen-api 127.0.0.1:0 --metrics-listen-repo 127.0.0.1:0 --log-format json")...)
	s.deploy(app(configMap("a")))
	call(s, s.as(""), rpc.GetVersion, &rpc.Empty{})
	families := map[string]string{"--metrics-listen": "argocd_app_info", "--metrics-listen-api": "grpc_server_handled_total", "--metrics-listen-repo": "argocd_git_request_total"}
	ports := 0
	for line := range strings.Lines(leader.Log()) {
		var entry struct{ Msg, Address, Flag string }
		if s.must(json.Unmarshal([]byte(line), &entry)); entry.Msg != "serving metrics" {
			continue
		}
		ports++
		var text string
		s.eventually(entry.Flag+" serves its own", func() bool {
			response, err := http.Get("http://" + entry.Address + "/metrics")
			s.must(err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			s.must(err)
			text = string(body)
			return s.holdsAll(text, []string{families[entry.Flag], "go_goroutines"})
		})
		for flag, family := range families {
			s.check(flag == entry.Flag || !strings.Contains(text, family), "%s serves %s too", entry.Flag, family)
		}
	}
	s.check(ports == len(families), "%d ports are served", ports)
}
