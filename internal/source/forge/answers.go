package forge

import (
	"encoding/json"
	"net/http"
	"sync"

	"k8s.io/utils/lru"
)

const (
	maxKeptBytes = 32 << 20
	// keptOverhead is about what an answer's key and header take.
	keptOverhead = 1 << 10
)

type answer struct {
	status int
	header http.Header
	body   []byte
}

type answerKey struct {
	client   clientKey
	question string
}

// answers keeps what came with an ETag. Nothing in it is used until the host has confirmed it.
type answers struct {
	mu    sync.Mutex
	kept  *lru.Cache
	bytes int
}

// get returns the zero answer if none is kept.
func (a *answers) get(key answerKey) answer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.kept != nil {
		if kept, found := a.kept.Get(key); found {
			return kept.(answer)
		}
	}
	return answer{}
}

// keep stores the fields that were decoded, which are a small part of what hosts send.
func (a *answers) keep(key answerKey, header http.Header, decoded any) {
	if header.Get("Etag") == "" {
		return
	}
	body, err := json.Marshal(decoded)
	if err != nil {
		return
	}
	kept := answer{header: http.Header{}, body: body}
	for _, name := range []string{"Etag", "Link", "X-Next-Page", "X-Total-Count", azureContinuation} {
		if values := header[name]; values != nil {
			kept.header[name] = values
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.kept == nil {
		a.kept = lru.NewWithEvictionFunc(0, func(_ lru.Key, old any) { a.bytes -= len(old.(answer).body) + keptOverhead })
	}
	a.kept.Remove(key)
	a.kept.Add(key, kept)
	for a.bytes += len(body) + keptOverhead; a.bytes > maxKeptBytes; {
		a.kept.RemoveOldest()
	}
}
