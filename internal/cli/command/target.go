package command

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"k8s.io/client-go/rest"
)

// Target is where calls go, and as whom.
type Target struct {
	Server Server
	Token  string
	// Context names the login that Token is from, if it is from one.
	Context string
	Headers http.Header

	// cluster is set if Server.Pod is.
	cluster *rest.Config
}

// URL returns the address under which the server answers, with no slash at its end.
func (s Server) URL() string {
	u := url.URL{Scheme: "https", Host: s.Address}
	if s.Plaintext {
		u.Scheme = "http"
	}
	if root := strings.Trim(s.RootPath, "/"); root != "" {
		u.Path = "/" + root
	}
	return u.String()
}

// TLS returns how the server is trusted, and what it is shown.
func (s Server) TLS() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: s.Insecure}
	if len(s.CA) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(s.CA) {
			return nil, errors.New("--server-crt holds no certificate in PEM")
		}
	}
	if len(s.ClientCert)+len(s.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(s.ClientCert, s.ClientKey)
		if err != nil {
			return nil, fmt.Errorf("--client-crt and --client-crt-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// parseServer reads HOST[:PORT], or a URL as a browser shows it.
func parseServer(text string) (Server, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "http" && u.Scheme != "https" {
		return Server{}, errors.New("the server's address must be HOST, HOST:PORT or an http(s) URL, with no user or query")
	}
	return Server{Address: u.Host, Plaintext: u.Scheme == "http", RootPath: strings.Trim(u.Path, "/")}, nil
}

// Config reads the file of logins.
func (c *Client) Config() (*Config, error) {
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	return readConfig(c.where.config)
}

// Target returns where calls go. A flag beats a variable, which beats the current login.
func (c *Client) Target() (Target, error) { return c.TargetAt("") }

// TargetAt is Target for a server that an argument names.
func (c *Client) TargetAt(address string) (Target, error) {
	config, err := c.Config()
	if err != nil {
		return Target{}, err
	}
	w := c.where
	w.server = cmp.Or(address, w.server)
	return w.target(config, os.Getenv)
}

func (w where) target(config *Config, getenv func(string) string) (t Target, err error) {
	forwards := w.portForward || w.podNamespace != ""
	named := w.server != "" || w.context != "" || forwards
	switch {
	case w.core || w.kubeconfig != "" && !named:
		return Target{Server: Server{Address: "kubernetes", Core: true}}, nil
	case w.context == "" && !forwards:
		w.server = cmp.Or(w.server, getenv("MOOR_SERVER"), getenv("ARGOCD_SERVER"))
	}
	if forwards && w.server+w.context == "" {
		t, err = w.findPod(config)
	} else if t, err = w.login(config); err == nil && (forwards || t.Server.Pod != nil) {
		t, err = w.forward(t)
		named = true
	}
	if err != nil {
		return t, err
	}
	if token := strings.TrimSpace(cmp.Or(w.token, getenv("MOOR_AUTH_TOKEN"), getenv("ARGOCD_AUTH_TOKEN"))); token != "" {
		t.Token, t.Context = token, ""
	}
	if t.Server.Pod == nil && forwardedAddress.MatchString(t.Server.Address) {
		return Target{}, fmt.Errorf("the login to %s does not say for which cluster it is; run 'moor login --port-forward'", t.Server.Address)
	}
	// Either slip would take a command, perhaps a deletion, to another place than its user has in mind.
	if t.Server.Core && t.Token != "" && w.kubeContext == "" {
		return Target{}, errors.New("there is a token, but no server; name one with --server or MOOR_SERVER, or use the kubeconfig with --core")
	} else if !t.Server.Core && !named && w.kubeContext+w.namespace != "" {
		return Target{}, fmt.Errorf("--kube-context and the control namespace do not apply to a server, and this command would go to %s; "+
			"add --core to use the kubeconfig, or leave them out", t.Server.Address)
	}
	s := &t.Server
	s.Insecure, s.Plaintext, s.GRPCWeb, s.RootPath = s.Insecure || w.insecure, s.Plaintext || w.plaintext, s.GRPCWeb || w.grpcWeb, cmp.Or(w.rootPath, s.RootPath)
	for file, into := range map[*string]*[]byte{&w.caFile: &s.CA, &w.certFile: &s.ClientCert, &w.keyFile: &s.ClientKey} {
		if *file != "" {
			if *into, err = os.ReadFile(*file); err != nil {
				return t, err
			}
		}
	}
	t.Headers = http.Header{}
	for _, header := range w.headers {
		name, value, ok := strings.Cut(header, ":")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return t, errors.New("--header must have the form 'Name: value'")
		}
		t.Headers.Add(name, strings.TrimSpace(value))
	}
	return t, nil
}

// login finds the server and its saved token. A token never goes to another server than the one that gave it.
func (w where) login(config *Config) (Target, error) {
	if w.server == "" {
		name := cmp.Or(w.context, config.Current)
		if name == "" {
			return Target{Server: Server{Address: "kubernetes", Core: true}}, nil
		}
		server, user, err := config.Login(name)
		if err != nil {
			return Target{}, err
		}
		return Target{Server: *server, Token: user.Token, Context: name}, nil
	}
	named, err := parseServer(w.server)
	if err != nil {
		return Target{}, err
	}
	names := []string{w.context}
	if w.context == "" {
		names = config.names()
	}
	for _, name := range names {
		if server, user, err := config.Login(name); err == nil && server.Address == named.Address {
			t := Target{Server: *server, Token: user.Token, Context: name}
			if strings.Contains(w.server, "://") {
				t.Server.Plaintext = named.Plaintext
			}
			t.Server.RootPath = cmp.Or(named.RootPath, server.RootPath)
			return t, nil
		}
	}
	return Target{Server: named}, nil
}
