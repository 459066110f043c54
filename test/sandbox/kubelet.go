package sandbox

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
)

// LogStart is the annotation of a pod whose value, line by line, begins its simulated log.
const LogStart = "sandbox.moorcd.io/log"

// keptLines bounds the past of a running container's log, as rotation would.
const keptLines = 500

// needKubelet starts it unless it runs.
func (c *Cluster) needKubelet(ctx context.Context) error {
	c.kubeletMu.Lock()
	defer c.kubeletMu.Unlock()
	if c.kubelet != nil {
		return nil
	}
	return c.startKubelet(ctx)
}

// startKubelet answers the API server's requests for logs, shells and ports, in the place of the node's kubelet.
func (c *Cluster) startKubelet(ctx context.Context) error {
	// The library for streams logs each end of one as an error.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", c.serveLog)
	routes.HandleFunc("/exec/{namespace}/{pod}/{container}", serveExec)
	routes.HandleFunc("/portForward/{namespace}/{pod}", c.servePort)
	c.kubelet = httptest.NewUnstartedServer(routes)
	c.kubelet.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.kubelet.StartTLS()
	status := fmt.Appendf(nil, `{"status": {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}], "daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}}}`,
		c.kubelet.Listener.Addr().(*net.TCPAddr).Port)
	_, err := c.client.Resource(core("nodes")).Patch(ctx, "sandbox", types.MergePatchType, status, metav1.PatchOptions{}, "status")
	return err
}

func (c *Cluster) serveLog(w http.ResponseWriter, r *http.Request) {
	pod, err := c.client.Resource(core("pods")).Namespace(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	if c.serveRealLog(w, pod.GetUID()) {
		return
	}
	spec, _ := pod.Object["spec"].(map[string]any)
	made := madeUpLog{
		container: r.PathValue("container"), started: pod.GetCreationTimestamp().Time, start: pod.GetAnnotations()[LogStart],
		fails: pod.GetAnnotations()[Outcome] == Fail, task: spec["restartPolicy"] != "Always",
	}
	query, now := r.URL.Query(), time.Now().Truncate(time.Second)
	write := func(line logLine) {
		if query.Get("timestamps") == "true" {
			_, _ = io.WriteString(w, line.at.UTC().Format(time.RFC3339Nano)+" ")
		}
		_, _ = io.WriteString(w, line.text+"\n")
	}
	w.Header().Set("Content-Type", "text/plain")
	for _, line := range selectLines(made.until(now), query, now) {
		write(line)
	}
	for query.Get("follow") == "true" && made.runs() {
		_ = http.NewResponseController(w).Flush()
		now = now.Add(time.Second)
		select {
		case <-r.Context().Done():
			return
		case <-time.After(time.Until(now)):
			write(made.request(now))
		}
	}
}

type logLine struct {
	at   time.Time
	text string
}

// madeUpLog is what a container might have written. A server that runs adds a line each second.
type madeUpLog struct {
	container, start string
	started          time.Time
	fails, task      bool
}

func (l madeUpLog) runs() bool { return !l.fails && !l.task }

func (l madeUpLog) until(now time.Time) (lines []logLine) {
	texts := []string{"INFO starting " + l.container + " (a simulated log: no container runs)"}
	for text := range strings.Lines(l.start) {
		texts = append(texts, strings.TrimSuffix(text, "\n"))
	}
	switch {
	case l.fails:
		texts = append(texts, "ERROR exiting with status 1")
	case l.task:
		texts = append(texts, "INFO done")
	}
	for i, text := range texts {
		lines = append(lines, logLine{l.started.Add(time.Duration(i) * time.Microsecond), text})
	}
	for age := min(int(now.Sub(l.started).Seconds()), keptLines) - 1; l.runs() && age >= 0; age-- {
		lines = append(lines, l.request(now.Add(-time.Duration(age)*time.Second)))
	}
	return lines
}

func (l madeUpLog) request(at time.Time) logLine {
	n := int(at.Sub(l.started) / time.Second)
	if n%17 == 0 {
		return logLine{at, fmt.Sprintf("WARN request %d: GET /search 200 in %d ms, which is slow", n, 900+n%700)}
	}
	paths := []string{"/", "/products", "/cart", "/healthz", "/products/42"}
	return logLine{at, fmt.Sprintf("INFO request %d: GET %s 200 in %d ms", n, paths[n%len(paths)], 3+n*7%40)}
}

// selectLines applies sinceTime, sinceSeconds and tailLines.
func selectLines(lines []logLine, query url.Values, now time.Time) []logLine {
	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	if seconds, err := strconv.Atoi(query.Get("sinceSeconds")); err == nil {
		since = now.Add(-time.Duration(seconds) * time.Second)
	}
	for len(lines) > 0 && lines[0].at.Before(since) {
		lines = lines[1:]
	}
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(0, len(lines)-tail):]
	}
	return lines
}
