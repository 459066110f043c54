package codec

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var timeType = reflect.TypeFor[metav1.Time]()

// DecodeQuery sets the fields that parameters name: a.b=1, a repeated key for a list, and a[key]=value for a map.
// Those that name no field are passed over.
func DecodeQuery(query url.Values, message any) error {
	// Backwards, so that a time's seconds come before its nanos.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(query))) {
		if err := setParameter(message, key, query[key]); err != nil {
			return fmt.Errorf("%.100s %w", key, err)
		}
	}
	return nil
}

func setParameter(message any, key string, values []string) error {
	path, entry, keyed := strings.Cut(strings.TrimSuffix(key, "]"), "[")
	if strings.Count(path, ".") >= maxDepth || path == "*" {
		return nil
	}
	t := TypeAt(reflect.TypeOf(message), path)
	if t == nil {
		return setTimePart(message, path, values[0])
	}
	v := reflect.ValueOf(At(message, path)).Elem()
	switch {
	case t.Kind() == reflect.Slice && !isBytes(t):
		v.Set(reflect.MakeSlice(t, len(values), len(values)))
		for i, value := range values {
			if err := setText(made(v.Index(i)), value); err != nil {
				return err
			}
		}
		return nil
	case len(slices.Compact(slices.Clone(values))) > 1:
		return errors.New("is given twice, with different values")
	case t.Kind() == reflect.Map && keyed:
		if v.IsNil() {
			v.Set(reflect.MakeMap(t))
		}
		value := reflect.New(t.Elem()).Elem()
		err := setText(made(value), values[0])
		v.SetMapIndex(reflect.ValueOf(entry).Convert(t.Key()), value)
		return err
	}
	return setText(made(v), values[0])
}

// setTimePart reads a time in the form that protobuf gives it: NAME.seconds and NAME.nanos.
func setTimePart(message any, path, value string) error {
	for part, unit := range map[string][2]int64{".seconds": {1, 0}, ".nanos": {0, 1}} {
		name, cut := strings.CutSuffix(path, part)
		if t := TypeAt(reflect.TypeOf(message), name); !cut || t == nil || Bare(t) != timeType {
			continue
		}
		n, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			return errors.New("must be a whole number")
		}
		moment := made(reflect.ValueOf(At(message, name))).Addr().Interface().(*metav1.Time)
		if moment.IsZero() {
			moment.Time = time.Unix(0, 0)
		}
		moment.Time = time.Unix(moment.Unix()+n*unit[0], n*unit[1])
	}
	return nil
}

func setText(v reflect.Value, text string) (err error) {
	switch {
	case v.Type() == timeType:
		if json.Unmarshal([]byte(strconv.Quote(text)), v.Addr().Interface()) != nil {
			return errors.New("must be a time such as 2026-01-31T12:00:00Z")
		}
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		var on bool
		on, err = strconv.ParseBool(text)
		v.SetBool(on)
	case v.CanInt():
		var n int64
		n, err = strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
	case isBytes(v.Type()):
		var data []byte
		if data, err = base64.StdEncoding.DecodeString(text); err != nil {
			data, err = base64.URLEncoding.DecodeString(text)
		}
		v.SetBytes(data)
	default:
		return errors.New("cannot be given in a URL as a whole")
	}
	if err != nil {
		return errors.New("must be " + shapeOf(v.Type()))
	}
	return nil
}

// EncodeQuery returns the parameters for the fields of a message that are set, but for those with the given dotted names.
func EncodeQuery(message any, except ...string) (url.Values, error) {
	query := url.Values{}
	return query, addParameters(query, reflect.ValueOf(message), "", except)
}

func addParameters(query url.Values, v reflect.Value, path string, except []string) (err error) {
	if v = reflect.Indirect(v); !v.IsValid() || slices.Contains(except, path) {
		return nil
	}
	switch {
	case v.Type() == timeType:
		query.Add(path, v.Interface().(metav1.Time).UTC().Format(time.RFC3339))
	case isBytes(v.Type()):
		query.Add(path, base64.StdEncoding.EncodeToString(v.Bytes()))
	case v.Kind() == reflect.Struct:
		for _, f := range Fields(v.Type()) {
			if inner := f.of(v); inner.IsValid() && !inner.IsZero() {
				err = errors.Join(err, addParameters(query, inner, strings.TrimPrefix(path+"."+f.JSON, "."), except))
			}
		}
	case v.Kind() != reflect.Slice && v.Kind() != reflect.Map:
		query.Add(path, fmt.Sprint(v.Interface()))
	case v.Len() > 0 && Bare(v.Type().Elem()).Kind() == reflect.Struct:
		return fmt.Errorf("%s cannot be given in a URL", path)
	default:
		for key, item := range v.Seq2() {
			name := path
			if v.Kind() == reflect.Map {
				name += "[" + key.String() + "]"
			}
			err = errors.Join(err, addParameters(query, item, name, except))
		}
	}
	return err
}
