package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/worker"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 15 * time.Second
	// watchSpan is how long, at least, one watch request lasts.
	watchSpan = 5 * time.Minute
	// pollInterval is for the rare aggregated API that lists but cannot watch.
	pollInterval = 30 * time.Second
)

// watch keeps a store equal to one kind in a namespace or, with none, in the whole cluster.
type watch struct {
	conn      *Conn
	link      *link
	resource  manifest.Resource
	namespace string
	tracking  manifest.Tracking
	store     *store
	observed  func(schema.GroupKind)
	// rewound, if set, is called in place of taking in a list that goes back on what the store knows. It ends the watch.
	rewound func()
}

func (w *watch) run(ctx context.Context, firstListEnded func()) {
	defer firstListEnded()
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		started := time.Now()
		err := w.listAndWatch(ctx, firstListEnded)
		if time.Since(started) > lastRetry || IsUnreachable(err) {
			delay = firstRetry
		}
		switch {
		case apierrors.IsMethodNotSupported(err) && w.store.trusted():
			delay = pollInterval
		case expired(err) && delay == firstRetry:
			// The server has merely forgotten where the watch was.
			continue
		default:
			w.store.setError(err, false)
		}
		firstListEnded()
		if !w.link.rest(ctx, err, delay) {
			return
		}
	}
}

// expired reports whether the server no longer has the version that a watch or a list's next page starts from.
func expired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// errListExpired is a failure, as an expired watch is not: the store has been
// without news for minutes, and the next list may be as slow as this one.
var errListExpired = errors.New("the list expired before its last page was read")

// listAndWatch returns only with an error.
func (w *watch) listAndWatch(ctx context.Context, listed func()) error {
	objects, furthest := map[name]*manifest.Live{}, w.store.reached()
	version, err := w.conn.list(ctx, w.resource.Path(w.namespace, ""), url.Values{}, "application/json", func(data []byte) error {
		object, err := manifest.ParseLive(data, w.resource.GroupVersionKind, w.tracking)
		if err != nil {
			return err
		}
		if objects[nameOf(object.Key)] = nil; w.store.worthKeeping(object) {
			objects[nameOf(object.Key)] = object.Packed()
		}
		return nil
	})
	if expired(err) {
		return errListExpired
	} else if err != nil {
		return err
	}
	if w.rewound != nil && (older(version, furthest) || w.store.contradicts(objects)) {
		w.rewound()
		return ctx.Err()
	}
	// The store is trusted only once the watch stands too, or a kind that may be
	// listed but not watched would flicker between known and unknown.
	first := true
	for {
		started := time.Now()
		err := w.follow(ctx, &version, func() {
			if first {
				w.store.replace(objects, version)
				objects, first = nil, false
				listed()
			}
		})
		if first && apierrors.IsMethodNotSupported(err) {
			w.store.replace(objects, version)
		}
		if err != nil {
			return err
		}
		if time.Since(started) < time.Second && !worker.Pause(ctx, firstRetry) {
			return ctx.Err()
		}
	}
}

// follow reads one watch request to its end, moving version along.
func (w *watch) follow(ctx context.Context, version *string, opened func()) error {
	span := watchSpan + rand.N(watchSpan)
	// A connection that has died in silence must not pass for a quiet cluster for ever.
	ctx, cancel := context.WithTimeout(ctx, span+requestLimit)
	defer cancel()
	query := url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {*version},
		"timeoutSeconds": {strconv.Itoa(int(span.Seconds()))},
	}
	body, err := w.conn.open(ctx, manifest.Request{Method: http.MethodGet, Path: w.resource.Path(w.namespace, "") + "?" + query.Encode()}, "application/json")
	if err != nil {
		return err
	}
	defer body.Close()
	opened()
	for decoder := json.NewDecoder(body); ; {
		var event struct {
			Type   string          `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if err := decoder.Decode(&event); errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err) {
			// Load balancers reset a quiet connection, and servers send GOAWAY. If there is more to it, the next request fails.
			return nil
		} else if err != nil {
			return fmt.Errorf("read the watch: %w", err)
		}
		if event.Type == "ERROR" {
			var status metav1.Status
			if err := json.Unmarshal(event.Object, &status); err != nil {
				return fmt.Errorf("decode the watch's error: %w", err)
			}
			return &apierrors.StatusError{ErrStatus: status}
		}
		object, err := manifest.ParseLive(event.Object, w.resource.GroupVersionKind, w.tracking)
		if err != nil {
			return err
		}
		if *version = object.ResourceVersion; event.Type != "BOOKMARK" {
			w.store.observe(object, event.Type == "DELETED")
			if w.observed != nil {
				w.observed(w.resource.GroupKind())
			}
		}
	}
}
