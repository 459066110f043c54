package pipeline

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/render"
)

// learn notes secret values that went into a render. A chart can put them anywhere.
func (m *Memo) learn(values []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.secrets == nil && len(values) > 0 {
		m.secrets = map[string]bool{}
	}
	for _, value := range values {
		m.secrets[value] = true
	}
}

func (m *Memo) learnt() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.secrets))
}

// RecallSecrets learns the secrets that went into the app's last sync, which Git may have dropped since
// and the cluster still holds. It reports false if there may be some that it could not learn.
func (p *Pass) RecallSecrets(ctx context.Context, desired *Desired, items []*plan.Item) bool {
	takesSecrets := p.App.Annotations[SOPS] != "" || slices.Contains(desired.Tools, render.TypeScript) || p.Unsaved != nil && p.Unsaved.TookSecrets
	showsOld := func(item *plan.Item) bool {
		return item.Live != nil && item.GroupKind() != manifest.SecretKind && (item.Desired == nil || item.OutOfSync())
	}
	if !takesSecrets || !slices.ContainsFunc(items, showsOld) {
		return true
	}
	history := p.App.Status.History
	// An unsaved spec may lack the switches that the last sync was rendered with.
	if len(history) == 0 || p.Unsaved != nil {
		return false
	}
	last := history[len(history)-1]
	ask := Ask{Sources: last.Sources, Revisions: RevisionsOf(last)}
	if len(ask.Sources) == 0 {
		ask.Sources = append(ask.Sources, last.Source)
	}
	synced, err := p.Desired(ctx, ask)
	return err == nil && slices.Equal(synced.Revisions, ask.Revisions)
}

// asHiddenBefore returns texts with each one replaced that an earlier status showed with a part hidden.
// After a restart, that status is all that is known of a secret which no render has taken in since.
func asHiddenBefore(texts, before []string) []string {
	hidden := slices.Clone(texts)
	for i, text := range texts {
		if slices.Contains(before, text) {
			continue
		}
		if j := slices.IndexFunc(before, func(shown string) bool { return couldHide(shown, text) }); j >= 0 {
			hidden[i] = before[j]
		}
	}
	return hidden
}

func couldHide(shown, text string) bool {
	parts := strings.Split(shown, manifest.Masked)
	return len(parts) > 1 && strings.HasPrefix(text, parts[0]) && strings.HasSuffix(text, parts[len(parts)-1])
}

// redactor hides an app's secrets: those that went into its renders, and those
// in its objects, desired and live. It learns them when it is first used.
type redactor struct {
	memo      *Memo
	items     []*plan.Item
	sensitive []string

	mu    sync.Mutex
	known *manifest.Redactor
}

func (s *Subject) redactor(items []*plan.Item) *redactor {
	return &redactor{memo: s.Memo, items: items, sensitive: s.Settings.SensitiveAnnotations}
}

func (r *redactor) with(use func(*manifest.Redactor)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil {
		r.known = &manifest.Redactor{Sensitive: r.sensitive}
		for _, value := range r.memo.learnt() {
			r.known.Add(value)
		}
		for _, item := range r.items {
			r.known.AddObject(item.Desired)
			r.known.AddLive(item.Live)
		}
	}
	use(r.known)
}

func (r *redactor) text(text string) string {
	if text != "" {
		r.with(func(known *manifest.Redactor) { text = known.Text(text) })
	}
	return text
}

func (r *redactor) texts(texts []string) []string {
	hidden := slices.Clone(texts)
	for i, text := range hidden {
		hidden[i] = r.text(text)
	}
	return hidden
}

func (r *redactor) refuse(err error, item *plan.Item) (refusal *plan.Refusal) {
	r.with(func(known *manifest.Redactor) { refusal = plan.Refuse(err, item, known) })
	return refusal
}

// redacted is an error whose text has lost its secrets, and whose type is still found.
type redacted struct {
	text  string
	cause error
}

func (e redacted) Error() string { return e.text }
func (e redacted) Unwrap() error { return e.cause }

func (r *redactor) error(err error) error {
	if err == nil {
		return nil
	}
	return redacted{r.text(err.Error()), err}
}

// leaves returns the texts and numbers in a decoded document.
func leaves(value any) []string {
	var found []string
	walkLeaves(value, "", func(_ string, leaf any) {
		if _, flag := leaf.(bool); !flag && leaf != nil {
			found = append(found, fmt.Sprint(leaf))
		}
	})
	return found
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func walkLeaves(value any, pointer string, visit func(pointer string, leaf any)) {
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			walkLeaves(child, pointer+"/"+pointerEscaper.Replace(name), visit)
		}
	case []any:
		for i, child := range v {
			walkLeaves(child, pointer+"/"+strconv.Itoa(i), visit)
		}
	default:
		visit(pointer, value)
	}
}

// secretValues returns the values in the JSON of a Secret or of a list of them.
func secretValues(data []byte) []string {
	type secret struct{ Data map[string][]byte }
	var parsed struct {
		secret
		Items []secret
	}
	// What the API server sent as a Secret decodes as one.
	_ = json.Unmarshal(data, &parsed)
	var values []string
	for _, s := range append(parsed.Items, parsed.secret) {
		for _, value := range s.Data {
			values = append(values, string(value))
		}
	}
	return values
}

func holdsSecret(text, secret string) bool {
	return text == secret || len(secret) > 3 && (strings.Contains(text, secret) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(secret))))
}

// secretPaths returns the places in an object that hold one of the secret values.
func secretPaths(body map[string]any, secrets []string) []string {
	var paths []string
	walkLeaves(body, "", func(pointer string, leaf any) {
		text := fmt.Sprint(leaf)
		if pointer != "/apiVersion" && pointer != "/kind" && slices.ContainsFunc(secrets, func(secret string) bool { return holdsSecret(text, secret) }) {
			paths = append(paths, pointer)
		}
	})
	slices.Sort(paths)
	return paths
}
