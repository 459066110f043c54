package doctor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/cli"
	"github.com/moorcd/moor/internal/doctor"
	"github.com/moorcd/moor/internal/install"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

var (
	cluster *sandbox.Cluster
	client  dynamic.Interface
	// programs is a folder with kubectl and moor, for the commands that are advised.
	programs string
	// records holds the names that the tests' name server knows. Each stands for 127.0.0.1.
	records sync.Map
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "moor" {
		check(confine())
		os.Exit(cli.Main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	// With the name server below, this keeps every test on loopback.
	check(os.Setenv("NO_PROXY", ".test,"+os.Getenv("NO_PROXY")+","+os.Getenv("no_proxy")))
	ctx := context.Background()
	cluster = must(sandbox.Start(ctx, sandbox.Options{APIServerOnly: true}))
	defer cluster.Stop()
	check(cluster.InstallCRDs(ctx, must(install.CRDs())))
	client, programs = must(dynamic.NewForConfig(cluster.Config)), filepath.Join(cluster.Dir, "programs")
	check(os.Mkdir(programs, 0o700))
	check(os.Symlink(cluster.Kubectl, filepath.Join(programs, "kubectl")))
	check(os.Symlink(must(os.Executable()), filepath.Join(programs, "moor")))

	names := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer names.Close()
	go serveNames(names)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.DialUDP("udp", nil, names.LocalAddr().(*net.UDPAddr))
	}}
	m.Run()
}

func serveNames(conn net.PacketConn) {
	for buffer := make([]byte, 1500); ; {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		var message dnsmessage.Message
		if message.Unpack(buffer[:n]) != nil || len(message.Questions) != 1 {
			continue
		}
		question := message.Questions[0]
		message.Response, message.Authoritative, message.Additionals = true, true, nil
		if _, known := records.Load(strings.TrimSuffix(question.Name.String(), ".")); !known {
			message.RCode = dnsmessage.RCodeNameError
		} else if question.Type == dnsmessage.TypeA {
			message.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
			}}
		}
		_, _ = conn.WriteTo(must(message.Pack()), from)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// patient is a control namespace of a test's own.
type patient struct {
	*testing.T
	doctor.Options
	config *rest.Config
}

const pause, patience = 200 * time.Millisecond, 20 * time.Second

var patients atomic.Int32

type files = map[string]string

// admit returns a patient on which only some checks are made.
func admit(t *testing.T, only ...string) *patient {
	p := &patient{t, doctor.Options{Namespace: fmt.Sprint("ward-", patients.Add(1)), Kubeconfig: cluster.Kubeconfig, Only: only}, cluster.Config}
	p.add("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", p.Namespace)
	return p
}

func (p *patient) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// add applies an object, with its status. Unless it says otherwise, it is in the patient's namespace.
func (p *patient) add(format string, args ...any) *unstructured.Unstructured {
	p.Helper()
	var o unstructured.Unstructured
	data, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", " ")))
	p.must(err)
	p.must(o.UnmarshalJSON(data))
	if o.GetNamespace() == "" && !slices.Contains([]string{"Namespace", "Node", "CustomResourceDefinition"}, o.GetKind()) {
		o.SetNamespace(p.Namespace)
	}
	plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	resource, options := client.Resource(plural).Namespace(o.GetNamespace()), metav1.ApplyOptions{FieldManager: "test", Force: true}
	stored, err := resource.Apply(p.Context(), o.GetName(), &o, options)
	if err == nil && o.Object["status"] != nil && o.GetKind() != "Application" {
		stored, err = resource.ApplyStatus(p.Context(), o.GetName(), &o, options)
	}
	p.must(err)
	return stored
}

func inJSON(value any) string { return string(must(json.Marshal(value))) }

func (p *patient) configMap(name string, data files) {
	p.Helper()
	p.add("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: %s}", name, inJSON(data))
}

func (p *patient) secret(name, role string, data files) {
	p.Helper()
	p.add("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {argocd.argoproj.io/secret-type: %q}}, stringData: %s}", name, role, inJSON(data))
}

func (p *patient) app(name, source string) {
	p.Helper()
	p.add("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: {project: default, destination: {name: in-cluster}, source: {%s}}}", name, source)
}

func (p *patient) examine() (*doctor.Exam, *doctor.Report) {
	p.Helper()
	exam, err := doctor.New(p.config, p.Options)
	p.must(err)
	report, err := exam.Run(p.Context())
	p.must(err)
	return exam, report
}

// finds returns the check that has a status, and all the words in its lines of the text.
func (p *patient) finds(status doctor.Status, words ...string) doctor.Check {
	p.Helper()
	_, report := p.examine()
	return p.in(report, status, words...)
}

func (p *patient) in(report *doctor.Report, status doctor.Status, words ...string) doctor.Check {
	p.Helper()
	for _, c := range report.Checks {
		text, _, _ := strings.Cut((&doctor.Report{Checks: []doctor.Check{c}}).Text(), "\n\n")
		if c.Status != status || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			continue
		}
		if status == doctor.Failed && (report.Healthy || c.Cause == "" || c.Advice == "" || c.Command == "") {
			p.Errorf("a failure must count, and have a cause, advice and a command:\n%s", report.Text())
		}
		return c
	}
	p.Fatalf("no check is %s and says %q:\n%s", status, words, report.Text())
	return doctor.Check{}
}

// recovers waits until all checks pass: the API server takes a moment to act on a role or a CRD.
func (p *patient) recovers() {
	p.Helper()
	var report *doctor.Report
	if wait.PollUntilContextTimeout(p.Context(), pause, patience, true, func(context.Context) (bool, error) {
		_, report = p.examine()
		return len(report.Checks) > 1 && !slices.ContainsFunc(report.Checks, func(c doctor.Check) bool { return c.Status != doctor.OK }), nil
	}) != nil {
		p.Fatalf("not all checks pass:\n%s", report.Text())
	}
}

// follow runs a check's command in a folder with the files that its advice asks for, and returns the output.
func (p *patient) follow(c doctor.Check, given files, env ...string) string {
	p.Helper()
	dir := p.TempDir()
	for name, content := range given {
		if !strings.Contains(c.Advice, name) {
			p.Errorf("the advice does not ask for %s: %s", name, c.Advice)
		}
		p.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	var output strings.Builder
	cmd := exec.Command("sh", "-c", c.Command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.Env = append([]string{"PATH=" + programs + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + cluster.Dir}, env...)
	if err := process.Run(p.Context(), cmd); err != nil {
		p.Fatalf("%s: %v\n%s", c.Command, err, &output)
	}
	return output.String()
}

// cures follows the advice, and sees all checks pass.
func (p *patient) cures(c doctor.Check, given files, env ...string) {
	p.Helper()
	p.follow(c, given, env...)
	p.recovers()
}

// editor returns the variable that has kubectl edit replace a text.
func (p *patient) editor(old, replacement string) string {
	script := filepath.Join(p.TempDir(), "editor")
	p.must(os.WriteFile(script, fmt.Appendf(nil, "sed 's|%s|%s|' \"$1\" >\"$1.new\" && mv \"$1.new\" \"$1\"\n", old, replacement), 0o600))
	return "KUBE_EDITOR=sh " + script
}

func (p *patient) kubectl(args ...string) string {
	p.Helper()
	output, err := cluster.RunKubectl(p.Context(), nil, append([]string{"-n", p.Namespace}, args...)...)
	p.must(err)
	return output
}

// behind puts a front before the API server, which may change its answers.
func (p *patient) behind(change func(*http.Response) error) {
	front := httputil.NewSingleHostReverseProxy(must(url.Parse(cluster.Config.Host)))
	front.Transport, front.ModifyResponse = must(rest.TransportFor(cluster.Config)), change
	server := httptest.NewServer(front)
	p.Cleanup(server.Close)
	p.config = &rest.Config{Host: server.URL, QPS: -1}
}

// as makes the doctor a user with no rights.
func (p *patient) as(user string) {
	p.config = rest.CopyConfig(cluster.Config)
	p.config.Impersonate.UserName = user
}
