// Package paramplugin calls the service behind an ApplicationSet's plugin generator.
package paramplugin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/reach"
)

const (
	defaultSecret  = "argocd-secret"
	defaultTimeout = 30 * time.Second
	maxAnswer      = 32 << 20
)

// Access reads the control namespace, which is where plugins are declared.
type Access struct {
	Secret    func(ctx context.Context, name, key string) (string, error)
	ConfigMap func(ctx context.Context, name string) (map[string]string, error)
	// Trust may be nil, which leaves the system's authorities.
	Trust *reach.Trust
}

// Call returns the parameter sets that a plugin has for the ApplicationSet of that
// name. Numbers are float64. An answer without the list is an error, not an empty list.
func Call(ctx context.Context, applicationSet string, g *argo.PluginGenerator, access Access) ([]map[string]any, error) {
	if g.ConfigMapRef.Name == "" {
		return nil, errors.New("configMapRef.name is not set")
	}
	data, err := access.ConfigMap(ctx, g.ConfigMapRef.Name)
	if err != nil {
		return nil, fmt.Errorf("configMapRef: %w", err)
	}
	p, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("ConfigMap %s: %w", g.ConfigMapRef.Name, err)
	}
	token, err := access.Secret(ctx, p.secret, p.key)
	if err != nil {
		return nil, fmt.Errorf("ConfigMap %s: token: %w", g.ConfigMapRef.Name, err)
	}
	if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return nil, fmt.Errorf("ConfigMap %s: token: key %s of Secret %s is not one line of text", g.ConfigMapRef.Name, p.key, p.secret)
	}
	question, err := json.Marshal(map[string]any{"applicationSetName": applicationSet, "input": g.Input})
	if err != nil {
		return nil, fmt.Errorf("input: %w", err)
	}
	answer, err := p.post(ctx, reach.Access{Credentials: reach.Credentials{Secret: p.secret}, BearerToken: token, Trust: access.Trust}, question)
	if err != nil {
		return nil, err
	}
	return parameters(answer)
}

// plugin is what a ConfigMap declares.
type plugin struct {
	address     *url.URL
	secret, key string
	timeout     time.Duration
}

// parse quotes no value, since a token may have been pasted into any of them.
func parse(data map[string]string) (p plugin, err error) {
	base, err := url.Parse(strings.TrimSpace(data["baseUrl"]))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return p, errors.New("baseUrl is not an http or https URL")
	}
	p.address = base.JoinPath("api/v1/getparams.execute")

	reference, isReference := strings.CutPrefix(strings.TrimSpace(data["token"]), "$")
	p.secret, p.key = defaultSecret, reference
	if secret, key, named := strings.Cut(reference, ":"); named {
		p.secret, p.key = secret, key
	}
	if !isReference || p.secret == "" || p.key == "" {
		return p, errors.New("token must point to a Secret, as $key or $secret:key")
	}

	seconds, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(data["requestTimeout"]), "0"), 10, 31)
	if err != nil {
		return p, errors.New("requestTimeout is not a whole number of seconds")
	}
	p.timeout = cmp.Or(time.Duration(seconds)*time.Second, defaultTimeout)
	return p, nil
}

func (p plugin) post(ctx context.Context, login reach.Access, question []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("no answer within the requestTimeout of %s", p.timeout))
	defer cancel()
	home, err := login.Client(p.address)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	failed := func(err error) error { return login.Explain(p.address.String(), cmp.Or(context.Cause(ctx), err)) }
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address.String(), bytes.NewReader(question))
	if err != nil {
		return nil, failed(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + login.BearerToken}, "Content-Type": {"application/json"}, "User-Agent": {"moor"}}
	client := http.Client{Transport: home, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 || next.Method != http.MethodPost || !reach.MayShareLogin(via[len(via)-1].URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return nil, home.Refusal(p.address, response.StatusCode)
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, failed(err)
	case len(answer) > maxAnswer:
		return nil, fmt.Errorf("the plugin's answer is larger than %d MiB", maxAnswer>>20)
	}
	return answer, nil
}

func parameters(answer []byte) ([]map[string]any, error) {
	var decoded struct {
		Output struct{ Parameters json.RawMessage }
	}
	// Null counts as a list, since that is how a plugin in Go writes an empty one.
	var sets []map[string]any
	if json.Unmarshal(answer, &decoded) != nil || json.Unmarshal(decoded.Output.Parameters, &sets) != nil ||
		slices.ContainsFunc(sets, func(set map[string]any) bool { return set == nil }) {
		return nil, errors.New("the plugin's answer is not JSON with a list of objects in output.parameters")
	}
	return sets, nil
}
