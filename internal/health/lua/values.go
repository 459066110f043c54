package lua

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	glua "github.com/yuin/gopher-lua"
)

const maxDepth = 1000

// toLua converts decoded JSON. Keys go in sorted, so that pairs gives the same order in every run.
func (m *machine) toLua(value any) glua.LValue {
	switch v := value.(type) {
	case map[string]any:
		table := m.state.CreateTable(0, len(v))
		m.wasMap[table] = true
		for _, key := range slices.Sorted(maps.Keys(v)) {
			table.RawSetString(key, m.toLua(v[key]))
		}
		return table
	case []any:
		table := m.state.CreateTable(len(v), 0)
		for _, item := range v {
			table.Append(m.toLua(item))
		}
		return table
	case string:
		return glua.LString(v)
	case bool:
		return glua.LBool(v)
	case int64:
		return glua.LNumber(v)
	case float64:
		return glua.LNumber(v)
	}
	return glua.LNil
}

// fromLua converts a script's result. An empty table is a list, unless it was made from a map.
func (m *machine) fromLua(value glua.LValue, depth int) (any, error) {
	// One table can be in a result many times over.
	if m.left -= lengthOf(value) + entryPrice; m.left < 0 {
		return nil, errMemory
	}
	switch v := value.(type) {
	case *glua.LNilType:
		return nil, nil
	case glua.LBool:
		return bool(v), nil
	case glua.LString:
		return string(v), nil
	case glua.LNumber:
		switch number := float64(v); {
		case math.IsNaN(number) || math.IsInf(number, 0):
			return nil, errors.New("its result holds a number that is not finite")
		case number == math.Trunc(number) && math.Abs(number) < math.MaxInt64:
			return int64(number), nil
		default:
			return number, nil
		}
	case *glua.LTable:
		if depth > maxDepth {
			return nil, errors.New("its result holds a table that holds itself, or is nested too deeply")
		}
		return m.fromTable(v, depth+1)
	}
	return nil, fmt.Errorf("its result holds a %s", value.Type())
}

func (m *machine) fromTable(table *glua.LTable, depth int) (any, error) {
	list, fields := []any{}, map[string]any{}
	for key, item := table.Next(glua.LNil); key != glua.LNil; key, item = table.Next(key) {
		value, err := m.fromLua(item, depth)
		if err != nil {
			return nil, err
		}
		if name, ok := key.(glua.LString); ok && len(list) == 0 {
			fields[string(name)] = value
		} else if key == glua.LNumber(len(list)+1) {
			list = append(list, value)
		} else {
			return nil, errors.New("its result holds a table that is neither a list without gaps nor a map with text keys")
		}
	}
	if len(fields) > 0 || len(list) == 0 && m.wasMap[table] {
		return fields, nil
	}
	return list, nil
}

// restore puts back into a returned value what Lua cannot carry of the original:
// that an empty table is a map, nulls, and the last digits of large numbers.
func restore(returned, original any) any {
	switch was := original.(type) {
	case map[string]any:
		if isEmptyTable(returned) {
			returned = map[string]any{}
		}
		if fields, ok := returned.(map[string]any); ok {
			for name, old := range was {
				if value, kept := fields[name]; kept || old == nil {
					fields[name] = restore(value, old)
				}
			}
		}
	case []any:
		list, _ := returned.([]any)
		for i := range min(len(list), len(was)) {
			list[i] = restore(list[i], was[i])
		}
	case int64:
		if number, ok := returned.(int64); ok && float64(number) == float64(was) || returned == float64(was) {
			return was
		}
	}
	return returned
}

func isEmptyTable(value any) bool {
	list, ok := value.([]any)
	return ok && len(list) == 0
}

// typeOf names a converted value as Lua does.
func typeOf(value any) string {
	switch value.(type) {
	case nil:
		return "nil"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case int64, float64:
		return "a number"
	}
	return "a table"
}
