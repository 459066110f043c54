package deliver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/fence"
	"github.com/moorcd/moor/internal/reach"
)

const (
	maxAnswer    = 8 << 20
	maxQuoted    = 4096
	maxRedirects = 5
)

// web is the part of a service that speaks HTTP.
type web struct {
	InsecureSkipVerify bool

	access    reach.Access
	transport http.RoundTripper
}

func (w *web) open(shared Shared) (err error) {
	w.access = reach.Access{Insecure: w.InsecureSkipVerify, Trust: shared.Trust}
	w.transport, err = w.access.Transport()
	return err
}

func webAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// openAt is open for a service that has one address.
func (w *web) openAt(shared Shared, option, address string) error {
	if !webAddress(address) {
		return fmt.Errorf("the option %s must be an http or https URL", option)
	}
	return w.open(shared)
}

func below(base, path string) string {
	return strings.TrimRight(base, "/") + "/" + strings.TrimLeft(path, "/")
}

func authorized(value string) http.Header { return http.Header{"Authorization": {value}} }

// post sends JSON, and returns the answer.
func (w *web) post(ctx context.Context, address string, header http.Header, body any) ([]byte, error) {
	return w.call(ctx, http.MethodPost, address, header, body)
}

// call is post with any method. A nil body is none.
func (w *web) call(ctx context.Context, method, address string, header http.Header, body any) (answer []byte, err error) {
	var data []byte
	all := http.Header{}
	if maps.Copy(all, header); body != nil {
		all.Set("Content-Type", "application/json; charset=utf-8")
		if data, err = json.Marshal(body); err != nil {
			return nil, Finalf("make the request: %w", err)
		}
	}
	answer, err = w.do(ctx, method, address, all, data)
	if refusal, ok := errors.AsType[*Failure](err); ok && len(answer) > 0 && len(answer) <= maxQuoted {
		// It is quoted whole or not at all, since a secret that was cut would not be found.
		refusal.Err = fmt.Errorf("%w: %s", refusal.Err, bytes.TrimSpace(answer))
	}
	return answer, err
}

// do makes one request. Its error holds neither the answer nor more of the address than the host, as the rest is often the secret.
func (w *web) do(ctx context.Context, method, address string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil || !webAddress(address) {
		return nil, Finalf("the address is not an http or https URL, or the method is not valid")
	}
	// One message may take several requests.
	if err := fence.Pass(ctx); err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "moor")
	maps.Copy(request.Header, header)
	client := http.Client{Transport: w.transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// A POST that has become a GET would look delivered.
		if len(earlier) > maxRedirects || next.Method != method || !reach.MayShareLogin(request.URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return nil, w.access.Explain(request.URL.Scheme+"://"+request.URL.Host, cmp.Or(context.Cause(ctx), err))
	}
	defer func() { _ = response.Body.Close() }()
	// The status says whether the message was taken, however the rest of the answer ends.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return answer, refusal(response)
}

func refusal(response *http.Response) error {
	status := response.StatusCode
	switch status / 100 {
	case 2:
		return nil
	case 3:
		return Finalf("the service answered HTTP %d; a redirect to another host or method is not followed, so configure the final address", status)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	busy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || seconds > 0 || response.Header.Get("X-Ratelimit-Remaining") == "0"
	return &Failure{
		Err:   fmt.Errorf("the service answered HTTP %d", status),
		Final: status < 500 && !busy, After: time.Duration(seconds) * time.Second, Status: status,
	}
}
