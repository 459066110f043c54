package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/moorcd/moor/internal/manifest"
)

const maxCount = math.MaxInt32

// reader reads the keys of one ConfigMap and collects what is wrong with them.
type reader struct {
	name  string
	data  map[string]string
	known []string
	errs  []error
}

func newReader(name string, data map[string]string) *reader { return &reader{name: name, data: data} }

func (r *reader) fail(key string, err error) {
	r.errs = append(r.errs, fmt.Errorf("ConfigMap %s: %s: %w", r.name, key, err))
}

// unread returns the keys that have not been asked for.
func (r *reader) unread() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.data)), func(key string) bool { return slices.Contains(r.known, key) })
}

// read parses a key's value into a setting. An absent or blank key leaves the setting alone.
func read[T any](r *reader, key string, setting *T, parse func(string) (T, error)) {
	r.known = append(r.known, key)
	value := strings.TrimSpace(r.data[key])
	if value == "" {
		return
	}
	if strings.Contains(value, "\n") {
		// In YAML, the first line's indentation counts.
		value = r.data[key]
	}
	parsed, err := parse(value)
	if err != nil {
		r.fail(key, err)
		return
	}
	*setting = parsed
}

func text(value string) (string, error) { return strings.TrimSpace(value), nil }

func boolean(value string) (bool, error) {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", value)
	}
	return on, nil
}

// list reads words that commas or spaces keep apart.
func list(value string) ([]string, error) {
	return strings.Fields(strings.ReplaceAll(value, ",", " ")), nil
}

func duration(value string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(value, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 3m or 1h", value)
	}
	return d, nil
}

func positiveDuration(value string) (time.Duration, error) {
	d, err := duration(value)
	if err == nil && d == 0 {
		return 0, errors.New("must be more than 0")
	}
	return d, err
}

// size reads a Kubernetes quantity, with or without a B after its unit.
func size(value string) (int64, error) {
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(strings.ReplaceAll(value, " ", ""), "B"))
	// "512m" is half a byte, and nobody means that.
	if err != nil || strings.HasSuffix(strings.TrimSuffix(value, "B"), "m") || quantity.CmpInt64(1) < 0 || quantity.CmpInt64(1<<60) > 0 {
		return 0, fmt.Errorf("%q is not a size such as 64Mi or 2Gi", value)
	}
	return quantity.Value(), nil
}

func mebibytes(value string) (int64, error) {
	n, err := between(1, maxCount)(value)
	return int64(n) << 20, err
}

func percent(value string) (int, error) { return between(0, 100)(strings.TrimSuffix(value, "%")) }

func between(least, most int) func(string) (int, error) {
	return func(value string) (int, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", value, least, most)
		}
		return n, nil
	}
}

// fromYAML decodes a value that holds YAML. An unknown field is an error, since
// a rule that has lost a field matches far more than was meant.
func fromYAML[T any](value string) (result T, err error) {
	documents, err := manifest.Documents("", []byte(value))
	if err != nil || len(documents) == 0 {
		return result, err
	}
	if len(documents) > 1 {
		return result, errors.New("holds more than one YAML document")
	}
	data, err := json.Marshal(documents[0].Value)
	if err != nil {
		return result, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&result)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return result, errors.New(strings.TrimSpace(wrong.Field + " must be " + shapeOf(wrong.Type)))
	} else if err != nil {
		return result, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return result, nil
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text"
	default:
		return "a map"
	}
}
