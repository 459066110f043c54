package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
)

// DecodeJSON fills the value that next returns from each JSON value of a request's body. Unknown fields are passed
// over, and a whole number may be quoted. Errors never quote a value, which may be a secret.
func DecodeJSON(body []byte, next func() (any, error)) error {
	nulls, err := measure(body)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(body)); ; {
		var data json.RawMessage
		var syntax *json.SyntaxError
		switch err := decoder.Decode(&data); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax):
			return fmt.Errorf("it is not valid JSON at byte %d", syntax.Offset)
		case err != nil:
			return errors.New("its JSON is cut short")
		}
		target, err := next()
		if err != nil {
			return err
		}
		if err := decodeValue(data, target, nulls); err != nil {
			return err
		}
	}
}

func decodeValue(data []byte, target any, nulls bool) error {
	var wrong *json.UnmarshalTypeError
	err := json.Unmarshal(data, target)
	if err == nil && nulls || errors.As(err, &wrong) && wrong.Value == "string" && reflect.Zero(wrong.Type).CanInt() {
		if data, err = conformed(data, reflect.TypeOf(target)); err != nil {
			return err
		}
		err = json.Unmarshal(data, target)
	}
	if errors.As(err, &wrong) {
		return fmt.Errorf("%s must be %s", cmp.Or(wrong.Field, "it"), shapeOf(wrong.Type))
	}
	return err
}

func shapeOf(t reflect.Type) string {
	switch t = Bare(t); {
	case isBytes(t):
		return "text in base64"
	case t.Kind() == reflect.String:
		return "text"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "an object"
	}
	return "a whole number"
}

// measure holds JSON to the limits on shape before anything is built from it, and reports whether some list holds null.
func measure(data []byte) (nulls bool, err error) {
	// The values of a body count as a list.
	inList := make([]bool, 1, maxDepth+1)
	inList[0] = true
	items := 0
	for i := 0; i < len(data); i++ {
		top := len(inList) - 1
		switch c := data[i]; c {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if top == maxDepth {
				return false, errTooDeep
			}
			inList = append(inList, c == '[')
		case '}', ']':
			inList = inList[:max(top, 1)]
		case 'n':
			nulls = nulls || inList[top]
		}
		if i < len(data) && (data[i] == ',' && inList[top] || data[i] == '[' || top == 0 && data[i] > ' ') {
			if items++; items > maxItems {
				return false, errTooMany
			}
		}
	}
	return nulls, nil
}

func conformed(data []byte, t reflect.Type) ([]byte, error) {
	value, err := generic(data)
	if err != nil {
		return nil, err
	}
	if value, err = conform(value, t, ""); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func generic(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// conform unquotes whole numbers, and refuses null in a list, where no handler expects it.
func conform(value any, t reflect.Type, path string) (_ any, err error) {
	if t = Bare(t); Opaque(t) {
		return value, nil
	}
	switch v := value.(type) {
	case string:
		if n, notWhole := strconv.ParseInt(v, 10, 64); notWhole == nil && reflect.Zero(t).CanInt() {
			return n, nil
		}
	case []any:
		for i := 0; i < len(v) && t.Kind() == reflect.Slice && err == nil; i++ {
			if v[i] == nil {
				return nil, fmt.Errorf("%s[%d] is null", strings.TrimPrefix(path, "."), i)
			}
			v[i], err = conform(v[i], t.Elem(), path)
		}
	case map[string]any:
		for key, inner := range v {
			if t.Kind() == reflect.Map {
				v[key], err = conform(inner, t.Elem(), path)
			} else if f := TypeAt(t, key); f != nil {
				v[key], err = conform(inner, f, path+"."+key)
			}
			if err != nil {
				break
			}
		}
	}
	return value, err
}
