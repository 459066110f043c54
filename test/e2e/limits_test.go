package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/registry"
)

var fullSize = flag.Bool("limits", false, "try each limit at its full size, which takes minutes and 4 GiB")

const (
	mebibyte = 1 << 20
	// mostResident is the most memory that Moor's own process may take on the way to any limit, in MiB.
	mostResident = 1024
	byHand       = "syncPolicy: null"
)

// Each case goes just below a limit, and then far above it. The tests of the packages have the same limits, set low.
func TestLimits(t *testing.T) {
	if !*fullSize {
		t.Skip("make test-limits runs this")
	}
	for name, tell := range map[string]func(*story){
		"fileSize": func(s *story) {
			padded := func(mebibytes int) files {
				return files{"app/a.yaml": showing("v") + strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", mebibytes<<10)}
			}
			s.takes(padded(31))
			s.refuses(padded(256), "32 MiB", "limits.fileSize")
		},
		"outputSize": func(s *story) {
			s.takes(megabytes("app", 133))
			s.refuses(megabytes("app", 512), "128 MiB", "limits.outputSize")
		},
		"objects and status": func(s *story) {
			many := func(count int) files {
				name := strings.Repeat("a", 100) + "{{ . }}"
				return chart("", fmt.Sprintf("{{ range until %d }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '%s'}}\n{{ end }}", count-1, name),
					"{apiVersion: v1, kind: ServiceAccount, metadata: {name: last}}")
			}
			s.takes(many(10_000))
			listed := s.app().Status.Resources
			s.check(len(listed) < 10_000 && slices.ContainsFunc(listed, func(r argo.ResourceStatus) bool { return r.Kind == "ServiceAccount" }),
				"the status lists %d objects, or has lost a kind", len(listed))
			s.refuses(many(100_000), "10000 objects", "limits.objects")
		},
		"renderMemory": func(s *story) {
			holding := func(megabytes int) files {
				return chart("", showing(fmt.Sprintf(`{{ $l := list }}{{ range until %d }}{{ $l = append $l (repeat 1000000 "x") }}{{ end }}{{ len $l }}`, megabytes)))
			}
			s.takes(holding(850))
			s.refuses(holding(100_000), "1 GiB", "limits.renderMemory")
		},
		"renderTime": func(s *story) {
			s.takes(moorTS("app", `cm("a", "fine")`))
			s.refuses(moorTS("app", "{ for (;;) {} }"), "1m30s", "limits.renderTime")
		},
		"artifactSize": func(s *story) {
			store := registry.Start(s, nil)
			s.chartSecret("store", "type: oci, insecureOCIForceHttp: 'true', url: 'oci://"+store.Host+"/web'")
			store.Push("web", "below", registry.Layer{Type: registry.Plain, Content: s.paddedArchive(511)})
			store.Push("web", "above", registry.Layer{Type: registry.Plain, Content: s.paddedArchive(7 << 10)})
			s.create("source: {repoURL: 'oci://" + store.Host + "/web', targetRevision: below}")
			s.comesTo("ConfigMap/a", "v")
			s.change("source: {targetRevision: above}")
			s.comesToSay("512Mi", "limits.artifactSize")
		},
		// This one is set low, to spare the disk.
		"storeSize": func(s *story) {
			noise := func(mebibytes int) files {
				data := make([]byte, mebibytes*mebibyte)
				_, _ = rand.Read(data)
				return app(configMap("a")).and(files{"noise": string(data)})
			}
			s.add(thing("v1", "ConfigMap", "moor-cm", "metadata: {namespace: _control_}", "data: {limits.storeSize: 16Mi}"))
			s.takes(noise(15))
			s.refuses(noise(128), "limits.storeSize")
		},
		"jq": func(s *story) {
			s.deploy(app(configMap("a")))
			for expression, limit := range map[string]string{"until(false; .)": "1s", `select(reduce range(99) as $i ("x"; . + .))`: "256 MiB"} {
				s.change("ignoreDifferences: [{kind: ConfigMap, jqPathExpressions: ['" + expression + "']}]")
				s.says("its limit of " + limit)
			}
		},
		"Lua": func(s *story) {
			const check = "resource.customizations.health.ConfigMap"
			s.customize(check, "local n = 0 for i = 1, 1000000 do n = n + i end return {status = 'Healthy', message = 'counted'}")
			s.deploy(app(configMap("a")))
			s.gets(s.ref(), listed("a", "health.message"), "counted")
			for script, limit := range map[string]string{"while true do end": "1s", "local s = 'x' for i = 1, 99 do s = s .. s end": "128 MiB"} {
				s.customize(check, script)
				s.reports(argo.ApplicationConditionComparisonError, limit)
			}
			s.customize(check, "return {status = 'Healthy'}")
			s.reportsNothing()
		},
		"Rego": func(s *story) {
			s.add(project())
			s.enact("deny if count(numbers.range(1, to_number(input.data.k))) == 0\n" +
				"deny if { input.data.k == \"2\"; r := numbers.range(1, 9999); r[_] + r[_] + r[_] < 0 }")
			s.deploy(app(configMap("a", "data: {k: '100000'}")), ownProject)
			for count, limit := range map[string]string{"100000000000": "too much memory", "2": "more than 1s"} {
				s.push(app(configMap("a", "data: {k: '"+count+"'}")))
				s.says(limit)
			}
			s.has("ConfigMap/a", value, "100000")
		},
		"Rego on a plan": func(s *story) {
			s.add(project())
			s.enact("deny if { some step in input.steps; r := numbers.range(1, to_number(step.after.data.k)); r[_] + r[_] < 0 }")
			began := time.Now()
			s.deploy(app(configMap("a", "data: {k: '1500'}")), ownProject)
			s.Logf("allowed after %s", time.Since(began).Round(100*time.Millisecond))
			s.push(app(configMap("a", "data: {k: '99999'}")))
			s.says("more than 10s")
			s.has("ConfigMap/a", value, "1500")
		},
		"requestSize": func(s *story) {
			header := http.Header{"Authorization": {"Bearer " + s.adminToken()}, "Content-Type": {"application/json"}}
			s.posts("/api/v1/projects", header, `{"project": {"metadata": {"name": "large"}}}`, 16, "limits.requestSize")
		},
		"webhook": func(s *story) {
			s.posts("/api/webhook", http.Header{"X-Github-Event": {"push"}}, `{"ref": "refs/heads/main", "repository": {"html_url": "https://git.test/a"}}`, 50, "webhook.maxPayloadSizeMB")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := beginApart(t)
			tell(s)
			other := s.sibling("other")
			other.repo = s.newRepo("other")
			other.deploy(app(configMap("other")))
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.replicas[0].PID()))
			if _, peak, found := strings.Cut(string(status), "VmHWM:"); err == nil && found {
				var kibibytes int
				_, err = fmt.Sscan(peak, &kibibytes)
				s.Logf("Moor took %d MiB at most", kibibytes>>10)
				s.check(err == nil && kibibytes>>10 <= mostResident, "that is over %d MiB", mostResident)
			}
		})
	}
}

func TestSourceOutputOfAllSourcesCounts(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(thing("v1", "ConfigMap", "moor-cm", "metadata: {namespace: _control_}", "data: {limits.outputSize: 1Mi}"))
	s.takes(megabytes("app", 1).and(megabytes("more", 1)))
	s.change("source: null, sources: [{repoURL: _repo_, path: app}, {repoURL: _repo_, path: more}]")
	s.comesToSay("1 MiB", "limits.outputSize")
}

// takes checks that an app is compared with all that it renders.
func (s *story) takes(tree files) {
	s.Helper()
	s.propose(tree, byHand)
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.reportsNothing()
}

func (s *story) refuses(tree files, words ...string) {
	s.Helper()
	s.commit(tree)
	began := time.Now()
	s.refresh()
	s.reports(argo.ApplicationConditionComparisonError, words...)
	s.Logf("refused after %s", time.Since(began).Round(100*time.Millisecond))
}

// megabytes returns ConfigMaps of a million bytes each.
func megabytes(folder string, count int) files {
	tree := files{}
	for i := range count {
		tree[fmt.Sprintf("%s/%d.json", folder, i)] = fmt.Sprintf(
			`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "%s-%d"}, "data": {"k": "%s"}}`, folder, i, strings.Repeat("x", 1_000_000))
	}
	return tree
}

// paddedArchive returns an app beside a file of zeros. Pieces of gzip can be joined, so it is never held unpacked.
func (s *story) paddedArchive(mebibytes int) []byte {
	zipped := func(plain []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(plain)
		s.must(w.Close())
		return packed.Bytes()
	}
	var head bytes.Buffer
	archive := tar.NewWriter(&head)
	s.must(archive.WriteHeader(&tar.Header{Name: "app/a.yaml", Size: int64(len(showing("v")))}))
	_, _ = io.WriteString(archive, showing("v"))
	s.must(archive.WriteHeader(&tar.Header{Name: "padding", Size: int64(mebibytes) * mebibyte}))
	return slices.Concat(zipped(head.Bytes()), bytes.Repeat(zipped(make([]byte, mebibyte)), mebibytes), zipped(make([]byte, 1024)))
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

// posts sends JSON that is padded to a limit in MiB, and then to a hundred times that. It does not say how long a body is.
func (s *story) posts(path string, header http.Header, body string, limit int64, setting string) {
	s.Helper()
	for size, want := range map[int64]string{limit * mebibyte: "200 ", 100 * limit * mebibyte: setting} {
		request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.replicas[0].URL+path, io.LimitReader(io.MultiReader(strings.NewReader(body), spaces{}), size))
		s.must(err)
		request.Header = header
		response, err := (&http.Client{Timeout: *patience}).Do(request)
		s.must(err)
		reply, _ := io.ReadAll(response.Body)
		s.must(response.Body.Close())
		s.check(strings.Contains(response.Status+" "+string(reply), want), "%d bytes get %s %s, want %q", size, response.Status, reply, want)
	}
}
