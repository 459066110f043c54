package benchmark

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
)

var bystanders = flag.Int("bystanders", 100, "how many synced Applications BenchmarkFailover has beside the one that it times")

const failovers = 3

// BenchmarkFailover times a sync that waits for a hook, from the signal to the leader until the
// standby has applied the next wave. The standby has never led, so it has fetched nothing.
func BenchmarkFailover(b *testing.B) {
	r := newRig(b)
	application := func(name, path string) string {
		return fmt.Sprintf(`---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd}, spec: {project: default,
  source: {repoURL: %q, path: %s}, syncPolicy: {automated: {}}, destination: {name: in-cluster, namespace: default}}}
`, name, r.repo.URL, path)
	}
	files := gitserver.Files{}
	documents := "---\n{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}\n"
	for app := range *bystanders {
		maps.Copy(files, configMapOf(app, "first"))
		documents += application(fmt.Sprint("app-", app), fmt.Sprint("apps/", app))
	}
	for round := range 2 * failovers {
		name := fmt.Sprint("timed-", round)
		files[name+"/wave.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
		files[name+"/hook.yaml"] = "{apiVersion: v1, kind: Pod, metadata: {name: " + name +
			", annotations: {argocd.argoproj.io/hook: PreSync}}, spec: {restartPolicy: Never, containers: [{name: main, image: task}]}}"
	}
	_, err := r.repo.Commit(files)
	r.must(err)
	r.must(r.cluster.Apply(r.Context(), []byte(documents)))
	start := func() *sandbox.Moor {
		moor, err := r.cluster.StartMoor(r.Context(), r.binary, "argocd")
		r.must(err)
		r.Cleanup(moor.Kill)
		return moor
	}
	leader, pods, times := start(), r.client.CoreV1().Pods("default"), map[string][]time.Duration{}
	for round := range 2 * failovers {
		name := fmt.Sprint("timed-", round)
		r.until(time.Second, func(ctx context.Context) (bool, error) {
			out, err := r.cluster.RunKubectl(ctx, nil, "get", "applications", "-n", "argocd", "--no-headers")
			return strings.Count(out, " Synced") == *bystanders+round, err
		})
		r.must(r.cluster.Apply(r.Context(), []byte(application(name, name))))
		r.until(100*time.Millisecond, func(ctx context.Context) (bool, error) {
			_, err := pods.Get(ctx, name, metav1.GetOptions{})
			return err == nil, nil
		})
		standby := start()
		r.openStream(leader)

		how, signalled := "killed", time.Now()
		if round%2 == 0 {
			leader.Kill()
		} else {
			how = "stopped"
			r.must(leader.Terminate())
		}
		// The hook ends only now, or the leader itself might go on.
		_, err := pods.Patch(r.Context(), name, types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`), metav1.PatchOptions{}, "status")
		r.must(err)
		r.until(20*time.Millisecond, func(ctx context.Context) (bool, error) {
			_, err := r.client.CoreV1().ConfigMaps("default").Get(ctx, name, metav1.GetOptions{})
			return err == nil, nil
		})
		leader, times[how] = standby, append(times[how], time.Since(signalled))
	}
	r.ReportMetric(0, "ns/op")
	for how, all := range times {
		slices.Sort(all)
		r.ReportMetric(all[len(all)/2].Seconds(), how+"-median-s")
		r.ReportMetric(all[len(all)-1].Seconds(), how+"-worst-s")
	}
}

// openStream returns once a watch of the apps is open. It ends with the replica.
func (r *rig) openStream(moor *sandbox.Moor) {
	as := func(token string) rpc.Conn {
		return client.New(client.Options{URL: moor.URL, Token: token, Transport: http.DefaultTransport})
	}
	secret, err := r.client.CoreV1().Secrets("argocd").Get(r.Context(), "argocd-initial-admin-secret", metav1.GetOptions{})
	r.must(err)
	session, err := rpc.CreateSession.Call(r.Context(), as(""), &rpc.SessionRequest{Username: "admin", Password: string(secret.Data["password"])})
	r.must(err)
	first := make(chan error, 1)
	note := func(err error) error {
		select {
		case first <- err:
		default:
		}
		return nil
	}
	go func() {
		_ = note(rpc.WatchApplications.Call(r.Context(), as(session.Token), &rpc.ApplicationQuery{}, func(*rpc.ApplicationWatchEvent) error { return note(nil) }))
	}()
	r.must(<-first)
}
