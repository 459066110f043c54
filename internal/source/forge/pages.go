package forge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize = 100
	maxPages = 1000
	maxItems = pageSize * maxPages
	// maxReadings is how often a list that keeps changing is read before that is an error.
	maxReadings = 4
)

// item is an entry of a list. Its key is empty if it lacks what every such entry has.
type item interface{ key() string }

// keyOf returns the key of an entry that needs an ID and a name.
func keyOf(id int64, name string) string {
	if id == 0 || name == "" {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

type page[T item] struct {
	// items is nil if the answer held no list.
	items []T
	// next has the parameters that change for the next page, or is nil on the last.
	next url.Values
	// total is how many entries the host has promised for the whole list, if it has.
	total int
}

// pager reads one page in a host's way. Before is the number of entries on the earlier ones.
type pager[T item] func(ctx context.Context, c *client, path string, query url.Values, before int) (page[T], error)

// list reads all pages. When an entry leaves a page that was read already, the
// others move up, and one slips through unseen. So a list of several pages counts
// only once a second reading has found all of the first.
func list[T item](ctx context.Context, c *client, path string, query url.Values, read pager[T]) ([]T, error) {
	var earlier *reading[T]
	for range maxReadings {
		r, err := readPages(ctx, c, path, query, read)
		if err != nil {
			return nil, err
		}
		steady := r.pages == 1 || earlier != nil && !slices.ContainsFunc(earlier.items, func(old T) bool { return !r.keys[old.key()] })
		if steady && len(r.items) >= r.total {
			return r.items, nil
		}
		earlier = r
	}
	if len(earlier.items) < earlier.total {
		return nil, fmt.Errorf("%s%s lists %d of its %d entries", c.base, path, len(earlier.items), earlier.total)
	}
	return nil, fmt.Errorf("%s%s kept changing while its pages were read", c.base, path)
}

type reading[T item] struct {
	items        []T
	keys         map[string]bool
	pages, total int
}

func readPages[T item](ctx context.Context, c *client, path string, first url.Values, read pager[T]) (*reading[T], error) {
	r, query, asked, before := &reading[T]{keys: map[string]bool{}}, url.Values{}, map[string]bool{}, 0
	maps.Copy(query, first)
	for {
		asked[query.Encode()] = true
		p, err := read(ctx, c, path, query, before)
		switch r.pages++; {
		case r.pages > 1 && isAbsent(err):
			// Not wrapped, so that nobody takes it for a list that does not exist.
			return nil, errors.New("page " + strconv.Itoa(r.pages) + ": " + err.Error())
		case err != nil:
			return nil, err
		case p.items == nil || slices.ContainsFunc(p.items, func(entry T) bool { return entry.key() == "" }):
			return nil, c.strange(path)
		}
		known := len(r.items)
		for _, entry := range p.items {
			if !r.keys[entry.key()] {
				r.keys[entry.key()], r.items = true, append(r.items, entry)
			}
		}
		r.total, before = p.total, before+len(p.items)
		maps.Copy(query, p.next)
		switch {
		case len(p.items) > 0 && len(r.items) == known, p.next != nil && asked[query.Encode()]:
			return nil, fmt.Errorf("the pages of %s%s go round in a circle", c.base, path)
		case p.next == nil:
			return r, nil
		case r.pages >= maxPages || len(r.items) > maxItems:
			return nil, fmt.Errorf("%s%s has more than %d pages or %d entries", c.base, path, maxPages, maxItems)
		}
	}
}

var linkPattern = regexp.MustCompile(`<([^>]*)>([^<]*)`)

// nextLink returns the address that a Link header has for the next page, or "".
func nextLink(header http.Header) string {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		words := strings.FieldsFunc(strings.ToLower(link[2]), func(r rune) bool { return strings.ContainsRune(` ;,="`, r) })
		if slices.Contains(words, "next") {
			return link[1]
		}
	}
	return ""
}

// queryOf takes only the query from the link to a next page. So no link can lead
// a login elsewhere, and a host that is wrong about its own address does no harm.
func queryOf(link string) url.Values {
	_, text, _ := strings.Cut(link, "?")
	// What cannot be read leads to the same page again, which is an error.
	query, _ := url.ParseQuery(text)
	return query
}

func pageAfter(query url.Values) url.Values {
	number, _ := strconv.Atoi(query.Get("page"))
	return url.Values{"page": {strconv.Itoa(max(number, 1) + 1)}}
}

// listLinked reads a list in the way of GitHub and GitLab.
func listLinked[T item](ctx context.Context, c *client, path string, filter url.Values) ([]T, error) {
	query := url.Values{"per_page": {strconv.Itoa(pageSize)}}
	maps.Copy(query, filter)
	return list(ctx, c, path, query, func(ctx context.Context, c *client, path string, query url.Values, _ int) (p page[T], err error) {
		header, err := c.get(ctx, path, query, &p.items)
		switch {
		case header.Get("X-Next-Page") != "":
			p.next = url.Values{"page": {header.Get("X-Next-Page")}}
		case nextLink(header) != "":
			p.next = queryOf(nextLink(header))
		case len(p.items) == pageSize:
			// An ETag covers the body alone, so a full page may have got a successor unannounced.
			p.next = pageAfter(query)
		}
		return p, err
	})
}
