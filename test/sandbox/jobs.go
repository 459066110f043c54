package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/test/sandbox/process"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// RunLocally is the label of a pod that kwok leaves to a Runner.
const RunLocally = "sandbox.moorcd.io/run"

// Runner plays the kubelet for the pods of one namespace that have the label RunLocally. It runs each
// container's command as a process of this machine, with the container's variables and a folder for each volume.
type Runner struct {
	// Env stands in for an image with Pulumi: it puts that on PATH, with the YAML language and the provider files.
	Env []string

	cluster           *Cluster
	namespace, binary string
	dir               string
	stop              context.CancelFunc
	group             sync.WaitGroup
	// running has a function that kills each pod's process, by the pod's name.
	running sync.Map
}

// StartRunner returns one that runs until it is stopped. binary stands in for Moor's image, and is on the PATH of the others.
func (c *Cluster) StartRunner(ctx context.Context, namespace, binary string) (*Runner, error) {
	paths, err := programs.Get(ctx, os.Stderr, programs.Pulumi()...)
	if err != nil {
		return nil, err
	}
	if err := c.needKubelet(ctx); err != nil {
		return nil, err
	}
	r := &Runner{cluster: c, namespace: namespace, binary: binary}
	if r.dir, err = os.MkdirTemp(c.Dir, "runner-"); err != nil {
		return nil, err
	}
	for link, target := range map[string]string{
		"bin/moor": binary, "bin/pulumi": paths["pulumi"],
		"home/plugins/language-yaml-v1.0.0/pulumi-language-yaml":   paths["pulumi-language-yaml"],
		"home/plugins/resource-files-v1.0.0/pulumi-resource-files": paths["pulumi-resource-files"],
	} {
		link = filepath.Join(r.dir, link)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(target, link)); err != nil {
			return nil, err
		}
	}
	r.Env = []string{
		"PATH=" + filepath.Join(r.dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"PULUMI_HOME=" + filepath.Join(r.dir, "home"), "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		// Pulumi and its plugins live for less than a second, and would spend a fifth of it collecting garbage.
		"GOGC=400",
	}
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.group.Go(func() { r.follow(ctx) })
	return r, nil
}

// Stop kills all that runs, and waits for that.
func (r *Runner) Stop() {
	r.stop()
	r.group.Wait()
}

// Kill ends the processes of all pods as the loss of their node would.
func (r *Runner) Kill() {
	r.running.Range(func(_, kill any) bool {
		kill.(context.CancelFunc)()
		return true
	})
}

// Logs returns all that the pods have printed.
func (r *Runner) Logs() string {
	var all strings.Builder
	// The pattern is valid, and a log that is missing has no lines.
	files, _ := filepath.Glob(filepath.Join(r.dir, "*", "*.log"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all.Write(text)
	}
	return all.String()
}

func (r *Runner) follow(ctx context.Context) {
	seen := map[types.UID]bool{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		// With no version, a watch begins with the pods that are there.
		watch, err := r.cluster.client.Resource(core("pods")).Namespace(r.namespace).Watch(ctx, metav1.ListOptions{LabelSelector: RunLocally})
		if err != nil {
			return
		}
		defer watch.Stop()
		for event := range watch.ResultChan() {
			var pod corev1.Pod
			object, ok := event.Object.(*unstructured.Unstructured)
			if ok && runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod) == nil && pod.Spec.NodeName != "" && !seen[pod.UID] {
				seen[pod.UID] = true
				r.group.Go(func() { r.runPod(ctx, &pod) })
			}
		}
	}, 100*time.Millisecond)
}

func (r *Runner) runPod(ctx context.Context, pod *corev1.Pod) {
	report := func(phase corev1.PodPhase, state string) {
		status := fmt.Appendf(nil, `{"status": {"phase": %q, "containerStatuses": [{"name": %q, "image": %q, "imageID": "", "ready": false, "restartCount": 0, "state": %s}]}}`,
			phase, pod.Spec.Containers[0].Name, pod.Spec.Containers[0].Image, state)
		// A pod that is gone needs no status.
		_, _ = r.cluster.client.Resource(core("pods")).Namespace(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	}
	local := &Pod{Spec: pod.Spec, cluster: r.cluster, name: pod.Name, namespace: pod.Namespace, dir: filepath.Join(r.dir, pod.Name)}
	containers, err := r.prepare(ctx, local)
	if err != nil {
		report(corev1.PodPending, fmt.Sprintf(`{"waiting": {"reason": "CreateContainerConfigError", "message": %q}}`, err))
		return
	}
	report(corev1.PodRunning, `{"running": {}}`)
	life, kill := context.WithCancel(ctx)
	defer kill()
	r.running.Store(pod.Name, kill)
	defer r.running.Delete(pod.Name)
	logFile := filepath.Join(local.dir, "pod.log")
	r.cluster.realLogs.Store(pod.UID, logFile)
	err = runInTurn(life, containers, logFile)
	// Moor's copy is large.
	_ = os.RemoveAll(filepath.Join(local.dir, "program"))
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		report(corev1.PodSucceeded, `{"running": null, "terminated": {"exitCode": 0, "reason": "Completed"}}`)
	case exited:
		report(corev1.PodFailed, fmt.Sprintf(`{"running": null, "terminated": {"exitCode": %d, "reason": "Error"}}`, exit.ExitCode()))
	case life.Err() != nil:
		report(corev1.PodFailed, `{"running": null, "terminated": {"exitCode": 137, "reason": "Error"}}`)
	default:
		report(corev1.PodFailed, fmt.Sprintf(`{"running": null, "terminated": {"exitCode": 128, "reason": "StartError", "message": %q}}`, err))
	}
}

func (r *Runner) prepare(ctx context.Context, pod *Pod) (containers []Container, err error) {
	for _, volume := range pod.Spec.Volumes {
		if err := pod.fill(ctx, volume); err != nil {
			return nil, err
		}
	}
	for _, spec := range append(pod.Spec.InitContainers, pod.Spec.Containers...) {
		c, err := pod.Container(ctx, spec.Name, r.binary)
		if err != nil {
			return nil, err
		}
		if !filepath.IsAbs(c.Args[0]) {
			c.Args[0] = filepath.Join(r.dir, "bin", c.Args[0])
		}
		c.Env = append(append(c.Env, r.Env...), "SERVICE_ACCOUNT="+pod.Spec.ServiceAccountName)
		containers = append(containers, c)
	}
	return containers, nil
}

func runInTurn(ctx context.Context, containers []Container, logFile string) error {
	log, err := os.Create(logFile)
	if err != nil {
		return err
	}
	defer log.Close()
	for _, c := range containers {
		cmd := exec.Command(c.Args[0], c.Args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr = c.Env, log, log
		if err := process.Run(ctx, cmd); err != nil {
			return err
		}
	}
	return nil
}

// serveRealLog answers for a pod that a Runner has run, and reports whether it is one.
func (c *Cluster) serveRealLog(w io.Writer, pod types.UID) bool {
	file, ran := c.realLogs.Load(pod)
	if ran {
		// One that cannot be read is empty.
		text, _ := os.ReadFile(file.(string))
		_, _ = w.Write(text)
	}
	return ran
}
