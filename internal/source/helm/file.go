package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source"
)

const defaultFileBytes = 32 << 20

type fileKey struct {
	scope    string
	maxBytes int64
}

type file struct {
	data []byte
	validators
}

// File returns what is at an http or https address, such as a value file. It is as fresh
// as notBefore, by the rule of Resolve. The caller must not change it. The error is
// fs.ErrNotExist if the server has no such file. If maxBytes is zero, it is 32 MiB.
func (c *Charts) File(ctx context.Context, url string, access reach.Access, notBefore time.Time, maxBytes int64) ([]byte, error) {
	var found file
	at, err := parseAddress(url, access)
	if err == nil {
		key := fileKey{at.access.Scope(at.url.String()), cmp.Or(maxBytes, defaultFileBytes)}
		found, err = c.files.Get(ctx, key, source.Question[file]{
			NotBefore: notBefore, Timeout: c.timeout(),
			Ask: func(ctx context.Context, last file) (file, error) { return at.readFile(ctx, last, key.maxBytes) },
		})
	}
	if errors.Is(err, reach.ErrAbsent) {
		err = noFile{err}
	}
	if err != nil {
		return nil, fmt.Errorf("file %s: %w", manifest.RedactURL(url), err)
	}
	return found.data, nil
}

func (c *Charts) timeout() time.Duration { return cmp.Or(c.Timeout, requestTime) }

func (a address) readFile(ctx context.Context, last file, maxBytes int64) (file, error) {
	response, err := a.get(ctx, a.url, last.header())
	if err != nil {
		return file{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return last, nil
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return file{}, err
	}
	if int64(len(data)) > maxBytes {
		return file{}, fmt.Errorf("it is larger than the limit of %s (limits.fileSize in moor-cm)", resource.NewQuantity(maxBytes, resource.BinarySI))
	}
	return file{data, validatorsOf(response)}, nil
}

type noFile struct{ error }

func (e noFile) Unwrap() []error { return []error{e.error, fs.ErrNotExist} }
