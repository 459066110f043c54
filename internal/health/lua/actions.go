package lua

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/internal/manifest"
)

// Actions are a user's actions for one kind. The zero value has just the bundled ones.
type Actions struct {
	// Discovery says which actions an object offers.
	Discovery   *Script
	Definitions map[string]*Script
	// HideBundled lists only what Discovery returns.
	HideBundled bool
}

// Action is an action as an object offers it.
type Action struct {
	Name        string  `json:"name"`
	DisplayName string  `json:"displayName,omitempty"`
	IconClass   string  `json:"iconClass,omitempty"`
	Disabled    bool    `json:"disabled,omitempty"`
	Params      []Param `json:"params,omitempty"`
}

// Param is a value that an action asks for.
type Param struct {
	Name string `json:"name"`
}

// Verb says what a Change does.
type Verb string

// The verbs.
const (
	Create Verb = "create"
	Patch  Verb = "patch"
)

// Change is one write that an action asks for. Nobody has yet checked that the app may make it.
type Change struct {
	Verb Verb
	manifest.Key
	Version string
	// Body is the object to create, or a JSON merge patch. A patch may hold status, which many kinds take only
	// as a subresource. Secret values in it are not masked.
	Body json.RawMessage
}

// ErrNoAction says that a kind has no action of a name.
var ErrNoAction = errors.New("no such action")

// List returns the actions that an object offers, sorted by name. Discovery sees a Secret without its values.
func (a Actions) List(body map[string]any, now time.Time) ([]Action, error) {
	offered := map[string]Action{}
	if !a.HideBundled {
		for _, b := range bundledFor(body) {
			if b.listed {
				offered[b.Name] = b.Action
			}
		}
	}
	if a.Discovery != nil {
		if isSecret(body) {
			body = withoutValues(body)
		}
		if err := a.Discovery.discover(input{object: body, now: now}, offered); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(offered), func(a, b Action) int { return strings.Compare(a.Name, b.Name) }), nil
}

func (s *Script) discover(in input, offered map[string]Action) error {
	result := s.run(in)
	entries, isMap := result.value.(map[string]any)
	switch {
	case result.err != nil:
		return result.err
	case !isMap && !isEmptyTable(result.value):
		return &Error{Script: s.name, Cause: "it must return a table with the actions' names as keys"}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		action := Action{Name: name}
		if !isEmptyTable(entries[name]) {
			data, err := json.Marshal(entries[name])
			if err != nil || json.Unmarshal(data, &action) != nil {
				return &Error{Script: s.name, Cause: fmt.Sprintf(
					"action %q must be a table in which disabled is a boolean, displayName and iconClass are strings, and params lists tables with a name", name)}
			}
		}
		offered[name] = action
	}
	return nil
}

// Run works out the changes that an action makes, in order. As in Argo CD, an action that is defined
// runs whether or not the object offers it. Run does not change body.
func (a Actions) Run(name string, body map[string]any, params map[string]string, now time.Time) ([]Change, error) {
	in := input{object: body, params: params, now: now}
	if script := a.Definitions[name]; script != nil {
		result := script.discreet(in)
		if result.err != nil {
			return nil, result.err
		}
		changes, err := changesOf(result.value, body)
		if err != nil {
			return nil, &Error{Script: script.name, Cause: err.Error()}
		}
		return changes, nil
	}
	for _, b := range bundledFor(body) {
		if b.Name != name {
			continue
		}
		in.object = runtime.DeepCopyJSON(body)
		result, err := b.run(in)
		if err != nil {
			return nil, fmt.Errorf("action %s: %w", name, err)
		}
		return changesOf(result, body)
	}
	return nil, fmt.Errorf("%w for kind %s: %q", ErrNoAction, keyOf(body).Kind, name)
}

// changesOf reads an action's result: the object as it should be, or a list of operations.
func changesOf(result any, original map[string]any) (changes []Change, err error) {
	switch returned := result.(type) {
	case map[string]any:
		return addChange(nil, Patch, returned, original)
	case []any:
		for i, item := range returned {
			operation, _ := item.(map[string]any)
			verb, _ := named(operation, "operation").(string)
			object, _ := named(operation, "resource").(map[string]any)
			if changes, err = addChange(changes, Verb(verb), object, original); err != nil {
				return nil, fmt.Errorf("item %d of its result: %w", i+1, err)
			}
		}
		return changes, nil
	}
	return nil, fmt.Errorf("it returned %s, not a table", typeOf(result))
}

// addChange adds a change, unless it is a patch that changes nothing. Its errors quote nothing that the script made.
func addChange(changes []Change, verb Verb, object, original map[string]any) ([]Change, error) {
	u := unstructured.Unstructured{Object: object}
	change := Change{Verb: verb, Key: keyOf(object), Version: u.GroupVersionKind().Version}
	switch {
	case verb != Create && verb != Patch:
		return nil, errors.New("operation must be create or patch")
	case change.Version == "" || change.Kind == "":
		return nil, errors.New("the resource needs an apiVersion and a kind")
	case verb == Create && change.Name == "" && u.GetGenerateName() == "":
		return nil, errors.New("the resource needs a name")
	case verb == Patch && (change.Key != keyOf(original) || object["apiVersion"] != original["apiVersion"]):
		return nil, errors.New("an action can patch only its own object, and cannot rename it")
	}
	// Scripts often make sure of these before they set a key, and then set none.
	for _, name := range []string{"labels", "annotations"} {
		if isEmptyTable(manifest.Field(object, "metadata", name)) {
			manifest.SetField(object, map[string]any{}, "metadata", name)
		}
	}
	var err error
	if verb == Create {
		change.Body, err = json.Marshal(object)
	} else if change.Body, err = mergePatch(original, restore(object, original)); string(change.Body) == "{}" {
		return changes, nil
	}
	return append(changes, change), err
}

func mergePatch(from, to any) ([]byte, error) {
	before, errBefore := json.Marshal(from)
	after, errAfter := json.Marshal(to)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(before, after)
}

func keyOf(body map[string]any) manifest.Key {
	u := unstructured.Unstructured{Object: body}
	return manifest.Key{Group: u.GroupVersionKind().Group, Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
}
