package settings

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/moorcd/moor/internal/health/lua"
)

type writtenActions struct {
	Discovery   string           `json:"discovery.lua"`
	Definitions []map[string]any `json:"definitions"`
	Merge       any              `json:"mergeBuiltinActions"`
}

// parseActions compiles the actions of a kind. place is where they are written.
func parseActions(place, value string) (actions lua.Actions, err error) {
	w, err := fromYAML[writtenActions](value)
	if err != nil {
		return actions, err
	}
	merge := false
	if w.Merge != nil {
		if merge, err = boolean(fmt.Sprint(w.Merge)); err != nil {
			return actions, fmt.Errorf("mergeBuiltinActions: %w", err)
		}
	}
	actions = lua.Actions{Definitions: map[string]*lua.Script{}, HideBundled: !merge}
	// Argo CD gives actions no open libraries, and has no switch for them. They can do no harm here.
	if strings.TrimSpace(w.Discovery) != "" {
		actions.Discovery = lua.Compile(place+": discovery.lua", w.Discovery, true)
	}
	for i, definition := range w.Definitions {
		name, _ := definition["name"].(string)
		source, _ := definition["action.lua"].(string)
		if name == "" || source == "" {
			return actions, fmt.Errorf("definition %d needs a name and an action.lua, both as text", i+1)
		}
		// Of two with one name, Argo CD runs the first.
		if actions.Definitions[name] == nil {
			actions.Definitions[name] = lua.Compile(place+": action "+name, source, true)
		}
	}
	return actions, nil
}

// asJSON writes decoded YAML as text again.
func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
