package live

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/fence"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/tunnel"
	"github.com/moorcd/moor/internal/worker"
)

const (
	// requestLimit is a little over the API server's own, so that its answer is the one reported.
	requestLimit = 70 * time.Second
	// throttleRetries is how often a request is repeated when the server asks for that.
	throttleRetries = 8
	// webhookDenial is how the API server words the refusal of an admission webhook.
	webhookDenial = "denied the request"
)

// Conn sends requests to an API server byte for byte as they were planned.
type Conn struct {
	client *http.Client
	base   string
	// account, if set, is the user that is impersonated.
	account string
	remote  bool
}

// Dial returns a connection that can write. Only package apply may call it.
func Dial(config *rest.Config) (*Conn, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("address of the API server: %w", err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("client for %s: %w", base.Redacted(), err)
	}
	// A redirect would take the credentials along, and turn a write into a GET that seems to have worked.
	client = new(*client)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Conn{client: client, base: strings.TrimSuffix(base.String(), "/")}, nil
}

// dialReadOnly returns a connection that sends nothing but reads and dry runs.
func dialReadOnly(config *rest.Config) (*Conn, error) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })
	return Dial(config)
}

type readOnly struct{ next http.RoundTripper }

// WrappedRoundTripper lets idle connections be found and closed.
func (r readOnly) WrappedRoundTripper() http.RoundTripper { return r.next }

var errReadOnly = errors.New("a write must be a step of a plan")

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	// A DELETE with a body takes its options from there, and would not be a dry run.
	dryRun := request.URL.Query().Get("dryRun") == metav1.DryRunAll && request.Method != http.MethodDelete
	// A GET that is upgraded runs a program in a container.
	if request.Method != http.MethodGet && !dryRun || request.Header.Get("Upgrade") != "" {
		return nil, errReadOnly
	}
	return r.next.RoundTrip(request)
}

// Send makes a request and returns the answer. A refusal is an *apierrors.StatusError.
func (c *Conn) Send(ctx context.Context, request manifest.Request) ([]byte, error) {
	return c.send(ctx, request, "application/json")
}

// Shell makes the request of a pod's exec. A refusal is an *apierrors.StatusError.
func (c *Conn) Shell(ctx context.Context, request manifest.Request) (*tunnel.Shell, error) {
	header := http.Header{}
	if c.account != "" {
		header.Set("Impersonate-User", c.account)
	}
	return tunnel.OpenShell(ctx, c.client, c.base+request.Path, header)
}

func (c *Conn) send(ctx context.Context, request manifest.Request, accept string) (data []byte, err error) {
	if wait, ok := ctx.Value(waitKey{}).(func(func())); ok && c.remote {
		wait(func() { data, err = c.exchange(ctx, request, accept) })
		return data, err
	}
	return c.exchange(ctx, request, accept)
}

func (c *Conn) exchange(ctx context.Context, request manifest.Request, accept string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	body, err := c.open(ctx, request, accept)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, fmt.Errorf("read the API server's answer: %w", err)
	}
	return data, nil
}

// open returns the body of a successful answer. It waits and tries again when the server says it is busy.
func (c *Conn) open(ctx context.Context, request manifest.Request, accept string) (io.ReadCloser, error) {
	for attempt := 0; ; attempt++ {
		if err := fence.Pass(ctx); err != nil {
			return nil, err
		}
		req, err := http.NewRequestWithContext(ctx, request.Method, c.base+request.Path, bytes.NewReader(request.Body))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Accept", accept)
		if request.ContentType != "" {
			req.Header.Set("Content-Type", request.ContentType)
		}
		if c.account != "" {
			req.Header.Set("Impersonate-User", c.account)
		}
		response, err := c.client.Do(req)
		if outage := (*UnreachableError)(nil); errors.As(err, &outage) {
			return nil, outage
		} else if urlErr := (*url.Error)(nil); errors.As(err, &urlErr) {
			return nil, fmt.Errorf("reach the API server: %w", urlErr.Err)
		} else if err != nil {
			return nil, err
		}
		if response.StatusCode < http.StatusMultipleChoices {
			return response.Body, nil
		}
		refusal := readRefusal(request.Method, response)
		if !IsBusy(refusal) || attempt == throttleRetries || !worker.Pause(ctx, retryAfter(response.Header)) {
			return nil, refusal
		}
	}
}

// IsBusy reports whether a request was turned away only for now. An admission webhook may deny with any code, and that stands.
func IsBusy(err error) bool {
	return apierrors.IsTooManyRequests(err) && !strings.Contains(err.Error(), webhookDenial)
}

// retryAfter adds a little to what the server asks for, so that those it turned away together do not come back together.
func retryAfter(header http.Header) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
	if err != nil {
		seconds = 1
	}
	asked := time.Duration(seconds) * time.Second
	return asked + rand.N(asked/4+1)
}

func readRefusal(method string, response *http.Response) error {
	defer response.Body.Close()
	data, _ := io.ReadAll(io.LimitReader(response.Body, 4<<20))
	var status metav1.Status
	if json.Unmarshal(data, &status) == nil && status.Kind == "Status" {
		// An admission webhook may deny with any code. With these, its denial would pass for a deletion that is done, or a plan that is out of date.
		if (status.Code == http.StatusNotFound || status.Code == http.StatusConflict) && strings.Contains(status.Message, webhookDenial) {
			status.Code, status.Reason = http.StatusBadRequest, metav1.StatusReasonBadRequest
		}
		return &apierrors.StatusError{ErrStatus: status}
	}
	return apierrors.NewGenericServerResponse(response.StatusCode, method, schema.GroupResource{}, "", string(data[:min(len(data), 200)]), 0, true)
}

const metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

// list reads a collection page by page, and returns its resourceVersion.
func (c *Conn) list(ctx context.Context, path string, query url.Values, accept string, each func([]byte) error) (string, error) {
	query.Set("limit", "500")
	for {
		data, err := c.send(ctx, manifest.Request{Method: http.MethodGet, Path: path + "?" + query.Encode()}, accept)
		if err != nil {
			return "", err
		}
		var page struct {
			Metadata metav1.ListMeta   `json:"metadata"`
			Items    []json.RawMessage `json:"items"`
		}
		if err := json.Unmarshal(data, &page); err != nil {
			return "", fmt.Errorf("decode a list: %w", err)
		}
		for _, item := range page.Items {
			if err := each(item); err != nil {
				return "", err
			}
		}
		if page.Metadata.Continue == "" {
			return page.Metadata.ResourceVersion, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}
