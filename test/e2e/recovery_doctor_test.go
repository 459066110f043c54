package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/doctor"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// The checks that need no controller are tested in their package.

const exitUnhealthy = 2

// smokeLeft returns what there is of smoke tests.
func (s *story) smokeLeft() (names []string) {
	s.Helper()
	for _, kind := range []string{"Application", "AppProject", "ConfigMap"} {
		all, err := s.resource(kind, s.control).List(s.Context(), metav1.ListOptions{})
		s.must(err)
		for _, o := range all.Items {
			if strings.HasPrefix(o.GetName(), "moor-smoke-") {
				names = append(names, kind+"/"+o.GetName())
			}
		}
	}
	return names
}

func (s *story) leaderLeads() {
	s.Helper()
	s.appears("AppProject/default")
}

func TestRecoveryDoctorSmoke(t *testing.T) {
	s := beginAlone(t, "{}")
	d := s.desk()
	s.leaderLeads()
	s.edit("AppProject/default", "spec: {sourceRepos: [], destinations: [], clusterResourceWhitelist: []}")
	s.add(configMap("moor-smoke-mine", "metadata: {namespace: _control_}"))
	untouched := func() {
		s.Helper()
		left := s.smokeLeft()
		s.check(slices.Equal(left, []string{"ConfigMap/moor-smoke-mine"}), "after a smoke test there are %v", left)
	}

	d.moor(0, "doctor -n _control_ --smoke --bundle support.tar.gz --data-dir "+s.replicas[0].DataDir,
		"ok       leader", "ok       witness", "ok       disk", "Synced and Healthy after", " 0 failed, 0 with a warning", "tried from this machine", "Wrote support.tar.gz")
	untouched()
	writes, err := s.cluster.Writes()
	s.must(err)
	var verbs []string
	for _, w := range writes {
		if w.User == sandbox.MoorUser && w.Namespace == s.control && w.Resource == "configmaps" && strings.HasPrefix(w.Name, "moor-smoke-") && !w.DryRun {
			verbs = append(verbs, w.Verb)
		}
	}
	s.check(slices.Equal(verbs, []string{"patch", "delete"}), "the controller should have applied and deleted the ConfigMap, and has done %v", verbs)
	d.moor(exitError, "doctor -n _control_ --only clock --bundle support.tar.gz", "file exists")

	// No ConfigMap may be added.
	s.runKubectl("create quota none -n _control_ --hard configmaps=0")
	s.eventually("the quota holds", func() bool {
		_, err := s.tryAdd(configMap("probe", "metadata: {namespace: _control_}"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "exceeded quota")
	})
	var report doctor.Report
	s.must(json.Unmarshal([]byte(d.moor(exitUnhealthy, "doctor -n _control_ --smoke --only smoke -o json")), &report))
	last := report.Checks[len(report.Checks)-1]
	s.check(!report.Healthy && last.Status == doctor.Failed && strings.Contains(last.Cause, "exceeded quota"), "the report is %+v", report)
	untouched()
	s.runKubectl("delete quota none -n _control_")

	// With this the app becomes Degraded, so that Ctrl-C finds it deployed. Then the controller is gone, and cannot remove it.
	s.edit("ConfigMap/_control_/argocd-cm", `data: {resource.customizations.health.ConfigMap: 'return {status = "Degraded"}'}`)
	var output strings.Builder
	launch := func() *process.Process {
		output.Reset()
		cmd := d.command("doctor -n _control_ --smoke --only smoke --timeout 3s")
		cmd.Stdout, cmd.Stderr = &output, &output
		started, err := process.Start(cmd)
		s.must(err)
		return started
	}
	running := launch()
	defer func() { running.Kill() }()
	s.eventually("the ConfigMap is deployed and Degraded", func() bool {
		select {
		case <-running.Done():
			// Moor had not seen the health check yet, or a request took longer than the short timeout.
			s.Logf("the smoke test ended early:\n%s", &output)
			running = launch()
		default:
		}
		apps := s.list("Application", metav1.ListOptions{})
		return len(apps) == 1 && s.get("Application/"+apps[0].GetName(), "{.status.health.status}") == "Degraded" && len(s.smokeLeft()) == 4
	})
	start, keep := "$ moor run -n _control_", `--data-dir="${DIR:?}"`
	if *profile != "" {
		// The remedies are then about the chart's pods.
		start, keep = "logs --selector", "Mount a PersistentVolumeClaim"
	}
	s.restart(func() {
		s.must(running.Signal(syscall.SIGINT))
		s.check(running.Err() != nil && strings.Contains(output.String(), "it was interrupted"), "after Ctrl-C it says:\n%s", &output)
		untouched()
		d.moor(exitUnhealthy, "doctor -n _control_ --smoke --only leader", "has not renewed it", start, "nothing was created")
		s.must(os.RemoveAll(s.ended[0].DataDir))
	})
	s.eventually("the doctor warns of the lost witness", func() bool {
		return s.holdsAll(d.moor(0, "doctor -n _control_ --only witness"), []string{"with no witness", "outlives the pod", keep})
	})
}

func TestRecoveryDoctorMendsAPodThatHasNoNode(t *testing.T) {
	s := begin(t)
	d := s.desk()
	s.appears("ServiceAccount/default")
	s.add(deployment("moor").container("resources: {requests: {cpu: 100000}}"))
	s.add(deployment("crashing").failing())
	examine := func(app string) (last doctor.Check) {
		s.Helper()
		// The exit code follows from the report.
		text, _ := d.command("doctor -n _name_ --only pod -o json -l app=" + app).Output()
		var report doctor.Report
		s.must(json.Unmarshal(text, &report))
		for _, c := range report.Checks {
			if last.Status != doctor.Failed {
				last = c
			}
		}
		return last
	}
	s.eventually("a crash loop is reported", func() bool { return strings.Contains(examine("crashing").Cause, "CrashLoopBackOff") })
	s.eventually("the scheduler's words are reported", func() bool { return strings.Contains(examine("moor").Cause, "Insufficient cpu") })
	mend := exec.Command("sh", "-c", examine("moor").Command)
	mend.Env = []string{"PATH=" + filepath.Dir(s.cluster.Kubectl) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + d.dir}
	s.must(process.Run(s.Context(), mend))
	s.eventually("the pod passes", func() bool { return examine("moor").Status == doctor.OK })
}
