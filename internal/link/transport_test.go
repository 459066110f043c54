package link_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/linktest"
	"github.com/moorcd/moor/test/proxy"
	"github.com/moorcd/moor/test/sandbox"
)

func through(address string) func(*url.URL) (*url.URL, error) {
	return func(*url.URL) (*url.URL, error) { return url.Parse(address) }
}

func TestEachFailureOnTheWayHasACauseAndARemedy(t *testing.T) {
	hub := newHub(t)
	answering := func(status int, header, value string) string {
		return linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header, value)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<html>hunter2</html>")
		})).URL
	}
	closed := func() string {
		address, err := sandbox.FreeAddress()
		if err != nil {
			t.Fatal(err)
		}
		return "http://" + address
	}
	line, guarded := linktest.NewLine(t, hub.URL), proxy.Start(t)
	guarded.RequireAuth("agent", "right")
	ancient := httptest.NewUnstartedServer(hub.Server)
	ancient.TLS = &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}
	ancient.StartTLS()
	t.Cleanup(ancient.Close)
	for name, c := range map[string]struct {
		hub, proxy string
		want       link.Reason
		says       string
	}{
		// No resolver is asked about a name with an empty label.
		"no such name":          {hub: "https://no..such", want: link.NoSuchHost, says: "no..such"},
		"closed port":           {hub: closed(), want: link.Unreachable, says: "refused"},
		"no TLS":                {hub: strings.Replace(hub.URL, "http", "https", 1), want: link.TLSFailed, says: "does not speak TLS"},
		"old TLS":               {hub: ancient.URL, want: link.TLSFailed, says: "TLS 1.2"},
		"proxy is down":         {line.URL, closed(), link.ProxyDown, "HTTPS_PROXY"},
		"proxy wants a login":   {line.URL, guarded.URLWith("agent", "hunter2"), link.ProxyLogin, "407"},
		"the same, with no TLS": {hub.URL, guarded.URL, link.ProxyLogin, "407"},
		"proxy refuses":         {line.URL, answering(403, "A", "b"), link.ProxyRefused, "NO_PROXY"},
		"proxy is not trusted":  {line.URL, proxy.StartTLS(t, certs.New(t).ServerConfig("127.0.0.1")).URLWith("agent", "hunter2"), link.ProxyDown, "certificate"},
		"bad proxy URL":         {line.URL, "http://agent:hunter2@%", link.ProxyDown, "not valid"},
		"a web page":            {hub: answering(200, "Content-Type", "text/html"), want: link.NotAHub, says: "web page"},
		"a sign-in":             {hub: answering(302, "Location", "https://sso.example.com/?state=hunter2"), want: link.NotAHub, says: "sso.example.com"},
		"an older Moor":         {hub: answering(404, "Content-Type", "application/json"), want: link.NotAHub, says: "upgrade"},
		"no backend":            {hub: answering(503, "Content-Type", "text/html"), want: link.Gateway, says: "503"},
		"a limit on bodies":     {hub: answering(413, "A", "b"), want: link.TooLarge, says: "16 MiB"},
		"an impostor":           {hub: answering(200, "Content-Type", "application/vnd.moor.link"), want: link.Garbled},
		"another hub":           {hub: linktest.NewHub(t).URL, want: link.WrongHub, says: "moor-hub-identity"},
	} {
		t.Run(name, func(t *testing.T) {
			client := pod(linktest.NewKeeper(hub.Token("a", "1", c.hub)))
			if c.proxy != "" {
				client.Proxy = through(c.proxy)
			}
			linktest.Start(t, client.Run)
			linktest.Await(t, "the agent has a fault", func() bool { return client.State().Fault != nil })
			fault := client.State().Fault
			if faults(t, fault, c.want, c.says); strings.Contains(fault.Error(), "hunter2") {
				t.Errorf("%q quotes too much", fault)
			}
		})
	}
}

func TestAProxyAndAnIngressPassAllAndReadNothing(t *testing.T) {
	hub := newHub(t)
	line, guarded := linktest.NewLine(t, linktest.Serve(t, http.StripPrefix("/cd", hub.Server)).URL), proxy.Start(t)
	guarded.RequireAuth("agent", "right")
	client := pod(linktest.NewKeeper(hub.Token("zanzibar", "1", line.URL+"/cd/")))
	client.Proxy = through(guarded.URLWith("agent", "right"))
	connects(t, client)
	echoes(t, client, "zanzibar", "hunter2")
	echoes(t, client, "zanzibar", strings.Repeat("compressible ", 1<<16))
	seen := line.Carried()
	if !strings.Contains(seen, "POST /cd/api/link HTTP/1.1") || len(guarded.Requests()) == 0 {
		t.Errorf("the proxy has seen %q, and the ingress %.300q", guarded.Requests(), seen)
	}
	if strings.Contains(seen, "hunter2") || strings.Contains(seen, "zanzibar") || len(seen) > 1<<16 {
		t.Errorf("the ingress has read too much, in %d bytes", len(seen))
	}
}

// counted is a body that tells how much of it was read.
type counted struct {
	io.Reader
	n int
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += n
	return n, err
}

func TestARecordedRequestIsOfNoUse(t *testing.T) {
	hub := newHub(t)
	var runs atomic.Int32
	once := link.Op[note, note]{Name: "once"}
	once.Handle(hub.Server, func(context.Context, link.Peer, *note) (*note, error) {
		return &note{strconv.Itoa(int(runs.Add(1)))}, nil
	})
	var hold atomic.Bool
	recorded := make(chan []byte, 1)
	tap := linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !hold.Swap(false) {
			hub.Server.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		recorded <- body
		w.WriteHeader(http.StatusBadGateway)
	}))
	a := pod(linktest.NewKeeper(hub.Token("a", "1", tap.URL)))
	record := func() []byte {
		echoes(t, a, "a", "x")
		hold.Store(true)
		var noise strings.Builder
		for range 1000 {
			noise.WriteString(rand.Text())
		}
		_, err := once.Call(t.Context(), a, &note{noise.String()})
		faults(t, err, link.Gateway)
		return <-recorded
	}
	send := func(when string, request []byte, wantRuns int32) (read int) {
		t.Helper()
		body := &counted{Reader: bytes.NewReader(request)}
		hub.Server.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, link.Path, body))
		if runs.Load() != wantRuns {
			t.Fatalf("%s, the op has run %d times", when, runs.Load())
		}
		return body.n
	}
	request := record()
	for _, at := range []int{0, 5, 40, 75, 200} {
		altered := bytes.Clone(request)
		altered[at] ^= 1
		send("with an altered head", altered, 0)
	}
	send("when it first arrives", request, 1)
	send("when it is replayed", request, 1)
	for range 200 {
		echoes(t, a, "a", "x")
	}
	send("when the hub has forgotten its id", request, 1)

	request = record()
	request[len(request)-1] ^= 1
	send("with an altered body", request, 1)
	request = record()
	hub.NewTerm()
	send("in the next term", request, 1)
	request = record()
	hub.Revoke("a")
	if read := send("once it is revoked", request, 1); read > 1<<10 {
		t.Errorf("the hub has read %d bytes of a stranger's request", read)
	}
}

func TestTwoReleasesOfSkewWorkBothWays(t *testing.T) {
	release := func(n int) link.Versions { return link.Versions{Oldest: max(1, n-2), Newest: n} }
	hub := newHub(t, func(s *link.Server) { s.Versions = release(7) })
	type later struct{ Text, Added string }
	for agent, want := range map[int]any{1: link.AgentTooOld, 4: link.AgentTooOld, 5: 5, 7: 7, 9: 7, 10: link.HubTooOld} {
		name := strconv.Itoa(agent)
		client := hub.Client(name, "1")
		client.Versions = release(agent)
		answer, err := link.Op[later, later]{Name: echo.Name}.Call(t.Context(), client, &later{"x", "unknown to the hub"})
		if reason, refused := want.(link.Reason); refused {
			faults(t, err, reason, map[link.Reason]string{link.AgentTooOld: "upgrade the agent", link.HubTooOld: "upgrade the hub"}[reason], "5 to 7")
			// Its token is not spent.
			echoes(t, &link.Client{Keeper: client.Keeper, Versions: release(6)}, name, "x")
			faults(t, client.Ping(t.Context()), reason)
			if trouble := hub.Server.Presence(name).Trouble; trouble == nil || trouble.Reason != reason {
				t.Errorf("of agent %d, the hub reports %v", agent, trouble)
			}
		} else if err != nil || answer.Text != name+":x" || client.State().Protocol != want {
			t.Errorf("agent %d gets %v, %v with protocol %d", agent, answer, err, client.State().Protocol)
		}
	}
}

func TestPollsShortenBehindAnImpatientIngress(t *testing.T) {
	hub := newHub(t)
	var cutOff, whole atomic.Int32
	ingress := linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limit := linktest.Timing.Poll / 2
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		began, answer := time.Now(), httptest.NewRecorder()
		if hub.Server.ServeHTTP(answer, r.WithContext(ctx)); ctx.Err() != nil {
			cutOff.Add(1)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		if cutOff.Load() > 0 && time.Since(began) >= limit/4 {
			whole.Add(1)
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		_, _ = w.Write(answer.Body.Bytes())
	}))
	connects(t, pod(linktest.NewKeeper(hub.Token("a", "1", ingress.URL))))
	linktest.Await(t, "polls run their time", func() bool { return whole.Load() >= 2 })
}

func TestSilenceIsNoticedOnBothSides(t *testing.T) {
	hub := newHub(t)
	var dead atomic.Bool
	hole := linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if dead.Load() {
			<-t.Context().Done()
		} else {
			hub.Server.ServeHTTP(w, r)
		}
	}))
	a := pod(linktest.NewKeeper(hub.Token("a", "1", hole.URL)))
	connects(t, a)
	dead.Store(true)
	_, err := echo.Call(t.Context(), a, &note{})
	faults(t, err, link.NoAnswer)
	noticed := time.Now()
	linktest.Await(t, "the hub misses the agent", func() bool { return !hub.Server.Presence("a").Connected })
	if p := hub.Server.Presence("a"); !p.Known || p.LastSeen.IsZero() || p.LastSeen.After(noticed) {
		t.Errorf("presence is %+v", p)
	}
}

func TestANewTermSaysNothingOfAnAgentUntilItsGraceIsOver(t *testing.T) {
	for grace, known := range map[time.Duration]bool{time.Hour: false, time.Millisecond: true} {
		t.Run(grace.String(), func(t *testing.T) {
			hub := newHub(t, func(s *link.Server) { s.Timing.Grace = grace })
			echoes(t, hub.Client("a", "1"), "a", "x")
			long := time.Now().Add(-time.Hour)
			hub.Change("a", func(m *link.Member) { m.LastSeen = long })
			hub.NewTerm()
			linktest.Await(t, "presence is as it should be", func() bool { return hub.Server.Presence("a") == link.Presence{Known: known, LastSeen: long} })
		})
	}
}

// BenchmarkOpenPolls nudges one of 1,000 connected agents. The memory that it reports is that of both ends.
func BenchmarkOpenPolls(b *testing.B) {
	const agents = 1000
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse + stats.StackInuse)
	}
	hub, before := linktest.NewHub(b, func(s *link.Server) { s.Timing = link.Timing{} }), inUse()
	var nudged [agents]<-chan struct{}
	var group sync.WaitGroup
	for i := range agents {
		client := hub.Client(strconv.Itoa(i), types.UID(strconv.Itoa(i)))
		nudged[i] = client.Nudged("apps")
		linktest.Start(b, client.Run)
		group.Go(func() { <-nudged[i] })
	}
	group.Wait()
	each := (inUse() - before) / agents / 1024
	for i := 0; b.Loop(); i = (i + 1) % agents {
		hub.Server.Nudge(strconv.Itoa(i), "apps")
		<-nudged[i]
	}
	b.ReportMetric(each, "KiB/agent")
}
