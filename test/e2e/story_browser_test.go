package e2e

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/moorcd/moor/test/sandbox/process"
)

// browser keeps cookies and follows redirects, on loopback only.
type browser struct {
	*story
	client *http.Client
	// stopAt, if set, is a path to which a redirect is not followed.
	stopAt string
}

// visited is where a visit has ended.
type visited struct {
	status    int
	url, body string
	header    http.Header
}

// browser returns one whose user the provider of package oidcprovider takes for that name. ca may be nil.
func (s *story) browser(user string, ca []byte) *browser {
	s.Helper()
	jar, err := cookiejar.New(nil)
	s.must(err)
	jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1"}, []*http.Cookie{{Name: "user", Value: user}})
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(ca)
	b := &browser{story: s}
	b.client = &http.Client{Jar: jar, Timeout: *patience, Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	b.client.CheckRedirect = func(r *http.Request, via []*http.Request) error {
		if host := r.URL.Hostname(); r.URL.Path == b.stopAt || len(via) > 20 || host != "127.0.0.1" && host != "localhost" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return b
}

func (b *browser) visit(address string) visited {
	b.Helper()
	response, err := b.client.Get(address)
	b.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	b.must(err)
	return visited{response.StatusCode, response.Request.URL.String(), string(body), response.Header}
}

// sees visits an address, which must end with a status and a page that holds some words.
func (b *browser) sees(address string, status int, words ...string) visited {
	b.Helper()
	page := b.visit(address)
	for _, word := range append(words, "") {
		if page.status != status || !strings.Contains(page.body, word) {
			b.Fatalf("%s ended at %s with %d, want %d and %q:\n%.2000s", address, page.url, page.status, status, word, page.body)
		}
	}
	return page
}

var authorizationURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\S*code_challenge\S*`)

// runs runs a command with a file of logins, opens the address of the provider if it prints one, and returns its output.
func (b *browser) runs(code int, config, program string, args ...string) string {
	b.Helper()
	output, input, err := os.Pipe()
	b.must(err)
	defer output.Close()
	cmd := exec.Command(program, append(args, "--config", config)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = input, input, []string{"HOME=" + b.TempDir()}
	running, err := process.Start(cmd)
	b.must(err)
	defer running.Kill()
	b.must(input.Close())
	b.must(output.SetReadDeadline(time.Now().Add(*patience)))
	var said strings.Builder
	opened, lines := false, bufio.NewScanner(output)
	for lines.Scan() {
		said.WriteString(lines.Text() + "\n")
		if address := authorizationURL.FindString(lines.Text()); address != "" && !opened {
			opened = true
			b.answer(address)
		}
	}
	b.must(lines.Err())
	<-running.Done()
	if (running.Err() == nil) != (code == 0) || code != 0 && cmd.ProcessState.ExitCode() != code {
		b.Fatalf("%v ended with %v, want %d:\n%s", args, running.Err(), code, &said)
	}
	return said.String()
}

// answer signs a command in, once it listens. A stray request to its port must not end its wait.
func (b *browser) answer(address string) {
	b.Helper()
	asked, err := url.Parse(address)
	b.must(err)
	back, err := url.Parse(asked.Query().Get("redirect_uri"))
	b.must(err)
	b.eventually("the command listens", func() bool {
		conn, err := net.Dial("tcp", back.Host)
		return err == nil && conn.Close() == nil
	})
	if asked.Query().Has("nonce") {
		b.sees(back.String()+"?state=another&code=stolen", http.StatusBadRequest, "another sign-in")
	}
	b.visit(address)
}

// freePort returns a port of loopback that was free a moment ago.
func (s *story) freePort() string {
	s.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
