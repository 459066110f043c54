package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox"
)

const workloads = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: web}]}
---
apiVersion: v1
kind: Pod
metadata: {name: crashing, annotations: {sandbox.moorcd.io/outcome: fail}}
spec: {containers: [{name: main, image: web}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

func job(name, outcome string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {%s: %q}}
    spec: {restartPolicy: Never, containers: [{name: main, image: task}]}
`, name, sandbox.Outcome, outcome)
}

func start(t *testing.T, options sandbox.Options) (*sandbox.Cluster, func(args ...string) string) {
	t.Helper()
	cluster, err := sandbox.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	return cluster, func(args ...string) string {
		t.Helper()
		output, err := cluster.RunKubectl(t.Context(), nil, args...)
		if err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		return output
	}
}

func TestWorkloadsRunAsTheyAreTold(t *testing.T) {
	t.Parallel()
	cluster, kubectl := start(t, sandbox.Options{})
	if err := cluster.Apply(t.Context(), []byte(job("slow", sandbox.Hang)+job("good", "")+job("bad", sandbox.Fail)+"---"+workloads)); err != nil {
		t.Fatal(err)
	}
	wait := func(object, condition string) { kubectl("wait", "--timeout=90s", object, "--for="+condition) }
	wait("deployment/web", "condition=Available")
	wait("pod/crashing", "jsonpath={.status.containerStatuses[0].state.waiting.reason}=CrashLoopBackOff")
	wait("service/web", "jsonpath={.status.loadBalancer.ingress[0].ip}")
	wait("ingress/web", "jsonpath={.status.loadBalancer.ingress[0].ip}")
	wait("pvc/data", "jsonpath={.status.phase}=Bound")
	wait("job/good", "condition=Complete")
	wait("job/bad", "condition=Failed")

	if phase := kubectl("get", "pods", "--selector=job-name=slow", "--output=jsonpath={.items[*].status.phase}"); phase != "Pending" {
		t.Errorf("the pod that hangs is %q, want Pending", phase)
	}
	kubectl("annotate", "pods", "--all", sandbox.Outcome+"-")
	wait("job/slow", "condition=Complete")
	wait("pod/crashing", "condition=Ready")
	kubectl("delete", "--timeout=90s", "--cascade=foreground", "deployment/web")
}

func TestAuditAndStop(t *testing.T) {
	t.Parallel()
	cluster, kubectl := start(t, sandbox.Options{APIServerOnly: true, Audit: true})
	kubectl("create", "configmap", "tried", "--dry-run=server")
	kubectl("create", "configmap", "made")
	kubectl("delete", "configmap", "made", "--dry-run=server", "--cascade=orphan")
	if version := kubectl("get", "--raw=/version"); strings.Contains(version, "v0.0.0") {
		t.Errorf("the API server does not know its version: %s", version)
	}
	writes, err := cluster.Writes()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, w := range writes {
		got = append(got, fmt.Sprintf("%s %s %s/%s %d dry=%t policy=%s", w.User, w.Verb, w.Resource, w.Name, w.Code, w.DryRun, w.Propagation))
	}
	want := []string{
		"admin create configmaps/tried 201 dry=true policy=",
		"admin create configmaps/made 201 dry=false policy=",
		"admin delete configmaps/made 200 dry=true policy=Orphan",
	}
	if !slices.Equal(got, want) {
		t.Errorf("writes are %q, want %q", got, want)
	}

	cluster.Stop()
	if conn, err := net.Dial("tcp", strings.TrimPrefix(cluster.Config.Host, "https://")); err == nil {
		_ = conn.Close()
		t.Error("the API server still listens after Stop")
	}
	if _, err := os.Stat(cluster.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is still there after Stop: %v", err)
	}
}

func TestStartEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := sandbox.Start(ctx, sandbox.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
