package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

const (
	maxListingBytes = 128 << 20
	maxRedirects    = 5
)

// list asks a server for its refs.
//
// It makes the one request itself, on a connection that stays open, where git
// ls-remote takes three processes and two or three requests. That also settles
// redirects, so that git never has to follow one with a login in hand.
func list(ctx context.Context, transport http.RoundTripper, at endpoint) (*listing, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.url+"/info/refs?service=git-upload-pack", nil)
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	// Some hosts serve Git only to agents that start with git/.
	request.Header.Set("User-Agent", "git/2 (moor)")
	request.Header.Set("Cache-Control", "no-cache")
	if login := at.authorization(); login != "" {
		request.Header.Set("Authorization", login)
	}
	client := http.Client{Transport: transport, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		if failed := (*url.Error)(nil); errors.As(err, &failed) {
			err = failed.Err
		}
		return nil, fmt.Errorf("cannot reach the server: %s", at.scrub(causeOf(ctx, err).Error()))
	}
	defer func() { _ = response.Body.Close() }()
	if err := checkStatus(request, response); err != nil {
		return nil, err
	}
	refs, err := parseRefs(io.LimitReader(response.Body, maxListingBytes))
	if err != nil {
		return nil, fmt.Errorf("list refs: %s", at.scrub(causeOf(ctx, err).Error()))
	}
	final := *response.Request.URL
	final.RawQuery, final.Fragment = "", ""
	var isListing bool
	if at.url, isListing = strings.CutSuffix(final.String(), "/info/refs"); !isListing {
		return nil, errNotGit
	}
	if response.Request.Header.Get("Authorization") == "" {
		at = endpoint{url: at.url}
	}
	return &listing{from: at, refs: refs}, nil
}

// causeOf prefers the reason why ctx ended to the error that its end caused.
func causeOf(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	previous := earlier[len(earlier)-1]
	if len(earlier) > maxRedirects {
		return errors.New("too many redirects")
	}
	if previous.URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects from https to an unencrypted address")
	}
	next.URL.User = nil
	next.Header.Del("Authorization")
	if login := previous.Header.Get("Authorization"); login != "" && mayShareLogin(previous.URL, next.URL) {
		next.Header.Set("Authorization", login)
	}
	return nil
}

func checkStatus(request *http.Request, response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	// Azure DevOps answers a bad login with 203 and a sign-in page.
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusNonAuthoritativeInfo:
		denied := &deniedError{status: response.StatusCode, sent: request.Header.Get("Authorization") != ""}
		if !mayShareLogin(request.URL, response.Request.URL) {
			denied.elsewhere = response.Request.URL.Host
		}
		return denied
	}
	return fmt.Errorf("the server answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

var errNotGit = errors.New("the answer is not Git's smart HTTP protocol; is this the URL to clone from?")

// parseRefs reads a ref advertisement. One that is cut short is an error, since
// a missing tag would send a range back to an older version.
func parseRefs(body io.Reader) (map[string]ref, error) {
	lines := pktline.NewScanner(bufio.NewReader(body))
	if !lines.Scan() || !bytes.HasPrefix(lines.Bytes(), []byte("# service=git-upload-pack")) || !lines.Scan() {
		return nil, errNotGit
	}
	refs := map[string]ref{}
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			_, _ = io.Copy(io.Discard, body) // Reading to the end lets the connection be used again.
			return refs, nil
		}
		line, _, _ := bytes.Cut(bytes.TrimSuffix(lines.Bytes(), []byte("\n")), []byte{0})
		digits, name, _ := strings.Cut(string(line), " ")
		switch {
		case digits == "version" || digits == "shallow" || name == "capabilities^{}" || name == ".have":
			continue
		case len(digits) == 64:
			return nil, errors.New("repositories with SHA-256 object names are not supported")
		case !isSHA(digits):
			return nil, errNotGit
		}
		id := plumbing.NewHash(digits)
		if tag, peeled := strings.CutSuffix(name, "^{}"); peeled {
			refs[tag] = ref{id: refs[tag].id, commit: id}
		} else {
			refs[strings.Clone(name)] = ref{id: id, commit: id}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return nil, errors.New("the list was cut short")
}
