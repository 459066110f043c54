package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// Numbered is a field that travels in protobuf.
type Numbered struct {
	reflect.StructField
	Number protowire.Number
	// Required fields are sent even when they are zero, as proto2 demands.
	Required bool
}

var numberedByType sync.Map

// NumberedFields returns the fields of a struct that have a protobuf tag. Nobody changes them.
func NumberedFields(t reflect.Type) []Numbered {
	if known, ok := numberedByType.Load(t); ok {
		return known.([]Numbered)
	}
	var fields []Numbered
	for f := range t.Fields() {
		if tag := strings.Split(f.Tag.Get("protobuf"), ","); len(tag) >= 3 {
			number, _ := strconv.ParseInt(tag[1], 10, 32) // A test checks the tags.
			fields = append(fields, Numbered{f, protowire.Number(number), tag[2] == "req"})
		}
	}
	numberedByType.Store(t, fields)
	return fields
}

// generated is a type of Kubernetes. Its form does not follow from its tags, as that of a time shows.
type generated interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Generated reports whether a struct has protobuf code of its own. One that only embeds such a struct has not.
func Generated(t reflect.Type) bool {
	return strings.HasPrefix(t.PkgPath(), "k8s.io/") && reflect.PointerTo(t).Implements(reflect.TypeFor[generated]())
}

// EncodeProto returns the protobuf form of a message, which is a pointer to a struct.
func EncodeProto(message any) ([]byte, error) {
	return appendMessage(nil, reflect.ValueOf(message).Elem())
}

func appendMessage(b []byte, v reflect.Value) (_ []byte, err error) {
	if Generated(v.Type()) {
		own := reflect.New(v.Type())
		own.Elem().Set(v)
		data, err := own.Interface().(generated).Marshal()
		return append(b, data...), err
	}
	for _, f := range NumberedFields(v.Type()) {
		// A struct is always sent: a client that holds it by a pointer may not expect nil.
		if value := v.FieldByIndex(f.Index); f.Required || value.Kind() == reflect.Struct || !value.IsZero() {
			if b, err = appendField(b, f.Number, value); err != nil {
				return nil, fmt.Errorf("%s: %w", f.Name, err)
			}
		}
	}
	return b, nil
}

func appendField(b []byte, number protowire.Number, v reflect.Value) (_ []byte, err error) {
	switch {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return appendField(b, number, reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Pointer:
		return appendField(b, number, v.Elem())
	case v.Kind() == reflect.Bool:
		return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), protowire.EncodeBool(v.Bool())), nil
	case v.CanInt():
		return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), uint64(v.Int())), nil
	case v.Kind() == reflect.String:
		return protowire.AppendString(protowire.AppendTag(b, number, protowire.BytesType), v.String()), nil
	case isBytes(v.Type()):
		return protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), v.Bytes()), nil
	case v.Kind() == reflect.Struct:
		return appendNested(b, number, func(b []byte) ([]byte, error) { return appendMessage(b, v) })
	case v.Kind() == reflect.Slice:
		for i := 0; i < v.Len() && err == nil; i++ {
			b, err = appendField(b, number, v.Index(i))
		}
		return b, err
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		keys := slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
		for i := 0; i < len(keys) && err == nil; i++ {
			b, err = appendNested(b, number, func(b []byte) ([]byte, error) {
				return appendField(protowire.AppendString(protowire.AppendTag(b, 1, protowire.BytesType), keys[i].String()), 2, v.MapIndex(keys[i]))
			})
		}
		return b, err
	}
	return nil, fmt.Errorf("%s has no protobuf form", v.Type())
}

// appendNested writes the content in place, and then moves it aside for its length.
func appendNested(b []byte, number protowire.Number, content func([]byte) ([]byte, error)) ([]byte, error) {
	b = protowire.AppendTag(b, number, protowire.BytesType)
	start := len(b)
	b, err := content(b)
	if err != nil {
		return nil, err
	}
	return slices.Insert(b, start, protowire.AppendVarint(nil, uint64(len(b)-start))...), nil
}

// ProtoDecoder reads the messages of one request, and holds them together to the limits on shape.
type ProtoDecoder struct{ items int }

var (
	errMalformed = errors.New("it is not valid protobuf")
	errWireType  = errors.New("it has the wrong wire type")
)

// Decode fills a message, which is a pointer to a struct. It passes over unknown fields, and keeps no part of data.
func (d *ProtoDecoder) Decode(data []byte, message any) error {
	if err := d.count(); err != nil {
		return err
	}
	return d.message(data, reflect.ValueOf(message).Elem(), 0)
}

func (d *ProtoDecoder) count() error {
	if d.items++; d.items > maxItems {
		return errTooMany
	}
	return nil
}

// wireValue is a number or some bytes, as its type says.
type wireValue struct {
	protowire.Type
	number uint64
	bytes  []byte
}

func eachField(data []byte, visit func(protowire.Number, wireValue) error) error {
	for len(data) > 0 {
		number, wireType, n := protowire.ConsumeTag(data)
		if n < 0 {
			return errMalformed
		}
		data = data[n:]
		value := wireValue{Type: wireType}
		switch wireType {
		case protowire.VarintType:
			value.number, n = protowire.ConsumeVarint(data)
		case protowire.BytesType:
			value.bytes, n = protowire.ConsumeBytes(data)
		case protowire.Fixed32Type, protowire.Fixed64Type:
			n = protowire.ConsumeFieldValue(number, wireType, data)
		default:
			return errMalformed
		}
		if n < 0 {
			return errMalformed
		}
		if err := visit(number, value); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

func (d *ProtoDecoder) message(data []byte, v reflect.Value, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if Generated(v.Type()) {
		// Their lists are at the top, and each field may be an item of one.
		if err := eachField(data, func(protowire.Number, wireValue) error { return d.count() }); err != nil {
			return err
		}
		return v.Addr().Interface().(generated).Unmarshal(data)
	}
	fields := NumberedFields(v.Type())
	return eachField(data, func(number protowire.Number, value wireValue) error {
		for i := range fields {
			if fields[i].Number != number {
				continue
			}
			err := d.field(value, v.FieldByIndex(fields[i].Index), depth)
			if err != nil && !errors.Is(err, errTooDeep) {
				err = fmt.Errorf("%s: %w", fields[i].Name, err)
			}
			return err
		}
		return nil
	})
}

func (d *ProtoDecoder) field(value wireValue, v reflect.Value, depth int) error {
	v = made(v)
	switch {
	case v.Kind() == reflect.Slice && !isBytes(v.Type()):
		return d.item(value, v, depth)
	case isVarint(v.Type()) && value.Type != protowire.VarintType, !isVarint(v.Type()) && value.Type != protowire.BytesType:
		return errWireType
	case v.Kind() == reflect.Bool:
		v.SetBool(value.number != 0)
	case v.CanInt():
		v.SetInt(int64(value.number))
	case v.Kind() == reflect.String:
		v.SetString(string(value.bytes))
	case v.Kind() == reflect.Slice:
		v.SetBytes(bytes.Clone(value.bytes))
	case v.Kind() == reflect.Struct:
		return d.message(value.bytes, v, depth+1)
	case v.Kind() == reflect.Map:
		return d.entry(value.bytes, v, depth+1)
	default:
		return fmt.Errorf("%s has no protobuf form", v.Type())
	}
	return nil
}

func isVarint(t reflect.Type) bool {
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Int64
}

func (d *ProtoDecoder) item(value wireValue, list reflect.Value, depth int) error {
	if isVarint(Bare(list.Type().Elem())) && value.Type == protowire.BytesType {
		for packed := value.bytes; len(packed) > 0; {
			number, n := protowire.ConsumeVarint(packed)
			if n < 0 {
				return errMalformed
			}
			if err := d.item(wireValue{Type: protowire.VarintType, number: number}, list, depth); err != nil {
				return err
			}
			packed = packed[n:]
		}
		return nil
	}
	if err := d.count(); err != nil {
		return err
	}
	list.Grow(1)
	list.SetLen(list.Len() + 1)
	return d.field(value, list.Index(list.Len()-1), depth)
}

func (d *ProtoDecoder) entry(data []byte, m reflect.Value, depth int) error {
	if err := d.count(); err != nil {
		return err
	}
	key, item := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
	made(item)
	err := eachField(data, func(number protowire.Number, value wireValue) error {
		switch number {
		case 1:
			return d.field(value, key, depth)
		case 2:
			return d.field(value, item, depth)
		}
		return nil
	})
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	m.SetMapIndex(key, item)
	return err
}
