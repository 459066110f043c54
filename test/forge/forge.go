// Package forge stands in for the REST APIs of Git hosts, on loopback. Each
// keeps its host's documented paths, fields, paging and answers for what is missing.
package forge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Repo is a repository. Its first branch is the default one.
type Repo struct {
	Owner, Name string
	Archived    bool
	Labels      []string
	Branches    []Branch
	// Pulls are the open pull requests.
	Pulls []Pull

	id int
}

// Branch has the paths of its files.
type Branch struct {
	Name, SHA string
	Files     []string
}

// Pull is a pull request.
type Pull struct {
	Number                             int
	Title, Author, Branch, Target, SHA string
	Labels                             []string
}

// Host is one stand-in. It is safe for concurrent use.
type Host struct {
	// URL is what goes into a generator's api field.
	URL string

	mux *http.ServeMux
	// tokenOf finds the token or password in a request.
	tokenOf func(*http.Request) string

	mu        sync.Mutex
	repos     []Repo
	admits    func(token string) bool
	pageCap   int
	intercept func(http.ResponseWriter, *http.Request) bool
	requests  []string
}

type object = map[string]any

func start(t testing.TB, pageCap int, tokenOf func(*http.Request) string, routes func(*Host)) *Host {
	h := &Host{mux: http.NewServeMux(), tokenOf: tokenOf, pageCap: pageCap}
	routes(h)
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.URL = server.URL
	return h
}

func (h *Host) locked(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

// Put adds repositories, or replaces those of the same owner and name.
func (h *Host) Put(repos ...Repo) {
	h.locked(func() {
		for _, repo := range repos {
			i := slices.IndexFunc(h.repos, func(r Repo) bool { return r.Owner == repo.Owner && r.Name == repo.Name })
			if i < 0 {
				i, h.repos = len(h.repos), append(h.repos, repo)
			}
			repo.id = i + 1
			h.repos[i] = repo
		}
	})
}

// Require refuses each request that lacks a token.
func (h *Host) Require(token string) { h.Admit(func(shown string) bool { return shown == token }) }

// Admit refuses each request whose token a function refuses.
func (h *Host) Admit(admits func(token string) bool) { h.locked(func() { h.admits = admits }) }

// CapPages sets the most entries that a page has, whatever is asked for.
func (h *Host) CapPages(size int) { h.locked(func() { h.pageCap = size }) }

// Intercept shows each request to a function first, which reports whether it has answered. Nil ends that.
func (h *Host) Intercept(f func(http.ResponseWriter, *http.Request) bool) {
	h.locked(func() { h.intercept = f })
}

// Requests returns the path and query of each request so far.
func (h *Host) Requests() (requests []string) {
	h.locked(func() { requests = slices.Clone(h.requests) })
	return requests
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, r.RequestURI)
	intercept, admits := h.intercept, h.admits
	h.mu.Unlock()
	switch {
	case intercept != nil && intercept(w, r):
	case admits != nil && !admits(h.tokenOf(r)):
		reply(w, r, http.StatusUnauthorized, object{"message": "Bad credentials"})
	default:
		h.mux.ServeHTTP(w, r)
	}
}

// call is one request, about the repositories that its path names.
type call struct {
	*http.Request
	header  http.Header
	pageCap int
	repos   []Repo
	repo    Repo
}

// route answers with missing if no repository has the path's {owner} and {repo}, or its {id}.
func (h *Host) route(pattern string, missing object, answer func(call) (status int, body any)) {
	h.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		c := call{Request: r, header: w.Header()}
		h.locked(func() { c.pageCap, c.repos = h.pageCap, slices.Clone(h.repos) })
		owner, name, id := r.PathValue("owner"), r.PathValue("repo"), r.PathValue("id")
		c.repos = slices.DeleteFunc(c.repos, func(repo Repo) bool {
			if id != "" {
				return id != strconv.Itoa(repo.id) && id != repo.Owner+"/"+repo.Name
			}
			return repo.Owner != owner || name != "" && name != repo.Name && name != repo.uuid()
		})
		if len(c.repos) == 0 {
			reply(w, r, http.StatusNotFound, missing)
			return
		}
		c.repo = c.repos[0]
		status, body := answer(c)
		reply(w, r, status, body)
	})
}

func reply(w http.ResponseWriter, r *http.Request, status int, body any) {
	data, _ := json.Marshal(body)
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusOK {
		etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(data))
		if w.Header().Set("Etag", etag); r.Header.Get("If-None-Match") == etag {
			status = http.StatusNotModified
		}
	}
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

func (c call) query(name string) string { return c.URL.Query().Get(name) }

func (c call) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(c.query(name)); err == nil {
		return n
	}
	return otherwise
}

// link returns the request's address with another page number.
func (c call) link(page int) string {
	query := c.URL.Query()
	query.Set("page", strconv.Itoa(page))
	return "http://" + c.Host + c.URL.EscapedPath() + "?" + query.Encode()
}

// numbered returns the page that is asked for, and the number of the next or 0.
func (c call) numbered(all []object, sizeName string, usualSize int) (entries []object, next int) {
	page, size := c.number("page", 1), min(c.number(sizeName, usualSize), c.pageCap)
	if page*size < len(all) {
		next = page + 1
	}
	return window(all, (page-1)*size, size), next
}

func window(all []object, from, size int) []object {
	return all[min(from, len(all)):min(from+size, len(all))]
}

func each[T any](list []T, write func(T) object) []object {
	written := []object{}
	for _, entry := range list {
		written = append(written, write(entry))
	}
	return written
}

func named(name string) object { return object{"name": name} }

func (r Repo) uuid() string { return fmt.Sprintf("00000000-0000-0000-0000-%012d", r.id) }

// SSHURL is where the stand-in says that a repository is. Nothing answers there.
func (r Repo) SSHURL() string { return "git@git.invalid:" + r.Owner + "/" + r.Name + ".git" }

// HTTPSURL is like SSHURL.
func (r Repo) HTTPSURL() string { return "https://git.invalid/" + r.Owner + "/" + r.Name + ".git" }

func (r Repo) defaultBranch() string {
	if len(r.Branches) == 0 {
		return "main"
	}
	return r.Branches[0].Name
}

// at finds a branch by its name or its commit.
func (r Repo) at(ref string) (Branch, bool) {
	for _, b := range r.Branches {
		if b.Name == ref || b.SHA == ref {
			return b, true
		}
	}
	return Branch{}, false
}

func (r Repo) hasFile(ref, path string) bool {
	b, _ := r.at(ref)
	return slices.Contains(b.Files, path)
}

func (r Repo) hasDirectory(ref, path string) bool {
	b, _ := r.at(ref)
	return slices.ContainsFunc(b.Files, func(file string) bool { return strings.HasPrefix(file, path+"/") })
}

func (r Repo) has(ref, path string) bool { return r.hasFile(ref, path) || r.hasDirectory(ref, path) }

func either(found bool, body, missing any) (int, any) {
	if found {
		return http.StatusOK, body
	}
	return http.StatusNotFound, missing
}

// tokenAfter reads an Authorization header of one scheme.
func tokenAfter(scheme string) func(*http.Request) string {
	return func(r *http.Request) string {
		if token, found := strings.CutPrefix(r.Header.Get("Authorization"), scheme+" "); found {
			return token
		}
		return ""
	}
}

func password(r *http.Request) string {
	_, password, _ := r.BasicAuth()
	return password
}
